"""Finds the period of each document as it streams past."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from timevec.readers.documents import describe_place
from timevec.support.cautions import warn
from timevec.time.days import Days
from timevec.time.doubts import Doubts, Seen
from timevec.time.periods import Binning, Period, Timeline, are_times, check_period_count, describe
from timevec.time.times import Time, parse_time

OUTSIDE = -1
OUTSIDE_SPANS = "documents outside the spans of period="

_TIMES_REMEMBERED = 20_000


class Dating:
    """Gives each time a slot, and at the end each slot a period.

    A slot is a pair of periods: with the day read first and with the month read first. They differ only for dates like
    01/02/2024, and then other dates, like 25/02/2024, have to show which is meant.

    Parameters
    ----------
    keys : iterable, optional
        The keys, if the documents come from a mapping. Each has a period even if it has no text.
    """

    def __init__(self, period: Period, time_format: str | None = None, keys: Iterable[Any] | None = None) -> None:
        if time_format is not None and not isinstance(time_format, str):
            raise ValueError(f"time_format must be a format such as '%d/%m/%Y', or 'unix', got {time_format!r}")
        self._binning, self._time_format = Binning(period), time_format
        self._known: dict[Any, tuple[int, Seen]] = {}  # by the time as it is written
        self._seen: dict[tuple[Time, frozenset[str]], Seen] = {}
        keys = list(keys or ())
        # Whoever gives keys or spans, or says that the numbers are years, has said which years are meant.
        self._is_trusted = bool(keys) or time_format == "year" or not isinstance(period, Integral | str | None)
        self._slots: dict[tuple[Days | None, Days | None], int] = {}
        self._spans: set[Days | None] = set()
        self._keyed: Timeline | None = None
        if keys and period is None and time_format is None and (not are_times(keys) or hasattr(keys[0], "asfreq")):
            self._keyed = Timeline.from_keys(keys)
        self._key_slots = set(map(self.slot_of, keys))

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
            known = self._known[key] = self._read(time, place)
        known[1].n_documents += 1
        return known[0]

    def add(self, new: Seen, by_middle: bool = True) -> tuple[int, Seen]:
        """Return the slot of a time that has been parsed, and the tally of its like."""
        pair = self._pair_of(new, by_middle)
        if pair[0] == pair[1]:
            self._spans.add(pair[0])
            check_period_count(len(self._spans) - (None in self._spans))
        elif None in pair:  # whether to read the document at all cannot wait for other dates
            raise _ambiguous(new, "only one of which is in the spans of period=")
        slot = OUTSIDE if None in pair else self._slots.setdefault(pair, len(self._slots))
        return slot, self._seen.setdefault((new.time, new.traits), new)

    @property
    def n_slots(self) -> int:
        """How many slots have been given out."""
        return len(self._slots if self._keyed is None else self._keyed)

    def absorb(self, later: "Dating") -> np.ndarray:
        """Take in the times of a later part of the corpus, and return the slot here of each of its slots."""
        for key, seen in later._seen.items():
            self._seen.setdefault(key, replace(seen, n_documents=0)).n_documents += seen.n_documents
        self._spans |= later._spans
        check_period_count(len(self._spans) - (None in self._spans))
        return np.array([self._slots.setdefault(pair, len(self._slots)) for pair in later._slots], np.intp)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_known": {}}

    def doubts(self, strict: bool) -> str | None:
        """Return what the user should be told of the times. The future is refused, and if ``strict`` any plain slip."""
        if self._is_trusted:
            return None
        doubts = Doubts(self._seen.values())
        if (refusal := doubts.refusal()) and (strict or doubts.has_future):
            raise ValueError(refusal)
        return refusal or doubts.warning()

    def finish(self, used: Iterable[int]) -> tuple[Timeline, np.ndarray]:
        """Return the timeline of the ``used`` slots, and the int32 period of each slot (OUTSIDE if it has none)."""
        if self._keyed is not None:
            return self._keyed, np.arange(len(self._keyed), dtype=np.int32)
        day_first = any(time.month_first is None for time, _ in self._seen)
        month_first = any(time.day_first is None for time, _ in self._seen)
        across = []
        for seen in self._seen.values():
            (span, other), days = self._pair_of(seen), seen.time.readings[0]
            if span != other and day_first == month_first:
                others = "are written both ways" if month_first else "do not tell which"
                raise _ambiguous(seen, f"which are in different periods, and the other dates {others}")
            if span and not span.first <= days.first <= days.last <= span.last:
                across.append(seen)
        if across:
            warn(
                f"{sum(seen.n_documents for seen in across):,} of the documents are dated by a range that crosses"
                f" periods, such as {across[0].written!r}; each went to the period of its range's middle"
            )
        spans: list[Any] = [pair[month_first] for pair in self._slots]
        timeline = self._binning.timeline(spans[slot] for slot in self._key_slots.union(used) - {OUTSIDE})
        return timeline, positions_in(timeline, spans)

    def _read(self, time: Any, place: tuple[Any, ...]) -> tuple[int, Seen]:
        if self._keyed is not None:
            return self._keyed.index(time), Seen(time, Time(None, None))
        return self.add(Seen(time, parse_time(time, self._time_format), describe_place(*place) if place else ""))

    def _pair_of(self, seen: Seen, by_middle: bool = True) -> tuple[Days | None, Days | None]:
        readings = seen.time.readings
        return self._binning.place(readings[0], by_middle), self._binning.place(readings[-1], by_middle)


def positions_in(timeline: Timeline, periods: Iterable[Any]) -> np.ndarray:
    """Return the int32 position of each span, or of each plain label; OUTSIDE for one that ``timeline`` lacks."""
    positions = {period: position for position, period in enumerate(timeline.spans or timeline.names)}
    return np.array([positions.get(period, OUTSIDE) for period in periods], np.int32)


def _ambiguous(seen: Seen, consequence: str) -> ValueError:
    mark = next(char for char in seen.written.strip() if not char.isdigit())
    return ValueError(
        f"the date {seen.written!r} could be {' or '.join(map(describe, seen.time.readings))}, {consequence};"
        f" pass time_format='%d{mark}%m{mark}%Y' or time_format='%m{mark}%d{mark}%Y'"
    )
