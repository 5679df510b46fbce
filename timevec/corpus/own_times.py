"""Reads the times that a corpus's documents were given, which may be finer than their periods."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from timevec.corpus.contents import Contents
from timevec.time.days import Days
from timevec.time.periods import describe
from timevec.time.times import parse_time

_DAY_AND_HOUR = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[^/-]*(?:-[\d:]+)?$")  # and not the start of an interval


@dataclass(frozen=True)
class OwnTimes:
    """Each document's position in ``readings``: the days of its time, twice if it is unclear which is the month."""

    codes: np.ndarray
    readings: list[list[Days]]
    has_order: bool = False  # whether a time is written as 01/02/2024 is, with the day or the month first


def own_times(contents: Contents, time_format: str | None = None) -> OwnTimes:
    """Return the documents' times. N-grams and arrays have only those of their periods."""
    if contents.originals is None:
        if not contents.timeline.spans:
            raise ValueError("the periods are plain labels, and the documents have no times")
        used, codes = np.unique(contents.document_periods, return_inverse=True)
        return OwnTimes(codes, [[contents.timeline.spans[period]] for period in used])
    if time_format is None and contents.rules is not None:
        time_format = contents.rules.time_format
    codes, positions = (labels := contents.originals.cells["time"]).codes(contents.document_sources)
    numbers: dict[Any, int] = {}
    days = [
        numbers.setdefault(time[:10] if isinstance(time, str) and _DAY_AND_HOUR.match(time) else time, len(numbers))
        for time in labels.decoded(positions)
    ]
    codes, parsed = np.array(days)[codes], [_parse(time, time_format) for time in numbers]
    day_first = any(time.month_first is None for time in parsed)
    month_first = any(time.day_first is None for time in parsed)
    readings = [list(dict.fromkeys(time.readings)) for time in parsed]
    if day_first != month_first:
        readings = [[days[-month_first]] for days in readings]
    if contents.rules is None:
        _check_against_periods(contents, codes, readings, list(numbers))
    return OwnTimes(codes, readings, day_first or month_first)


def _parse(time: Any, time_format: str | None) -> Any:
    # A date that came as an object was stored in ISO form, whatever the format of those that came as text.
    try:
        return parse_time(time, time_format)
    except ValueError:
        if time_format is None or not re.fullmatch(r"\d{4}-\d\d-\d\d", str(time)):
            raise
        return parse_time(time)


def _check_against_periods(contents: Contents, codes: np.ndarray, readings: list[list[Days]], times: list[Any]) -> None:
    """A file of format 1 does not say how its times are written, so make sure that they are read as they were."""
    spans = contents.timeline.spans
    periods = np.zeros(len(readings), np.int64)
    periods[codes] = contents.document_periods
    for time, candidates, period in zip(times, readings, periods.tolist() if spans else (), strict=False):
        if not any(days.first <= spans[period].last and days.last >= spans[period].first for days in candidates):
            raise ValueError(
                f"the time {time!r} does not read as part of its period, {describe(spans[period])};"
                " say how it is written with time_format="
            )
