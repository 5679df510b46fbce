"""Profiles, sizes, dates and knots: against plain statements, and by their rates."""

import numpy as np
import pytest
from made_up_cells import WIDTH, cells_of, residuals_of, scores_of

from timevec.stats.cells import Entries, Series
from timevec.stats.dating import date_changes
from timevec.stats.knots import Knots
from timevec.stats.profiles import Profiles
from timevec.stats.size import sizes_of


def described(cells):
    series, centred = Series.of(cells), residuals_of(cells)
    means = centred.means(series.of_cell)
    return series, means, series.noise(centred, centred.squares, means)


def likeness_of(cells, split):
    series, _, noise = described(cells)
    means = cells.means(cells.owners)
    profiles = Profiles.of(
        np.arange(cells.n_words), residuals_of(cells), means, 1 + 0 * means[0], series, series.time_bins(4), 4, noise
    )
    return profiles.likeness(profiles.starts < split, profiles.starts >= split)


@pytest.mark.parametrize("spanning", [False, True])
def test_inner_products_leave_out_the_pairs_of_one_witness(spanning):
    folds = np.repeat(np.arange(12), 4)
    cells = cells_of(np.arange(48) % 2 if spanning else folds // 3, folds, means=0.1, habits=1.0)
    split = 1 if spanning else 2
    is_late, is_apart = cells.periods >= split, cells.folds[:, None] != cells.folds
    expected = [
        (cells.sums @ cells.sums.T)[pairs].sum() / np.outer(cells.weights, cells.weights)[pairs].sum()
        for pairs in (np.outer(*sides) & is_apart for sides in [(~is_late,) * 2, (is_late,) * 2, (~is_late, is_late)])
    ]
    np.testing.assert_allclose(np.ravel(likeness_of(cells, split)[:3]), expected, rtol=2e-3)


def mixed(n_uses, share, n_words):
    """From the second period on, ``share`` of the uses have another sense."""
    random, periods = np.random.default_rng(n_uses), np.arange(2 * n_uses) // n_uses
    is_new = periods * (random.random((n_words, 2 * n_uses)) < share)
    cells = cells_of(periods, np.arange(2 * n_uses) % 100, n_words=n_words, means=0.4 * np.eye(WIDTH)[14 + is_new])
    return sizes_of(likeness_of(cells, 1), scores_of(cells), 24)


@pytest.mark.parametrize("share", [0.25, 0.5, 0.75])
def test_a_large_sample_gives_the_estimand_and_the_interval_holds_it(share):
    size = mixed(20_000, share, 3).change.mean()
    within = 0.16 * ((1 + (share**2 + (1 - share) ** 2) ** 4) / 2) ** 0.25
    assert size == pytest.approx((within - 0.16 * (1 - share)) / (within + 0.02), abs=0.02)
    small = mixed(100, share, 400)
    assert np.mean((small.low <= size) & (size <= small.high)) >= 0.85 and np.median(small.high - small.low) < 0.4
    assert small.change.mean() < size


def test_without_a_change_the_size_is_small_and_its_interval_mostly_starts_at_zero():
    sizes = mixed(100, 0, 1000)
    assert sizes.change.mean() < 0.01 and np.mean(sizes.low == 0) > 0.93


@pytest.mark.parametrize("step", [0.05, 0.1])
def test_the_interval_of_a_date_holds_it(step):
    periods = np.repeat(np.arange(12), 20)
    cells = cells_of(periods, np.arange(240) % 100, n_words=400, means=step * (periods >= 4)[:, None])
    dates = date_changes(*described(cells), 0.4 * 24)
    assert np.mean((dates.low <= 4) & (dates.high >= 4)) > 0.88
    assert np.median(dates.when) == 4 and np.mean(dates.high - dates.low) < 6


def test_the_noise_of_a_use_leaves_the_change_out():
    periods = np.repeat(np.arange(4), 25)
    still, moving = (
        described(cells_of(periods, np.arange(100), means=step * periods[:, None]))[2] for step in (0, 0.1)
    )
    assert moving == pytest.approx(still, rel=0.02)


def test_time_bins_are_few_and_start_where_they_must():
    weights = np.random.default_rng(0).lognormal(size=103)
    entries, opens = Entries(np.array([0, 3, 103]), np.r_[0:3, 0:100], weights), np.isin(np.arange(103), [40, 41])
    bins = entries.time_bins(8, opens)
    assert bins[:4].tolist() == [0, 1, 2, 0] and 5 <= bins.max() < 8
    assert set(np.diff(bins[3:])) == {0, 1} and np.diff(bins[39:42]).all()


def test_knots_are_the_least_squares_fit_of_steps_and_ramps():
    knots = Knots(np.array([[3, 3, 7], [2, 5, 1], [2, 7, 1]]))
    movers, periods = np.repeat([0, 1], [9, 3]), np.r_[0:9, 0:3]
    basis = np.zeros((12, 5))
    basis[:9, :3] = [[1, 0, 0]] * 2 + [[0, 1, 0]] * 3 + [[0, 2 / 3, 1 / 3], [0, 1 / 3, 2 / 3]] + [[0, 0, 1]] * 2
    basis[9:, 3:] = [[1, 0], [0, 1], [0, 1]]
    np.testing.assert_allclose(knots.basis(movers, periods).toarray(), basis)
    random = np.random.default_rng(0)
    means, roots = random.normal(size=(12, 4)), random.uniform(20, 40, (12, 1))
    expected = np.linalg.lstsq(basis * roots, means * roots)[0]
    np.testing.assert_allclose(knots.fit(movers, periods, means, roots[:, 0] ** 2)[0], expected, atol=1e-3)
