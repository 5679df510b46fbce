"""Whether clusters of uses are different enough to be called senses.

Any word's uses fall into clusters, by topic or by set phrase, so a clear gap proves little. What sets two senses apart
is that their contexts have next to nothing in common, as with two different words; or that each use can be told
from the others to belong to one of them, and that their shares change.
"""

from itertools import combinations

import numpy as np
from scipy.special import chdtrc, entr

from timevec.corpus.finding import Positions
from timevec.stats.cells import Floats
from timevec.word_senses.mixture import Mixture
from timevec.word_senses.time_prior import TimePrior

# Set on merged words and usage graphs (benchmarks/senses.py). An encoder's clusters were not chosen to differ in the
# model's own vectors, so less of a difference there is as telling.
_ENOUGH, _ENOUGH_BY_ENCODER = 1.0, 0.85
# A change in the shares is a better guide to where the border lies than to whether there is one.
_TIME_WEIGHT, _TIME_WEIGHT_TO_STAND = 3.0, 2.0
_CHANGE_WEIGHT = 1.0  # of the part of the word's own change that a division explains
# Senses of one genre have much in common. They stand by the variance of their labels that held-out uses explain, by
# what a use's date tells of its label, in nats, and by how seldom chance would let it tell so much.
_REPLICATED, _DATED, _BY_CHANCE = 0.7, 0.05, 0.001
_DATED_IF_CHANGED = 0.02  # less will do for a word whose change the test has already found

FIRST_OF_TWO = np.array([[1, 0]])
"""The one way to put two clusters in two halves."""


class Judge:
    """Gives a division of some uses in two its merit. The `least_merit` must reach ``enough``.

    Parameters
    ----------
    features : float32 array of shape (uses, dimensions)
        From `UseFeatures`; the first ``topic_size`` columns are the topic.
    topic_size : int
    periods : int array of shape (uses,)
    encoded : float32 array of shape (uses, any), optional
        An encoder's vectors of the same uses.
    when : int
        The period into which the word changed, or -1.
    styles : float32 array like ``features``, optional
        What was taken out of those.
    """

    def __init__(
        self,
        features: Floats,
        topic_size: int,
        periods: Positions,
        encoded: Floats | None = None,
        when: int = -1,
        styles: Floats | None = None,
    ) -> None:
        self._features, self._topic_size, self._periods, self._encoded = features, topic_size, periods, encoded
        self._time, self._styles = TimePrior(periods), styles
        is_after = periods >= when
        self.change = is_after / is_after.sum() - ~is_after / (~is_after).sum() if 0 < is_after.mean() < 1 else None
        self.enough = _ENOUGH if encoded is None else _ENOUGH_BY_ENCODER

    def of(self, members: Positions) -> "Judge":
        """Return the judge of some of the uses."""
        encoded = None if self._encoded is None else self._encoded[members]
        return Judge(self._features[members], self._topic_size, self._periods[members], encoded)

    def merits(self, clusters: np.ndarray, choices: np.ndarray, time_weight: float = _TIME_WEIGHT) -> np.ndarray:
        """Return the merit of each way to put ``clusters`` in two halves.

        Parameters
        ----------
        clusters : array of shape (uses, clusters)
            Each use's membership in each.
        choices : array of shape (ways, clusters)
            1 for a cluster in the first half, and 0 for one in the second.
        """
        members = np.eye(clusters.shape[1], dtype=np.float32)[clusters.argmax(axis=1)]
        # The topic counts apart as well, since one sense may well stand in two different places of a sentence.
        views = self._features, self._features[:, : self._topic_size]
        difference = np.mean([_distinctness(view, members, choices) for view in views], axis=0)
        if self._encoded is not None:
            difference = np.maximum(difference, _distinctness(self._encoded, members, choices))
        shares = (self._time.shares(clusters) @ choices.T).clip(0, 1)
        weights = np.bincount(self._time.stretches) / len(clusters)
        return difference + time_weight * (_entropy(weights @ shares) - weights @ _entropy(shares))

    def preferences(self, clusters: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """Return the `merits`, raised for the ways whose shift in shares makes up the word's own change."""
        merits = self.merits(clusters, choices)
        if self.change is None:
            return merits
        halves = np.eye(clusters.shape[1])[clusters.argmax(axis=1)] @ choices.T
        change = self.change @ self._features
        along = self._features @ change / max(change @ change, 1e-12)
        slopes = (along - along.mean()) @ halves / np.maximum(len(halves) * halves.var(axis=0), 1e-9)
        return merits + _CHANGE_WEIGHT * slopes * (self.change @ halves)

    def is_a_change(self, memberships: np.ndarray) -> bool:
        """Whether held-out uses fall into the same two groups, and the groups' shares differ in time."""
        # Taking out an era's style moves the uses that never had it, so the change must also show with it left in.
        views = [self._features] if self._styles is None else [self._features, self._features + self._styles]
        return all(self._shows_change(view, memberships) for view in views)

    def _shows_change(self, vectors: Floats, memberships: np.ndarray) -> bool:
        second, stretches = memberships.argmax(axis=1), self._time.stretches
        if not 0 < second.sum() < len(second):
            return False
        scores = Mixture(vectors, self._periods).held_out(second)
        # The division was helped by the dates, so they are tested on what contexts alone say of it.
        foretold, sizes = scores >= np.sort(scores)[-second.sum()], np.bincount(stretches)
        told = len(second) * _entropy(foretold.mean()) - sizes @ _entropy(np.bincount(stretches, foretold) / sizes)
        least = _DATED if self.change is None else _DATED_IF_CHANGED
        # Twice that is the G statistic, to which chance adds one for each further stretch.
        if told - (len(sizes) - 1) / 2 < least * len(second) or chdtrc(len(sizes) - 1, 2 * told) > _BY_CHANCE:
            return False
        # Groups that have less in common need not be as easy to tell apart.
        allowance = max(self.merits(memberships, FIRST_OF_TWO, time_weight=0).item() - _REPLICATED, 0)
        return bool(np.corrcoef(scores, second)[0, 1] >= np.sqrt(max(_REPLICATED - allowance, 0)))

    def least_merit(self, memberships: np.ndarray) -> float:
        """Return the merit of the two senses that are most alike, which says whether the division stands."""
        senses, merits = memberships.argmax(axis=1), []
        for pair in combinations(range(memberships.shape[1]), 2):
            if not np.isin(pair, senses).all():
                return 0.0
            members = np.flatnonzero(np.isin(senses, pair))
            own, judge = memberships[members][:, pair], self if len(members) == len(senses) else self.of(members)
            merits.append(
                judge.merits(own / own.sum(axis=1, keepdims=True), FIRST_OF_TWO, _TIME_WEIGHT_TO_STAND).item()
            )
        return min(merits)


def _distinctness(vectors: Floats, members: Floats, choices: np.ndarray) -> np.ndarray:
    """Return |a - b|^2 / (|a|^2 + |b|^2) for the means of each choice's halves: 0 if they are alike, 1 if unrelated.

    Squared lengths come from products of different vectors, so a small half does not seem to lie further out.
    """
    sums = (members.T @ vectors).astype(np.float64)
    products, own_products = sums @ sums.T, np.einsum("ud,ud->u", vectors, vectors) @ members
    halves = np.stack([choices, 1 - choices]).astype(np.float64)
    sizes = halves @ members.sum(axis=0)
    within = ((halves @ products) * halves).sum(axis=2) - halves @ own_products
    lengths = (within / np.maximum(sizes * (sizes - 1), 1)).sum(axis=0)
    across = ((halves[0] @ products) * halves[1]).sum(axis=1) / np.maximum(sizes.prod(axis=0), 1)
    return np.where(lengths > 1e-9, 1 - 2 * across / np.maximum(lengths, 1e-9), 0)


def _entropy(share: np.ndarray) -> np.ndarray:
    return entr(share) + entr(np.maximum(1 - share, 0))
