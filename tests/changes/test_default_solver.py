"""What the default solver promises, on text with known changes."""

from functools import partial
from itertools import chain

import numpy as np
import pytest

import timevec as tv

train = partial(tv.TimeWord2Vec, vector_size=32, workers=2, progress=False)


@pytest.fixture(scope="module")
def planted():
    return tv.evaluate.synthetic_corpus(n_periods=8, tokens_per_period=40_000, seed=1)


@pytest.fixture(scope="module")
def model(planted):
    return train(planted.corpus)


@pytest.fixture(scope="module")
def base(planted):
    return tv.TimeWord2Vec.pretrain(planted.corpus, vector_size=32, progress=False)


def moving_periods(model, word):
    return (1 + np.flatnonzero(model.word_deltas[:, model.words.index(word)].any(axis=1))).tolist()


def documents(corpus, period):
    """A period's documents, each a list of sentences."""
    sentences = iter(corpus.sentences(corpus.periods[period]))
    lengths = np.diff(corpus.document_starts[corpus.period_starts[period] : corpus.period_starts[period + 1] + 1])
    return [[next(sentences) for _ in range(length)] for length in lengths]


def assert_finds_the_sudden_changes(model, truth):
    found = model.most_changed(None, max_q=0.05).index
    assert set(truth.index[truth["kind"] == "sudden"]) <= set(found)
    # The moved words are neighbours of a sixth of the others, to which their change must not spill over.
    assert truth["kind"].reindex(found[:4]).isin(["sudden", "gradual"]).all()
    assert np.count_nonzero(~truth["kind"].reindex(found).isin(["sudden", "gradual"])) <= 1


def test_changes_rank_first_and_other_words_hold_still(model, planted):
    scores = tv.evaluate.score_planted(model, planted.truth)
    assert (scores.average_precision, scores.recall, scores.frequency_only_flagged) == (1, 1, 0)
    assert scores.still > 0.9
    assert not model.context_deltas.any()
    assert model.change_scores().notna().all()


def test_a_sudden_change_is_a_step_in_its_period(model, planted):
    for word, when in planted.truth["when"][planted.truth["kind"] == "sudden"].items():
        lengths = np.linalg.norm(model.word_deltas[:, model.words.index(word)], axis=1)
        assert model.most_changed(words=[word])["when"].item() == when == model.periods[1 + lengths.argmax()]
        assert lengths.max() > 0.8 * lengths.sum()


def test_a_gradual_change_is_a_slope(model, planted):
    for word in planted.truth.index[planted.truth["kind"] == "gradual"]:
        assert len(moving_periods(model, word)) >= 3


def test_a_change_is_as_large_as_without_a_penalty(model, planted):
    free = train(planted.corpus, penalty=0)
    words = planted.truth.index[planted.truth["kind"] == "sudden"]
    moved, moved_freely = (1 - each.self_similarity(words).iloc[-1] for each in (model, free))
    assert (moved > 0.9 * moved_freely).all()
    assert free.word_deltas.any(axis=2).mean() > 0.9


def test_lasting_change_outranks_a_blip(planted):
    corpus = tv.evaluate.shuffle_periods(planted.corpus, 8, seed=1)
    swaps = {"sea0": ("farm0", range(4, 8)), "sea1": ("farm1", [3])}

    def swapped(word, period):
        for one, (other, periods) in swaps.items():
            if period in periods and word in (one, other):
                return other if word == one else one
        return word

    text = {
        period: [
            [[swapped(word, period) for word in sentence] for sentence in each] for each in documents(corpus, period)
        ]
        for period in range(8)
    }
    scores = train(tv.Corpus(text)).change_scores()
    assert scores["sea0"] > 3 * scores["sea1"]


def test_shuffled_time_gives_no_discoveries(planted):
    assert tv.evaluate.discovery_share(train(tv.evaluate.shuffle_periods(planted.corpus, 8, seed=2))) < 0.005


def test_the_result_is_the_same_for_any_number_of_workers(planted, base):
    one, many = (train(planted.corpus, base=base, workers=workers) for workers in (1, 5))
    np.testing.assert_array_equal(one.word_base, many.word_base)
    np.testing.assert_array_equal(one.word_deltas, many.word_deltas)
    assert one.most_changed(None).equals(many.most_changed(None))


def test_a_larger_penalty_leaves_fewer_changes(planted, base):
    counts = [train(planted.corpus, base=base, penalty=value).word_deltas.any(axis=2).sum() for value in (1, 2, 1e3)]
    assert counts[0] > counts[1] > counts[2] == 0


def test_a_penalty_for_each_period_confines_the_changes(planted, base):
    deltas = train(planted.corpus, base=base, penalty=[1e3] * 4 + [1.5] + [1e3] * 3).word_deltas
    assert np.flatnonzero(deltas.any(axis=(1, 2))).tolist() == [3]


def test_smoothing_spreads_a_step_over_earlier_periods(planted, base):
    plain, smooth = (train(planted.corpus, base=base, smoothing=smoothing) for smoothing in (None, 2))
    expected = plain.word_deltas * 2 / 3
    expected[:-1] += plain.word_deltas[1:] / 3
    expected[0] += plain.word_deltas[0] / 3
    np.testing.assert_allclose(smooth.word_deltas, expected, atol=1e-5)


def test_smoothing_puts_no_change_before_the_first_text(planted):
    text = {label: documents(planted.corpus, at) for label, at in [(2000, 0), (2007, 7)]}
    model = train(tv.Corpus({1999: [], **text}), smoothing="full")
    assert model.word_deltas.any(axis=(1, 2)).tolist() == [False, True]


@pytest.mark.parametrize(("n_periods", "tokens"), [(2, 100_000), (300, 1500)])
def test_two_periods_and_hundreds(n_periods, tokens):
    corpus, truth = tv.evaluate.synthetic_corpus(n_periods=n_periods, tokens_per_period=tokens, seed=2)
    assert_finds_the_sudden_changes(train(corpus), truth)


def test_uneven_and_empty_periods(planted):
    sizes = [None, 3, 0, None, 10, None, None, None]
    text = {label: documents(planted.corpus, at)[: sizes[at]] for at, label in enumerate(planted.corpus.periods)}
    with pytest.warns(UserWarning, match=r"too little text to judge.*2001 \(600 tokens\)"):
        model = train(tv.Corpus({1999: [], **text}))
    assert_finds_the_sudden_changes(model, planted.truth)
    assert not {1999, 2000, 2002} & set(model.most_changed(max_q=0.05)["when"])


def test_one_long_document_a_period(planted):
    text = {label: [list(planted.corpus.sentences(label))] for label in planted.corpus.periods}
    assert_finds_the_sudden_changes(train(tv.Corpus(text)), planted.truth)


def test_one_list_of_tokens_a_period(planted):
    text = {label: [list(chain.from_iterable(planted.corpus.sentences(label)))] for label in planted.corpus.periods}
    assert_finds_the_sudden_changes(train(tv.Corpus(text)), planted.truth)


@pytest.mark.parametrize("repeats", [3, 40])
def test_too_little_text_is_said_and_gives_no_discoveries(repeats):
    with pytest.warns(UserWarning, match="too little text"):
        model = train(tv.Corpus({year: ["the cat sat on the mat"] * repeats for year in (1990, 2000)}))
    assert model.most_changed(max_q=0.05).empty
    assert not model.word_deltas.any()


def test_chance_in_a_periods_topics_is_not_taken_for_change():
    still = {"n_sudden": 0, "n_gradual": 0, "n_frequency_only": 0}
    corpora = [tv.evaluate.synthetic_corpus(2, 100_000, seed=seed, **still).corpus for seed in range(8)]
    assert np.mean([tv.evaluate.discovery_share(train(corpus)) for corpus in corpora]) <= 0.002


def test_a_small_corpus_gets_more_passes_unless_epochs_is_given(model):
    small = tv.evaluate.synthetic_corpus(2, 30_000).corpus
    assert (model.epochs, len(train(small).losses["base"])) == (2, 10)
    assert len(train(small, epochs=2).losses["base"]) == 2


def test_a_complete_change_next_to_either_end_is_beyond_doubt():
    corpus, truth = tv.evaluate.synthetic_corpus(6, 60_000, n_gradual=0, seed=1)
    at_an_end = truth.index[(truth["kind"] == "sudden") & truth["when"].isin([2001, 2005])]
    assert train(corpus).most_changed(words=list(at_an_end))["q_value"].max() < 0.005


def test_a_change_reaches_its_full_size_over_thousands_of_periods():
    corpus, truth = tv.evaluate.synthetic_corpus(1500, 200, n_gradual=0, seed=4)
    coarse = corpus.regroup(np.arange(1500), np.arange(1500) // 10, tv.Timeline.from_keys(range(150)))
    words = list(truth.index[(truth["kind"] == "sudden") & truth["when"].between(2200, 3300)])
    fine, plain = (1 - train(text).self_similarity(words, min_count=0).iloc[-1] for text in (corpus, coarse))
    assert words and (plain > 0.3).all()
    assert (fine > 0.8 * plain).all()
