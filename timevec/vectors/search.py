"""Searching the vocabulary for the words nearest a direction, in one period or in all."""

from typing import NamedTuple

import numpy as np

from timevec.support import checks
from timevec.vectors import cosine
from timevec.vectors._scores import keep_best
from timevec.vectors._search import MOST_AXES, SPARE, Search
from timevec.vectors.parts import Parts, latest_per_model, once_per_model

_ENTRY = np.dtype([("score", np.float64), ("row", np.intp)])
_MOST_USES = 2**62
_DENSE = 4  # change vectors to a word
_WALKING_COST = 3  # of one word's step into a period, in products of two vectors


class Candidates(NamedTuple):
    """The words that a search may find, none of which has a row from ``limit`` on. Get them from `candidates`."""

    limit: int
    min_count: int
    min_total: int


def candidates(model: Parts, min_count: int, min_total: int = 0) -> Candidates:
    """The words used ``min_count`` times in a period and ``min_total`` times in all."""
    min_count = min(checks.whole_number("min_count", min_count, 0), _MOST_USES)
    min_total = min(checks.whole_number("min_total", min_total, 0), _MOST_USES)
    return Candidates(_limit(model, max(min_count, min_total)), min_count, min_total)


def cosines(model: Parts, who: Candidates, period: int, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rising rows of a period's candidates, and their cosines with some unit vectors: (vectors, rows)."""
    n_words, n_changes = who.limit + SPARE, model.word_vectors.by_word.starts[who.limit] + SPARE
    # The period's matrix pays for itself over many directions, or, as it is kept, where words move all the time.
    if len(directions) != 1 or n_changes > _DENSE * n_words:
        rows, matrix = _unit_vectors(model, who, period)
        return rows, directions @ matrix.T
    rows, found = np.empty(n_words, np.intp), np.empty(n_words, np.float32)
    scratch = np.empty((2, n_changes), np.intp), np.empty(n_changes, np.float32), np.empty(n_words, np.int32)
    n_found = _search(model).cosines(who, period, directions[0], rows, found, *scratch)
    return rows[:n_found], found[None, :n_found]


def best_of(rows: np.ndarray, scores: np.ndarray, topn: int, without: int = -1) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``topn`` of the rising ``rows``, but for one, that have the largest ``scores``, and those."""
    best = np.empty(min(topn, len(rows) + 1), _ENTRY)
    best = best[: keep_best(scores, rows, without, best)]
    return best["row"], best["score"]


def nearest(model: Parts, who: Candidates, row: int, periods: np.ndarray, topn: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows nearest ``row`` in each of the rising ``periods``, and their cosines with it.

    Both are of shape (periods, topn or fewer), best first. Where the candidates run out, the row is -1.
    """
    paths, best = model.word_vectors, np.empty((len(periods), min(topn, who.limit + 1)), _ENTRY)
    starts = paths.by_word.starts
    n_axes, n_changes = 1 + int(starts[row + 1] - starts[row]), int(starts[who.limit])
    if n_axes <= MOST_AXES and n_axes * (who.limit + n_changes) <= _WALKING_COST * paths.n_periods * who.limit:
        by_word = np.zeros((n_axes + 1, who.limit + SPARE), np.float32)
        by_change = np.empty((n_axes, n_changes + SPARE), np.float32)
        _search(model).nearest_by_axes(who, row, periods, best, *_running(model), by_word, by_change)
    else:
        directions = cosine.unit(paths.of([row])[periods, 0])
        _search(model).nearest_by_paths(who, row, periods, best, directions, np.empty(model.vector_size, np.float32))
    return best["row"], best["score"]


def mean_direction(model: Parts, period: int) -> np.ndarray:
    """Return the mean of all words' unit vectors in a period."""
    return _measures(model)[1][period]


@once_per_model
def _limit(model: Parts, uses: int) -> int:
    """Frequent words come first as a rule, so this spares a search most of the rare ones."""
    return int(np.flatnonzero(model.word_counts >= uses).max(initial=-1)) + 1


@once_per_model
def _measures(model: Parts) -> tuple[np.ndarray, np.ndarray]:
    """What scales each moving word to length one in each period, and each period's `mean_direction`."""
    paths, moving = model.word_vectors, np.flatnonzero(model.word_vectors.moves)
    scales = np.ones((paths.n_periods, max(len(moving), 1)), np.float32)
    sums = np.zeros((paths.n_periods, model.vector_size), np.float32)
    paths.compiled.measure(moving, np.empty(model.vector_size, np.float32), scales, sums)
    return scales, (sums + (~paths.moves / paths.base_lengths) @ paths.base) / len(model.words)


@once_per_model
def _search(model: Parts) -> Search:
    paths = model.word_vectors
    slots = np.where(paths.moves, np.cumsum(paths.moves, dtype=np.intp) - 1, -1)
    return Search(paths.compiled, model.counts, model.word_counts, slots, 1 / paths.base_lengths, _measures(model)[0])


@once_per_model
def _running(model: Parts) -> tuple[np.ndarray, np.ndarray]:
    return model.word_vectors.running(model.word_vectors.by_word.order)


@latest_per_model
def _unit_vectors(model: Parts, who: Candidates, period: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero((model.counts[period] >= who.min_count) & (model.word_counts >= who.min_total))
    vectors = model.word_vectors.at(period, rows)
    vectors /= cosine.lengths(vectors)[:, None]
    return rows, vectors
