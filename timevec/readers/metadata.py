"""Joins a table of metadata to a folder's files by their names, or to the texts inside them by their ids."""

import os
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from timevec.readers.columns import Columns, Guess, NoColumn
from timevec.readers.documents import Skipped, describe_place
from timevec.readers.files import COMPRESSED, Source
from timevec.readers.formats.choosing import read_texts
from timevec.readers.formats.records import NotText, Options
from timevec.readers.path_dates import catalogue_number_in
from timevec.readers.table import announce, table_rows
from timevec.readers.typed_rows import as_frame
from timevec.support.cautions import warn
from timevec.support.text import printable
from timevec.time.times import is_missing

_MOST_NAMED = 20  # of the files and rows that found no partner

_BY_NUMBER = 10_000  # the loosest way to read a cell
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,6}$")


class Row(NamedTuple):
    """What the table says of one file or text."""

    time: Any
    columns: dict[str, Any]
    place: tuple[str, int]


Rows = dict[str, Row]  # of one file: by the id of a text in it, or else by ""


class NoJoin(ValueError):
    """The rows of a table are not one to each file, or to each text."""


class Metadata:
    """A table of metadata. ``keep`` maps what the user wants kept to its name in the corpus.

    Attributes
    ----------
    header : list
    time : str or None
        The column of the times. Without one, the table is there for its other columns.
    keep : dict
        The part of ``keep`` that is in the table.
    """

    def __init__(self, table: Any, root: Path, options: Options, keep: dict[Any, str], skipped: Skipped) -> None:
        table, time, id, codec = as_frame(table), options.time, options.id, options.codec
        self.header, self.time = _header(table, time, id, list(keep), codec), time
        self._options, self._root, self._id, self._skipped = replace(options, time=None), root, id, skipped
        if not time:
            with suppress(NoColumn):
                (dating := Columns(time=Guess("year"))).require(self.header, "the table")
                announce(dating.guessed)
                self.time = dating.found["time"]
        found = Columns(keep=list(keep)).find(self.header, "the table")
        self.keep = {name: keep[name] for name, at in zip(keep, found, strict=True) if at is not None}
        others = [name for name in self.header if _could_name_files(name, self.header)] if id is None else []
        columns = Columns(time=self.time, id=id, keep=[*self.keep, *others])
        self._rows = [
            ((label, number), cells)
            for label, number, cells in table_rows(table, columns, codec, skipped)
            if cells is not None and not all(map(is_missing, cells))
        ]
        self._first_kept = len(columns.names)
        self._candidates = {id: self._first_kept - 1} if id else dict(zip(others, range(-len(others), 0), strict=True))

    def join(self, files: dict[str, Source]) -> dict[str, Rows]:
        """Find each file's row; or each text's, if the rows are not one to a file. That reads the files once more."""
        kind, labels = "file", {name: (name, "") for name in files}
        try:
            rows = self._join(Index(kind, {name: name for name in files}, self._root))
        except NoJoin as by_file:
            kind, labels = "text", {}
            for name, source in files.items():
                with suppress(NotText):
                    ids = (text.record.fields.get("id", "") for text in read_texts(source, self._options))
                    labels |= {f"{name}#{own}" if own else name: (name, own) for own in ids}
            if not (ids_of := {label: own for label, (_, own) in labels.items() if own}):
                raise
            try:
                rows = self._join(Index(kind, ids_of))
            except NoJoin as by_id:
                raise ValueError(f"{by_file}; and {by_id}") from None
        found: dict[str, Rows] = defaultdict(dict)
        alone, what = self._skipped if self.time else Skipped(), f"{kind}s with no row in the table"
        for label, (name, own) in labels.items():
            if label in rows:
                found[name][own] = rows[label]
            else:
                alone.add(what + ", and so no columns" * (not self.time), (label,), _MOST_NAMED)
        for message in () if self.time else alone.messages():
            warn(printable(message.removeprefix("skipped ")))
        return found

    def _join(self, index: "Index") -> dict[str, Row]:
        """Return the row of each file or text of ``index`` that has one."""
        rows, skipped, first_kept, time = self._rows, self._skipped, self._first_kept, self.time
        at, matches = self._joining_column(index)
        best: dict[str, tuple[int, Row]] = {}
        for (place, cells), (rank, files) in zip(rows, matches, strict=True):
            if len(files) > 1:
                raise ValueError(
                    f"{describe_place(*place)}: {cells[at]!r} could be {files[0]} or {files[1]};"
                    " say more in the table, or choose the files with files="
                )
            kept = dict(zip(self.keep.values(), cells[first_kept:], strict=False))
            row = Row(None if time is None else cells[0], kept, place)
            for name in files:
                other_rank, other = best.setdefault(name, (rank, row))
                if rank < other_rank:
                    best[name] = (rank, row)
                elif rank == other_rank and repr(other[:2]) != repr(row[:2]):
                    raise NoJoin(
                        f"{describe_place(*other.place)} and {describe_place(*place)} are both for {name},"
                        " and they differ; remove one"
                    )
        for (place, cells), (rank, files) in zip(rows, matches, strict=True):
            if not files or best[files[0]][0] < rank:
                is_first = not skipped[alone := f"rows of the table with no {index.kind}"]
                where = place[0] if is_first else place[0].rpartition(", ")[2]  # the table's path is given once
                skipped.add(alone, (f"{cells[at]!r:.80} in {where}", place[1]), _MOST_NAMED)
        return {name: row for name, (_, row) in best.items()}

    def _joining_column(self, index: "Index") -> tuple[int, list[tuple[int, list[str]]]]:
        """Return the position of the column that names the most files, and what each of its cells names."""
        most = (0, False)
        best: dict[Any, list[tuple[int, list[str]]]] = {}
        for column, at in self._candidates.items():
            matches = [index.find(cells[at]) for _, cells in self._rows]
            n_files = len({name for files in {id(files): files for _, files in matches}.values() for name in files})
            score = (n_files, any(files and rank < _BY_NUMBER for rank, files in matches))
            if score > most:
                most, best = score, {}
            if score == most:
                best[column] = matches
        if not most[0]:
            which = f"no cell of the table's column {self._id!r}" if self._id else "no column of the table"
            raise NoJoin(f"{which} holds {index.wanted}")
        (column, matches), *rivals = best.items()
        for rival, other in rivals:
            if [files for _, files in other] != [files for _, files in matches]:
                raise ValueError(
                    f"the columns {column!r} and {rival!r} both hold names of {index.kind}s; choose one with id="
                )
        return self._candidates[column], matches


class Index:
    """Finds files by the end of their paths from ``root``, or texts by their ids; or either by their numbers.

    ``names`` has the path or the id of each.
    """

    def __init__(self, kind: str, names: dict[str, str], root: Path | None = None) -> None:
        self.kind, example = kind, next(iter(names.values()))
        self.wanted = f"the id of a text, such as {example!r}"
        if root is not None:
            self.wanted = f"the name of a file in the folder, such as {example}, with or without its suffix"
        tables: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(4)]
        self._by_number, self._by_end, self._by_folded_end, self._by_name = tables
        above = "" if root is None else f"{_plain(Path(os.path.abspath(root)).as_posix())}/"  # noqa: PTH100
        for label, name in names.items():
            stem = _spellings(name.rpartition("/")[2])[-1]
            if number := stem if stem.isdigit() else catalogue_number_in(name.rpartition("/")[2]):
                self._by_number[number.lstrip("0")].append(label)
            for spelling in _spellings(_plain(name)) if root else [_plain(name)]:
                self._by_name[spelling.casefold()].append(label)
                for end in _ends(above + spelling):
                    self._by_end[end].append(label)
                    self._by_folded_end[end.casefold()].append(label)

    def find(self, cell: Any) -> tuple[int, list[str]]:
        """Return how loosely ``cell`` had to be read, and the files that it then names."""
        if is_missing(cell) or len(path := _plain(cell)) > 4096:
            return 0, []
        folded = path.casefold()
        # The table may have been made from other copies of the texts: in another format, or in another folder.
        spellings = (folded, _SUFFIX.sub("", folded))
        tries = [(self._by_end, path), *((self._by_folded_end, spelling) for spelling in spellings)]
        tries += [(self._by_name, end) for spelling in spellings for end in _ends(spelling)[1:]]
        for rank, (files_by_key, key) in enumerate(tries):
            if files := files_by_key.get(key):
                # "a.txt" is the file of that name at the top, though there be others below.
                whole = self._by_name.get(key.casefold(), ())
                return rank, [name for name in whole if name in files] or files
        # pandas and Excel read 001 as 1, and Project Gutenberg's catalogue has 1342 or PG1342 for pg1342.txt.
        number = folded.removeprefix("pg")
        return _BY_NUMBER, self._by_number.get(number.lstrip("0"), []) if number.isdigit() else []


def _header(table: Any, time: str | None, id: str | None, keep: list[Any], codec: str) -> list[Any]:
    """Return a table's header. It is the row with the columns that are named; with none, with any that may be there."""
    unnamed = [*(Columns(keep=[name]) for name in keep), Columns(time=Guess("year"))]
    errors = []
    for columns in [Columns(time=time, id=id)] if time or id else unnamed:
        try:
            if not any(cells is not None for *_, cells in table_rows(table, columns, codec, Skipped())):
                raise ValueError("the table of metadata has no rows")
            return columns.header
        except NoColumn as error:
            errors.append(error)
    raise errors[0]


def _could_name_files(name: Any, header: list[Any]) -> bool:
    """A column with no name is a row's number, as pandas writes it."""
    return bool(str(name).strip()) and not str(name).startswith("Unnamed: ") and header.count(name) == 1


def _plain(path: Any) -> str:
    path = int(path) if isinstance(path, float) and path.is_integer() else path
    return unicodedata.normalize("NFC", str(path).strip().replace("\\", "/").removeprefix("./").lstrip("/"))


def _spellings(name: str) -> list[str]:
    """Return a name with all its suffixes, without that of its compression, and without that of its format too."""
    unpacked = _SUFFIX.sub("", name) if name.lower().endswith(COMPRESSED) else name
    return list(dict.fromkeys([name, unpacked, _SUFFIX.sub("", unpacked)]))


def _ends(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
