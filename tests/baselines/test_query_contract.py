"""Every query, on every method that has vectors."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.time.periods import Timeline

SETTINGS = {"vector_size": 16, "workers": 1, "progress": False}
EMPTY = 2003


def keyed_vectors(corpus, **settings):
    unaligned = tv.baselines.aligned(corpus, None, **settings)
    return tv.baselines.from_keyed_vectors({time: unaligned.at(time) for time in corpus.periods if time != EMPTY})


METHODS = {
    "fused": tv.TimeWord2Vec,
    "online": partial(tv.TimeWord2Vec, solver="online"),
    **{name: partial(tv.TimeWord2Vec.thesis, name) for name in ("STM", "BASE", "FS", "10YS", "REG", "SREG")},
    "sequential": tv.baselines.sequential,
    "compass": tv.baselines.compass,
    "procrustes": tv.baselines.aligned,
    "procrustes-chained": partial(tv.baselines.aligned, reference=2002, chained=True),
    "procrustes-from-base": partial(tv.baselines.aligned, base="all"),
    "svd": partial(tv.baselines.aligned, embedding="svd"),
    "linear": partial(tv.baselines.aligned, method="linear"),
    "linear-chained": partial(tv.baselines.aligned, method="linear", chained=True),
    "local": partial(tv.baselines.aligned, method="local", neighbors=200),
    "keyed-vectors": keyed_vectors,
}


@pytest.fixture(scope="module")
def planted():
    """Synthetic text with an empty period in the middle, and a word that arrives after it."""
    source, truth = tv.evaluate.synthetic_corpus(6, 60_000, n_gradual=0)
    tokens = np.array(source.tokens)
    late = np.flatnonzero(tokens == source.words.index("sea0"))
    tokens[late[late >= len(tokens) // 2][::3]] = len(source.words)
    periods = np.repeat([0, 1, 2, 4, 5, 6], np.diff(source.period_starts))
    timeline = Timeline.from_keys(range(2000, 2007))
    corpus = tv.Corpus.from_arrays(
        [*source.words, "newcomer"], tokens, source.sentence_starts, source.document_starts, periods, timeline
    )
    for column in ("start", "when"):
        truth[column] = pd.Series([time + (time >= EMPTY) for time in truth[column]], truth.index, dtype=object)
    return corpus, truth


@pytest.fixture(scope="module", params=METHODS)
def model(request, planted):
    return METHODS[request.param](planted[0], **SETTINGS)


def with_text(model):
    return [period for period in model.periods if period != EMPTY]


def test_planted_words_rank_first(model, planted):
    top = model.most_changed(4)
    assert " ".join(top.columns[-4:]) == "p_value change_low change_high verdict"
    assert " ".join(top.columns[:-4]) == "change when q_value count_before count_after when_low when_high kind evidence"
    assert set(top.index) == {f"sudden{i}" for i in range(4)}
    assert top["change"].is_monotonic_decreasing
    assert top["when"].isin(with_text(model)[1:]).all()
    assert top["change"].to_dict() == model.change_scores()[top.index].to_dict()
    assert tv.evaluate.score_planted(model, planted[1]).average_precision == 1
    assert set(tv.baselines.split_change(model).index[:4]) == set(top.index)


def test_still_words_are_not_planted_ones(model):
    still = model.least_changed(10)
    assert len(still) == 10
    assert not still.index.str.startswith("sudden").any()


def test_vectors_at_a_time_agree_with_the_queries(model):
    first, last = model.at(2000), model.at("2006-06-01")
    assert np.isfinite(first.vectors).all()
    distance = 1 - first.get_vector("sudden0", norm=True) @ last.get_vector("sudden0", norm=True)
    size = model.change_scores()["sudden0"] if model.changes.tested else distance
    assert model.change_scores(2000, 2006)["sudden0"] == pytest.approx(size, abs=0.02 if model.changes.tested else 1e-4)
    assert model.self_similarity("sudden0").loc[2006, "sudden0"] == pytest.approx(1 - distance, abs=1e-4)
    similarity = model.similarity_over_time("sudden0", ["sea1"]).loc[2006, "sea1"]
    assert similarity == pytest.approx(last.similarity("sudden0", "sea1"), abs=1e-4)


def test_a_changed_word_leaves_its_topic_for_the_planted_one(model, planted):
    new = planted[1].loc["sudden0", "partner"]
    similarities = model.similarity_over_time("sudden0", ["sea1", f"{new}1"])
    assert similarities.loc[[2000, 2006]].idxmax(axis=1).tolist() == ["sea1", f"{new}1"]
    neighbors = model.neighbors_over_time("sudden0", topn=5)["word"]
    assert neighbors.loc[2000].str.startswith("sea").sum() >= 3
    assert neighbors.loc[2006].str.startswith(new).sum() >= 3
    changes = model.neighbor_changes("sudden0", 2000, 2006, topn=5)
    assert changes.index[changes["after"] > changes["before"]].str.startswith(new).sum() >= 3
    assert model.temporal_analogy("sudden0", 2000, 2006, topn=5).index.str.startswith("sea").sum() >= 3


def test_change_points_add_up_to_the_timeline(model):
    points, timeline = model.change_points("sudden0"), model.change_timeline()
    assert len(points) > 0 and set(points.index) <= set(with_text(model)[1:])
    assert list(timeline.columns) == ["change", "words_changed", "top_words"]
    assert "sudden0" in timeline.loc[points["change"].idxmax(), "top_words"]


def test_an_arrival_is_not_a_change(model):
    assert "newcomer" not in model.at(2002) and "newcomer" in model.at(2004)
    assert np.isnan(model.change_scores(2000, 2006)["newcomer"])
    assert model.self_similarity("newcomer")["newcomer"].dropna().index.tolist() == [2004, 2005, 2006]
    assert model.temporal_analogy("newcomer", 2006, 2000, topn=3).index.str.startswith("sea").sum() >= 2


def test_frequencies_are_the_corpus_s(model, planted):
    expected = planted[0].counts_of(["the"])[0, 0] / 60_000 * 1e6
    assert model.frequency_over_time("the").loc[2000, "the"] == pytest.approx(expected, rel=1e-3)


def test_the_file_gives_the_same_answers(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = tv.load(tmp_path / "model")
    assert loaded.parameters == model.parameters
    pd.testing.assert_frame_equal(loaded.most_changed(), model.most_changed())
    pd.testing.assert_frame_equal(loaded.neighbors_over_time("sudden1"), model.neighbors_over_time("sudden1"))
