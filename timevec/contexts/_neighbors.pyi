import numpy as np

def rows_of(windows: np.ndarray, own: np.ndarray, row_of: np.ndarray, n_words: int) -> np.ndarray:
    """Each token's row: ``n_words`` for no token, and one more for a token without a row or the use's ``own``."""

def limit_collocates(
    rows: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    by_place: np.ndarray,
    by_chance: np.ndarray,
    trust: np.ndarray,
    limit: float,
) -> np.ndarray:
    """Return ``trust / hypot(1, excess / limit)`` for each of the neighbours in ``rows`` (uses, places).

    The excess is the neighbour's mean weight ``by_place`` in the word's other uses, less that ``by_chance``.
    """

class Sums:
    """Sums rows of ``topics`` to length one, and then the rows of ``beside`` of the two nearest words on each side."""

    def __init__(
        self, topics: np.ndarray, by_place: np.ndarray, beside: np.ndarray = ..., by_side: np.ndarray = ...
    ) -> None: ...
    def encode(
        self,
        rows: np.ndarray,
        out: np.ndarray,
        factors: np.ndarray = ...,
        weights: np.ndarray = ...,
        entries: np.ndarray = ...,
        held_back: np.ndarray = ...,
    ) -> None:
        """Write each use's vector to ``out``. What its ``factors`` take off it is added to ``held_back[its entry]``."""
