import numpy as np

def chances(
    departures: np.ndarray,
    weights: np.ndarray,
    firsts: np.ndarray,
    starts: np.ndarray,
    noise: np.ndarray,
    freedom: float,
    enough_uses: int,
    second_step: float,
) -> np.ndarray: ...
def likeliest(chances: np.ndarray, starts: np.ndarray, level: float) -> np.ndarray: ...
