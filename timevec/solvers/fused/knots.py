"""The vectors that the refit trains."""

import numpy as np
from numpy.typing import NDArray

from timevec.training.blocks import Floats, Rows
from timevec.vectors import Trajectories

Places = NDArray[np.intp]


class Knots:
    """Each moving word's path as one vector more than it has changes: the vector holds between changes, and moves in
    a straight line during one.

    Parameters
    ----------
    base : (words, vector_size)
    changes : (3, changes)
        Word, first and last as in `Trajectories`, sorted by word and time, and not overlapping.
    n_periods

    Attributes
    ----------
    rows : (moving words,)
    starts : (moving words + 1,)
        Where each one's knots start.
    vectors : (knots, vector_size)
    """

    def __init__(self, base: Floats, changes: Rows, n_periods: int) -> None:
        self._base, self._n_periods = base, n_periods
        self._word, self._first, self._last = np.ascontiguousarray(changes)
        self.rows, self._owners, n_changes = np.unique(self._word, return_inverse=True, return_counts=True)
        self.starts = np.append(0, np.cumsum(n_changes + 1))
        self.vectors = np.repeat(base[self.rows], n_changes + 1, axis=0)
        self._keys = self._owners * n_periods + self._first

    def place(self, owners: Places, periods: Rows) -> tuple[Places, Floats]:
        """The knot that each moving word is at or on its way to, and the part of that way which it has still to go."""
        n_begun = self._keys.searchsorted(owners * self._n_periods + periods, side="right")
        latest = n_begun - 1
        to_go = np.maximum(self._last[latest] - periods, 0) / (self._last[latest] - self._first[latest] + 1)
        is_own = (self._owners[latest] == owners) & (n_begun > 0)
        return owners + n_begun, (to_go * is_own).astype(np.float32)

    def trajectories(self) -> Trajectories:
        """The paths of all words, as a starting vector and change vectors."""
        base, ends = self._base.copy(), self._owners + np.arange(len(self._word)) + 1
        base[self.rows] = self.vectors[self.starts[:-1]]
        vectors = self.vectors[ends] - self.vectors[ends - 1]
        return Trajectories(self._n_periods, base, self._word, self._first, self._last, vectors)
