"""Finds the wanted columns in a table's header, whatever their case and spacing."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

# Where a row is, as a label and a number, and its wanted cells; None for a row with nothing in it.
Rows = Iterator[tuple[str, int, Sequence[Any] | None]]
Steps = tuple[str, ...]  # from a record down to one of its fields

HEADER_ROWS = 100  # how far down a file the header may be

_STAND_INS = {
    "text": [r"(\w+ ){0,2}(texts?|body)|contents?|speech|document|article|transcript|sentence|message|tweet|abstract"],
    "year": [
        r"(\w+ ){0,2}(year|date|created at)|datetime|timestamp|created( utc)?|published( at| in| on)?",
        r"time|day",  # beside a date, these are the hour and the day of the month
    ],
}
_OF_SOMETHING_ELSE = re.compile(
    r"\b(birth|born|death|died|user|author|access|download|scrap|crawl|retriev|modif|updat|upload|edit(?!ion)|flair"
    r"|fund|grant|licen|copyright|acknowledg|alt\b|link|quoted|retweeted)"
)
_LIKE_A_DATE = re.compile(r".*\d{4}|\d+[-/.]\d+")
_OWN_COLUMNS = ("id", "time", "period", "tokens")  # of corpus.documents


class NoColumn(ValueError):
    """A table lacks a column that is wanted."""


class Guess(str):
    """The usual name of a column that the user did not name. Without it, the one column named like it is read."""

    __slots__ = ()


class Columns:
    """The columns to read, in the order of the arguments.

    Attributes
    ----------
    names : dict
        The name that each argument but ``keep`` gave.
    header : list
        The last header in which they were all found.
    found : dict
        The name that each argument's column has in that header.
    guessed : dict
        Its keys are each argument and column that was read in place of a `Guess`.
    """

    def __init__(
        self, text: Any = None, time: Any = None, id: Any = None, count: Any = None, keep: Sequence[Any] = ()
    ) -> None:
        chosen = {"text": text, "time": time, "id": id, "count": count}
        self.names = {argument: name for argument, name in chosen.items() if name is not None}
        self.header: list[Any] = []
        self.found: dict[str, Any] = {}
        self.guessed: dict[tuple[str, Any], None] = {}
        self.wanted = [*self.names.items(), *(("keep", name) for name in keep)]

    def with_paths(self, fields: Iterable[Steps]) -> dict[str, Steps]:
        """Return a table's fields by their dotted names, with the wanted paths into them: ``versions.0.created``."""
        named = {".".join(steps): steps for steps in fields}
        for _, name in self.wanted:
            outer = (one for one in named if plain_name(name).startswith(f"{plain_name(one)}."))
            start = max(outer, key=len, default="")
            rest = str(name).split(".")[start.count(".") + 1 :]
            if start and rest[0].lstrip("-").isdigit():
                named[name] = (*named[start], *rest)
        return named

    def find(self, header: Sequence[Any], source: object) -> list[int | None]:
        """Return where each column is in ``header``; None for one that is not there."""
        plain = [plain_name(cell) for cell in header]
        positions = []
        for argument, name in self.wanted:
            wanted = plain_name(name)
            alike = [i for i, cell in enumerate(plain) if cell == wanted]
            if not alike and isinstance(name, Guess):
                alike = _stand_in(wanted, plain)
            exact = [i for i in alike if str(header[i]) == str(name)] or alike
            if len(exact) > 1:
                raise ValueError(f"{source} has {len(exact)} columns that {argument}={name!r} could mean; rename one")
            positions.append(exact[0] if exact else None)
        return positions

    def is_header(self, row: Sequence[Any], source: object) -> bool:
        """Tell whether a row has the columns. One with a date in it is data, though it say "New Year" and "article"."""
        positions = self.find(row, source)
        if None in positions:
            return False
        is_exact = {plain_name(name) for _, name in self.wanted} <= set(map(plain_name, row))
        return is_exact or not any(_LIKE_A_DATE.match(str(cell)) and "_" not in str(cell) for cell in row)

    def require(self, header: Sequence[Any], source: object) -> list[int]:
        """Return where each column is in ``header``, which must have them all."""
        positions = [position for position in self.find(header, source) if position is not None]
        if len(positions) < len(self.wanted):
            raise self.not_found([header], source)
        self.header[:] = header
        for (argument, name), position in zip(self.wanted, positions, strict=True):
            self.found[argument] = header[position]
            if plain_name(header[position]) != plain_name(name):
                self.guessed[argument, header[position]] = None
        return positions

    def not_found(self, rows: Iterable[Sequence[Any]], source: object) -> ValueError:
        """Return the error for a table whose first ``rows`` are not headers, quoting the one that comes nearest."""
        wanted = {plain_name(name) for _, name in self.wanted}

        def nearness(row: Sequence[Any]) -> tuple[int, bool]:
            could_be_header = len(row) > 1 and all(isinstance(cell, str) and len(cell) < 40 for cell in row)
            return len(wanted.intersection(map(plain_name, row))), could_be_header

        header = max(rows, key=nearness, default=[])
        found = zip(self.wanted, self.find(header, source), strict=True)
        absent = {name: f"{argument}=" for (argument, name), position in found if position is None}
        shown = ", ".join(f"{cell!r:.40}" for cell in header[:30])
        hint = f"its columns are {shown}. Choose with {' and '.join(dict.fromkeys(absent.values()))}"
        return NoColumn(f"{source} has no column {' or '.join(map(repr, absent))}; {hint if shown else 'it is empty'}")


def getter(steps: Steps) -> Callable[[Any], Any]:
    """Return the function that takes a field out of a record, or None if it is not there. A number indexes a list."""

    def get(value: Any) -> Any:
        for step in steps:
            if isinstance(value, dict) and step in value:
                value = value[step]
            elif isinstance(value, dict):
                value = next((inner for key, inner in value.items() if plain_name(key) == plain_name(step)), None)
            else:
                is_item = step.lstrip("-").isdigit() and hasattr(value, "__len__") and not isinstance(value, str)
                value = value[int(step)] if is_item and -len(value) <= int(step) < len(value) else None
        return value

    return get


@lru_cache(maxsize=1024)
def kept_name(name: Any) -> str:
    """Return the name that a corpus gives a kept column: its own, with an underscore after it if that is taken."""
    return f"{plain_name(name)}_" if plain_name(name) in _OWN_COLUMNS else str(name)


def columns_to_keep(keep: Any) -> dict[Any, str]:
    """Check a ``keep=`` argument, and return each column that it names with its name in the corpus."""
    names = [keep] if isinstance(keep, str) else list(keep) if isinstance(keep, Iterable) else None
    if keep is not None and (names is None or not all(isinstance(name, str | int) for name in names)):
        raise ValueError(f"keep must be a list of the names of columns, such as ['author'], got {keep!r:.80}")
    return {name: kept_name(name) for name in {plain_name(name): name for name in names or ()}.values()}


def column_key(name: Any) -> str:
    """Return what is the same in all spellings of a kept column's name. The underscore of `kept_name` counts."""
    return plain_name(name) + "_" * str(name).endswith("_")


def plain_name(name: Any) -> str:
    """Return a column's name without what differs between its spellings: case, quotes, spaces and underscores."""
    return " ".join(str(name).replace("_", " ").strip("\ufeff\u200b\"' ").split()).casefold()


def _stand_in(wanted: str, names: list[str]) -> list[int]:
    """Return the position of the one column named like ``wanted``, if there is one. The least nested comes first."""
    own = {at: re.sub("[-.]", " ", name) for at, name in enumerate(names) if not _OF_SOMETHING_ELSE.search(name)}
    for pattern in _STAND_INS[wanted]:
        if depths := {at: names[at].count(".") for at, name in own.items() if re.fullmatch(pattern, name)}:
            alike = [at for at, depth in depths.items() if depth == min(depths.values())]
            return alike if len(alike) == 1 else []
    return []
