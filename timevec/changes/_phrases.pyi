import numpy as np

def most_shifted(
    bounds: np.ndarray,
    totals: np.ndarray,
    weights: np.ndarray,
    windows: np.ndarray,
    importance: np.ndarray,
    least_shift: float,
    words: np.ndarray,
    is_left: np.ndarray,
) -> list[np.ndarray]: ...
