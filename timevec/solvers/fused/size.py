"""How much each word changed: the score by which words are ranked."""

import numpy as np
from numpy.typing import NDArray

from timevec.vectors import Trajectories, cosine

Doubles = NDArray[np.float64]

_TREND_BINS = 20
_WORDS_PER_BIN = 25
_STILL_SCORE = 0.005  # words with no evidence of change score below this


def lasting_distance(
    paths: Trajectories, spans: NDArray[np.int32], counts: NDArray[np.int64], centre: NDArray[np.float32]
) -> Doubles:
    """The cosine distance, seen from ``centre``, between each word's mean vector before a span and that after it.

    A change that is soon undone barely moves these means. Periods weigh by the root of their counts, so that a burst
    of use does not take a mean over.

    Parameters
    ----------
    paths
    spans : (words, 2)
        The first and last period that the word's main change leads into.
    counts : (periods, words)
    centre : (vector_size,)
    """
    sums = np.zeros((2, *paths.base.shape), np.float32)
    totals = np.zeros((2, len(spans)))
    shares = np.zeros((2, len(paths.word)))
    for period, period_counts in enumerate(counts):
        weights = np.sqrt(period_counts) * [period < spans[:, 0], period >= spans[:, 1]]
        totals += weights
        shares += weights[:, paths.word] * np.clip((period - paths.first + 1) / (paths.last - paths.first + 1), 0, 1)
    shares /= np.maximum(totals[:, paths.word], 1e-30)
    for side in range(2):
        np.add.at(sums[side], paths.word, shares[side, :, None].astype(np.float32) * paths.vectors)
    return cosine.distance(*(sums + (paths.base - centre))).astype(np.float64)


def change_scores(distance: Doubles, strength: Doubles, before: NDArray, after: NDArray, q_value: Doubles) -> Doubles:
    """The distance beyond what chance gives a word of like frequency, discounted by the doubt that it is real.

    A small term in the ratio of the distance to chance keeps the words without evidence graded too.

    Parameters
    ----------
    distance, q_value : (words,)
    strength : (words,)
        The squared change over its noise, by the test: distance / strength is the word's own guess at chance.
    before, after : (words,)
        Its uses on each side of the change.
    """
    uses = before + after
    chance = np.maximum(_trend(np.log(before / uses * after), distance / np.maximum(strength, 0.25)), 1e-12)
    ratio = distance / chance
    usual_ratio = np.maximum(_trend(np.log(uses), ratio), 1e-12)
    return (1 - q_value) ** 3 * np.maximum(distance - chance, 0) + _STILL_SCORE * ratio / (ratio + usual_ratio)


def _trend(x: Doubles, y: Doubles) -> Doubles:
    """The median of ``y`` among points of like ``x``."""
    bins = np.array_split(np.argsort(x, kind="stable"), min(max(len(x) // _WORDS_PER_BIN, 1), _TREND_BINS))
    # Frequent words are few and far apart, so the last bin is halved again and again.
    while len(bins[-1]) >= 2 * _WORDS_PER_BIN:
        bins[-1:] = np.array_split(bins[-1], 2)
    return np.interp(x, [np.median(x[members]) for members in bins], [np.median(y[members]) for members in bins])
