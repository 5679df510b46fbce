"""Finds the date in a file's path."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, filterfalse
from typing import Any, NamedTuple

from timevec.time.days import Days
from timevec.time.times import parse_time

_YEAR = r"(?:1\d{3}|20\d\d)"
_MONTH = r"(?:0[1-9]|1[0-2])"
_DAY = r"(?:0[1-9]|[12]\d|3[01])"
_NAME = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_GAP = r"[-_., ]{0,2}"
_NAMED_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
# Fuller forms come first, and each is rewritten into a spelling that parse_time reads.
_FORMS = [
    (rf"({_YEAR})([-_./ ])({_MONTH})[-_./ ]({_DAY})", "{1}-{3}-{4}"),
    (rf"({_YEAR})([-./])(0?[1-9]|1[0-2])\2([1-9]|{_DAY})", "{1}-{3}-{4}"),
    (rf"({_YEAR})({_MONTH})({_DAY})(?:\d{{6}})?", "{1}-{2}-{3}"),
    (rf"([1-9]|{_DAY})([-.])([1-9]|{_DAY})\2({_YEAR})", "{1}-{3}-{4}"),
    (rf"({_DAY})_({_DAY})_({_YEAR})", "{1}-{2}-{3}"),
    (rf"({_NAME}){_GAP}({_NAMED_DAY})[-_., ]{{1,2}}({_YEAR})", "{1} {2}, {3}"),
    (rf"({_NAMED_DAY}){_GAP}({_NAME}){_GAP}({_YEAR})", "{2} {1}, {3}"),
    (rf"({_NAME}){_GAP}({_YEAR})", "{1} {2}"),
    (rf"({_YEAR})[-_/ ]({_NAME})", "{2} {1}"),
    (rf"({_YEAR})[-_ ]?(Q[1-4])", "{1}{2}"),
    (rf"({_YEAR})[-–]({_YEAR})", "{1}-{2}"),
    (rf"({_YEAR})[-_]({_MONTH})", "{1}-{2}"),
    (rf"({_YEAR})/({_MONTH})(?=/)", "{1}-{2}"),
    (r"(1\d\d0|20\d0)s(?![a-z])", "{1}s"),
    (rf"({_YEAR})", "{1}"),
]
_PATTERNS = [(re.compile(rf"(?<!\d){form}(?!\d)", re.I), spelling) for form, spelling in _FORMS]
# Looking for the names of months is slow, and few paths have one.
_NUMERIC_PATTERNS = [(regex, spelling) for regex, spelling in _PATTERNS if _NAME not in regex.pattern]
# Project Gutenberg's names for its books (pg1342.txt, 1342/1342-0.txt), and numbers that say what they are.
_CATALOGUE_NUMBER = re.compile(r"(?<![a-z])(?:pg|nr|no\.|id|etext|ebook|#)(\d+)|(?:^|/)(\d+)-[08ht]\.[a-z]", re.I)
_DATE_GROUPS = ("year", "month", "day", "date", "time")
_ONE_NUMBER = re.compile(r"(\D*)(\d{1,5})(\D*)")
_MORE_THAN_A_YEAR = re.compile(r"\d{4}(?:[\dsS]|\D?[qQ]?\d)|\d\D\d\d?\D\d{4}")
_LEADING_CODE = re.compile(r"(?<![^/])[A-Z]{3}(?=[-_ ][^/]*$)")
_ANY_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")


def compile_pattern(pattern: str | None) -> re.Pattern[str] | None:
    """Check and compile a ``pattern=`` argument."""
    try:
        return None if pattern is None else re.compile(pattern)
    except (re.error, TypeError) as error:
        raise ValueError(f"pattern must be a regular expression, got {pattern!r} ({error})") from None


def catalogue_number_in(path: str) -> str | None:
    """Return the number in a path that is marked as a catalogue's, and so is no year."""
    match = _CATALOGUE_NUMBER.search(path)
    return match and (match[1] or match[2])


class DatedPath(NamedTuple):
    """A file's path from its folder, and the paths that are ``searched`` for its date."""

    name: str
    searched: tuple[str, ...]  # none for a serial number: beside doc_0999.txt and doc_2345.txt, doc_1850.txt is one
    pattern: re.Pattern[str] | None

    def date(self, number: str | None) -> int | str | None:
        """Return the file's date. Its ``number`` in a catalogue is none."""
        return next(filter(None, (date_in(name, self.pattern, number) for name in self.searched)), None)

    def why_undated(self, number: str | None) -> str:
        """Say why it gives no date."""
        if self.pattern is not None and not self.pattern.search(self.name):
            return f"does not match {self.pattern.pattern!r}"
        number = catalogue_number_in(self.name) or (number if self.searched else re.sub(r"\D", "", self.name))
        if number is not None and re.search(rf"(?<!\d){number}(?!\d)", self.name):
            return f"has no year in its path or in a header: {number} is a book number or another serial number"
        return "has no year from 1000 to 2099 in its path, and no date in a header"

    def is_marked(self) -> bool:
        """Tell whether there is a pattern that dates the file, and does not only find its columns."""
        return self.pattern is not None and (not (match := self.pattern.search(self.name)) or bool(_date_groups(match)))

    def columns(self) -> dict[str, str]:
        """Return what the named groups of the pattern find, but for those that are the date."""
        match = self.pattern and self.pattern.search(self.name)
        return {name: text for name, text in match.groupdict("").items() if name not in _DATE_GROUPS} if match else {}


def dated_paths(files: dict[str, Any], pattern: re.Pattern[str] | None) -> dict[DatedPath, Any]:
    """Look over the paths of all the ``files``, which show each other's serial numbers and codes."""
    numbered: dict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    lettered: dict[str, dict[str, str]] = defaultdict(dict)
    for path in () if pattern else files:
        if match := _ONE_NUMBER.fullmatch(path):
            numbered[match[1], match[3]][path] = re.fullmatch(_YEAR, match[2]) is not None
        if match := _LEADING_CODE.search(path):
            lettered[re.sub(r"\d+", "#", path[match.end() :])][path] = match[0].lower()
    serial = set(chain(*(run for run in numbered.values() if len(run) - sum(run.values()) >= max(2, len(run) / 20))))
    coded = set(chain(*(run for run in lettered.values() if len({*filterfalse(_ANY_NAME.match, run.values())}) > 1)))
    dated = {}
    for path, file in files.items():
        # The date of an archive may be that of its release, so the path inside it comes first.
        names = [name for name in ("" if pattern else getattr(file, "inner", ""), path) if name and path not in serial]
        if path in coded and _ANY_NAME.search(path.lower()):  # beside FRA_11_1956.txt, MAR_11_1956.txt is from Morocco
            names = [_LEADING_CODE.sub("###", name) for name in names]
        dated[DatedPath(path, tuple(names), pattern)] = file
    return dated


def date_in(path: str, pattern: re.Pattern[str] | None, number: str | None = None) -> int | str | None:
    """Return the date in a relative ``path`` with forward slashes, or None if it has none.

    A date in full outranks other numbers in the same name. Otherwise all the dates in the path have to agree.
    The text's ``number`` in a catalogue is not a date.
    """
    if pattern is not None and (not (match := pattern.search(path)) or _date_groups(match)):
        return match and _date_groups(match)
    undated = path
    if marked := catalogue_number_in(path):
        undated = re.sub(rf"(?<!\d){marked}(?!\d)", "#", path)
    elif number is not None:  # fic_1850_1850.txt has its year and then its number
        undated = re.sub(rf"(?<!\d){number}(?=\D*$)|(?<!\d){number}(?=/{number}\D*$)", "#", path)
    if not (found := _candidates(undated)):
        return None
    _, finest, days = min(found, key=lambda candidate: candidate[2].last - candidate[2].first)
    names_with_a_day = {name for name, _, other in found if other.first == other.last}
    for name, text, other in found:
        is_outranked = name in names_with_a_day and other.first < other.last
        if not is_outranked and not other.first <= days.first <= days.last <= other.last:
            raise ValueError(
                f"{path} could be dated {finest} or {text}; say where the date is with pattern=, a regular expression"
                r" whose group is the date, such as r'_(\d{4})_' or r'^(\d{4})/'"
            )
    return int(finest) if finest.isdigit() else finest


def _candidates(path: str) -> list[tuple[int, str, Days]]:
    """Return each date in the path, with the depth of the name that it ends in."""
    found: list[tuple[int, str, Days]] = []
    numeric = _NUMERIC_PATTERNS if _MORE_THAN_A_YEAR.search(path) else _PATTERNS[-1:]  # most have only a bare year
    for regex, spelling in _PATTERNS if _ANY_NAME.search(path.lower()) else numeric:
        for match in regex.finditer(path):
            text = spelling.format(None, *match.groups())
            if (days := _days(text)) is None:
                continue  # such as 1985-02-31, whose year a later form finds
            found.append((path.count("/", 0, match.end()), text, days))
            path = path[: match.start()] + re.sub("[^/]", "#", match[0]) + path[match.end() :]
    return found


@lru_cache(maxsize=4096)
def _days(text: str) -> Days | None:
    try:
        return parse_time(text).readings[0]
    except ValueError:
        return None


def _date_groups(match: re.Match[str]) -> str:
    """Return the date that a pattern marks out; nothing if it marks only columns."""
    named = match.groupdict()
    if named.get("year"):
        return "-".join(named[part] for part in ("year", "month", "day") if named.get(part))
    if date := named.get("date") or named.get("time"):
        return date
    columns = {number for name, number in match.re.groupindex.items() if name not in _DATE_GROUPS}
    fields = [text for number, text in enumerate(match.groups(), 1) if text and number not in columns]
    if fields or not columns:
        return "-".join(fields) or match[0]
    together = "-".join(filter(None, match.groups()))
    return together if re.search(_YEAR, together) and _days(together) else ""
