import pickle
import tempfile
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
from corpus_checks import assert_consistent, assert_same, by_period, seeded, uses
from gensim.models.phrases import Phrases
from hypothesis import given
from hypothesis import strategies as st

from timevec import Corpus, Tokenizer
from timevec.corpus import spool, vocabulary
from timevec.time.periods import Timeline

PAIRS = [(2001, "The cat sat.  “The dog\nran!” It hid", "b"), (1995, "A cat.", 7), ("2003-05-06", "The end")]


def test_the_arrays_of_a_small_corpus():
    corpus = Corpus(iter(PAIRS), period=10)
    assert corpus.words == ["the", "cat", "a", "dog", "end", "hid", "it", "ran", "sat"]
    assert corpus.periods == [1990, 2000]
    assert corpus.tokens.tolist() == [2, 1, 0, 1, 8, 0, 3, 7, 6, 5, 0, 4]
    assert corpus.sentence_starts.tolist() == [0, 2, 5, 8, 10, 12]
    assert corpus.document_starts.tolist() == [0, 1, 4, 5]
    assert corpus.period_starts.tolist() == [0, 1, 3]
    assert corpus.period_tokens.tolist() == [2, 10]
    assert corpus.sentence_counts is None
    assert_same(pickle.loads(pickle.dumps(corpus)), corpus)


def test_ids_times_and_text_are_kept_as_given():
    corpus = Corpus(PAIRS, period=10)
    assert [corpus.document_id(i) for i in range(3)] == [7, "b", 2]
    assert [corpus.document_time(i) for i in range(3)] == [1995, 2001, "2003-05-06"]
    assert corpus.document_text(1) == PAIRS[0][1]
    assert [corpus.sentence_text(j) for j in (1, 2, 3)] == ["The cat sat.", "“The dog\nran!”", "It hid"]
    with pytest.raises(IndexError, match="no sentence 5"):
        corpus.sentence_text(5)


def test_without_text_the_tokens_stand_in(tmp_path):
    corpus = Corpus(PAIRS, period=10, keep_text=False)
    assert corpus.document_text(1) == "the cat sat\nthe dog ran\nit hid"
    corpus.save(tmp_path / "a")
    assert b"cat sat" not in (tmp_path / "a").read_bytes()


def test_tokens_are_used_as_they_are():
    documents = [["New York", "U.S.", "1"], [["A", "b"], [], ("c",)], np.array(["d", "e"]), (list(s) for s in ["fg"])]
    expected = [["New York", "U.S.", "1"], ["A", "b"], ["c"], ["d", "e"], ["f", "g"]]
    assert by_period(Corpus((1, document) for document in documents)) == {1: expected}


def test_a_word_from_text_and_from_tokens_is_one_word():
    assert Corpus([(1, "Cat"), (2, ["cat"])]).counts.toarray().tolist() == [[1], [1]]


def test_mappings():
    assert by_period(Corpus({"late": ["a b", ["C"]], "none": [], "early": "d"})) == {
        "late": [["a", "b"], ["C"]],
        "none": [],
        "early": [["d"]],
    }
    assert by_period(Corpus({2001: ["a"], 1985: [], 1999: ["b"], 1991: ["c"]}, period=10)) == {
        1980: [],
        1990: [["b"], ["c"]],
        2000: [["a"]],
    }


def test_own_tokenizers():
    text = "A b. C\nd"
    assert by_period(Corpus([(1, text)], tokenizer=str.split)) == {1: [["A", "b.", "C", "d"]]}
    by_line = Corpus([(1, text)], tokenizer=lambda line: iter(line.split(" ")), sentence_per_line=True)
    assert by_period(by_line) == {1: [["A", "b.", "C"], ["d"]]}
    assert by_line.sentence_text(0) == "A b. C"
    nested = Corpus([(1, text)], tokenizer=lambda text: [part.split() for part in text.split(".")])
    assert by_period(nested) == {1: [["A", "b"], ["C", "d"]]}


def test_no_sentence_is_cut():
    assert Corpus([(1, "word " * 700_000)]).sentence_starts.tolist() == [0, 700_000]


def test_vocabulary_and_counts():
    corpus = Corpus({1: ["a a a b b d"], 2: ["a b b c c c"]})
    assert corpus.vocabulary(min_count=2) == ["a", "b", "c"]
    assert corpus.vocabulary(min_count=1, min_period_count=3) == ["a", "c"]
    assert corpus.vocabulary(min_count=1, max_words=2) == ["a", "b"]
    assert corpus.rows_in(["c", "unknown", "a"]).tolist() == [2, -1, 0, -1]
    assert corpus.counts_of(["c", "unknown", "a", "c"]).tolist() == [[0, 0, 3, 0], [3, 0, 1, 3]]
    sparse = corpus.sparse_counts_of(["c", "unknown", "a", "c"])
    assert (sparse.indices.tolist(), sparse.data.tolist()) == ([2, 0, 2, 3], [3, 3, 1, 3])
    assert corpus.counts_of([]).shape == (2, 0)


def test_documents_with_no_words_are_counted_and_reported():
    with pytest.warns(UserWarning, match=r"skipped documents with no words: 3 \(item 0; item 2; item 3\)") as caught:
        corpus = Corpus([(1, "..."), (2, "a"), (3, None), (4, [])])
    assert caught[0].filename == __file__
    assert corpus.periods == [2]
    assert corpus.document_id(0) == 1
    assert "Skipped documents with no words: 3" in repr(corpus)


@pytest.mark.parametrize(
    ("documents", "error", "message"),
    [
        ([], ValueError, "the corpus is empty"),
        ({}, ValueError, "the corpus is empty"),
        ({1990: []}, ValueError, "the corpus is empty"),
        ([(1990, "!")], ValueError, "empty.*no words: 1"),
        ("speeches/", TypeError, "from_folder"),
        (pd.DataFrame({"year": [1]}), TypeError, "from_table"),
        (["a text"], TypeError, r"item 0 must be \(time, document\)"),
        ([("a text", 1990)], ValueError, "cannot read 'a text' as a time"),
        ([(1990, b"bytes")], TypeError, "decode it first"),
        ([(1990, 5)], TypeError, "item 0: expected a list of tokens"),
        ([(1990, ["a", 5])], TypeError, "a token must be a string"),
        ([(1990, [["a"], "b"])], TypeError, "it holds 'b'"),
        ([(1990, "a", "id", -1)], ValueError, "count must be a whole number"),
        ([(1990, "a " * 1001, "id", 10**15)], ValueError, "counts add up to more than"),
    ],
)
def test_bad_input(documents, error, message):
    with pytest.raises(error, match=message):
        Corpus(documents)


def test_the_limit_on_the_vocabulary_stops_the_reading(monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_WORDS", 1000)
    numbers = iter(range(10**6))
    with pytest.raises(ValueError, match="more than 1,000 distinct words"):
        Corpus((1, f"w{number}") for number in numbers)
    assert next(numbers) <= 10_000


def test_listed_phrases_join_leftmost_then_longest_within_a_sentence():
    text = "The Soviet Union’s New York Times. New York. Soviet. Union"
    corpus = Corpus(
        [(1, text)], phrases=["Soviet Union", "new york", ("new", "york", "times"), "york times", "no such"]
    )
    assert by_period(corpus) == {
        1: [["the", "soviet_union", "'s", "new_york_times"], ["new_york"], ["soviet"], ["union"]]
    }
    assert corpus.sentence_text(1) == "New York."
    assert_consistent(corpus)
    with pytest.raises(ValueError, match="two words or more"):
        Corpus([(1, text)], phrases=["soviet"])
    with pytest.warns(UserWarning, match="none of the phrases"):
        Corpus([(1, text)], phrases=["no such"])


def test_gensim_phrases_join_as_gensim_does():
    sentences = np.random.default_rng(0).choice(["a", "b", "c", "a_b", "of", "the"], (300, 8)).tolist()
    model = Phrases(sentences, min_count=2, threshold=0.004, connector_words=frozenset(["of", "the"]))
    expected = [model.freeze()[sentence] for sentence in sentences]
    assert any("_of_" in word for sentence in expected for word in sentence)
    assert list(Corpus([(1, sentences)], phrases=model).sentences()) == expected


some_tokens = st.lists(st.sampled_from(["a", "b", "c", "long word", "é"]), min_size=1, max_size=5)
# Three or more items that all have spaces are running text, and no sentence of tokens.
some_sentences = st.lists(
    some_tokens.filter(lambda own: len(own) < 3 or set(own) != {"long word"}), min_size=1, max_size=3
)


@seeded
@given(st.lists(st.tuples(st.integers(1, 4), some_sentences, st.sampled_from([1, 1, 1, 7])), min_size=1, max_size=12))
def test_building_in_small_pieces_matches_a_plain_sort(monkeypatch, documents):
    monkeypatch.setattr(spool, "CHUNK", 3)
    monkeypatch.setattr(spool, "_LARGEST_IN_MEMORY", 16)
    monkeypatch.setattr("timevec.corpus.builder._DOCUMENTS_HELD", 2)
    monkeypatch.setattr("timevec.corpus.tokenize.stream._TOKEN_BYTES_HELD", 20)
    monkeypatch.setattr("timevec.corpus.tokenize.stream._TEXT_HELD", 20)
    corpus = Corpus((year, sentences, None, count) for year, sentences, count in documents)
    ordered = sorted(documents, key=lambda document: document[0])
    assert list(corpus.sentences()) == [sentence for _, sentences, _ in ordered for sentence in sentences]
    assert uses(corpus).total() == sum(len(sentences) * count for _, sentences, count in documents)
    assert [documents[corpus.document_id(i)] for i in range(len(documents))] == ordered
    assert_consistent(corpus)


@seeded
@given(st.lists(st.text("aB .\n,é", max_size=30) | st.just(["c", "d"]), max_size=12), st.integers(1, 40))
def test_text_encoded_a_batch_behind_matches_each_document_alone(monkeypatch, documents, held):
    monkeypatch.setattr("timevec.corpus.builder._DOCUMENTS_HELD", 3)
    monkeypatch.setattr("timevec.corpus.tokenize.stream._TEXT_HELD", held)
    documents = ["Start.", *documents]
    alone = [Tokenizer()(text) if isinstance(text, str) else [text] for text in documents]
    with warnings.catch_warnings(action="ignore"):
        corpus = Corpus((1, text) for text in documents)
    assert list(corpus.sentences()) == [sentence for sentences in alone for sentence in sentences]
    assert [corpus.document_id(i) for i in range(len(corpus.documents))] == [i for i, own in enumerate(alone) if own]
    assert_consistent(corpus)


@pytest.mark.parametrize("n_between", [0, 1, 12_000])
@pytest.mark.parametrize("later", [(1, "fine"), (1, ["fine"]), ("no date", "text"), None])
def test_a_fault_that_the_encoder_finds_late_names_its_own_document(n_between, later):
    with pytest.raises(ValueError, match=r"^item 1: the token that starts 'xxx"):
        Corpus([(1, "a b"), (1, "x" * 20_000), *[(1, "c d")] * n_between, later])


@pytest.mark.parametrize("held", [1, 7, 5000])
def test_the_verdict_on_text_without_spaces_is_the_same_for_any_batch(monkeypatch, held):
    monkeypatch.setattr("timevec.corpus.builder._DOCUMENTS_HELD", held)
    monkeypatch.setattr("timevec.corpus.builder._UNSPACED_TO_STOP", 180)
    chinese, english = (1, "今天天气很好"), (1, "plain words " * 10)  # 18 and 120 bytes
    for documents in [chinese] * 9 + [english] * 50, [english] * 14 + [chinese] * 10:
        with pytest.warns(UserWarning, match="without spaces"):
            Corpus(documents)
    with pytest.raises(ValueError, match=r"^item 13: .*without spaces"):
        Corpus([english] * 13 + [chinese] * 10 + [english] * 50)


def test_a_little_text_without_spaces_may_come_first():
    with pytest.warns(UserWarning, match=r"in 11,000 of the documents \(first: item 0\)"):
        Corpus([(1, "今天天气很好")] * 11_000 + [(1, "plain words " * 200_000)])


def test_an_interrupted_reading_leaves_no_thread_behind(monkeypatch):
    monkeypatch.setattr("timevec.corpus.builder._DOCUMENTS_HELD", 1)

    def documents():
        yield 1, "plain words " * 1_000_000
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Corpus(documents())
    assert "timevec-encoder" not in [thread.name for thread in threading.enumerate()]


def test_a_tokenizer_of_the_users_is_called_from_their_own_thread():
    callers = set()
    Corpus([(1, "a b")] * 12_000, tokenizer=lambda text: callers.add(threading.get_ident()) or text.split())
    assert callers == {threading.get_ident()}


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["", "internat"]), st.text("ab\xe9\uffee\U00010400", max_size=3)), min_size=1)
)
def test_words_of_one_count_are_ranked_as_python_sorts_them(halves):
    strings = ["".join(pair) for pair in halves]
    words, ranks = vocabulary.ranked(strings, np.ones(len(strings), np.int64))
    assert words == sorted(set(strings), key=lambda word: (-strings.count(word), word))
    assert [words[rank] for rank in ranks] == strings


def test_large_arrays_are_mapped_from_files_with_no_name(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    corpus = Corpus([(1, "one two three. " * 200_000)])
    assert type(corpus.tokens.base.obj).__name__ == "mmap"
    assert not list(tmp_path.iterdir())


ARRAYS = {
    "words": ["unused", "b", "a"],
    "tokens": [1, 2, 2, 1, 2],
    "sentence_starts": [0, 2, 2, 2, 5],
    "document_starts": [0, 2, 3, 4],
    "document_periods": [2, 1, 0],
    "timeline": Timeline.from_keys([1990, 2000, 2010]),
    "sentence_counts": [10, 1, 1, 2],
}


def test_from_arrays_sorts_drops_and_recounts():
    corpus = Corpus.from_arrays(**ARRAYS)
    assert corpus.words == ["a", "b"]
    assert uses(corpus) == {(1990, "a b a"): 2, (2010, "b a"): 10}
    assert (corpus.document_id(0), corpus.document_time(1), corpus.document_text(1)) == (2, 2010, "b a")
    assert_consistent(corpus)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("tokens", [1, 2, 3, 1, 2]),
        ("tokens", [1, 2, -1, 1, 2]),
        ("tokens", [1.0, 2, 2, 1, 2]),
        ("sentence_starts", [0, 3, 2, 2, 5]),
        ("sentence_starts", []),
        ("document_starts", [0, 2, 3, 3]),
        ("document_periods", [3, 1, 0]),
        ("document_periods", [1, 0]),
        ("sentence_counts", [0, 1, 1, 1]),
    ],
)
def test_from_arrays_checks_every_array(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        Corpus.from_arrays(**ARRAYS | {name: value})


def test_summaries():
    corpus = Corpus(PAIRS, period=10)
    assert repr(corpus).splitlines() == [
        "Corpus of 3 documents in 2 periods: 12 tokens, 9 distinct words",
        "period     documents  sentences  tokens  words",
        "1990-1999          1          1       2      2",
        "2000-2009          2          4      10      8",
        "Repeated text: 0% of the tokens are in copies of sentences of 6 words or more",
    ]
    assert corpus.summary().loc[2000].to_dict() == {"documents": 2, "sentences": 4, "tokens": 10, "words": 8}
    assert len(repr(Corpus((year, "a") for year in range(500))).splitlines()) == 24
    page = Corpus({"<script>": ["a"]})._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_short_lines_with_no_full_stop_are_not_tokens():
    assert Corpus([(1850, ["Dear sir", "Thank you", "Yours truly"])]).word_counts.sum() == 6


def test_a_short_list_among_lists_of_paragraphs_is_one_too():
    texts = [["The miller sold his grain.", "It rained"], ["Applause."], ["Thank you", "Ann"], ["Two", "tokens"]]
    sentences = list(Corpus((1850, text) for text in texts).sentences())
    assert sentences[2:] == [["applause"], ["thank", "you"], ["ann"], ["Two", "tokens"]]


def test_warnings_point_at_the_callers_line(tmp_path):
    (tmp_path / "a.csv").write_text("year;text;copies\n1990;a b;1.200\n1990;b;35\n1991;...;1\n")
    with pytest.warns(UserWarning) as caught:
        corpus = Corpus.from_table(tmp_path / "a.csv", keep="copies", phrases=["no such"])
        corpus.counts_of(["unheard"])
    assert [warning.filename for warning in caught] == [__file__] * 4


def test_whole_numbers_of_any_size_and_sign_come_back_as_ids():
    ids = [-7, 0, 10**30, 12]
    corpus = Corpus((1990, "a", own) for own in ids)
    assert [corpus.document_id(i) for i in range(4)] == ids
