"""Each compiled loop that measures a change, against a plain statement of it for one word at a time."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import timevec as tv
from timevec.measure import _capitals, _contexts, _dating, _sides, _stretches
from timevec.measure.contexts import Contexts
from timevec.measure.series import Series
from timevec.measure.sides import Sides
from timevec.uses import ContextSpace, Uses

N_FOLDS = 5


@pytest.fixture(scope="module", params=[2, 9, 300])
def contexts(request):
    """Words with few and many uses, each in the first and the last of this many periods."""
    random, n_periods, sizes = np.random.default_rng(0), request.param, [2, 3, 11, 200, 7, 40, 12, 90]
    periods = np.concatenate([np.sort([0, n_periods - 1, *random.integers(0, n_periods, size - 2)]) for size in sizes])
    vectors = random.normal(0.1, 0.3, (len(periods), 32)) + 0.1 * (periods >= n_periods / 2)[:, None]
    weights = random.uniform(0.2, 1, len(periods)).astype(np.float32)
    folds = random.integers(0, N_FOLDS, len(periods), np.int32)
    windows = random.integers(-1, 6, (len(periods), 6), np.int32)
    windows[(periods >= n_periods / 2) & (random.random(len(periods)) < 0.5), 1:3] = 4, 2
    rows, starts = np.arange(len(sizes)), np.cumsum([0, *sizes])
    return Contexts(rows, starts, None, np.float32(vectors), weights, folds, folds, np.int32(periods), windows)


@pytest.fixture(scope="module")
def series(contexts):
    return Series.of(contexts)


@pytest.fixture(scope="module")
def sides(contexts):
    return Sides.of(contexts, np.full(len(contexts.rows), (contexts.periods.max() + 1) // 2, np.int32))


def runs(starts):
    return [slice(*ends) for ends in pairwise(starts)]


def pooled(contexts, own, keys):
    """The mean and the weight of the uses in the slice ``own`` that have each of the ``keys``."""
    weights = (keys[own] == np.unique(keys[own])[:, None]) * contexts.weights[own].astype(float)
    return weights @ contexts.vectors[own] / weights.sum(axis=1, keepdims=True), weights.sum(axis=1)


@pytest.mark.parametrize("size", [5, 16, 20])
def test_a_vector_gains_its_next_words_and_loses_the_style(size):
    random = np.random.default_rng(0)
    sentences = [(2000, random.choice([*"abcdefgh"], length).tolist()) for length in [1, 2, 30, 1, 4, 9, 2]]
    corpus = tv.Corpus(sentences, period=None)
    space = ContextSpace(corpus, [*"fedcba"], random.normal(size=(6, size)), np.arange(1, 7))
    uses = Uses.at(corpus, np.arange(len(corpus.tokens)))
    table, era_means, drift = (random.normal(0, 0.2, shape).astype(np.float32) for shape in [(6, 5), (3, 32), 32])
    tokens, eras = uses.tokens_at([-1, 1]), random.integers(0, 3, len(uses), np.int32)
    vectors = _contexts.widened(space.surroundings(uses), size, tokens, table, eras, era_means, drift)
    nexts = table[space.rows[tokens]] * ((tokens >= 0) & (space.rows[tokens] >= 0))[..., None]
    expected = np.hstack([space.vectors(uses), *nexts.swapaxes(0, 1), np.zeros((len(uses), 22 - size))])
    expected -= era_means[eras]
    np.testing.assert_allclose(vectors, expected - np.outer(expected @ drift, drift), atol=1e-5)


def test_a_series_pools_each_period(contexts, series):
    for uses, entries, noise in zip(runs(contexts.starts), runs(series.starts), series.noise, strict=True):
        means, weights = pooled(contexts, uses, contexts.periods)
        centre = np.average(means, axis=0, weights=weights)
        np.testing.assert_array_equal(series.periods[entries], np.unique(contexts.periods[uses]))
        np.testing.assert_allclose(series.departures[entries], means - centre, atol=1e-5)
        np.testing.assert_allclose(series.weights[entries], weights)
        squares = np.square(contexts.vectors[uses] - centre).sum(axis=1)
        assert noise == pytest.approx(np.average(squares, weights=contexts.weights[uses]), rel=1e-4)


def plain_chances(departures, weights, counts, noise, freedom):
    total, before, uses_before = weights.sum(), np.cumsum(weights)[:-1], np.cumsum(counts)[:-1]
    fewest = np.minimum(np.minimum(uses_before, counts.sum() - uses_before), 5)
    surplus, balance = np.cumsum(departures * weights[:, None], axis=0)[:-1], before * (total - before) / total
    explained = np.square(surplus).sum(axis=1) / balance / noise
    best = np.argmax(explained * (fewest == fewest.max()))
    side = np.where(before < before[best], before[best], total - before[best])
    part = np.where(before < before[best], before, total - before) / side
    second = np.square(surplus - np.outer(part, surplus[best])).sum(axis=1) / side / np.maximum(part * (1 - part), 1e-3)
    signal = max(explained[best] - 1, 0.1) / balance[best] * balance
    fit = freedom / 2 * (signal / (1 + signal) * explained - np.log1p(signal)) / max(second.max() / 0.7 / noise, 1)
    chances = np.exp(fit - fit.max()) * weights[1:] * (fewest == fewest.max())
    return np.append(0, chances / chances.sum())


def test_the_chance_of_each_date(series):
    chances = _dating.chances(series.departures, series.weights, series.firsts, series.starts, series.noise, 8, 5, 0.7)
    for own, noise in zip(runs(series.starts), series.noise, strict=True):
        expected = plain_chances(series.departures[own], series.weights[own], np.diff(series.firsts)[own], noise, 8)
        np.testing.assert_allclose(chances[own], expected, atol=1e-4)


def test_an_interval_spans_the_likeliest_dates():
    random = np.random.default_rng(0)
    counts = [random.integers(1, 5, size) ** power for size in range(1, 60) for power in (0, 1, 4)]
    words, starts = [own / own.sum() for own in counts], np.cumsum([0, *map(len, counts)])
    found = _dating.likeliest(np.concatenate(words), starts, 0.90001) - starts[:-1]
    for chances, own in zip(words, found.T.tolist(), strict=True):
        order = np.argsort(-chances, kind="stable")
        inside = order[np.cumsum(chances[order]) - chances[order] < 0.90001]
        assert own == [order[0], inside.min(), inside.max()]


@pytest.mark.parametrize("most", [1, 4, 16])
def test_stretches_open_by_priority_and_then_evenly(series, most):
    priority = np.random.default_rng(0).choice([0.0, 1, 2], len(series.weights), p=[0.9, 0.05, 0.05])
    found = _stretches.openings(series.weights, series.starts, priority, most)
    for own, entries in zip(runs(series.starts), found.tolist(), strict=True):
        steps = (series.weights[own] / series.weights[own].sum() + 1 / (own.stop - own.start)) / 2
        marks = (32 * (np.cumsum(steps) - steps / 2)).astype(int)
        merits = np.append(np.inf, priority[own][1:] + (marks[1:] ^ marks[:-1]) / 32)
        chosen = sorted(own.start + np.argsort(-merits, kind="stable")[:most])
        assert entries == chosen + [own.stop] * (most + 1 - len(chosen))


def test_noise_is_read_from_neighbouring_folds(contexts, series):
    words, uses = np.array([0, 3, 5]), (contexts.vectors, contexts.weights, contexts.folds, N_FOLDS)
    for word, noise in zip(words, _stretches.noise_of_folds(*uses, series.firsts, series.starts, words), strict=True):
        means, weights = pooled(contexts, runs(contexts.starts)[word], contexts.periods * N_FOLDS + contexts.folds)
        expected = np.square(np.diff(means, axis=0)).sum(axis=1) / (1 / weights[1:] + 1 / weights[:-1])
        assert noise == pytest.approx(expected.mean(), rel=1e-4)


def test_progress_runs_from_one_side_to_the_other(contexts, sides):
    is_after = contexts.periods >= (contexts.periods.max() + 1) // 2
    for own, split in zip(runs(contexts.starts), sides.bounds[1::2], strict=True):
        (before, after), weights = pooled(contexts, own, is_after)
        assert split == own.stop - is_after[own].sum()
        expected = (contexts.vectors[own] - before) @ (after - before) / np.square(after - before).sum()
        np.testing.assert_allclose(sides.progress[own], expected, atol=1e-4)
        np.testing.assert_allclose(sides.shares[own], contexts.weights[own] / weights[1 * is_after[own]])


def test_the_carriers_and_the_far_half_of_each_side(contexts, sides):
    carriers = _sides.count_carriers(sides.bounds, sides.shares, sides.progress, contexts.folds, N_FOLDS).ravel()
    far = _sides.far_progress(sides.bounds, contexts.weights, sides.progress, contexts.periods, 2).ravel()
    for side, own in enumerate(runs(sides.bounds)):
        progress, periods = sides.progress[own], contexts.periods[own]
        parts = np.bincount(contexts.folds[own], sides.shares[own] * (progress if side % 2 else 1 - progress)).clip(0)
        assert carriers[side] == pytest.approx(parts.sum() ** 2 / (parts @ parts), rel=1e-4)
        weights = contexts.weights[own] * ((periods - periods[[0, -1]].mean()) * (side % 2 - 0.5) > 0)
        expected = np.average(progress, weights=weights) if weights.sum() >= 2 else np.nan
        assert far[side] == pytest.approx(expected, abs=1e-5, nan_ok=True)


def test_uses_are_spread_evenly_over_a_side(sides):
    chosen = np.array([1, 6, 7, 10])
    uses, places = sides.spread_over(chosen, 6)
    for place, side in enumerate(chosen):
        own = np.arange(*sides.bounds[side : side + 2])
        assert uses[places == place].tolist() == own[np.arange(len(own)) * 6 % len(own) < 6].tolist()


def test_the_neighbour_that_shifted_most(contexts, sides):
    random, words, edge = np.random.default_rng(1), np.arange(2, 8), 6
    importance, was_left = np.float32([*random.uniform(0.5, 1, 7), 0]), random.random(len(sides.shares)) < 0.9
    is_left = was_left.astype(np.uint8)
    found = _sides.most_shifted(
        sides.bounds, sides.shares, sides.progress, contexts.windows, 2, importance, 0.25, words, is_left
    )
    near, expected = contexts.windows[:, 1:5], []
    near = np.where((near < 0) & (np.insert(near[:, 1:3], [1, 1], 0, axis=1) >= 0), edge, near)
    for word in words:
        uses = np.arange(*contexts.starts[word : word + 2])
        uses, shifts = uses[was_left[uses]], Counter()
        is_after = uses >= sides.bounds[2 * word + 1]
        for column in range(4):
            for use, sign in zip(uses, 2 * is_after - 1, strict=True):
                shifts[column, near[use, column]] += sign * sides.shares[use] * importance[near[use, column]]
        (column, token), shift = max(shifts.items(), key=lambda item: abs(item[1]))
        has_it = (near[uses, column] == token) & (abs(shift) >= 0.25)
        np.testing.assert_array_equal(is_left[uses], ~has_it)
        if has_it.any():
            typical = uses[has_it & (is_after == (shift > 0))]
            votes = [
                Counter(own).most_common(1)[0]
                for own in contexts.windows[typical[len(typical) * np.arange(15) // 15]].T
            ]
            shares = sides.shares[uses] * ~has_it
            sums = (np.bincount(is_after, values, 2) for values in (shares, shares * sides.progress[uses]))
            expected.append((word, [token if count >= 10 else -2 for token, count in votes], *sums))
    for array, plain in zip(found, zip(*expected, strict=True), strict=True):
        np.testing.assert_allclose(array, plain, atol=1e-6)


def plain_case(sentence, word):
    words = re.findall(r"\w+", sentence)
    found = [own for own in words[1:] if own in (word, word.capitalize(), word.upper()) and own.lower() != own.upper()]
    return int(found[0][0].isupper()) if found and any(own[0].islower() and len(own) > 4 for own in words) else -1


def test_capitals_are_read_from_the_sentence():
    random, words = (
        np.random.default_rng(0),
        ["a", "bush", "ambush", "bushes", "straße", "élan", "мир", "屋", "unmistakable"],
    )
    forms = [form for word in words for form in (word, word.capitalize(), word.upper())]
    pieces = ([*random.choice(forms, (size, 1)).ravel()] for size in random.integers(0, 12, 3000))
    sentences = ["".join(random.choice([" ", ", ", " “", "—"]) + form for form in own) for own in pieces]
    owners, texts = np.sort(random.integers(0, len(words), len(sentences))), [own.encode() for own in sentences]
    spans, spellings = np.array([*pairwise(np.cumsum([0, *map(len, texts)]))]), [form.encode() for form in forms]
    arguments = b"".join(texts), spans, owners, b"".join(spellings), np.cumsum([0, *map(len, spellings)])
    expected = np.array([plain_case(own, words[owner]) for own, owner in zip(sentences, owners, strict=True)])
    np.testing.assert_array_equal(_capitals.cases(*arguments, False), expected)
    assert owners[_capitals.cases(*arguments, True) > 0].tolist() == np.unique(owners[expected > 0]).tolist()
