"""Where a block's vectors come from, and where their displacement goes."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from timevec import _sgd_inner
from timevec.training._sampling import alias_table
from timevec.training.blocks import Contexts, Floats, Rows, Sampler, padded_matrix


class Displacement(NamedTuple):
    """How training on one block moved some rows."""

    rows: Rows
    before: Floats
    after: Floats
    factors: Floats  # these three are a `Damping`
    along: Floats
    direction: Floats
    exposures: Floats  # each row's learning rate, summed over its updates

    def between(self, first_row: int, end_row: int) -> "Displacement":
        """The part that concerns the model's rows from ``first_row`` up to ``end_row``."""
        part = slice(*self.rows.searchsorted([first_row, end_row]))
        rows, before, after, factors, along, direction, exposures = self
        return Displacement(
            rows[part], before[part], after[part], factors[part], along[part], direction, exposures[part]
        )


class Store(Protocol):
    """The word vectors, or the context vectors, of a model in training."""

    @property
    def arrays(self) -> list[np.ndarray]:
        """Everything that training changes, for a checkpoint."""

    def read(self, period: int, rows: Rows, out: Floats, copy: Floats) -> None:
        """Write the period's vectors of ``rows`` into both padded matrices."""

    def move(self, period: int, displacement: Displacement) -> None:
        """Take in a displacement. Calls on different rows may run at the same time."""


class Matrix:
    """Vectors that are the same in every period. Training changes ``vectors`` in place."""

    def __init__(self, vectors: Floats) -> None:
        self._vectors = vectors
        self.arrays: list[np.ndarray] = [vectors]

    def read(self, period: int, rows: Rows, out: Floats, copy: Floats) -> None:
        _sgd_inner.copy_rows(self._vectors, rows, out, copy)

    def move(self, period: int, displacement: Displacement) -> None:
        _sgd_inner.add_displacement(self._vectors, *displacement[:-1])


class FrozenContexts:
    """Context vectors that training leaves alone, with noise by the given counts for each period.

    Parameters
    ----------
    vectors : (rows, vector_size)
    sampler
    counts : (periods, rows)

    Attributes
    ----------
    matrix
        The vectors, padded.
    noise, noise_starts
        The periods' alias tables end to end, and where each starts.
    mean_noise
        The mean of each period's noise vectors, padded.
    """

    def __init__(self, vectors: Floats, sampler: Sampler, counts: csr_array) -> None:
        self.matrix = padded_matrix(*vectors.shape)
        self.matrix[:, : vectors.shape[1]] = vectors
        self.noise_starts = counts.indptr.astype(np.int64)
        self.noise = np.empty((self.noise_starts[-1], 3), np.uint32)
        self.mean_noise = padded_matrix(counts.shape[0], vectors.shape[1])
        for period in np.flatnonzero(np.diff(self.noise_starts)).tolist():
            own = slice(*self.noise_starts[period : period + 2])
            rows = counts.indices[own].astype(np.int32)
            shares = sampler.noise_shares(rows, counts.data[own] * sampler.keep[rows])
            self._noise_of(period)[:] = alias_table(shares, rows)
            self.mean_noise[period] = shares.astype(np.float32) @ self.matrix[rows]

    def for_rows(self, rows: Rows, period: int) -> Contexts:
        """The context side of a kernel pass over text of that period, whose tokens are indices into ``rows``."""
        return Contexts(self.matrix, rows, self._noise_of(period), move=False)

    def _noise_of(self, period: int) -> NDArray[np.uint32]:
        return self.noise[self.noise_starts[period] : self.noise_starts[period + 1]]
