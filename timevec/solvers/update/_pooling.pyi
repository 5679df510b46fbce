import numpy as np
from numpy.typing import NDArray

def sum_up(
    vectors: NDArray[np.float32],
    weights: NDArray[np.float32],
    starts: NDArray[np.int64],
    strata: NDArray[np.int32],
    folds: NDArray[np.int32],
    periods: NDArray[np.int32],
    folds_to_compare: int,
) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.float64]]:
    """Pool each word's uses by each kind of label. The padded ``vectors`` are left centred on their strata.

    Returns
    -------
    means : array of shape (words, width)
    spreads : array of shape (words, 3, 3)
        For strata, folds and periods: the pools, the weighted sum of their squared departures, and the sum of their
        weights, each times the share that the others have.
    of_folds : array of shape (words, 4)
        The word's weight; the variance of its mean; and, with ``folds_to_compare`` or more, the sum of the squared
        cosines of some pairs of folds, and the number of those pairs.
    """
