"""Questions about the whole vocabulary: a search's candidates, a word's nearest in each period, and distances."""

from typing import NamedTuple

import numpy as np

from timevec.support import checks
from timevec.vectors import cosine, sketches
from timevec.vectors._search import MOST_AXES, SPARE, Search, admit
from timevec.vectors.parts import Parts, latest_per_model, once_per_model

_MOST_USES = 2**62
_SKETCH_COST = 1  # of searching one period, in products of two vectors for each word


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


def rows_of(model: Parts, who: Candidates, period: int) -> np.ndarray:
    """Return the rising rows of a period's candidates."""
    rows = np.empty(who.limit, np.intp)
    return rows[: admit(who, model.counts[period], model.word_counts, rows)]


@latest_per_model
def unit_vectors(model: Parts, who: Candidates, period: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `rows_of` and their unit vectors, which pay for themselves over many directions. Do not write to them."""
    rows = rows_of(model, who, period)
    vectors = model.word_vectors.at(period, rows)
    vectors /= cosine.lengths(vectors)[:, None]
    return rows, vectors


def nearest(model: Parts, who: Candidates, row: int, periods: np.ndarray, topn: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows nearest ``row`` in each of the rising ``periods``, and their cosines with it.

    Both are of shape (periods, topn or fewer), best first. Where the candidates run out, the row is -1.
    """
    paths, best = model.word_vectors, np.empty((len(periods), min(topn, who.limit + 1)), sketches.ENTRY)
    starts = paths.by_word.starts
    n_axes, n_changes = 1 + int(starts[row + 1] - starts[row]), int(starts[who.limit])
    if n_axes <= MOST_AXES and n_axes * (who.limit + n_changes) <= _SKETCH_COST * len(periods) * who.limit:
        by_word = np.zeros((n_axes + 1, who.limit + SPARE), np.float32)
        by_change = np.empty((n_axes, n_changes + SPARE), np.float32)
        _search(model).nearest_by_axes(who, row, periods, best, *_running(model), by_word, by_change)
    else:
        best["row"] = -1
        directions = cosine.unit(paths.of([row])[periods, 0])
        for own, period, direction in zip(best, periods.tolist(), directions, strict=True):
            rows, cosines = sketches.best(model, period, direction, rows_of(model, who, period), topn, without=row)
            own["row"][: len(rows)], own["score"][: len(rows)] = rows, cosines
    return best["row"], best["score"]


def distances(model: Parts, first: int, last: int, wanted: np.ndarray) -> np.ndarray:
    """Return each word's cosine distance from one period to a later one; 0 for those that are not ``wanted`` (bool)."""
    rows, found = np.flatnonzero(model.word_vectors.moves & wanted), np.zeros(len(model.words), np.float32)
    _search(model).distances(rows, first, last, np.empty(model.vector_size, np.float32), found)
    return found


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
    base_scales, scales = 1 / paths.base_lengths, _measures(model)[0]
    return Search(paths.compiled, model.counts, model.word_counts, paths.slots, base_scales, scales)


@once_per_model
def _running(model: Parts) -> tuple[np.ndarray, np.ndarray]:
    return model.word_vectors.running(model.word_vectors.by_word.order)
