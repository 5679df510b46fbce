import re
import unicodedata

import numpy as np
import pytest
from corpus_checks import seeded
from hypothesis import given, settings
from hypothesis import strategies as st

from timevec import Corpus
from timevec.corpus import Tokenizer
from timevec.corpus.tokenize._encoder import MAX_TOKEN_BYTES


def shown(text, **options):
    return " | ".join(map(" ".join, Tokenizer(**options)(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A well-known man--so they say—left.", "a well-known man so they say left"),
        ("Don’t say 'no' to O'Brien’s sons' dog", "don't say no to o'brien 's sons dog"),
        ("the man 's hat ; we 'll go", "the man 's hat we'll go"),
        ("L’état, c'est aujourd'hui", "l' état c' est aujourd'hui"),
        ("In 1985, 1,200.50 at 10:30, covid-19, 1990s", "in <number> <number> at <number> covid-19 1990s"),
        ("the U.S. and U.S and us, e.g. AT&T", "the u.s. and u.s. and us e.g. at&t"),
        ("_very_ plane_nn #tag", "very plane_nn tag"),
        ("See https://example.org/a?b=1, or www.example.org.", "see <url> or <url>"),
        ("co\u00adoper\u00ad\nate \ufeffnow\u200bhere", "cooperate now here"),
        ("ﬁrſt ＡＢＣ Straße non\u2011stop", "first abc straße non-stop"),
        ("ΟΔΟΣ και Οδός", "οδος και οδός"),
        ("Кто-то сказал: «Привет». Ёлка", "кто-то сказал привет | ёлка"),
        ("İSTANBUL İzmir IŞIK ışık Işık", "istanbul izmir ışık ışık ışık"),
        ("I saw It", "i saw it"),
        ("हिन्दी भाषा है। यह क्या है", "हिन्दी भाषा है | यह क्या है"),
        ("தமிழ் மொழி", "தமிழ் மொழி"),
        ("كَتَبَ الـــولد؟ نعم", "كَتَبَ الولد | نعم"),
        ("می\u200cخواهم بروم", "می\u200cخواهم بروم"),
        ("צה״ל שָׁלוֹם", "צה״ל שָׁלוֹם"),
        ("한국어 문장입니다. 다음", "한국어 문장입니다 | 다음"),
        ("col·lecció мʼясо м’ясо", "col·lecció м'ясо м'ясо"),
        ("fine ❤️ 👍 ... ", "fine"),
    ],
)
def test_words(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two! Three? Four", "one | two | three | four"),
        ("a line that was\nwrapped by\r\nMrs. Hand. Next", "a line that was wrapped by mrs hand | next"),
        ("A heading\n\nThe text", "a heading | the text"),
        ("Cut by a\n\npage break.", "cut by a page break"),
        (
            "Mr. John F. Kennedy saw No. 5. He said no. Then left",
            "mr john f kennedy saw no <number> | he said no | then left",
        ),
        ("The U.S. Army left the U.S. The end", "the u.s. army left the u.s. | the end"),
        ('"Why?" he asked. "Go." She went', "why he asked | go | she went"),
        ("all small . still split . yes", "all small | still split | yes"),
        ("War ended.\n12. The peace", "war ended | <number> the peace"),
        ("no stops here\nso each line\nis one", "no stops here | so each line | is one"),
        ("one sentence\non three\nlines.", "one sentence on three lines"),
    ],
)
def test_sentences(text, expected):
    assert shown(text) == expected


def test_a_hyphen_at_a_line_end_follows_the_rest_of_the_corpus():
    corpus = Corpus(
        [(1, "govern-\nment, self-\r\n rule, co-\noperate, far-\noff."), (2, "self-rule cooperate far off")]
    )
    assert next(corpus.sentences()) == ["government", "self-rule", "cooperate", "far-off"]


def test_options():
    assert shown("Turkey won 2-1 in 1985", lowercase=False, keep_numbers=True) == "Turkey won 2-1 in 1985"
    assert shown("Ask Cllr. Smith") == "ask cllr | smith"
    assert shown("Ask Cllr. Smith", abbreviations=["Cllr."]) == "ask cllr smith"
    assert Corpus([(1, "Turkey 7")], tokenizer=Tokenizer(False, True)).words == ["7", "Turkey"]


@pytest.mark.parametrize("text", ["今天天气很好。我们去公园。", "これは日本語の文章です", "ภาษาไทยไม่มีช่องว่างระหว่างคำ"])
def test_a_script_without_spaces_asks_for_a_tokenizer(text):
    with pytest.raises(ValueError, match=r"item 0: .*without spaces.*tokenizer="):
        Corpus([(1990, text)])
    assert Corpus([(1990, text)], tokenizer=list).counts.sum() == len(text.replace("。", ""))
    with pytest.warns(UserWarning, match=r"1 of the documents \(first: item 1\).*tokenizer="):
        Corpus([(1990, "plain words " * 200), (1990, text)])


@pytest.mark.filterwarnings("error")
def test_segmented_chinese_and_quoted_names_are_read():
    assert len(Corpus([(1, "今天 天气 很 好")]).words) == 4
    assert (
        "中华人民共和国"
        in Corpus([(1, "The state calls itself 中华人民共和国 in all of its official documents")]).words
    )


def test_the_limit_on_a_token():
    assert Corpus([(1, "x" * MAX_TOKEN_BYTES)]).words == ["x" * MAX_TOKEN_BYTES]
    for document in ("x" * (MAX_TOKEN_BYTES + 1), ["x" * (MAX_TOKEN_BYTES + 1)]):
        with pytest.raises(ValueError, match=r"item 0: the token that starts 'xxx.*limit is 10,000"):
            Corpus([(1, document)])


@settings(seeded, max_examples=300)
@given(st.text("abzAZéÉжЖ -_,;()\t", max_size=60))
def test_words_match_a_regular_expression(text):
    expected = re.findall(r"[^\W_]+(?:[-_][^\W_]+)*", text.lower())
    assert [word for sentence in Tokenizer()(text) for word in sentence] == expected


@settings(seeded, max_examples=300)
@given(st.text("aIsl1éÉñİıἄЙй한क़ .'&-\n", max_size=30))
def test_composed_and_decomposed_text_give_the_same(text):
    assert Tokenizer()(unicodedata.normalize("NFD", text)) == Tokenizer()(unicodedata.normalize("NFC", text))


PIECES = [*"aAsSl1 .,:'’-&_\n\r\u00ad\u0301\u200dж中", "www", "://", "Mr", "The"]
awkward_text = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
any_bytes = st.lists(st.binary(max_size=4) | awkward_text.map(str.encode), max_size=6).map(b"".join)


@settings(seeded, max_examples=500)
@given(any_bytes, st.booleans())
def test_any_bytes_give_words_without_spaces_in_sentences_that_tile_the_text(data, by_line):
    tokenizer = Tokenizer()
    encoder = tokenizer.encoder()
    encoder.add_text(data, 0, by_line)
    tokens, ends, spans = encoder.take()
    spellings = encoder.spellings.keys()
    assert all(word.split() == [word] for word in tokenizer.words(spellings, np.bincount(tokens)))
    assert (np.diff(ends, prepend=0) > 0).all()
    assert b"".join(data[start:end] for start, end in spans.reshape(-1, 2)) == (data if len(tokens) else b"")
    for sentence, (start, end) in zip(np.split(tokens, ends)[:-1], spans.reshape(-1, 2), strict=True):
        assert all(spellings[token].lstrip("'’".encode()) in data[start:end] for token in sentence)


@seeded
@given(st.text(st.characters(), max_size=30))
def test_any_string_gives_words_without_spaces(text):
    assert all(word.split() == [word] for sentence in Tokenizer()(text) for word in sentence)


@pytest.mark.parametrize(
    "gap", ["-\n", "- \r\n\t", "-\r", "-\n\n", "-\n\f", "¬\n", "¬ ", "¬", "⸗\n", "=\n", "\u00ad ", "∣"]
)
def test_the_line_end_hyphens_of_ocr(gap):
    assert shown(f"The govern{gap}ment fell.") == "the government fell"


def test_what_only_looks_like_a_divided_word():
    assert (
        shown("Pre-\nand post-war, a=b, x =\ny, said- but. No-\n\nThen")
        == "pre and post-war a b x y said but | no | then"
    )


def test_excels_line_break():
    assert shown("One._x000D_\nTwo_x000D_three.") == "one | two three"
    assert Corpus([(1, "a_x000D_\nb")]).document_text(0) == "a\nb"


def test_a_stray_dotless_i_respells_nothing():
    assert shown("I think I can, ı said") == "i think i can ı said"
    assert shown("I saw It. " * 30 + "ı ıt").split()[:3] == ["i", "saw", "it"]


@pytest.mark.parametrize(
    ("running", "spaced"),
    [
        ("l'autre qu’il dell'uomo", "l' autre qu’ il dell' uomo"),
        ("I'm sure we'll go, John’s", "I 'm sure we ’ll go , John 's"),
        ("He didn't, CAN'T", "He did n't , CA N'T"),
    ],
)
def test_ngrams_and_running_text_give_the_same_words(tmp_path, running, spaced):
    (tmp_path / "1990.txt").write_text(f"{spaced}\n", encoding="utf-8")
    assert list(Corpus.from_ngrams(tmp_path).sentences()) == Tokenizer()(running) == Tokenizer()(spaced)


def test_quotes_are_not_elisions_or_clitics():
    assert shown("'that is all' he said of the 'm' and 'd' in it").split()[2:9:6] == ["all", "and"]


def test_tokens_that_are_sentences_are_split():
    for document in (
        ["It rains here.", "We left."],
        [["It rains here."], ["We left."]],
        ("It rains here", "We left now"),
    ):
        assert next(Corpus([(1, document)]).sentences()) == ["it", "rains", "here"]
    tokens = ["New York", "and", "the United States of America", "."]
    assert next(Corpus([(1, tokens)]).sentences()) == tokens
