"""How much each word changed: the score by which words are ranked."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from timevec.training import Embedding
from timevec.training.blocks import Floats
from timevec.vectors import Trajectories, cosine

Doubles = NDArray[np.float64]

_TREND_BINS = 20
_WORDS_PER_BIN = 25
_HALF_BELIEF = 0.1  # the q-value near which a change counts for half
_LEAST_AVERAGE = 0.003  # keeps the grades apart in a corpus where next to nothing changed


class Viewpoint(NamedTuple):
    """Coordinates in which the cosine of two word vectors is the correlation of what they predict for all contexts.

    A plain cosine is inflated by what all words share, and counts directions that no context can tell apart, which
    hold mostly noise.
    """

    centre: Floats
    axes: Floats

    @classmethod
    def of(cls, base: Embedding, usage: Doubles, tested: NDArray[np.intp]) -> Self:
        """``usage`` is each word's share of the tokens that training keeps; the ``tested`` rows set the centre."""
        variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(base.contexts.T, aweights=usage, ddof=0)))
        axes = directions * np.sqrt(np.maximum(variances, 0))
        return cls(base.words[tested].mean(axis=0), axes.astype(np.float32))


def lasting_distance(
    paths: Trajectories, spans: NDArray[np.int32], counts: NDArray[np.int64], viewpoint: Viewpoint
) -> Doubles:
    """The cosine distance between each word's mean vector before a span and that after it.

    A change that is soon undone barely moves these means. Periods weigh by the root of their counts, so that a burst
    of use does not take a mean over.

    Parameters
    ----------
    paths
    spans : (words, 2)
        The first and last period that the word's main change leads into.
    counts : (periods, words)
    viewpoint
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
    return cosine.distance(*((sums + (paths.base - viewpoint.centre)) @ viewpoint.axes)).astype(np.float64)


def change_scores(distance: Doubles, strength: Doubles, before: NDArray, after: NDArray, q_value: Doubles) -> Doubles:
    """The distance beyond what chance gives a word of like frequency, as far as the evidence bears it out.

    In so far as it does not, the word is taken to have changed like the corpus's average word, somewhat more or less
    by how its distance compares with its peers'. So every word is graded, and none without evidence reaches the top.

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
    belief = (1 - q_value) ** 3 / (1 + q_value / _HALF_BELIEF)
    borne_out = belief * np.maximum(distance - chance, 0)
    return borne_out + (1 - belief) * max(borne_out.mean(), _LEAST_AVERAGE) * 2 * ratio / (ratio + usual_ratio)


def _trend(x: Doubles, y: Doubles) -> Doubles:
    """The median of ``y`` among points of like ``x``."""
    bins = np.array_split(np.argsort(x, kind="stable"), min(max(len(x) // _WORDS_PER_BIN, 1), _TREND_BINS))
    # Frequent words are few and far apart, so the last bin is halved again and again.
    while len(bins[-1]) >= 2 * _WORDS_PER_BIN:
        bins[-1:] = np.array_split(bins[-1], 2)
    return np.interp(x, [np.median(x[members]) for members in bins], [np.median(y[members]) for members in bins])
