"""Means with bands, from leaving out one fold of witnesses at a time."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from timevec.stats.cells import Doubles

_WHOLE = 1 - 1e-9
# What a line's other periods say of a period's variance counts as this many witnesses of its own. With none, two
# witnesses give a band that is absurdly wide or, if they happen to agree, absurdly narrow.
_BORROWED_FREEDOM = 8


class Estimate(NamedTuple):
    """A mean for each period, and the influence of each fold of witnesses on it."""

    value: Doubles  # (periods,): NaN where there is nothing to take the mean of
    influences: Doubles  # (periods, folds): their squares sum to the variance; NaN where one fold has it all
    freedom: Doubles  # (periods,): the degrees of freedom of that sum
    scarcity: Doubles  # (periods,): what the variance would be if that of a use of weight one were one

    @classmethod
    def of(cls, sums: Doubles, weights: Doubles) -> Self:
        """The means of values that have these weighted ``sums`` and ``weights``: both (periods, folds).

        The influences are the jackknife's, scaled to be unbiased for folds of unequal size. A few large folds leave few
        degrees of freedom, however many small ones there are.
        """
        totals = weights.sum(axis=1, keepdims=True)
        totals = np.where(totals > 0, totals, np.nan)
        value, shares = sums.sum(axis=1, keepdims=True) / totals, weights / totals
        left = np.where(shares < _WHOLE, 1 - shares, np.nan)
        odds = shares**2 / left
        freedom = 1 / (np.vecdot(shares, shares) + np.vecdot(odds, odds.sum(axis=1, keepdims=True) - odds))
        return cls(value[:, 0], (sums - weights * value) / totals / np.sqrt(left), freedom, 1 / totals[:, 0])

    def minus(self, other: Self) -> Self:
        """The differences of two lines. What a witness adds to both cancels."""
        ours, theirs = self.scarcity, other.scarcity
        welch = (ours + theirs) ** 2 / (ours**2 / self.freedom + theirs**2 / other.freedom)
        # Welch's rule takes the two for independent, which they are not where they have folds in common.
        n_folds = np.count_nonzero((self.influences != 0) | (other.influences != 0), axis=1)
        freedom = np.clip(welch, 1, np.maximum(n_folds - 1, 1))
        return type(self)(self.value - other.value, self.influences - other.influences, freedom, ours + theirs)

    def band(self, level: float) -> tuple[Doubles, Doubles]:
        """The ends of intervals that hold the true means with probability ``level``.

        They are NaN only if no period has two witnesses.
        """
        own = np.nan_to_num(self.freedom)
        squares = own * np.nan_to_num(np.vecdot(self.influences, self.influences) / self.scarcity)
        elsewhere = own.sum() - own
        borrowed = np.minimum(elsewhere, _BORROWED_FREEDOM)
        squares += (squares.sum() - squares) * borrowed / np.maximum(elsewhere, 1e-9)
        freedom = np.where(own + borrowed > 0, own + borrowed, np.nan)
        reach = stdtrit(freedom, (1 + level) / 2) * np.sqrt(self.scarcity * squares / freedom)
        return self.value - reach, self.value + reach
