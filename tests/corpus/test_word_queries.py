"""Words, phrases, patterns and lists of them, against a plain search of the sentences."""

import re

import numpy as np
import pytest

import timevec as tv
from timevec.contexts import UseSample
from timevec.contexts.weighing import windows_of
from timevec.corpus.finding import find_each
from timevec.corpus.queries import NoMatchWarning, look_up

WORDS = ["realise", "realize", "real", "of", "course", "can", "not", "cannot", "it"]
QUERIES = ["of course", "reali*", "*ot", "c*n*t", "of c*", ["realise", "realize"], ["cannot", "can not"]]
QUERIES += [["course", "of course"], ["reali*", "realise"]]


@pytest.fixture(scope="module")
def corpus():
    rng = np.random.default_rng(0)
    rows = [(1900 + row % 3, " ".join(rng.choice(WORDS, 7)) + ".", row, 1 + row % 4) for row in range(300)]
    return tv.Corpus(rows)


def plain_search(corpus, query):
    """Each use's sentence, and its start and end in that."""
    found = set()
    for member in [query] if isinstance(query, str) else query:
        pattern, length = member.replace("*", r"\w*"), len(member.split())
        for number, words in enumerate(corpus.sentences()):
            starts = [at for at in range(len(words)) if re.fullmatch(pattern, " ".join(words[at : at + length]))]
            found |= {(number, at, at + length) for at in starts}
    return sorted(a for a in found if not any(a != b and a[0] == b[0] and b[1] <= a[1] < a[2] <= b[2] for b in found))


@pytest.mark.parametrize("query", QUERIES, ids=str)
def test_every_kind_of_query_is_quoted_counted_and_read(corpus, query):
    sentences, expected = list(corpus.sentences()), plain_search(corpus, query)
    table = corpus.concordance(query)
    assert table["word"].tolist() == [" ".join(sentences[number][start:end]) for number, start, end in expected]
    assert corpus.counts_of(["it", query])[:, 1].tolist() == table.groupby("period")["count"].sum().tolist()
    beside = [[corpus.words[at] if at >= 0 else "" for at in own] for own in windows_of(look_up(corpus, [query])[0], 1)]
    padded = [["", *words, ""] for words in sentences]
    assert beside == [[padded[number][start], padded[number][end + 1]] for number, start, end in expected]


def test_what_matches_nothing_says_so(corpus):
    with pytest.warns(NoMatchWarning, match=r"no use of 'zz\*', 'of zz', 'realyse' was found"):
        counts = corpus.counts_of(["zz*", "of zz", ["realise", "realyse"], "realise"])
    assert not counts[:, :2].any()
    assert counts[:, 2].tolist() == counts[:, 3].tolist()
    with pytest.warns(NoMatchWarning):
        assert corpus.concordance(["zz", "z z"]).empty


def test_counts_are_zero_for_what_the_corpus_cannot_tell():
    with pytest.warns(NoMatchWarning, match="'1999'"):
        assert tv.Corpus({1: "It was 2001."}).counts_of(["1999", "", "It"]).tolist() == [[0, 0, 1]]


def test_only_the_star_is_special_and_a_word_that_has_one_comes_first():
    corpus = tv.Corpus({1: [["f*", "fa", "a?b", "a.b", "[a]b", "ab", "a" * 60]]})
    assert corpus.counts_of(["f*", "a?*", "[a]*", "A.*"]).tolist() == [[1, 1, 1, 1]]
    with pytest.warns(NoMatchWarning):
        corpus.counts_of(["a*" * 30 + "c"])


def test_a_pattern_is_read_as_the_text_was():
    corpus = tv.Corpus({1: ["Mr. Speaker, we can't. The nation's economy isn't weak."]})
    assert corpus.counts_of(["Mr. Speak*", "nation's econom*", "*n\u2019t"]).tolist() == [[1, 1, 2]]


@pytest.mark.parametrize("most", [20, 10_000])
def test_found_uses_are_thinned_as_those_of_words_are(corpus, most):
    found, expected = find_each(corpus, WORDS), UseSample(corpus, WORDS, most)
    sample = UseSample.among(found, most)
    assert sample.uses.positions.tolist() == expected.uses.positions.tolist()
    assert sample.starts.tolist() == expected.starts.tolist()
    assert (sample.counts != expected.counts).nnz == 0
