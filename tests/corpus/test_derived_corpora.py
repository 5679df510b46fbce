"""Corpora made from others are those that reading the same documents would give."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpus_checks import assert_consistent, assert_same, seeded
from gensim.models.phrases import Phrases
from hypothesis import given, settings
from hypothesis import strategies as st

from timevec import Corpus, Timeline, Tokenizer
from timevec.corpus import spool, storage, summary
from timevec.support import array_file

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["1990-01-05", "1990-03-01T10:00", "1994-12-31", "2003-06-06"]),
        st.sampled_from(["The café shut.  It was late.", "Yes", "No, no! The end", [["A", "b"], ["yes"]]]),
        st.sampled_from(["x", "y", 7]),
        st.integers(1, 2),
        st.fixed_dictionaries({"author": st.sampled_from(["Eliot", "Sand"]), "age": st.none() | st.integers(0, 2)}),
    ),
    min_size=1,
    max_size=8,
)
ITEMS = [
    (1990, "A secret plan.", {"author": "Hidden"}),
    (2001, "The cat sat. It slept.", {"author": "Eliot"}),
    (1991, "A dog.", {"author": "Sand"}),
]
few = settings(seeded, max_examples=30)


def texts(corpus):
    documents = [corpus.document_text(i) for i in range(len(corpus.documents))]
    return documents, [corpus.sentence_text(i) for i in range(len(corpus.sentence_starts) - 1)]


def assert_alike(one, other):
    assert_same(one, other)
    assert texts(one) == texts(other)
    pd.testing.assert_frame_equal(one.documents, other.documents, check_like=True)


def reloaded(corpus, folder):
    corpus.save(folder / "saved.corpus")
    return Corpus.load(folder / "saved.corpus")


@few
@given(ROWS, st.data())
def test_selecting_is_reading_fewer_documents(tmp_path, rows, data):
    rows = sorted(rows, key=lambda row: row[0][:4])
    mask = data.draw(st.lists(st.booleans(), min_size=len(rows), max_size=len(rows)).filter(any))
    chosen, expected = Corpus(rows).select(mask), Corpus(row for row, keep in zip(rows, mask, strict=True) if keep)
    assert_alike(chosen, expected)
    assert_alike(reloaded(chosen, tmp_path), expected)


@few
@given(ROWS, st.sampled_from([None, 10, "month", "week", [(1980, 1989), (1990, 2010)]]))
def test_other_periods_are_those_of_reading_again(tmp_path, rows, period):
    recut, expected = reloaded(Corpus(rows, period=5), tmp_path).with_period(period), Corpus(rows, period)
    assert_alike(recut, expected)
    assert recut.rules == expected.rules


@pytest.mark.filterwarnings("ignore:there is no telling")
@few
@given(st.lists(ROWS, min_size=1, max_size=3))
def test_joining_is_reading_all_the_documents(tmp_path, monkeypatch, parts):
    monkeypatch.setattr(spool, "CHUNK", 3)
    joined = Corpus.concat(Corpus(rows, period=10) for rows in parts)
    assert_alike(reloaded(joined, tmp_path), Corpus([row for rows in parts for row in rows], period=10))


def test_a_saved_selection_holds_nothing_of_the_other_documents(tmp_path):
    corpus = Corpus(ITEMS)
    by_length = corpus.documents.sort_values("tokens")
    assert reloaded(corpus.select(by_length.author != "Hidden"), tmp_path).documents.id.tolist() == [2, 1]
    saved = (tmp_path / "saved.corpus").read_bytes()
    assert b"secret" not in saved and b"Hidden" not in saved


@pytest.mark.parametrize(
    ("mask", "message"), [([0, 1, 2], "mask must"), ([True], "mask must"), ([False] * 3, "no doc")]
)
def test_bad_masks(mask, message):
    with pytest.raises(ValueError, match=message):
        Corpus(ITEMS).select(mask)


def test_a_mask_from_the_input_table_is_refused():
    table = pd.DataFrame({"year": [2000, 1990], "text": ["late", "early"]})
    with pytest.raises(ValueError, match=r"must come from corpus\.documents"):
        Corpus.from_table(table).select(table.year > 1995)


@pytest.mark.parametrize("dtype", [object, "boolean", "bool[pyarrow]"])
def test_a_missing_value_in_any_mask_is_false(dtype):
    corpus = Corpus([(1990, "a"), (1991, "b"), (1992, "c")])
    mask = pd.Series([None, True, False], corpus.documents.index, dtype)
    for form in (mask, mask[::-1], mask.array, mask.tolist()):
        assert corpus.select(form).words == ["b"]


def test_times_are_read_again_as_they_were_written(tmp_path):
    day_first = Corpus([("01/02/2024", "a"), ("25/03/2024", "b")])
    month_first = Corpus([("01/02/2024", "c"), ("04/25/2024", "d")])
    unix = reloaded(Corpus([(1_715_000_000, "e")], time_format="unix"), tmp_path)
    joined = Corpus.concat([day_first, month_first, unix]).with_period("month")
    assert [next(joined.sentences(period)) for period in joined.periods] == [["c"], ["a"], ["b"], ["d"], ["e"]]
    assert unix.documents.time.tolist() == [pd.Timestamp("2024-05-06")]
    unclear = Corpus([("01/02/2024", "a")])
    with pytest.raises(ValueError, match="time_format="):
        unclear.with_period("month")
    assert unclear.with_period("month", time_format="%d/%m/%Y").periods == [pd.Period("2024-02")]
    with pytest.raises(ValueError, match="1990 does not fit in one period"):
        Corpus(ITEMS).with_period("month")
    assert Corpus(ITEMS).with_period([(1990, 1999)]).skipped == {"documents outside the spans of period=": 1}


def test_default_ids_stay_apart_and_columns_are_matched_by_name(tmp_path):
    first, second = Corpus(ITEMS, period=100), Corpus([(2002, "B.", {"Author": "Eliot", "n": 1})], 100, keep_text=False)
    joined = Corpus.concat([first, second])
    assert joined.documents.id.tolist() == [0, 2, 1, 3]
    assert joined.documents.n.isna().tolist() == [True, True, True, False]
    assert pd.factorize(joined.codes_of("author"))[0].tolist() == [0, 1, 2, 2]
    assert texts(joined)[1] == ["A secret plan.", "A dog.", "The cat sat.", "It slept.", "b"]
    (tmp_path / "1990.txt").write_text("Words.")
    assert Corpus.concat([Corpus.from_folder(tmp_path)] * 2).codes_of("id").tolist() == [0, 1]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: Corpus(ITEMS, tokenizer=Tokenizer(lowercase=False)), "lowercase=True.*lowercase=False"),
        (lambda: Corpus(ITEMS, tokenizer=str.split), "by str.split"),
        (lambda: Corpus(ITEMS, phrases=["the cat"]), "different phrases="),
        (lambda: Corpus(ITEMS, period=10), "overlap, 1990 and 1990-1999.*with_period"),
        (lambda: Corpus({"early": ["A cat."]}), "plain labels"),
    ],
)
def test_corpora_that_would_differ_by_their_reading_are_not_joined(other, message):
    with pytest.raises(ValueError, match=message):
        Corpus.concat([Corpus(ITEMS), other()])


def test_saved_rules_split_new_text_in_the_same_way(tmp_path):
    learnt = Phrases([["The", "cat"]] * 9, min_count=1, threshold=0.01)
    for phrases in (iter(["The cat"]), learnt):
        corpus = Corpus(ITEMS, 10, tokenizer=Tokenizer(lowercase=False, abbreviations=["sat."]), phrases=phrases)
        rules = reloaded(corpus, tmp_path).rules
        assert rules == corpus.rules and rules.period == 10
        assert list(Corpus([(1, "The cat sat. Down")], **rules.options()).sentences()) == [["The_cat", "sat", "Down"]]
    for corpus in (Corpus(ITEMS, tokenizer=str.split), Corpus([(1, ["a"])])):
        with pytest.raises(ValueError, match="tokenizer="):
            reloaded(corpus, tmp_path).rules.options()


def test_regrouped_documents_keep_all_that_is_known_of_them(tmp_path):
    corpus = reloaded(Corpus(ITEMS).regroup([2, 0, 2], [1, 1, 0], Timeline.from_keys("ab")), tmp_path)
    assert_consistent(corpus)
    assert corpus.documents.to_numpy().tolist() == [
        [1, 2001, "a", 5, "Eliot"],
        [1, 2001, "b", 5, "Eliot"],
        [0, 1990, "b", 3, "Hidden"],
    ]
    assert texts(corpus)[1] == ["The cat sat.", "It slept."] * 2 + ["A secret plan."]
    with pytest.raises(ValueError, match="documents must be from 0 to 2"):
        corpus.regroup([3], [0], corpus.timeline)


def test_other_tokens_keep_the_columns_but_not_the_text(tmp_path):
    corpus = Corpus(ITEMS)
    changed = reloaded(corpus.with_tokens([0, 1, 1], [0, 1, 1, 2, 3], ["x", "y"]), tmp_path)
    assert changed.documents.author.tolist() == ["Hidden", "Eliot"]
    assert texts(changed)[0] == ["x", "y\ny"]
    assert_same(corpus.with_tokens(corpus.tokens), corpus)


def test_ngrams_are_added_up_in_longer_periods(tmp_path):
    lines = [
        f"{words}\t{year}\t{year % 7 + 1}\t1\n" for year in range(1985, 1996) for words in ("a b", f"c x{year % 2}")
    ]
    (tmp_path / "2grams").write_text("".join(lines))
    yearly, decades = (Corpus.from_ngrams(tmp_path / "2grams", period) for period in (None, 10))
    assert_same(yearly.with_period(10), decades)
    odd = yearly.documents.time % 2 == 1
    assert_same(Corpus.concat([yearly.select(odd).with_period(10), yearly.select(~odd).with_period(10)]), decades)
    with pytest.raises(ValueError, match="dated only by their periods"):
        decades.with_period(5)
    with pytest.raises(ValueError, match="n-grams and running text"):
        Corpus.concat([yearly, Corpus(ITEMS)])


def test_a_corpus_of_format_1_does_all_this_too():
    corpus = Corpus.load(RELEASED / "text.corpus")
    assert corpus.rules is None and corpus.columns == []
    yearly = corpus.with_period(1)
    assert yearly.periods == list(range(1900, 1940))
    assert_alike(yearly.with_period(10), corpus)
    early = corpus.documents.period < 1920
    assert_alike(Corpus.concat([corpus.select(early), corpus.select(~early)]), corpus)
    with pytest.warns(UserWarning, match="no telling"):
        assert Corpus.concat([corpus, Corpus(ITEMS, period=10)]).columns == ["author"]
    assert Corpus.load(RELEASED / "ngrams.corpus").with_period(20).periods == [1900, 1920]


@pytest.mark.parametrize(("ids", "codes"), [("a a b", [0, 0, 1]), ("nan nan b", [0, 1, 2]), ("a b c", [0, 1, 2])])
def test_ids_of_format_1_are_shared_if_they_repeat(ids, codes, tmp_path):
    reloaded(Corpus((year, "a", f"{year}") for year in (1, 2, 3)), tmp_path)
    metadata, arrays = array_file.read(tmp_path / "saved.corpus", "corpus", storage.VERSION)
    old = {name: array for name, array in arrays.items() if not name.endswith(("_positions", "_given", "rules"))}
    old["ids"] = np.frombuffer("".join(f"'{id}" for id in ids.split()).encode(), np.uint8)
    old["ids_starts"] = np.cumsum([0, *(len(id) + 1 for id in ids.split())])
    del metadata["columns"]
    array_file.write(tmp_path / "old.corpus", "corpus", 1, metadata, old)
    corpus = Corpus.load(tmp_path / "old.corpus")
    assert pd.factorize(corpus.codes_of("id"))[0].tolist() == codes
    assert corpus.has_ids == (ids == "a a b")


@few
@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(4, 8), st.integers(1, 2)), min_size=1))
def test_the_repeated_share_is_that_of_plain_counting(monkeypatch, rows):
    monkeypatch.setattr(spool, "CHUNK", 3)
    corpus = Corpus((1, [word] * size, None, count) for word, size, count in rows)
    long = [(word, size) for word, size, count in rows for _ in range(count) if size >= 6]
    copied = sum(size for _, size in long) - sum(size for _, size in set(long))
    assert summary.repeated_share(corpus) == pytest.approx(copied / corpus.period_tokens.sum())


def test_the_summary_tells_of_copies_and_of_a_group_that_dominates():
    sentence = "One two three four five six."
    rows = [(1990, sentence, "<b>\x1b"), (1990, sentence, "<b>\x1b"), (1991, "a b c d e", "x"), (1991, "a b c", "y")]
    corpus = Corpus(
        (*row[:2], {"paper": row[2]}) for row in [*rows, (1992, "a b c d e f g", "x"), (1992, "f " * 13, None)]
    )
    assert repr(corpus).splitlines()[-2:] == [
        "Repeated text: 15.0% of the tokens are in copies of sentences of 6 words or more",
        "One paper dominates 2 of 3 periods: <b>\ufffd has 100% of 1990; x has 62% of 1991",
    ]
    assert "&lt;b&gt;\ufffd has 100%" in corpus._repr_html_()


SHUFFLED = [(1995, "Its mill, my mill."), (1991, "The old mill."), (2003, "A mill"), (1993, "No mill at all.")]


def test_a_mask_from_a_corpus_in_another_order_is_refused(tmp_path):
    corpus = Corpus((*item, {"party": party}) for item, party in zip(SHUFFLED, "RDDR", strict=True))
    table = corpus.documents
    masks = [table.party == "R", table.party.isin(["R"]), table.eval("party == 'R'"), ~table.party.str.contains("D")]
    for mask in [*masks, (table.party == "R") & (table.tokens > 0), table.sort_values("party").party == "R"]:
        with pytest.raises(ValueError, match="of this very corpus"):
            corpus.with_period(10).select(mask)
        for same_order in (reloaded(corpus, tmp_path), corpus.with_period(2)):
            assert same_order.select(mask).documents.party.tolist() == ["R", "R"]
    with pytest.raises(ValueError, match="of this very corpus"):
        corpus.select(masks[0]).select(corpus.select(~masks[0]).documents.tokens > 2)


def test_a_use_has_one_number_in_every_corpus_of_one_reading(tmp_path):
    corpus = Corpus(SHUFFLED)
    lefts = corpus.concordance("mill").left.to_dict()
    assert lefts == {1: "Its", 3: "Its mill, my", 6: "The old", 8: "A", 10: "No"}
    for other in (Corpus(SHUFFLED, 10), corpus.with_period(10), reloaded(corpus.with_period(100), tmp_path)):
        assert other.concordance("mill").left.to_dict() == lefts
    some = corpus.select(corpus.documents.time != 1991)
    rejoined = Corpus.concat([some, corpus.select(corpus.documents.time == 1991)])
    assert rejoined.concordance("mill").left.to_dict() == lefts
    for other in (some, reloaded(some, tmp_path).with_period(10)):
        assert other.concordance("mill").left.to_dict() == {use: left for use, left in lefts.items() if use != 6}


@pytest.mark.parametrize("ids", [[0, 1, 2], ["1", "2", "3"], [0, 0, 1]])
def test_tables_that_each_number_their_rows_share_no_witness(ids):
    first, second = (Corpus.from_table({"id": ids, "year": year, "text": "A mill."}, id="id") for year in (1990, 2000))
    with pytest.warns(UserWarning, match="numbers its ids afresh"):
        codes = Corpus.concat([first, second]).codes_of("id")
    assert len(set(codes)) == 2 * len(set(ids)) and set(codes[:3]).isdisjoint(codes[3:])


@pytest.mark.filterwarnings("error")
def test_the_parts_of_one_table_still_share_their_ids():
    corpus = Corpus((year, "A mill.", id) for year in (1990, 2000) for id in (0, 1))
    early = corpus.documents.time < 2000
    assert Corpus.concat([corpus.select(early), corpus.select(~early)]).codes_of("id").tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [("1.1 1.10 2", ["1.1", "1.10", "2"]), ("1,20 1,2 1", ["1,20", "1,2", "1"]), ("1.10 2.0 2", [1.1, 2, 2])],
)
def test_kept_values_that_differ_stay_apart(tmp_path, cells, expected):
    (tmp_path / "a.csv").write_text("year;text;scene\n" + "".join(f"1990;a;{cell}\n" for cell in cells.split()))
    assert Corpus.from_table(tmp_path / "a.csv", keep="scene").documents.scene.tolist() == expected
