"""The vectors that models of format 2 kept for words of passing fame, in each period that used them much.

Only their analogies use these. Later models have none.
"""

import numpy as np

from timevec.vectors import cosine
from timevec.vectors.parts import Parts


def heydays_in(model: Parts, period: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rising rows that have a heyday in a period, and their unit vectors then."""
    if "heydays.rows" not in model.extras:
        return np.zeros(0, np.intp), np.zeros((0, model.vector_size), np.float32)
    periods, rows, vectors, runs = (model.extras[f"heydays.{name}"] for name in ("periods", "rows", "vectors", "runs"))
    if [periods.shape, vectors.shape, rows.ndim, runs.ndim] != [rows.shape, (rows.size, model.vector_size), 1, 1]:
        raise ValueError("the model's heydays are damaged: their arrays do not fit each other")
    run = runs[period] if period < len(runs) else period  # very short periods were pooled, but not those of an update
    own = slice(*periods.searchsorted([run, run + 1]))
    return rows[own], cosine.unit(vectors[own].astype(np.float32))
