import numpy as np
from numpy.typing import NDArray

_Doubles = NDArray[np.float64]

def fused_jumps(
    means: _Doubles, weights: _Doubles, starts: NDArray[np.intp], penalty: _Doubles, tolerance: float
) -> _Doubles:
    """For each run of entries that ``starts`` marks out, find the u (entries, size) that minimises, with positive
    weights,

    sum_t weights[t] / 2 * |means[t] - u[t]|^2 + sum_t penalty[t] * |u[t] - u[t - 1]|.

    Returns the jump u[t] - u[t - 1] into each entry, and zero for the first of a run. It stops when no jump would move
    by more than ``tolerance`` times the spread of the means.
    """
