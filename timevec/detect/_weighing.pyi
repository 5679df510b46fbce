import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Longs = NDArray[np.int64]

def pieces_at(positions: _Longs, piece_starts: _Longs, firsts: _Ints, shift: int, most: int) -> _Longs:
    """The piece that each position lies in. The last of ``piece_starts`` is the end of the text.

    ``firsts`` is the piece at the start of each block of ``2**shift`` tokens, and no block meets more than ``most``.
    """

def read_windows(tokens: _Ints, sentence_starts: _Longs, positions: _Longs, sentences: _Longs, reach: int) -> _Ints:
    """The ``reach`` tokens on each side of each use, in reading order, with -1 outside its sentence."""

def first_copies(windows: _Ints, starts: _Longs) -> _Longs:
    """For each use, the first of its word's uses that it copies, directly or through others; or else itself.

    Two windows are copies if they agree in two places or more, and in most of those where both have a token.
    """

def group_by_key(keys: _Longs, starts: _Longs) -> tuple[_Longs, _Longs]:
    """Number the groups of uses that have one word and one key, in order of appearance.

    Returns each use's group, and where each word's groups start.
    """

def discount(weights: NDArray[np.float32], groups: _Longs, likeness: float) -> None:
    """Divide each weight by the design effect of its group, in which any two uses have a correlation of ``likeness``.

    The groups' numbers are below ``len(weights)``.
    """
