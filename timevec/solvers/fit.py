"""What every solver returns."""

from typing import NamedTuple

import numpy as np

from timevec.vectors.changes import Changes
from timevec.vectors.trajectories import Trajectories


class Fit(NamedTuple):
    """The paths that a solver found, and what else it knows of them."""

    word_vectors: Trajectories
    context_vectors: Trajectories
    changes: Changes | None = None  # the default solver's tested changes
    penalty: list[float] | None = None  # the online solver's lambda for each period
    extras: dict[str, np.ndarray] | None = None  # further arrays that the model keeps
    advice: str | None = None  # why little was found, for its summary
