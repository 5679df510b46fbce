import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import timevec as tv
from timevec.stats.bands import Estimate

SEA, TRADE, FARM, SCHOOL = (["seaa", "seab"], ["tradea", "tradeb"], ["farma", "farmb"], ["schoola", "schoolb"])


def holds(table, values):
    return (table.low <= values) & (values <= table.high)


def test_a_word_moves_along_the_axis_and_others_do_not(party_model, party_corpus):
    table = tv.track(party_model, party_corpus, ["mouse", "lawa"], towards=SCHOOL, away=FARM)
    assert table.index.names == ["word", "period"]
    assert list(table) == ["value", "low", "high", "count"]
    mouse = table.loc["mouse"]
    assert mouse.high[1970] < -0.3 < mouse.low[1980] < mouse.high[1980] < 0.3 < mouse.low[1990]
    assert mouse["count"].tolist() == party_corpus.counts_of(["mouse"])[:, 0].tolist()
    assert np.ptp(table.loc["lawa"].value) < 0.1


def test_the_ends_of_the_axis_can_be_exchanged_or_left_out(party_model, party_corpus):
    up, down = (tv.track(party_model, party_corpus, "mouse", *ends) for ends in [(SCHOOL, FARM), (FARM, SCHOOL)])
    np.testing.assert_allclose(up[["value", "low"]], -down[["value", "high"]], atol=1e-6)
    towards, away = (tv.track(party_model, party_corpus, "mouse", **{end: "farma"}) for end in ("towards", "away"))
    np.testing.assert_allclose(towards.value, -away.value, atol=1e-6)
    assert towards.value.iloc[0] > towards.value.iloc[-1] + 0.3


def test_each_group_has_a_line_and_so_has_their_gap(party_model, party_corpus):
    table = tv.track(party_model, party_corpus, ["mouse", "bank"], SEA, TRADE, by="party")
    assert table.index.unique("group").tolist() == ["Blue", "Red", "Blue - Red"]
    blue, red, gap = (table.loc["bank", group] for group in table.index.unique("group"))
    np.testing.assert_allclose(gap.value, blue.value - red.value)
    assert (gap.low > 0.5).all()
    assert gap["count"].tolist() == party_corpus.counts_of(["bank"])[:, 0].tolist()
    assert table.loc["mouse", "Blue - Red"].value.abs().max() < 0.1
    turned = tv.track(party_model, party_corpus, "bank", SEA, TRADE, by="party", between=["Red", "Blue"])
    np.testing.assert_allclose(turned.loc["bank", "Red - Blue"].low, -gap.high)


def test_with_more_groups_each_has_a_gap_to_the_rest(party_model, speeches, read):
    wings = speeches.party.where(speeches.party == "Blue", speeches.coin).mask(speeches.index < 3)
    with pytest.warns(UserWarning, match="3 of 400 documents have no 'wing'"):
        table = tv.track(party_model, read(speeches.assign(wing=wings)), "bank", SEA, TRADE, by="wing").loc["bank"]
    assert table.index.unique("group").tolist() == ["Blue", "x", "y", "Blue - rest", "x - rest", "y - rest"]
    assert (table.loc["Blue - rest"].low > 0.5).all()


def test_a_list_can_be_pooled(party_model, party_corpus):
    table = tv.track(party_model, party_corpus, {"both": ["mouse", "lawa"], "a": "mouse", "b": "lawa"}, SCHOOL, FARM)
    both, one, other = (table.loc[name] for name in ("both", "a", "b"))
    assert (both["count"] == one["count"] + other["count"]).all()
    assert one.value[1960] < both.value[1960] < other.value[1960]


def test_control_holds_the_mix_still(party_model, party_corpus):
    mixed, held = (tv.track(party_model, party_corpus, "bank", SEA, TRADE, control=name) for name in (None, "party"))
    assert np.ptp(held.value) < 0.1 < 0.4 < np.ptp(mixed.value)


def test_bands_hold_the_overall_value_though_authors_differ(party_model, party_corpus):
    # Each author gives "bank" one of two senses, so its uses are far from independent.
    inside = []
    for seed in range(12):
        dealt = tv.evaluate.shuffle_periods(party_corpus, 8, groups="author", seed=seed)
        table = tv.track(party_model, dealt, "bank", SEA, TRADE, groups="author")
        inside += holds(table, np.average(table.value, weights=table["count"])).tolist()
    assert 0.8 < np.mean(inside) < 0.99


def test_two_seeds_agree_within_their_bands(party_model, party_corpus):
    other = tv.TimeWord2Vec(party_corpus, vector_size=32, workers=1, seed=2, progress=False)
    ours, theirs = (tv.track(model, party_corpus, ["drift", "bank"], "wara", "seaa") for model in (party_model, other))
    assert holds(ours, theirs.value).all()


def test_the_band_of_equal_witnesses_is_students():
    values = np.random.default_rng(0).normal(size=(1, 7))
    low, high = Estimate.of(values, np.ones_like(values)).band(0.9)
    np.testing.assert_allclose([*low, *high], stats.ttest_1samp(values[0], 0).confidence_interval(0.9))
    gap = Estimate.of(values, np.ones_like(values)).minus(Estimate.of(values**2, np.ones_like(values)))
    np.testing.assert_allclose(
        np.ravel(gap.band(0.8)), stats.ttest_rel(values[0], values[0] ** 2).confidence_interval(0.8)
    )


def test_a_period_of_one_witness_borrows_its_band_and_one_alone_has_none():
    weights = np.array([[1.0, 1, 1], [1, 0, 0], [0, 0, 0]])
    low, high = Estimate.of(weights * [1, 2, 4], weights).band(0.9)
    assert high[1] - low[1] > high[0] - low[0] > 0
    assert np.isnan(low[2])
    assert np.isnan(Estimate.of(weights[1:], weights[1:]).band(0.9)).all()


def test_other_periods_thin_periods_and_other_levels(party_model, party_corpus):
    yearly = party_corpus.with_period(1)
    wide, narrow = (tv.track(party_model, yearly, "mouse", SCHOOL, level=level, min_count=15) for level in (0.99, 0.5))
    assert len(wide) == 40
    assert wide.value.isna().tolist() == (wide["count"] < 15).tolist()
    assert (wide.low < narrow.low).sum() == wide.value.count() > 0


def test_saved_models_baselines_and_ngrams(party_model, party_corpus, tmp_path):
    party_model.save(tmp_path / "m")
    party_corpus.save(tmp_path / "c")
    again = tv.track(tv.load(tmp_path / "m"), tv.Corpus.load(tmp_path / "c"), "mouse", SCHOOL, FARM)
    pd.testing.assert_frame_equal(again, tv.track(party_model, party_corpus, "mouse", SCHOOL, FARM))
    for year in party_corpus.periods:
        (tmp_path / f"{year}.ngrams").write_text(
            "\n".join(" ".join(words[:5]) for words in party_corpus.sentences(year))
        )
    ngrams = tv.Corpus.from_ngrams(tmp_path / "*.ngrams")
    aligned = tv.baselines.aligned(party_corpus, vector_size=16, workers=1, progress=False)
    for model, corpus in [(party_model, ngrams), (aligned, party_corpus)]:
        table = tv.track(model, corpus, "mouse", SCHOOL, FARM)
        assert table.high.iloc[0] < 0 < table.low.iloc[-1]
    with pytest.raises(ValueError, match="n-grams have no documents"):
        tv.track(party_model, ngrams, "mouse", SCHOOL, by="party")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"towards": []}, "one must be given"),
        ({"away": SEA}, "must be different"),
        ({"words": []}, "one query at least"),
        ({"words": "mous"}, "did you mean 'mouse'"),
        ({"level": 90}, "level must be"),
        ({"level": 1}, "level must lie between"),
        ({"by": "colour"}, "no column 'colour'"),
        ({"by": "author"}, "has 6.*between="),
        ({"by": "party", "between": ["Green"]}, "the values are 'Blue', 'Red'"),
        ({"by": "party", "groups": "Party"}, "different columns"),
        ({"between": ["Red"]}, "by, which is not given"),
        ({"corpus": "texts.csv"}, "must be a timevec Corpus"),
        ({"corpus": tv.Corpus({1: "ganz andere Worte"})}, "knows only 0%"),
    ],
)
def test_mistakes_are_named(party_model, party_corpus, arguments, message):
    with pytest.raises((ValueError, KeyError, TypeError), match=message):
        tv.track(party_model, **{"corpus": party_corpus, "words": "bank", "towards": SEA} | arguments)


def test_the_plot_draws_the_table_also_from_a_file(party_model, party_corpus, tmp_path):
    table = tv.track(party_model, party_corpus, "bank", SEA, TRADE, by="party")
    table.to_csv(tmp_path / "t.csv")
    for source in (table, table.loc["bank"], pd.read_csv(tmp_path / "t.csv")):
        ax = tv.plot.track(source)
        lines = {line.get_label(): line for line in ax.lines}
        np.testing.assert_allclose(lines["Blue - Red"].get_ydata(), table.loc["bank", "Blue - Red"].value)
        assert lines["Red"].get_xdata().tolist() == party_corpus.periods
        corners = ax.collections[0].get_paths()[0].vertices[:, 1]
        assert corners.min() == pytest.approx(table.loc["bank", "Blue"].low.min())
    with pytest.raises(TypeError, match=r"must come from timevec\.track"):
        tv.plot.track(party_model.most_changed())


def test_the_similarity_plot_has_bands_given_the_corpus(party_model, party_corpus):
    assert not tv.plot.similarity(party_model, "mouse", FARM).collections
    ax = tv.plot.similarity(party_model, "mouse", FARM, corpus=party_corpus)
    expected = tv.track(party_model, party_corpus, "mouse", FARM[0])
    np.testing.assert_allclose(ax.lines[0].get_ydata(), expected.value, atol=1e-6)
    assert ax.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(expected.high.max(), abs=1e-6)
    finer = tv.plot.similarity(party_model, "mouse", FARM, corpus=party_corpus.with_period(1))
    np.testing.assert_allclose(finer.lines[0].get_ydata(), expected.value, atol=0.03)


def test_the_command(command, party_model, party_corpus):
    line = "track m.model bank --towards seaa seab --away tradea tradeb --by party --corpus texts.csv"
    expected = tv.track(party_model, party_corpus, "bank", SEA, TRADE, by="party")
    np.testing.assert_allclose([row["value"] for row in json.loads(command(f"{line} --json").out)], expected.value)
    command(f"{line} --period 20 -o t.csv --plot t.svg")
    assert pd.read_csv("t.csv").period.unique().tolist() == [1960, 1980]
    command("plot m.model mouse --corpus texts.csv -o bands.svg")
    assert all("90% band" in Path(name).read_text() for name in ("t.svg", "bands.svg"))
    assert "--towards" in command("track m.model bank --corpus texts.csv", status=1).err


def test_the_plot_pairs_groups_with_their_gaps_and_leaves_out_empty_lines(party_model, speeches, read):
    corpus = read(speeches.assign(third=np.where(speeches.index == 0, "none", np.resize(list("abc"), len(speeches)))))
    table = tv.track(party_model, corpus, "bank", SEA, by="third", min_count=10)
    lines = {line.get_label(): line for line in tv.plot.track(table).lines}
    assert "none" not in lines and "none - rest" not in lines
    for name in "abc":
        own, gap = lines[name], lines[f"{name} - rest"]
        assert own.get_color() == gap.get_color() and own.get_linestyle() != gap.get_linestyle()
    with pytest.raises(ValueError, match="fewer words or groups"):
        tv.plot.track(tv.track(party_model, corpus, party_model.words[:4], SEA, by="third", min_count=10))


def test_the_command_reads_texts_from_outside_the_models_periods(command, speeches, read):
    speeches.assign(date=speeches.date.str.replace("^199", "201", regex=True)).to_csv("later.csv", index=False)
    read(speeches).save("saved.corpus")
    for options, periods in {
        "later.csv": [1960, 1970, 1980, 2010],
        "later.csv --period 20": [1960, 1980, 2000],
        "saved.corpus --period 20": [1960, 1980],
    }.items():
        rows = json.loads(command(f"track m.model bank --towards seaa --json --corpus {options}").out)
        assert [row["period"] for row in rows] == periods
