import numpy as np

def compare(
    first: int,
    last: int,
    begun: np.ndarray,
    bounds: np.ndarray,
    changes: np.ndarray,
    weights: np.ndarray,
    own_pairs: np.ndarray,
    products: np.ndarray,
    noise: np.ndarray,
    known_sides: np.ndarray,
    known: np.ndarray,
    sides: np.ndarray,
    out: np.ndarray,
    flags: np.ndarray,
) -> None: ...
