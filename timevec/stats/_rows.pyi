import numpy as np

def add_rows(
    out: np.ndarray, targets: np.ndarray, vectors: np.ndarray, sources: np.ndarray, weights: np.ndarray
) -> None:
    """Add ``weights[i] * vectors[sources[i]]`` to ``out[targets[i]]`` for each i. Nothing checks bounds."""

def row_products(left: np.ndarray, lefts: np.ndarray, right: np.ndarray, rights: np.ndarray) -> np.ndarray:
    """The inner product of ``left[lefts[i]]`` and ``right[rights[i]]`` for each i. The width is a multiple of 16."""
