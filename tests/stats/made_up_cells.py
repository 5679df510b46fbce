"""Cell sums of made-up uses, whose mean and dependence are known."""

from dataclasses import replace

import numpy as np

from timevec.stats import constancy
from timevec.stats.cells import CellSums, Series

WIDTH = 32


def cells_of(periods, folds, *, n_words=1, strata=None, means=0, habits=0.0, scales=1.0, seed=0):
    """Every word has one use for each of ``periods`` and ``folds``. A fold's uses share its ``habits``."""
    random, n_uses = np.random.default_rng(seed), len(periods)
    spectrum = np.linspace(0.3, 1.7, WIDTH) / np.sqrt(WIDTH)
    vectors = random.normal(size=(n_words, n_uses, WIDTH)) * np.reshape(scales, (-1, 1))
    vectors += habits * random.normal(size=(n_words, max(folds) + 1, WIDTH))[:, folds]
    vectors = (vectors * spectrum + means).reshape(-1, WIDTH).astype(np.float32)
    strata = np.zeros(n_uses) if strata is None else strata
    labels = (np.tile(own, n_words).astype(np.int32) for own in (periods, folds, strata, np.asarray(periods) % 2))
    return CellSums.of(vectors, np.ones(len(vectors)), np.repeat(np.arange(n_words), n_uses), *labels)[0]


def residuals_of(cells):
    residuals = replace(cells, sums=cells.sums.copy())
    residuals.make_residual()
    return residuals


def trends_of(cells):
    series = Series.of(cells)
    return constancy.trends_of(series, series.time_bins(16))


def scores_of(cells):
    return constancy.scores_of(residuals_of(cells), trends_of(cells))
