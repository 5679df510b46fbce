"""What a model keeps of each word's recent use, in place of the text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from timevec.training.blocks import Floats

_PREFIX = "memory."
_ROWS_AT_ONCE = 1024  # which stay in the processor's cache


class Usual(NamedTuple):
    """How each word has been used since its last change. Variances are relative to that of a use of weight one."""

    mean: Floats  # (words, width)
    precision: Floats  # one over the variance of that mean; 0 for a word that was never used
    n_folds: Floats  # of witnesses, that bear it out
    n_uses: Floats
    noise: Floats  # the variance of a use of weight one
    mean_square: Floats  # of the cosine between two folds' departures from the mean
    wander: Floats  # the variance of its mean from one period to the next, beyond that of sampling
    between_strata: Floats  # likewise


class Recent(NamedTuple):
    """Some uses of each word, from one period or several, as departures from its `Usual` mean.

    Each fold of witnesses in each period has the weighted sum of its departures.
    """

    mean: Floats  # (words, width)
    weight: Floats  # 0 for a word with no such uses
    squares: Floats  # of the lengths of the folds' sums, added up
    fourths: Floats  # their fourth powers, likewise
    wander: Floats  # the variance that the wander of its periods and the mix of its strata add, times weight squared
    n_folds: Floats
    n_uses: Floats
    first: Floats  # its first period

    @classmethod
    def none(cls, n_words: int, width: int) -> Self:
        """No uses of any word."""
        return cls(np.zeros((n_words, width), np.float32), *np.zeros((len(cls._fields) - 1, n_words), np.float32))

    def joined(self, later: "Recent", are_same_witnesses: bool) -> "Recent":
        """These uses and ``later`` ones together."""
        weight = self.weight + later.weight
        return Recent(
            self.mean + (later.weight / np.maximum(weight, 1e-30))[:, None] * (later.mean - self.mean),
            weight,
            self.squares + later.squares,
            self.fourths + later.fourths,
            self.wander + later.wander,
            np.maximum(self.n_folds, later.n_folds) if are_same_witnesses else self.n_folds + later.n_folds,
            self.n_uses + later.n_uses,
            np.where(self.weight > 0, self.first, later.first),
        )

    @property
    def pairs(self) -> np.ndarray:
        """The share of the pairs of uses that are from different folds, each fold counted by how far it departs."""
        return np.maximum(1 - self.fourths / np.maximum(self.squares**2, 1e-30), 0)

    @property
    def chance(self) -> np.ndarray:
        """How much of the mean's squared departure is only each fold's agreement with itself."""
        return self.squares / np.maximum(self.weight**2, 1e-30)

    @property
    def precision(self) -> np.ndarray:
        """One over the variance of the mean."""
        return self.weight**2 / np.maximum(self.weight + self.wander, 1e-30)


Table = TypeVar("Table", Usual, Recent)


def take(table: Table, rows: np.ndarray) -> Table:
    """A copy of some words' entries."""
    return type(table)(*(column[rows] for column in table))


def put(table: Usual | Recent, rows: np.ndarray, values: Usual | Recent) -> None:
    """Replace some words' entries."""
    for column, own in zip(table, values, strict=True):
        column[rows] = own


@dataclass
class Memory:
    """All that an update needs of the earlier text.

    Attributes
    ----------
    usual
    suspect : Recent
        The latest uses of the words that seem to be changing, which are not in ``usual``.
    moved : float32 array of shape (words,)
        The squared length of the last change that an update found, or 0.
    mix : csr_array of shape (words, strata)
        The share of each word's usual weight that each stratum has; empty without ``control``.
    strata : uint64 array
        A hash of each stratum's name.
    n_periods, n_words : int
        Those of the model when it was trained.
    n_tested : int
        The periods that updates have tested since.
    """

    usual: Usual
    suspect: Recent
    moved: Floats
    mix: csr_array
    strata: NDArray[np.uint64]
    n_periods: int
    n_words: int
    n_tested: int = 0

    def as_extras(self) -> dict[str, np.ndarray]:
        """This memory as a model's extra arrays, with a byte for each number of a mean."""
        rows = np.flatnonzero(self.suspect.weight)
        arrays = {
            **_packed("usual", self.usual),
            **_packed("suspect", take(self.suspect, rows)),
            "suspect.rows": rows.astype(np.int32),
            "moved": self.moved.astype(np.float16),
            "mix.shares": self.mix.data.astype(np.float16),
            "mix.strata": self.mix.indices.astype(np.int32),
            "mix.starts": self.mix.indptr.astype(np.int64 if self.mix.nnz else np.int8),
            "strata": self.strata,
            "counts": np.array([self.n_periods, self.n_words, self.n_tested]),
        }
        return {_PREFIX + name: array for name, array in arrays.items()}

    @classmethod
    def saved_in(cls, extras: Mapping[str, np.ndarray], n_words: int) -> Self:
        """A copy of the memory among a model's extra arrays, with room for ``n_words``."""
        saved = {name.removeprefix(_PREFIX): array for name, array in extras.items() if name.startswith(_PREFIX)}
        usual = Usual(*_unpacked("usual", saved))
        n_added = n_words - len(usual.mean)
        usual = Usual(np.pad(usual.mean, ((0, n_added), (0, 0))), *np.pad(usual[1:], ((0, 0), (0, n_added))))
        known = usual.precision > 0
        for column in usual.noise, usual.mean_square, usual.wander, usual.between_strata:
            column[~known] = np.median(column[known]) if known.any() else 1
        suspect = Recent.none(*usual.mean.shape)
        put(suspect, saved["suspect.rows"], Recent(*_unpacked("suspect", saved)))
        starts = np.pad(saved["mix.starts"].astype(np.int64), (0, n_added), "edge")
        mix = csr_array(
            (saved["mix.shares"].astype(np.float32), saved["mix.strata"], starts), (n_words, len(saved["strata"]))
        )
        mix.check_format()
        moved = np.pad(saved["moved"].astype(np.float32), (0, n_added))
        return cls(usual, suspect, moved, mix, saved["strata"], *saved["counts"].tolist())


def has_memory(extras: Mapping[str, np.ndarray]) -> bool:
    """Whether a model with these extra arrays can be updated."""
    return _PREFIX + "counts" in extras


def _packed(name: str, table: Usual | Recent) -> dict[str, np.ndarray]:
    steps, means = np.empty(len(table.mean), np.float32), np.empty(table.mean.shape, np.int8)
    for first in range(0, len(steps), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        steps[rows] = np.maximum(np.abs(table.mean[rows]).max(axis=1, initial=0), 1e-30) / 127
        means[rows] = np.rint(table.mean[rows] / steps[rows, None])
    return {f"{name}.means": means, f"{name}.figures": np.array([steps, *table[1:]], np.float32)}


def _unpacked(name: str, saved: Mapping[str, np.ndarray]) -> list[Floats]:
    steps, *figures = saved[f"{name}.figures"]
    return [saved[f"{name}.means"] * steps[:, None], *figures]
