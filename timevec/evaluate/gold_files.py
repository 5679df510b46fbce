"""Readers of gold standards: ratings of change, and temporal analogies."""

import math
import re
from itertools import dropwhile, permutations
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from timevec.readers.delimited import SEPARATORS, find_row, parse_rows
from timevec.support import saving
from timevec.support.array_file import FilePath
from timevec.time.times import parse_time

MAX_ANALOGIES = 2_000_000

_WORD_COLUMNS = ("word", "lemma", "target")
_RATING_COLUMNS = ("average", "change_graded", "rating", "score", "mean", "change")
_TIME_COLUMNS = ("year", "date", "time", "period")
_MOST_TITLE_ROWS = 20
_DATED_WORD = re.compile(r"(.+)-(\d{1,4})")


class _Row(NamedTuple):
    place: str
    cells: list[str]

    def refused(self, problem: str) -> ValueError:
        return ValueError(f"{self.place}: {problem}")

    def padded(self, width: int) -> list[str]:
        if len(self.cells) > width:
            raise self.refused(f"expected {width} fields, got {len(self.cells)}: {self.cells!r:.80}")
        return self.cells + [""] * (width - len(self.cells))


def read_ratings(path: FilePath, column: str | None = None) -> pd.Series:
    """Read human ratings of change.

    Parameters
    ----------
    path : path
        Lines of a word and a number, as in SemEval-2020's ``graded.txt`` and ``binary.txt``; or a table with a header,
        as Gulordava and Baroni's (``word``, ``average``) or DWUG's (``lemma``, ``change_graded``).
    column : str, optional
        The column with the ratings, if it has another name.

    Returns
    -------
    Series by word
    """
    wanted = _RATING_COLUMNS if column is None else (column.lower(),)
    header, rows = _read_table(path, (*_WORD_COLUMNS, *wanted))
    if header is None and column is not None:
        raise ValueError(f"{path} has no header with a column called {column!r}")
    names = ["word", "rating"] if header is None else [cell.lower() for cell in header.cells]
    word_at = next((names.index(name) for name in _WORD_COLUMNS if name in names), 0)
    rating_at = next((names.index(name) for name in wanted if name in names), None)
    if header is not None and rating_at is None and (column is not None or len(names) != 2):
        raise header.refused(f"no column is called {' or '.join(wanted)}; choose one of {header.cells} with column=")
    rating_at = 1 - word_at if rating_at is None else rating_at

    ratings: dict[str, float] = {}
    for row in rows:
        cells = row.padded(len(names))
        word, rating = cells[word_at], _number(cells[rating_at])
        if not word or not math.isfinite(rating):
            raise row.refused(f"expected a word and a number, got {word!r:.60} and {cells[rating_at]!r:.60}")
        if word in ratings:
            raise row.refused(f"{word!r} is rated a second time")
        is_total = row is rows[-1] and word.lower() in ("total", "sum") and math.isclose(rating, sum(ratings.values()))
        if not is_total:
            ratings[word] = rating
    if not ratings:
        raise ValueError(f"{path} has no ratings")
    return pd.Series(ratings, name="rating").rename_axis("word")


def read_analogies(path: FilePath) -> pd.DataFrame:
    """Read temporal analogies.

    Parameters
    ----------
    path : path
        Either a table with a ``year`` column and one column for each role, whose cells name who held the role (every
        ordered pair of filled cells in a column is a question); or lines such as ``reagan-1987,clinton-1997``.

    Returns
    -------
    DataFrame
        ``role``, ``word``, ``source``, ``answer``, ``target``: ``word`` is at ``source`` what ``answer`` is at
        ``target``. Lines of pairs all have the role "all".
    """
    header, rows = _read_table(path, _TIME_COLUMNS)
    questions = [_pair(row) for row in rows] if header is None else _questions_of_table(header, rows)
    if not questions:
        raise ValueError(f"{path} has no analogies")
    return pd.DataFrame(questions, columns=["role", "word", "source", "answer", "target"])


def _pair(row: _Row) -> tuple:
    first, second = (_DATED_WORD.fullmatch(cell) for cell in [*row.cells, ""][:2])
    if not first or not second or len(row.cells) > 2:
        raise row.refused(f"expected word-year,word-year or a header with a year column, got {row.cells!r:.80}")
    return "all", first[1], int(first[2]), second[1], int(second[2])


def _questions_of_table(header: _Row, rows: list[_Row]) -> list[tuple]:
    time_at = next(at for at, name in enumerate(header.cells) if name.lower() in _TIME_COLUMNS)
    table: dict[int | str, list[str]] = {}
    for row in rows:
        cells = row.padded(len(header.cells))
        try:
            parse_time(cells[time_at])
        except ValueError:
            raise row.refused(f"expected a year or a date, got {cells[time_at]!r:.60}") from None
        time = int(number) if (number := _number(cells[time_at])).is_integer() else cells[time_at]
        if time in table:
            raise row.refused(f"{time} has a second row")
        table[time] = cells
    # A column without a name is a row number, as pandas writes it.
    roles = [(at, role) for at, role in enumerate(header.cells) if role and at != time_at]
    holders = [(role, [(cells[at], time) for time, cells in table.items() if cells[at]]) for at, role in roles]
    if sum(len(held) * (len(held) - 1) for _, held in holders) > MAX_ANALOGIES:
        raise header.refused(f"the table makes more than {MAX_ANALOGIES:,} questions, the limit; keep fewer rows")
    return [(role, *first, *second) for role, held in holders for first, second in permutations(held, 2)]


def _read_table(path: FilePath, names: tuple[str, ...]) -> tuple[_Row | None, list[_Row]]:
    """Return the header, if there is one with one of ``names``, and the rows below it that are not empty."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    saving.protect(path, "gold standard")
    # With no header, the separator is sought from the end, away from any title. A comma may be a decimal one.
    found = (
        find_row(lines[:_MOST_TITLE_ROWS], lambda cells: _is_header(_trimmed(cells), names))
        or find_row(reversed(lines), lambda cells: _is_entry(_trimmed(cells)), "\t;| ,")
        or find_row(lines, lambda cells: len(cells) > 1, SEPARATORS + " ")
    )
    rows = [
        _Row(f"{path}, line {number}", cells)
        for number, raw in parse_rows(lines, found[1] if found else " ", Path(path), 0)
        if (cells := _trimmed(raw)) and not (cells[0].startswith("# ") or cells[0] == "#")
    ]
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _is_header(row.cells, names):
            return row, rows[position + 1 :]
        if _is_entry(row.cells) and row.cells[0].isidentifier():
            break
    return None, list(dropwhile(lambda row: len(row.cells) == 1 and " " in row.cells[0], rows))  # less the titles


def _trimmed(raw: list[str]) -> list[str]:
    return list(dropwhile(lambda cell: not cell, map(str.strip, reversed(raw))))[::-1]


def _is_header(cells: list[str], names: tuple[str, ...]) -> bool:
    # SemEval's words include "word", so a row that ends in a number is never a header.
    return len(cells) > 1 and math.isnan(_number(cells[-1])) and any(cell.lower() in names for cell in cells)


def _is_entry(cells: list[str]) -> bool:
    """Tell whether a row is a word and its rating, or two dated words."""
    is_pair = len(cells) == 2 and not cells[0].endswith(",")
    return is_pair and (not math.isnan(_number(cells[1])) or all(map(_DATED_WORD.fullmatch, cells)))


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
