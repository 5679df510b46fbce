"""Counts the words in the pieces of a corpus, by a label that each piece has."""

import numpy as np
from numpy.typing import NDArray

from timevec.contexts import _uses
from timevec.corpus import Corpus
from timevec.stats.cells import Floats, Labels, Places
from timevec.support.tasks import Runner

_TASK_TOKENS = 2**21
_MOST_TASKS = 1024


def task_tokens(corpus: Corpus) -> int:
    """About how many tokens a task should read."""
    return max(_TASK_TOKENS, len(corpus.tokens) // _MOST_TASKS)


def count_words(
    corpus: Corpus, starts: NDArray[np.int64], labels: Labels, columns: Labels, shape: tuple[int, int], runner: Runner
) -> Floats:
    """Return the tokens of each label in each column, given each piece's label and each word's column, or -1."""
    tokens, order = corpus.tokens, _by_label(labels)
    # In order of label, each task has few rows to return. In single precision it could not count on for ever.
    runs = _runs(order, np.cumsum(np.diff(starts)[order]) // task_tokens(corpus))

    def count(pieces: Places) -> Floats:
        own = labels[pieces] - labels[pieces[0]]
        counts = np.zeros((own[-1] + 1, shape[1]), np.float32)
        _uses.count_words(tokens, starts, pieces, own, columns, counts)
        return counts

    total = np.zeros(shape, np.float32)
    for pieces, counts in zip(runs, runner.map(count, runs), strict=True):
        total[labels[pieces[0]] : labels[pieces[-1]] + 1] += counts
    return total


def count_labels(corpus: Corpus, starts: NDArray[np.int64], labels: Labels, runner: Runner) -> NDArray[np.int32]:
    """Return under how many of the pieces' ``labels`` each of the corpus's words is used."""
    tokens, n_words, order = corpus.tokens, len(corpus.words), _by_label(labels)
    runs = _runs(order, (np.cumsum(np.bincount(labels, np.diff(starts))) // task_tokens(corpus))[labels[order]])
    counts = runner.map(lambda pieces: _uses.count_labels(tokens, starts, pieces, labels[pieces], n_words), runs)
    return sum(counts, np.zeros(n_words, np.int32))


def _by_label(labels: Labels) -> Places:
    return np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]


def _runs(pieces: Places, tasks: np.ndarray) -> list[Places]:
    return np.split(pieces, 1 + np.flatnonzero(np.diff(tasks))) if len(pieces) else []
