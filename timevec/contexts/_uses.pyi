import numpy as np

def count_words(
    tokens: np.ndarray,
    starts: np.ndarray,
    pieces: np.ndarray,
    labels: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add each token of ``pieces`` to ``counts[its piece's label, its word's column]``, unless the column is -1."""

def count_labels(
    tokens: np.ndarray, starts: np.ndarray, pieces: np.ndarray, labels: np.ndarray, n_words: int
) -> np.ndarray:
    """Return under how many ``labels`` each word is used in ``pieces``, which are in order of label."""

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
def read_windows(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    positions: np.ndarray,
    sentences: np.ndarray,
    length: int,
    reach: int,
) -> np.ndarray:
    """The ``reach`` tokens on each side of each use of ``length`` tokens, with -1 outside its sentence."""

def first_copies(windows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each use, the first of its word's uses that it copies, directly or through others; or else itself.

    Two windows are copies if they agree in two places or more, and in most of those where both have a token.
    """
