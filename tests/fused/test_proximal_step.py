"""The group fused lasso against a general convex solver, and the search for a change's shape."""

import cvxpy as cp
import numpy as np
import pytest

from timevec.solvers.fused._proximal import fused_jumps
from timevec.solvers.fused.selection import Series, points_with_enough_uses, shape_of_change, steps_for_penalty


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

    jumps = fused_jumps(means, weights, penalty, 1e-9)

    np.testing.assert_allclose(jumps, expected, atol=1e-3)
    assert not jumps[np.linalg.norm(expected, axis=1) < 1e-7].any()


def test_no_penalty_gives_the_data_and_a_large_one_a_flat_line():
    means, weights = np.random.default_rng(0).normal(size=(6, 3)), np.arange(1.0, 7)
    np.testing.assert_allclose(fused_jumps(means, weights, np.zeros(5), 1e-10), np.diff(means, axis=0), atol=1e-6)
    assert not fused_jumps(means, weights, np.full(5, 1e3), 1e-10).any()


def noisy(*levels, seed=0, size=50):
    """A series that follows each of ``levels`` in a direction of its own, with noise of unit length."""
    random = np.random.default_rng(seed)
    n_periods = len(levels[0])
    means = random.normal(size=(n_periods, size)) / size**0.5
    means[:, : len(levels)] += np.transpose(levels)
    return Series(np.arange(n_periods, dtype=np.int32), means, np.ones(n_periods))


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
    found = [len(steps_for_penalty(noisy(np.zeros(12), seed=seed), np.full(12, 1.5))) for seed in range(50)]
    assert sum(found) == 0
    assert len(steps_for_penalty(noisy(np.zeros(12)), np.full(12, 0.5))) > 3


def test_stray_uses_join_the_period_before():
    assert points_with_enough_uses(np.array([1, 0, 9, 1, 0, 7, 2, 2, 2]), 5) == [0, 5, 6]
