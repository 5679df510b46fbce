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

def encode(
    rows: np.ndarray,
    topics: np.ndarray,
    by_place: np.ndarray,
    out: np.ndarray,
    beside: np.ndarray = ...,
    by_side: np.ndarray = ...,
    factors: np.ndarray = ...,
    weights: np.ndarray = ...,
    entries: np.ndarray = ...,
    held_back: np.ndarray = ...,
) -> None:
    """Write to ``out`` each use's unit sum of ``topics``, then for each side the sum of two rows of ``beside``.

    What its neighbours' ``factors`` take off that is added, times its weight, to its entry of ``held_back``.
    """
