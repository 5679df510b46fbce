import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Longs = NDArray[np.int64]
_Floats = NDArray[np.float32]

def count_words(tokens: _Ints, starts: _Longs, labels: _Ints, columns: _Ints, counts: _Floats) -> None:
    """Add each token of each piece to ``counts[its label, its word's column]``, unless either is -1."""

def mean_contexts(
    windows: _Ints,
    starts: _Longs,
    words: _Longs,
    rows: _Ints,
    by_place: _Floats,
    directions: _Floats,
    word_vectors: _Floats,
    context_vectors: _Floats,
    precedence: _Floats,
    ratio: float,
    rates: _Floats,
    rate_columns: _Ints,
    styles: _Floats,
    style_rows: _Ints,
) -> tuple[_Floats, _Floats]:
    """Each use's weighted mean of its neighbours' ``directions``, and their total weight. See `Neighbors`.

    A neighbour weighs ``by_place`` times one less the sigmoid of its score, times its ``rates`` in each of the use's
    ``rate_columns``, and nothing if its ``precedence`` is over ``ratio`` times the word's. The use's row of ``styles``
    is subtracted. All matrices of vectors are padded, and equally wide.
    """
