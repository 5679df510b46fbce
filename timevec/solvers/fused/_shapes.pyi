import numpy as np
from numpy.typing import NDArray

def refine_changes(
    signal: NDArray[np.float64],
    design: NDArray[np.float64],
    changes: NDArray[np.intp],
    least_gain: float,
    ramp_cost: float,
) -> int:
    """Move each of ``changes`` (its start and end among the hinges) to its best place, and drop those that gain too
    little, but never the last one. Return how many are left; they are at the front of ``changes``.

    ``design`` is the weighted Gram matrix of the centred hinges, and ``signal`` that of their products with the data.
    """
