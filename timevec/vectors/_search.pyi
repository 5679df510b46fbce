import numpy as np

from timevec.vectors._paths import Paths

SPARE: int
MOST_AXES: int

def admit(candidates: tuple[int, int, int], counts: np.ndarray, totals: np.ndarray, rows: np.ndarray) -> int: ...

class Search:
    def __init__(
        self,
        paths: Paths,
        counts: np.ndarray,
        totals: np.ndarray,
        slots: np.ndarray,
        base_scales: np.ndarray,
        scales: np.ndarray,
    ) -> None: ...
    def distances(self, rows: np.ndarray, first: int, last: int, moved: np.ndarray, out: np.ndarray) -> None: ...
    def nearest_by_axes(
        self,
        candidates: tuple[int, int, int],
        query: int,
        periods: np.ndarray,
        best: np.ndarray,
        bounds: np.ndarray,
        running: np.ndarray,
        by_word: np.ndarray,
        by_change: np.ndarray,
    ) -> None: ...
