"""Reads a time, however it is spelt, as the range of days that it stands for."""

import datetime as dt
import math
import re
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from timevec.time.days import EPOCH, MAX_YEAR, Days, calendar_date, day_number, months, today, years
from timevec.time.month_names import in_english

# Formats that count from a fixed day: ticks in a day, and that day.
_CLOCKS = {"unix": (86_400, 0), "unix_ms": (86_400_000, 0), "excel": (1, -25_569)}
# Whatever follows the hour is passed over, unless it is the other end of an interval.
_HOUR = r"(?:(?:T|,? +)\d{1,2}(?:[:.]?\d\d)?(?:(?!\d[-/.]\d\d?[-/.]\d|/P?T?\d).){0,40})?"
_YEAR = re.compile(r"([-+]?\d{1,4}(?:[.,]0+)?|\d{4}\.\d+)")
_HEDGE = re.compile(
    r"^(?:(?:c|ca|circa|about|around|um|vers|early|mid|late)\b\.?[- ]?|ca?(?=\d)|[~©])"
    r"|[?~]$|(?<=\d{4})\.$| (?:c|ca|circa)\.?$",
    re.I,
)
_UNDATED = re.compile(
    r"[\[(<#]?(?:n[./]? ?[ad]\.?|s\. ?[ad]\.?|o\. ?j\.?|na[nt]|null|none|unknown|undated|no date|uuuu|xxxx|\\n"
    r"|undatiert|0000(?:-00-00.*)?|[-–—?.]+)[\])>]?",
    re.I,
)
_GROUPED_YEAR = re.compile(r"([12])[,. '’](\d{3})(?:[.,]0+)?")
_YEAR_OF_ERA = re.compile(r"(?:A\.?D\.? ?(\d{1,4}))|(\d{1,4}) ?(?:(B\.?C\.?(?:E\.?)?)|A\.?D\.?|C\.?E\.?)", re.I)
_DECADE = re.compile(r"(\d{3})(?:0['’]?s|[-uxX])")  # library catalogues write 185- or 185u
_YEARS = re.compile(r"(\d{4}) ?([-–/]) ?(\d{4}|\d\d?)")
_BETWEEN = re.compile(r" (?:to|-) | ?(?:--|–|—) ?|/|-(?=[^\W\d]{3})|(?<=[^\W\d]{3})-(?=\d{4} )")
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T[\d.HMS]+)?")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_SEASON = re.compile(rf"(?:({'|'.join(_SEASONS)})(?: of|,)? )?(\d{{4}}(?:[-–/]\d+)?)(?:,? ({'|'.join(_SEASONS)}))?")
_QUARTER = re.compile(r"(?P<year>\d{4})[- ]?Q(?P<quarter>[1-4])|Q(?P<first>[1-4])[- /](?P<then>\d{4})", re.I)
_WEEK = re.compile(r"(\d{4})[- ]?W(\d\d?)(?:-?([1-7]))?", re.I)
_YEAR_FIRST = re.compile(rf"(-?\d{{4}})[-/._年] ?(\d\d?)(?:月|[-/._月] ?(\d\d?)[日.]?{_HOUR})?")
_COMPACT = re.compile(rf"(\d{{4}})(\d\d)(\d\d)(?:\.0+|{_HOUR})")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(?:(\d\d?)[-/.] ?)?(\d{{4}}){_HOUR}")
_TIME_OF_DAY = re.compile(r"(?:T|,? )\d\d?:\d\d.*")
_CLOCK = re.compile(
    r"(?: at|,)? \d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp]\.?[Mm]\b\.?)?"
    r"(?: ?(?:[A-Z]{1,3}T|UTC|Z)\b)?(?: ?[-+]\d\d:?\d\d\b)?(?: \([\w ]+\)?| Uhr)?"  # the zone
)
_UNKNOWN_PARTS = re.compile(r"(?<=\d)(?:-(?:xx|uu|\?\?))+$", re.I)  # 1850-XX-XX
_HAS_FULL_YEAR = re.compile(r"(?<![\d+:])\d{4}(?!\d)")


class Time(NamedTuple):
    """A time as read with the day first and with the month first. The two differ only for dates like 01/02/2024."""

    day_first: Days | None
    month_first: Days | None

    @property
    def readings(self) -> list[Days]:
        """The possible ranges of days, one or two."""
        return [days for days in dict.fromkeys(self) if days is not None]


def is_missing(value: Any) -> bool:
    """Tell whether ``value`` is None, NaN, NaT, pandas.NA or blank."""
    if isinstance(value, str):
        return not value or value.isspace()
    if value is None or type(value) in (int, list):
        return value is None
    if isinstance(value, (float, np.floating, np.datetime64)):
        return bool(value != value)
    return type(value).__name__ in ("NaTType", "NAType")


def is_undated(value: Any) -> bool:
    """Tell whether a time is missing, or is one of the ways to say so, such as ``NA`` and ``n.d.``."""
    if isinstance(value, str):
        return value[:1] not in ("1", "2") and (is_missing(value) or _UNDATED.fullmatch(value.strip()) is not None)
    return is_missing(value)


def no_time(value: Any) -> str:
    """Say that a time `is_undated`."""
    return "the time is missing" if is_missing(value) else f"cannot read {value!r:.40} as a date: the time is missing"


def parse_time(value: Any, time_format: str | None = None) -> Time:
    """Read a year, a date, a ``pandas.Period``, or text that spells one.

    Parameters
    ----------
    value : int, float, str, date, numpy.datetime64 or pandas.Period
    time_format : str, optional
        A ``strptime`` format; "unix" or "unix_ms" for seconds or milliseconds since 1970; "excel" for serial days;
        "year" for a number that is the year, however odd.
    """
    if is_undated(value):
        raise ValueError(f"{no_time(value)}; give a year or a date")
    try:
        days = _read(value, time_format)
    except (ValueError, OverflowError) as error:
        if time_format is not None:
            raise ValueError(f"the time {value!r:.80} does not fit time_format={time_format!r}") from error
        raise ValueError(
            f"cannot read {value!r:.80} as a time: give a year from -{MAX_YEAR} to {MAX_YEAR} or a date with its full"
            " year, or say how it is written with time_format=, such as '%d/%m/%y', 'unix' (seconds since 1970),"
            " 'unix_ms' or 'excel' (a spreadsheet's serial days)"
        ) from error
    return days if isinstance(days, Time) else Time(days, days)


def _read(value: Any, time_format: str | None) -> Days | Time:
    if isinstance(value, dt.date):
        return _date(value.year, value.month, value.day)
    if isinstance(value, np.datetime64):
        first, after = (int(edge.astype("datetime64[D]").astype(np.int64)) for edge in (value, value + 1))
        _date(calendar_date(first)[0])
        return Days(first, first if np.datetime_data(value.dtype)[0] not in "YMW" else after - 1)
    if hasattr(value, "asfreq"):
        return Days(value.asfreq("D", "start").ordinal, value.asfreq("D", "end").ordinal)
    if isinstance(value, Real) and not isinstance(value, bool):
        value = str(math.floor(value))
    if not isinstance(value, str) or len(value) > 100:
        raise ValueError("not a time")
    text = " ".join(value.split()).replace("\N{MINUS SIGN}", "-")
    if time_format in _CLOCKS:
        ticks, zero = _CLOCKS[time_format]
        return _date(*calendar_date(math.floor(float(text) / ticks) + zero))
    if time_format not in (None, "year"):
        return _read_formatted(text, str(time_format))
    if not text[:1].isdigit() or not text[-1].isdigit():
        text = _HEDGE.sub("", _UNKNOWN_PARTS.sub("", text).replace("[", "").replace("]", "").strip("()")).strip()
    return _read_numerals(text) or _read_interval(text) or _read_season(text) or _read_names(_CLOCK.sub("", text))


def _date(year: int, month: int | None = None, day: int | None = None) -> Days:
    if abs(year) > MAX_YEAR:
        raise ValueError("year out of range")
    if month is None:
        return years(year, year)
    if day is None:
        return months(year, month, 1)
    number = day_number(year, month, day)
    return Days(number, number)


def _read_formatted(text: str, time_format: str) -> Days:
    if time_format == "%y":
        text = text.lstrip("'’").zfill(2)  # a spreadsheet drops the zero of 01
    try:
        date = dt.datetime.strptime(text, time_format)
    except ValueError:
        # The time of day never matters, so the format need not describe it.
        date = dt.datetime.strptime(_TIME_OF_DAY.sub("", text), time_format)
    fields = set(re.findall("%(.)", time_format))
    if not fields & set("YyGcx"):
        raise ValueError("the format has no year")
    has_day = bool(fields & set("djcxuw"))
    has_month = has_day or bool(fields & set("mbB"))
    year = date.year
    if fields & set("yx"):  # the latest year that ends so and is not in the future
        year = calendar_date(today())[0] // 100 * 100 + year % 100
        year -= 100 * (day_number(year, date.month) + date.day - 1 > today())
    return _date(year, date.month if has_month else None, date.day if has_day else None)


def _read_numerals(text: str) -> Days | Time | None:
    if match := _GROUPED_YEAR.fullmatch(text):
        return _date(int(match[1] + match[2]))
    if match := _YEARS.fullmatch(text):
        first, last = int(match[1]), int(match[1][: 4 - len(match[3])] + match[3])
        if len(match[3]) == 4 or match[2] == "–" or int(match[3]) > 12:  # 1901-02 is February
            last += 100 * (last < first and len(match[3]) == 2 and match[2] == "–")  # into the next century
            if last < first:
                raise ValueError("the range runs backwards")
            return years(first, last)
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        year, month, day = (int(field) if field else 0 for field in match.groups())
        if text[4] != "." or day or month > 9 or match[2][0] == "0":  # 1985.5 is a year, 1985.05 a month
            try:
                return _date(year, month or None, day or None)  # catalogues write 1985-00-00 for "some time in 1985"
            except ValueError:
                if not _YEAR.fullmatch(text):
                    raise
    if match := _YEAR.fullmatch(text):
        return _date(math.floor(float(match[1].replace(",", "."))))
    if match := _YEAR_OF_ERA.fullmatch(text):
        return _date(int(match[1] or match[2]) * (-1 if match[3] else 1))
    if match := _DECADE.fullmatch(text):
        return years(10 * int(match[1]), 10 * int(match[1]) + 9)
    if match := _QUARTER.fullmatch(text):
        return months(int(match["year"] or match["then"]), 3 * int(match["quarter"] or match["first"]) - 2, 3)
    if match := _WEEK.fullmatch(text):
        first = dt.date.fromisocalendar(int(match[1]), int(match[2]), int(match[3] or 1)).toordinal() - EPOCH
        return Days(first, first if match[3] else first + 6)
    if match := _YEAR_LAST.fullmatch(text):
        one, other, year = (int(field or 0) for field in match.groups())
        if match[2] is None or min(one, other) > 12:  # a month and a year; or no date, which is refused
            return _date(year, one)
        return Time(_date(year, other, one) if other <= 12 else None, _date(year, one, other) if one <= 12 else None)
    return None


def _read_interval(text: str) -> Days | None:
    """Read two times with a dash, a slash or "to" between, or ISO 8601's start and duration."""
    for mark in _BETWEEN.finditer(text):
        start, end = text[: mark.start()], text[mark.end() :]
        if start.isalpha() and (year := _HAS_FULL_YEAR.search(end)) and end[:3].isalpha():
            start += f" {year[0]}"  # March-April 1850
        elif end.isalpha() and re.fullmatch(r"\d{4} \D+", start):
            end += f" {start[:4]}"  # 2006 Mar-Apr
        elif re.fullmatch(r"\d{4}-\d\d-\d\d", start) and re.fullmatch(r"\d\d(-\d\d)?", end):
            end = start[: -len(end)] + end  # 2020-03-30/04-05
        if (first := _one_end(start)) is None:
            continue
        if duration := _DURATION.fullmatch(end):
            in_years, in_months, weeks, days = (int(field or 0) for field in duration.groups())
            year_of, month, day = calendar_date(first.first)
            after = months(year_of, month, 12 * in_years + in_months).last + day + 7 * weeks + days
            _date(calendar_date(after)[0])
            return Days(first.first, max(first.first, after - 1))
        if (last := _one_end(end)) is not None:
            if last.last < first.first:
                raise ValueError("the range runs backwards")
            return Days(first.first, last.last)
    return None


def _one_end(text: str) -> Days | None:
    try:
        days = (_read_numerals(text) or _read_names(_CLOCK.sub("", text))) if re.search(r"\d{4}", text) else None
    except ValueError:
        return None
    if isinstance(days, Time):
        return days.readings[0] if len(days.readings) == 1 else None
    return days


def _read_season(text: str) -> Days | None:
    """Read a season of the northern year. "Winter 1850" could be either end of the year, so it is the whole year."""
    match = _SEASON.fullmatch(text.lower())
    if not match or not (season := match[1] or match[3]):
        return None
    year = int(match[2][:4])
    return _date(year) if season == "winter" and len(match[2]) == 4 else months(year, _SEASONS[season], 3)


@lru_cache(maxsize=4096)
def _read_names(text: str) -> Days:
    """Read a date that names its month. It comes without its time of day, so that a day's tweets are parsed once."""
    from dateutil import parser

    if len(set(_HAS_FULL_YEAR.findall(text))) != 1 or not re.search(r"[^\W\d]", text):
        raise ValueError("neither a full year nor the name of a month")
    text = in_english(text)
    # dateutil fills in what the text lacks, so whatever follows the default was not in the text.
    one, other = (parser.parse(text, default=dt.datetime(*day), ignoretz=True) for day in ((2000, 1, 1), (2004, 3, 2)))
    if f"{one.year:04}" not in text or one.year != other.year:
        raise ValueError("no year")
    return _date(one.year, one.month if one.month == other.month else None, one.day if one.day == other.day else None)
