from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from made_up_models import EMPTY_PERIOD, YEARS, cosine, dense, random_model, story_model

from timevec.time.periods import Timeline
from timevec.vectors import Changes, TemporalVectors, Trajectories, trajectories


@pytest.fixture(scope="module", params=["sparse", "dense"])
def model(request):
    return random_model(request.param)


@pytest.fixture(scope="module")
def story():
    return story_model()


def rebuilt(model, **parts):
    names = ("words", "timeline", "counts", "period_tokens", "word_vectors")
    return TemporalVectors(**{name: getattr(model, name) for name in names} | parts)


def test_at_gives_gensim_the_attested_words(model):
    vectors = model.at("1934-05-06")
    assert set(vectors.index_to_key) == set(np.array(model.words)[model.counts[3] >= 5])
    for word in vectors.index_to_key:
        np.testing.assert_allclose(vectors[word], dense(model.word_vectors)[3, model.row(word)], atol=1e-5)
        assert vectors.get_vecattr(word, "count") == model.counts[3, model.row(word)]
    assert len(model.at(1930, min_count=0)) == 40


@pytest.mark.parametrize("min_count", [0, 5])
def test_similarities_match_plain_cosines_with_gaps(model, min_count):
    vectors, attested = dense(model.word_vectors), model.counts >= min_count
    others = model.similarity_over_time("w3", model.words, min_count=min_count)
    own, against = model.self_similarity(model.words, min_count=min_count), model.self_similarity(model.words, 1955)
    for period, row in np.ndindex(attested.shape):
        here, known = vectors[period, row], attested[period, row]
        expected = [
            cosine(here, vectors[period, 3]) if known and attested[period, 3] else np.nan,
            cosine(here, vectors[attested[:, row].argmax(), row]) if known else np.nan,
            cosine(here, vectors[5, row]) if min(model.counts[[period, 5], row]) >= 5 else np.nan,
        ]
        found = [table.loc[YEARS[period], f"w{row}"] for table in (others, own, against)]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_frequency_is_per_million_of_all_tokens(model):
    frequency = model.frequency_over_time("w1")["w1"]
    assert frequency[1900] == pytest.approx(1e6 * model.counts[0, 1] / model.period_tokens[0])
    assert list(frequency.index[frequency.isna()]) == [YEARS[EMPTY_PERIOD]]


@pytest.mark.parametrize("row", range(0, 40, 5))
def test_neighbours_match_gensim_in_every_period(model, row):
    table = model.neighbors_over_time(f"w{row}", topn=4)
    years = list(np.array(YEARS)[model.counts[:, row] >= 5])
    assert list(table.index) == [(year, rank) for year in years for rank in (1, 2, 3, 4)]
    for year in years:
        words, similarities = zip(*model.at(year).most_similar(f"w{row}", topn=4), strict=True)
        assert tuple(table.loc[year, "word"]) == words
        np.testing.assert_allclose(table.loc[year, "similarity"], similarities, atol=1e-5)


def test_many_words_are_taken_a_block_at_a_time(model, monkeypatch):
    def answers():
        words = model.words[::-1]
        ranked = rebuilt(model).most_changed(None), model.most_changed(None, start=1910)
        return model.self_similarity(words), model.similarity_over_time("w3", words), *ranked

    expected, sizes, of = answers(), [], Trajectories.of
    monkeypatch.setattr(trajectories, "_BLOCK_VALUES", 3 * len(YEARS) * model.vector_size)
    monkeypatch.setattr(Trajectories, "of", lambda self, rows: sizes.append(len(rows)) or of(self, rows))
    for found, whole in zip(answers(), expected, strict=True):
        pd.testing.assert_frame_equal(found, whole)
    assert max(sizes) == 3


def test_change_points_and_timeline_match_a_plain_walk(model):
    vectors = dense(model.word_vectors)
    steps = pd.DataFrame(np.nan, index=YEARS[1:], columns=model.words)
    for row, word in enumerate(model.words):
        periods = np.flatnonzero(model.counts[:, row] >= 5)
        for earlier, later in pairwise(periods):
            steps.loc[YEARS[later], word] = round(1 - cosine(vectors[earlier, row], vectors[later, row]), 9)
        expected = steps[word][steps[word] > 0].to_dict()
        assert model.change_points(word)["change"].to_dict() == pytest.approx(expected, abs=1e-5)
    timeline = model.change_timeline(topn=3)
    np.testing.assert_allclose(timeline["change"], np.degrees(np.arccos(1 - steps)).mean(axis=1), atol=1e-3)
    assert timeline["words_changed"].to_dict() == (steps > 0).sum(axis=1).to_dict()
    assert list(timeline["top_words"]) == [list(step[step > 0].nlargest(3).index) for _, step in steps.iterrows()]


def test_a_drift_adds_as_much_to_the_timeline_as_a_step():
    def total(last):
        paths = Trajectories(8, [[1, 0]], [0], [1], [last], [[-1, 1]])
        model = TemporalVectors(["word"], Timeline.from_keys(YEARS), np.full((8, 1), 9), np.full(8, 9), paths)
        return model.change_timeline()["change"].sum()

    assert [total(1), total(7)] == pytest.approx([90, 90])


def test_scores_over_a_span_are_distances_between_its_ends(model):
    vectors = dense(model.word_vectors)
    expected = [1 - cosine(vectors[1, row], vectors[6, row]) for row in range(40)]
    scores = model.change_scores(1915, 1960)
    np.testing.assert_allclose(scores, np.where((model.counts[[1, 6]] >= 5).all(axis=0), expected, np.nan), atol=1e-5)
    table = model.most_changed(5, 1915, 1960)
    assert table["change"].to_dict() == scores.nlargest(5).to_dict()
    assert table["when"].between(1920, 1960).all()
    assert list(table["count_after"]) == list(model.counts[6, model.rows(table.index)])
    pd.testing.assert_series_equal(model.change_scores(end=1960), model.change_scores(1900, 1960))


def test_analogies_match_gensim_and_their_batch_form(model):
    words = model.at(1900).index_to_key[:3]
    scores = model.analogy_scores(words, [1900] * 3, 1970, succession=False)
    for word, row in zip(words, scores, strict=True):
        cosines = pd.Series(dict(model.at(1970).similar_by_vector(model.at(1900)[word], topn=100)))
        rates = pd.DataFrame((model.counts + 1) / model.period_tokens.clip(1)[:, None], YEARS, model.words)
        times_rarer = (rates.loc[1900, word] / rates.loc[1970, cosines.index]).clip(lower=1)
        expected = (cosines - 0.06 * np.log(times_rarer)).sort_values(ascending=False).to_dict()
        found = model.temporal_analogy(word, 1900, 1970, topn=100, succession=False)["similarity"]
        assert list(found.index) == list(expected)
        assert found.to_dict() == pytest.approx(expected, abs=1e-5)
        assert model.words[row.argmax()] == found.index[0]


def test_succession_favours_the_word_that_rose_as_the_query_fell():
    vectors = np.array([[1, 0], [0.9, 0.3], [0.9, 0.35]])
    counts = np.array([[500, 200, 5], [50, 200, 200]])
    paths = Trajectories(2, vectors, [], [], [], vectors[:0])
    model = TemporalVectors(["late", "rival", "heir"], Timeline.from_keys([1, 2]), counts, np.full(2, 10**5), paths)
    assert model.temporal_analogy("late", 1, 2, succession=False).index[0] == "rival"
    assert model.temporal_analogy("late", 1, 2).index[0] == "heir"
    assert model.temporal_analogy("rival", 1, 2).index[0] == "rival"


def test_changes_are_ranked_and_dated_and_an_arrival_is_none(story):
    table = story.most_changed(3)
    assert " ".join(table.columns[-4:]) == "p_value change_low change_high verdict"
    assert (
        " ".join(table.columns[:-4]) == "change when q_value count_before count_after when_low when_high kind evidence"
    )
    assert list(table.index[:2]) == ["mouse", "web"]
    assert list(table["when"]) == [1950, 1940, pd.NA]
    assert list(table.loc["mouse", ["count_before", "count_after"]]) == [500, 300]
    assert story.change_scores()["modem"] == 0
    assert story.change_points("modem").empty
    assert story.change_scores(min_count=0)["modem"] > 0.9
    assert list(story.most_changed(words=["cat", "web"]).index) == ["web", "cat"]


def test_scores_from_training_are_filtered_by_attestation_and_q_value(story):
    q_values = np.where(np.isin(story.words, ["mouse", "modem"]), 0.01, 0.5)
    model = rebuilt(story, changes=Changes(np.arange(10.0), np.full(10, 5), q_values))
    assert list(model.change_scores().index[model.change_scores().isna()]) == ["dodo", "modem"]
    assert list(model.most_changed(max_q=0.05).index) == ["mouse"]
    assert list(model.most_changed(max_q=0.05, min_count=1).index) == ["modem", "mouse"]
    assert model.most_changed(end=1940, max_q=0.05).empty


def test_least_changed_prefers_words_with_no_change_vector_among_low_scores(story):
    scores = pd.Series(np.arange(10.0) + 1, story.words)
    scores["mouse"] = 0.5
    model = rebuilt(story, changes=Changes(scores, np.full(10, 5), np.ones(10)))
    assert list(model.least_changed(2, words=story.words).index) == ["cat", "rat"]
    assert list(model.least_changed(4, words=story.words).index) == ["mouse", "cat", "rat", "owl"]


def test_least_changed_leaves_out_the_merely_rare(story):
    assert story.change_scores()["dodo"] == 0
    assert not {"dodo", "modem"} & set(story.least_changed(None).index)
    assert list(story.least_changed(words=["mouse", "dodo"]).index) == ["dodo", "mouse"]


@pytest.mark.parametrize("word", ["mouse", "web"])
def test_neighbours_gained_come_before_neighbours_lost(story, word):
    table = story.neighbor_changes(word, 1920, 1970, topn=3)
    assert set(table.index[:3]) <= {"screen", "cable", "disk", "modem"}
    assert set(table.index[3:]) == {"cat", "rat", "owl"}
    expected = story.similarity_over_time(word, table.index).loc[[1920, 1970]]
    np.testing.assert_allclose(table, expected.T, atol=1e-5)


def test_a_neighbour_is_not_lost_or_gained_by_its_frequency_alone(story):
    # "dodo" dies out beside "cat", and "modem" arrives beside "disk" from a vector that a single use gave it.
    assert list(story.neighbor_changes("cat", 1900, 1970).index) == ["mouse", "web"]
    assert set(story.neighbor_changes("disk", 1900, 1970).index) == {"mouse", "web"}
    moved = story.neighbor_changes("mouse", 1900, 1970)
    assert moved.loc["dodo"].isna().tolist() == [False, True]
    assert moved.loc["modem"].isna().tolist() == [True, False]


def test_many_words_at_once_get_the_neighbour_changes_of_each(model):
    tables = model.neighbor_changes_of(model.words[::-1], topn=3)
    assert list(tables) == model.words[::-1]
    for word, table in tables.items():
        pd.testing.assert_frame_equal(table, model.neighbor_changes(word, topn=3), atol=1e-5)


def test_before_and_after_lie_on_each_side_of_the_change(story):
    counts = story.counts.copy()
    counts[[3, 6], story.row("mouse")] = 500
    model = rebuilt(story, counts=counts)
    assert model.before_and_after("mouse") == (1930, 1960)
    assert model.neighbor_changes("mouse").attrs == {"start": 1930, "end": 1960, "held_still": {}}
    assert model.before_and_after("web") == (1900, 1960)
    assert model.before_and_after("modem") == (1950, 1970)


def test_rare_words_can_be_kept_out_of_neighbour_lists(story):
    assert "dodo" in set(story.neighbors_over_time("cat", 5)["word"])
    assert "dodo" not in set(story.neighbors_over_time("cat", 5, min_total=50)["word"])


@pytest.mark.parametrize("keys", [list("abcdefgh"), list(pd.period_range("2020-01", periods=8, freq="M"))])
def test_other_kinds_of_period_label_every_answer(story, keys):
    model = rebuilt(story, timeline=Timeline.from_keys(keys))
    assert model.most_changed()["when"]["mouse"] == keys[5]
    assert list(model.change_points("mouse").index) == [keys[5]]
    assert len(model.neighbors_over_time("mouse", 2).loc[keys[1]]) == 2


@pytest.mark.parametrize(
    ("query", "error", "message"),
    [
        (lambda model: model.change_points("mouze"), KeyError, "^'mouze' is not in .* did you mean 'mouse'"),
        (lambda model: model.self_similarity(["cat", "OWL"]), KeyError, "did you mean 'owl'"),
        (lambda model: model.frequency_over_time(3), TypeError, "must be a string"),
        (lambda model: model.at(1800), ValueError, "1800 is in no period; the periods are 1900-1909"),
        (lambda model: model.at(1900, min_count=999), ValueError, "no word is used"),
        (lambda model: model.most_changed(0), ValueError, "topn must be"),
        (lambda model: model.most_changed(min_count=-1), ValueError, "min_count must be"),
        (lambda model: model.most_changed(start=1950, end=1955), ValueError, "earlier period"),
        (lambda model: model.most_changed(max_q=0.05), ValueError, "needs q-values"),
        (lambda model: model.temporal_analogy("modem", 1900, 1970), ValueError, "used 1 times in 1900.* try 1950"),
        (lambda model: model.neighbor_changes("dodo", min_count=6), ValueError, "fewer than two periods"),
    ],
)
def test_bad_queries_say_what_is_wrong(story, query, error, message):
    with pytest.raises(error, match=message):
        query(story)


def test_summaries_are_short_and_escaped(story):
    assert repr(story).startswith("<TemporalVectors: 10 words, 8 periods from 1900 to 1970")
    assert "&lt;story&gt;" in story._repr_html_()
    assert "mouse, web" in story._repr_html_()
