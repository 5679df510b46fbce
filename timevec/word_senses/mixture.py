"""Fits senses to some uses, from a first guess. Memberships have the shape (senses, uses), or (guesses, senses, uses).

Each round predicts every use's sense from the other uses alone, and weighs that with the shares at its date. Since no
use votes for itself, the spread of the predictions shows how far they can be trusted.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from timevec.corpus.finding import Positions
from timevec.stats.cells import Floats
from timevec.vectors import cosine
from timevec.word_senses.time_prior import TimePrior, posterior

_RIDGE = 0.05  # for each use; the vectors have length one
_NEIGHBORS, _NEIGHBORS_WEIGHT = 10, 0.3  # the nearest uses catch set phrases, which a linear rule blurs
# The senses were fitted to agree with the scores, so the final likelihoods are tempered by this power. At it, uses of
# known senses (benchmarks/senses.py) have about the odds that they are given.
_TRUST = 0.42
_DOUBT = 1e-3  # the least likelihood. No context rules a sense out: errors have heavier tails than the normal curve


class Mixture:
    """The uses that senses are learnt from: their ``vectors`` and ``periods``."""

    def __init__(self, vectors: Floats, periods: Positions) -> None:
        self.vectors, self.periods, self.time = vectors, periods, TimePrior(periods)
        self.directions = own = cosine.unit(vectors - vectors.mean(axis=0))
        # With the directions whitened by this factor, the hat matrix of a ridge regression is their inner products.
        self._factor = np.linalg.cholesky(own.T @ own + _RIDGE * len(own) * np.eye(own.shape[1], dtype=np.float32))
        self._white = solve_triangular(self._factor, own.T, lower=True, check_finite=False).T
        self._leverages = np.vecdot(self._white, self._white)

    def held_out(self, values: np.ndarray) -> Floats:
        """Predict how far each use's ``values`` are from their mean, by a ridge regression without that use."""
        values = _centred(values)
        return (values @ self._white @ self._white.T - values * self._leverages) / (1 - self._leverages)

    @cached_property
    def votes(self) -> Floats:
        """How much each row's use counts in predicting each column's: as in `held_out`, and more if they are near."""
        links, count = self.directions @ self.directions.T, min(_NEIGHBORS, len(self.directions))
        np.fill_diagonal(links, 0)
        links *= links >= np.maximum(np.partition(links, -count)[:, -count, None], 0)
        links = links + links.T
        links *= _NEIGHBORS_WEIGHT / np.maximum(links.sum(axis=0), 1e-12)
        links += self._white @ self._white.T / (1 - self._leverages)
        np.fill_diagonal(links, 0)
        return links

    def refine(self, memberships: np.ndarray, rounds: int, evidence: np.ndarray | float = 1) -> np.ndarray:
        """Improve ``memberships``. ``evidence`` holds likelihoods from outside."""
        for _ in range(rounds):
            scores = predict(memberships[..., 1:, :], self.votes)
            for _ in range(2):
                likelihoods = _likelihoods(scores, scores, memberships) * evidence
                memberships = posterior(likelihoods, self.time.shares(memberships).take(self.time.bins, axis=-1))
        return memberships

    def likelihoods(self, memberships: np.ndarray) -> np.ndarray:
        """Return how well each sense explains the context of each of these uses."""
        scores = predict(memberships[1:], self.votes)
        return _likelihoods(scores, scores, memberships, _TRUST)

    def classifier(self, memberships: np.ndarray) -> Callable[[Floats], np.ndarray]:
        """Return what gives the `likelihoods` of other uses from their vectors, by the regression alone."""
        slopes = solve_triangular(self._factor.T, predict(memberships[1:], self._white).T, check_finite=False).T
        known, mean = self.held_out(memberships[1:]), self.vectors.mean(axis=0)
        return lambda vectors: _likelihoods(slopes @ cosine.unit(vectors - mean).T, known, memberships, _TRUST)


def predict(values: np.ndarray, votes: Floats) -> Floats:
    """Return how far above or below their mean the other uses put each use's ``values``."""
    return np.tensordot(_centred(values), votes, 1)


def _centred(values: np.ndarray) -> Floats:
    return (values - values.mean(axis=-1, keepdims=True)).astype(np.float32, copy=False)


def _likelihoods(scores: Floats, known: Floats, memberships: np.ndarray, trust: float = 1) -> np.ndarray:
    """Judge ``scores`` by one normal curve for each sense, all equally wide, fitted to the ``known`` ones."""
    known, sizes = known.astype(float), memberships.sum(axis=-1, dtype=float)[..., None, :]
    means = known @ memberships.swapaxes(-1, -2) / sizes
    spread = (known @ known.swapaxes(-1, -2) - (means * sizes) @ means.swapaxes(-1, -2)) / known.shape[-1]
    slopes = trust * np.linalg.solve(spread + 1e-9 * np.eye(spread.shape[-1]), means)
    logs = slopes.swapaxes(-1, -2) @ scores - (means * slopes).sum(axis=-2)[..., None] / 2
    return np.exp(logs - logs.max(axis=-2, keepdims=True), dtype=np.float32) + _DOUBT
