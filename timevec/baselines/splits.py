"""Any method scored at its best split, which uses every period and not only the first and the last."""

import numpy as np
import pandas as pd

from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.lookup import MIN_COUNT

_NORMAL_IQR = 1.349


def split_change(model: TemporalVectors, *, adjusted: bool = False, min_count: int = MIN_COUNT) -> pd.DataFrame:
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
    attested = model.attested(min_count=min_count)
    rows = np.flatnonzero(attested.sum(axis=0) >= 2)
    centres = np.zeros((len(attested), 1, model.vector_size), np.float32)
    if adjusted:
        for period in np.flatnonzero(attested.any(axis=1)).tolist():
            centres[period] = model.word_vectors.at(period)[attested[period]].mean(axis=0)
    with_earlier, with_all = np.zeros((2, len(attested), len(rows)))
    for block, vectors in model.word_vectors.in_blocks(rows):
        paths = cosine.unit(vectors - centres.astype(float))
        paths *= attested[:, rows[block], None]
        sums = np.zeros_like(paths[0])
        for period, directions in enumerate(paths):
            with_earlier[period, block] = np.vecdot(directions, sums)
            sums += directions
        with_all[:, block] = np.vecdot(paths, sums)
    change, when = strongest_step(attested[:, rows], with_earlier, with_all)
    if adjusted:
        change = _z_scores(change, model.word_counts[rows])
    table = {"change": change, "when": period_labels(model.periods, when)}
    words = pd.Index([model.words[row] for row in rows.tolist()], name="word")
    return pd.DataFrame(table, index=words).sort_values("change", ascending=False, kind="stable")


def strongest_step(
    attested: np.ndarray, with_earlier: np.ndarray, with_all: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the score of `split_change` and its period (-1 if none), from dot products alone.

    All three arrays have shape (periods, words). ``with_earlier`` holds the product of each attested period's unit
    vector with the sum of the earlier ones, and ``with_all`` with the sum of them all.
    """
    seen, squares = np.cumsum(attested, axis=0), np.cumsum(attested + 2 * with_earlier, axis=0)
    # The squared lengths of the sums before and after each split.
    before = squares[:-1]
    after = squares[-1] + before - 2 * np.cumsum(with_all, axis=0)[:-1]
    explained = before / np.maximum(seen[:-1], 1) + after / np.maximum(seen[-1] - seen[:-1], 1)
    explained -= squares[-1] / np.maximum(seen[-1], 1)
    explained *= attested[1:] & (seen[:-1] > 0) & (explained > 1e-10)
    best = explained.max(axis=0)
    return np.where(seen[-1] >= 2, np.abs(best), np.nan), np.where(best > 0, explained.argmax(axis=0) + 1, -1)


def period_labels(labels: list | pd.Index, periods: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """Return the labels of some periods, missing where a period is -1, without turning years into floats."""
    return pd.Series(labels).convert_dtypes().array.take(periods, allow_fill=True)


def _z_scores(change: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Standardise distances within bands of frequency, by quartiles, which the real changes hardly move."""
    if not change.any():
        return change
    place, distance = np.log(counts + 1), np.sqrt(change)
    bands = np.array_split(np.argsort(place), max(1, round(len(place) ** 0.5 / 3)))
    middles = [np.median(place[band]) for band in bands]
    quartiles = np.array([np.quantile(distance[band], [0.25, 0.5, 0.75]) for band in bands])
    low, median, high = (np.interp(place, middles, quartile) for quartile in quartiles.T)
    # The floor serves a model in which most words hold quite still.
    return (distance - median) / np.maximum((high - low) / _NORMAL_IQR, 0.01 * distance.std() + 1e-12)
