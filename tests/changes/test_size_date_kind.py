"""The size, date and kind of changes that were written into a made-up corpus."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.vectors.ranking import EmptyAnswerWarning
from timevec.vectors.verdicts import UnclearWordWarning

YEARS = range(2000, 2008)
NAMES = "ship", "farm", "court", "chapel", "market", "school"
TOPICS = [[f"{topic}{letter}" for letter in "abcdefghij"] for topic in [*NAMES, *map("old{}".format, NAMES)]]


def document(random, year, number, nouns_have_capitals):
    """Each target is used in topic 0, and from 2004 on in some other way."""

    def sentence(topic, *inserted):
        words = [str(word) for word in random.choice(TOPICS[topic], 8)]
        if nouns_have_capitals:
            words += ["der", "Hafen", "der", "Acker"]
        return " ".join([words[0].title(), *words[1:3], *inserted, *words[3:]]) + "."

    def moved(share, topic):
        return topic * (year >= 2004 and random.random() < share)

    is_late, article = year >= 2004, ["der"] * nouns_have_capitals
    sentences = [sentence(topic) for topic in range(len(TOPICS)) for _ in range(2)]
    sentences += [
        sentence(moved(1, 1), *article, "Whole" if nouns_have_capitals else "whole"),
        sentence(moved(0.5, 2), "half"),
        sentence(0, "still"),
        sentence(moved(1, 3), "Bush" if is_late else "bush"),
        sentence(moved(1, 4), "c"),
        sentence(moved(1, 4), "屋"),
        sentence(5, "road", "map") if moved(0.6, 1) else sentence(0, "map"),
        sentence(3 * (year == 2003), "blip"),
        sentence(2 * (random.random() < (year - 2000) / 7), "drift"),
    ]
    if number == 0 or (year >= 2006 and number < 5):
        sentences += [sentence(0 if year < 2006 else 4, "thin")]
    if not is_late or (number == 1 and year >= 2005):
        sentences += [sentence(5 * is_late, "hobby") for _ in range(1 + 9 * is_late)]
    # The mix of topics stays as it was.
    sentences += [sentence(topic) for topic in ([0] * 6 if is_late else [1, 3, 4, 4, 2, 5])]
    return year, " ".join(random.permutation(sentences)), f"log-{year}-{number}"


def corpus_of(nouns_have_capitals=False, seed=1, **options):
    random = np.random.default_rng(seed)
    documents = [document(random, year, number, nouns_have_capitals) for year in YEARS for number in range(40)]
    return tv.Corpus(documents, period=None, **options)


def train(corpus, **options):
    return tv.TimeWord2Vec(corpus, vector_size=16, workers=1, sample=0, epochs=3, progress=False, **options)


@pytest.fixture(scope="module")
def model():
    return train(corpus_of())


@pytest.fixture(scope="module")
def table(model):
    return model.most_changed(None)


def test_the_size_is_about_the_share_of_new_uses(table):
    assert table.loc["whole", "change"] > 0.9
    assert table.loc["half", "change"] == pytest.approx(0.5, abs=0.15)
    assert table.loc["still", "change"] < 0.05
    assert table["change"].between(0, 1).all()


def test_a_drift_moves_in_several_periods_and_has_a_wide_interval():
    models = [train(corpus_of(seed=seed)) for seed in range(7)]
    ends = pd.concat([model.most_changed(words="drift")[["when_low", "when_high"]] for model in models])
    assert (ends["when_high"] - ends["when_low"]).mean() >= 3
    assert all(np.ptp(model.change_points("drift").index) >= 4 for model in models)


def test_a_step_has_its_period(table):
    assert table.loc["whole", ["when_low", "when", "when_high"]].tolist() == [2004] * 3
    table = table.dropna(subset="when")
    assert table["when"].between(table["when_low"], table["when_high"]).all()


def test_each_kind_is_told_with_its_evidence(table):
    kinds = {
        "whole": "sense",
        "屋": "sense",
        "bush": "name",
        "c": "name",
        "map": "phrase",
        "blip": "burst",
        "hobby": "burst",
    }
    assert table["kind"][list(kinds)].to_dict() == kinds
    assert table.loc["bush", "evidence"] == "with a capital: 0% before, 100% after"
    assert table.loc["map", "evidence"].startswith('"road map": 0% before, ')
    assert not table["evidence"].str.contains("log-").any()
    assert table["evidence"].isna().equals(table["kind"].isna() | (table["kind"] == "sense"))


def test_a_capital_that_grammar_demands_makes_no_name():
    kinds = train(corpus_of(nouns_have_capitals=True)).most_changed(None)["kind"]
    assert (kinds["whole"], kinds["bush"]) == ("sense", "name")


def test_a_name_on_both_sides_is_said_to_be_one():
    random = np.random.default_rng(1)
    documents = [document(random, year, number, False) for year in YEARS for number in range(40)]
    corpus = tv.Corpus([(year, text.replace(" bush ", " Bush ")) for year, text, _ in documents], period=None)
    model = train(corpus)
    assert model.most_changed(None).loc["bush", ["kind", "evidence"]].tolist() == ["name", "a name throughout"]
    assert tv.compare(model, corpus, at=2004, progress=False).loc["bush", "evidence"] == "a name on both sides"


def test_a_noun_that_becomes_a_name_keeps_its_capital():
    random = np.random.default_rng(1)
    documents = [document(random, year, number, True) for year in YEARS for number in range(40)]
    corpus = tv.Corpus([(year, text.replace(" bush ", " der Bush ")) for year, text, _ in documents], period=None)
    assert train(corpus).most_changed(None).loc["bush", "evidence"] == "a name after, with a capital throughout"


def test_a_common_word_of_one_letter_is_no_initial():
    random = np.random.default_rng(1)
    documents = [document(random, year, number, False) for year in YEARS for number in range(40)]
    texts = [(year, text.replace(" whole ", " y ").replace(" half ", " y ")) for year, text, _ in documents]
    assert train(tv.Corpus(texts, period=None)).most_changed(None)["kind"][["y", "c"]].tolist() == ["sense", "name"]


def test_without_the_text_only_names_go_unseen(table):
    kinds = train(corpus_of(keep_text=False)).most_changed(None)["kind"]
    assert kinds[["bush", "c", "map", "blip"]].tolist() == ["sense", "name", "phrase", "burst"]


def test_kinds_filter_the_ranking(model, table):
    wanted = table[table["kind"].isin(["name", "phrase"])]
    pd.testing.assert_frame_equal(model.most_changed(None, kinds=["name", "phrase"]), wanted)
    with pytest.raises(ValueError, match="kinds must be one of 'sense'"):
        model.most_changed(kinds="meaning")
    with pytest.raises(ValueError, match="kind of each change"):
        tv.baselines.compass(corpus_of(), vector_size=4, epochs=1, progress=False).most_changed(kinds=["sense"])


def test_all_queries_tell_one_story(model, table):
    found, timeline = table[table["p_value"] <= 0.05], model.change_timeline(100)
    assert model.summary()["changes with q ≤ 0.05"] == str((table["q_value"] <= 0.05).sum())
    assert set(found.index) == set(np.array(model.words)[model.word_vectors.moves]) == set(table["when"].dropna().index)
    assert set(found.index) == set(table["kind"].dropna().index)
    assert table["change"].between(table["change_low"], table["change_high"]).all()
    for word, row in found.iterrows():
        points = model.change_points(word)["change"]
        assert row["when"] in points.index
        assert points.sum() == pytest.approx(row["change"])
        assert word in timeline.loc[row["when"], "top_words"]
    assert timeline["change"].sum() * len(table) == pytest.approx(found["change"].sum())


def test_two_times_are_compared_on_the_same_scale(model, table):
    across, within = model.change_scores(2001, 2006), model.change_scores(2004, 2007)
    np.testing.assert_allclose(across[["whole", "half"]], table["change"][["whole", "half"]], atol=0.03)
    assert within["whole"] < 0.05
    assert model.change_scores(2002, 2003)["blip"] > 0.8 > 0.2 > across["blip"]
    assert model.change_scores(2003, 2004)["drift"] < across["drift"]


def test_between_two_times_only_a_word_with_evidence_has_a_date(model):
    for span in combinations(model.periods, 2):
        table = model.most_changed(None, *span)
        assert table["when"][table["verdict"].isin(["steady", "unclear"])].isna().all()
        assert table["when"][table["kind"].notna()].notna().all()


def test_each_verdict_follows_from_the_row(model, table):
    assert list(table.columns[-4:]) == ["p_value", "change_low", "change_high", "verdict"]
    for row in table.itertuples():
        if row.q_value <= 0.05:
            assert row.verdict == ("changed" if row.change >= 0.15 else "slight")
        else:
            assert row.verdict == (
                "possible" if row.p_value <= 0.05 else "steady" if row.change_high < 0.15 else "unclear"
            )
    assert model.verdicts(["whole", "still"]).tolist() == ["changed", "steady"]
    assert model.verdicts()[table.index].equals(table["verdict"])


def test_the_least_changed_words_are_those_whose_change_is_ruled_out_best(model, table):
    assert model.least_changed(10)["change_high"].tolist() == table["change_high"].nsmallest(10).tolist()


def test_a_word_held_still_is_said_to_be_steady_or_unclear():
    random = np.random.default_rng(1)
    documents = [document(random, year, number, False) for year in YEARS for number in range(40)]
    model = train(tv.Corpus([*documents, *[(2003, "Shipa shipb rare shipc.")] * 6], period=None))
    queries = model.self_similarity, model.change_points, model.neighbors_over_time
    with warnings.catch_warnings(action="error"):
        assert [query("still").attrs["held_still"] for query in queries] == [{"still": "steady"}] * 3
        assert model.neighbor_changes("whole").attrs["held_still"] == {}
    for query in queries:
        with pytest.warns(UnclearWordWarning, match="'rare' is unclear"):
            assert query("rare").attrs["held_still"] == {"rare": "unclear"}


def test_a_size_does_not_depend_on_the_false_discovery_rate(table):
    pd.testing.assert_series_equal(train(corpus_of(), fdr=0.3).most_changed(None)["change"], table["change"])


def test_a_thin_early_side_has_a_vector_of_its_own_sense(model):
    early, late = (model.similarity_over_time("thin", ["shipa", "marketa"], min_count=0).iloc[at] for at in (0, -1))
    assert early["shipa"] > early["marketa"] and late["shipa"] < late["marketa"]


def test_a_word_that_goes_with_any_topic_changes_only_in_style():
    random, documents = np.random.default_rng(1), []
    for year in YEARS:
        for _ in range(40):
            sentences = [random.choice(topic, 8).tolist() for topic in TOPICS]
            documents.append(
                (year, [[*own, "the"] if year < 2004 else [*own[:4], "the", *own[4:]] for own in sentences])
            )
    assert train(tv.Corpus(documents, period=None)).most_changed(None)["kind"]["the"] == "style"


def test_no_default_hides_a_thinly_used_word(model):
    assert model.counts[:6, model.row("thin")].max() == 1
    assert "thin" in model.most_changed(None).index
    assert "thin" not in model.most_changed(None, min_count=5).index
    assert model.before_and_after("thin")[0] < 2006
    assert len(model.neighbor_changes("thin"))


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({"words": ["still"], "max_q": 0}, "'still' does not have a q_value of at most 0; the smallest is"),
        ({"words": ["whole", "half"], "kinds": "name"}, "none of the 2 remaining words has a change of the kinds"),
        ({"min_count": 10**6}, "enough uses on both sides"),
    ],
)
def test_an_empty_answer_says_why(model, query, reason):
    with pytest.warns(EmptyAnswerWarning, match=reason):
        assert model.most_changed(**query).empty


def test_a_saved_model_gives_the_same_answers(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = tv.load(tmp_path / "model")
    for span in (), (2001, 2005):
        pd.testing.assert_frame_equal(loaded.most_changed(None, *span), model.most_changed(None, *span))


def test_a_few_stray_rows_drive_nothing():
    random = np.random.default_rng(1)
    documents = [document(random, year, number, False) for year in YEARS for number in range(40)]
    with pytest.warns(UserWarning, match="too little text to judge"):
        model = train(tv.Corpus([(1990, "Farma farmb still farmc. " * 6, "stray"), *documents], period=None))
    assert model.summary()["too small to judge"] == "1990"
    assert model.change_scores()["still"] < 0.15
    assert model.change_timeline()["change"].idxmax() == 2004
    assert model.change_scores(end=2007).equals(model.change_scores(2000, 2007))
    assert model.before_and_after("still")[0] == 2000


def test_stray_rows_start_no_interval_and_take_no_room_in_a_plot():
    random = np.random.default_rng(1)
    documents = [document(random, year, number, False) for year in YEARS for number in range(40)]
    documents = [(year + (year >= 2004), text, name) for year, text, name in documents]
    strays = [(year, "Farma farmb farmc. " * 6, f"stray-{year}") for year in (1990, 2004)]
    with pytest.warns(UserWarning, match="too little text to judge"):
        model = train(tv.Corpus(strays + documents, period=None))
    table = model.most_changed(None)
    assert table.loc["whole", "when_low"] == 2005
    assert not table["when_low"].eq(2004).any()
    pyplot = pytest.importorskip("matplotlib.pyplot")
    for ax in tv.plot.similarity(model, "whole"), tv.plot.timeline(model), tv.plot.heatmap(model):
        assert ax.get_xlim()[0] == 1999.5
    assert tv.plot.frequency(model, "farma").get_xlim()[0] < 1990  # where it has a value to show
    pyplot.close("all")


def test_a_shift_in_the_mix_of_genres_has_no_size_under_control():
    random, rows = np.random.default_rng(2), []
    for year in YEARS:
        for number in range(60):
            genre = int(number < (50 if year < 2004 else 10))
            lines = [*(random.choice(topic, 8) for topic in TOPICS), [*random.choice(TOPICS[genre], 8), "mixed"]]
            rows.append((year, str(genre), ". ".join(" ".join(line).capitalize() for line in lines)))
    table = pd.DataFrame(rows, columns=["year", "genre", "text"])
    corpus = tv.Corpus.from_table(table, period=None, keep=["genre"])
    plain, controlled = (train(corpus, control=control).most_changed(words="mixed") for control in (None, "genre"))
    assert plain["change"].item() > 0.4
    assert controlled["change_high"].item() < 0.15


def test_a_lasting_change_is_no_burst_and_keeps_its_size_where_a_stratum_grows():
    random, rows = np.random.default_rng(2), []
    for year in YEARS:
        for number in range(60):
            lines = [*(random.choice(topic, 8) for topic in TOPICS), [*random.choice(TOPICS[year >= 2003], 8), "moved"]]
            genre = "new" if number < 15 * (year - 2003) else "old"
            rows.append((year, genre, ". ".join(" ".join(line).capitalize() for line in lines)))
    corpus = tv.Corpus.from_table(pd.DataFrame(rows, columns=["year", "genre", "text"]), period=None, keep=["genre"])
    row = train(corpus, control="genre").most_changed(None).loc["moved"]
    assert (row["kind"], row["when"]) == ("sense", 2003) and row["change"] > 0.85


def test_plots_show_the_date_that_the_table_names(model, table):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    (shade,) = tv.plot.similarity(model, "drift").patches
    assert (shade.get_x() + 0.5, shade.get_x() + shade.get_width() - 0.5) == tuple(
        table.loc["drift", ["when_low", "when_high"]]
    )
    pyplot.close("all")
