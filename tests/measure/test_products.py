"""The products behind a size, against a plain sum over all pairs of uses, and the dates' intervals."""

import numpy as np
import pytest

from timevec.measure.contexts import Contexts
from timevec.measure.dating import date_changes
from timevec.measure.series import Series
from timevec.measure.stretches import profiles_of
from timevec.solvers.fused.selection import including


def contexts_of(vectors, periods, folds, weights):
    """Words with equally many uses, from arrays of shape (words, uses, ...)."""
    n_words, n_uses = periods.shape
    folds, periods = folds.astype(np.int32).ravel(), periods.astype(np.int32).ravel()
    vectors, weights = vectors.astype(np.float32).reshape(len(folds), -1), weights.astype(np.float32).ravel()
    return Contexts(
        np.arange(n_words), np.arange(n_words + 1) * n_uses, None, vectors, weights, folds, folds, periods, None
    )


def test_likeness_is_the_mean_product_of_uses_in_different_folds():
    random = np.random.default_rng(0)
    vectors, weights = random.normal(0.2, 0.3, (5, 60, 16)), random.uniform(0.2, 1, (5, 60))
    periods, folds = np.sort(random.integers(0, 30, (5, 60))), random.integers(0, 6, (5, 60))
    contexts = contexts_of(vectors, periods, folds, weights)
    series = Series.of(contexts)
    profiles = profiles_of(contexts, series, np.isin(np.arange(len(series.owners)), series.starts + 2), 4)
    for word, starts in enumerate(profiles.starts):
        assert np.unique(periods[word])[2] in starts
        stretches = starts.searchsorted(periods[word], side="right") - 1
        pairs = np.outer(weights[word], weights[word]) * (folds[word, :, None] != folds[word])
        for saved, one, other in zip(profiles.products[word], *np.triu_indices(4), strict=True):
            if (chosen := pairs * np.outer(stretches == one, stretches == other)).any():
                assert saved == pytest.approx(np.average(vectors[word] @ vectors[word].T, weights=chosen), abs=2e-3)


@pytest.mark.parametrize("n_uses", [40, 400])
def test_without_a_change_the_distance_is_zero_at_any_frequency(n_uses):
    random, shape = np.random.default_rng(1), (400, n_uses)
    folds = random.integers(0, 20, shape)
    habits = np.take_along_axis(random.normal(0, 0.1, (400, 20, 16)), folds[..., None], axis=1)
    vectors = 0.1 + habits + random.normal(0, 0.25, (*shape, 16))
    contexts = contexts_of(vectors, np.tile(np.arange(n_uses) >= n_uses // 2, (400, 1)), folds, np.ones(shape))
    series = Series.of(contexts)
    profiles, sides = profiles_of(contexts, series, np.zeros(len(series.owners)), 2), np.eye(2, dtype=bool)
    assert abs(profiles.difference(*(np.tile(side, (400, 1)) for side in sides)).strength.mean()) < 0.06


def test_an_interval_holds_a_faint_step_nine_times_in_ten():
    random, shape = np.random.default_rng(2), (600, 200)
    periods, when = np.tile(np.arange(200) // 5, (600, 1)), random.integers(8, 32, 600)
    vectors = random.normal(0, 1, (*shape, 32))
    vectors[..., 0] += 1.3 * (periods >= when[:, None])
    dates = date_changes(Series.of(contexts_of(vectors, periods, periods, np.ones(shape))), freedom=32)
    assert np.mean(dates.when == when) < 0.8
    assert 0.87 < np.mean((dates.low <= when) & (when <= dates.high)) < 0.97
    assert np.median(dates.high - dates.low) < 8


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([[4, 4], [9, 9]], ([[5, 5], [9, 9]], 4, 6)),
        ([[1, 1], [9, 9]], ([[1, 1], [5, 5], [9, 9]], 4, 6)),
        ([[6, 8]], ([[5, 8]], 4, 8)),
        ([[1, 1], [3, 4], [5, 5], [6, 7]], ([[1, 1], [3, 4], [5, 5], [6, 7]], 3, 7)),
        ([[2, 7]], ([[2, 7]], 2, 7)),
    ],
)
def test_the_changes_are_made_to_include_the_date(spans, expected):
    spans, low, high = including([*map(tuple, spans)], when=5, low=4, high=6)
    assert (spans.tolist(), low, high) == expected


def test_a_word_with_one_witness_has_a_finite_profile():
    random, shape = np.random.default_rng(3), (50, 12)
    periods, weights = np.sort(random.integers(0, 9, shape)), np.full(shape, 1 / 11)
    contexts = contexts_of(random.normal(0.2, 0.3, (*shape, 16)), periods, np.zeros(shape), weights)
    series = Series.of(contexts)
    profiles = profiles_of(contexts, series, np.zeros(len(series.owners)), 16)
    assert all(np.isfinite(column).all() for column in profiles)
