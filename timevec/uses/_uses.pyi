import numpy as np

def draw(
    tokens: np.ndarray,
    starts: np.ndarray,
    copies: np.ndarray | None,
    first: int,
    last: int,
    words: np.ndarray,
    strides: np.ndarray,
    slots: np.ndarray,
    quotas: np.ndarray,
    entry_of: np.ndarray,
    positions: np.ndarray,
    sentences: np.ndarray,
) -> None: ...

class Surroundings:
    def __init__(
        self,
        tokens: np.ndarray,
        starts: np.ndarray,
        rows: np.ndarray,
        table: np.ndarray,
        by_distance: np.ndarray,
        positions: np.ndarray,
        sentences: np.ndarray,
        length: int,
    ) -> None: ...
    def add_up(self, targets: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> None: ...
