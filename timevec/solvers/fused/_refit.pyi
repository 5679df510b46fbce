import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Longs = NDArray[np.int64]
_Floats = NDArray[np.float32]

def train_knots(
    tokens: _Ints,
    sentence_starts: _Longs,
    lookup: NDArray[np.uint32],
    contexts: _Floats,
    tables: NDArray[np.uint32],
    table_starts: _Longs,
    by_distance: _Floats,
    negative: float,
    noise_share: float,
    mean_noise: _Floats,
    usual_sigmoid: float,
    positions: _Longs,
    sentences: _Longs,
    cells: _Ints,
    periods: _Ints,
    targets: _Longs,
    behind: _Floats,
    rates: _Floats,
    knots: _Floats,
    seed: int,
) -> tuple[float, float, int, int]:
    """Visit the uses in order, with a step of gradient descent on ``knots``.

    Each use lies in one of the ``cells``, which has a period, a knot as its target, how far it is ``behind`` that on
    the way from the knot before, and a learning rate, which falls to zero over the visits.

    Returns the loss of some visits and their pairs; then the number of visits, and of those that had a neighbour.
    """
