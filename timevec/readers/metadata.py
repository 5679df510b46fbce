"""Joins a table of metadata to a folder's files by their names, or to the texts inside them by their ids."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from timevec.readers.columns import Columns, Guess, NoColumn, kept_name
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
_UNNAMED = re.compile(r"\s*$|Unnamed: ")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,6}$")


class Row(NamedTuple):
    """What the table says of one file or text."""

    time: Any
    columns: dict[str, Any]
    place: tuple[str, int]


Rows = dict[str, Row]  # of one file: by the id of a text in it, or else by ""
Finder = Callable[[Any], tuple[int, list[str]]]  # says how loosely a cell had to be read, and what it then names


class NoJoin(ValueError):
    """The rows of a table are not one to each file, or to each text."""


class Metadata:
    """A table of metadata.

    Attributes
    ----------
    header : list
    time : str or None
        The column of the times. Without one, the table is there for its other columns.
    keep : dict
        The columns to keep that are in the table, each with its name in the corpus.
    """

    def __init__(self, table: Any, root: Path, options: Options, skipped: Skipped) -> None:
        table, time, id, keep, codec = as_frame(table), options.time, options.id, options.keep, options.codec
        self.header, self.time = _header(table, time, id, keep, codec), time
        self._options, self._root, self._skipped = replace(options, time=None), root, skipped
        if not time and None not in (dating := Columns(time=Guess("year"))).find(self.header, "the table"):
            self.time = self.header[dating.require(self.header, "the table")[0]]
            announce(dating.guessed)
        found = Columns(keep=keep).find(self.header, "the table")
        self.keep = {name: kept_name(name) for name, at in zip(keep, found, strict=True) if at is not None}
        # A column with no name is a row's number, as pandas writes it.
        others = [name for name in self.header if not (id or _UNNAMED.match(str(name)) or self.header.count(name) > 1)]
        columns = Columns(time=self.time, id=id, keep=[*self.keep, *others])
        self._rows: list[Row] = []
        self._keys: dict[Any, list[Any]] = {name: [] for name in ([id] if id else others)}  # what may name the files
        for label, number, cells in table_rows(table, columns, codec, skipped):
            if cells is not None and not all(map(is_missing, cells)):
                kept = dict(zip(self.keep.values(), cells[len(columns.names) :], strict=False))
                self._rows.append(Row(cells[0] if self.time else None, kept, (label, number)))
                for at, keys in enumerate(self._keys.values(), len(columns.names) - 1 if id else -len(others)):
                    keys.append(cells[at])

    def join(self, files: dict[str, Source]) -> dict[str, Rows]:
        """Find each file's row; or each text's, if the rows are not one to a file. That reads the files once more."""
        kind, labels = "file", {name: (name, "") for name in files}
        try:
            wanted = f"the name of a file in the folder, such as {next(iter(files))}, with or without its suffix"
            rows = self._join(kind, _finder({name: name for name in files}, self._root), wanted)
        except NoJoin as by_file:
            kind, labels = "text", {}
            for name, source in files.items():
                with suppress(NotText):
                    ids = (text.record.fields.get("id", "") for text in read_texts(source, self._options))
                    labels |= {f"{name}#{own}" if own else name: (name, own) for own in ids}
            if not (ids_of := {label: own for label, (_, own) in labels.items() if own}):
                raise
            try:
                rows = self._join(kind, _finder(ids_of), f"the id of a text, such as {next(iter(ids_of.values()))!r}")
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

    def _join(self, kind: str, find: Finder, wanted: str) -> dict[str, Row]:
        """Return the row of each file or text that has one. The column that names the most of them is used."""
        matches = {column: list(map(find, keys)) for column, keys in self._keys.items()}
        scores = {column: _score(found) for column, found in matches.items()}
        if not (most := max(scores.values(), default=(0, False)))[0]:
            id = self._options.id
            which = f"no cell of the table's column {id!r}" if id else "no column of the table"
            raise NoJoin(f"{which} holds {wanted}")
        column, *rivals = (column for column in scores if scores[column] == most)
        for rival in rivals:
            if [files for _, files in matches[rival]] != [files for _, files in matches[column]]:
                raise ValueError(
                    f"the columns {column!r} and {rival!r} both hold names of {kind}s; choose one with id="
                )
        rows, best = list(zip(self._rows, self._keys[column], matches[column], strict=True)), dict[str, Any]()
        for row, key, (rank, files) in rows:
            if len(files) > 1:
                raise ValueError(
                    f"{describe_place(*row.place)}: {key!r} could be {files[0]} or {files[1]};"
                    " say more in the table, or choose the files with files="
                )
            other_rank, other = best.setdefault(files[0], (rank, row)) if files else (-1, row)
            if rank < other_rank:
                best[files[0]] = (rank, row)
            elif rank == other_rank and repr(other[:2]) != repr(row[:2]):
                raise NoJoin(
                    f"{describe_place(*other.place)} and {describe_place(*row.place)} are both for {files[0]},"
                    " and they differ; remove one"
                )
        alone = f"rows of the table with no {kind}"
        for (_, _, (where, number)), key, (rank, files) in rows:
            if not files or best[files[0]][0] < rank:
                shown = where.rpartition(", ")[2] if self._skipped[alone] else where  # the table's path is given once
                self._skipped.add(alone, (f"{key!r:.80} in {shown}", number), _MOST_NAMED)
        return {name: row for name, (_, row) in best.items()}


def _score(matches: list[tuple[int, list[str]]]) -> tuple[int, bool]:
    """Return how many files a column names, and whether it names any by more than a number."""
    n_files = len({name for files in {id(files): files for _, files in matches}.values() for name in files})
    return n_files, any(files and rank < _BY_NUMBER for rank, files in matches)


def _finder(names: dict[str, str], root: Path | None = None) -> Finder:
    """Find files by the end of their paths from ``root``, or texts by their ids; or either by their numbers."""
    by_number, by_end, by_folded_end, by_name = (defaultdict[str, list[str]](list) for _ in range(4))
    above = "" if root is None else f"{_plain(Path(os.path.abspath(root)).as_posix())}/"  # noqa: PTH100
    for label, name in names.items():
        stem = _spellings(name.rpartition("/")[2])[-1]
        if number := stem if stem.isdigit() else catalogue_number_in(name.rpartition("/")[2]):
            by_number[number.lstrip("0")].append(label)
        for spelling in _spellings(_plain(name)) if root else [_plain(name)]:
            by_name[spelling.casefold()].append(label)
            for end in _ends(above + spelling):
                by_end[end].append(label)
                by_folded_end[end.casefold()].append(label)

    def find(cell: Any) -> tuple[int, list[str]]:
        if is_missing(cell) or len(path := _plain(cell)) > 4096:
            return 0, []
        # The table may have been made from other copies of the texts: in another format, or in another folder.
        spellings = (folded := path.casefold(), _SUFFIX.sub("", folded))
        tries = [(by_end, path), *((by_folded_end, spelling) for spelling in spellings)]
        tries += [(by_name, end) for spelling in spellings for end in _ends(spelling)[1:]]
        for rank, (files_by_key, key) in enumerate(tries):
            if files := files_by_key.get(key):
                # "a.txt" is the file of that name at the top, though there be others below.
                return rank, [name for name in by_name.get(key.casefold(), ()) if name in files] or files
        # pandas and Excel read 001 as 1, and Project Gutenberg's catalogue has 1342 or PG1342 for pg1342.txt.
        number = folded.removeprefix("pg")
        return _BY_NUMBER, by_number.get(number.lstrip("0"), []) if number.isdigit() else []

    return find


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
