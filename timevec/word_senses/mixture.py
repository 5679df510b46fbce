"""Fits a given number of senses to some uses, from a first guess.

Each round predicts every use's sense from the other uses alone, and weighs that with the shares at its date. Since no
use votes for itself, the spread of the predictions shows how far they can be trusted.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from timevec.corpus.finding import Positions
from timevec.stats.cells import Floats
from timevec.vectors import cosine
from timevec.word_senses.time_prior import TimePrior, posterior

_RIDGE = 0.05  # for each use; the vectors have length one
_NEIGHBORS, _NEIGHBORS_WEIGHT = 10, 0.3  # the nearest uses catch set phrases, which a linear rule blurs
_ROUNDS = 10
# The senses were fitted to agree with the scores, so the final likelihoods are tempered by this power. At it, uses of
# known senses (benchmarks/senses.py) have about the odds that they are given.
_TRUST = 0.5

DOUBT = 1e-3
"""The least likelihood. No context rules a sense out: errors have heavier tails than the normal curve."""


class _Curves(NamedTuple):
    """One normal curve for the scores of each sense, all equally wide."""

    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, memberships: np.ndarray) -> Self:
        scores, sizes = scores[:, 1:], memberships.sum(axis=0)[:, None]  # the scores add up to zero
        means = memberships.T @ scores / sizes
        spread = (scores.T @ scores - means.T @ (means * sizes)) / len(scores)
        slopes = np.linalg.solve(spread + 1e-9 * np.eye(len(spread)), means.T)
        return cls(slopes, (means * slopes.T).sum(axis=1) / 2)

    def likelihoods(self, scores: np.ndarray, trust: float = 1) -> np.ndarray:
        logs = trust * (scores[:, 1:] @ self.slopes - self.offsets)
        return np.exp(logs - logs.max(axis=1, keepdims=True)) + DOUBT


class Classifier(NamedTuple):
    """Gives the `Mixture.likelihoods` of other uses, from their vectors."""

    mean: Floats
    weights: Floats
    curves: _Curves

    def __call__(self, vectors: Floats) -> np.ndarray:
        centred = vectors - self.mean
        return self.curves.likelihoods(centred @ self.weights / cosine.lengths(centred)[:, None], _TRUST)


class Mixture:
    """The uses that senses are learnt from.

    Parameters
    ----------
    vectors : float32 array of shape (uses, dimensions)
    periods : int array of shape (uses,)

    Attributes
    ----------
    vectors, periods
    time : TimePrior
    similarities : float32 array of shape (uses, uses)
        Cosines about the uses' mean, with zeros for each use and itself.
    votes : float32 array of shape (uses, uses)
        How much the other uses count in predicting each one's sense.
    """

    def __init__(self, vectors: Floats, periods: Positions) -> None:
        self.vectors, self.periods, self.time = vectors, periods, TimePrior(periods)
        self._mean = vectors.mean(axis=0)
        self._directions = cosine.unit(vectors - self._mean)
        self.similarities = self._directions @ self._directions.T
        size, ridge = len(vectors), _RIDGE * len(vectors)
        factor = lapack.spotrf((self.similarities + ridge * np.eye(size, dtype=np.float32)).T, overwrite_a=True)[0]
        upper = lapack.spotri(factor, overwrite_c=True)[0]
        self._inverse = upper + np.triu(upper, 1).T
        np.fill_diagonal(self.similarities, 0)
        # Ridge regression's prediction for each use when it is left out, as weights on the other uses.
        self._linear = np.eye(size, dtype=np.float32) - self._inverse / self._inverse.diagonal()[:, None]
        self.votes = self._linear + _NEIGHBORS_WEIGHT * _nearest(self.similarities)

    def refine(self, memberships: np.ndarray, evidence: np.ndarray | None = None, rounds: int = _ROUNDS) -> np.ndarray:
        """Improve ``memberships``, of shape (uses, senses). ``evidence`` holds likelihoods from outside."""
        for _ in range(rounds):
            scores = _predict(self.votes, memberships)
            for _ in range(2):
                likelihoods = _Curves.of(scores, memberships).likelihoods(scores) * (
                    1 if evidence is None else evidence
                )
                memberships = posterior(likelihoods, self.time.shares(memberships)[self.time.stretches])
        return memberships

    def guess(self, leanings: np.ndarray) -> np.ndarray:
        """Return memberships of two senses, from one number for each use that hints at the second."""
        scores = _predict(self.votes, leanings)
        second = (1 + np.tanh(scores / max(scores.std(), 1e-12))) / 2
        return np.column_stack([1 - second, second])

    def likelihoods(self, memberships: np.ndarray) -> np.ndarray:
        """Return how well each sense explains the context of each of these uses."""
        scores = _predict(self.votes, memberships)
        return _Curves.of(scores, memberships).likelihoods(scores, _TRUST)

    def held_out(self, is_second: np.ndarray) -> np.ndarray:
        """Return how far each use leans to the second of two senses, by a regression on the other uses."""
        return _predict(self._linear, is_second)

    def classifier(self, memberships: np.ndarray) -> Classifier:
        """Return the rule for uses that were not learnt from."""
        weights = self._directions.T @ _predict(self._inverse, memberships).astype(np.float32)
        return Classifier(self._mean, weights, _Curves.of(_predict(self._linear, memberships), memberships))


def _predict(votes: Floats, memberships: np.ndarray) -> np.ndarray:
    return (votes @ (memberships - memberships.mean(axis=0)).astype(np.float32)).astype(np.float64)


def _nearest(similarities: Floats) -> Floats:
    """Return weights that average each use's nearest uses, and those whose nearest it is."""
    count = min(_NEIGHBORS, len(similarities))
    least = np.maximum(np.partition(similarities, -count, axis=1)[:, -count, None], 0)
    links = similarities * (similarities >= least)
    links = links + links.T
    return links / np.maximum(links.sum(axis=1, keepdims=True), 1e-12)
