"""Each word's largest lasting change: its size, its date and the evidence for it."""

from typing import NamedTuple

import numpy as np

from timevec.vectors import cosine
from timevec.vectors.trajectories import Trajectories


class Changes(NamedTuple):
    """Each word's largest lasting change.

    Attributes
    ----------
    score : float32 array of shape (words,)
        Its size; NaN for a word with too little data.
    when : int32 array of shape (words,)
        The index of the period that it leads into; -1 if there is none.
    q_value : float64 array of shape (words,)
        The false discovery rate at which it counts as real; NaN where the method has none.
    """

    score: np.ndarray
    when: np.ndarray
    q_value: np.ndarray


def lasting_changes(trajectories: Trajectories, attested: np.ndarray) -> Changes:
    """Find every word's `best_split` among its ``attested`` periods (bool, of shape (periods, words))."""
    n_words = len(trajectories.base)
    comparable = attested.sum(axis=0) >= 2
    score = np.where(comparable, 0, np.nan).astype(np.float32)
    when = np.full(n_words, -1, dtype=np.int32)
    rows = np.flatnonzero(comparable & trajectories.moves)
    for block, paths in trajectories.in_blocks(rows):
        score[rows[block]], when[rows[block]] = best_split(paths, attested[:, rows[block]])
    return Changes(score, when, np.full(n_words, np.nan))


def best_split(paths: np.ndarray, attested: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split each path in two where a single step fits it best, by least squares.

    The split with the largest distance would too often be one noisy period at either end.

    Parameters
    ----------
    paths : array of shape (periods, words, vector_size)
    attested : bool array of shape (periods, words)
        The periods that count.

    Returns
    -------
    score : array of shape (words,)
        The cosine distance between the mean direction before the split and that after it.
    when : int array of shape (words,)
        The first attested period after the split; -1, with a score of 0, for a path that holds still.
    """
    columns = np.arange(paths.shape[1])
    sums = cosine.unit(paths)
    # Measured from the first attested direction, a path that holds still sums to exactly zero.
    origin = sums[attested.argmax(axis=0), columns]
    sums -= origin
    sums *= attested[..., None]
    for period in range(1, len(sums)):
        sums[period] += sums[period - 1]
    seen = np.cumsum(attested, axis=0, dtype=np.float32)
    total, n_before, n_after = sums[-1], seen[:-1], seen[-1] - seen[:-1]

    surplus = sums[:-1] - (n_before / np.maximum(seen[-1], 1))[..., None] * total
    fit = np.einsum("twd,twd->tw", surplus, surplus) / np.maximum(n_before * n_after, 1)
    fit *= attested[1:] & (n_before > 0)
    split = fit.argmax(axis=0), columns
    before = origin + sums[split] / np.maximum(n_before[split], 1)[:, None]
    after = origin + (total - sums[split]) / np.maximum(n_after[split], 1)[:, None]
    moved = fit[split] > 0
    return np.where(moved, cosine.distance(before, after), 0), np.where(moved, split[0] + 1, -1)
