"""A word's course in time as a few knots: it holds between its changes, and moves in a straight line during one."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.sparse import csr_array

from timevec.stats.cells import Doubles, Floats, Places

_RIDGE = 0.1  # uses at the word's mean, which settle a knot that no period reaches


class Knots:
    """Each moving word has one knot more than it has changes.

    Parameters
    ----------
    changes : (3, changes)
        Word, first and last as in `Trajectories`, sorted by word and time, and not overlapping.

    Attributes
    ----------
    words : (moving words,)
    owners : (knots,)
        Each knot's place among those.
    ends : (changes,)
        The knot that each change leads to, from the one before it.
    """

    def __init__(self, changes: np.ndarray) -> None:
        word, self._first, self._last = changes
        self.words, self._movers, n_changes = np.unique(word, return_inverse=True, return_counts=True)
        self.owners = np.repeat(np.arange(len(self.words)), n_changes + 1)
        self.ends = self._movers + np.arange(len(word)) + 1

    def basis(self, movers: Places, periods: np.ndarray) -> csr_array:
        """The share of each knot in some moving words at some periods: (len(periods), knots)."""
        keys = self._movers.astype(np.int64) << 32 | self._first
        n_begun = keys.searchsorted(movers.astype(np.int64) << 32 | periods, side="right")
        latest = n_begun - 1
        to_go = np.maximum(self._last[latest] - periods, 0) / (self._last[latest] - self._first[latest] + 1)
        to_go *= (self._movers[latest] == movers) & (n_begun > 0)
        knots = np.column_stack([np.maximum(movers + latest, 0), movers + n_begun]).ravel()
        shares = np.column_stack([to_go, 1 - to_go]).ravel()
        return csr_array((shares, knots, 2 * np.arange(len(periods) + 1)), (len(periods), len(self.owners)))

    def fit(self, movers: Places, periods: np.ndarray, means: Floats, weights: Doubles) -> tuple[Doubles, np.ndarray]:
        """Fit the knots to centred ``means`` by least squares. Also return each word's explained sum of squares."""
        basis = self.basis(movers, periods)
        weighted = csr_array(basis.T * weights)
        gram, crossed = weighted @ basis, weighted @ means
        fitted = solveh_banded([np.append(0, gram.diagonal(1)), gram.diagonal() + _RIDGE], crossed)
        return fitted, np.bincount(self.owners, np.vecdot(fitted, crossed))
