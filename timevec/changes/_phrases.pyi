import numpy as np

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
