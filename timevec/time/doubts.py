"""Finds the times that read as dates but, beside the others, are plainly something else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from statistics import median
from typing import Any

from timevec.time.days import calendar_date, day_number, today
from timevec.time.times import Time

_DATED_AHEAD = 92  # days; a magazine may bear the date of the next quarter
_NO_YEAR = (-9999, -999, -99, -9, -1)
# What Unix, Excel, SQL Server, Windows and .NET show for a date that was never set.
_NO_DAY = {day_number(*date) for date in ((1970,), (1969, 12, 31), (1900,), (1899, 12, 30), (1899, 12, 31), (1753,))}
_NO_DAY |= {day_number(1601), day_number(1)}
_LOST_DIGIT = 900  # years: 985 for 1985 is at least this far from the rest
_HOURS_APART = 400  # as years; four hours on a clock
_NUMBER = re.compile(r"\s*[-+]?\d{1,4}([.,]\d*)?\s*")
_AS_THEY_ARE = "If these really are the years, or numbered periods, pass time_format='year'"


@dataclass
class Seen:
    """A time as it was first written, and where; and how many documents have it, or one with its days and traits."""

    written: Any
    time: Time
    place: str = ""
    n_documents: int = 0

    @property
    def traits(self) -> frozenset[str]:
        """What tells a real time from a slip.

        "spelt" is more than a number, "padded" a number with a zero before it, "set" not the date that software gives
        in place of none, and "day" a day that is set and is not the first of its year.
        """
        written, days, traits = self.written, self.time.readings[0], set()
        if not (isinstance(written, Real) or (isinstance(written, str) and _NUMBER.fullmatch(written))):
            traits.add("spelt")
        elif re.match(r"\s*0\d", str(written)):
            traits.add("padded")
        if days.first < days.last or days.first not in _NO_DAY:
            traits |= {"set", "day"} if days.first == days.last and calendar_date(days.first)[1:] != (1, 1) else {"set"}
        return frozenset(traits)


class Doubts:
    """Judges the ``times`` of a corpus, year by year."""

    def __init__(self, times: Iterable[Seen]) -> None:
        self._years: dict[int, list[Seen]] = {}
        self._future: dict[int, list[Seen]] = {}
        latest = today() + _DATED_AHEAD
        for seen in times:
            first = seen.time.readings[0].first
            (self._future if first > latest else self._years).setdefault(calendar_date(first)[0], []).append(seen)
        self._traits = {year: set().union(*(seen.traits for seen in own)) for year, own in self._years.items()}

    @property
    def has_future(self) -> bool:
        """Whether a time to come must be a slip. In made-up text such years follow the others at their own pace."""
        steps = [later - earlier for earlier, later in pairwise(sorted(self._years))]
        coming = [max(self._years, default=0), *sorted(self._future)]
        return any(not steps or later - earlier > median(steps) for earlier, later in pairwise(coming))

    def refusal(self) -> str | None:
        """Say which times cannot be right, if any."""
        years = self._years
        padded = {year: own for year, own in years.items() if "padded" in self._traits[year]}
        is_short = years and not self._has("spelt") and all(0 <= year < 100 for year in years)
        if is_short and (max(years) > 2 * len(years) or (padded and 0 in years)):  # 1, 2, 3 are numbered periods
            return (
                f"the years have two digits, so their century is not known ({_named(years.values())})."
                f" Write them in full, or pass time_format='%y' for the last hundred years. {_AS_THEY_ARE}"
            )
        if max(padded, default=0) >= 100 and self._fit_a_clock():
            named = _named(padded.values())
            return f"the times look like times of day ({named}); name the column of dates with time=. {_AS_THEY_ARE}"
        wrong = [own for year, own in years.items() if self._is_placeholder(year)]
        if self.has_future:
            wrong += self._future.values()
        if not wrong:
            return None
        return (
            f"these times are in the future, or look like placeholders or slips: {_named(wrong)}. Correct or"
            f" empty them, or leave them out with spans such as period=[(1900, 1949), (1950, 1999)]. {_AS_THEY_ARE}"
        )

    def warning(self) -> str | None:
        """Name a few documents far from all the others, years that may be times of day, or a run into the future."""
        if self._future:
            return f"the times run on into the future: {_named(self._future.values())}. {_AS_THEY_ARE}"
        sizes = {year: sum(seen.n_documents for seen in own) for year, own in self._years.items()}
        years, total = sorted(sizes), sum(sizes.values())
        # Unlike 915, 1015 and 1430, years are seldom so spread out and so early in their centuries.
        if any(year % 50 for year in years) and years[-1] - years[0] > _HOURS_APART and self._fit_a_clock():
            return f"the years could be times of day ({_named(self._years.values())}). {_AS_THEY_ARE}"
        far: list[int] = []
        for ordered in (years, years[::-1]):
            n_outside = n_far = 0
            for position, (year, nearest) in enumerate(pairwise(ordered), 1):
                n_outside += sizes[year]
                if n_outside > max(1, total // 20):
                    break
                gap, rest = abs(nearest - year), ordered[position:]
                usual = median([abs(one - other) for one, other in pairwise(rest)] or [1])
                if gap > max(abs(rest[-1] - nearest) / 4, 5 * usual, 0 if total >= 20 else 200) and total > 2:
                    n_far = position
            far += ordered[:n_far]
        count, named = sum(sizes[year] for year in far), _named(self._years[year] for year in far)
        return f"{count:,} of the documents are dated far from all the others: {named}" if far else None

    def _has(self, trait: str) -> list[int]:
        return [year for year, traits in self._traits.items() if trait in traits]

    def _fit_a_clock(self) -> bool:
        return not self._has("spelt") and all(year >= 0 and year % 100 < 60 for year in self._years)

    def _is_placeholder(self, year: int) -> bool:
        if "set" not in self._traits[year]:
            gap = min((abs(year - other) for other in self._has("set")), default=0)
            return gap > (5 if self._has("day") else _LOST_DIGIT)
        if "spelt" in self._traits[year] or not (0 <= year < 1000 or year in _NO_YEAR):
            return False
        later = [other for other in self._years if other >= 1000]
        ancient = [other for other in self._years if other < 0 and other not in _NO_YEAR]
        return bool(later) and not ancient and min(later) - year >= _LOST_DIGIT


def _named(years: Iterable[list[Seen]]) -> str:
    times = [seen for own in years for seen in own[:3]]
    named = [f"{seen.written!s:.40} ({seen.place})" if seen.place else str(seen.written) for seen in times[:8]]
    return "; ".join(named + ["..."] * (len(times) > 8))
