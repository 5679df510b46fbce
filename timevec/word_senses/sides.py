"""Which uses of a word lie before its change, and which after."""

from typing import Any

import numpy as np

from timevec.corpus.finding import Uses
from timevec.corpus.queries import Query, members_of
from timevec.vectors import TemporalVectors
from timevec.vectors.parts import end_periods
from timevec.word_senses.finder import SenseFinder


def chosen_periods(model: TemporalVectors, words: list[str], start: Any, end: Any) -> list[int] | None:
    """Return the positions of the periods that ``start`` and ``end`` ask for; None if neither is given."""
    if start is None and end is None:
        return None
    if start is not None and end is not None:
        return list(end_periods(model, start, end, np.ones(len(model.periods), bool)))
    return [
        model.timeline.index(time) for word in words for time in model.before_and_after(word, start, end, min_count=1)
    ]


def sides_of(finder: SenseFinder, query: Query, start: Any = None, end: Any = None) -> tuple[list[Uses], int]:
    """Return the uses before and those after, and the first period after.

    A word that held still is cut between the earlier and the later half of the periods that use it.
    """
    uses = finder.uses_of(query)
    periods = finder.periods_of(uses)
    if chosen := chosen_periods(finder.model, ["/".join(members_of(query))], start, end):
        return [uses[periods == period] for period in chosen], chosen[1]
    if (when := finder.change_of(query, uses)[0]) < 0:
        used = np.unique(periods)
        when = int(used[len(used) // 2])
    return [uses[periods < when], uses[periods >= when]], when
