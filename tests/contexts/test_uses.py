"""Finding uses and giving them vectors, against plain statements of both."""

import numpy as np
import pytest

from timevec import Corpus
from timevec.contexts import ContextEncoder, UseSample, find_design
from timevec.contexts.weighing import weigh_uses
from timevec.corpus.finding import find_each, find_runs
from timevec.support.tasks import Runner
from timevec.vectors import cosine


@pytest.fixture(scope="module", params=[False, True], ids=["text", "counted"])
def corpus(request):
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, 41)

    def sentence():
        return [f"w{word}" for word in random.choice(40, random.integers(1, 25), p=shares / shares.sum())]

    counts = random.integers(1, 4 if request.param else 2, 90).tolist()
    return Corpus([(2000 + n % 3, [sentence() for _ in range(4)], n, count) for n, count in enumerate(counts)], None)


@pytest.fixture(scope="module")
def space(corpus):
    vectors = np.random.default_rng(1).normal(size=(35, 21)).astype(np.float32)
    return ContextEncoder(corpus, corpus.words[:35], vectors, corpus.word_counts[:35])


def find_uses(corpus, phrase):
    words = [phrase] if isinstance(phrase, str) else phrase
    return find_runs(corpus, [[np.flatnonzero(corpus.rows_in([word]) == 0) for word in words]])[0]


def plain_find(corpus, phrase):
    return [
        (start + at, number)
        for number, (start, words) in enumerate(zip(corpus.sentence_starts, corpus.sentences(), strict=False))
        for at in range(len(words))
        if words[at : at + len(phrase)] == phrase
    ]


def plain_vector(space, position, sentence, length):
    corpus, total = space.corpus, np.zeros(space.vector_size)
    for at in range(*corpus.sentence_starts[sentence : sentence + 2]):
        distance, row = max(position - at, at - (position + length - 1)), space.rows[corpus.tokens[at]]
        if 1 <= distance <= 8 and row >= 0 and (length > 1 or corpus.tokens[at] != corpus.tokens[position]):
            total += distance**-0.5 * space.weights[row] * space.directions[row]
    return total / (np.linalg.norm(total) or 1)


@pytest.mark.parametrize("phrase", [["w3"], ["w0", "w5"], ["w7", "w0", "w0"], ["w1", "unknown"]])
def test_uses_and_their_vectors_match_plain_code(corpus, space, phrase):
    uses, expected = find_uses(corpus, phrase), plain_find(corpus, phrase)
    assert list(zip(uses.positions, uses.sentences, strict=True)) == expected
    assert bool(expected) != ("unknown" in phrase)
    plain = np.reshape([plain_vector(space, *use, len(phrase)) for use in expected], (-1, 21))
    np.testing.assert_allclose(space.topics(uses), plain, atol=1e-5)
    rows, weights = space.neighbors(uses)
    np.testing.assert_allclose(cosine.unit((space.directions[rows] * weights[..., None]).sum(axis=1)), plain, atol=1e-5)


def test_several_words_are_found_at_once_with_their_periods(corpus):
    words = ["w9", "unknown", "w2", "w9"]
    for word, uses, counts in zip(words, find_each(corpus, words), corpus.counts_of(words).T, strict=True):
        assert uses.positions.tolist() == find_uses(corpus, word).positions.tolist()
        assert np.bincount(uses.periods, uses.copies, 3).tolist() == counts.tolist()
        assert all(word in corpus.document_text(document).split() for document in uses.documents)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_sample_keeps_rare_words_whole_and_thins_common_ones_evenly(corpus, workers):
    words = [*corpus.words[::-1], "unknown"]
    sample = UseSample(corpus, words, most=150, runner=Runner(workers))
    for row, uses in enumerate(find_each(corpus, words)):
        every, drawn = np.repeat(uses.positions, uses.copies), sample[row].positions
        if len(every) <= 150:
            assert drawn.tolist() == every.tolist()
        else:
            assert 140 <= len(drawn) <= 153
            assert np.isin(drawn, every).all()
            assert np.diff(every.searchsorted(drawn)).max() <= 1.3 * len(every) / 150 + 4


def test_context_vectors_limit_a_words_favourite_neighbours_as_plain_code_does(corpus, space):
    weighed = weigh_uses(*UseSample(corpus, corpus.words, most=100).of(np.array([7, 2, 30])), 3, find_design(corpus))
    trust = np.random.default_rng(3).random(35, np.float32)
    by_place = np.abs(np.r_[-8:0, 1:9]) ** -0.5
    rows, weights = space.neighbors(weighed.uses)
    for use, vector in enumerate(space.encode(weighed, trust, weighed.uses.periods)[0]):
        is_own = weighed.owners == weighed.owners[use]
        says = weighed.weights[is_own, None] * by_place
        tallies = np.array([says[rows[is_own] == row].sum() for row in rows[use]]) - weighed.weights[use] * by_place
        excess = np.maximum(tallies / weighed.weights[is_own].sum() - space.shares[rows[use]] * by_place.sum(), 0)
        plain = cosine.unit(
            (weights[use] * trust[rows[use]] / np.hypot(1, excess / 0.04)) @ space.directions[rows[use]]
        )
        np.testing.assert_allclose(vector[:21], plain, atol=1e-4)


def test_what_the_limits_hold_back_is_summed_by_word_and_period(corpus, space):
    weighed = weigh_uses(*UseSample(corpus, corpus.words, most=100).of(np.array([7, 2, 30])), 3, find_design(corpus))
    vectors, held_back = space.encode(weighed, np.random.default_rng(3).random(35, np.float32), weighed.uses.periods)
    missing = weighed.weights[:, None] * (space.encode_alone(weighed.uses) - vectors)
    entries = 3 * weighed.owners + weighed.uses.periods
    np.testing.assert_allclose(
        held_back, [missing[entries == own].sum(axis=0) for own in np.unique(entries)], atol=1e-4
    )


def test_the_words_beside_a_use_and_the_edge_of_its_sentence_have_places_of_their_own():
    corpus = Corpus({"a": [[["x", "a", "b"], ["b", "a", "x"], ["a", "b", "x", "a", "b"]]], "b": [["b", "a"]]})
    encoder = ContextEncoder(corpus, corpus.words, np.random.default_rng(0).normal(size=(3, 5)), corpus.word_counts)
    weighed = weigh_uses(find_uses(corpus, "x"), np.zeros(3, np.intp), 1, find_design(corpus))
    topics, before, after = np.split(encoder.encode_alone(weighed.uses), 3, axis=1)
    np.testing.assert_allclose([topics[0], after[0], before[0]], [topics[1], before[1], after[1]], atol=1e-6)
    np.testing.assert_allclose(after[2], after[0], atol=1e-6)
    assert np.count_nonzero(before[0]) == 1 and before[0] @ before[2] == 0


def test_copies_count_once_and_for_the_first_witness_and_further_uses_for_less():
    lines = ["a b c x d e f", "a b c x d e g", "h i j x k l m", "n o p x q r s", "x"]
    corpus = Corpus({"a": [lines[0], lines[1], [lines[2].split(), lines[3].split()], lines[4]], "b": ["a b"]})
    weighed = weigh_uses(find_uses(corpus, "x"), np.zeros(5, np.intp), 1, find_design(corpus, "id"))
    assert weighed.folds.tolist() == [0, 0, 2, 2, 3]
    twice = 1 / 1.3 / (1 + 0.2 * (2 / 1.3 - 1))
    np.testing.assert_allclose(weighed.weights, [0.5, 0.5, twice, twice, 0], atol=2e-3)
