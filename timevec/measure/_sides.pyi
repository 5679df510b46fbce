import numpy as np

def divide(
    vectors: np.ndarray, weights: np.ndarray, periods: np.ndarray, starts: np.ndarray, when: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def count_carriers(
    bounds: np.ndarray, shares: np.ndarray, progress: np.ndarray, folds: np.ndarray, n_folds: int
) -> np.ndarray: ...
def far_progress(
    bounds: np.ndarray, weights: np.ndarray, progress: np.ndarray, periods: np.ndarray, least_weight: float
) -> np.ndarray: ...
def most_shifted(
    bounds: np.ndarray,
    shares: np.ndarray,
    progress: np.ndarray,
    windows: np.ndarray,
    reach: int,
    importance: np.ndarray,
    least_shift: float,
    words: np.ndarray,
    is_left: np.ndarray,
) -> list[np.ndarray]: ...
