"""The two parameters that shape change over time: the smoothing kernel and the penalty."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from timevec import checks

Smoothing = None | Literal["full"] | int | Callable[[int, int], float]
Penalty = Literal["auto"] | float | Sequence[float]


def kernel_weights(smoothing: Smoothing, n_periods: int) -> NDArray[np.float64]:
    """The smoothing kernel k(t, t') before normalisation, as a lower triangular (periods, periods) matrix.

    None is the thesis's equation 3.13, ``"full"`` is 3.14, and a whole number is the width of the triangle of 3.15.
    A callable is given the indices of two periods, with t' <= t.
    """
    lag = np.subtract.outer(np.arange(n_periods), np.arange(n_periods))
    if callable(smoothing):
        weights = np.zeros((n_periods, n_periods))
        for period, earlier in np.argwhere(lag >= 0).tolist():
            weights[period, earlier] = checks.number(f"smoothing({period}, {earlier})", smoothing(period, earlier), 0)
        return weights
    if isinstance(smoothing, str) and smoothing == "full":
        return (lag >= 0).astype(np.float64)
    if isinstance(smoothing, str):
        raise ValueError(f"smoothing must be None, 'full', a whole number or a callable, got {smoothing!r}")
    width = 1 if smoothing is None else checks.whole_number("smoothing", smoothing, 1)
    return np.where(lag >= 0, np.maximum(float(width) - lag, 0), 0)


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
