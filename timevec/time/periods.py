"""Periods: how time is cut up, and which period a time falls in."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from timevec.support import checks
from timevec.support.text import spell_out_codes
from timevec.time.days import MAX_YEAR, Days, calendar_date, middle, months, years
from timevec.time.times import parse_time

MAX_PERIODS = 20_000

Period = int | str | Sequence[tuple[Any, Any]] | None

_FREQUENCIES = {"quarter": "Q", "month": "M", "week": "W", "day": "D"}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_ISO = re.compile(r"-?\d{1,4}|-?\d{4}-?(Q\d|W\d\d)|-?\d{4}-\d\d(-\d\d.*)?")


def check_period_count(count: int) -> None:
    """Refuse more periods than any model could be trained on."""
    if count > MAX_PERIODS:
        raise ValueError(f"there are more than {MAX_PERIODS:,} periods, which is the limit; choose a longer period=")


@dataclass(frozen=True, repr=False)
class Timeline:
    """The periods of a corpus or model, in order.

    Attributes
    ----------
    spans : tuple of Days
        The days of each period; empty for plain labels.
    unit : {"year", "quarter", "month", "week", "day"} or None
        What a period's label names; None for plain labels.
    names : tuple
        The plain labels, if any. An escape code or a lone surrogate in one is spelt out, and either spelling finds it.
    """

    spans: tuple[Days, ...] = ()
    unit: str | None = None
    names: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        check_period_count(len(self))
        object.__setattr__(self, "names", tuple(map(_harmless, self.names)))

    @classmethod
    def from_keys(cls, keys: Iterable[Any]) -> "Timeline":
        """Make one period of each key of a mapping.

        Years, dates and (first, last) spans are put in order of time, so look a key's position up with `index`.
        Other keys are plain labels, and keep their order.
        """
        keys = list(keys)
        if keys and all(isinstance(key, tuple) for key in keys):
            return Binning(keys).timeline()
        if not are_times(keys):
            keys = [int(key) if isinstance(key, Integral) else key for key in keys]
            return cls(names=tuple(key if isinstance(key, int | float) else str(key) for key in keys))
        times = [parse_time(key).readings[0] for key in keys]
        if all(hasattr(key, "asfreq") for key in keys):
            return Binning([(key, key) for key in keys]).timeline()
        for unit in (None, *_FREQUENCIES):
            binning = Binning(unit)
            spans = {binning.span_of(days.first) for days in times}
            if len(spans) == len(keys):
                return binning.timeline(span for span in spans if span)
        raise ValueError(f"two of the keys name the same time: {abridged([repr(key) for key in keys])}")

    def __len__(self) -> int:
        return len(self.spans) or len(self.names)

    def __repr__(self) -> str:
        return f"Timeline({abridged(self.descriptions)})"

    @property
    def labels(self) -> list[Any]:
        """Each period's start, as a year or a ``pandas.Period``; or the plain labels."""
        if self.unit is None:
            return list(self.names)
        if self.unit == "year":
            return [calendar_date(span.first)[0] for span in self.spans]
        import pandas as pd

        days = pd.PeriodIndex.from_ordinals([span.first for span in self.spans], freq="D")
        return list(days.asfreq(_FREQUENCIES[self.unit]))

    @property
    def descriptions(self) -> list[str]:
        """Each period in words, such as ``"1950-1959"``."""
        return list(map(str, self.names) if self.unit is None else map(describe, self.spans))

    @property
    def years(self) -> np.ndarray | None:
        """Each period's start in years, float64 of shape (periods,); None for plain labels."""
        starts = [(span.first, year := calendar_date(span.first)[0], years(year, year)) for span in self.spans]
        in_years = [year + (day - first) / (last - first + 1) for day, year, (first, last) in starts]
        return None if self.unit is None else np.array(in_years, np.float64)

    def index(self, time: Any) -> int:
        """Return the position of the period that ``time`` falls in, or that it labels."""
        if self.unit is None:
            found = [at for at, name in enumerate(self.names) if name == time or str(name) == _harmless(str(time))][:1]
            problem = "is not a period"
        else:
            try:
                readings = [_span(time)] if isinstance(time, tuple) and len(time) == 2 else parse_time(time).readings
                found = list({position for days in readings for position in self._overlapping(days)})
                problem = "could mean more than one period" if found else "is in no period"
            except ValueError:
                found, problem = [], "is not a year or a date"
        if len(found) != 1:
            raise ValueError(f"{time!r} {problem}; the periods are {abridged(self.descriptions)}")
        return found[0]

    def to_json(self) -> dict[str, Any]:
        """Return plain lists and dicts, fit for ``json.dumps``."""
        return {"spans": [list(span) for span in self.spans], "unit": self.unit, "names": list(self.names)}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Timeline":
        """Rebuild the timeline that `to_json` described."""
        checks.one_of("a timeline's unit", saved["unit"], (None, "year", *_FREQUENCIES))
        spans = tuple(Days(int(first), int(last)) for first, last in saved["spans"])
        days = [day for span in spans for day in span]
        if days != sorted(days) or any(abs(day) > 800 * MAX_YEAR for day in days):
            raise ValueError("a timeline's spans must be in order, and within the years that can be read")
        return cls(names=tuple(saved["names"])) if saved["unit"] is None else cls(spans, saved["unit"])

    def _overlapping(self, days: Days) -> range:
        return range(
            bisect_left(self.spans, days.first, key=lambda span: span.last),
            bisect_right(self.spans, days.last, key=lambda span: span.first),
        )


class Binning:
    """The rule that a ``period=`` argument states: which span of days each day belongs to."""

    def __init__(self, period: Period) -> None:
        self._length = 1
        self._given: Timeline | None = None
        if period is None or (isinstance(period, str) and period in ("year", *_FREQUENCIES)):
            self._unit = period or "year"
        elif isinstance(period, Integral):
            self._unit, self._length = "year", checks.whole_number("period", period, 1, MAX_YEAR)
        else:
            self._given = _given_spans(period)

    def span_of(self, day: int) -> Days | None:
        """Return the period around ``day``; None if it is outside the spans that were given."""
        if self._given is not None:
            return next((self._given.spans[i] for i in self._given._overlapping(Days(day, day))), None)
        if self._unit in ("week", "day"):
            first = day - (day + 3) % 7 if self._unit == "week" else day  # weeks start on Monday
            return Days(first, first + 6 * (self._unit == "week"))
        year, month, _ = calendar_date(day)
        length = _MONTHS[self._unit] * self._length
        year, month = divmod((12 * year + month - 1) // length * length, 12)
        return months(year, month + 1, length)

    def place(self, days: Days, by_middle: bool = True) -> Days | None:
        """Return the period that holds ``days``, or else their `middle`; None if there is none.

        One year or month that is longer than the periods is refused, since all such texts would pile up in its middle.
        """
        span = self.span_of(days.first)
        if span is not None and days.last <= span.last:
            return span
        if self._given is not None and not self._given._overlapping(days):
            return None
        if by_middle and middle(days) != days:
            return self.place(middle(days))
        raise ValueError(
            f"the time {describe(days)} does not fit in one period; give a fuller date or a longer period="
        )

    def timeline(self, used: Iterable[Days] = ()) -> Timeline:
        """Return the timeline of the periods that were ``used``, or of all the spans that were given."""
        return self._given or Timeline(tuple(sorted(set(used))), self._unit)


def judged_periods(period_tokens: np.ndarray) -> np.ndarray:
    """Return whether each period has the text to be compared with the others, as a few stray rows have not.

    It needs a fiftieth of the size of the period that a typical token lies in, or 10,000 tokens. If that leaves only
    one period, all with any text are judged.
    """
    typical = np.quantile(period_tokens, 0.5, weights=period_tokens + 1e-9, method="inverted_cdf")
    is_judged = period_tokens >= np.clip(typical / 50, 1, 10_000)
    return is_judged if is_judged.sum() > 1 else period_tokens > 0


def are_times(keys: Iterable[Any]) -> bool:
    """Tell whether a mapping's keys are all years, dates or ISO strings, and so not plain labels."""
    try:
        doubtful = (key for key in keys if parse_time(key) and isinstance(key, str | float))
        return all(_ISO.fullmatch(key) if isinstance(key, str) else key.is_integer() for key in doubtful)
    except ValueError:
        return False


def describe(span: Days) -> str:
    """Spell a span of days in its shortest form: ``1950-1959``, ``1985``, ``1985-03`` or ``1985-03-04``."""
    first, last = calendar_date(span.first), calendar_date(span.last)
    if span == years(first[0], last[0]):
        return str(first[0]) if first[0] == last[0] else f"{first[0]}{'-' if first[0] >= 0 else ' to '}{last[0]}"
    fields = 2 if first[2] == 1 and calendar_date(span.last + 1)[2] == 1 else 3
    ends = dict.fromkeys("-".join(f"{field:02}" for field in date[:fields]) for date in (first, last))
    return " to ".join(ends)


def _harmless(label: Any) -> Any:
    """Labels go into every table, message and repr, so they are made safe to show once, here."""
    return spell_out_codes(label) if isinstance(label, str) else label


def _span(ends: Sequence[Any]) -> Days:
    first, last = (parse_time(end).readings for end in ends)
    if len(first) > 1 or len(last) > 1:
        raise ValueError(f"the day and month of {ends!r} could be either way round; write it as year-month-day")
    return Days(first[0].first, last[0].last)


def _given_spans(period: Any) -> Timeline:
    pairs = list(period) if isinstance(period, Iterable) and not isinstance(period, str) else []
    if not pairs or not all(isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2 for pair in pairs):
        raise ValueError(
            "period must be a whole number of years, 'quarter', 'month', 'week', 'day', None, or a list of"
            f" inclusive spans such as [(1956, 1972), (1988, 2004)], got {period!r}"
        )
    spans = sorted(_span(pair) for pair in pairs)
    if any(first > last for first, last in spans):
        raise ValueError(f"each span in period must give its first time before its last, got {period!r}")
    for earlier, later in pairwise(spans):
        if later.first <= earlier.last:
            raise ValueError(f"spans include both ends and must not overlap: {describe(earlier)}, {describe(later)}")
    starts = [calendar_date(span.first) for span in spans]
    if all(start[1:] == (1, 1) for start in starts):
        return Timeline(tuple(spans), "year")
    units = (unit for unit in _FREQUENCIES if all(Binning(unit).span_of(span.first) == span for span in spans))
    return Timeline(tuple(spans), next(units, "month" if all(start[2] == 1 for start in starts) else "day"))


def abridged(names: list[str]) -> str:
    """List the names of periods, leaving out the middle of a long list."""
    return ", ".join(names if len(names) <= 30 else [*names[:10], f"... ({len(names):,} in all) ...", *names[-10:]])
