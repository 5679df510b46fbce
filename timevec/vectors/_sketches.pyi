import numpy as np

from timevec.vectors._paths import Paths

TAIL_BYTES: int
SPARE: int

def number(paths: Paths, rows: np.ndarray, likeness: float, numbers: np.ndarray, scratch: np.ndarray) -> int: ...
def draw(paths: Paths, slots: np.ndarray, numbers: np.ndarray, out: np.ndarray, scratch: np.ndarray) -> None: ...

class Sketches:
    def __init__(self, paths: Paths, slots: np.ndarray, numbers: np.ndarray, sketches: np.ndarray) -> None: ...
    def best(
        self,
        period: int,
        direction: np.ndarray,
        rows: np.ndarray,
        without: int,
        known: np.ndarray | None,
        bonus: np.ndarray | None,
        best: np.ndarray,
        scratch: np.ndarray,
    ) -> int: ...
