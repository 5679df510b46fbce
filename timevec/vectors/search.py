"""Cosines with the whole vocabulary.

Where paths are sparse, no period's matrix is built. A vector is a sum of a base and a few change vectors, so its
product with a query is the same sum of their products. Where words move in every period that sum is long, and each
period's matrix is kept instead, which takes no more memory than the change vectors do.
"""

from collections.abc import Sequence

import numpy as np

from timevec.stats._rows import add_rows
from timevec.support import checks
from timevec.vectors import cosine
from timevec.vectors.parts import Parts, once_per_model
from timevec.vectors.trajectories import Trajectories

_CACHED_ROWS = 1024
_BLOCKS = 256  # whose maxima bound the best scores from below; with many more than topn, few others pass the bound

Scored = tuple[np.ndarray, np.ndarray]  # some rows, and a cosine for each


def vectors_of(model: Parts, period: int, rows: np.ndarray, min_count: int) -> np.ndarray:
    """Return a new matrix of the vectors of ``rows`` in a period, which uses each of them ``min_count`` times."""
    if model.sparse_paths:
        return model.word_vectors.at(period, rows)
    attested, matrix, _ = _by_period(model, min_count)[period]
    return matrix.take(attested.searchsorted(rows), axis=0)


def directions_of(model: Parts, period: int, rows: np.ndarray, min_count: int) -> np.ndarray:
    """Return `vectors_of`, scaled to length one."""
    vectors = vectors_of(model, period, rows, min_count)
    vectors *= 1 / cosine.lengths(vectors)[:, None]
    return vectors


def cosines(
    model: Parts, periods: Sequence[int], directions: np.ndarray, min_count: int, min_total: int = 0
) -> list[Scored]:
    """Compare each unit vector with the words used ``min_count`` times in its period and ``min_total`` times in all."""
    paths, found = model.word_vectors, []
    if not model.sparse_paths:
        for period, direction in zip(periods, directions, strict=True):
            rows, matrix, lengths = _by_period(model, min_count)[period]
            is_reliable = model.word_counts[rows] >= min_total
            found.append((rows[is_reliable], (matrix @ direction / lengths)[is_reliable]))
        return found
    candidates = [np.flatnonzero(_is_candidate(model, period, min_count, min_total)) for period in periods]
    n_words, n_deltas = _extent(paths, np.concatenate(candidates))
    products = _products(paths.base[:n_words], directions), _products(paths.vectors[:n_deltas], directions)
    for period, rows, still, moved in zip(periods, candidates, *products, strict=True):
        moved = np.bincount(paths.word[:n_deltas], moved * paths.progress(slice(n_deltas), period), n_words)
        found.append((rows, (still[rows] + moved[rows]) / lengths_and_means(model)[0][period][rows]))
    return found


def nearest(model: Parts, row: int, periods: np.ndarray, topn: int, min_count: int, min_total: int) -> tuple:
    """Return the period, row and cosine of the ``topn`` words nearest ``row`` in each of ``periods``, best first."""
    if not model.sparse_paths:
        directions = cosine.unit(model.word_vectors.of([row])[periods, 0])
        found = [best(*own, topn, row) for own in cosines(model, periods.tolist(), directions, min_count, min_total)]
        rows, values = np.concatenate([np.zeros((2, 0)), *found], axis=1)
        return np.repeat(periods, [len(own) for own, _ in found]), rows.astype(np.intp), values
    table = _cosines_over_time(model, row, min_count, min_total)
    table[row : row + 1] = np.nan
    bounds = np.full(len(model.periods), np.inf, np.float32)
    bounds[periods] = _lower_bounds(table, topn)[periods]
    rows, when = np.divmod(np.flatnonzero(table >= bounds), len(bounds))
    order = np.lexsort((-table[rows, when], when))
    order = order[ranks(when[order]) < topn]
    return when[order], rows[order], table[rows[order], when[order]]


def best(rows: np.ndarray, values: np.ndarray, topn: int, without: int) -> Scored:
    """Return the ``topn`` nearest but for the row ``without``, nearest first."""
    top = cosine.largest(values, topn + 1)
    top = top[rows[top] != without][:topn]
    return rows[top], values[top]


def ranks(periods: np.ndarray) -> np.ndarray:
    """Number the entries of each period from 0, in a sorted list."""
    return np.arange(len(periods)) - periods.searchsorted(periods)


def distances(model: Parts, first: int, last: int, is_attested: np.ndarray, min_count: int) -> np.ndarray:
    """Return each word's cosine distance from one period to a later one; NaN unless it ``is_attested`` in both."""
    rows, found = np.flatnonzero(may_move(model, first, last) & is_attested), np.zeros(len(model.words), np.float32)
    chords = directions_of(model, last, rows, min_count)
    chords -= directions_of(model, first, rows, min_count)
    found[rows] = np.vecdot(chords, chords) / 2
    return np.where(is_attested, found, np.nan)


def may_move(model: Parts, first: int, last: int) -> np.ndarray:
    """Return whether each word's vector may differ between one period and a later one."""
    paths, moves = model.word_vectors, np.zeros(len(model.words), bool)
    moves[paths.word[(paths.first <= last) & (paths.last > first)] if model.sparse_paths else paths.moves] = True
    return moves


def _is_candidate(model: Parts, periods: int | slice, min_count: int, min_total: int) -> np.ndarray:
    return (model.counts[periods] >= min_count) & (model.word_counts >= min_total)


def _extent(paths: Trajectories, rows: np.ndarray) -> tuple[int, int]:
    """How many words and deltas it takes to cover ``rows``. Frequent words come first, so this spares rare ones."""
    n_words = int(rows.max(initial=-1)) + 1
    return n_words, int(np.flatnonzero(paths.word < n_words).max(initial=-1)) + 1


def _products(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Return ``axes @ vectors.T``. For so few axes BLAS is quicker with one at a time, on rows that stay in cache."""
    products = np.empty((len(axes), len(vectors)), np.float32)
    for start in range(0, len(vectors), _CACHED_ROWS):
        block = slice(start, start + _CACHED_ROWS)
        np.matmul(vectors[block], axes[..., None], out=products[:, block, None])
    return products


def _cosines_over_time(model: Parts, row: int, min_count: int, min_total: int) -> np.ndarray:
    """The cosines of ``row`` with the words up to the last candidate: (words, periods), NaN where one is none."""
    paths, (scales, deltas, progress) = model.word_vectors, _scales_and_progress(model, min_count, min_total)
    # The query is itself a sum of a few vectors, so words are projected on those, and not on each period's.
    own = np.flatnonzero(paths.word == row)
    axes = np.vstack([paths.base[row], paths.vectors[own]])
    progress_of_own = paths.progress(own[:, None], np.arange(paths.n_periods))
    weights = np.insert(progress_of_own, 0, 1, axis=0) / lengths_and_means(model)[0][:, row]
    table, moved = (
        np.dot(_products(vectors, axes).T, weights)
        for vectors in (paths.base[: len(scales)], paths.vectors[: len(progress)])
    )
    moved *= progress
    add_rows(table, paths.word[deltas].astype(np.intp), moved, deltas, np.ones(len(deltas)))
    table *= scales
    return table


def _lower_bounds(table: np.ndarray, topn: int) -> np.ndarray:
    """For each column, a value that its ``topn`` largest reach. It takes one pass, where a partition takes several."""
    if not topn <= _BLOCKS <= len(table):
        return np.full(table.shape[1], -np.inf)
    blocks = table[: len(table) - len(table) % _BLOCKS].reshape(-1, _BLOCKS, table.shape[1])
    return np.sort(np.fmax.reduce(blocks, axis=0, initial=-np.inf), axis=0)[-topn]


@once_per_model
def _scales_and_progress(model: Parts, min_count: int, min_total: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One over each candidate's length in each period, or NaN; their deltas; and the progress of all up to those."""
    paths, is_candidate = model.word_vectors, _is_candidate(model, slice(None), min_count, min_total)
    n_words, n_deltas = _extent(paths, np.flatnonzero(is_candidate.any(axis=0)))
    scales = np.where(is_candidate[:, :n_words], 1 / lengths_and_means(model)[0][:, :n_words], np.nan)
    progress = paths.progress(np.arange(n_deltas)[:, None], np.arange(paths.n_periods))
    return np.ascontiguousarray(scales.T), np.flatnonzero(paths.word < n_words), progress


@once_per_model
def lengths_and_means(model: Parts) -> tuple[np.ndarray, np.ndarray]:
    """Each word's length in each period, and each period's mean of all words' unit vectors."""
    paths, moving = model.word_vectors, np.flatnonzero(model.word_vectors.moves)
    lengths = np.tile(cosine.lengths(paths.base), (paths.n_periods, 1))
    sums = np.tile((~paths.moves / lengths[0]) @ paths.base, (paths.n_periods, 1))
    for period, matrix in enumerate(paths.sweep()):
        lengths[period, moving] = own = cosine.lengths(matrix)
        sums[period] += (1 / own) @ matrix
    return lengths, sums / len(model.words)


@once_per_model
def _by_period(model: Parts, min_count: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The rows that each period attests, with their vectors and lengths."""
    paths, is_attested, found = model.word_vectors, model.attested(min_count=min_count), []
    n_bytes = 4 * model.vector_size * int(np.count_nonzero(is_attested))
    checks.fits_in_memory("a matrix of the attested words for each period", n_bytes, "raise min_count")
    for attested, moving in zip(is_attested, paths.sweep(), strict=True):
        matrix = paths.base[attested]
        matrix[paths.moves[attested]] = moving[attested[paths.moves]]
        found.append((np.flatnonzero(attested), matrix, cosine.lengths(matrix)))
    return found
