"""Searches and spans, against plain statements on dense matrices."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import methodcaller

import numpy as np
import pandas as pd
import pytest
from made_up_models import dense, random_model, random_trajectories

from timevec import load
from timevec.stats.profiles import Profiles
from timevec.stats.size import sizes_of, split_scores
from timevec.time.periods import Timeline
from timevec.vectors import Changes, TemporalVectors, cosine, search
from timevec.vectors.spans import sizes_between
from timevec.vectors.trajectories import Trajectories

N_PERIODS = 9


def made_up(n_words, size, n_changes, sparse_paths=True):
    rng = np.random.default_rng(n_changes)
    counts = rng.integers(0, 12, (N_PERIODS, n_words))
    counts[:, -n_words // 10 :] //= 6
    paths = random_trajectories(rng, N_PERIODS, n_words, size, n_changes)
    q_value = np.where(rng.random(n_words) < 0.1, np.nan, rng.random(n_words) ** 4)
    changes = Changes(rng.random(n_words), rng.choice([-1, *range(1, N_PERIODS)], n_words), q_value)
    words, timeline = [f"w{row}" for row in range(n_words)], Timeline.from_keys(range(2000, 2000 + N_PERIODS))
    return TemporalVectors(words, timeline, counts, counts.sum(axis=1), paths, None, changes, sparse_paths=sparse_paths)


def directions_of(model):
    vectors = dense(model.word_vectors)
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


@pytest.mark.parametrize("shape", [(600, 37, 0), (600, 16, 500), (70, 100, 90), (33, 5, 400)])
@pytest.mark.parametrize("sparse_paths", [True, False])
def test_searches_match_the_dense_cosines(shape, sparse_paths, monkeypatch):
    monkeypatch.setattr(search, "_CACHED_ROWS", 64)
    model, periods = made_up(*shape, sparse_paths), np.array([0, 3, 4, 8])
    directions = directions_of(model)
    for row, min_count, min_total, topn in (1, 5, 0, 3), (2, 0, 45, 10**6), (shape[0] - 1, 9, 55, 7), (3, 99, 0, 2):
        when, nearest, cosines = search.nearest(model, row, periods, topn, min_count, min_total)
        assert set(when) <= set(periods)
        for period in periods:
            attested = np.flatnonzero(model.counts[period] >= min_count)
            vectors = search.directions_of(model, period, attested, min_count)
            np.testing.assert_allclose(vectors, directions[period, attested], atol=1e-5)
            rows = attested[model.word_counts[attested] >= min_total]
            expected = directions[period] @ directions[period, row]
            (scored,) = search.cosines(model, [period], np.float32(directions[period, [row]]), min_count, min_total)
            np.testing.assert_allclose(scored, [rows, expected[rows]], atol=1e-5)
            found, values = nearest[when == period], cosines[when == period]
            best = np.sort(expected[rows[rows != row]])[::-1][:topn]
            assert set(found) <= set(rows) - {row}
            np.testing.assert_allclose([values, expected[found]], [best, best], atol=1e-5)
            np.testing.assert_allclose(
                search.lengths_and_means(model)[1][period], directions[period].mean(0), atol=1e-5
            )


@pytest.mark.parametrize("shape", [(600, 37, 0), (600, 16, 500), (33, 5, 400)])
@pytest.mark.parametrize("sparse_paths", [True, False])
def test_distances_match_those_of_the_dense_vectors(shape, sparse_paths):
    model = made_up(*shape, sparse_paths)
    model.word_vectors.base[:9] = 0
    vectors = dense(model.word_vectors)
    for first, last in (0, 8), (0, 1), (2, 6), (3, 4):
        is_attested = (model.counts[[first, last]] >= 2).all(axis=0)
        expected = np.where(is_attested, cosine.distance(vectors[first], vectors[last]), np.nan)
        found = search.distances(model, first, last, is_attested, 2)
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert not found[is_attested & (vectors[first] == vectors[last]).all(axis=1)].any()


@pytest.mark.parametrize("topn", [1, 7, 500])
@pytest.mark.parametrize("sparse_paths", [True, False])
def test_the_earlier_row_wins_a_tie(topn, sparse_paths):
    signs = np.random.default_rng(0).choice([-1, 1], (400, 1))
    paths, words = Trajectories(2, signs, [], [], [], np.zeros((0, 1))), [f"w{row}" for row in range(400)]
    model = TemporalVectors(
        words, Timeline.from_keys([1, 2]), np.full((2, 400), 9), [3600, 3600], paths, sparse_paths=sparse_paths
    )
    expected = [words[row] for row in np.argsort(-signs[:, 0] * signs[6], kind="stable") if row != 6][:topn]
    assert model.neighbors_over_time("w6", topn).loc[2, "word"].tolist() == expected


def test_misshapen_heydays_are_refused():
    model = made_up(30, 4, 9)
    model.extras = {f"heydays.{name}": np.arange(3) for name in ("periods", "rows", "runs")}
    model.extras["heydays.vectors"] = np.ones((2, 4))
    with pytest.raises(ValueError, match="damaged"):
        model.temporal_analogy("w1", 2001, 2000, min_count=0)


def test_threads_may_share_a_mapped_model_from_its_first_query_on(tmp_path):
    made_up(600, 16, 500).save(tmp_path / "model")

    def answers(model, word):
        return [
            model.temporal_analogy(word, 2001, 2007, min_count=0),
            model.neighbor_changes(word, 2001, 2007, min_count=0),
            model.neighbors_over_time(word),
            model.most_changed(5, 2001, 2007),
        ]

    shared, alone, words = load(tmp_path / "model", mmap="r"), load(tmp_path / "model"), ["w1", "w2", "w3", "w4"]
    with ThreadPoolExecutor(len(words)) as pool:
        for word, found in zip(words, pool.map(partial(answers, shared), words), strict=True):
            for table, expected in zip(found, answers(alone, word), strict=True):
                pd.testing.assert_frame_equal(table, expected)


@pytest.mark.parametrize("sparse_paths", [True, False])
def test_a_word_that_is_never_attested_has_no_neighbours(sparse_paths):
    table = made_up(30, 4, 9, sparse_paths).neighbors_over_time("w1", min_count=10**30)
    assert table.empty
    assert list(table.columns) == ["word", "similarity"]


def test_rows_and_periods_out_of_range_are_refused():
    paths = random_model("sparse").word_vectors
    np.testing.assert_array_equal(paths.of([-1]), paths.of([39]))
    for ask in lambda: paths.of([40]), lambda: paths.at(8), lambda: paths.at(0, np.array([1, 2, -41])):
        with pytest.raises(IndexError):
            ask()


def test_a_model_that_has_answered_can_be_pickled():
    model = random_model("sparse")
    for ask in methodcaller("neighbors_over_time", "w1"), methodcaller("neighbor_changes", "w1"):
        expected = ask(model)
        pd.testing.assert_frame_equal(ask(pickle.loads(pickle.dumps(model))), expected)


def test_tables_share_nothing_with_their_model():
    model = random_model("sparse")

    def answers():
        over_time = model.neighbors_over_time("w1"), model.similarity_over_time("w1", ["w2"])
        return model.most_changed(), model.most_changed(start=1910), *over_time

    for changed in answers():
        changed.iloc[0] = changed.iloc[1]
        changed.columns.name, changed.index.names = "mine", ["mine"] * changed.index.nlevels
    model.change_scores().index.name = "mine"
    later = answers()
    model = random_model("sparse")
    for found, expected in zip(later, answers(), strict=True):
        pd.testing.assert_frame_equal(found, expected)


def random_profiles(n_words, size):
    rng = np.random.default_rng(size)
    rows = np.flatnonzero(rng.random(n_words) < 0.8)
    starts = np.sort([rng.choice(N_PERIODS, size, replace=False) for _ in rows])
    is_used = np.arange(size) < rng.integers(1, size + 1, (len(rows), 1))
    return Profiles(
        rows,
        np.where(is_used, starts, np.iinfo(np.int32).max),
        np.float32(is_used * rng.uniform(1, 200, starts.shape)),
        np.float16(rng.random(starts.shape) * (rng.random(starts.shape) < 0.9)),
        np.float16(rng.normal(0.1, 0.1, (len(rows), size * (size + 1) // 2))),
        np.float32(rng.uniform(0.5, 1, len(rows))),
    )


def plain_sizes(model, profiles, first, last):
    paths, (before, after) = model.word_vectors, np.zeros((2, *profiles.starts.shape), bool)
    has_changed = np.zeros(len(profiles.rows), bool)
    for place, row in enumerate(profiles.rows):
        own = paths.word == row
        moves_in = [((paths.first[own] <= period) & (period <= paths.last[own])).any() for period in range(N_PERIODS)]
        state = np.cumsum(moves_in if own.any() else np.arange(N_PERIODS) == model.changes.when[row])
        starts = profiles.starts[place][profiles.starts[place] < N_PERIODS]
        has_changed[place] = state[first] != state[last]
        for side, period in (before, first), (after, last):
            side[place, max(np.count_nonzero(starts <= period) - 1, 0)] = True
            for stretch, states in enumerate(np.split(state, starts)[1:]):
                side[place, stretch] |= has_changed[place] and (states == state[period]).all()
    likeness, sizes = profiles.likeness(before, after), np.full((3, len(model.words)), np.nan)
    scores = np.minimum(model.extras["test.scores"][profiles.rows], split_scores(likeness, 20))
    sizes[:, profiles.rows] = np.where((before & after).any(axis=1), [[0], [0], [1]], sizes_of(likeness, scores, 20))
    sizes[1, profiles.rows[model.changes.when[profiles.rows] <= 0]] = 0  # no evidence, so its interval reaches 0
    return sizes


@pytest.mark.parametrize("size", [1, 4, 9])
def test_sizes_over_a_span_match_a_plain_choice_of_stretches(size):
    model, profiles = made_up(150, 4, 120), random_profiles(150, size)
    model.extras |= {"test.scores": np.linspace(0, 5, 150), "test.freedom": np.array([20.0])}
    for first, last in (0, 8), (0, 1), (2, 6), (3, 4), (1, 5), (5, 8):
        for is_wanted in np.ones(150, bool), model.counts[first] > 5:
            expected = np.where(is_wanted, plain_sizes(model, profiles, first, last), np.nan)
            np.testing.assert_allclose(sizes_between(model, profiles, first, last, is_wanted), expected, atol=1e-4)


def test_profiles_may_be_empty_but_not_misshapen():
    model, profiles = made_up(30, 4, 9), random_profiles(30, 4)
    assert np.isnan(sizes_between(model, profiles.take(slice(0)), 0, 3, np.ones(30, bool))).all()
    with pytest.raises(ValueError, match="profiles are damaged"):
        Profiles.saved_in(profiles._replace(products=profiles.products[:, 1:]).as_extras())
