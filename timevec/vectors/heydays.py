"""The vectors that words have in their heydays, which only analogies use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timevec.vectors import cosine
from timevec.vectors.parts import Parts, once_per_model

_PREFIX = "heydays."


class Heydays(NamedTuple):
    """A vector for each period in which a word of passing fame, such as an office holder's name, is much in use.

    Its meaning need not have changed for "the president" to differ from "the former president".
    """

    periods: NDArray[np.int32]  # (heydays,), rising
    rows: NDArray[np.int32]  # (heydays,), rising within a period
    vectors: NDArray[np.float16]  # (heydays, vector_size)
    runs: NDArray[np.int32]  # (periods of training,): the period that stands for each, as very short ones are pooled

    def as_extras(self) -> dict[str, np.ndarray]:
        """These heydays as a model's extra arrays."""
        return {_PREFIX + name: array for name, array in self._asdict().items()}


def heydays_in(model: Parts, period: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rising rows that have a heyday in a period, and their unit vectors then."""
    rows, directions, runs = _by_period(model)
    return rows[runs[period]], directions[runs[period]]


@once_per_model
def _by_period(model: Parts) -> tuple[np.ndarray, np.ndarray, list[slice]]:
    if _PREFIX + "rows" not in model.extras:
        return np.zeros(0, np.intp), np.zeros((0, model.vector_size), np.float32), [slice(0)] * len(model.periods)
    periods, rows, vectors, runs = (model.extras[_PREFIX + name] for name in Heydays._fields)
    if [periods.shape, vectors.shape, rows.ndim, runs.ndim] != [rows.shape, (rows.size, model.vector_size), 1, 1]:
        raise ValueError("the model's heydays are damaged: their arrays do not fit each other")
    runs, directions = np.append(runs, np.arange(len(runs), len(model.periods))), vectors.astype(np.float32, "C")
    directions /= cosine.lengths(directions)[:, None]
    bounds = (periods.searchsorted(runs, side).tolist() for side in ("left", "right"))
    return rows.astype(np.intp), directions, list(map(slice, *bounds))
