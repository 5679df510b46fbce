import numpy as np

N_YEARS: int

class NgramParser:
    n_lines: int
    n_tagged: int
    n_outside: int
    period_uses: np.ndarray
    def __init__(
        self, n_numbers: int, grouped: bool, year: int, periods: np.ndarray, bounds: np.ndarray | None, seed: int
    ) -> None: ...
    def take_text(self) -> bytes: ...
    def take_entries(self) -> dict[str, np.ndarray]: ...
    def parse(self, lines: bytes) -> int: ...
