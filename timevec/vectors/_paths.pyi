import numpy as np

class Paths:
    def __init__(
        self,
        n_periods: int,
        base: np.ndarray,
        vectors: np.ndarray,
        starts: np.ndarray,
        sources: np.ndarray,
        word: np.ndarray,
        first: np.ndarray,
        last: np.ndarray,
    ) -> None: ...
    def vectors_at(self, rows: np.ndarray, periods: np.ndarray, out: np.ndarray) -> None: ...
    def direction(self, row: int, period: int, out: np.ndarray) -> None: ...
    def paths_of(self, rows: np.ndarray, out: np.ndarray) -> None: ...
    def measure(self, rows: np.ndarray, vector: np.ndarray, scales: np.ndarray, sums: np.ndarray) -> None: ...
