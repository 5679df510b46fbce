"""Every word's vector in every period, stored as a starting point and the change vectors that move it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from timevec.stats._rows import add_rows
from timevec.support import checks

_BLOCK_ROWS = 1024
_BLOCK_VALUES = 2**22


class Trajectories:
    """The paths of all words: ``base`` in period 0, and from then on the sum of their change vectors.

    The change vector, or delta, ``vectors[j]`` is added to row ``word[j]``, evenly over the periods ``first[j]`` to
    ``last[j]``. It is a step if they are equal and a gradual drift if not. Deltas come in any order and may overlap.

    Parameters
    ----------
    n_periods : int
    base : float32 array of shape (words, vector_size)
    word, first, last : int32 arrays of shape (deltas,)
        With ``1 <= first <= last < n_periods``.
    vectors : float32 array of shape (deltas, vector_size)
    drop_zeros : bool
        Whether to look for zero rows in ``vectors`` and drop them. False leaves a mapped array unread.
    """

    def __init__(
        self,
        n_periods: int,
        base: ArrayLike,
        word: ArrayLike,
        first: ArrayLike,
        last: ArrayLike,
        vectors: ArrayLike,
        *,
        drop_zeros: bool = True,
    ) -> None:
        self.n_periods = checks.whole_number("n_periods", n_periods, 1)
        self.base, self.vectors = (np.ascontiguousarray(own, np.float32) for own in (base, vectors))
        self.word, self.first, self.last = (np.ascontiguousarray(own, np.int32) for own in (word, first, last))
        if self.base.ndim != 2 or self.vectors.shape[1:] != self.base.shape[1:]:
            raise ValueError(f"base and vectors must be equally wide, got {self.base.shape} and {self.vectors.shape}")
        if not self.word.shape == self.first.shape == self.last.shape == self.vectors.shape[:1]:
            raise ValueError("word, first and last must have one entry for each change vector")
        if not ((self.word >= 0) & (self.word < len(self.base))).all():
            raise ValueError(f"each change vector must belong to one of the {len(self.base):,} words")
        if not ((self.first >= 1) & (self.first <= self.last) & (self.last < self.n_periods)).all():
            raise ValueError(f"each change vector must have 1 <= first <= last < {self.n_periods}")
        if drop_zeros and not (kept := self.vectors.any(axis=1)).all():
            self.word, self.first, self.last = self.word[kept], self.first[kept], self.last[kept]
            self.vectors = self.vectors[kept]

    @classmethod
    def from_steps(cls, base: np.ndarray, steps: np.ndarray) -> Self:
        """Build from dense change vectors of shape (words, periods, vector_size), which are zero in period 0.

        ``steps`` is taken over: its non-zero rows are moved to its front, so that no second copy is needed.
        """
        vectors = np.require(steps, np.float32, ["C", "W"]).reshape(-1, base.shape[1])
        kept = np.flatnonzero(vectors.any(axis=1))
        for start in range(0, len(kept), _BLOCK_ROWS):
            vectors[: len(kept)][start : start + _BLOCK_ROWS] = vectors[kept[start : start + _BLOCK_ROWS]]
        # A view keeps the whole dense array alive, which is only worth it while a copy would be large.
        vectors = vectors[: len(kept)].copy() if len(kept) < len(vectors) // 8 else vectors[: len(kept)]
        word, period = np.divmod(kept, steps.shape[1])
        return cls(steps.shape[1], base, word, period, period, vectors, drop_zeros=False)

    @cached_property
    def moves(self) -> np.ndarray:
        """Whether each word has any change vector: bool, of shape (words,)."""
        return np.bincount(self.word, minlength=len(self.base)) > 0

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The deltas in order of word and first period, and where in that list each word's start and end."""
        counts = np.bincount(self.word, minlength=len(self.base))
        return np.lexsort((self.first, self.word)), counts.cumsum() - counts, counts.cumsum()

    def _deltas_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The deltas of ``rows``, and beside each the place of its word among them."""
        order, starts, ends = self._by_word
        places, positions = _ranges(starts[rows], ends[rows] - starts[rows])
        return order[positions], places

    def progress(self, deltas: np.ndarray | slice, periods: ArrayLike) -> np.ndarray:
        """Return the share of each of ``deltas`` that has been added by each of ``periods``, with broadcasting."""
        elapsed = np.subtract(periods, self.first[deltas] - 1, dtype=np.float32)
        return (elapsed / self._durations(deltas).astype(np.float32)).clip(0, 1)

    def at(self, period: int, rows: ArrayLike | None = None) -> np.ndarray:
        """Return a new matrix of the vectors in the period with this index: of all words, or of ``rows``."""
        rows = np.arange(len(self.base)) if rows is None else np.asarray(rows, np.intp)
        matrix, (deltas, places) = self.base.take(rows, axis=0), self._deltas_of(rows)
        shares = self.progress(deltas, range(self.n_periods)[period]).astype(float)
        add_rows(matrix, places[shares > 0], self.vectors, deltas[shares > 0], shares[shares > 0])
        return matrix

    def of(self, rows: ArrayLike) -> np.ndarray:
        """Return the paths of the words in ``rows``, of shape (periods, len(rows), vector_size)."""
        paths = self._steps(np.asarray(rows, np.intp))
        paths[0] = self.base[np.asarray(rows, np.intp)]
        for earlier, later in pairwise(paths):
            later += earlier
        return paths

    def in_blocks(self, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield slices of ``rows`` and `of` each, as the paths of all words at once may take gigabytes."""
        size = max(1, _BLOCK_VALUES // (self.n_periods * self.base.shape[1]))
        for start in range(0, len(rows), size):
            yield slice(start, start + size), self.of(rows[start : start + size])

    def deltas(self) -> np.ndarray:
        """Return the dense change vectors, read-only, of shape (periods - 1, words, vector_size)."""
        size = 4 * self.n_periods * self.base.size
        checks.fits_in_memory("The dense array of change vectors", size, "ask for one period or a few words instead")
        deltas = self._steps(np.arange(len(self.base)))[1:]
        deltas.flags.writeable = False
        return deltas

    def _steps(self, rows: np.ndarray) -> np.ndarray:
        """What each period adds to each of ``rows``: (periods, len(rows), vector_size)."""
        own, places = self._deltas_of(rows)
        deltas, periods = self.spread(own)
        steps = np.zeros((self.n_periods, len(rows), self.base.shape[1]), dtype=np.float32)
        targets = periods * len(rows) + np.repeat(places, self._durations(own))
        add_rows(steps.reshape(-1, self.base.shape[1]), targets, self.vectors, deltas, 1 / self._durations(deltas))
        return steps

    def sweep(self) -> Iterator[np.ndarray]:
        """Yield each period's vectors of the words that ever move (see `moves`), in one buffer that is updated."""
        matrix, places = self.base.compress(self.moves, axis=0), np.cumsum(self.moves, dtype=np.intp) - 1
        deltas, periods = self.spread(np.arange(len(self.word)))
        # In the smallest type that holds them, periods are sorted by counting.
        order = np.argsort(periods.astype(np.min_scalar_type(self.n_periods)), kind="stable")
        for running in np.split(deltas[order], np.bincount(periods, minlength=self.n_periods).cumsum()[:-1]):
            add_rows(matrix, places[self.word[running]], self.vectors, running, 1 / self._durations(running))
            yield matrix

    def _durations(self, deltas: np.ndarray | slice) -> np.ndarray:
        return self.last[deltas] - self.first[deltas] + 1

    def spread(self, deltas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List each of ``deltas`` once for every period that it runs in, and that period beside it."""
        places, periods = _ranges(self.first[deltas], self._durations(deltas))
        return deltas[places], periods


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay ranges of integers end to end, and return which range each member is from, and the members."""
    places = np.repeat(np.arange(len(starts)), sizes)
    return places, (starts - (np.cumsum(sizes) - sizes))[places] + np.arange(len(places))
