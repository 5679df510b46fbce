"""The size of a change: the share of what a word's uses have in common that is lost across it, with an interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from timevec.stats import EVIDENT
from timevec.stats.cells import Doubles
from timevec.stats.profiles import Likeness

EVIDENT_SCORE = float(-ndtri(EVIDENT))  # also half the width of a 90% interval, in standard errors

# Two uses of an average noun have an inner product near 0.1, and two of a function word near 0.01.
_LEAST_LIKENESS = 0.02  # added before dividing
_HALVING_SCORE = 2.33  # a p-value of 0.01
_HALVING_ERROR = 0.05  # about 40 uses a side
_SPREAD_ALONG = 2.0  # uses vary more along their mean and along their change than in the average direction


class Sizes(NamedTuple):
    """Each word's size, shrunk by its uncertainty, and the ends of a 90% interval for the size without shrinking."""

    change: Doubles
    low: Doubles
    high: Doubles


def larger_side(likeness: Likeness) -> Doubles:
    """A smooth maximum of the inner products within the two sides: that of the side with fewer senses."""
    before, after = (np.maximum(side, 1e-3) ** 2 for side in (likeness.before, likeness.after))
    return np.sqrt(np.sqrt((before**2 + after**2) / 2))


def share_of(likeness: Likeness) -> Doubles:
    """The share of the inner product within the sides that is lost across them; zero for a side with one witness."""
    within = larger_side(likeness)
    return np.nan_to_num((within - np.maximum(likeness.across, 0)) / (within + _LEAST_LIKENESS))


def split_scores(likeness: Likeness, freedom: float) -> Doubles:
    """The distance between the sides as a standard normal score, by Wilson and Hilferty's cube root."""
    ratio = 1 + (likeness.before + likeness.after - 2 * likeness.across) / (
        likeness.error_before + likeness.error_after
    )
    variance = 2 / (9 * freedom)
    return (np.cbrt(ratio) - 1 + variance) / np.sqrt(variance)


def sizes_of(likeness: Likeness, scores: Doubles, freedom: float) -> Sizes:
    """Measure each word, given the score of its test and the number of directions in which uses vary."""
    within, share = larger_side(likeness), share_of(likeness).clip(0, 1)
    error = likeness.error_before + likeness.error_after
    change = share * np.nan_to_num(ndtr(scores - _HALVING_SCORE)) / (1 + np.nan_to_num(error / _HALVING_ERROR) ** 2)
    reach = np.nan_to_num(EVIDENT_SCORE * _standard_error(likeness, within, share, freedom), nan=1)
    # The date was chosen for its large difference, so only the test can rule out that there is none.
    low = np.clip(share - reach, 0, change) * (scores >= EVIDENT_SCORE)
    return Sizes(change, low, np.where(np.isnan(scores), 1, np.minimum(share + reach, 1)))


def _standard_error(likeness: Likeness, within: Doubles, share: Doubles, freedom: float) -> Doubles:
    """By the delta method, with the first and the second order of each of the three U-statistics."""
    before, after, across = (np.maximum(each, 1e-3) for each in likeness[:3])
    slopes = [(1 - share) * (side / within) ** 3 / 2 for side in (before, after)]
    errors = likeness.error_before, likeness.error_after
    variance = errors[0] * errors[1]
    for slope, own, other, error in zip(slopes, (before, after), (after, before), errors, strict=True):
        squared_gradient = np.maximum(4 * slope**2 * own - 4 * slope * across + other, 0)
        variance = variance + _SPREAD_ALONG * squared_gradient * error + 2 * (slope * error) ** 2
    return np.sqrt(variance / freedom) / (within + _LEAST_LIKENESS)
