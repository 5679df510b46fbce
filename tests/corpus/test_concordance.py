import re

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.corpus.alignment import token_spans

TABLE = pd.DataFrame(
    {
        "date": ["1991-05-02", "1950-01-09", "1958-07-04"],
        "text": [
            "The Soviet\nUnion fell. A well-known union (the UNION) is known.",
            "Our Union is strong! In 1950 the govern-\nment of the Soviet Union met the government.",
            "Smith’s union cost $1,200.",
        ],
        "name": ["c", "a", "b"],
        "word": ["x", "y", None],
    }
)


def read(**options):
    return tv.Corpus.from_table(TABLE, time="date", id="name", period=10, **options)


def lines(table):
    return [f"{use.left}[{use.word}]{use.right}" for use in table.itertuples()]


def test_every_use_comes_in_order_as_written_with_its_source():
    table = read(keep=["word"]).concordance("union")
    assert list(table.columns) == ["left", "word", "right", "time", "period", "document", "word_column"]
    assert lines(table) == [
        "Our[Union]is strong!",
        "In 1950 the govern- ment of the Soviet[Union]met the government.",
        "Smith’s[union]cost $1,200.",
        "The Soviet[Union]fell.",
        "A well-known[union](the UNION) is known.",
        "A well-known union (the[UNION]) is known.",
    ]
    assert list(table["document"]) == list("aabccc")
    assert table.loc[table.index[0], ["time", "period", "word_column"]].tolist() == [
        pd.Timestamp("1950-01-09"),
        1950,
        "y",
    ]


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ("government", ["govern- ment", "government"]),
        ("known", ["known"]),
        ("<number>", ["1950", "1,200"]),
        ("'s", ["’s"]),
        ("Smith's Union", ["Smith’s union"]),
        ("the Soviet Union", ["the Soviet Union", "The Soviet Union"]),
        (["union is"], ["Union is", "UNION) is"]),
        ("fell a", []),
        ("unheard", []),
    ],
)
def test_words_and_phrases_are_found_however_they_are_written(query, written):
    assert list(read().concordance(query)["word"]) == written


def test_a_joined_phrase_is_found_by_either_spelling():
    corpus = read(phrases=["soviet union"])
    assert lines(corpus.concordance("soviet_union"))[1] == "The[Soviet Union]fell."
    assert list(corpus.concordance("Soviet Union fell")["word"]) == ["Soviet Union fell"]
    assert lines(corpus.concordance("met")) == ["In 1950 the govern- ment of the Soviet Union[met]the government."]


def test_a_span_goes_by_each_documents_own_time_and_uses_keep_their_numbers():
    corpus = read()
    numbers = list(corpus.concordance("union").index)
    assert list(corpus.concordance("union", 1955, "1991-05-01").index) == [numbers[2]]
    assert list(corpus.concordance("union", end=1958).index) == numbers[:3]
    sample = corpus.concordance("union", start=1951, sample=2)
    assert len(sample) == 2
    assert sample.equals(corpus.concordance("union").loc[sample.index])
    labelled = tv.Corpus({"old": ["a b"], "middle": ["a c"], "new": ["a d"]})
    assert list(labelled.concordance("a", "middle")["right"]) == ["c", "d"]


def test_the_window_limits_the_context():
    assert lines(read().concordance("met", window=2)) == ["Soviet Union[met]the government."]
    assert lines(read().concordance("met", window=0)) == ["[met]"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("1950",), "cannot tell '1950'"), ((" ",), "must be a word"), (("union", 1990, 1950), "times in order")],
)
def test_what_cannot_be_answered_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        read().concordance(*arguments)


def test_a_lemmatiser_that_drops_words_and_splits_sentences():
    lemmas = {"mice": "mouse", "ran": "run", "went": "go", "running": "run"}

    def lemmatise(text):
        sentences = (re.findall(r"\w+", sentence.lower()) for sentence in text.split(". "))
        return [[lemmas.get(word, word) for word in words if word != "the"] for words in sentences]

    corpus = tv.Corpus([(1900, "The mice ran home. The cat went running. A mouse hid.")], tokenizer=lemmatise)
    assert lines(corpus.concordance("mouse", window=1)) == ["The[mice]ran", "A[mouse]hid."]
    assert list(corpus.concordance("run")["word"]) == ["ran", "running"]
    assert list(corpus.concordance("go")["word"]) == ["went"]


def test_a_script_without_spaces():
    corpus = tv.Corpus([(1900, "中国人爱中国。")], tokenizer=lambda text: ["中国人", "爱", "中国", "。"])
    assert lines(corpus.concordance("中国")) == ["中国人爱[中国]。"]


def test_tokens_stand_in_where_no_text_was_kept():
    assert lines(read(keep_text=False).concordance("strong")) == ["our union is[strong]"]
    assert lines(tv.Corpus([(1900, ["A", "b_c", "A"])]).concordance("A")) == ["[A]b_c A", "A b_c[A]"]


def test_ngrams_come_with_their_counts_and_are_sampled_by_them(tmp_path):
    (tmp_path / "grams.tsv").write_text("a gay party\t1900\t9000\t1\ngay rights now\t1990\t1\t1\n")
    corpus = tv.Corpus.from_ngrams(tmp_path / "grams.tsv", progress=False)
    table = corpus.concordance("gay")
    assert (lines(table), list(table["count"]), list(table["time"])) == (
        ["a[gay]party", "[gay]rights now"],
        [9000, 1],
        [1900, 1990],
    )
    assert {corpus.concordance("gay", sample=1, seed=seed).index[0] for seed in range(10)} == {table.index[0]}


def test_a_long_text_is_aligned_to_its_end():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 6)) for _ in range(300)]
    written = [str(word) for word in rng.choice([*words, *["the"] * 100], 3000)]
    kept = [i for i, word in enumerate(written) if word != "the"]
    text = ", ".join(word.title() for word in written)
    starts = np.cumsum([0, *(len(word) + 2 for word in written)])
    assert token_spans([written[i][:5] for i in kept], text) == [(starts[i], starts[i] + 6) for i in kept]
