import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_models import cosine, dense, random_trajectories

from timevec.vectors import Trajectories
from timevec.vectors.changes import lasting_changes


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(2, 9), st.integers(1, 12), st.integers(0, 40), st.integers(0, 99))
def test_every_view_matches_the_dense_formula(n_periods, n_words, n_changes, seed):
    rng = np.random.default_rng(seed)
    trajectories = random_trajectories(rng, n_periods, n_words, 3, n_changes)
    expected, rows = dense(trajectories), rng.integers(0, n_words, seed % 5)
    np.testing.assert_allclose([trajectories.at(period) for period in range(n_periods)], expected, atol=1e-5)
    np.testing.assert_allclose(trajectories.of(rows), expected[:, rows], atol=1e-5)
    np.testing.assert_allclose(trajectories.deltas(), np.diff(expected, axis=0), atol=1e-5)
    moving = expected[:, trajectories.moves]
    for period, matrix in zip(range(n_periods), trajectories.sweep(), strict=True):
        np.testing.assert_allclose(matrix, moving[period], atol=1e-5)


def test_dense_change_vectors_are_compacted_where_they_lie():
    rng = np.random.default_rng(0)
    deltas = rng.normal(size=(4, 9000, 2)).astype(np.float32) * (rng.random((4, 9000, 1)) < 0.7)
    expected = deltas.copy()
    deltas = np.ascontiguousarray(np.insert(deltas, 0, 0, axis=0).swapaxes(0, 1))
    trajectories = Trajectories.from_steps(np.ones((9000, 2)), deltas)
    assert np.shares_memory(trajectories.vectors, deltas)
    assert len(trajectories.vectors) == expected.any(axis=2).sum()
    np.testing.assert_array_equal(trajectories.deltas(), expected)


def test_zero_changes_are_dropped():
    trajectories = Trajectories(3, np.ones((2, 2)), [0, 1], [1, 1], [1, 2], [[0, 0], [0, 1]])
    assert (list(trajectories.word), list(trajectories.moves)) == ([1], [False, True])


@pytest.mark.parametrize(("word", "first", "last"), [(2, 1, 1), (-1, 1, 1), (0, 0, 1), (0, 2, 1), (0, 1, 3)])
def test_a_change_outside_the_model_is_refused(word, first, last):
    with pytest.raises(ValueError, match="each change vector must"):
        Trajectories(3, np.ones((2, 2)), [word], [first], [last], [[1, 1]])


def test_lasting_changes_match_a_search_of_every_split():
    rng = np.random.default_rng(3)
    trajectories, attested = random_trajectories(rng, n_changes=60), rng.random((8, 40)) < 0.5
    changes = lasting_changes(trajectories, attested)
    for row, path in enumerate(dense(trajectories).swapaxes(0, 1)):
        periods = np.flatnonzero(attested[:, row])
        units = (path / np.linalg.norm(path, axis=1, keepdims=True))[periods]
        if len(periods) < 2 or (units == units[0]).all():
            np.testing.assert_equal((changes.score[row], changes.when[row]), (np.nan if len(periods) < 2 else 0, -1))
            continue
        errors = [
            sum(len(side) * side.var(axis=0).sum() for side in np.split(units, [k])) for k in range(1, len(units))
        ]
        split = np.argmin(errors) + 1
        assert changes.when[row] == periods[split]
        assert changes.score[row] == pytest.approx(1 - cosine(units[:split].mean(0), units[split:].mean(0)), abs=1e-5)
