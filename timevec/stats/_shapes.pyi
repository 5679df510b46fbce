import numpy as np
from numpy.typing import NDArray

def openings(counts: np.ndarray, starts: np.ndarray, fewest: int) -> NDArray[np.bool]:
    """Mark the entries that open a time bin with ``fewest`` uses of their word, so that no change rests on a stray use.

    Bins are counted off from the end of each word's ``counts``.
    """

def refined(
    means: NDArray[np.float64],
    weights: NDArray[np.float64],
    periods: NDArray[np.int32],
    starts: np.ndarray,
    merits: NDArray[np.float64],
    most_changes: int,
    grid: int,
    least_gain: float,
    ramp_cost: float,
) -> NDArray[np.intp]:
    """Start from steps into each word's entries with the most ``merits`` above zero. Let them move and widen, among
    those entries and a ``grid`` of others, and drop those that gain too little.

    Returns a row for each change, in order: its word, and the first and last period that it leads into.
    """
