"""Finds the times that read as dates but, beside the others, are plainly something else."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from statistics import median
from typing import Any

from timevec.time.days import Days, calendar_date, day_number, today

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
class Year:
    """The documents of one year: how many, and the first few times with their places."""

    n_documents: int = 0
    examples: list[tuple[Any, Any]] = field(default_factory=list)
    # Of any of its times: "spelt" is more than a number, "padded" a number with a zero before it, "set" not the date
    # that software gives in place of none, and "day" a day that is set and is not the first of its year.
    traits: set[str] = field(default_factory=set)

    def absorb(self, later: "Year") -> None:
        """Take in the documents that a later part of the corpus has of this year."""
        self.n_documents += later.n_documents
        times = [repr(time) for time, _ in self.examples]
        self.examples = [*self.examples, *(each for each in later.examples if repr(each[0]) not in times)][:3]
        self.traits |= later.traits


class Doubts:
    """Tallies the years of a corpus as it is read, and judges them at the end."""

    def __init__(self, describe_place: Callable[..., str]) -> None:
        self._years: dict[int, Year] = {}
        self._future: dict[int, Year] = {}
        self._latest = today() + _DATED_AHEAD
        self._describe_place = describe_place

    @property
    def has_future(self) -> bool:
        """Whether a time to come must be a slip. In made-up text such years follow the others at their own pace."""
        steps = [later - earlier for earlier, later in pairwise(sorted(self._years))]
        coming = [max(self._years, default=0), *sorted(self._future)]
        return any(not steps or later - earlier > median(steps) for earlier, later in pairwise(coming))

    def note(self, time: Any, days: Days, place: Any) -> Year:
        """Note a time that has not been seen before. The caller counts its documents in the year that is returned."""
        number, month, day = calendar_date(days.first)
        year = (self._future if days.first > self._latest else self._years).setdefault(number, Year())
        if len(year.examples) < 3:
            year.examples.append((time, place))
        if not (isinstance(time, Real) or (isinstance(time, str) and _NUMBER.fullmatch(time))):
            year.traits.add("spelt")
        elif re.match(r"\s*0\d", str(time)):
            year.traits.add("padded")
        if days.first < days.last or days.first not in _NO_DAY:
            year.traits |= {"set", "day"} if days.first == days.last and (month, day) != (1, 1) else {"set"}
        return year

    def absorb(self, later: "Doubts") -> None:
        """Take in the tally of a later part of the corpus."""
        for years, others in ((self._years, later._years), (self._future, later._future)):
            for number, year in others.items():
                years.setdefault(number, Year()).absorb(year)

    def refusal(self) -> str | None:
        """Say which times cannot be right, if any."""
        years, padded = self._years, {number: year for number, year in self._years.items() if "padded" in year.traits}
        is_short = years and all("spelt" not in year.traits and 0 <= number < 100 for number, year in years.items())
        if is_short and (max(years) > 2 * len(years) or (padded and 0 in years)):  # 1, 2, 3 are numbered periods
            return (
                f"the years have two digits, so their century is not known ({self._named(years.values())})."
                f" Write them in full, or pass time_format='%y' for the last hundred years. {_AS_THEY_ARE}"
            )
        if max(padded, default=0) >= 100 and self._fit_a_clock():
            named = self._named(padded.values())
            return f"the times look like times of day ({named}); name the column of dates with time=. {_AS_THEY_ARE}"
        wrong = [year for number, year in years.items() if self._is_placeholder(number, year)]
        if self.has_future:
            wrong += self._future.values()
        if not wrong:
            return None
        return (
            f"these times are in the future, or look like placeholders or slips: {self._named(wrong)}. Correct or"
            f" empty them, or leave them out with spans such as period=[(1900, 1949), (1950, 1999)]. {_AS_THEY_ARE}"
        )

    def warning(self) -> str | None:
        """Name a few documents far from all the others, years that may be times of day, or a run into the future."""
        if self._future:
            return f"the times run on into the future: {self._named(self._future.values())}. {_AS_THEY_ARE}"
        numbers, total = sorted(self._years), sum(year.n_documents for year in self._years.values())
        # Unlike 915, 1015 and 1430, years are seldom so spread out and so early in their centuries.
        if any(number % 50 for number in numbers) and numbers[-1] - numbers[0] > _HOURS_APART and self._fit_a_clock():
            return f"the years could be times of day ({self._named(self._years.values())}). {_AS_THEY_ARE}"
        far: list[Year] = []
        for ordered in (numbers, numbers[::-1]):
            n_outside = n_far = 0
            for position, (number, nearest) in enumerate(pairwise(ordered), 1):
                n_outside += self._years[number].n_documents
                if n_outside > max(1, total // 20):
                    break
                gap, rest = abs(nearest - number), ordered[position:]
                usual = median([abs(one - other) for one, other in pairwise(rest)] or [1])
                if gap > max(abs(rest[-1] - nearest) / 4, 5 * usual, 0 if total >= 20 else 200) and total > 2:
                    n_far = position
            far += [self._years[outside] for outside in ordered[:n_far]]
        count = sum(year.n_documents for year in far)
        return f"{count:,} of the documents are dated far from all the others: {self._named(far)}" if far else None

    def _fit_a_clock(self) -> bool:
        return all("spelt" not in year.traits and at >= 0 and at % 100 < 60 for at, year in self._years.items())

    def _is_placeholder(self, number: int, year: Year) -> bool:
        if "set" not in year.traits:
            others = [abs(number - other) for other, seen in self._years.items() if "set" in seen.traits]
            has_days = any("day" in seen.traits for seen in self._years.values())
            return bool(others) and (min(others) > _LOST_DIGIT or (has_days and min(others) > 5))
        if "spelt" in year.traits or not (0 <= number < 1000 or number in _NO_YEAR):
            return False
        later = [other for other in self._years if other >= 1000]
        ancient = [other for other in self._years if other < 0 and other not in _NO_YEAR]
        return bool(later) and not ancient and min(later) - number >= _LOST_DIGIT

    def _named(self, years: Iterable[Year]) -> str:
        times = [example for year in years for example in year.examples]
        named = [f"{time!s:.40} ({self._describe_place(*place)})" if place else str(time) for time, place in times[:8]]
        return "; ".join(named + ["..."] * (len(times) > 8))
