import numpy as np

def add_rows(
    out: np.ndarray, targets: np.ndarray, vectors: np.ndarray, sources: np.ndarray, weights: np.ndarray
) -> None:
    """Add ``weights[i] * vectors[sources[i]]`` to ``out[targets[i]]``, for each i. The rows are not checked."""
