import numpy as np

def widen(
    vectors: np.ndarray,
    size: int,
    next_tokens: np.ndarray,
    rows: np.ndarray,
    next_table: np.ndarray,
    eras: np.ndarray,
    era_means: np.ndarray,
    drift: np.ndarray,
) -> None: ...
def pool_runs(
    vectors: np.ndarray, weights: np.ndarray, firsts: np.ndarray, starts: np.ndarray, departures: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
