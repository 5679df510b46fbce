"""How widely each word is used."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.corpus.assembly import count_ids
from timevec.detect import Witnesses
from timevec.detect.counting import task_tokens
from timevec.frequency import _spread
from timevec.support.tasks import Cluster
from timevec.support.threads import stop_if_cancelled


def count_witnesses(
    corpus: Corpus, words: list[str], witnesses: Witnesses, cluster: Cluster | None = None
) -> NDArray[np.int32]:
    """Return how many witnesses use each of ``words``. Of n-grams, five may come from one use."""
    tokens, starts, labels, rows = corpus.tokens, witnesses.starts, witnesses.labels, corpus.rows_in(words)
    found = np.zeros(len(words), np.int32)
    if witnesses.by_sentence:
        found[rows[rows >= 0]] = count_ids(tokens, corpus.sentence_starts, None, len(rows))[rows >= 0] // 5
        return found
    pieces = np.argsort(labels, kind="stable")
    # A task takes whole witnesses.
    tasks = (np.cumsum(np.bincount(labels, np.diff(starts))) // task_tokens(corpus))[labels[pieces]]
    runs = list(pairwise(np.flatnonzero(np.diff(tasks, prepend=-1, append=-1)).tolist()))

    def count(run: tuple[int, int]) -> NDArray[np.int32]:
        stop_if_cancelled()
        return _spread.count_witnesses(tokens, starts, pieces[slice(*run)], labels, len(rows))[rows >= 0]

    found[rows[rows >= 0]] = sum(map(count, runs) if cluster is None else cluster.map(count, runs))
    return found
