from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import timevec as tv
from timevec.changes import paths
from timevec.time.periods import Timeline
from timevec.vectors import Trajectories

PLOTS = {
    "similarity": lambda model, word, **options: tv.plot.similarity(model, word, **options),
    "self_similarity": lambda model, word, **options: tv.plot.self_similarity(model, [word, "web"], **options),
    "frequency": lambda model, word, **options: tv.plot.frequency(model, word, **options),
    "path": lambda model, word, **options: tv.plot.path(model, word, **options),
    "heatmap": lambda model, word, **options: tv.plot.heatmap(model, topn=6, **options),
    "timeline": lambda model, word, **options: tv.plot.timeline(model, **options),
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def curves(ax):
    return {line.get_label(): line.get_ydata() for line in ax.lines if not line.get_label().startswith("_")}


def assert_legible(ax):
    """No text is cut off by the edge of the figure or overlaps another."""
    ax.figure.draw_without_rendering()
    low, high = ax.get_xlim()
    ticks = [text for text in ax.get_xticklabels() if ax.axison and low <= text.get_position()[0] <= high]
    texts = [ax.title, *ax.texts, *ticks, *(ax.get_legend().get_texts() if ax.get_legend() else ())]
    boxes = [(text.get_text(), Text.get_window_extent(text)) for text in texts if text.get_text()]
    for text, box in boxes:
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners()), text
    assert [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)] == []
    return [text for text, _ in boxes]


@pytest.mark.parametrize("name", PLOTS)
def test_each_plot_draws_on_the_given_axes_and_is_legible(farm_model, name):
    _, ax = pyplot.subplots(figsize=(5, 4), layout="constrained")
    assert PLOTS[name](farm_model, "mouse", ax=ax) is ax
    assert len(pyplot.get_fignums()) == 1
    assert_legible(ax)


@pytest.mark.parametrize("name", PLOTS)
def test_words_and_period_names_stay_text(altered, name):
    word = r"_$\frac{$"
    model = altered({"mouse": word, "cat": r"$\oops$"}, timeline=Timeline.from_keys([rf"${n}\x$" for n in "abcdef"]))
    ax = PLOTS[name](model, word)
    assert any(word in text for text in assert_legible(ax) + [text.get_text() for text in ax.get_yticklabels()])


@pytest.mark.parametrize("frequency", ["M", "W", "D"])
def test_dates_on_the_axis_do_not_collide(altered, frequency):
    model = altered(timeline=Timeline.from_keys(pd.period_range("2020-01-06", periods=6, freq=frequency)))
    _, ax = pyplot.subplots(figsize=(4, 3), layout="constrained")
    assert any(text.startswith("2020-01") for text in assert_legible(tv.plot.frequency(model, "mouse", ax)))


@pytest.mark.parametrize("length", [1, 100])
def test_years_before_christ_are_named_so(altered, length):
    timeline = Timeline.from_keys([(year, year + length - 1) for year in range(-400, 200, 100)])
    label = "200 BC" if length == 1 else "400 BC to 301 BC"
    assert label in assert_legible(tv.plot.frequency(altered(timeline=timeline), "mouse"))


def test_a_plot_says_when_only_the_neighbours_moved(farm_model):
    assert "only its neighbours moved\nunclear" in tv.plot.similarity(farm_model, "cat", ["mouse"]).get_title()
    assert "held still" not in tv.plot.similarity(farm_model, "mouse", ["cat"]).get_title()


def test_similarity_shows_the_query_with_gaps_and_the_change(farm_model):
    ax = tv.plot.similarity(farm_model, "mouse", ["cat", "modem"])
    expected = farm_model.similarity_over_time("mouse", ["cat", "modem"])
    for word, values in curves(ax).items():
        np.testing.assert_array_equal(values, np.insert(expected[word].to_numpy(), 5, np.nan))  # no text in 2000-2019
    assert np.isnan(curves(ax)["modem"][:4]).all()
    assert [(patch.get_x(), patch.get_width()) for patch in ax.patches] == [(1975, 10)]  # around the point of 1980
    assert [text.get_text() for text in ax.get_legend().get_texts()][:2] == ["modem", "cat"]


def test_similarity_chooses_old_and_new_neighbours(farm_model, topics):
    chosen = set(curves(tv.plot.similarity(farm_model, "mouse")))
    assert (len(chosen & topics["farm"]), len(chosen & topics["office"])) == (3, 3)


def test_a_drift_is_shaded_whole_and_a_still_word_not_at_all(farm_model, topics):
    assert [(patch.get_x(), patch.get_width()) for patch in tv.plot.frequency(farm_model, "web").patches] == [
        (1955, 40)
    ]
    still = tv.plot.similarity(farm_model, "ship")
    assert not still.patches
    assert set(curves(still)) & topics["sea"]


def test_minor_changes_and_arrivals_are_not_shaded(farm_model, altered):
    rows, steps = farm_model.rows(["mouse", "modem"])[[0, 0, 0, 1]], [1, 3, 4, 4]
    moves = np.eye(12)[:4] * np.array([[0.1], [1], [0.9], [1]])
    model = altered(word_vectors=Trajectories(6, farm_model.word_vectors.base, rows, steps, steps, moves))
    assert [patch.get_x() for patch in tv.plot.frequency(model, "mouse").patches] == [1975, 1985]
    assert not tv.plot.frequency(model, "modem").patches


def test_the_path_runs_from_old_neighbours_to_new(farm_model, topics):
    where = {text.get_text(): np.array(text.xy) for text in tv.plot.path(farm_model, "mouse").texts}
    start, end = (
        where[farm_model.timeline.descriptions[farm_model.timeline.index(time)]]
        for time in farm_model.before_and_after("mouse")
    )
    assert start[0] < end[0]
    for topic, near, far in [("farm", start, end), ("office", end, start)]:
        points = np.array([where[word] for word in topics[topic] & set(where)])
        assert len(points) >= 6
        assert (np.linalg.norm(points - near, axis=1) < np.linalg.norm(points - far, axis=1)).all()


def test_the_heat_map_and_timeline_show_their_queries(farm_model):
    words = ["mouse", "modem"]
    cells = tv.plot.heatmap(farm_model, words).collections[0].get_array().filled(np.nan)
    np.testing.assert_allclose(cells[:, ::2], 1 - farm_model.self_similarity(words).T)
    heights = [bar.get_height() for bar in tv.plot.timeline(farm_model).patches]
    np.testing.assert_allclose(heights, farm_model.change_timeline()["change"])


@pytest.mark.parametrize("name", PLOTS)
def test_a_model_in_which_nothing_moved_can_be_plotted(farm_model, altered, name):
    still = paths.still(farm_model.word_vectors.base, 6)
    assert_legible(PLOTS[name](altered(word_vectors=still, changes=None, sparse_paths=False), "mouse"))


def test_impossible_plots_are_refused(farm_model):
    with pytest.raises(ValueError, match="try the heatmap"):
        tv.plot.frequency(farm_model, farm_model.words)
    with pytest.raises(ValueError, match="nothing to plot"):
        tv.plot.similarity(farm_model, "mouse", "cat", min_count=10**6)
    with pytest.raises(ValueError, match="lower min_count"):
        tv.plot.heatmap(farm_model, min_count=10**6)
    assert not pyplot.get_fignums()


def test_examine_names_a_period_by_its_span(judged_model):
    table = judged_model.most_changed(1)
    assert tv.plot.examine(table).texts[0].get_text() == "changed, 1980"
    table.attrs["timeline"] = judged_model.timeline.to_json()
    assert tv.plot.examine(table).texts[0].get_text() == "changed, 1980-1989"
