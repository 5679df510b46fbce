"""What every reader yields, and the reader of documents that are already in Python."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from timevec.readers.columns import kept_name
from timevec.time.times import is_missing

_MOST_NAMED = 3


class Document(NamedTuple):
    """A dated text.

    ``place`` is where it came from, as arguments for `describe_place`. All its ``columns`` are stored, so a reader
    gives only those that were asked for. Documents with equal ids are one witness only if the ids were given, and
    are not the reader's own, such as positions or paths.
    """

    time: Any
    content: Any
    id: Any
    times_used: Any
    place: tuple[Any, ...]
    columns: Mapping[str, Any] = MappingProxyType({})
    id_is_given: bool = False


class Untyped(str):
    """A cell from a file that has no types. A column of these becomes numbers if they all spell one."""

    __slots__ = ()


def untyped(cells: Sequence[Any], first_kept: int) -> list[Any]:
    """Mark the text in kept columns as what may yet be a number."""
    return [*cells[:first_kept], *[Untyped(cell) if isinstance(cell, str) else cell for cell in cells[first_kept:]]]


@dataclass(frozen=True)
class LongText:
    """Text that is read only when needed: in pieces that end at line ends, or in sentences that are already split."""

    pieces: Iterator[Any]


class Skipped(Counter[str]):
    """How many things of each kind were left out, and the first few of those that the user did not ask to leave out."""

    def __init__(self) -> None:
        super().__init__()
        self.examples: dict[str, list[str]] = {}

    def add(self, what: str, place: tuple[Any, ...], most_named: int = _MOST_NAMED) -> None:
        """Count something that the user should be warned of."""
        self[what] += 1
        if self[what] <= most_named:
            self.examples.setdefault(what, []).append(describe_place(*place))

    def absorb(self, later: "Skipped") -> None:
        """Take in what was left out of a later part of the input."""
        self.update(later)
        for what, examples in later.examples.items():
            own = self.examples.setdefault(what, [])
            own += examples[: max(_MOST_NAMED - len(own), 0)]

    def __reduce__(self) -> tuple[Any, ...]:
        return Skipped, (), vars(self), None, iter(self.items())

    def messages(self) -> list[str]:
        """Return a line for each kind that the user should be warned of."""
        return [
            f"skipped {what}: {self[what]:,} ({'; '.join(examples)}{'; ...' * (self[what] > len(examples))})"
            for what, examples in self.examples.items()
        ]


def describe_place(source: Any, number: int | None = None) -> str:
    """Spell a place such as ``("speeches.csv, line", 12)``. Readers leave this until there is an error to tell of."""
    return str(source) if number is None else f"{source} {number}"


def read_pairs(source: Any) -> Iterator[Document]:
    """Yield the documents of an iterable of (time, document[, id[, count]][, columns]), or {time: documents}."""
    if isinstance(source, str | bytes | os.PathLike):
        raise TypeError(
            f"Corpus takes (time, document) pairs, got {source!r:.80}; to read files use Corpus.from_folder,"
            " Corpus.from_table, Corpus.from_ngrams or Corpus.load"
        )
    if hasattr(source, "columns"):
        raise TypeError("Corpus takes (time, document) pairs; for a table use Corpus.from_table(table, text=, time=)")
    if not isinstance(source, Iterable):
        raise TypeError(f"Corpus takes (time, document) pairs or a mapping {{time: documents}}, got {source!r:.80}")
    return _read_mapping(source) if isinstance(source, Mapping) else _read_items(source)


def _read_items(items: Iterable[Any]) -> Iterator[Document]:
    for position, item in enumerate(items):
        if type(item) is tuple and len(item) == 2:
            yield Document(item[0], item[1], position, 1, ("item", position))
            continue
        columns = {}
        if isinstance(item, tuple | list) and len(item) > 2 and hasattr(item[-1], "items"):
            item, columns = item[:-1], {kept_name(name): value for name, value in item[-1].items()}
        if not isinstance(item, tuple | list) or not 2 <= len(item) <= 4:
            raise TypeError(f"item {position} must be (time, document) or (time, document, id), got {item!r:.80}")
        given = item[2] if len(item) > 2 else columns.pop(kept_name("id"), None)
        has_id, count = not is_missing(given), item[3] if len(item) > 3 else 1
        yield Document(item[0], item[1], given if has_id else position, count, ("item", position), columns, has_id)


def _read_mapping(mapping: Mapping[Any, Any]) -> Iterator[Document]:
    positions = itertools.count()
    for time, documents in mapping.items():
        is_one = isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable)
        for number, content in enumerate([documents] if is_one else documents):
            yield Document(time, content, next(positions), 1, (f"key {time!r}, document", number))
