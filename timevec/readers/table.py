"""Reads tables with one document a row: DataFrames, CSV, TSV, JSON, JSON Lines, Parquet, Arrow and Excel."""

import datetime as dt
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import chain, repeat, takewhile
from numbers import Real
from typing import Any, Self
from urllib.parse import unquote

from timevec.readers.columns import Columns, Guess, Rows, columns_to_keep, plain_name
from timevec.readers.delimited import read_delimited
from timevec.readers.documents import Document, Skipped, Untyped, describe_place
from timevec.readers.files import Source
from timevec.readers.formats.choosing import kind_of_table
from timevec.readers.formats.records import Options
from timevec.readers.formats.stray_markup import without_markup
from timevec.readers.json_rows import json_rows
from timevec.readers.listing import table_files
from timevec.readers.parts import Reader, part_size
from timevec.readers.typed_rows import as_frame, columnar_rows, excel_rows, frame_rows
from timevec.support.cautions import warn
from timevec.support.text import printable
from timevec.time.times import is_missing, is_undated, no_time

_READERS = {"columnar": columnar_rows, "JSON": json_rows, "Excel": excel_rows, "delimited": read_delimited}
_NO_COLUMNS: dict[str, Any] = {}
_WHOLE_NUMBER = re.compile(r"\s*(\d{1,18})(?:[.,]0*)?\s*")
_GROUPED_NUMBER = re.compile(r"\s*[1-9]\d{0,2}([.,'’ \u00a0\u202f])\d{3}(\1\d{3})*\s*")
_FILE_NAME = re.compile(r"(?!https?:|www\.)[^\s]{1,200}\.(txt|xml|html?|conllu|vrt)(\.gz)?", re.I)
_EXPONENT = re.compile(r"\s*\d(\.\d+)?[eE]\+?\d\d?\s*")
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計):?\s*", re.I)
_DELETED = ("[deleted]", "[removed]")  # all that is left of a Reddit post
_document = partial(tuple.__new__, Document)  # takes half the time of the class's own constructor


class Table(Reader):
    """Reads the rows of a table as documents; or of the ``files`` of one, if those have been chosen already."""

    def __init__(self, source: Any, options: Options, skipped: Skipped, files: list[Source] | None = None) -> None:
        kept, id = columns_to_keep(options.keep), options.id
        for name in [name for name in kept if plain_name(name) == "id" == plain_name(id or "id")]:
            id, _ = name, kept.pop(name)
        text = Guess("text") if options.text is None else options.text
        time = Guess("year") if options.time is None else options.time
        self._columns, self._kept_names = Columns(text, time, id, options.count, list(kept)), list(kept.values())
        source = files or as_frame(source)
        self._frame = source if hasattr(source, "columns") else None
        super().__init__(files or (table_files(source, skipped) if self._frame is None else []), options, skipped)

    def documents(self) -> Iterator[Document]:
        columns, kept_names, skipped = self._columns, self._kept_names, self.skipped
        in_files = (_file_rows(path, columns, self.options.codec, skipped) for path in self.sources)
        rows = chain.from_iterable(in_files) if self._frame is None else frame_rows(self._frame, columns, self.first)
        position = -1
        has_id, has_count, first_kept = "id" in columns.names, "count" in columns.names, len(columns.names)
        for position, (label, number, cells) in enumerate(rows):
            if cells is None:
                skipped["empty rows"] += 1
                continue
            text, time, place = cells[0], cells[1], (label, number)
            is_plain_time = type(time) is str and "1" <= time < "3"  # it starts with 1 or 2, as nearly all do
            if not is_plain_time and is_undated(time):
                if is_missing(text):
                    skipped.add("rows with neither a text nor a time", place)
                elif self.options.skip_undated:
                    skipped["rows with no time"] += 1
                else:
                    raise ValueError(
                        f"{describe_place(*place)}: {no_time(time)} from column {columns.found['time']!r};"
                        " fill it in, or leave such rows out with skip_undated=True"
                    )
                continue
            if not is_plain_time and isinstance(time, str) and _TOTAL.fullmatch(time):
                skipped.add("rows of totals", place)
                continue
            if position == self.first == 0 and isinstance(text, str) and _FILE_NAME.fullmatch(text):
                raise ValueError(
                    f"{describe_place(*place)}: column {columns.found['text']!r} holds names of files, such as"
                    f" {text!r}; to read those files, pass their folder to Corpus.from_folder, and this table as table="
                )
            if not isinstance(text, str):
                text = _content(text, columns, place)
            elif text in _DELETED:
                skipped["deleted posts"] += 1
                continue
            elif text == "[No abstract available]":  # as Scopus has it
                text = ""
            elif "<" in text or "&" in text or "\x1b" in text:
                text = without_markup(text)
            if columns.found["time"] == "created_utc":
                with suppress(ValueError, TypeError, OverflowError):  # Reddit's name says what its numbers are
                    time = dt.date(1970, 1, 1) + dt.timedelta(seconds=float(time)) if float(time) > 1e9 else time
            is_given = has_id and not is_missing(cells[2])
            count = _count(cells[first_kept - 1], place) if has_count else 1
            values = dict(zip(kept_names, cells[first_kept:], strict=True)) if kept_names else _NO_COLUMNS
            yield _document((time, text, cells[2] if is_given else position, count, place, values, is_given))
        self.tally["read"]["rows"] += position + 1
        self.tally["guessed"].update(list(columns.guessed))

    def parts(self) -> list[Self]:
        if self._frame is None:
            return super().parts()
        n_rows, n_bytes = max(len(self._frame), 1), self._frame.memory_usage(deep=True).sum() + 1
        step = math.ceil(n_rows * part_size(n_bytes) / n_bytes)
        return [self.part(start, _frame=self._frame.iloc[start : start + step]) for start in range(0, n_rows, step)]

    def conclude(self) -> None:
        announce(self.tally["guessed"])


def announce(guessed: Iterable[tuple[str, Any]]) -> None:
    """Tell the user which columns were read in place of "text" and "year"."""
    for argument, name in guessed:
        warn(printable(f"took the {argument}s from the column {name!r}; name the column with {argument}= to be sure"))


def table_rows(source: Any, columns: Columns, codec: str, skipped: Skipped) -> Rows:
    """Yield the rows of a DataFrame, or of the files that ``source`` names."""
    if hasattr(source, "columns"):
        return frame_rows(source, columns)
    return chain.from_iterable(_file_rows(path, columns, codec, skipped) for path in table_files(source, skipped))


def _content(cell: Any, columns: Columns, place: tuple[str, int]) -> Any:
    if isinstance(cell, Real) and not is_missing(cell):
        return str(cell)  # a spreadsheet turns the text 1984 into a number
    is_list = hasattr(cell, "__len__") and not isinstance(cell, dict | bytes)
    if isinstance(cell, dict) or (is_list and dict in map(type, cell)):
        raise ValueError(
            f"{describe_place(*place)}: column {columns.found['text']!r} holds objects, not text ({cell!r:.80});"
            " a field inside an object has a dotted name, such as text='body.text' or 'parts.0.text'"
        )
    if is_list and len(cell) and isinstance(cell[0], str):
        return [without_markup(item) if isinstance(item, str) and " " in item else item for item in cell]
    return cell


def _count(cell: Any, place: tuple[str, int]) -> Any:
    if isinstance(cell, str) and (grouped := _GROUPED_NUMBER.fullmatch(cell)):
        if grouped[1] in ".," and not grouped[2]:
            raise ValueError(
                f"{describe_place(*place)}: the count {cell!r} is ambiguous, since {grouped[1]!r} could mark thousands"
                " or decimals; write counts with digits only"
            )
        return int(cell.replace(grouped[1], ""))
    if isinstance(cell, str) and _EXPONENT.fullmatch(cell):
        cell = float(cell)
    match = _WHOLE_NUMBER.fullmatch(str(cell))
    return int(match[1]) if match else cell


def _file_rows(path: Source, columns: Columns, codec: str, skipped: Skipped) -> Rows:
    """Yield a file's rows, with the columns that Hive keeps in the names of folders: ``year=1985/part-0.parquet``."""
    steps = [unquote(part).partition("=") for part in path.parts[:-1] if "=" in part]
    partition = {plain_name(key): "" if value == "__HIVE_DEFAULT_PARTITION__" else value for key, _, value in steps}
    given: dict[int, Untyped] = {}
    for at, (argument, name) in enumerate(columns.wanted if partition else ()):
        keys: list[str] = [plain_name(name)]
        if isinstance(name, Guess) and argument == "time":
            keys = sorted(partition.keys() & {"date", "dt"})[:1] or ["year", "month", "day"]
        if keys[0] in partition:
            given[at] = Untyped("-".join(takewhile(bool, map(partition.get, keys, repeat("")))))
            columns.found[argument] = keys[0]
    rest = copy(columns)  # what is found of the rest is noted in both
    rest.wanted = [pair for at, pair in enumerate(columns.wanted) if at not in given]
    rest.names = {argument: name for argument, name in rest.wanted if argument != "keep"}
    rows, places = _READERS[kind_of_table(path, codec)](path, rest, codec, skipped), range(len(columns.wanted))
    for label, number, cells in rows if given else ():
        others = iter(cells or ())
        yield label, number, None if cells is None else [given[at] if at in given else next(others) for at in places]
    yield from rows
