"""The bound on the base's text."""

import numpy as np
import pytest

import timevec as tv
from timevec.solvers import excerpts
from timevec.support.tasks import Runner
from timevec.training import Settings

PLAIN = Settings(sample=0)


@pytest.fixture(autouse=True)
def a_low_bound(monkeypatch):
    monkeypatch.setattr(excerpts, "USES_FOR_THE_BASE", 20)
    monkeypatch.setattr(excerpts, "_SMALL_CORPUS", 0)
    monkeypatch.setattr(excerpts, "_EXCERPTS_IN_A_TASK", 100)


def corpus_of(n_sentences, counts=None):
    """Sentences of 30 tokens from 100 common words, and a rare word in the middle of each of the last three."""
    tokens = np.random.default_rng(0).integers(100, size=(n_sentences, 30))
    tokens[-3:, 15] = 100
    return tv.Corpus.from_arrays(
        [*map(str, range(100)), "rare"], tokens.ravel(), 30 * np.arange(n_sentences + 1),
        [0, n_sentences // 2, n_sentences], [0, 1], tv.Timeline.from_keys([1990, 2000]), sentence_counts=counts,
    )  # fmt: skip


@pytest.mark.parametrize("n_sentences", [4000, 32000])
def test_the_text_follows_the_vocabulary_and_a_rare_word_keeps_all_its_windows(n_sentences):
    corpus = corpus_of(n_sentences)
    text = excerpts.excerpts(corpus, corpus.words, PLAIN, Runner(2))
    assert 0.6 * 11 * 20 * 100 < len(text.tokens) <= 11 * (22 * 100 + 3)
    assert text.counts_of(corpus.words[:100]).min() >= 20
    lines, whole = ("\n".join(map(" ".join, own.sentences())) for own in (text, corpus))
    assert all(" ".join(sentence[10:21]) in lines for sentence in list(corpus.sentences())[-3:])
    assert all(line in whole for line in lines.splitlines()[::20])


def test_a_narrow_window_has_words_to_reach_once_the_common_ones_are_dropped():
    corpus = corpus_of(4000)
    narrow, usual = (
        excerpts.excerpts(corpus, corpus.words, Settings(window=window, sample=0), Runner()) for window in (1, 5)
    )
    np.testing.assert_array_equal(narrow.tokens, usual.tokens)


def test_excerpts_widen_as_subsampling_drops_more():
    corpus = corpus_of(32000)
    plain, thinned = (excerpts.excerpts(corpus, corpus.words, own, Runner()) for own in (PLAIN, Settings(sample=5e-4)))
    assert 1.5 * len(plain.tokens) < len(thinned.tokens) < 3 * len(plain.tokens)


def test_a_small_vocabulary_does_not_leave_a_small_corpus(monkeypatch):
    monkeypatch.setattr(excerpts, "_SMALL_CORPUS", 100_000)
    corpus = corpus_of(32000)
    assert 100_000 < len(excerpts.excerpts(corpus, corpus.words, PLAIN, Runner()).tokens) < 200_000
    assert excerpts.excerpts(corpus, ["rare"], PLAIN, Runner()) is corpus


def test_a_counted_sentence_stands_as_often_as_it_was_drawn():
    corpus = corpus_of(4000, np.r_[np.ones(3997, int), 1, 2, 7])
    assert excerpts.excerpts(corpus, corpus.words, PLAIN, Runner()).counts_of(["rare"]).sum() == 10


def test_a_corpus_with_few_more_uses_is_read_whole():
    corpus = corpus_of(100)
    assert excerpts.excerpts(corpus, corpus.words, PLAIN, Runner()) is corpus
