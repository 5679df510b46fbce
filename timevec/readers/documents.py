"""What every reader yields, and the reader of documents that are already in Python."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class Document(NamedTuple):
    """A dated text. ``place`` is where it came from, as arguments for `describe_place`."""

    time: Any
    content: Any
    id: Any
    times_used: Any
    place: tuple[Any, ...]


@dataclass(frozen=True)
class LongText:
    """Text that is read only when needed, in pieces that end at line ends."""

    pieces: Callable[[], Iterator[str]]


class Skipped(Counter[str]):
    """How many things of each kind were left out, and the first few of those that the user did not ask to leave out."""

    def __init__(self) -> None:
        super().__init__()
        self.examples: dict[str, list[str]] = {}

    def add(self, what: str, place: tuple[Any, ...]) -> None:
        """Count something that the user should be warned of."""
        self[what] += 1
        if self[what] <= 3:
            self.examples.setdefault(what, []).append(describe_place(*place))


def describe_place(source: Any, number: int | None = None) -> str:
    """Spell a place such as ``("speeches.csv, line", 12)``. Readers leave this until there is an error to tell of."""
    return str(source) if number is None else f"{source} {number}"


def read_pairs(source: Any) -> Iterator[Document]:
    """Yield the documents of an iterable of (time, document[, id[, count]]), or of a mapping {time: documents}."""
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
        if not isinstance(item, tuple | list) or not 2 <= len(item) <= 4:
            raise TypeError(f"item {position} must be (time, document) or (time, document, id), got {item!r:.80}")
        identifier = item[2] if len(item) > 2 and item[2] is not None else position
        yield Document(item[0], item[1], identifier, item[3] if len(item) > 3 else 1, ("item", position))


def _read_mapping(mapping: Mapping[Any, Any]) -> Iterator[Document]:
    position = 0
    for time, documents in mapping.items():
        is_one = isinstance(documents, str | bytes | Mapping) or not isinstance(documents, Iterable)
        for number, content in enumerate([documents] if is_one else documents):
            yield Document(time, content, position, 1, (f"key {time!r}, document", number))
            position += 1
