import csv
import io
import json

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import timevec as tv
from timevec.cli import main

mpl.use("agg")


@pytest.fixture
def command(capsys, monkeypatch, tmp_path, sense_model, sense_corpus):
    monkeypatch.chdir(tmp_path)
    sense_model.save("my.model")
    sense_corpus.save("my.corpus")

    def run(line, status=0):
        found, printed = main(line.split()), capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run


def test_the_plot_draws_each_share_in_its_band(sense_model, sense_corpus):
    senses = tv.senses(sense_model, sense_corpus, "mouse", seeds={"_old": ["cat"], r"$\frac{$": ["desk"]})
    ax = tv.plot.senses(senses)
    ax.figure.canvas.draw()
    pyplot.close(ax.figure)
    np.testing.assert_allclose(np.transpose([line.get_ydata() for line in ax.lines]), senses.shares)
    assert {*senses.low["_old"], *senses.high["_old"]} == set(ax.collections[0].get_paths()[0].vertices[:, 1])
    assert [text.get_text().split(":")[0] for text in ax.get_legend().get_texts()] == ["_old", r"$\frac{$"]
    assert len({(line.get_linestyle(), line.get_marker()) for line in ax.lines}) == 2


def test_the_plot_counts_the_uses_and_has_no_point_where_there_are_none(sense_model, sense_corpus):
    ax = tv.plot.senses(tv.senses(sense_model, sense_corpus, "oat"))
    pyplot.close(ax.figure)
    assert [bar.get_height() for bar in ax.child_axes[0].patches] == [40, 40, 0, 40]
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), [1, 1, np.nan, 1])


def test_the_displays_keep_the_users_text_as_text(sense_model, sense_corpus):
    senses = tv.senses(sense_model, sense_corpus, "mouse", seeds={"<script>": ["cat"], "\x1b[2J": ["desk"]})
    page = senses._repr_html_()
    assert "<script>" not in page
    assert all(
        part in page for part in ("&lt;script&gt;", senses.labels.iloc[0], senses.examples(1)["sentence"].iloc[1])
    )
    assert "\x1b" not in repr(senses)


def test_no_table_prints_a_control_code(sense_texts, model_of):
    codes = "\x1b[2J\x9b\x07"
    texts = sense_texts.assign(text=sense_texts["text"].str.replace("The", codes), **{"id": codes, codes: codes})
    corpus = tv.Corpus.from_table(texts, period=10, id="id", keep=[codes], tokenizer=str.split)
    model = model_of(corpus)
    senses = tv.senses(model, corpus, "mouse", seeds={codes: ["cat"], "new": ["desk"]})
    tables = corpus.concordance("mouse"), tv.examples(model, corpus, "mouse"), senses.uses, senses.shares
    for table in (*tables, senses.first_uses(), senses.examples(), senses.summary()):
        printed = table.to_string()
        assert r"\x1b[2J" in printed
        assert printed.replace("\n", "").isprintable()


def test_the_senses_command_does_not_take_a_kept_column_for_its_own(command, sense_texts):
    tv.Corpus.from_table(sense_texts.assign(share="public"), period=10, keep=["share"]).save("my.corpus")
    assert "First uses of sense 2" in command("senses my.model mouse --corpus my.corpus").out


def test_the_senses_command_prints_plots_and_writes_the_uses(command, tmp_path):
    printed = command("senses my.model mouse --corpus my.corpus --plot senses.pdf -o uses.csv").out
    assert all(part in printed for part in ("2 senses in 390 uses", "1960-1969", "10% (", "First uses of sense 2"))
    assert (tmp_path / "senses.pdf").read_bytes().startswith(b"%PDF")
    assert pd.read_csv("uses.csv")["sense"].value_counts().to_dict() == {1: 250, 2: 140}


def test_the_senses_command_takes_seeds_and_a_table_of_labelled_uses(command):
    result = json.loads(command("senses my.model mouse --corpus my.corpus --seeds pc=desk,cable pet=cat --json").out)
    shares = [row["share"] for row in result["shares"] if row["sense"] == "pc"]
    np.testing.assert_allclose(shares, [0, 0.1, 0.5, 0.8], atol=0.01)

    command("concordance my.corpus mouse --sample 20 -o sample.csv")
    sample = pd.read_csv("sample.csv")
    sample.assign(sense=sample["topic"][2:]).to_csv("sample.csv", index=False, sep=";")
    printed = command("senses my.model mouse --corpus my.corpus --labelled sample.csv").out
    assert "office (36%)" in printed


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_sample_to_check_survives_a_spreadsheet(command, encoding, separator):
    line = "senses my.model mouse --corpus my.corpus"
    assert "needs a file" in command(f"{line} --to-check 60", 1).err
    command(f"{line} --to-check 60 -o sample.csv")
    sample = pd.read_csv("sample.csv").sort_values("left")
    sample = sample.assign(
        checked=sample["topic"].map({"farm": "1.0", "office": "Écran "}), use=sample["use"].map("{:,}".format)
    )
    sample.to_csv("sample.csv", index=False, sep=separator, decimal=",", encoding=encoding)
    line += " --checked sample.csv --names 1==pet 2=écran --by topic"
    assert "the 60 drawn at random" in command(f"{line} -o uses.csv").out
    assert set(pd.read_csv("uses.csv")["sense"]) == {"'=pet", "écran"}
    result = json.loads(command(f"{line} --json").out)
    assert result["rising"] == "écran"
    assert [round(row["share"]) for row in result["shares_by"]] == [1, 0, 0, 1]


def test_labels_from_the_concordance_stay_on_their_sentences_in_other_periods(command, sense_texts):
    sense_texts.to_csv("texts.csv", index=False)
    command("concordance texts.csv mouse --keep topic --sample 36 -o sample.csv")
    sample = pd.read_csv("sample.csv", index_col="use")
    sample.assign(sense=["a", "b"] * 18).to_csv("sample.csv")
    command("senses my.model mouse --corpus texts.csv --labelled sample.csv -o uses.csv")
    uses = pd.read_csv("uses.csv", index_col="use").loc[sample.index]
    assert uses[["left", "right"]].equals(sample[["left", "right"]])
    assert list(uses["sense"]) == ["a", "b"] * 18


def test_the_concordance_is_csv_in_which_a_formula_stays_text(command):
    texts = {"year": [1990, 2000], "text": ["=cmd|calc Café =1+1", "No, café."], "note": ["@x", "fine"]}
    pd.DataFrame(texts).to_csv("texts.csv", index=False)
    rows = list(csv.DictReader(io.StringIO(command("concordance texts.csv café --keep note").out)))
    assert [(row["left"], row["word"], row["right"], row["note"]) for row in rows] == [
        ("'=cmd|calc", "Café", "'=1+1", "'@x"),
        ("No,", "café", ".", "fine"),
    ]
    assert "no use of 'tea'" in command("concordance texts.csv tea").err


@pytest.mark.parametrize("title", ["Mouse Tales", "Mouse Tales: the {} and the {}", "The {} {} in Country Mouse"])
def test_examples_show_a_column_title_that_has_most_of_the_uses(sense_texts, model_of, vocabularies, title):
    rng = np.random.default_rng(0)
    titles = [title.format(*rng.choice(sorted(vocabularies["sea"]), 2)) for _ in range(95)]
    others = [f"The {word} screen cable mouse button click desk printer." for word in sorted(vocabularies["law"])[:8]]
    is_kept = ~sense_texts["text"].str.contains("mouse") | (sense_texts["year"] < 1970)
    table = pd.concat([sense_texts[is_kept], pd.DataFrame({"year": 1985, "text": titles + others})])
    corpus = tv.Corpus.from_table(table, period=10)
    after = tv.examples(model_of(corpus), corpus, "mouse").loc["after"]
    assert after.loc[1, "sentence"] in titles
    assert after.loc[1, "share"] == pytest.approx(95 / 103)
    assert after["sentence"].is_unique
    assert after["sentence"].isin(titles).sum() == min(len(set(titles)), 3)


def test_a_list_of_words_has_a_date_and_a_rising_sense(command):
    found = json.loads(command("senses my.model mouse,oat --corpus my.corpus --json").out)
    assert found["rising"] == 2 and sum(row["uses"] for row in found["shares"] if row["sense"] == 2) == 510


def test_a_list_has_senses_where_it_cannot_be_dated(sense_corpus, model_of):
    senses = tv.senses(model_of(sense_corpus, control="genre"), sense_corpus, ["mouse", "oat"], groups="writer")
    assert len(senses.labels) == 2 and senses.rising is None


def test_a_list_is_dated_with_the_groups_that_are_given(sense_corpus, model_of):
    assert (
        tv.senses(model_of(sense_corpus, groups="author"), sense_corpus, ["mouse", "oat"], groups="writer").rising == 2
    )


def test_the_command_spells_a_missing_column_as_its_option(command):
    assert "--keep 'author'" in command("senses my.model mouse --corpus my.corpus --groups author", status=1).err
