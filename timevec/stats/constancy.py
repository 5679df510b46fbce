"""The test: is a word's mean context constant in time, or do different witnesses agree on a change?

It is Nyblom's (1989) test with the weights of Anderson and Darling, as a U-statistic over folds of witnesses. It sums
the evidence at all dates and searches for none, so a slow drift counts as much as a step.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtri

from timevec._sgd_inner import ROW_ALIGNMENT
from timevec.stats._agreement import moments
from timevec.stats.cells import FEWEST_USES, CellSums, Doubles, Places, Series, grouped, summed

FEWEST_FOLDS = 4  # two on each side of a date are the least that can agree
_TRENDS = 3  # eigenfunctions of the kernel; on even periods they hold 98% of its squared weight
_LEAST_SKEWNESS = 0.1  # keeps the degrees of freedom finite
_LEAST_VARIANCE = 0.5  # of a use; prose has more than 1. Among formulas, the least trace of a neighbour would be found
_RIDGE = 0.02  # of a trend's variance: where strata leave less of it than this, it cannot be told from them


def trends_of(series: Series, bins: Places) -> Doubles:
    """Return the leading eigenfunctions of each word's kernel at its cells, strongest first: (cells, trends).

    The kernel sums, over the splits between the time ``bins`` of the entries, the products of the standardised
    indicators of lying before the split. A word with no split that leaves enough uses on both sides gets zeros.
    """
    shape = len(series.starts) - 1, max(int(bins.max()) + 1, 2)
    places = np.ravel_multi_index((series.owners, bins), shape)
    weights, counts = (
        np.bincount(places, values, shape[0] * shape[1]).reshape(shape) for values in (series.weights, series.counts)
    )
    shares = weights / weights.sum(axis=1, keepdims=True)
    before, n_before = shares.cumsum(axis=1)[:, :-1], counts.cumsum(axis=1)[:, :-1]
    is_split = np.minimum(n_before, counts.sum(axis=1, keepdims=True) - n_before) >= FEWEST_USES
    scales = is_split / np.sqrt(np.maximum(before * (1 - before), 1e-12))
    indicators = (np.tri(shape[1] - 1, shape[1]).T - before[:, None]) * scales[:, None]
    axes = np.linalg.eigh(indicators.mT @ (shares[..., None] * indicators))[1][..., : -_TRENDS - 1 : -1]
    return (indicators @ axes)[series.owners, bins][series.of_cell]


def control_trend(residuals: CellSums, trends: Doubles) -> Doubles:
    """Return the contrast between the sides of the negative control, less what it shares with the leading trend."""
    sides, leading = residuals.centred(np.column_stack([residuals.controls, trends[:, 0]])).T
    shared, own = (np.bincount(residuals.owners, residuals.weights * leading * each) for each in (sides, leading))
    return (sides - (shared / np.maximum(own, 1e-12))[residuals.owners] * leading)[:, None]


def scores_of(cells: CellSums, trends: Doubles) -> Doubles:
    """Return how far the folds of each word's residual ``cells`` agree on following the ``trends``, as a normal score.

    The null distribution is that of flipping each fold's sign at random: a chi-squared with its variance and skewness.
    A word with fewer than `FEWEST_FOLDS` folds in which the trends vary gets NaN.
    """
    trends = np.ascontiguousarray(cells.centred(trends))
    members, folds = cells.word_folds
    loadings, variance_loadings = _loadings(cells, trends)
    sizes = np.bincount(folds, cells.weights * np.vecdot(trends, trends))
    kept = np.clip(1 - np.vecdot(loadings, loadings) / np.maximum(sizes, 1e-12), 1e-3, 1)
    biases = np.zeros((2, len(members), -(-2 * loadings.shape[1] // ROW_ALIGNMENT) * ROW_ALIGNMENT), np.float32)
    biases[..., : 2 * loadings.shape[1]] = np.block([[[variance_loadings, loadings]], [[loadings, variance_loadings]]])
    words = np.arange(cells.n_words + 1)
    starts = cells.owners.searchsorted(words), cells.owners[members].searchsorted(words)
    n_folds, statistic, variance, third_moment = moments(cells.sums, trends, folds, *starts, biases, sizes, kept)
    deviation = np.sqrt(np.where((n_folds >= FEWEST_FOLDS) & (variance > 0), variance, np.nan))
    freedom = 8 / np.maximum(third_moment / deviation**3, _LEAST_SKEWNESS) ** 2
    variances = cells.squares * cells.counts / cells.weights**2
    damping = np.minimum(np.bincount(cells.owners, variances) / np.maximum(cells.freedom, 1) / _LEAST_VARIANCE, 1)
    chi_squared = freedom + np.sqrt(2 * freedom) * damping * statistic / deviation
    return -ndtri(np.clip(chdtrc(freedom, np.maximum(chi_squared, 0)), 1e-300, 1 - 1e-12))


def _loadings(cells: CellSums, trends: Doubles) -> tuple[np.ndarray, np.ndarray]:
    """Return how much each fold's scores depend on each stratum's mean, plain and times the variance of its uses.

    Their products are the negative covariance that taking out those means causes between two folds.
    """
    strata, (members, folds), squares = cells.word_strata, cells.word_folds, cells.own_products
    totals = np.bincount(strata, cells.weights)[strata]
    usual = np.bincount(strata, cells.weights * squares)[strata] / np.bincount(strata, cells.weights**2)[strata]
    firsts = np.minimum.reduceat(strata, cells.owners.searchsorted(np.arange(cells.n_words)))
    columns = strata - firsts[cells.owners]
    n_columns = int(columns.max()) + 1
    targets = folds * n_columns + columns
    plain, by_variance = (
        np.hstack([np.bincount(targets, own, len(members) * n_columns).reshape(-1, n_columns) for own in weighted])
        for weighted in trends.T
        * (np.array([cells.weights, squares - cells.weights * usual / 2]) / totals**0.5)[:, None]
    )
    return plain, by_variance


def without_strata(residuals: CellSums, trends: Doubles) -> CellSums:
    """Return ``residuals`` with the part of the trend given back that went into the means of their strata.

    A stratum that grows in time has a late mean, so taking that out would flatten a real change. The trend is
    estimated within the strata, as in an analysis of covariance, and each counts as far as it spans the trend.
    """
    if not residuals.strata.any():
        return residuals
    owners, n_words, n_trends = residuals.owners, residuals.n_words, trends.shape[1]
    within, strata = residuals.centred(trends), residuals.word_strata
    kept, whole = (np.bincount(strata, residuals.weights * np.vecdot(own, own)) for own in (within, trends))
    says = np.clip(kept / np.maximum(whole, 1e-12), 1e-3, 1)[strata]
    residuals = replace(
        residuals, sums=residuals.sums * says[:, None].astype(np.float32), weights=residuals.weights * says
    )
    between = replace(residuals, strata=0 * residuals.strata).centred(trends) - within
    starts = owners.searchsorted(np.arange(n_words))
    moments = np.add.reduceat(residuals.weights[:, None, None] * within[:, :, None] * within[:, None], starts)
    ridge = _RIDGE * np.add.reduceat(residuals.weights[:, None] * between**2, starts) + 1e-9
    crossed = np.stack([summed(residuals.sums, owners, n_words, column) for column in within.T], axis=1)
    slopes = np.linalg.solve(moments + ridge[..., None] * np.eye(n_trends), crossed).astype(np.float32)
    members = grouped(strata)[0]
    offsets = np.einsum("st,stv->sv", between[members].astype(np.float32), slopes[owners[members]])
    residuals.subtract(np.ascontiguousarray(-offsets), strata)
    return residuals


def q_values(p_values: Doubles) -> Doubles:
    """Return Benjamini and Hochberg's (1995) false discovery rate for each p-value; NaN stays NaN."""
    tested = np.flatnonzero(~np.isnan(p_values))
    # SciPy has this too, in a module that takes half a second to import.
    order, q = tested[np.argsort(-p_values[tested], kind="stable")], p_values.copy()
    q[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return q
