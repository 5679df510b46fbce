"""The base's larger steps, beside plain skip-gram."""

import pytest

import timevec as tv
from timevec.solvers import own_base
from timevec.training import Monitor, Settings, train_static


@pytest.fixture(scope="module")
def corpus():
    return tv.evaluate.synthetic_corpus(n_periods=4, tokens_per_period=50_000, seed=1).corpus


def test_a_high_alpha_overshoots_no_more_than_in_plain_skip_gram(corpus):
    settings, own, plain = Settings(vector_size=32, alpha=0.12, epochs=2, workers=1), Monitor(), Monitor()
    own_base.train_own_base(corpus, corpus.vocabulary(), settings, own)
    train_static(corpus, corpus.vocabulary(), settings, monitor=plain)
    assert own.losses["base"][-1] < 1.01 * plain.losses["base"][-1]


@pytest.mark.parametrize(("alpha", "most"), [(0.001, 4), (0.025, 4), (0.05, 2), (0.1, 1), (0.2, 1)])
def test_a_raised_alpha_takes_the_place_of_repeats(corpus, monkeypatch, alpha, most):
    monkeypatch.setattr(own_base, "train_static", lambda *_, repeats, monitor: repeats)
    assert (
        own_base.train_own_base(corpus, corpus.vocabulary(), Settings(alpha=alpha, epochs=1), Monitor()).max() == most
    )
