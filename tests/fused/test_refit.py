"""The refit against the optimum of its objective, worked out in plain NumPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from timevec import Corpus
from timevec.solvers.fused.refit import Refit
from timevec.solvers.fused.visits import visiting_order
from timevec.training import Embedding, Monitor, Settings

N_PERIODS, SIZE = 6, 5
OTHERS = [f"w{number}" for number in range(12)]


@pytest.fixture(scope="module")
def corpus():
    """Sentences whose words drift with time, and drift the other way around "target"."""
    random, texts = np.random.default_rng(0), {}
    for period in range(N_PERIODS):
        shares = np.exp(np.linspace(-1, 1, len(OTHERS)) * (period - 2.5) / 2)
        near, far = (random.choice(OTHERS, (1500, 6), p=own / own.sum()).tolist() for own in (shares, shares[::-1]))
        texts[period] = [[*words[:2], "target", *words[2:]] for words in near] + far
    return Corpus(texts)


def optimum(corpus, words, contexts, settings, blend):
    """The best knots of "target", given each period's vector as a ``blend`` (periods, knots) of them."""
    counts, pairs = corpus.counts_of(words), np.zeros((N_PERIODS, len(words)))
    for period in range(N_PERIODS):
        for sentence in (sentence for sentence in corpus.sentences(period) if "target" in sentence):
            for place, word in enumerate(sentence):
                if 0 < (distance := abs(place - 2)) <= settings.window:
                    pairs[period, words.index(word)] += 1 - settings.shrink_windows * (distance - 1) / settings.window
    noise = counts * counts.sum(axis=0) ** (settings.ns_exponent - 1)
    noise *= (settings.negative * pairs.sum(axis=1) / noise.sum(axis=1))[:, None]

    def loss(knots):
        scores = blend @ knots.reshape(-1, SIZE) @ contexts.T
        slope = blend.T @ (noise * expit(scores) - pairs * expit(-scores)) @ contexts
        return -(
            pairs * log_expit(scores) + noise * log_expit(-scores)
        ).sum() / pairs.sum(), slope.ravel() / pairs.sum()

    best = minimize(loss, np.zeros(blend.shape[1] * SIZE), jac=True)
    return blend @ best.x.reshape(-1, SIZE), best.fun


@pytest.mark.parametrize(("first", "last"), [(3, 3), (2, 4)])
@pytest.mark.parametrize("options", [{}, {"window": 3, "negative": 2, "shrink_windows": False}])
def test_a_step_or_a_ramp_reaches_the_optimum(corpus, first, last, options):
    words, settings = corpus.vocabulary(), Settings(vector_size=SIZE, sample=0, **options)
    vectors = np.random.default_rng(1).normal(size=(2, len(words), SIZE)).astype(np.float32)
    row, monitor = words.index("target"), Monitor()
    vectors[1, :, 0], vectors[1, :, 1] = 1, [int(word[1:]) / 6 - 1 if word in OTHERS else 0 for word in words]
    refit = Refit(corpus, words, Embedding(*vectors), corpus.sparse_counts_of(words), settings)
    paths = refit.paths(np.array([[row], [first], [last]], np.int32), monitor)

    progress = np.clip((np.arange(N_PERIODS) - first + 1) / (last - first + 1), 0, 1)
    best, least_loss = optimum(corpus, words, vectors[1], settings, np.column_stack([1 - progress, progress]))
    found = np.array([paths.at(period)[row] for period in range(N_PERIODS)])
    assert np.abs(found - best).max() < 0.1 * np.abs(best[-1] - best[0]).max()
    assert monitor.losses["refit"] == [pytest.approx(least_loss, rel=0.25)]
    np.testing.assert_array_equal(np.delete(paths.at(-1), row, axis=0), np.delete(vectors[0], row, axis=0))


def test_every_use_gets_its_visits_and_every_cell_meets_every_learning_rate():
    periods, n_uses, passes = np.array([0, 2, 1, 2], np.int32), np.array([1, 4096, 300, 7]), np.array([4, 1, 3, 2])
    order, cells = visiting_order(periods, n_uses, passes)
    np.testing.assert_array_equal(np.bincount(order), np.repeat(passes, n_uses))
    np.testing.assert_array_equal(cells, np.repeat(np.arange(4), n_uses)[order])
    for cell in range(4):
        moments = np.flatnonzero(cells == cell) / len(cells)
        assert np.diff(moments, prepend=0, append=1).max() < 1 / len(moments) + 0.03
