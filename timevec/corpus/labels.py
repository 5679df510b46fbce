"""One small value for each document: its id, its time, or its cell of a kept column.

A value is stored as its spelling, after one byte that tells its type.
"""

import datetime as dt
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice, repeat
from numbers import Integral, Real
from typing import Any

import numpy as np

from timevec.corpus import _streams, spool, strings
from timevec.corpus.cell_types import reading_of
from timevec.corpus.spool import Spool
from timevec.corpus.strings import Strings
from timevec.readers.documents import Untyped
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
        strings.extend(self._data, self._starts, list(spellings.values()))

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
    if reading := reading_of(cells, column, has_numbers=not types.isdisjoint(b"#.")):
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
