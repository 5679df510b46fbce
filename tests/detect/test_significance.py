"""The test of change against a plain statement of it, and its p-values under chance."""

import itertools

import numpy as np
import pytest
from scipy.stats import false_discovery_control

from timevec.detect import _contrasts, significance, tuning
from timevec.detect.evidence import Evidence


def made_up(n_periods, per_period, shift=0.0, first_shifted=None, n_words=3000, size=32):
    """Witnesses of uneven weight, with heavy tails and a few wide directions, as in real text. Each has five uses."""
    random = np.random.default_rng(1)
    periods = np.repeat(np.arange(n_periods, dtype=np.int32), per_period)
    weights = random.lognormal(0, 0.7, (n_words, len(periods))).astype(np.float32)
    vectors = random.standard_normal((*weights.shape, size), np.float32) / np.arange(1, size + 1, dtype="f") ** 0.35
    vectors *= (random.lognormal(0, 0.3, weights.shape) / np.sqrt(weights))[..., None]
    vectors[:, periods >= (first_shifted or n_periods // 2)] += shift
    witnesses = np.tile(np.repeat(np.arange(len(periods)), 5), n_words)
    starts, folds = np.arange(n_words + 1) * 5 * len(periods), (witnesses % tuning.FOLDS).astype(np.int32)
    evidence = Evidence(starts, vectors.reshape(-1, size).repeat(5, 0), weights.repeat(5) / 5, witnesses, folds)
    return significance.surest_contrasts(evidence, periods[witnesses], np.zeros(len(witnesses), np.int32))


@pytest.mark.parametrize(("n_periods", "per_period"), [(2, 30), (2, 6), (10, 6), (60, 1), (150, 1)])
def test_p_values_are_honest_under_chance(n_periods, per_period):
    p = made_up(n_periods, per_period).p_values()
    # Each upper bound is the nominal rate and two and a half standard errors of 3,000 words.
    assert 0.02 < np.mean(p < 0.05) < 0.06
    assert np.mean(p < 0.005) < 0.0082


def test_a_steady_minor_sense_is_no_change_at_the_ends_of_a_long_timeline():
    n_words, n_uses, random = 300, 2000, np.random.default_rng(1)
    vectors = random.standard_normal((n_words * n_uses, 32), np.float32)
    vectors[:, 0] += 12 * (random.random(len(vectors)) < 0.2)
    uses = np.tile(np.arange(n_uses, dtype=np.int32), n_words)
    evidence = Evidence(np.arange(n_words + 1) * n_uses, vectors, np.ones(len(uses), "f"), uses, uses % tuning.FOLDS)
    assert np.mean(significance.surest_contrasts(evidence, uses // 20, 0 * uses).p_values() < 0.05) < 0.06


def test_a_shift_is_found_at_its_split():
    found = made_up(10, 6, shift=0.5, n_words=100)
    assert np.median(found.p_values()) < 1e-5
    assert np.mean(found.split == 5) > 0.95


@pytest.mark.parametrize("first_shifted", [1, 9])
def test_a_larger_change_near_an_end_is_never_less_significant(first_shifted):
    scores = [np.median(made_up(10, 6, shift, first_shifted, n_words=100).score) for shift in (0.3, 0.6, 1, 3, 30)]
    assert (np.diff(scores) > -0.01).all()
    assert scores[-1] > 4.5


def over_pairs(values):
    return values.sum() ** 2 - values @ values


def plain_moments(cosines, pulls):
    """The mean squared cosine and the skewness, from cosines whose diagonal is zero."""

    def over_triples(values):
        is_pair = 1 - np.eye(len(values))
        return np.trace(np.linalg.matrix_power(is_pair * values, 3))

    says = np.abs(pulls)
    mean_square, mean_cube = says @ cosines**2 @ says / over_pairs(says), pulls @ cosines**3 @ pulls / over_pairs(says)
    mean_triangle = np.trace(np.linalg.matrix_power(cosines * says, 3)) / over_triples(says)
    third = 8 * mean_triangle * over_triples(pulls**2) + 4 * mean_cube * over_pairs(pulls**3)
    return mean_square, third / (2 * mean_square * over_pairs(pulls**2)) ** 1.5


def plainly_untied(cosines, pulls, shared):
    """The cosines and the pulls, and the factor on the agreement, with the strata's means allowed for."""
    is_pair, variances = 1 - np.eye(len(pulls)), pulls**2 + np.diag(shared)
    ties, roots = np.clip(-shared / np.abs(np.outer(pulls, pulls)) * is_pair, -1, 1), np.sqrt(variances)
    spread = variances.sum() ** 2 + variances**2 @ (1 - 2 * variances / pulls**2) + variances @ ties**2 @ variances
    untied, supposed = roots @ ((1 - ties**2) ** 2 * is_pair) @ roots / over_pairs(roots), over_pairs(pulls**2)
    scale = np.sqrt(supposed / max(spread, supposed / 10))
    return (cosines - ties) / np.sqrt(max(untied, 0.01)), np.sign(pulls) * roots, scale


@pytest.mark.parametrize("n_strata", [1, 3])
@pytest.mark.parametrize(("n_uses", "n_folds"), [(90, 7), (90, 64), (900, 64)])
def test_the_compiled_contrasts_equal_a_plain_statement(n_uses, n_folds, n_strata):
    random = np.random.default_rng(n_strata)
    vectors, weights = random.standard_normal((n_uses, 16), np.float32), random.random(n_uses, np.float32) + 0.1
    levels, folds, strata = (random.integers(most, size=n_uses, dtype=np.int32) for most in (3, n_folds, n_strata))
    order, starts, ones = np.argsort(levels, kind="stable"), np.array([0, n_uses]), np.ones(n_uses, np.int64)
    splits, verdicts, _ = _contrasts.best_contrasts(vectors, weights, ones, starts, order, levels, folds, strata, 5, 4)

    def plainly(split):
        in_stratum, in_fold = np.eye(n_strata)[strata], np.eye(n_folds)[folds][:, np.unique(folds)]
        totals = weights @ in_stratum
        means = in_stratum @ (in_stratum.T * weights / totals[:, None])
        sides = (levels < split) - means @ (levels < split)
        contrasts = in_fold.T * weights * sides @ (vectors - means @ vectors)
        variances, imbalances = in_fold.T @ (weights * sides**2), in_fold.T * weights * sides @ in_stratum
        shared, lengths = imbalances / totals @ imbalances.T, np.linalg.norm(contrasts, axis=1)
        pulls, directions = np.sqrt(variances - np.diag(shared)), contrasts / lengths[:, None]
        cells = np.unique([levels, folds, strata], axis=1, return_inverse=True)[1]
        in_cell = np.eye(cells.max() + 1)[cells].T * weights
        departures = in_cell @ (vectors - means @ vectors)
        lean = np.mean(departures * np.sqrt(in_cell.sum(axis=1) / np.vecdot(departures, departures))[:, None], axis=0)
        totals = pulls @ directions - np.outer([0, np.sum(in_fold.T @ (weights * sides**3) / variances)], lean)
        agreement = (np.vecdot(totals, totals).min() - variances.sum()) / np.sqrt(over_pairs(pulls**2))
        distance = (np.sum(contrasts.sum(axis=0) ** 2) - lengths**2 @ (variances / pulls**2)) / variances.sum() ** 2
        fewest = min(len(np.unique(folds[levels < split])), len(np.unique(folds[levels >= split])))
        cosines, scale = directions @ directions.T * (1 - np.eye(len(pulls))), 1
        pulls *= np.sign(imbalances.sum(axis=1))
        if n_strata > 1:
            cosines, pulls, scale = plainly_untied(cosines, pulls, shared)
        return agreement, split, [agreement * scale, distance, len(pulls), fewest, *plain_moments(cosines, pulls)]

    _, split, verdict = max(map(plainly, (1, 2)))
    assert splits[0] == split
    np.testing.assert_allclose(verdicts[0], verdict, rtol=1e-4, atol=1e-5)


def test_with_even_pulls_the_moments_are_those_of_all_sign_flips():
    directions = np.random.default_rng(2).normal(size=(8, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    cosines = directions @ directions.T - np.eye(8)
    signs = np.array(list(itertools.product([-1, 1], repeat=8)))
    values = np.einsum("nf,fg,ng->n", signs, cosines, signs)
    mean_square, skewness = plain_moments(cosines, np.ones(8))
    assert 2 * 56 * mean_square == pytest.approx(np.mean(values**2))
    # Folds keep their sides when they change places, so the cubes of their cosines do not cancel as they do here.
    third = np.mean(values**3) + 4 * np.sum(cosines**3)
    assert skewness == pytest.approx(third / np.mean(values**2) ** 1.5)


def test_q_values_are_benjamini_and_hochbergs():
    p = np.random.default_rng(3).random(200) ** 3
    q = significance.q_values(np.append(p, np.nan), np.full(201, 0.3))
    np.testing.assert_allclose(q[:-1], false_discovery_control(p))
    assert np.isnan(q[-1])
