"""The test: is a word's mean context constant in time, or do different witnesses agree on a change?

It is Nyblom's (1989) test with the weights of Anderson and Darling, as a U-statistic over folds of witnesses. It sums
the evidence at all dates and searches for none, so a slow drift counts as much as a step.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtri

from timevec.stats._rows import add_rows, row_products
from timevec.stats.cells import FEWEST_USES, CellSums, Doubles, Places, Series, grouped, ranks_within, summed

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


def scores_of(residuals: CellSums, trends: Doubles) -> Doubles:
    """Return how far each word's folds agree on following the ``trends``, as a standard normal score.

    The null distribution is that of flipping each fold's sign at random: a chi-squared with its variance and skewness.
    A word with fewer than `FEWEST_FOLDS` folds in which the trends vary gets NaN.
    """
    products, kept = _fold_products(residuals, residuals.centred(trends))
    # Centring takes a part of each fold's variance out of its products, but not out of their sum.
    restored = products / np.sqrt(kept[:, :, None] * kept[:, None])
    deviation = np.sqrt(2 * np.einsum("wfg,wfg->w", restored, restored, dtype=np.float64))
    is_tested = (np.count_nonzero(products.any(axis=2), axis=1) >= FEWEST_FOLDS) & (deviation > 0)
    deviation[~is_tested] = np.nan
    skewness = 8 * np.einsum("wfg,wfg->w", restored @ restored, restored, dtype=np.float64) / deviation**3
    freedom = 8 / np.maximum(skewness, _LEAST_SKEWNESS) ** 2
    variances = np.vecdot(residuals.sums, residuals.sums) * residuals.counts / residuals.weights**2
    damping = np.minimum(
        np.bincount(residuals.owners, variances) / np.maximum(residuals.freedom, 1) / _LEAST_VARIANCE, 1
    )
    chi_squared = freedom + np.sqrt(2 * freedom) * damping * products.sum(axis=(1, 2), dtype=np.float64) / deviation
    return -ndtri(np.clip(chdtrc(freedom, np.maximum(chi_squared, 0)), 1e-300, 1 - 1e-12))


def _fold_products(cells: CellSums, trends: Doubles) -> tuple[np.ndarray, np.ndarray]:
    """Return the inner products of different folds' trend scores (words, folds, folds), which have a mean of zero
    under the null; and the share of each fold's variance that centring has kept, or one minus its leverage."""
    members, folds = grouped(cells.owners, cells.folds)
    slots = ranks_within(cells.owners[members])
    shape, n_trends = (cells.n_words, int(slots.max()) + 1), trends.shape[1]
    places = cells.owners * shape[1] + slots[folds]
    scores = np.zeros((shape[0] * shape[1] * n_trends, cells.sums.shape[1]), np.float32)
    targets = (places[:, None] * n_trends + np.arange(n_trends)).ravel()
    add_rows(scores, targets, cells.sums, np.repeat(np.arange(len(places)), n_trends), trends.ravel())
    scores = scores.reshape(*shape, -1)
    products = scores @ scores.mT
    squared_lengths = products.diagonal(axis1=1, axis2=2).copy()

    loadings, variance_loadings = _loadings(cells, trends, folds, places, shape)
    bias = variance_loadings @ loadings.mT
    products += bias + bias.mT
    sizes = np.bincount(places, cells.weights * np.vecdot(trends, trends), shape[0] * shape[1]).reshape(shape)
    kept = np.clip(1 - np.vecdot(loadings, loadings) / np.maximum(sizes, 1e-12), 1e-3, 1)
    # Each fold gets the length that its weight leads one to expect, so that no eccentric witness rules the sum.
    factors = np.sqrt(sizes * kept / np.maximum(squared_lengths, 1e-12)) * (sizes > 1e-9) * (squared_lengths > 1e-9)
    factors = (factors / np.maximum(factors.max(axis=1, keepdims=True), 1e-12)).astype(np.float32)
    products *= factors[:, :, None] * factors[:, None] * ~np.eye(shape[1], dtype=bool)
    return products, kept.astype(np.float32)


def _loadings(
    cells: CellSums, trends: Doubles, folds: Places, places: Places, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return how much each fold's scores depend on each stratum's mean, plain and times the variance of its uses.

    Their products are the negative covariance that taking out those means causes between two folds.
    """
    strata = cells.word_strata
    members, parts = grouped(folds, cells.strata)
    totals, everyone = np.bincount(strata, cells.weights)[strata], np.arange(len(strata))
    others = np.maximum(1 - np.bincount(parts, cells.weights)[parts] / totals, 1e-6)
    squares = row_products(cells.sums, everyone, summed(cells.sums, parts, len(members)), parts) / others
    usual = np.bincount(strata, cells.weights * squares)[strata] / np.bincount(strata, cells.weights**2)[strata]
    columns = strata - np.minimum.reduceat(strata, cells.owners.searchsorted(np.arange(shape[0])))[cells.owners]
    n_columns = (int(columns.max()) + 1) * trends.shape[1]
    targets = ((places * n_columns + columns * trends.shape[1])[:, None] + np.arange(trends.shape[1])).ravel()
    plain, by_variance = (
        np.bincount(targets, (trends * (values / np.sqrt(totals))[:, None]).ravel(), shape[0] * shape[1] * n_columns)
        .reshape(*shape, -1)
        .astype(np.float32)
        for values in (cells.weights, squares - cells.weights * usual / 2)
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
    return residuals.shifted(np.ascontiguousarray(offsets), strata)


def q_values(p_values: Doubles) -> Doubles:
    """Return Benjamini and Hochberg's (1995) false discovery rate for each p-value; NaN stays NaN."""
    tested = np.flatnonzero(~np.isnan(p_values))
    # SciPy has this too, in a module that takes half a second to import.
    order, q = tested[np.argsort(-p_values[tested], kind="stable")], p_values.copy()
    q[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return q
