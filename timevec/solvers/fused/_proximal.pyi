import numpy as np
from numpy.typing import NDArray

_Doubles = NDArray[np.float64]

def fused_jumps(means: _Doubles, weights: _Doubles, penalty: _Doubles, tolerance: float) -> _Doubles:
    """Return u[1:] - u[:-1] for the u (periods, size) that minimises, with positive weights,

    sum_t weights[t] / 2 * |means[t] - u[t]|^2 + sum_t penalty[t] * |u[t + 1] - u[t]|.

    It stops when no jump would move by more than ``tolerance`` times the spread of the means.
    """
