import numpy as np

def weigh_by_use(
    scores: np.ndarray,
    rows: np.ndarray,
    then: np.ndarray,
    now: np.ndarray,
    expected: float,
    cost: float,
    usual_growth: float,
    gain: float,
) -> None: ...
def overwrite(scores: np.ndarray, rows: np.ndarray, new_scores: np.ndarray, new_rows: np.ndarray) -> None: ...
