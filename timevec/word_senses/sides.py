"""Which uses of a word lie before its change, and which after."""

from typing import Any

import numpy as np

from timevec.corpus.finding import Positions
from timevec.vectors import TemporalVectors
from timevec.vectors.parts import end_periods


def chosen_periods(model: TemporalVectors, words: list[str], start: Any, end: Any) -> list[int] | None:
    """Return the positions of the periods that ``start`` and ``end`` ask for; None if neither is given."""
    if start is None and end is None:
        return None
    if start is not None and end is not None:
        return list(end_periods(model, start, end, np.ones(len(model.periods), bool)))
    return [
        model.timeline.index(time) for word in words for time in model.before_and_after(word, start, end, min_count=1)
    ]


def sides_of(
    model: TemporalVectors, word: str, periods: Positions, start: Any, end: Any, when: int = -1
) -> tuple[np.ndarray, np.ndarray, int]:
    """Return which uses, given their ``periods``, are before and which after; and the first period after.

    A word that held still is cut between the earlier and the later half of the periods that use it. ``when`` is
    the date of a query that is no word of the model.
    """
    if chosen := chosen_periods(model, [word], start, end):
        return periods == chosen[0], periods == chosen[1], chosen[1]
    when = int(model.changes.when[model.row(word)]) if word in model else when
    if when < 0:
        used = np.unique(periods)
        when = int(used[len(used) // 2])
    return periods < when, periods >= when, when
