"""The two parameters that shape change over time: the smoothing kernel and the penalty."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from timevec.support import checks

Smoothing = None | Literal["full"] | int | Callable[[int, int], float]
Penalty = Literal["auto"] | float | Sequence[float]


def smoothing_weights(smoothing: Smoothing, n_periods: int) -> csr_array:
    """The smoothing kernel k(t, t') before normalisation, as a lower triangular (periods, periods) matrix.

    None is the thesis's equation 3.13, ``"full"`` is 3.14, and a whole number is the width of the triangle of 3.15.
    A callable is given the indices of two periods, with t' <= t.
    """
    is_full = isinstance(smoothing, str) and smoothing == "full"
    if not (is_full or callable(smoothing) or isinstance(smoothing, Real | None)):
        raise ValueError(f"smoothing must be None, 'full', a whole number or a callable, got {smoothing!r:.80}")

    def up_to(period: int) -> NDArray[np.float64]:
        """The weights of the latest periods, ending with this one."""
        if callable(smoothing):
            return np.array([_given_weight(smoothing, period, earlier) for earlier in range(period + 1)])
        if is_full:
            return np.ones(period + 1)
        width = 1 if smoothing is None else checks.whole_number("smoothing", smoothing, 1)
        return width - np.arange(min(width, period + 1), dtype=np.float64)[::-1]

    rows = [np.trim_zeros(up_to(period), "f") for period in range(n_periods)]
    columns = [np.arange(period + 1 - len(row), period + 1) for period, row in enumerate(rows)]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.concatenate(rows), np.concatenate(columns), starts), (n_periods, n_periods))


def _given_weight(kernel: Callable[[int, int], float], period: int, earlier: int) -> float:
    weight = kernel(period, earlier)
    if isinstance(weight, bool | np.bool_):  # a box is naturally written as t - t' < 3
        return float(weight)
    return checks.number(f"smoothing({period}, {earlier})", weight, 0)


def smoothing_shares(smoothing: Smoothing, n_periods: int, first_free: int) -> csr_array:
    """The normalised kernel of the thesis's equation 3.12, over the change vectors from period ``first_free`` on."""
    shares = smoothing_weights(smoothing, n_periods)
    shares.data[shares.indices < first_free] = 0
    shares.eliminate_zeros()
    totals = shares.sum(axis=1)
    for period in range(first_free, n_periods):
        if not totals[period]:
            raise ValueError(
                f"smoothing({period}, t') is 0 for every t' from {first_free} to {period}; one must be positive"
            )
    shares.data /= np.repeat(totals, np.diff(shares.indptr))
    return shares


def penalty_by_period(penalty: Penalty, n_periods: int) -> NDArray[np.float64] | None:
    """Lambda for the change that leads into each period, of shape (periods,); None for ``"auto"``.

    A sequence has one value for each period, or for each period but the first.
    """
    if isinstance(penalty, str):
        if penalty != "auto":
            raise ValueError(f"penalty must be 'auto', a number of at least 0, or one for each period, got {penalty!r}")
        return None
    given = np.asarray(penalty, dtype=object)
    values = [checks.number("penalty", value, 0) for value in given.flat]
    if given.ndim == 0:
        return np.full(n_periods, values[0])
    if given.shape not in [(n_periods,), (n_periods - 1,)]:
        raise ValueError(f"penalty must have one value for each of the {n_periods} periods, got {len(values)}")
    return np.array(values[:1] * (n_periods - len(values)) + values)
