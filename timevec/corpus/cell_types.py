"""Finds the type of a column that was read as text: numbers, in either way of writing them, or truth values."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial

from timevec.support.cautions import warn

# What a cell means; None if it is not of the type.
Reading = Callable[[str], int | float | bool | None]

# Among words, these may be words: NA is Namibia.
_NO_VALUE = re.compile(r"na|n/a|<na>|nan|null|none|-|\?|#(n/a|div/0!|value!|ref!|num!|name\?)", re.I)
# A leading zero marks a code, such as a postcode. More than 18 digits would not survive as a number.
_NUMBER = r"(-?(?:0|[1-9]\d{{0,17}}|[1-9]\d?\d?(?:[{} '’]\d{{3}}){{1,5}}))(?:[{}](\d+))?([eE][-+]\d\d?)?"
_NOT_DIGITS = re.compile(r"[^-\d]")
_FRACTION = re.compile(r"[.,]0*[1-9]\d*$")


def _number(pattern: re.Pattern[str], cell: str) -> int | float | None:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    if not (match := pattern.fullmatch(cell)):
        return float(cell) if cell.lower() in ("inf", "-inf") else None
    whole = match[1] if match[1].isdigit() else _NOT_DIGITS.sub("", match[1])
    return float(f"{whole}.{match[2] or 0}{match[3] or ''}") if match[2] or match[3] else int(whole)


_WITH_POINT: Reading = partial(_number, re.compile(_NUMBER.format(",", "."), re.ASCII))
_WITH_COMMA: Reading = partial(_number, re.compile(_NUMBER.format(".", ","), re.ASCII))


def _truth(cell: str) -> bool | None:
    return {"true": True, "false": False}.get(cell.lower())


def reading_of(cells: Iterable[str], column: str, has_numbers: bool) -> Reading | None:
    """Return the one reading that suits all the ``cells`` with a value, or None if they are text.

    ``has_numbers`` says whether the column has other cells that are known to be numbers.
    """
    readings, has_value, unclear = [_WITH_POINT, _WITH_COMMA, _truth], has_numbers, None
    decimals: dict[str, str] = {}
    for cell in cells:
        if _NO_VALUE.fullmatch(cell):
            continue
        meanings = {reading: meaning for reading in readings if (meaning := reading(cell)) is not None}
        readings, has_value = list(meanings), True
        # 1.1 and 1.10 are two sections or scenes, which would be one number.
        if not readings or (_FRACTION.search(cell) and decimals.setdefault(cell.rstrip("0"), cell) != cell):
            return None
        if len(set(meanings.values())) > 1:
            unclear = cell, meanings[_WITH_POINT], meanings[_WITH_COMMA]
    if unclear and len(readings) > 1:
        warn(
            f"the column {column!r} is kept as text, since {unclear[0]!r} could be {unclear[1]} or {unclear[2]};"
            " for numbers, write it without separators of thousands, or pass a DataFrame"
        )
        return None
    return readings[0] if has_value else None
