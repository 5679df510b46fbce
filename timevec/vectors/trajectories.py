"""Every word's vector in every period, stored as a starting point and the change vectors that move it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from timevec.support import checks
from timevec.vectors import cosine
from timevec.vectors._paths import Paths
from timevec.vectors._rows import add_rows

_BLOCK_ROWS = 1024
_BLOCK_VALUES = 2**22


class ByWord(NamedTuple):
    """The deltas in order of word and first period. Those of row ``i`` are ``order[starts[i] : starts[i + 1]]``."""

    starts: np.ndarray
    order: np.ndarray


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
        self.base = np.ascontiguousarray(base, dtype=np.float32)
        self.word = np.ascontiguousarray(word, dtype=np.int32)
        self.first = np.ascontiguousarray(first, dtype=np.int32)
        self.last = np.ascontiguousarray(last, dtype=np.int32)
        self.vectors = np.ascontiguousarray(vectors, dtype=np.float32)
        self._check()
        if drop_zeros and not (kept := self.vectors.any(axis=1)).all():
            self.word, self.first, self.last = self.word[kept], self.first[kept], self.last[kept]
            self.vectors = self.vectors[kept]

    def _check(self) -> None:
        if self.base.ndim != 2 or self.vectors.shape[1:] != self.base.shape[1:]:
            raise ValueError(f"base and vectors must be equally wide, got {self.base.shape} and {self.vectors.shape}")
        if not self.word.shape == self.first.shape == self.last.shape == self.vectors.shape[:1]:
            raise ValueError("word, first and last must have one entry for each change vector")
        if not ((self.word >= 0) & (self.word < len(self.base))).all():
            raise ValueError(f"each change vector must belong to one of the {len(self.base):,} words")
        if not ((self.first >= 1) & (self.first <= self.last) & (self.last < self.n_periods)).all():
            raise ValueError(f"each change vector must have 1 <= first <= last < {self.n_periods}")

    @classmethod
    def from_steps(cls, base: np.ndarray, steps: np.ndarray) -> Self:
        """Build from dense change vectors of shape (words, periods, vector_size), which are zero in period 0.

        ``steps`` is taken over: its non-zero rows are moved to its front, so that no second copy is needed.
        """
        if steps.shape[::2] != base.shape:
            raise ValueError(f"steps must have a path for each row of a {base.shape} base, got {steps.shape}")
        n_periods = steps.shape[1]
        kept, vectors = _compact(steps)
        period = (kept % n_periods).astype(np.int32)
        return cls(n_periods, base, kept // n_periods, period, period, vectors, drop_zeros=False)

    @classmethod
    def from_periods(cls, matrices: Iterable[np.ndarray], n_periods: int) -> Self:
        """Build from one (words, vector_size) matrix for each period. The iterable may reuse one buffer."""
        remaining = iter(matrices)
        base = np.array(next(remaining), dtype=np.float32)
        previous = base.copy()
        steps = np.zeros((len(base), n_periods, base.shape[1]), dtype=np.float32)
        for period, matrix in zip(range(1, n_periods), remaining, strict=True):
            np.subtract(matrix, previous, out=steps[:, period])
            previous[:] = matrix
        return cls.from_steps(base, steps)

    @cached_property
    def moves(self) -> np.ndarray:
        """Whether each word has any change vector: bool, of shape (words,)."""
        moves = np.zeros(len(self.base), dtype=bool)
        moves[self.word] = True
        return moves

    @cached_property
    def slots(self) -> np.ndarray:
        """Each word's place among those that move, or -1."""
        return np.where(self.moves, np.cumsum(self.moves, dtype=np.intp) - 1, -1)

    @cached_property
    def base_lengths(self) -> np.ndarray:
        """The length of each row of ``base``, or 1 for a zero row."""
        return cosine.lengths(self.base)

    @cached_property
    def by_word(self) -> ByWord:
        """Where each word's deltas are."""
        order = np.argsort(self.word.astype(np.int64) * self.n_periods + self.first, kind="stable")
        return ByWord(np.append(0, np.bincount(self.word, minlength=len(self.base)).cumsum()), order)

    @cached_property
    def compiled(self) -> Paths:
        """These paths as the compiled routines read them."""
        in_order = (array[self.by_word.order] for array in (self.word, self.first, self.last))
        return Paths(self.n_periods, self.base, self.vectors, *self.by_word, *in_order)

    def at(self, period: int, rows: np.ndarray | None = None) -> np.ndarray:
        """Return a new matrix of the vectors in the period with this index: of all words, or of ``rows``."""
        return self.each_at(np.arange(len(self.base)) if rows is None else rows, [period])

    def each_at(self, rows: ArrayLike, periods: ArrayLike) -> np.ndarray:
        """Return the vector of each of ``rows`` in its entry of ``periods``: (len(rows), vector_size)."""
        rows = np.asarray(rows, np.intp)
        vectors = np.empty((len(rows), self.base.shape[1]), np.float32)
        self.compiled.vectors_at(rows, np.asarray(periods, np.intp), vectors)
        return vectors

    def direction(self, row: int, period: int) -> np.ndarray:
        """Return one word's unit vector in one period."""
        vector = np.empty(self.base.shape[1], np.float32)
        self.compiled.direction(row, period, vector)
        return vector

    def of(self, rows: ArrayLike) -> np.ndarray:
        """Return the paths of the words in ``rows``, of shape (periods, len(rows), vector_size)."""
        rows = np.asarray(rows, np.intp)
        paths = np.empty((self.n_periods, len(rows), self.base.shape[1]), np.float32)
        self.compiled.paths_of(rows, paths)
        return paths

    def in_blocks(self, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield slices of ``rows`` and `of` each, as the paths of all words at once may take gigabytes."""
        size = max(1, _BLOCK_VALUES // (self.n_periods * self.base.shape[1]))
        for start in range(0, len(rows), size):
            yield slice(start, start + size), self.of(rows[start : start + size])

    def deltas(self) -> np.ndarray:
        """Return the dense change vectors, of shape (periods - 1, words, vector_size)."""
        size = 4 * self.n_periods * self.base.size
        checks.fits_in_memory("The dense array of change vectors", size, "ask for one period or a few words instead")
        deltas, periods = self.spread(np.arange(len(self.word)))
        steps = np.zeros((self.n_periods - 1, *self.base.shape), dtype=np.float32)
        targets = (periods - 1) * len(self.base) + self.word[deltas]
        add_rows(steps.reshape(-1, self.base.shape[1]), targets, self.vectors, deltas, 1 / self._durations(deltas))
        return steps

    def sweep(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Go through the periods in order, following only the words that ever move (see `moves`).

        Yields
        ------
        matrix : array of shape (moving words, vector_size)
            Their vectors in this period. It is one buffer, updated in place.
        moved : int array
            The rows of ``matrix`` that differ from the period before.
        """
        matrix = self.base.compress(self.moves, axis=0)
        bounds, running = self.running(np.arange(len(self.word)))
        for start, end in pairwise(bounds):
            current = running[start:end].astype(np.intp)
            slots, moved = self.slots[self.word[current]], np.zeros(len(matrix), dtype=bool)
            add_rows(matrix, slots, self.vectors, current, 1 / self._durations(current))
            moved[slots] = True
            yield matrix, np.flatnonzero(moved)

    def running(self, deltas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return where each period starts in a list of the places in ``deltas`` that run in it, and that list."""
        _, periods = self.spread(deltas)
        places = np.repeat(np.arange(len(deltas), dtype=np.int32), self._durations(deltas))
        # In the smallest type that holds them, periods are sorted by counting.
        order = np.argsort(periods.astype(np.min_scalar_type(self.n_periods)), kind="stable")
        return np.append(0, np.bincount(periods, minlength=self.n_periods).cumsum()), places[order]

    def _durations(self, deltas: np.ndarray) -> np.ndarray:
        return self.last[deltas] - self.first[deltas] + 1

    def spread(self, deltas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List each of ``deltas`` once for every period that it runs in, and that period beside it."""
        durations = self._durations(deltas)
        offsets = np.repeat(self.first[deltas] - (np.cumsum(durations) - durations), durations)
        return np.repeat(deltas, durations), offsets + np.arange(len(offsets))


def _compact(dense: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move the non-zero vectors of ``dense`` to its front, and return their flat positions and them."""
    rows = np.require(dense, np.float32, ["C", "W"]).reshape(-1, dense.shape[-1])
    kept, n_kept = [np.zeros(0, np.intp)], 0
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        non_zero = np.flatnonzero((block != 0).any(axis=1))
        if n_kept < start or len(non_zero) < len(block):
            rows[n_kept : n_kept + len(non_zero)] = block[non_zero]
        n_kept += len(non_zero)
        kept.append(start + non_zero)
    # A view keeps the whole dense array alive, which is only worth it while a copy would be large.
    return np.concatenate(kept), rows[:n_kept].copy() if n_kept < len(rows) // 8 else rows[:n_kept]
