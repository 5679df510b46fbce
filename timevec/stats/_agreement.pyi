import numpy as np

def moments(
    sums: np.ndarray,
    trends: np.ndarray,
    folds: np.ndarray,
    cell_starts: np.ndarray,
    fold_starts: np.ndarray,
    biases: np.ndarray,
    sizes: np.ndarray,
    kept: np.ndarray,
) -> np.ndarray:
    """Return each word's folds that count, its statistic, and that one's variance and third moment: (4, words).

    ``folds`` numbers each cell's word and fold. Fold f's ``biases[0]`` times fold g's ``biases[1]`` is added to their
    product; those rows fill whole cache lines. ``sizes`` are the squared lengths to expect of the folds' scores, and
    ``kept`` the shares of those that centring leaves.
    """
