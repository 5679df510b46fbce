"""The compiled parts of the evidence against plain statements of them."""

import numpy as np
import pytest
from scipy.special import expit

import timevec as tv
from timevec.detect import Testimony, Witnesses, _weighing, find_witnesses, tuning
from timevec.detect.evidence import _index_of, gather_evidence, kinds_of, weigh_uses
from timevec.detect.significance import surest_contrasts
from timevec.training import Embedding, Monitor
from timevec.uses import UseSample

Testimony.__test__ = False


def weighed(texts, word="x"):
    corpus = tv.Corpus([(number % 2, text.split()) for number, text in enumerate(texts)])
    found = weigh_uses(UseSample(corpus, [word]), np.array([0]), find_witnesses(corpus, "id"))
    order = np.argsort([corpus.document_id(document) for document in found.uses.documents], kind="stable")
    return found.weights[order], found.folds[order]


@pytest.mark.parametrize(
    "texts",
    [
        ["a b c d e x f g h i j", "a b c d e x f g h i j", "a b GARBLED d e x f g h NOISE j"],
        ["the ONE in x TWO of the week", "the THREE in x FOUR of the week", "the FIVE in x SIX of the week"],
        ["a b c d x", "c d x e f", "x e f g h"],
    ],
    ids=["reprints", "template", "overlapping n-grams"],
)
def test_copies_count_once_and_in_one_fold(texts):
    weights, folds = weighed([*texts, "k l m n o x p q r s t"])
    np.testing.assert_allclose(weights, [1 / 3, 1 / 3, 1 / 3, 1], rtol=1e-6)
    assert len(set(folds[:3])) == 1 and folds[3] != folds[0]


def test_a_set_phrase_in_other_sentences_is_no_copy():
    assert weighed(["a b c of the x f g h i j", "k l m of the x f q r s t"])[0].tolist() == [1, 1]


def test_further_uses_in_one_document_count_for_less():
    weights, _ = weighed([" ".join(f"a{n} b{n} c{n} d{n} x e{n} f{n}" for n in range(50)), "k l x m n"])
    assert 1 < weights[:50].sum() < 1 / tuning.DOCUMENT_LIKENESS
    assert weights[50] == 1


@pytest.mark.parametrize("piece_starts", [[0, 100], [0, 0, 1, 40, 40, 40, 41, 99, 100, 100], range(101)])
@pytest.mark.parametrize("most_blocks", [1, 7, 1000])
def test_pieces_are_those_of_a_binary_search(piece_starts, most_blocks, monkeypatch):
    monkeypatch.setattr("timevec.detect.evidence._MOST_BLOCKS", most_blocks)
    starts, positions = np.array(piece_starts), np.random.default_rng(0).permutation(100)
    index = _index_of(Witnesses(starts, *np.zeros((3, len(starts) - 1), np.int32), n_texts=1))
    assert (_weighing.pieces_at(positions, starts, *index) == starts.searchsorted(positions, "right") - 1).all()


def test_groups_and_their_discounts_equal_a_plain_statement():
    random, starts = np.random.default_rng(0), np.array([0, 0, 3, 500, 500, 900])
    keys, weights = random.integers(300, size=900) * 2**33, random.random(900, np.float32)
    pairs = list(zip(np.repeat(np.arange(5), np.diff(starts)), keys, strict=True))
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
    groups, group_starts = _weighing.group_by_key(keys, starts)
    assert groups.tolist() == [numbers[pair] for pair in pairs]
    assert group_starts.tolist() == [len(set(pairs[:start])) for start in starts]
    expected = weights / (1 + 0.3 * (np.bincount(groups, weights)[groups] - 1))
    _weighing.discount(weights, groups, 0.3)
    np.testing.assert_allclose(weights, expected, rtol=1e-5)


@pytest.fixture(scope="module")
def testimony():
    corpus = tv.evaluate.synthetic_corpus(3, 4000).corpus
    base = Embedding(*np.random.default_rng(1).normal(0, 0.4, (2, 150, 20)).astype(np.float32))
    return Testimony.of(corpus, corpus.words[:150], base, find_witnesses(corpus))


@pytest.mark.parametrize("n_strata", [1, 3])
def test_pooling_changes_no_contrast(testimony, n_strata):
    witnesses, rows = testimony.witnesses, np.arange(150)
    strata = np.random.default_rng(2).integers(n_strata, size=len(witnesses.labels), dtype=np.int32)
    apart, pooled = (
        gather_evidence(testimony.sample, rows, witnesses, testimony.neighbors, kinds)
        for kinds in (None, kinds_of(strata, witnesses.periods))
    )
    assert len(pooled.weights) < len(apart.weights) == pooled.n_uses.sum()
    found = [surest_contrasts(each, witnesses.periods[each.pieces], strata[each.pieces]) for each in (apart, pooled)]
    np.testing.assert_allclose(*found, rtol=1e-3, atol=1e-4)


def test_a_placebo_beside_the_test_scores_as_it_does_alone(testimony, monkeypatch):
    monkeypatch.setattr("timevec.detect.testing._USES_FOR_AN_EARLY_PLACEBO", 0)
    rows, periods = np.arange(150), testimony.witnesses.periods
    real, chance = testimony.contrasts_and_placebo(rows, periods, periods % 2, Monitor(), "test")
    for scores, levels in (real.score, periods), (chance, periods % 2):
        np.testing.assert_allclose(scores, testimony.contrasts(rows, levels, Monitor(), "test").score, atol=1e-3)


@pytest.mark.parametrize("is_held_still", [False, True])
def test_mean_contexts_equal_a_plain_statement(testimony, is_held_still):
    base, changes = testimony.neighbors.base, np.random.default_rng(1).random(150) * is_held_still
    testimony = testimony.held_still(changes) if is_held_still else testimony
    witnesses, neighbors, rows = testimony.witnesses, testimony.neighbors, np.array([3, 40, 149])
    evidence = gather_evidence(testimony.sample, rows, witnesses, neighbors)
    (uses, owners), own_weights = testimony.sample.of(rows), weigh_uses(testimony.sample, rows, witnesses).weights
    offsets = np.r_[-tuning.REACH : 0, 1 : tuning.REACH + 1]
    for use, (own, tokens) in enumerate(zip(rows[owners], uses.tokens_at(offsets), strict=True)):
        fold, era = witnesses.of(uses[use : use + 1])[0] % tuning.FOLDS, uses.periods[use]
        near = np.where((tokens >= 0) & (tokens < 150), tokens, own)
        weights = expit(-base.contexts[near] @ base.words[own]) / np.abs(offsets) * neighbors.rates[near, fold]
        weights *= (near != own) & (changes[near] <= tuning.SPILL_RATIO * changes[own])
        weights *= neighbors.rates[near, tuning.FOLDS + era] if is_held_still else 1
        expected = weights @ neighbors.directions[near] / max(weights.sum(), 1e-30)
        expected -= neighbors.styles[era * tuning.FOLDS + fold]
        np.testing.assert_allclose(evidence.vectors[use], expected, atol=1e-4)
        assert evidence.weights[use] == pytest.approx(own_weights[use] * weights.sum(), rel=1e-4, abs=1e-9)
