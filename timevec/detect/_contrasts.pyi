import numpy as np
from numpy.typing import NDArray

def best_contrasts(
    vectors: NDArray[np.float32],
    weights: NDArray[np.float32],
    n_uses: NDArray[np.int64],
    starts: NDArray[np.int64],
    order: NDArray[np.int64],
    levels: NDArray[np.int32],
    folds: NDArray[np.int32],
    strata: NDArray[np.int32],
    fewest_uses: int,
    fewest_folds: int,
) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.float64]]:
    """Find each word's split of most agreement.

    ``vectors`` are padded, and each is the mean of ``n_uses`` uses. ``order`` sorts each word's by level.

    Returns
    -------
    split : (words,)
        The first level after it, or -1 if no split has ``fewest_uses`` and two folds on each side.
    verdicts : (words, 6)
        The sum of the folds' cosines, each times both pulls, over the root of the sum of those weights' squares; the
        squared distance between the sides; the folds that have a contrast; those on the side that has fewer; the mean
        squared cosine of two folds; and the skewness of the first under chance.
    tried : (words, 64)
        The log odds of the weight before each split that was tried, and then NaN.
    """
