import numpy as np

def count_pairs(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    sentence_counts: np.ndarray | None,
    rows: np.ndarray,
    n_rows: int,
    window: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
