"""The inner products of a word's uses within and between time bins: all that is needed to give a change its size."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from timevec.stats._rows import add_rows, row_products
from timevec.stats.cells import CellSums, Doubles, Floats, Places, Series, grouped, summed

_PREFIX = "profiles."
_BLOCK_WORDS = 2048


class Likeness(NamedTuple):
    """The mean inner product of two uses by different witnesses: both before a date, both after it, and one of each.

    It is NaN for a side with one witness.
    """

    before: Doubles
    after: Doubles
    across: Doubles
    error_before: Doubles  # the squared length that chance gives that side's mean
    error_after: Doubles


class Profiles(NamedTuple):
    """The uses of some words, each word's in a few time bins of its own. The size is the same for any number of
    periods. A word's unused bins come last, and have no weight."""

    rows: NDArray[np.int32]  # (words,)
    starts: NDArray[np.int32]  # (words, bins): the first period of each
    weights: NDArray[np.float32]  # (words, bins): its uses, of which repeated ones count for less
    own_pairs: NDArray[np.float16]  # (words, bins): the share of its pairs of uses that have different witnesses
    products: NDArray[np.float16]  # (words, pairs of bins): the mean inner product of each pair, as in `triu_indices`
    noise: NDArray[np.float32]  # (words,): the variance of one use

    @classmethod
    def of(
        cls,
        rows: Places,
        cells: CellSums,
        means: Floats,
        scales: Floats,
        series: Series,
        bins: Places,
        n_bins: int,
        noise: Doubles,
    ) -> Self:
        """Reduce the centred ``cells`` of the words in ``rows``, given the time bin of each entry of their ``series``.

        The words' ``means`` are put back, and each column is multiplied by its one of ``scales``.
        """
        shape, cell_bins = (len(rows), n_bins), bins[series.of_cell]
        members, parts = grouped(cells.owners, cells.folds, cell_bins)
        sums, part_weights = summed(cells.sums, parts, len(members)), np.bincount(parts, cells.weights)
        owners, folds, part_bins = cells.owners[members], cells.folds[members], cell_bins[members]
        add_rows(sums, np.arange(len(sums)), means, owners, part_weights)
        sums *= scales
        by_bin = summed(sums, owners * n_bins + part_bins, shape[0] * n_bins).reshape(*shape, -1)
        weights = np.bincount(owners * n_bins + part_bins, part_weights, shape[0] * n_bins).reshape(shape)
        products, pairs = (by_bin @ by_bin.mT).astype(np.float64), weights[:, :, None] * weights[:, None]
        # The parts of one fold lie side by side, so each distance between two of them takes one step.
        one = other = np.arange(len(members))
        while len(one):
            place = owners[one], part_bins[one], part_bins[other]
            np.subtract.at(products, place, row_products(sums, one, sums, other))
            np.subtract.at(pairs, place, part_weights[one] * part_weights[other])
            one, other = one[other + 1 < len(members)], other[other + 1 < len(members)] + 1
            is_same = (owners[one] == owners[other]) & (folds[one] == folds[other])
            one, other = one[is_same], other[is_same]
        pairs *= pairs > 1e-9
        likeness = np.divide(products, pairs, out=np.zeros(pairs.shape), where=pairs > 0)
        starts = np.full(shape, np.iinfo(np.int32).max, np.int32)
        np.minimum.at(starts, (series.owners, bins), series.periods)
        own_pairs = pairs.diagonal(axis1=1, axis2=2) / np.maximum(weights**2, 1e-12)
        halves = own_pairs.astype(np.float16), likeness[:, *np.triu_indices(n_bins)].astype(np.float16)
        return cls(rows.astype(np.int32), starts, weights.astype(np.float32), *halves, noise.astype(np.float32))

    @classmethod
    def saved_in(cls, extras: Mapping[str, np.ndarray]) -> Self | None:
        """The profiles among a model's extra arrays, if it has any."""
        if _PREFIX + "rows" not in extras:
            return None
        arrays = [extras[_PREFIX + name] for name in cls._fields]
        n_words, n_bins = len(arrays[0]), arrays[1].shape[-1]
        if [array.shape for array in arrays] != [(n_words, *width) for width in _widths(n_bins)]:
            raise ValueError("the model's profiles are damaged: their arrays do not fit each other")
        return cls(*arrays)

    @classmethod
    def joined(cls, parts: list[Self], n_bins: int) -> Self:
        """The words of all ``parts``, of which there may be none."""
        widths = _widths(n_bins)
        types = np.int32, np.int32, np.float32, np.float16, np.float16, np.float32
        empty: list[np.ndarray] = [np.zeros((0, *width), kind) for width, kind in zip(widths, types, strict=True)]
        return cls._make(map(np.concatenate, zip(empty, *parts, strict=True)))

    def as_extras(self) -> dict[str, np.ndarray]:
        """These profiles as a model's extra arrays."""
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    def take(self, chosen: np.ndarray | slice) -> Self:
        """The profiles at some positions."""
        arrays: list[np.ndarray] = list(self)
        return type(self)(*(array[chosen] for array in arrays))

    def likeness(self, before: np.ndarray, after: np.ndarray) -> Likeness:
        """Compare two sets of each word's time bins: bool, of shape (words, bins)."""
        one, other = np.triu_indices(self.starts.shape[1])
        columns = np.empty((5, len(self.rows)))
        for start in range(0, len(self.rows), _BLOCK_WORDS):
            block = slice(start, start + _BLOCK_WORDS)
            own = self.take(block)
            # Along the first axis, each pair of bins is one contiguous row.
            sides = [np.ascontiguousarray((side[block] * own.weights).T) for side in (before, after)]
            products, counted = own.products.T.astype(np.float32, order="C"), np.full((len(one), 1), 2, np.float32)
            counted = np.repeat(counted, len(own.rows), axis=1)
            counted[one == other] = own.own_pairs.T
            first, second = (side[one] * counted for side in sides)
            pairs = first * sides[0][other], second * sides[1][other]
            across = (first * sides[1][other] + second * sides[0][other]) / 2
            with np.errstate(divide="ignore", invalid="ignore"):
                columns[:3, block] = [(each * products).sum(axis=0) / each.sum(axis=0) for each in (*pairs, across)]
                columns[3:, block] = [own.noise / side.sum(axis=0) for side in sides]
        return Likeness(*columns)


def _widths(n_bins: int) -> list[tuple[int, ...]]:
    """The shape of one word's part of each array of `Profiles`."""
    return [(), *[(n_bins,)] * 3, (n_bins * (n_bins + 1) // 2,), ()]
