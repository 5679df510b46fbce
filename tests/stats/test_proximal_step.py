"""The group fused lasso against a general convex solver, and the search for a change's shape."""

from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest

from timevec.stats._proximal import fused_jumps
from timevec.stats._shapes import openings, refined
from timevec.stats.shapes import Residuals, shapes_of_changes, steps_for_penalty


def jumps_of(means, weights, penalty, tolerance):
    """The jumps of a word that comes after another, which must not matter."""
    starts, penalty = np.array([0, 3, 3 + len(means)]), np.r_[0, 1, 1, 0, penalty]
    jumps = fused_jumps(
        np.vstack([np.eye(3, means.shape[1]), means]), np.r_[1, 5, 9, weights], starts, penalty, tolerance
    )
    assert not jumps[starts[:-1]].any()
    return jumps[4:]


@pytest.mark.parametrize("seed", range(12))
def test_jumps_match_a_convex_solver(seed):
    random = np.random.default_rng(seed)
    n_periods, size = random.choice([2, 3, 8, 25]), random.choice([1, 4, 9])
    means = random.normal(size=(n_periods, size)) + 3 * (np.arange(n_periods) >= n_periods // 2)[:, None]
    weights = random.lognormal(size=n_periods)
    penalty = random.choice([0.3, 2, 8]) * random.uniform(0.5, 1.5, n_periods - 1)
    path = cp.Variable((n_periods, size))
    fit = weights @ cp.sum(cp.square(means - path), axis=1) / 2
    cp.Problem(cp.Minimize(fit + penalty @ cp.norm(path[1:] - path[:-1], axis=1))).solve("CLARABEL")
    expected = np.diff(path.value, axis=0)

    jumps = jumps_of(means, weights, penalty, 1e-9)

    np.testing.assert_allclose(jumps, expected, atol=1e-3)
    assert not jumps[np.linalg.norm(expected, axis=1) < 1e-7].any()


def test_no_penalty_gives_the_data_and_a_large_one_a_flat_line():
    means, weights = np.random.default_rng(0).normal(size=(6, 3)), np.arange(1.0, 7)
    np.testing.assert_allclose(jumps_of(means, weights, np.zeros(5), 1e-10), np.diff(means, axis=0), atol=1e-6)
    assert not jumps_of(means, weights, np.full(5, 1e3), 1e-10).any()


def noisy(*levels, seed=0, size=50):
    """A series that follows each of ``levels`` in a direction of its own, with noise of unit length."""
    random = np.random.default_rng(seed)
    n_periods = len(levels[0])
    means = random.normal(size=(n_periods, size)) / size**0.5
    means[:, : len(levels)] += np.transpose(levels)
    return Residuals(np.array([0, n_periods]), np.arange(n_periods, dtype=np.int32), np.ones(n_periods), means)


def together(words):
    arrays = (np.concatenate([getattr(word, name) for word in words]) for name in ("periods", "weights", "means"))
    return Residuals(np.cumsum([0, *(len(word.periods) for word in words)]), *arrays)


def shape_of_change(word, when, freedom):
    return np.array(shapes_of_changes(word, np.array([when]), freedom)[0])


@pytest.mark.parametrize("n_periods", [10, 30, 400])
def test_a_step_is_dated_exactly(n_periods):
    when = n_periods * 3 // 7
    series = noisy(2.0 * (np.arange(n_periods) >= when))
    assert shape_of_change(series, when, 50).tolist() == [[when, when]]


def test_a_drift_is_one_ramp():
    series = noisy(4 * np.clip((np.arange(30) - 7) / 14, 0, 1))
    ((first, last),) = shape_of_change(series, 14, 50)
    assert abs(first - 8) <= 1
    assert abs(last - 21) <= 1


def test_two_changes_and_a_blip_are_told_apart():
    time = np.arange(30)
    series = noisy(2.0 * (time >= 8), 2.0 * (time >= 20), 4.0 * (time == 14))
    assert shape_of_change(series, 8, 50)[:, 0].tolist() == [8, 14, 15, 20]


def test_the_penalty_is_in_units_of_noise():
    words = together([noisy(np.zeros(12), seed=seed) for seed in range(50)])
    assert steps_for_penalty(words, np.full(12, 1.5)) == [[]] * 50
    assert len(steps_for_penalty(noisy(np.zeros(12)), np.full(12, 0.5))[0]) > 3


def test_a_word_with_no_penalty_is_free_beside_one_that_has_some():
    words = together([noisy(np.zeros(3)), noisy(np.zeros(5))])
    assert steps_for_penalty(words, np.array([9.0, 0, 0, 9, 9])) == [[(1, 1), (2, 2)]] * 2


def test_words_are_shaped_together_as_they_are_alone():
    time = np.arange(30)
    levels = [2.0 * (time >= 8), [0], 4.0 * (time == 14), [0, 3], [0], time / 7, 3.0 * (time >= 29)]
    words, when = [noisy(level, seed=seed) for seed, level in enumerate(levels)], np.array([8, 1, 14, 1, 4, 15, 29])
    alone = [shapes_of_changes(word, date[None], 50)[0] for word, date in zip(words, when, strict=True)]
    assert shapes_of_changes(together(words), when, 50) == alone
    assert alone[4] == [(4, 4)]


@pytest.mark.parametrize("seed", range(8))
def test_one_change_goes_where_it_explains_most(seed):
    random = np.random.default_rng(seed)
    periods, weights = np.sort(random.choice(40, 12, replace=False)).astype(np.int32), random.lognormal(size=12)
    means = random.normal(size=(12, 5)) + np.clip((periods - 15) / (1 + 2 * seed), 0, 1)[:, None]

    def gain(start, end):
        ramp = np.clip(periods, periods[start], periods[end])
        ramp = ramp - np.average(ramp, weights=weights)
        return np.square((weights * ramp) @ means).sum() / (weights @ ramp**2) - 0.5 * (end > start + 1)

    start, end = max(combinations(range(12), 2), key=lambda ends: gain(*ends))
    found = refined(means, weights, periods, np.array([0, 12]), np.eye(12)[3], 8, 32, 1, 0.5)
    assert found.tolist() == [[0, periods[start + 1], periods[end]]]


def test_stray_uses_join_the_period_before():
    counts, periods = np.array([5, 4, 1, 5, 1, 9, 1, 7, 2, 2, 2]), np.array([0, 3, 4, 8, 0, 2, 3, 5, 6, 7, 8])
    assert periods[openings(counts, np.array([0, 4, 11]), 5)].tolist() == [0, 3, 8, 0, 5, 6]
