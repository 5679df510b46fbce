"""Vectors for the words that an update adds, and for those that it moves. All others stay as they are."""

from dataclasses import replace

import numpy as np

from timevec.corpus import Corpus
from timevec.solvers.fused.own_base import plain_epochs
from timevec.solvers.fused.refit import Refit
from timevec.solvers.update import tuning
from timevec.solvers.update.cells import Places
from timevec.time.periods import Timeline
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.training.rounds import FIXED_LANES
from timevec.training.static import untrained
from timevec.vectors import TemporalVectors, Trajectories


def with_added_words(
    model: TemporalVectors, corpus: Corpus, words: list[str], settings: Settings, monitor: Monitor
) -> Embedding:
    """Return the vectors of the model's last period, followed by those learnt for the further ``words``."""
    assert model.context_vectors is not None
    known = model.word_vectors.at(-1), model.context_vectors.base
    start = Embedding(*map(np.vstack, zip(known, untrained(len(words) - len(model.words), settings), strict=True)))
    is_added = np.arange(len(words)) >= len(model.words)
    if model.parameters["base"] == "all":  # whose few passes took larger steps than these do
        settings = replace(settings, epochs=plain_epochs(settings.epochs))
    if is_added.any():
        learnt = train_static(
            corpus, words, settings, start=start, only=is_added, lanes=FIXED_LANES, monitor=monitor, name="new words"
        )
        for matrix, own in zip(start, learnt, strict=True):
            matrix[is_added] = own[is_added]
    return start


def barely_learnt(model: TemporalVectors, counts: np.ndarray) -> tuple[Places, Places]:
    """Return the words whose vectors rest on far fewer uses than the new ``counts``, and when each takes off."""
    earlier, counts = model.word_counts, counts[:, : len(model.words)]
    enough = np.maximum(tuning.GROWTH_TO_RELEARN * earlier, tuning.ENOUGH_TO_RELEARN)
    rows = np.flatnonzero((earlier < tuning.BARELY_LEARNT) & (counts.sum(axis=0) >= enough))
    return rows, (counts[:, rows] > 0).argmax(axis=0)


def fitted_steps(
    corpus: Corpus,
    words: list[str],
    start: Embedding,
    rows: Places,
    periods: Places,
    settings: Settings,
    monitor: Monitor,
) -> np.ndarray:
    """Return the change vectors that move the words in ``rows`` on from ``start`` in these ``periods`` of ``corpus``.

    The steps must be sorted by word and period.
    """
    if not len(rows):
        return start.words[:0]
    # A step needs a period before it, so an empty one stands for the model's.
    corpus = Corpus.from_arrays(
        corpus.words, corpus.tokens, corpus.sentence_starts, corpus.document_starts,
        1 + np.repeat(np.arange(len(corpus.periods)), np.diff(corpus.period_starts)),
        Timeline(names=tuple(range(len(corpus.periods) + 1))), corpus.sentence_counts, corpus.has_documents,
    )  # fmt: skip
    counts, changes = corpus.sparse_counts_of(words), np.array([rows, periods + 1, periods + 1], np.int32)
    paths = Refit(corpus, words, start, counts, settings).paths(changes, monitor)
    keys = rows * paths.n_periods + periods + 1
    steps = np.zeros((len(rows), start.words.shape[1]), np.float32)
    steps[keys.searchsorted(paths.word.astype(np.intp) * paths.n_periods + paths.first)] = paths.vectors
    # The stretch before a word's first step was fitted too, but has to keep the vector that it had.
    firsts = np.unique(rows, return_index=True)[1]
    steps[firsts] += paths.base[rows[firsts]] - start.words[rows[firsts]]
    return steps


def extended(
    paths: Trajectories, n_periods: int, added: np.ndarray, rows: Places, periods: Places, steps: np.ndarray
) -> Trajectories:
    """Return ``paths`` over more periods, with the vectors of ``added`` words and further ``steps``."""
    columns = zip(
        (paths.base, paths.word, paths.first, paths.last, paths.vectors),
        (added, rows, periods, periods, steps),
        strict=True,
    )
    return Trajectories(n_periods, *map(np.concatenate, columns), drop_zeros=False)
