"""Counts the words in the pieces of a corpus, by a label that each piece has."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.detect import _evidence
from timevec.support.tasks import Cluster
from timevec.support.threads import stop_if_cancelled
from timevec.training.blocks import Floats

Labels = NDArray[np.int32]

_TASK_TOKENS = 2**24
_MOST_TASKS = 1024


def task_tokens(corpus: Corpus) -> int:
    """About how many tokens a task should count."""
    return max(_TASK_TOKENS, len(corpus.tokens) // _MOST_TASKS)


def count_words(
    corpus: Corpus,
    starts: NDArray[np.int64],
    labels: Labels,
    columns: Labels,
    shape: tuple[int, int],
    cluster: Cluster | None = None,
) -> Floats:
    """Return the tokens of each label in each column, given each piece's label and each word's column, or -1."""
    tokens, order = corpus.tokens, np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
    # In order of label, each task has few rows to return. In single precision it could not count on for ever.
    reached = np.cumsum(np.diff(starts)[order]) // task_tokens(corpus)
    edges = np.flatnonzero(np.diff(reached, prepend=-1, append=-1)).tolist()
    runs, total = [np.sort(order[first:end]) for first, end in pairwise(edges)], np.zeros(shape, np.float32)

    def rows_of(pieces: NDArray[np.intp]) -> slice:
        return slice(labels[pieces].min(), labels[pieces].max() + 1)

    def count(pieces: NDArray[np.intp], counts: Floats | None = None) -> Floats:
        rows, own = rows_of(pieces), np.full(2 * len(pieces) - 1, -1, np.int32)
        own[::2] = labels[pieces] - rows.start  # the gaps between the pieces have no label
        counts = np.zeros((rows.stop - rows.start, shape[1]), np.float32) if counts is None else counts
        bounds = np.column_stack([starts[pieces], starts[pieces + 1]]).ravel()
        _evidence.count_words(tokens, bounds, own, columns, counts)
        return counts

    if cluster is not None:
        for pieces, counts in zip(runs, cluster.map(count, runs), strict=True):
            total[rows_of(pieces)] += counts
        return total
    for pieces in runs:
        stop_if_cancelled()
        counts = total[rows_of(pieces)]
        earlier, counts[0] = counts[0].copy(), 0  # the one label that a task can share with the last
        count(pieces, counts)[0] += earlier
    return total
