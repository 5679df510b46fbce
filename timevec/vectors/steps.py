"""Fitting one step to a series by least squares, for every method that dates a change in that way.

The split with the largest distance between its sides would too often be one noisy period at either end.
"""

import numpy as np

from timevec.vectors import cosine
from timevec.vectors.trajectories import Trajectories


def explained_by_steps(squared_surplus: np.ndarray, attested: np.ndarray) -> np.ndarray:
    """Return the sum of squares that a step into each period but the first explains: (periods - 1, words).

    Parameters
    ----------
    squared_surplus : array of shape (periods - 1, words)
        The squared length of the running sum of a word's attested values, each less the mean of them all.
    attested : bool array of shape (periods, words)
        The periods that count. A step leads into one of them, from an earlier one; any other explains nothing.
    """
    seen = np.cumsum(attested, axis=0, dtype=squared_surplus.dtype)
    n_before, n_after = seen[:-1], seen[-1] - seen[:-1]
    return squared_surplus / np.maximum(n_before * n_after, 1) * seen[-1] * (attested[1:] & (n_before > 0))


def best_splits(
    vectors: Trajectories, rows: np.ndarray, attested: np.ndarray, centres: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit a step to the directions from ``centres`` of each of ``rows``, in its ``attested`` periods (periods, rows).

    Return the first attested period after the step, the cosine distance between the mean directions on its two sides,
    and the sum of squares that it explains. A word that holds still has -1, 0 and 0.
    """
    when, distance, most = np.empty(len(rows), np.int32), np.empty(len(rows)), np.empty(len(rows))
    for block, paths in vectors.in_blocks(rows):
        sums, known, columns = cosine.unit(paths - centres), attested[:, block], np.arange(paths.shape[1])
        # Measured from the first attested direction, a path that holds still sums to exactly zero.
        origin = sums[known.argmax(axis=0), columns]
        sums -= origin
        sums *= known[..., None]
        for period in range(1, len(sums)):
            sums[period] += sums[period - 1]
        seen = np.cumsum(known, axis=0, dtype=sums.dtype)
        surplus = sums[:-1] - (seen[:-1] / np.maximum(seen[-1], 1))[..., None] * sums[-1]
        explained = explained_by_steps(np.einsum("twd,twd->tw", surplus, surplus), known)
        best = explained.argmax(axis=0), columns
        before = origin + sums[best] / np.maximum(seen[best], 1)[:, None]
        after = origin + (sums[-1] - sums[best]) / np.maximum(seen[-1] - seen[best], 1)[:, None]
        when[block], distance[block], most[block] = best[0] + 1, cosine.distance(before, after), explained[best]
    return np.where(most > 0, when, -1), np.where(most > 0, distance, 0), most
