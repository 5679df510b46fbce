"""The data of every statistic: the context vectors of some words, summed by period, fold of witnesses and stratum."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from timevec.stats._rows import add_rows, row_products

Places = NDArray[np.intp]
Labels = NDArray[np.int32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

FEWEST_USES = 5  # on each side of a date, since an arrival is no change
_DENSE = 16  # possible keys for each member, up to which counting them is quicker than sorting
_LEAST_NOISE = 0.01  # uses that are all alike have no variance, and must still not be divided by it


def grouped(*keys: np.ndarray) -> tuple[Places, Places]:
    """Number the distinct combinations of ``keys`` in order. Return a member of each, and each member's number."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        combined = combined * (int(key.max(initial=0)) + 1) + key
    if (size := int(combined.max(initial=0)) + 1) < _DENSE * len(combined):
        numbers = np.empty(size, np.intp)
        distinct = np.flatnonzero(np.bincount(combined) > 0)
        numbers[distinct] = np.arange(len(distinct))
        groups = numbers[combined]
    else:
        distinct, groups = np.unique(combined, return_inverse=True)
    members = np.empty(len(distinct), np.intp)
    members[groups] = np.arange(len(groups))
    return members, groups


def summed(vectors: Floats, targets: Places, n_targets: int, weights: np.ndarray | None = None) -> Floats:
    """Return the sum of the ``vectors`` with each target, times their ``weights``."""
    sums, factors = np.zeros((n_targets, vectors.shape[1]), np.float32), np.ones(len(targets))
    add_rows(sums, targets, vectors, np.arange(len(targets)), factors if weights is None else factors * weights)
    return sums


def ranks_within(owners: np.ndarray) -> Places:
    """Number the members of each run of rising ``owners`` from zero."""
    places = np.arange(len(owners))
    return places - np.maximum.accumulate(places * (np.diff(owners, prepend=-1) != 0))


@dataclass(frozen=True, eq=False)
class CellSums:
    """A row for each cell, in order of word and period. Words are counted from zero, and each has a cell."""

    owners: Places
    periods: Labels
    folds: Labels  # bundles of witnesses, which vary independently of each other
    strata: Labels
    controls: Labels  # the cell's side, 0 or 1, in a negative control
    sums: Floats  # (cells, width): of the weighted vectors
    weights: Doubles
    counts: Places

    @classmethod
    def of(cls, vectors: Floats, weights: np.ndarray, owners: Places, *labels: Labels) -> tuple[Self, Places]:
        """Pool uses by their word, and their period, fold, stratum and control. Also return the cell of each."""
        members, cells = grouped(owners, *labels)
        periods, folds, strata, controls = (each[members] for each in labels)
        sums, totals = summed(vectors, cells, len(members), weights), np.bincount(cells, weights).astype(np.float64)
        return cls(owners[members], periods, folds, strata, controls, sums, totals, np.bincount(cells)), cells

    @property
    def n_words(self) -> int:
        """How many words have cells here."""
        return int(self.owners[-1]) + 1

    @cached_property
    def word_strata(self) -> Places:
        """A number for each cell, which those of one word and one stratum share."""
        return grouped(self.owners, self.strata)[1] if self.strata.any() else self.owners

    @cached_property
    def word_folds(self) -> tuple[Places, Places]:
        """A cell of each word and fold, and a number for each cell, which those of one word and one fold share."""
        return grouped(self.owners, self.folds)

    @cached_property
    def squares(self) -> Floats:
        """The squared length of each sum."""
        return np.vecdot(self.sums, self.sums)

    @cached_property
    def own_products(self) -> Doubles:
        """Each residual sum times that of its fold in its stratum, as it would be if no mean had been taken out."""
        members, parts = grouped(self.word_folds[1], self.strata) if self.strata.any() else self.word_folds
        others = (
            1 - np.bincount(parts, self.weights)[parts] / np.bincount(self.word_strata, self.weights)[self.word_strata]
        )
        products = row_products(self.sums, np.arange(len(parts)), summed(self.sums, parts, len(members)), parts)
        return products / np.maximum(others, 1e-6)

    @cached_property
    def freedom(self) -> Places:
        """Each word's degrees of freedom: its cells, less the means of its strata."""
        return np.bincount(self.owners) - np.bincount(self.owners[grouped(self.word_strata)[0]])

    def means(self, groups: Places) -> Floats:
        """Return the mean vector of each of ``groups``, which number the cells."""
        totals = np.bincount(groups, self.weights)
        return summed(self.sums, groups, len(totals), 1 / totals[groups])

    def subtract(self, offsets: Floats, sources: Places) -> None:
        """Take ``offsets[sources]`` from the vector of each cell's uses, in place, before anything is asked of them."""
        add_rows(self.sums, np.arange(len(self.sums)), offsets, sources, -self.weights)

    def make_residual(self) -> Floats:
        """Take from each cell its word's mean in its stratum. Return each word's mean over all strata."""
        means = self.means(self.owners)
        self.subtract(self.means(self.word_strata) if self.strata.any() else means, self.word_strata)
        return means

    def centred(self, values: Doubles) -> Doubles:
        """Return ``values`` (cells, columns) less their weighted mean in each word and stratum."""
        groups = self.word_strata
        sums = np.transpose([np.bincount(groups, self.weights * column) for column in values.T])
        return values - (sums / np.bincount(groups, self.weights)[:, None])[groups]


@dataclass(frozen=True, eq=False)
class Entries:
    """Some periods of each of some words, word after word and in order of period. Every word has at least one."""

    starts: Places  # (words + 1,): where each word's entries start
    periods: Labels
    weights: Doubles

    @cached_property
    def owners(self) -> Places:
        """Each entry's word."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def at(self, words: Places, periods: np.ndarray) -> Places:
        """The first entry of each of ``words`` from one of ``periods`` on, or else the end of its entries."""
        return (self.owners.astype(np.int64) << 32 | self.periods).searchsorted(words.astype(np.int64) << 32 | periods)

    def before(self, values: np.ndarray) -> np.ndarray:
        """The sum of ``values`` over each entry's earlier ones."""
        reached = np.cumsum(values) - values
        return reached - reached[self.starts[self.owners]]

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum of ``values`` for each word."""
        return np.add.reduceat(values, self.starts[:-1])

    def time_bins(self, most: int, opens: np.ndarray | None = None) -> Places:
        """Join each word's entries into at most ``most`` time bins, by their weight and their number alike.

        A bin starts at each entry that ``opens`` marks, of which a word must have fewer than ``most``.
        """
        opens = np.zeros(len(self.periods), bool) if opens is None else opens
        ranks, sizes = ranks_within(self.owners), np.diff(self.starts)[self.owners]
        shares = (self.before(self.weights) + self.weights / 2) / self.totals(self.weights)[self.owners]
        n_even = most - self.totals(opens.astype(np.intp))[self.owners]
        even = np.where(sizes <= most, ranks, (n_even * (shares + (ranks + 0.5) / sizes) / 2).astype(np.intp))
        opens = (opens | (np.diff(even, prepend=0) > 0)) & (ranks > 0)
        return self.before(opens.astype(np.intp)) + opens


@dataclass(frozen=True, eq=False)
class Series(Entries):
    """Each word's mean context in each period that uses it."""

    counts: Places
    of_cell: Places  # (cells,): each one's entry

    @classmethod
    def of(cls, cells: CellSums) -> Self:
        """Pool the cells of each period."""
        is_first = (np.diff(cells.owners, prepend=-1) | np.diff(cells.periods, prepend=-1)) != 0
        firsts = np.flatnonzero(is_first)
        starts = cells.owners[firsts].searchsorted(np.arange(cells.n_words + 1))
        weights, counts = (np.add.reduceat(values, firsts) for values in (cells.weights, cells.counts))
        return cls(starts, cells.periods[firsts], weights, counts, np.cumsum(is_first) - 1)

    def noise(self, cells: CellSums, squares: Floats, means: Floats) -> Doubles:
        """Return the variance of a use of each word about its entries' ``means``, from centred cells' ``squares``.

        The variance about the word's own mean counts as one more cell, for a word with a single cell in each period.
        """
        total = np.bincount(cells.owners, squares / cells.weights)
        within, freedom = total - self.totals(self.weights * np.vecdot(means, means)), np.maximum(cells.freedom, 1)
        pooled = (within + total / freedom) / np.maximum(freedom - np.diff(self.starts) + 2, 1)
        return np.maximum(pooled, _LEAST_NOISE)
