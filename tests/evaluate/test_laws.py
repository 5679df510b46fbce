import numpy as np
import pytest

from timevec import Corpus, evaluate
from timevec.vectors import TemporalVectors, Trajectories


def test_a_word_of_two_unrelated_contexts_is_the_most_polysemous():
    sentences = [["bank", "river", "fish"], ["bank", "loan", "debt"], ["x", "y"] * 2]
    scores = evaluate.polysemy(Corpus({2000: sentences}), ["bank", "river", "fish", "loan", "debt", "x", "y"])
    assert scores[:5].tolist() == pytest.approx([-1 / 3, -1, -1, -1, -1])
    assert scores[5:].isna().all()


def test_a_planted_law_is_found_in_the_corpus_and_not_in_the_control():
    corpus = evaluate.synthetic_corpus(4).corpus

    def train(text):
        rng = np.random.default_rng(0)
        counts = text.counts_of(text.words)
        noise = counts.mean(axis=0)[:, None] ** -0.5 if text is corpus else 0.1
        matrices = [1 + noise * rng.normal(size=(len(text.words), 50)) for _ in counts]
        vectors = Trajectories.from_steps(matrices[0], np.diff(np.stack([matrices[0], *matrices], 1), axis=1))
        return TemporalVectors(text.words, text.timeline, counts, text.period_tokens, vectors)

    laws = evaluate.laws_of_change(corpus, train)
    assert laws.loc["frequency", "real"] < -0.7
    assert (laws["shuffled"].abs() < 3 * laws["shuffled_error"]).all()
    assert laws["shuffled_error"].between(0.02, 0.15).all()


def test_procrustes_shows_conformity_even_in_shuffled_text():
    laws = evaluate.laws_of_change(evaluate.synthetic_corpus(3, 100_000).corpus)
    assert laws.loc["frequency", "shuffled"] == pytest.approx(laws.loc["frequency", "real"], abs=0.25)
