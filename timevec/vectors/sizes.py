"""The size of a change: how much of what a word's uses have in common is lost across it. See docs/changes.md."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from timevec.vectors.changes import DEFAULT_FDR

Doubles = NDArray[np.float64]

# Two uses of an average noun have a likeness near 0.1, and two of a function word near 0.01.
_LEAST_LIKENESS = 0.005  # added before dividing
_LOOSE_LIKENESS = 0.03  # likewise for `apart`; it adds 0.05 on the human ratings
_HALVING_NOISE = 0.12  # about 16 uses a side. At 0.2, two seeds share about two words fewer of the top 40
# Belief ends at a q-value between these. In a long list of finds a middling one is evidence, worth 0.04 of average
# precision on planted changes; in a short list it is noise, and costs 0.04 on usage graphs.
_STRICT_Q, LENIENT_Q = 0.2, 0.85
_LONG_LIST = 50  # finds, at which it ends half way
_BELIEF_POWER = 1.5
_LEAST_AVERAGE = 0.003  # keeps the grades apart in a corpus where next to nothing changed
_TREND_BINS = 20
_WORDS_PER_BIN = 25


class Difference(NamedTuple):
    """How the two sides of each word's uses differ."""

    share: Doubles  # of the likeness within the sides that is lost across them, scaled down where uses are few
    apart: Doubles  # how little the sides have in common, which is also high for a word with many senses
    strength: Doubles  # the squared distance between their means beyond chance, over what chance gives

    @classmethod
    def of(cls, before: Doubles, after: Doubles, across: Doubles, noise: Doubles) -> Self:
        """From the likeness (the mean product) of two uses ``before``, two ``after`` and one of each, and the squared
        distance that chance puts between the sides' means. NaN, for a side with one witness, gives no difference."""
        # The mean of their fourth powers is near the larger: the side with one sense only.
        within = np.sqrt(np.sqrt(((np.maximum(before, 1e-3) ** 2) ** 2 + (np.maximum(after, 1e-3) ** 2) ** 2) / 2))
        across, trust = np.maximum(across, 0), 1 / (1 + (noise / _HALVING_NOISE) ** 2)
        share, apart = trust * (within - across) / (within + _LEAST_LIKENESS), 1 - across / (within + _LOOSE_LIKENESS)
        strength = (before + after - 2 * across) / noise
        return cls(_filled(share, 0), _filled(apart, 0), _filled(strength, -1))


def _filled(values: Doubles, missing: float) -> Doubles:
    """A quicker ``np.nan_to_num``, as it does not branch."""
    largest = np.finfo(values.dtype).max
    values = values.clip(-largest, largest)
    return np.fmax(values, missing) + (np.fmin(values, missing) - missing)


class Trend:
    """The median of any value among words of like ``uses``, interpolated between bins."""

    def __init__(self, uses: np.ndarray) -> None:
        scale, n_bins = np.log(uses), min(max(len(uses) // _WORDS_PER_BIN, 1), _TREND_BINS)
        bins = np.array_split(np.argsort(scale, kind="stable"), n_bins)
        counts = np.array([len(members) for members in bins])
        # The bins are the rows of one table, so that one sort serves all. A short one ends in infinity.
        self._members = np.zeros((n_bins, counts[0]), np.intp)
        self._members[np.arange(counts[0]) < counts[:, None]] = np.concatenate(bins)
        self._is_short = counts < counts[0]
        self._middle = np.arange(n_bins) * counts[0] + [(counts - 1) // 2, counts // 2]
        places = np.interp(scale, self._medians(scale), np.arange(n_bins)) if len(uses) else scale
        self._bins = places.astype(np.intp)
        self._beyond = (places - self._bins).astype(np.float32)

    def __call__(self, values: Doubles) -> Doubles:
        medians = self._medians(values)
        slopes = np.concatenate([medians[1:], medians[-1:]]) - medians
        return medians.take(self._bins) + slopes.take(self._bins) * self._beyond

    def _medians(self, values: Doubles) -> Doubles:
        binned = values.take(self._members)
        binned[self._is_short, -1] = np.inf
        binned.sort()
        lower, upper = binned.take(self._middle)
        return (lower + upper) / 2


def belief(q_value: Doubles, limit: float | None = None) -> Doubles:
    """How far a test bears a difference out, from 0 to 1. It falls gently, so that no rank hangs on a q-value,
    and ends at ``limit``, which by default follows from how many of all the words were found."""
    if limit is None:
        n_found = np.count_nonzero(q_value <= DEFAULT_FDR)
        limit = float(_STRICT_Q + (LENIENT_Q - _STRICT_Q) * n_found**2 / (n_found**2 + _LONG_LIST**2))
    return np.maximum(1 - np.nan_to_num(q_value, nan=1) / limit, 0) ** _BELIEF_POWER


def sizes(difference: Difference, beliefs: Doubles, uses: np.ndarray | Trend) -> Doubles:
    """Return each word's share, as far as it is borne out. Give all the words of a corpus at once.

    In so far as it is not, the word is taken to have changed like the corpus's average word: from not at all to twice
    as much, by how far apart its sides are beside those of words with as many ``uses``. So every word is graded,
    whatever its frequency, and none without evidence reaches the top.
    """
    if not len(beliefs):
        return np.zeros(0)
    trend = uses if isinstance(uses, Trend) else Trend(uses)
    # Chance gives a rare word a larger share, which a little belief must not let through.
    borne_out = beliefs * np.maximum(difference.share - 2 * (1 - beliefs) * trend(difference.share), 0)
    excess = difference.apart - trend(difference.apart)
    distance = np.abs(excess)
    grade = 1 + excess / (distance + np.maximum(trend(distance), 1e-6))
    # The grade fades only as belief nears 1, or a little evidence would lower a word's size.
    average = min(max(borne_out.mean(), _LEAST_AVERAGE), 0.5)
    return borne_out + (1 - borne_out) * (1 - (beliefs**2) ** 2) * grade * average
