"""One small value for each document: its id, its time, or its cell of a kept column.

A value is stored as its spelling, after one byte that tells its type. A column that was read as text is typed at the
end: as numbers, in either way of writing them, or as truth values.
"""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, count, islice, repeat
from numbers import Integral, Real
from typing import Any

import numpy as np

from timevec.corpus import _streams, spool
from timevec.corpus.spool import Spool, Strings
from timevec.readers.documents import Untyped
from timevec.support.cautions import warn
from timevec.time.times import is_missing

MISSING = -1

READERS: dict[int, Callable[[bytes], Any]] = {
    ord("'"): lambda spelling: spelling.decode(errors="replace"),
    ord("#"): int,
    ord("."): float,
    ord("?"): b"True".__eq__,
    ord("@"): lambda spelling: dt.datetime.fromisoformat(spelling.decode()),
}
_UNTYPED = b"~"
_VALUES_HELD = 1 << 16

# What a cell means; None if it is not of the type.
Reading = Callable[[str], int | float | bool | None]

# Among words, these may be words: NA is Namibia.
_NO_VALUE = re.compile(r"na|n/a|<na>|nan|null|none|-|\?|#(n/a|div/0!|value!|ref!|num!|name\?)", re.I)
# A leading zero marks a code, such as a postcode. More than 18 digits would not survive as a number.
_NUMBER = r"(-?(?:0|[1-9]\d{{0,17}}|[1-9]\d?\d?(?:[{} '’]\d{{3}}){{1,5}}))(?:[{}](\d+))?([eE][-+]\d\d?)?"
_NOT_DIGITS = re.compile(r"[^-\d]")
_FRACTION = re.compile(r"[.,]0*[1-9]\d*$")


@dataclass(frozen=True)
class Labels:
    """Each document's int32 position in ``values``, or MISSING. The same value may be listed many times."""

    positions: np.ndarray
    values: Strings

    def __getitem__(self, source: int) -> Any:
        position = self.positions[source : source + 1]
        return None if position[0] == MISSING else self.decoded(position)[0]

    def decoded(self, positions: np.ndarray) -> list[Any]:
        """Return the values at some ``positions``."""
        return [READERS[stored[0]](stored[1:]) for stored in self.values.bytes_at(positions)]

    def codes(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Number the distinct values of some documents from 0; also return a position in ``values`` for each number."""
        positions = self.positions[sources]
        numbers, firsts = renumber(self._spelling_numbers[positions], len(self.values))
        return numbers, positions[firsts].astype(np.int64)

    def take(self, sources: np.ndarray) -> "Labels":
        """Return a copy of the values of some documents, and of no others."""
        codes, positions = self.codes(sources)
        return Labels(codes, self.values.take(positions))

    @cached_property
    def _spelling_numbers(self) -> np.ndarray:
        """Equal for values that are spelt alike, such as 7 and "7". The extra last item is that of MISSING."""
        return np.append(_streams.number_strings(self.values.data, self.values.starts), np.int32(MISSING))


def renumber(numbers: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Close the gaps in ``numbers`` below ``limit``, keeping MISSING; also return a place where each new number is."""
    places = np.full(limit + 1, -1, np.int64)
    places[numbers] = np.arange(len(numbers))
    is_used = places[:-1] >= 0
    return np.append(np.cumsum(is_used) - 1, MISSING).astype(np.int32)[numbers], places[:-1][is_used]


def as_given(value: Any) -> bytes:
    """Spell an id or a time, which come back as a whole number or as text."""
    if type(value) is int:
        return b"#%d" % value
    if not isinstance(value, str) and (
        isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    ):
        return b"#%d" % int(value)
    return f"'{value}".encode("utf-8", "backslashreplace")


def with_type(value: Any) -> bytes | None:
    """Spell a cell of a kept column; None if it is blank."""
    if type(value) is int:
        return b"#%d" % value
    if is_missing(value):
        return None
    if isinstance(value, Untyped):
        return _UNTYPED + unicodedata.normalize("NFC", " ".join(value.split())).encode("utf-8", "backslashreplace")
    if isinstance(value, bool | np.bool_):
        return b"?True" if value else b"?False"
    if isinstance(value, dt.date):
        return b"@" + value.isoformat().encode()
    if isinstance(value, Real) and not isinstance(value, Integral):
        # pandas turns whole numbers into floats to make room for one that is missing.
        number = float(value)
        return b"#%d" % number if number.is_integer() and abs(number) <= 2**53 else b".%r" % number
    return as_given(value)


class LabelSpool:
    """`Labels` that grow a batch of documents at a time. Nothing is remembered between batches."""

    def __init__(self) -> None:
        self._positions, self._data, self._starts = Spool(np.int32), Spool(np.uint8), Spool(np.int64, [0])

    def extend(self, values: Sequence[Any], spell: Callable[[Any], bytes | None] = as_given) -> None:
        """Add one value for each document."""
        types = set(map(type, values))
        if types == {int} and len(set(values)) == len(values):  # as rows' positions are: spell them all at once
            data = np.frombuffer(b"#%d" * len(values) % tuple(values), np.uint8)
            starts = np.append(np.flatnonzero(data == ord("#")), len(data))
            return self.append(Labels(np.arange(len(values)), Strings(data, starts)))
        # Only for these types does equality mean the same spelling, and only they are sure to have a hash.
        if not types <= {str, Untyped, bytes, int, type(None)}:
            values, spell = list(map(spell, values)), lambda spelling: spelling
        spellings = {value: spelling for value in dict.fromkeys(values) if (spelling := spell(value)) is not None}
        positions = dict(zip(spellings, count(self._starts.size - 1)))
        self._positions.append(np.fromiter(map(positions.get, values, repeat(MISSING)), np.int32, len(values)))
        spool.append_strings(self._data, self._starts, list(spellings.values()))

    def pad(self, size: int) -> None:
        """Add documents with no value, until there are ``size``."""
        self._positions.append(np.broadcast_to(MISSING, size - self._positions.size))

    def append(self, labels: Labels) -> None:
        """Add all the documents of other ``labels``."""
        self._positions.append(np.where(labels.positions == MISSING, MISSING, labels.positions + self._starts.size - 1))
        self._starts.append(labels.values.starts[1:], self._data.size)
        self._data.append(labels.values.data)

    def finish(self) -> Labels:
        """Return the labels, whose arrays are writable."""
        return Labels(self._positions.finish(), Strings(self._data.finish(), self._starts.finish()))


def labels_of(values: Iterable[Any], spell: Callable[[Any], bytes | None] = as_given) -> Labels:
    """Store a value for each document."""
    labels, values = LabelSpool(), iter(values)
    while batch := list(islice(values, _VALUES_HELD)):
        labels.extend(batch, spell)
    return labels.finish()


def typed(labels: Labels, column: str) -> Labels:
    """Return a column whose untyped cells are numbers, or truth values, if that suits them all, and otherwise text."""
    data, starts = labels.values.data, labels.values.starts[:-1]
    types = {int(mark) for chunk in spool.chunks(len(starts)) for mark in np.unique(data[starts[chunk]])}
    if _UNTYPED[0] not in types:
        return labels
    distinct = chain.from_iterable(map(dict.fromkeys, _batches(labels.values)))
    cells = (stored[1:].decode() for stored in distinct if stored[:1] == _UNTYPED)
    if reading := _reading_of(cells, column, has_numbers=not types.isdisjoint(b"#.")):
        table = labels_of(
            chain(chain.from_iterable(_batches(labels.values)), [None]),  # MISSING is the last position
            lambda stored: with_type(reading(stored[1:].decode())) if stored and stored[:1] == _UNTYPED else stored,
        )
        return Labels(spool.take(table.positions, labels.positions), table.values)
    for chunk in spool.chunks(len(starts)):
        data[starts[chunk][data[starts[chunk]] == _UNTYPED[0]]] = ord("'")
    return labels


def _batches(values: Strings) -> Iterator[list[bytes]]:
    for first in range(0, len(values), _VALUES_HELD):
        yield values.bytes_at(np.arange(first, min(first + _VALUES_HELD, len(values))))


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


def _reading_of(cells: Iterable[str], column: str, has_numbers: bool) -> Reading | None:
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
