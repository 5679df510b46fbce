"""Further columns of changes, further arrays, and what a file of format 1 is taken to say."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_models import story_model

import timevec as tv
from timevec.vectors import Changes, TemporalVectors, Trajectories

FORMAT_1 = Path(__file__).parents[1] / "released" / "format-1"
STORY = story_model()
CHANGES = Changes(np.arange(10.0), np.array([2] * 4 + [5] * 6), np.full(10, 0.01))
COLUMNS = {
    "when_low": np.array([-1] + [1] * 9),
    "kind": ["sense", None, "name", "\ud800 é"] + ["burst"] * 6,
    "share": np.linspace(0, 0.9, 10),
    "document": np.arange(10),
}


def model_with(columns, **others):
    parts = STORY.words, STORY.timeline, STORY.counts, STORY.period_tokens, STORY.word_vectors
    return TemporalVectors(*parts, changes=replace(CHANGES, columns=columns), **others)


def test_further_columns_and_arrays_are_saved_and_shown(tmp_path):
    extras = {"means": np.arange(24, dtype=np.float16).reshape(2, 3, 4), "update.seen": np.array([True, False])}
    model = model_with(COLUMNS, extras=extras)
    model.save(tmp_path / "model")
    loaded = tv.load(tmp_path / "model")
    table = loaded.most_changed(None)
    pd.testing.assert_frame_equal(table, model.most_changed(None))
    assert list(table.columns[-10:-4]) == ["when_low", "when_high", "kind", "evidence", "share", "document"]
    assert table.loc["mouse", list(COLUMNS)].tolist() == [1910, "\ufffd é", pytest.approx(0.3), 3]
    assert pd.isna(table.loc["cat", "when_low"]) and pd.isna(table.loc["rat", "kind"])
    assert loaded.extras.keys() == extras.keys()
    for name, array in extras.items():
        np.testing.assert_array_equal(loaded.extras[name], array, strict=True)


def test_a_span_shows_further_columns_only_for_a_change_inside_it():
    table = model_with(COLUMNS).most_changed(None, start=1930)[list(COLUMNS)]
    assert table.loc["mouse"].isna().all()
    assert table.loc["web"].tolist() == [1910, "burst", pytest.approx(0.4), 4]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"share": np.zeros(9)}, "one entry for each"),
        ({"when_low": np.full(10, 8)}, "one of the periods"),
        ({"when_low": np.full(10, 1.5)}, "one of the periods"),
        ({"q_value": np.zeros(10)}, "name of its own"),
        ({"kind.categories": np.zeros(10)}, "name of its own"),
        ({"kind": pd.Categorical(range(10))}, "numbers or strings"),
    ],
)
def test_a_column_that_a_file_could_not_give_back_is_refused(columns, message):
    with pytest.raises(ValueError, match=message):
        model_with(columns)


@pytest.mark.parametrize("name", ["default", "thesis", "baseline"])
def test_format_1_is_read_as_the_method_that_made_it(name):
    model, is_fused = tv.load(FORMAT_1 / f"{name}.model"), name == "default"
    assert (model.changes.tested, model.changes.from_paths, model.sparse_paths) == (is_fused, not is_fused, is_fused)
    assert model.fdr == 0.05 and ("fdr" in model.parameters) == (name != "baseline")
    assert not model.changes.columns and not model.extras


def test_counts_that_are_mostly_zero_take_little_room(tmp_path):
    counts = np.random.default_rng(0).integers(0, 70_000, (3000, 10)) * (np.arange(3000) % 50 == 0)[:, None]
    paths = Trajectories(3000, STORY.word_vectors.base, [], [], [], STORY.word_vectors.base[:0])
    TemporalVectors(STORY.words, tv.Timeline.from_keys(range(1, 3001)), counts, counts.sum(axis=1), paths).save(
        tmp_path / "model"
    )
    np.testing.assert_array_equal(tv.load(tmp_path / "model").counts, counts)
    assert (tmp_path / "model").stat().st_size < counts.nbytes / 2
