import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import timevec as tv

RELEASED = Path(__file__).parents[1] / "released" / "format-1"


def found(table):
    return set(table.index[table.q_value <= 0.05])


@pytest.fixture(scope="module")
def parties(party_model, party_corpus):
    return tv.compare(party_model, party_corpus, by="party")


def test_a_difference_of_use_is_found_and_not_one_of_time_or_frequency(parties, party_corpus):
    assert parties.index[0] == "bank"
    assert parties.difference.is_monotonic_decreasing
    assert "bank" in found(parties)
    assert not found(parties) & {"mouse", "drift", "anchor", "the", "of"}
    assert parties.difference[["mouse", "drift", "anchor"]].max() < parties.difference["bank"] / 10
    bank, uses = parties.loc["bank"], party_corpus.concordance("bank").party.value_counts()
    assert (bank.kind, bank.count_Blue, bank.count_Red) == ("sense", uses["Blue"], uses["Red"])
    assert [word[:3] for word in f"{bank.contexts_Blue} {bank.contexts_Red}".split()].count("sea") >= 4
    assert all(word.startswith("trade") for word in bank.contexts_Red.split())


def test_a_kept_column_of_authors_gives_the_witnesses_unless_declined(parties, party_model, party_corpus):
    assert parties.attrs["groups"] == "author"
    assert tv.compare(party_model, party_corpus, "coin").attrs["groups"] is None
    declined = tv.compare(party_model, party_corpus, "party", groups=False)
    assert declined.attrs["groups"] is None
    assert "bank" in found(declined)


def test_time_would_be_taken_for_party_in_one_long_period(party_model, party_corpus):
    assert "mouse" in found(tv.compare(party_model, party_corpus.with_period([(1960, 1999)]), "party", groups=False))


def test_sides_given_by_chance_do_not_differ(party_model, speeches, read):
    codes, authors = speeches.author.factorize()
    corpus = read(speeches.assign(side=np.random.default_rng(1).integers(2, size=len(authors))[codes]))
    for by, groups in [("coin", None), ("side", "author")]:
        assert not found(tv.compare(party_model, corpus, by, groups=groups))


def test_the_names_and_the_order_of_the_sides_do_not_matter(parties, party_model, party_corpus, speeches, read):
    turned = tv.compare(party_model, party_corpus, "party", between=["Red", "Blue"], workers=3)
    assert list(turned.filter(like="count")) == ["count_Red", "count_Blue"]
    pd.testing.assert_frame_equal(turned, parties, check_like=True)
    renamed = tv.compare(party_model, read(speeches.replace({"party": {"Blue": "Z", "Red": "A"}})), "party")
    pd.testing.assert_frame_equal(renamed[["difference", "q_value"]], parties[["difference", "q_value"]])
    assert renamed.count_Z.equals(parties.count_Blue)
    spans = (1960, 1975), ("1988-03", 1999)
    one, other = (tv.compare(party_model, party_corpus, between=pair) for pair in (spans, spans[::-1]))
    pd.testing.assert_frame_equal(one, other, check_like=True)
    assert one.loc["mouse", "contexts_1960-1975"].startswith("farm")


def test_a_date_inside_a_period_and_its_placebos(party_model, party_corpus):
    table = tv.compare(party_model, party_corpus, at="1985-01-01")
    assert table.index[0] == "mouse"
    assert {"mouse", "drift"} <= found(table)
    assert table.count_before["mouse"] == len(party_corpus.concordance("mouse", end=1984))
    assert table.placebo_dates["mouse"] >= 10
    assert table.placebo_rank["mouse"] == 1 < table.placebo_rank["drift"]
    elsewhere = tv.compare(party_model, party_corpus, at=1975)
    assert "mouse" in found(elsewhere)
    assert elsewhere.placebo_rank["mouse"] > 3


def test_difference_is_on_the_scale_of_change(party_corpus):
    halves = party_corpus.with_period([(1960, 1984), (1985, 1999)])
    model = tv.TimeWord2Vec(halves, vector_size=32, workers=1, progress=False)
    changes = model.most_changed(3).change
    np.testing.assert_allclose(tv.compare(model, halves, at=1985).difference[changes.index], changes, atol=0.08)


def test_control_and_groups_are_the_models_unless_turned_off(party_corpus):
    model = tv.TimeWord2Vec(party_corpus, vector_size=32, groups="author", control="party", workers=1, progress=False)
    assert "bank" not in found(tv.compare(model, party_corpus, at=1980))
    assert "bank" in found(tv.compare(model, party_corpus, at=1980, control=False, groups=False))
    assert tv.compare(model, party_corpus, "party").index[0] == "bank"
    with pytest.warns(UserWarning, match="have 1 and 1 witnesses, too few"):
        assert not found(
            tv.compare(
                model,
                party_corpus.select(party_corpus.documents.eval("(coin == 'x') == (party == 'Red')")),
                "coin",
                groups="party",
                control=False,
            )
        )


def test_more_values_than_two_and_missing_ones(party_model, speeches, read):
    wings = speeches.party.where(speeches.party == "Blue", speeches.coin).mask(speeches.index < 3)
    corpus = read(speeches.assign(wing=wings))
    with pytest.warns(UserWarning, match="3 of 400 documents have no 'wing'"):
        table = tv.compare(party_model, corpus, "wing")
    assert table.index.is_unique
    assert (table.index[0], table.group.iloc[0]) == ("bank", "Blue")
    assert table.contexts_rest["bank"].startswith("trade")
    corpus = corpus.select(corpus.documents.wing.notna())
    assert not found(tv.compare(party_model, corpus, "wing", between=("x", "y")))
    alone, joined = (tv.compare(party_model, corpus, "wing", between=each) for each in ("Blue", ["Blue", ["x", "y"]]))
    assert alone.count_rest.equals(joined["count_x+y"])


def test_values_that_are_pooled_into_sides_can_be_their_witnesses(party_model, party_corpus, speeches):
    authors = [list(own.unique()) for _, own in speeches.groupby("party").author]
    pooled, named = (
        tv.compare(party_model, party_corpus, by, between=between, groups="author")
        for by, between in [("author", authors), ("party", None)]
    )
    assert pooled.q_value.equals(named.q_value)
    assert list(pooled.filter(like="count")) == [f"count_{own[0]}+{len(own) - 1} more" for own in authors]


def test_text_that_cannot_be_compared_is_reported(party_model, speeches, read):
    early_blues = read(speeches[(speeches.party == "Blue") | (speeches.date >= "1970")])
    with pytest.warns(UserWarning, match=r"no counterpart is left out: \d\d% of Blue$"):
        assert tv.compare(party_model, early_blues, "party").index[0] == "bank"
    with pytest.raises(ValueError, match="none has documents of both; use longer periods"):
        tv.compare(party_model, read(speeches.assign(late=speeches.date >= "1980")), "late")
    with pytest.warns(UserWarning, match="10 documents are dated too roughly"):
        tv.compare(party_model, read(speeches.assign(date=speeches.date.str[:4])), at="1985-06-01")
    with pytest.warns(UserWarning, match="no word has 100000 uses"):
        assert tv.compare(party_model, early_blues, at=1980, min_count=100_000).empty


def test_saved_models_baselines_ngrams_and_labels(parties, party_model, party_corpus, speeches, tmp_path):
    party_model.save(tmp_path / "m")
    party_corpus.save(tmp_path / "c")
    pd.testing.assert_frame_equal(tv.compare(tv.load(tmp_path / "m"), tv.Corpus.load(tmp_path / "c"), "party"), parties)
    aligned = tv.baselines.aligned(party_corpus, vector_size=16, workers=1, progress=False)
    assert tv.compare(aligned, party_corpus, "party").index[0] == "bank"
    for year in party_corpus.periods:
        (tmp_path / f"{year}.ngrams").write_text("\n".join(" ".join(each[:5]) for each in party_corpus.sentences(year)))
    ngrams = tv.Corpus.from_ngrams(tmp_path / "*.ngrams")
    assert tv.compare(party_model, ngrams, at=1990).index[0] == "mouse"
    with pytest.raises(ValueError, match="n-grams have no documents"):
        tv.compare(party_model, ngrams, "party")
    labelled = tv.Corpus({name: list(texts) for name, texts in speeches.groupby("party").text})
    assert tv.compare(party_model, labelled, between=("Red", "Blue")).contexts_Red["bank"].startswith("trade")


@pytest.mark.filterwarnings("ignore:.*witnesses")
@pytest.mark.parametrize("name", ["default", "baseline", "thesis"])
def test_released_files_can_be_asked(name):
    model, corpus = tv.load(RELEASED / f"{name}.model"), tv.Corpus.load(RELEASED / "text.corpus")
    assert tv.compare(model, corpus, at=model.most_changed(1).when.iloc[0]).index[0] == "deck"
    neighbors = model.neighbors_over_time("deck", 1)["word"]
    line = tv.track(model, corpus, "deck", neighbors.iloc[-1], neighbors.iloc[0])
    assert line.high.iloc[0] < line.low.iloc[-1]


def test_a_shuffled_corpus_is_dated_by_its_periods(party_model, party_corpus):
    assert not found(tv.compare(party_model, tv.evaluate.shuffle_periods(party_corpus, 6, groups="id"), at=4))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "say what to compare"),
        ({"by": "party", "at": 1980}, "say what to compare"),
        ({"at": 1900}, "both sides.*first is dated 1960"),
        ({"at": "soon"}, "at must name times"),
        ({"between": ("Red", "Blue")}, "between must name times"),
        ({"between": (1960, 1970, 1980)}, "two inclusive spans"),
        ({"between": ((1960, 1980), (1980, 1999))}, "must not overlap"),
        ({"between": ((1900, 1910), (1980, 1999))}, "no document lies within 1900-1910"),
        ({"by": "party", "between": ("Red", "Red")}, "different values"),
        ({"by": "party", "control": "author"}, "within each period and 'author'"),
        ({"by": "party", "groups": "writer"}, "no column 'writer'"),
        ({"by": ["party"]}, "name of a kept column"),
    ],
)
def test_mistakes_are_named(party_model, party_corpus, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tv.compare(party_model, party_corpus, **arguments)


def test_the_plot_shows_sizes_and_contexts_as_text(parties, tmp_path):
    table = parties.rename(index={"bank": r"$\frac{$"})
    table.to_csv(tmp_path / "t.csv")
    for source in (table, pd.read_csv(tmp_path / "t.csv")):
        ax = tv.plot.compare(source, 4)
        ax.figure.canvas.draw()
        np.testing.assert_allclose([bar.get_width() for bar in ax.patches], table.difference[:4])
        assert ax.get_yticklabels()[0].get_text() == r"$\frac{$"
        assert {"Blue", "Red", parties.contexts_Red["bank"]} <= {text.get_text() for text in ax.texts}


def test_the_command(command, parties):
    printed = command("compare m.model --by party --keep author --corpus texts.csv --topn 3 --plot p.png")
    assert [line.split()[0] for line in printed.out.splitlines() if line[0] != " "] == ["word", *parties.index[:3]]
    assert f"of {len(parties)} words differ" in printed.err
    assert Path("p.png").stat().st_size > 1000
    command("compare m.model --between 1960-1975 1988-03..1999-12 --corpus texts.csv -o t.csv")
    assert pd.read_csv("t.csv")["contexts_1960-1975"][0].startswith("farm")
    (row,) = json.loads(command("compare m.model --at 1985 --words mouse --corpus texts.csv --json").out)
    assert (row["word"], row["placebo_rank"]) == ("mouse", 1)
    assert "--by a column" in command("compare m.model --corpus texts.csv", status=1).err
