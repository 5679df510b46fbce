"""When each word changed, and how sure that date is."""

from typing import NamedTuple

import numpy as np

from timevec.stats import _dating
from timevec.stats.cells import FEWEST_USES, Doubles, Floats, Labels, Series

_LEVEL = 0.9
_SECOND_STEP = 3  # times its noise: about the most that chance gives a further step


class Dates(NamedTuple):
    """For each word, the period that its change leads into, and the first and last that it might."""

    when: Labels
    low: Labels
    high: Labels


def date_changes(series: Series, means: Floats, noise: Doubles, freedom: float) -> Dates:
    """Date the one step that fits each word best, with a 90% interval. Every word must be used in two periods.

    ``means`` are those of the entries, less the word's. One use has the variance ``noise``, in ``freedom`` directions.
    """
    firsts = np.append(0, np.cumsum(series.counts))
    chances = _dating.chances(means, series.weights, firsts, series.starts, noise, freedom, FEWEST_USES, _SECOND_STEP)
    best, first, last = _dating.likeliest(chances, series.starts, _LEVEL)
    # The change may have come in any of the periods before its first, if they do not use the word.
    return Dates(series.periods[best], series.periods[first - 1] + 1, series.periods[last])
