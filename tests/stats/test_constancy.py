"""The test of constancy: against a plain statement of it, and by its rates."""

import numpy as np
import pytest
from made_up_cells import WIDTH, cells_of, residuals_of, scores_of, trends_of
from scipy import stats

from timevec.stats import constancy
from timevec.stats.cells import Series
from timevec.stats.empirical_null import EmpiricalNull

AUTHORS = np.repeat(np.arange(40), 3)


def plain_score(cells):
    """The statistic of docs/statistics.md for one word, one stratum, and one cell for each fold."""
    weights, total = cells.weights, cells.weights.sum()
    residuals = cells.sums - np.outer(weights, cells.sums.sum(axis=0) / total)
    kernel = 0
    for split in np.unique(cells.periods)[1:]:
        share = weights[cells.periods < split].sum() / total
        indicator = (cells.periods < split) - share
        kernel += np.outer(indicator, indicator) / (share * (1 - share))
    kept = 1 - weights / total
    squares = np.vecdot(residuals, residuals) / kept
    variances = squares / weights - weights @ squares / (weights @ weights) / 2
    products = residuals @ residuals.T + np.outer(weights, weights) * np.add.outer(variances, variances) / total
    factors = np.sqrt(weights / squares)
    terms = kernel * products * np.outer(factors, factors) * ~np.eye(len(weights), dtype=bool)
    restored = terms / np.sqrt(np.outer(kept, kept))
    deviation = np.sqrt(2 * np.square(restored).sum())
    skewness = max(8 * np.trace(restored @ restored @ restored) / deviation**3, 0.1)
    return stats.norm.isf(stats.pearson3.sf(terms.sum() / deviation, skewness))


@pytest.mark.parametrize("n_periods", [2, 3, 4])
@pytest.mark.parametrize("shift", [0, 0.1])
def test_the_score_matches_a_plain_statement(n_periods, shift):
    folds = np.repeat(np.arange(24), np.random.default_rng(1).integers(1, 5, 24))
    periods = folds * n_periods // 24
    cells = cells_of(periods, folds, means=shift * periods[:, None], habits=0.3, seed=n_periods)
    assert scores_of(cells)[0] == pytest.approx(plain_score(cells), abs=0.01)


NULLS = {
    "authors": {"periods": AUTHORS // 5, "folds": AUTHORS, "habits": 1.0},
    "few authors": {"periods": AUTHORS[:36] // 6, "folds": AUTHORS[:36], "habits": 1.0},
    "authors who span periods": {"periods": np.arange(120) % 6, "folds": np.arange(120) // 9, "habits": 2.0},
    "many periods": {"periods": np.arange(120), "folds": np.arange(120) % 50},
    "an eccentric first witness": {
        "periods": np.r_[np.zeros(6, int), np.ones(30, int)],
        "folds": np.r_[np.zeros(6, int), np.arange(30) // 2 + 1],
        "scales": np.r_[np.full(6, 3.0), np.ones(30)],
    },
    "strata of two authors": {"periods": AUTHORS % 2, "folds": AUTHORS, "strata": AUTHORS // 2, "habits": 1.0},
    "a growing stratum": {
        "periods": AUTHORS // 10,
        "folds": AUTHORS,
        "strata": AUTHORS % 10 < 2 + 2 * (AUTHORS // 10),
        "means": (AUTHORS % 10 < 2 + 2 * (AUTHORS // 10))[:, None] * np.ones(WIDTH),
    },
}


@pytest.mark.parametrize("case", NULLS)
def test_p_values_keep_their_level(case):
    p_values = stats.norm.sf(scores_of(cells_of(**NULLS[case], n_words=3000)))
    assert np.mean(p_values <= 0.05) < 0.065
    assert np.mean(p_values <= 0.005) < 0.01


def test_p_values_are_not_much_too_large():
    assert np.mean(stats.norm.sf(scores_of(cells_of(**NULLS["authors"], n_words=3000))) <= 0.05) > 0.035


@pytest.mark.parametrize("course", ["step", "drift", "late step"])
def test_slow_changes_are_found_as_well_as_sudden_ones(course):
    periods = AUTHORS // 4
    means = {"step": periods >= 5, "drift": periods / 6, "late step": 1.6 * (periods >= 8)}[course]
    scores = scores_of(cells_of(periods, AUTHORS, n_words=300, means=0.1 * means[:, None], habits=0.3))
    assert np.mean(scores > 1.645) > 0.8


def test_a_lasting_change_does_not_show_in_the_negative_control():
    periods = AUTHORS // 5
    cells = cells_of(periods, AUTHORS, n_words=300, means=0.03 * periods[:, None])
    residuals = residuals_of(cells)
    control = constancy.scores_of(residuals, constancy.control_trend(residuals, trends_of(cells)))
    assert np.median(scores_of(cells)) > 3 and np.median(control) < 0.1


@pytest.mark.parametrize(("periods", "folds"), [([0] * 4 + [1] * 20, range(24)), ([0] * 9 + [1] * 9, [0, 1, 2] * 6)])
def test_too_few_uses_or_witnesses_give_no_score(periods, folds):
    assert np.isnan(scores_of(cells_of(periods, list(folds)))).all()


def test_a_change_keeps_its_size_when_strata_that_follow_time_are_taken_out():
    periods, strata = AUTHORS // 20, AUTHORS % 20 < 4 + 12 * (AUTHORS // 20)
    means = np.eye(WIDTH)[0] * periods[:, None] + np.eye(WIDTH)[1] * strata[:, None]
    cells = cells_of(periods, AUTHORS, strata=strata, means=means, scales=0.01)
    before, after = constancy.without_strata(residuals_of(cells), trends_of(cells)).means(Series.of(cells).of_cell)
    np.testing.assert_allclose(after - before, np.eye(WIDTH)[0], atol=0.02)


def test_q_values_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(50).round(1) ** 3
    q_values = constancy.q_values(np.append(np.nan, p_values))
    np.testing.assert_allclose(q_values, [np.nan, *stats.false_discovery_control(p_values)])


def test_the_empirical_null_takes_out_what_words_of_like_frequency_share():
    random, n_uses = np.random.default_rng(0), np.geomspace(10, 5000, 8000)
    middles = np.log10(n_uses / 10)
    control, scores = middles + (1 + middles / 2) * random.normal(size=(2, 8000))
    assert 0.005 < np.mean(EmpiricalNull.of(control, n_uses).standardised(scores) > 1.645) < 0.06
    control, scores = random.normal(size=(2, 8000))
    np.testing.assert_allclose(EmpiricalNull.of(control, n_uses).standardised(scores), scores, rtol=0.1, atol=0.1)
