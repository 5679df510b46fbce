import numpy as np

def openings(weights: np.ndarray, starts: np.ndarray, priority: np.ndarray, most: int) -> np.ndarray: ...
def likenesses(
    vectors: np.ndarray, weights: np.ndarray, folds: np.ndarray, n_folds: int, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def noise_of_folds(
    vectors: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    n_folds: int,
    firsts: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
) -> np.ndarray: ...
