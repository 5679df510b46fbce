"""Finds the period of each document as it streams past."""

import datetime as dt
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from timevec.readers.documents import describe_place
from timevec.time.days import Days
from timevec.time.doubts import Doubts, Year
from timevec.time.periods import (
    Binning,
    Period,
    Timeline,
    are_times,
    check_period_count,
    describe,
    lies_within,
    placed_by_middle,
)
from timevec.time.times import parse_time

OUTSIDE = -1

_TIMES_REMEMBERED = 20_000


class Dating:
    """Gives each time a slot, and at the end each slot a period.

    A slot is a pair of periods: with the day read first and with the month read first. They differ only for dates like
    01/02/2024, and then other dates, like 25/02/2024, have to show which is meant.

    Parameters
    ----------
    keys : iterable, optional
        The keys, if the documents come from a mapping. Each has a period even if it has no text.
    strict : bool
        Whether times that are plainly wrong are refused, as in files and tables, or only named. The future is refused.
    """

    def __init__(
        self, period: Period, time_format: str | None = None, keys: Iterable[Any] | None = None, strict: bool = False
    ) -> None:
        if time_format is not None and not isinstance(time_format, str):
            raise ValueError(f"time_format must be a format such as '%d/%m/%Y', or 'unix', got {time_format!r}")
        self._binning, self._time_format = Binning(period), time_format
        self._known: dict[Any, tuple[int, Year]] = {}
        self._doubts, self._strict, self._across = Doubts(describe_place), strict, Year()
        keys = list(keys or ())
        # Whoever gives keys or spans, or says that the numbers are years, has said which years are meant.
        self._is_trusted = bool(keys) or time_format == "year" or not isinstance(period, Integral | str | None)
        self._slots: dict[tuple[Days | None, Days | None], int] = {}
        self._spans: set[Days | None] = set()
        self._examples: dict[str, Any] = {}
        self._keyed: Timeline | None = None
        if keys and period is None and time_format is None and (not are_times(keys) or hasattr(keys[0], "asfreq")):
            self._keyed = Timeline.from_keys(keys)
        self.used = set(map(self.slot_of, keys))  # the slots whose periods exist

    def slot_of(self, time: Any, place: tuple[Any, ...] = ()) -> int:
        """Return the slot of ``time``, or OUTSIDE if it is in none of the spans asked for."""
        key = time
        if isinstance(time, str):
            # A timestamp's day is all that matters, unless it starts an interval.
            if time[13:14] == ":" and time[4] == time[7] == "-" and self._time_format is None:
                key = time[:10] if "/" not in time and time.count("-") < 4 else time
        elif isinstance(time, dt.datetime) and time == time:
            key = time.date()
        elif type(time) is not int and (isinstance(time, bool | np.datetime64) or time.__hash__ is None):
            key = repr(time), type(time)  # True equals 1, and the year 1985 equals its first day
        known = self._known.get(key)
        if known is None:
            if len(self._known) > _TIMES_REMEMBERED:
                self._known.clear()
            known = self._known[key] = self._find_slot(time, place)
        known[1].n_documents += 1
        return known[0]

    @property
    def n_slots(self) -> int:
        """How many slots have been given out."""
        return len(self._slots if self._keyed is None else self._keyed)

    def absorb(self, later: "Dating") -> np.ndarray:
        """Take in the times of a later part of the corpus, and return the slot here of each of its slots."""
        self._doubts.absorb(later._doubts)
        self._across.absorb(later._across)
        self._examples = later._examples | self._examples
        self._spans |= later._spans
        check_period_count(len(self._spans) - (None in self._spans))
        slots = [self._slots.setdefault(pair, len(self._slots)) for pair in later._slots]
        self.used.update(slots[slot] for slot in later.used)
        return np.array(slots, np.intp)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_known": {}}

    def doubts(self) -> list[str]:
        """Return what the user should be told of the times that were read, or refuse them."""
        refusal = None if self._is_trusted else self._doubts.refusal()
        if refusal and (self._strict or self._doubts.has_future):
            raise ValueError(refusal)
        doubt = refusal or (None if self._is_trusted else self._doubts.warning())
        across = self._across.n_documents and placed_by_middle(self._across.n_documents, self._across.examples[0][0])
        return [message for message in (doubt, across) if message]

    def finish(self) -> tuple[Timeline, np.ndarray]:
        """Return the timeline, and the int32 period of each slot (OUTSIDE if it has none)."""
        if self._keyed is not None:
            return self._keyed, np.arange(len(self._keyed), dtype=np.int32)
        spans = [pair[self._month_is_first()] for pair in self._slots]
        timeline = self._binning.timeline(span for slot, span in enumerate(spans) if span and slot in self.used)
        return timeline, positions_in(timeline, spans)

    def _find_slot(self, time: Any, place: tuple[Any, ...]) -> tuple[int, Year]:
        if self._keyed is not None:
            return self._keyed.index(time), Year()
        parsed = parse_time(time, self._time_format)
        readings = parsed.readings
        pair = (self._binning.place(readings[0]), self._binning.place(readings[-1]))
        if len(readings) == 1:
            self._examples.setdefault("day first" if parsed.day_first else "month first", time)
        if pair[0] != pair[1]:
            if None in pair:  # whether to read the document at all cannot wait for other dates
                raise _ambiguous(time, readings, "only one of which is in the spans of period=")
            self._examples.setdefault("ambiguous", (time, readings))
        else:
            self._spans.add(pair[0])
            check_period_count(len(self._spans) - (None in self._spans))
        if pair[0] is None:
            return OUTSIDE, Year()
        year = self._doubts.note(time, readings[0], place)
        if not lies_within(readings[0], pair[0]):
            year = self._across
            year.examples = year.examples or [(time, place)]
        return self._slots.setdefault(pair, len(self._slots)), year

    def _month_is_first(self) -> bool:
        month_first = "month first" in self._examples
        if "ambiguous" in self._examples and month_first == ("day first" in self._examples):
            others = "are written both ways" if month_first else "do not tell which"
            time, readings = self._examples["ambiguous"]
            raise _ambiguous(time, readings, f"which are in different periods, and the other dates {others}")
        return month_first


def positions_in(timeline: Timeline, periods: Iterable[Any]) -> np.ndarray:
    """Return the int32 position of each span, or of each plain label; OUTSIDE for one that ``timeline`` lacks."""
    positions = {period: position for position, period in enumerate(timeline.spans or timeline.names)}
    return np.array([positions.get(period, OUTSIDE) for period in periods], np.int32)


def _ambiguous(time: str, readings: list[Days], consequence: str) -> ValueError:
    mark = next(char for char in time.strip() if not char.isdigit())
    return ValueError(
        f"the date {time!r} could be {describe(readings[0])} or {describe(readings[1])}, {consequence};"
        f" pass time_format='%d{mark}%m{mark}%Y' or time_format='%m{mark}%d{mark}%Y'"
    )
