"""From a word's mean contexts over time to the path of its vector.

A linear map from mean contexts to word vectors, fitted on all words, gives a vector to any handful of uses: the
"a la carte" embedding of Khodak et al. (2018). So a thin side is placed by its own uses, not by the word's later ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from timevec.changes.engine import Batch
from timevec.stats.cells import Doubles, Floats, Places, summed
from timevec.stats.knots import Knots
from timevec.stats.size import EVIDENT_SCORE
from timevec.support import checks
from timevec.support.threads import one_blas_thread
from timevec.vectors import cosine
from timevec.vectors.trajectories import Trajectories

_TRUSTED_USES = 100  # the weight at which a word counts for half in the map
_RIDGE = 0.1  # of the mean contexts' average variance; with none, the map magnifies the noise of a few uses


class Anchor(NamedTuple):
    """Each word's mean vector over some of its uses, which its path keeps."""

    vectors: Floats  # (words, vector_size)
    counts: csr_array  # (periods, words): of those uses


class Courses(NamedTuple):
    """The mean contexts of some words, and how those of the ones that may move depart from them at each knot."""

    rows: Places
    means: Floats  # (words, width)
    weights: Doubles  # (words,)
    changes: np.ndarray  # (3, changes): row, first and last
    departures: Floats  # (knots, width)
    knot_rows: Places


def courses_of(batch: Batch, rows: Places, changes: np.ndarray, is_shrunk: bool) -> Courses:
    """Fit the knots of ``changes`` (word, first and last). If ``is_shrunk``, they go as far as their evidence."""
    series, knots = batch.series, Knots(changes)
    means, by_entry = _with_collocates(batch)
    departures = by_entry[:0]
    if len(entries := np.flatnonzero(np.isin(series.owners, knots.words))):
        movers = knots.words.searchsorted(series.owners[entries])
        fitted, explained = knots.fit(movers, series.periods[entries], by_entry[entries], series.weights[entries])
        # The length that is left of the departures once chance's part of it is taken out.
        by_chance = batch.noise[knots.words] * (np.bincount(knots.owners) - 1) / np.maximum(explained, 1e-12)
        factors = np.sqrt(np.maximum(1 - by_chance, 0.01)) * ndtr(batch.scores[knots.words] - EVIDENT_SCORE)
        departures = (fitted * factors[knots.owners, None] if is_shrunk else fitted).astype(np.float32)
    changes, weights = np.vstack([rows[changes[0]], changes[1:]]), series.totals(series.weights)
    return Courses(rows, means, weights, changes, departures, rows[knots.words[knots.owners]])


def _with_collocates(batch: Batch) -> tuple[Floats, Floats]:
    """Return the words' mean contexts and their entries' departures, with every neighbour at its full weight.

    The test must not rest on a word's favourites or on words that changed, but its vector does.
    """
    series = batch.series
    further = np.divide(batch.held_back, np.bincount(series.of_cell, batch.cells.weights)[:, None], dtype=np.float32)
    shares = series.weights / series.totals(series.weights)[series.owners]
    usual = summed(further, series.owners, len(batch.word_means), shares)
    return batch.word_means + usual, batch.departures + further - usual[series.owners]


@one_blas_thread()
def paths_of(anchor: Anchor, parts: list[Courses], may_move: np.ndarray) -> Trajectories:
    """Return the paths of all words. Only those that ``may_move`` (bool) follow their courses."""
    base, counts = anchor
    changes = np.hstack([np.zeros((3, 0), np.intp), *(part.changes for part in parts)])
    if not (changes := changes[:, may_move[changes[0]]]).size:
        return still(base, counts.shape[0])
    rows, means, weights, departures, knot_rows = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("rows", "means", "weights", "departures", "knot_rows")
    )
    changes, order = changes[:, np.argsort(changes[0], kind="stable")], np.argsort(knot_rows, kind="stable")
    knots, departures = Knots(changes), departures[order[may_move[knot_rows[order]]]]
    uses = counts[:, knots.words].tocoo()
    shares = uses.data / uses.sum(axis=0)[uses.col] @ knots.basis(uses.col, uses.row)
    usual = (csr_array((shares, (knots.owners, np.arange(len(shares))))) @ departures).astype(np.float32)
    departures -= usual[knots.owners]

    slopes, intercept = _linear_map(means, base[rows], weights / (weights + _TRUSTED_USES))
    order = np.argsort(rows)
    means = means[order[rows.searchsorted(knots.words, sorter=order)]] + usual
    # What the map leaves unexplained belongs to the word's usual contexts, so a knot has as much of it as of those.
    unexplained = base[knots.words] - means @ slopes - intercept
    further = np.vecdot(departures, (means / cosine.lengths(means)[:, None] ** 2)[knots.owners])
    vectors = base[knots.words][knots.owners] + departures @ slopes + further[:, None] * unexplained[knots.owners]
    start = base.copy()
    start[knots.words] = vectors[knots.owners.searchsorted(np.arange(len(knots.words)))]
    word, first, last = changes
    return Trajectories(counts.shape[0], start, word, first, last, vectors[knots.ends] - vectors[knots.ends - 1])


def _linear_map(contexts: Floats, vectors: Floats, weights: Doubles) -> tuple[Floats, Floats]:
    """The slopes and the intercept of the weighted ridge regression of ``vectors`` on ``contexts``."""
    shares = (weights / weights.sum()).astype(np.float32)
    centred = contexts - shares @ contexts
    weighted = centred.T * shares
    moments = (weighted @ centred).astype(np.float64)
    moments += (_RIDGE * np.trace(moments) / len(moments) + 1e-12) * np.eye(len(moments))
    slopes = np.linalg.solve(moments, weighted @ vectors).astype(np.float32)
    return slopes, shares @ vectors - shares @ contexts @ slopes


def still(vectors: Floats, n_periods: int) -> Trajectories:
    """Paths that never move."""
    return Trajectories(n_periods, vectors, [], [], [], vectors[:0])


def smoothed(paths: Trajectories, smoothing_shares: csr_array) -> Trajectories:
    """Spread every change over earlier periods, as the thesis's normalised kernel spreads a gradient."""
    n_changes, durations = len(paths.word), paths.last - paths.first + 1
    change, period = paths.spread(np.arange(n_changes))
    shares = (
        csr_array((1 / durations[change], (change, period)), (n_changes, paths.n_periods)) @ smoothing_shares
    ).tocoo()
    keys, step = np.unique(paths.word[shares.row].astype(np.int64) * paths.n_periods + shares.col, return_inverse=True)
    checks.fits_in_memory(
        f"smoothing the changes into {len(keys):,} steps", 4 * len(keys) * paths.base.shape[1], "narrow the smoothing"
    )
    mixture = csr_array((shares.data.astype(np.float32), (step, shares.row)), (len(keys), n_changes))
    word, period = np.divmod(keys, paths.n_periods)
    return Trajectories(paths.n_periods, paths.base, word, period, period, mixture @ paths.vectors)
