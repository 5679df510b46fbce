"""Reads CSV and TSV a row at a time. The separator and the header are wherever the wanted column names are."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter

from timevec.readers.columns import HEADER_ROWS, Columns, Rows
from timevec.readers.documents import Skipped, untyped
from timevec.readers.files import Source, open_text, refuse_binary
from timevec.support.cautions import warn
from timevec.support.text import printable

SEPARATORS = ",\t;|"
_DATE = re.compile(r"(?:\d\d?[-/. ]\w+[-/. ]\d\d|\d{4})[-\d/.:+TZ ]*")
_LONGEST_FIELD = 2**25  # characters; the longest novels have a third as many


def read_delimited(path: Source, columns: Columns, codec: str, skipped: Skipped) -> Rows:
    """Yield the rows below the header."""
    csv.field_size_limit(_LONGEST_FIELD)
    seen = []

    def is_header(cells: list[str]) -> bool:
        refuse_binary("".join(cells), codec)
        seen.append(cells)
        return columns.is_header(cells, path)

    with open_text(path, codec) as file:
        if (found := find_row(top := list(islice(file, HEADER_ROWS)), is_header)) is None:
            raise columns.not_found(filter(None, seen), path)
        header_line, separator, header = found
        # If all of a TSV's tabs and line ends are separators, a stray quote cannot swallow rows.
        below, n_tabs = chain(top[header_line:], file), len(header) - 1
        is_plain_tsv = separator == "\t" and all(line.count("\t") == n_tabs or line.isspace() for line in below)
    positions, width = columns.require(header, path), len(header)
    while not header[width - 1].strip():
        width -= 1
    time_at = positions[list(columns.names).index("time")] if "time" in columns.names else None
    label, first, doubted = f"{path}, line", positions[0], False
    wanted = itemgetter(*positions) if len(positions) > 1 else itemgetter(slice(first, first + 1))
    first_kept = len(columns.names) if len(positions) > len(columns.names) else None
    with open_text(path, codec) as file:
        lines = islice(file, header_line, None)
        split = ([_unquoted(cell) for cell in line.removesuffix("\n").split("\t")] for line in lines)
        rows = enumerate(split, 1) if is_plain_tsv else parse_rows(lines, separator, path, header_line)
        for number, row in rows:
            line = header_line + number
            if not ((row and row[0].strip()) or any(map(str.strip, row))) or row == header:
                yield label, line, None
                continue
            if len(row) > width and any(map(str.strip, row[width:])):
                raise ValueError(
                    f"{path}, line {line}: the row has {len(row)} fields and the header {width};"
                    f" a text that holds {separator!r} must be in double quotes"
                )
            if len(row) < width:
                row += [""] * (width - len(row))
            if "\n" in row[first] and time_at is not None and not doubted:
                doubted = _doubt_quotes(row[:width], separator, time_at - width * (time_at > first), path, line)
            yield label, line, wanted(row) if first_kept is None else untyped(wanted(row), first_kept)


def find_row(
    lines: Iterable[str], fits: Callable[[list[str]], bool], separators: str = SEPARATORS
) -> tuple[int, str, list[str]] | None:
    """Return the first of ``lines`` that ``fits`` when it is split: its number, the separator and its cells."""
    lines = [line[:100_000] for line in lines]
    for number, line in enumerate(lines, 1):
        for separator in separators:
            if line.count('"') % 2:  # a quoted name may hold line breaks; the number is then that of the last line
                reader = csv.reader(lines[number - 1 : number + 20], delimiter=separator, strict=True)
                with suppress(csv.Error):
                    if fits(cells := next(reader)):
                        return number + reader.line_num - 1, separator, cells
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if fits(cells):
                return number, separator, cells
    return None


def parse_rows(
    lines: Iterable[str], separator: str, path: Source, lines_before: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row, with the number among ``lines`` of the one that it starts on."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise ValueError(f"{path}, line {lines_before + number}: {error}; close its quote, or divide it") from error
        raise ValueError(
            f"{path}, line {lines_before + number}: a field opens with a double quote and does not end with one"
            f' ({error}); the file is cut short, or quotes inside a text need doubling ("")'
        ) from error


def _doubt_quotes(row: list[str], separator: str, time_at: int, path: Source, line: int) -> bool:
    """Object to a quoted text whose every line looks like a row: two stray quotes have swallowed those between."""
    n_lines = 0
    for text in reversed(separator.join(row).split("\n")):  # the first line is a row's start in any case
        has_width = text.count(separator) == len(row) - 1
        if text and not (has_width and _DATE.fullmatch(text.split(separator)[time_at].strip())):
            return False
        n_lines += bool(text)
    message = (
        f"{path}, line {line}: a double quote opens a text that runs over {n_lines} lines, each of which looks like a"
        ' row of its own; if they are rows, double the quotes inside their texts ("") and put each text in quotes'
    )
    if n_lines > 2:
        raise ValueError(f"{message}; if not, read the file with pandas and pass the DataFrame")
    if n_lines == 2:  # a text may well have one line that starts "1850, ..."
        warn(printable(message))
    return n_lines == 2


def _unquoted(cell: str) -> str:
    cell = cell.lstrip(" ")
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell
