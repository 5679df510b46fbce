import numpy as np

from timevec.vectors._paths import Paths

SPARE: int
MOST_AXES: int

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
    def cosines(
        self,
        candidates: tuple[int, int, int],
        period: int,
        direction: np.ndarray,
        rows: np.ndarray,
        out: np.ndarray,
        begun: np.ndarray,
        products: np.ndarray,
        places: np.ndarray,
    ) -> int: ...
    def nearest_by_axes(
        self,
        candidates: tuple[int, int, int],
        row: int,
        periods: np.ndarray,
        best: np.ndarray,
        bounds: np.ndarray,
        running: np.ndarray,
        by_word: np.ndarray,
        by_change: np.ndarray,
    ) -> None: ...
    def nearest_by_paths(
        self,
        candidates: tuple[int, int, int],
        row: int,
        periods: np.ndarray,
        best: np.ndarray,
        directions: np.ndarray,
        vector: np.ndarray,
    ) -> None: ...
