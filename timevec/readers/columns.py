"""Finds the wanted columns in a table's header, whatever their case and spacing."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

HEADER_ROWS = 100  # how far down a file the header may be

# A default name that a table lacks is taken to mean the one column named like it.
_STAND_INS = {
    "text": re.compile(r"(\w+ )?(texts?|body)|contents?|speech|document|article|transcript|sentence|message|tweet"),
    "year": re.compile(r"(\w+ )?(year|date)|time|datetime|timestamp|created( at)?|published( at)?"),
}


class Columns:
    """The columns to read. ``names`` maps the argument that chose each to its name, in the order they are read."""

    def __init__(self, text: Any, time: Any, id: Any, count: Any) -> None:
        optional = {argument: name for argument, name in (("id", id), ("count", count)) if name is not None}
        self.names = {"text": text, "time": time, **optional}

    def find(self, header: Sequence[Any], source: object) -> list[int | None]:
        """Return where each column is in ``header``; None for one that is not there."""
        plain = [_plain(cell) for cell in header]
        positions = []
        for argument, name in self.names.items():
            wanted = _plain(name)
            alike = [i for i, cell in enumerate(plain) if cell == wanted]
            if not alike and wanted in _STAND_INS:
                stand_ins = [i for i, cell in enumerate(plain) if _STAND_INS[wanted].fullmatch(cell)]
                alike = stand_ins if len(stand_ins) == 1 else []
            exact = [i for i in alike if str(header[i]) == str(name)] or alike
            if len(exact) > 1:
                raise ValueError(f"{source} has {len(exact)} columns that {argument}={name!r} could mean; rename one")
            positions.append(exact[0] if exact else None)
        return positions

    def positions(self, header: Sequence[Any], source: object) -> list[int] | None:
        """Return where each column is in ``header``, or None if one is not there."""
        positions = [position for position in self.find(header, source) if position is not None]
        return positions if len(positions) == len(self.names) else None

    def require(self, header: Sequence[Any], source: object) -> list[int]:
        """Return where each column is in ``header``, which must have them all."""
        positions = self.positions(header, source)
        if positions is None:
            raise self.not_found([header], source)
        return positions

    def not_found(self, rows: Iterable[Sequence[Any]], source: object) -> ValueError:
        """Return the error for a table whose first ``rows`` are not headers, quoting the one that comes nearest."""
        wanted = {_plain(name) for name in self.names.values()}
        header = max(
            rows, key=lambda row: (len(wanted.intersection(map(_plain, row))), _could_be_header(row)), default=[]
        )
        found = zip(self.names.items(), self.find(header, source), strict=True)
        absent = dict(column for column, position in found if position is None)
        shown = ", ".join(f"{cell!r:.40}" for cell in header[:30])
        return ValueError(
            f"{source} has no column {' or '.join(map(repr, absent.values()))}; "
            + (
                f"its columns are {shown}. Choose with {' and '.join(f'{name}=' for name in absent)}"
                if shown
                else "it is empty"
            )
        )


def _plain(name: Any) -> str:
    return " ".join(str(name).replace("_", " ").strip("\ufeff\u200b\"' ").split()).casefold()


def _could_be_header(row: Sequence[Any]) -> bool:
    return len(row) > 1 and all(isinstance(cell, str) and len(cell) < 40 for cell in row)
