"""The calendar: days as numbers, and ranges of them."""

import datetime as dt
from typing import NamedTuple

MAX_YEAR = 9999
EPOCH = dt.date(1970, 1, 1).toordinal()

_DAYS_IN_400_YEARS = 146_097


class Days(NamedTuple):
    """An inclusive range of days, counted from 1970-01-01."""

    first: int
    last: int


def day_number(year: int, month: int = 1, day: int = 1) -> int:
    """Count the days from 1970-01-01 in the Gregorian calendar, for any year, BCE too."""
    like = (year - 1) % 400 + 1  # the calendar repeats, and datetime has no year before 1
    return dt.date(like, month, day).toordinal() - EPOCH + (year - like) // 400 * _DAYS_IN_400_YEARS


def calendar_date(day: int) -> tuple[int, int, int]:
    """Return the year, month and day of a ``day_number``."""
    cycles, day_in_cycle = divmod(day + EPOCH - 1, _DAYS_IN_400_YEARS)
    date = dt.date.fromordinal(day_in_cycle + 1)
    return date.year + 400 * cycles, date.month, date.day


def months(year: int, month: int, length: int) -> Days:
    """Return the days of ``length`` months, starting with the given one."""
    next_year, next_month = divmod(year * 12 + month - 1 + length, 12)
    return Days(day_number(year, month), day_number(next_year, next_month + 1) - 1)


def years(first: int, last: int) -> Days:
    """Return the days of the years ``first`` to ``last``."""
    return Days(day_number(first), day_number(last + 1) - 1)


def today() -> int:
    """Return the ``day_number`` of today."""
    return dt.date.today().toordinal() - EPOCH


def middle(days: Days) -> Days:
    """Return the middle year of whole years, the middle month of whole months, or else the middle day."""
    (year, month, day), (last_year, last_month, _) = calendar_date(days.first), calendar_date(days.last)
    if days == years(year, last_year):
        return years((year + last_year) // 2, (year + last_year) // 2)
    if day == 1 and calendar_date(days.last + 1)[2] == 1:
        year, month = divmod((12 * (year + last_year) + month + last_month - 2) // 2, 12)
        return months(year, month + 1, 1)
    return Days((days.first + days.last) // 2, (days.first + days.last) // 2)
