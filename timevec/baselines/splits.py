"""Any method scored at its best split, which uses every period and not only the first and the last."""

import numpy as np
import pandas as pd

from timevec.vectors import Model, result_of
from timevec.vectors.changes import best_splits
from timevec.vectors.parts import ATTESTED_USES, period_column, word_index

ROUNDING = 1e-10  # a step that explains no more than this is none
_NORMAL_IQR = 1.349


def split_change(model: Model, *, adjusted: bool = False, min_count: int = ATTESTED_USES) -> pd.DataFrame:
    """Score each word by how much of its path one step explains.

    The score is the largest, over all splits, of ``n * m / (n + m)`` times the squared distance between the word's
    mean directions in the ``n`` attested periods before and the ``m`` after. With two periods it is their cosine
    distance. Unlike `change_scores`, it discounts a change that only a period or two bear out, so it ranks noisy
    vectors better, but it is not a size.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    adjusted : bool
        Centre each period's vectors first, and give each score as a z-score among words as frequent.
    min_count : int
        The uses that a period needs for a word to be attested in it.

    Returns
    -------
    DataFrame by word, largest first
        ``change``, and ``when``, the first period after the split. Words attested in one period only are left out.
    """
    model = result_of(model)
    attested = model.attested(min_count=min_count)
    rows = np.flatnonzero(attested.sum(axis=0) >= 2)
    centres = np.zeros((len(attested), 1, model.vector_size))
    if adjusted:
        for period in np.flatnonzero(attested.any(axis=1)).tolist():
            centres[period] = model.word_vectors.at(period)[attested[period]].mean(axis=0)
    when, _, score = best_splits(model.word_vectors, rows, attested[:, rows], centres)
    when[score <= ROUNDING], score[score <= ROUNDING] = -1, 0
    if adjusted:
        score = _z_scores(score, model.word_counts[rows])
    table = {"change": score, "when": period_column(model)[when]}
    return pd.DataFrame(table, index=word_index(model, rows)).sort_values("change", ascending=False, kind="stable")


def _z_scores(score: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Standardise distances within bands of frequency, by quartiles, which the real changes hardly move."""
    if not score.any():
        return score
    place, distance = np.log(counts + 1), np.sqrt(score)
    bands = np.array_split(np.argsort(place), max(1, round(len(place) ** 0.5 / 3)))
    middles = [np.median(place[band]) for band in bands]
    quartiles = np.array([np.quantile(distance[band], [0.25, 0.5, 0.75]) for band in bands])
    low, median, high = (np.interp(place, middles, quartile) for quartile in quartiles.T)
    # The floor serves a model in which most words hold quite still.
    return (distance - median) / np.maximum((high - low) / _NORMAL_IQR, 0.01 * distance.std() + 1e-12)
