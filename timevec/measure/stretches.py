"""Each word's uses in a few stretches of time, reduced to how alike the stretches are."""

import numpy as np

from timevec.detect import tuning
from timevec.measure import _stretches
from timevec.measure.contexts import Contexts
from timevec.measure.series import Series
from timevec.vectors.profiles import Profiles


def profiles_of(contexts: Contexts, series: Series, priority: np.ndarray, n_stretches: int) -> Profiles:
    """Return the words' profiles. A stretch starts at each entry of ``series`` that has a ``priority`` above zero, as
    far as there is room, and further ones divide the uses evenly."""
    entries = _stretches.openings(series.weights, series.starts, np.asarray(priority, np.float64), n_stretches)
    weights, own_pairs, products = _stretches.likenesses(
        contexts.vectors, contexts.weights, contexts.folds, tuning.FOLDS, series.firsts[entries]
    )
    is_used = entries[:, :-1] < entries[:, -1:]
    return Profiles(
        contexts.rows.astype(np.int32),
        np.where(is_used, series.periods.take(entries[:, :-1], mode="clip"), np.iinfo(np.int32).max),
        weights,
        own_pairs.astype(np.float16),
        products.astype(np.float16),
        series.noise.astype(np.float32),
    )
