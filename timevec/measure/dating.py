"""When each word changed, and how sure that date is."""

from typing import NamedTuple

from timevec.detect import tuning
from timevec.detect.witnesses import Labels
from timevec.measure import _dating
from timevec.measure.series import Series


class Dates(NamedTuple):
    """For each word, the period that its change leads into, and the first and last that it might."""

    when: Labels
    low: Labels
    high: Labels


def date_changes(series: Series, freedom: float) -> Dates:
    """Date the one step that fits each word best, with a 90% interval. Every word must be used in two periods.

    ``freedom`` is the number of directions in which uses vary, in effect.
    """
    chances = _dating.chances(
        series.departures, series.weights, series.firsts, series.starts, series.noise,
        freedom, tuning.FEWEST_USES, tuning.SECOND_STEP,
    )  # fmt: skip
    best, first, last = _dating.likeliest(chances, series.starts, tuning.DATE_LEVEL)
    # The change may have come in any of the periods before its first, if they do not use the word.
    return Dates(series.periods[best], series.periods[first - 1] + 1, series.periods[last])
