"""Finds the date among what a file says of a document."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from timevec.time.days import calendar_date
from timevec.time.times import is_undated, parse_time

# These outrank the rest. A name such as birth_year or date_added is never taken for the date of the text.
ORIGINAL = re.compile(r"(date|year)?(written|composed|composition|first(publi\w+|edition)|orig(inal)?(date|year))")
_DATE_NAMES = """
    date datefrom year when pubdate pubyear publicationdate publicationyear datepublished published publishedtime issued
    dateissued datetime datecreated creationdate createdat datepublication dateofpublication datum jahr decade
"""
_ORDER = {name: place for place, name in enumerate(_DATE_NAMES.split())}  # the likeliest to be exact first
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Return a field's name without case, prefix or separators: ``pubdate`` for ``meta::Pub_Date``."""
    return re.sub(r"^.*[:}]|^(dc|dcterms)\.|[-_. ]", "", name.lower())


@lru_cache(maxsize=1024)
def is_date(name: str, time: str | None = None) -> bool:
    """Tell whether a field of this name may date a text, given the user's ``time=``."""
    name = plain_name(name)
    return name == plain_name(time) if time else name in _ORDER or ORIGINAL.fullmatch(name) is not None


def field_named(fields: Mapping[str, str], name: str) -> str | None:
    """Return the field that a user's ``name`` stands for, or None."""
    if name in fields:
        return fields[name]
    return next((value for key, value in fields.items() if plain_name(key) == plain_name(name)), None)


def dates_among(fields: Mapping[str, str]) -> dict[str, str]:
    """Return the fields with the best claim to be a document's date."""
    names = [name for name, value in fields.items() if is_date(name) and not is_undated(value)]
    names = [name for name in names if plain_name(name) not in _ORDER and readable_date(fields[name])] or names
    dates = {name: fields[name].strip() for name in sorted(names, key=lambda name: _ORDER.get(plain_name(name), 0))}
    if "datefrom" in dates and not is_undated(end := fields.get("dateto")) and end != dates["datefrom"]:  # as in Korp
        dates["datefrom"] += f"/{end}"
    return {name: readable_date(date) or date for name, date in dates.items()}


def settled(dates: dict[str, str], rivals: Iterable[tuple[str, str]] = ()) -> str | None:
    """Return the first of some dates, or refuse them if they share no year. An unreadable one is not refused here."""
    if len(dates) < 2 and not rivals:
        return next(iter(dates.values()), None)
    pairs = [(name, date) for name, date in dates.items() if readable_date(date)]
    if pairs:
        first, last = years_of(pairs[0][1])
        pairs += [pair for pair in rivals if readable_date(pair[1]) and not first <= years_of(pair[1])[0] <= last]
    spans = [years_of(date) for _, date in pairs]
    if spans and max(first for first, _ in spans) > min(last for _, last in spans):
        raise ValueError(
            f"its dates disagree: {listed(pairs)}. Pass the time= that picks the text's own, or pattern= for that"
            " of the path. If they date different texts, name the element around each with unit=, or export a table"
        )
    return pairs[0][1] if pairs else next(iter(dates.values()), None)


def listed(dates: list[tuple[str, str]]) -> str:
    """Spell dates with the ``time=`` that picks each."""
    return ", ".join(f"{date:.40}" + f" (time={name!r})" * bool(name) for name, date in dates[:10])


@lru_cache(maxsize=4096)
def readable_date(text: str) -> str:
    """Return ``text`` if it is a date, or else the years in it, as in "Printed in the yeare 1641"; or else nothing."""
    years = _YEAR.findall(text.rpartition("i.e.")[2])
    for date in (text, "-".join(dict.fromkeys([min(years), max(years)])) if years else ""):
        with suppress(ValueError):
            parse_time(date)
            return date
    return ""


@lru_cache(maxsize=4096)
def years_of(date: str) -> tuple[int, int]:
    """Return the first and the last year of what has a `readable_date`."""
    days = parse_time(readable_date(date)).readings[0]
    return calendar_date(days.first)[0], calendar_date(days.last)[0]
