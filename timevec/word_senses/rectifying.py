"""Shares that a checked random sample has corrected: prediction-powered inference (Angelopoulos et al. 2023).

The guesses give each group a share, and their mean error on the sample is added to it. The interval rests on the draw
alone, so it holds however wrong the guesses are; the better they are, the narrower it is.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from timevec.corpus.finding import Positions
from timevec.own_words.proportions import Shares, wilson

_UNSEEN_ERROR = 0.5  # squared error that is added to a sample's, since one with no errors does not prove there are none
_BORROWED = 1.0  # a group's own errors are pooled with this much variance's worth of all groups'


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

        def ratio(above: np.ndarray, below: np.ndarray, least: float = 0) -> np.ndarray:
            """Of two sums over each group's sample, drawn towards that of all groups: errors may gather in some."""
            above, below = sums(is_drawn, above), sums(is_drawn, below)
            overall = (above.sum(axis=0) + _UNSEEN_ERROR) / (below.sum(axis=0) + _UNSEEN_ERROR)
            return ((above + _BORROWED * overall) / (below + _BORROWED)).clip(least * overall, 1)

        truth = 1.0 * (self.senses[:, None] == np.arange(self.guesses.shape[1]))
        is_drawn, known = (self.chances > 0) & (groups >= 0), self.copies * (self.senses >= 0)
        # What was checked is known. The drawn uses speak for the rest, each as far as it might have been left out.
        rest, drawn = self.weights - known, is_drawn * (self.weights / (self.chances + ~is_drawn) - self.copies + 1e-6)
        seen, guessed = (values - means(drawn, values)[groups] for values in (truth, self.guesses))
        slopes = ratio(seen * guessed, guessed**2)
        squares = (seen - slopes[groups] * guessed) ** 2
        left = ratio(squares, seen**2, least=0.5)  # a few uses often have no error just by luck
        shift = slopes * (means(rest, self.guesses) - means(drawn, self.guesses))
        share, n_rest = (means(drawn, truth) + shift).clip(0, 1), np.maximum(sums(rest), 1e-12)
        scarcity = sums(drawn**2) / np.maximum(sums(drawn) ** 2, 1e-24)
        unsampled = sums(self.weights * (self.weights - self.copies))
        left *= 1 + scarcity  # the slope was fitted to the same uses
        spread = left * scarcity + (left * sums(rest**2) + unsampled) / n_rest**2
        has_sample = scarcity[:, 0] > 0
        freedom = max(is_drawn.sum() - has_sample.sum() - 1, 1)
        low, high = wilson(share, stdtrit(freedom, (1 + level) / 2) ** 2 * spread)
        # Guesses alone never prove that a sense is there, or that another is. And uses come whole.
        low, high = np.where(sums(drawn, truth) > 0, low, 0), np.where(sums(drawn, 1 - truth) > 0, high, 1)
        whole = np.sort([np.ceil(low * n_rest - 1e-6), np.floor(high * n_rest + 1e-6)], axis=0)
        low, high = (whole / n_rest).clip(0, 1)
        # A use or two must not swing a group's share, so its error is drawn towards that of all groups.
        usual = means(rest, self.guesses) + np.average(truth - self.guesses, axis=0, weights=drawn + 1e-300)
        noise = scarcity * squares[is_drawn].sum(axis=0) / freedom
        between = np.maximum(((share - usual) ** 2 - noise)[has_sample].sum(axis=0) / max(has_sample.sum(), 1), 1e-9)
        share = (usual + has_sample[:, None] * (share - usual) * between / (between + noise)).clip(low, high)
        share /= np.maximum(share.sum(axis=1, keepdims=True), 1e-12)
        totals = np.where(sums(self.weights) > 0, sums(self.weights), np.nan)
        ends = share, np.minimum(low, share), np.maximum(high, share)
        return Shares(*((sums(known, truth) + sums(rest) * end) / totals for end in ends))
