"""The compiled summing up of a word's uses, against plain NumPy."""

import numpy as np
import pytest

from timevec.solvers.update import _pooling
from timevec.uses.space import padded
from timevec.vectors import cosine

FOLDS_TO_COMPARE = 4


def pooled(vectors, weights, labels):
    members = (labels == np.unique(labels)[:, None]) * weights
    return members @ vectors / members.sum(axis=1)[:, None], members.sum(axis=1)


def spread(means, weights):
    return [len(weights), weights @ np.vecdot(means, means), weights @ (1 - weights / weights.sum())]


def plainly(vectors, weights, strata, folds, periods):
    mean, (of_strata, strata_weights) = np.average(vectors, 0, weights), pooled(vectors, weights, strata)
    centred = vectors - of_strata[np.unique(strata, return_inverse=True)[1]]
    of_folds, fold_weights = pooled(centred, weights, folds)
    shares, units, cosines = fold_weights / weights.sum(), cosine.unit(of_folds), np.zeros(0)
    error = (shares / np.maximum(1 - shares, 1e-3)) ** 2 @ np.vecdot(of_folds, of_folds)
    if len(units) >= FOLDS_TO_COMPARE:
        cosines = np.concatenate([np.vecdot(units[lag:], units[:-lag]) for lag in (1, 2)]) + 1 / (len(units) - 1)
    by_period = spread(*pooled(centred, weights, periods))
    spreads = [spread(of_strata - mean, strata_weights), spread(of_folds, fold_weights), by_period]
    return mean, spreads, [weights.sum(), error, cosines @ cosines, len(cosines)]


@pytest.mark.parametrize(("size", "n_strata", "n_periods"), [(3, 1, 2), (100, 3, 5000), (37, 2, 9)])
def test_summing_up_matches_numpy(size, n_strata, n_periods):
    rng, starts = np.random.default_rng(0), np.cumsum([0, 1, 0, 2, 30, 300, 0, 12])
    vectors, weights = padded(rng.normal(1, 1, (starts[-1], size))), rng.uniform(0.1, 1, starts[-1]).astype(np.float32)
    labels = [rng.integers(count, size=starts[-1], dtype=np.int32) for count in (n_strata, 64, n_periods)]
    found = _pooling.sum_up(padded(vectors), weights, starts, *labels, FOLDS_TO_COMPARE)
    for word, uses in enumerate(map(slice, starts[:-1], starts[1:])):
        own = [array[uses] for array in (vectors.astype(float), weights.astype(float), *labels)]
        for array, expected in zip(found, plainly(*own) if len(own[0]) else (0, 0, 0), strict=True):
            np.testing.assert_allclose(array[word], expected, rtol=1e-4, atol=1e-4)


def test_words_with_no_uses_at_all():
    none = np.zeros(0, np.int32)
    found = _pooling.sum_up(padded(np.zeros((0, 5))), np.zeros(0, np.float32), np.zeros(3, np.int64), *[none] * 3, 4)
    assert [len(array) for array in found] == [2, 2, 2]
    assert not any(array.any() for array in found)
