import numpy as np
from numpy.typing import NDArray

from timevec.detect.evidence import Neighbors

_Ints = NDArray[np.int32]
_Longs = NDArray[np.int64]
_Floats = NDArray[np.float32]

def count_words(tokens: _Ints, starts: _Longs, labels: _Ints, columns: _Ints, counts: _Floats) -> None:
    """Add each token of each piece to ``counts[its label, its word's column]``, unless either is -1."""

def list_neighbors(windows: _Ints, starts: _Longs, words: _Longs, rows: _Ints) -> tuple[_Ints, _Ints, _Ints]:
    """List the different tokens around each word's uses, as they appear.

    ``rows`` has the row of each token, or -1; tokens past its end have none.

    Returns
    -------
    listed : (entries,)
        Their rows. The word's own row stands for a token that has none, and for a gap.
    entries : (uses, places)
        The entry of each token in ``windows``.
    ends : (uses,)
        How long the list is after each use.
    """

def mean_contexts(
    listed: _Ints,
    entries: _Ints,
    ends: _Ints,
    starts: _Longs,
    words: _Longs,
    weights: _Floats,
    folds: _Ints,
    eras: _Ints,
    pools: _Longs,
    neighbors: Neighbors,
    by_place: _Floats,
    n_folds: int,
    ratio: float,
    means: _Floats,
) -> _Floats:
    """Write to ``means``, which are zero, the weighted mean direction of the neighbours in each pool of uses.

    A neighbour weighs its use's weight times ``by_place`` times one less the sigmoid of its score, times its rate in
    the use's fold; the word itself weighs nothing. If neighbours are held still, the rate in the era counts too, and
    one that changed over ``ratio`` times as much as the word weighs nothing. The style of the use's era and fold is
    subtracted. Pools are numbered as they appear, and none has uses of two words. All matrices of vectors are padded,
    and equally wide.

    Returns the weight of each pool.
    """
