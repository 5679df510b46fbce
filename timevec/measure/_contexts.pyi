import numpy as np

from timevec.uses._uses import Surroundings

def widened(
    surroundings: Surroundings,
    size: int,
    next_tokens: np.ndarray,
    next_table: np.ndarray,
    eras: np.ndarray,
    era_means: np.ndarray,
    drift: np.ndarray,
) -> np.ndarray: ...
def pool_runs(
    vectors: np.ndarray, weights: np.ndarray, firsts: np.ndarray, starts: np.ndarray, departures: np.ndarray
) -> tuple[np.ndarray, np.ndarray]: ...
