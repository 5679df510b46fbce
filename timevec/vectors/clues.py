"""What each word says about the date of a text that uses it. docs/queries.md gives the reasons."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from timevec.time.periods import Timeline, judged_periods

Floats = NDArray[np.float32]

_MOST_SLOTS = 128  # calibration takes time in proportion
_WIDTHS = (0.3, 0.08, 1e-6)  # as shares of the whole timeline: an age, a generation, and the period alone
_BANDS = (1e-5, 1e-4, 1e-3)  # shares of all tokens that divide rare words from common ones
_FEWEST_USES = 3
_PREFIX = "dating."

N_CLASSES = 2 * (len(_BANDS) + 1)
N_SCALES = len(_WIDTHS)


class Slots(NamedTuple):
    """The times that are told apart: the periods that can be judged, or runs of them if they are very many."""

    of_period: NDArray[np.intp]  # a period with too little text is in the slot of the nearest that has enough
    shares: NDArray[np.float64]  # of its slot's text, for each period
    positions: NDArray[np.float64]  # of the slots, from 0 to 1

    @classmethod
    def of(cls, timeline: Timeline, period_tokens: np.ndarray) -> Self:
        """The slots of a model or a corpus."""
        judged, years = np.flatnonzero(judged_periods(period_tokens)), timeline.years
        years = np.arange(len(timeline)) if years is None else years
        slots = np.arange(len(judged)) * min(len(judged), _MOST_SLOTS) // len(judged)
        of_period = np.rint(np.interp(years, years[judged], slots)).astype(np.intp)
        times = np.bincount(slots, years[judged]) / np.bincount(slots)
        shares = period_tokens / np.bincount(of_period, period_tokens)[of_period]
        return cls(of_period, shares, (times - times[0]) / (np.ptp(times) or 1))

    def pool(self, values: np.ndarray) -> Floats:
        """Sum ``values``, whose first axis is the periods, by slot."""
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.of_period, prepend=-1))).astype(np.float32)


def clues_of(counts: Floats, tokens: Floats, positions: np.ndarray) -> tuple[Floats, Floats]:
    """Return words' ``counts`` (words, slots) among the slots' ``tokens``, in the form in which they are weighed.

    The first array, (words, scales, slots), is the log of a word's rate at each scale of time over that at the next
    wider one. The second, (words, classes), marks its band of frequency, with 1 and with how much its rate varies.
    """
    totals = counts.sum(axis=1)
    overall = wider = (totals[:, None] + 0.5) / tokens.sum()
    log_ratios = np.empty((len(counts), N_SCALES, len(tokens)), np.float32)
    for scale, width in enumerate(_WIDTHS):
        nearness = np.exp(-0.5 * ((positions[:, None] - positions) / width) ** 2)
        nearness = np.where(nearness > 1e-9, nearness, 0).astype(np.float32)
        # The wider rate counts as one use, so a rate with few uses behind it stays close to that.
        ratios = (counts @ nearness + 1) / (wider * (tokens @ nearness) + 1)
        np.log(ratios, out=log_ratios[:, scale])
        wider = wider * ratios
    variation = (log_ratios[:, 0] + log_ratios[:, 1]).std(axis=1, keepdims=True)
    bands = (np.digitize(overall, _BANDS) == np.arange(N_CLASSES // 2)) & (totals[:, None] >= _FEWEST_USES)
    return log_ratios, np.hstack([bands, bands * variation], dtype=np.float32)


class Calibration(NamedTuple):
    """How much the clues count. The default is cautious, for a model that has none of its own."""

    weights: NDArray[np.float64]  # (sizes, classes, scales), or (classes, scales) if all sizes share them
    sizes: NDArray[np.float64]  # of texts, rising; see `damped`
    factors: NDArray[np.float64]  # on the weights, for a text of each size

    @classmethod
    def default(cls) -> Self:
        """Between what was fitted on speeches and on novels."""
        return cls(np.full((N_CLASSES, N_SCALES), 0.04), np.array([10.0, 200, 750]), np.array([3, 1, 0.4]))

    @classmethod
    def saved_in(cls, extras: Mapping[str, np.ndarray]) -> Self | None:
        """The calibration among a model's extra arrays, if it has one."""
        return cls(*(extras[_PREFIX + name] for name in cls._fields)) if _PREFIX + "weights" in extras else None

    def as_extras(self) -> dict[str, np.ndarray]:
        """This calibration as a model's extra arrays."""
        return {_PREFIX + name: array for name, array in self._asdict().items()}

    def weights_for(self, size: float) -> np.ndarray:
        """The weights for a text of this ``size``. Past the largest that was tried, more words add no certainty."""
        shares = [np.interp(np.log(size), np.log(self.sizes), is_own) for is_own in np.eye(len(self.sizes))]
        return (self.weights * (shares * self.factors)[:, None, None]).sum(axis=0) * min(self.sizes[-1] / size, 1)


def damped(uses: np.ndarray) -> Floats:
    """How much a word counts in a text that uses it so often. The sum over its words is the text's size."""
    return np.sqrt(uses, dtype=np.float32)
