"""Finding the best few words for one direction in one period, while reading a quarter of their vectors' bytes."""

import numpy as np

from timevec.vectors import _sketches
from timevec.vectors.parts import Parts, once_per_model

ENTRY = np.dtype([("score", np.float64), ("row", np.intp)])

_LINE_BYTES = 64
# A drifting word keeps its sketch until it is this far from it. So sketches do not multiply with the periods.
_REACH = 0.04


def best(
    model: Parts,
    period: int,
    direction: np.ndarray,
    rows: np.ndarray,
    topn: int,
    *,
    without: int = -1,
    known: np.ndarray | None = None,
    bonus: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``topn`` of the rising ``rows``, but for one, that score highest, and their scores.

    A row's score is its cosine with the unit vector ``direction``, or the one that is ``known`` and not NaN, plus
    its ``bonus``. The earlier row wins a tie.
    """
    if not len(rows):
        return rows, np.zeros(0)
    found = np.empty(min(topn, len(rows)), ENTRY)
    scratch = np.empty((2, len(rows) + model.vector_size + _sketches.SPARE), np.float32)
    found = found[: _drawn(model).best(period, direction, rows, without, known, bonus, found, scratch)]
    return found["row"], found["score"]


@once_per_model
def _drawn(model: Parts) -> _sketches.Sketches:
    paths, scratch = model.word_vectors, np.empty((2, model.vector_size), np.float32)
    moving = np.flatnonzero(paths.moves)
    numbers = np.zeros((paths.n_periods, max(len(moving), 1)), np.int32)
    n_sketches = _sketches.number(paths.compiled, moving, 1 - _REACH**2 / 2, numbers, scratch)
    width = -(-(model.vector_size + _sketches.TAIL_BYTES) // _LINE_BYTES) * _LINE_BYTES
    memory = np.zeros(n_sketches * width + _LINE_BYTES, np.int8)
    sketches = memory[-memory.ctypes.data % _LINE_BYTES :][: n_sketches * width].reshape(n_sketches, width)
    _sketches.draw(paths.compiled, paths.slots, numbers, sketches, scratch)
    return _sketches.Sketches(paths.compiled, paths.slots, numbers, sketches)
