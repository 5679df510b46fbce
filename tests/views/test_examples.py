import re

import pytest

import timevec as tv


def test_examples_are_real_sentences_from_each_side_with_their_source(farm_model, farm_corpus, texts):
    table = tv.examples(farm_model, farm_corpus, "mouse")
    assert list(table.index) == [(side, rank) for side in ("before", "after") for rank in (1, 2, 3)]
    assert table["document"].is_unique
    for (side, _), example in table.iterrows():
        source = texts.set_index("name").loc[example.document]
        assert example.sentence in source.text
        assert "mouse" in example.sentence
        assert (example.time, example.period) == (source.date, int(source.date[:3] + "0"))
        assert example.document.startswith("farm" if side == "before" else "office")


@pytest.mark.parametrize("query", ["mous*", ["mouse", "mo*se"]])
def test_a_pattern_is_divided_at_its_own_change(farm_model, farm_corpus, query):
    table = tv.examples(farm_model, farm_corpus, query)
    assert table["sentence"].str.contains("mouse").all()
    documents = table["document"].str.partition("-")[0]
    assert (set(documents["before"]), set(documents["after"])) == ({"farm"}, {"office"})


@pytest.mark.parametrize("span", [(1965, 2021), (1965, None), (None, 2021)])
def test_a_pattern_takes_a_span_as_a_word_does(farm_model, farm_corpus, span):
    pattern, word = (tv.examples(farm_model, farm_corpus, query, *span)["period"] for query in ("mous*", "mouse"))
    assert pattern.equals(word)


def test_typical_uses_win_where_both_senses_occur_on_both_sides(farm_model, farm_corpus):
    documents = tv.examples(farm_model, farm_corpus, "web", topn=8)["document"].str.partition("-")[0]
    assert (set(documents["before"]), set(documents["after"])) == ({"farm"}, {"sea"})


def test_start_and_end_choose_the_periods(farm_model, farm_corpus):
    periods = tv.examples(farm_model, farm_corpus, "mouse", 1965, 2021)["period"]
    assert (set(periods["before"]), set(periods["after"])) == ({1960}, {2020})


def test_a_finer_corpus_serves_and_a_coarser_one_is_refused(farm_model, farm_corpus, texts):
    yearly = tv.Corpus.from_table(texts, time="date", id="name")
    assert tv.examples(farm_model, yearly, "mouse").equals(tv.examples(farm_model, farm_corpus, "mouse"))
    with pytest.raises(ValueError, match="read the corpus with the period="):
        tv.examples(farm_model, tv.Corpus.from_table(texts, time="date", period=50), "mouse")


def test_a_corpus_that_lacks_a_period_is_refused_unless_that_period_is_not_quoted(farm_model, texts, run):
    texts[texts["date"] < "1990"].to_csv("part.csv", index=False)
    part = tv.Corpus.from_table("part.csv", time="date", period=10)
    missing = "no text in 2 of the model's periods (1990-1999, 2020-2029)"
    for show in (lambda: tv.examples(farm_model, part, "mouse"), lambda: tv.report(farm_model, "page.html", part)):
        with pytest.raises(ValueError, match=re.escape(missing)):
            show()
    for command in ("word farm.model mouse", "report farm.model -o page.html"):
        assert missing in run(f"{command} --corpus part.csv", status=1).err
    assert set(tv.examples(farm_model, part, "mouse", 1950, 1980)["period"]) == {1950, 1980}
    with pytest.raises(ValueError, match=r"periods \(2020-2029\)"):
        tv.examples(farm_model, part, "mouse", start=1950)


def silence(model):
    return [(period, "Nothing here.") for period in model.periods]


def test_few_uses_give_few_examples_and_none_is_an_error(farm_model):
    corpus = tv.Corpus([(1950, "A mouse, a mouse!"), *silence(farm_model)], period=10)
    assert list(tv.examples(farm_model, corpus, "mouse")["sentence"]) == ["A mouse, a mouse!"]
    with pytest.raises(ValueError, match="never uses 'web'"):
        tv.examples(farm_model, corpus, "web")


def test_a_text_that_was_never_split_is_quoted_around_the_use(farm_model):
    corpus = tv.Corpus([(1950, ["cat"] * 500 + ["mouse"] + ["owl"] * 3), *silence(farm_model)], period=10)
    assert list(tv.examples(farm_model, corpus, "mouse")["sentence"]) == ["…" + "cat " * 20 + "mouse owl owl owl"]


def test_a_column_title_of_common_words_is_given_its_share(farm_model, topics):
    titles = [
        f"The the mouse: {first} {second}" for first in sorted(topics["sea"]) for second in ("cat", "owl", "desk")
    ]
    texts = [(1950, text) for text in [*titles, *["Barn mouse trap"] * 2]]
    example = tv.examples(farm_model, tv.Corpus(texts + silence(farm_model), period=10), "mouse").iloc[0]
    assert example.sentence.startswith("The the mouse")
    assert example.share == pytest.approx(30 / 32)
