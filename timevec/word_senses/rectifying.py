"""Shares that a checked random sample has corrected: prediction-powered inference (Angelopoulos et al. 2023).

The guesses give each group a share, and their mean error on the sample is added to it. The interval rests on the draw
alone, so it holds however wrong the guesses are; the better they are, the narrower it is.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from timevec.corpus.finding import Positions
from timevec.word_senses.shares import Shares, wilson

_UNSEEN_ERROR = 0.5  # squared error that is added to a sample's, since one with no errors does not prove there are none


class CheckedSample(NamedTuple):
    """Some uses, of which some were checked."""

    guesses: np.ndarray  # (uses, senses)
    senses: Positions  # as checked, or -1
    chances: np.ndarray  # with which a checked use was drawn; 0 if it was chosen, or is not checked
    copies: np.ndarray
    weights: np.ndarray  # the uses that each stands for, its own copies included

    def shares(self, groups: Positions, n_groups: int, level: float) -> Shares:
        """Return the share that each sense has among all the uses of each group. A group of -1 is left out."""

        def sums(weights: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
            columns = weights[None] if values is None else weights * values.T
            return np.column_stack([np.bincount(groups + 1, own, n_groups + 1)[1:] for own in columns])

        def means(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
            return sums(weights, values) / np.maximum(sums(weights), 1e-12)

        def scarcity(weights: np.ndarray) -> np.ndarray:
            return sums(weights**2) / np.maximum(sums(weights) ** 2, 1e-24)

        truth, is_drawn = 1.0 * (self.senses[:, None] == np.arange(self.guesses.shape[1])), self.chances > 0
        is_drawn &= groups >= 0
        own = self.copies * (self.senses >= 0)
        # What was checked is known. The drawn uses speak for the rest, each as far as it might have been left out.
        rest, drawn = self.weights - own, np.zeros(len(groups))
        drawn[is_drawn] = (self.weights / np.maximum(self.chances, 1e-300) - self.copies)[is_drawn] + 1e-6
        has_sample = sums(drawn) > 0
        seen, guessed = ((values - means(drawn, values)[groups])[is_drawn] for values in (truth, self.guesses))
        slopes = ((seen * guessed).sum(axis=0) + _UNSEEN_ERROR) / ((guessed**2).sum(axis=0) + _UNSEEN_ERROR)
        slopes, freedom = slopes.clip(0, 1), max(is_drawn.sum() - has_sample.sum() - 1, 1)
        left = (((seen - slopes * guessed) ** 2).sum(axis=0) + _UNSEEN_ERROR) / ((seen**2).sum(axis=0) + _UNSEEN_ERROR)
        by_guesses, errors = slopes * means(rest, self.guesses), truth - slopes * self.guesses
        share = (by_guesses + means(drawn, errors)).clip(0, 1)
        unsampled = sums(self.weights * (self.weights - self.copies)) / np.maximum(sums(rest) ** 2, 1e-24)
        spread = np.minimum(left, 1) * (scarcity(drawn) + scarcity(rest)) + unsampled
        low, high = wilson(share, stdtrit(freedom, (1 + level) / 2) ** 2 * spread)
        # Guesses alone never prove that a sense is there, or that another is.
        low, high = np.where(sums(drawn, truth) > 0, low, 0), np.where(sums(drawn, 1 - truth) > 0, high, 1)
        # A use or two must not swing a group's share, so its error is drawn towards that of all groups.
        usual = np.average(errors, axis=0, weights=drawn + 1e-300)
        excess, noise = (
            means(drawn, errors) - usual,
            ((seen - slopes * guessed) ** 2).sum(axis=0) / freedom * scarcity(drawn),
        )
        between = np.maximum((has_sample * (excess**2 - noise)).sum(axis=0) / max(has_sample.sum(), 1), 0)
        share = (by_guesses + usual + has_sample * excess * (between + 1e-9) / (between + noise + 1e-9)).clip(low, high)
        share /= np.maximum(share.sum(axis=1, keepdims=True), 1e-12)
        totals = np.where(sums(self.weights) > 0, sums(self.weights), np.nan)
        ends = share, np.minimum(low, share), np.maximum(high, share)
        return Shares(*((sums(own, truth) + sums(rest) * end) / totals for end in ends))
