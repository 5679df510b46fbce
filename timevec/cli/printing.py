"""All that commands put out: results for people, as JSON, CSV or a figure, and notes on standard error."""

import json
import shutil
import sys
import textwrap
import unicodedata
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from timevec.support import saving
from timevec.support.text import csv_cell, printable

if TYPE_CHECKING:
    import pandas as pd

_SPARE = ("p_value", "count_", "placebo_", "range", "interval")  # the columns that a narrow terminal loses, in order


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Return the rows of ``table``, index included, with None for what is missing."""
    table = table.reset_index().astype(object)
    return table.where(table.notna(), None).to_dict("records")


def print_json(value: Any) -> None:
    """Print ``value``; periods and dates become strings."""
    print(json.dumps(value, indent=2, default=str))


def print_table(table: "pd.DataFrame", as_json: bool = False) -> None:
    """Print ``table`` with its index, numbers to the right and text to the left."""
    if as_json:
        print_json(records(table))
    else:
        print(*_lines(table), sep="\n")


def print_ranking(table: "pd.DataFrame", as_json: bool = False) -> None:
    """Print rows of ``most_changed`` or ``compare``; for people, without empty columns and within the terminal."""
    if as_json or table.empty:
        print_table(table if as_json else table.iloc[:, :1], as_json)
        return
    table = table.dropna(axis=1, how="all")
    for name, joined in {"change": "interval", "difference": "interval", "when": "range"}.items():
        if f"{name}_low" in table:
            low, high = (table.pop(f"{name}_{end}").astype(object) for end in ("low", "high"))
            form = "{}..{}" if name == "when" else "{:.2f}-{:.2f}"
            ends = low.combine(high, form.format).where(low.notna())
            table.insert(list(table).index(name) + 1, joined, ends)
    texts = table.loc[:, table.columns.str.startswith(("contexts_", "evidence"))]
    table = table.drop(columns=texts.columns)
    for prefix in _SPARE:
        if max(map(_width, _lines(table))) > _terminal_width():
            table = table.loc[:, ~table.columns.str.startswith(prefix)]
    header, *lines = _lines(table)
    print(header)
    for line, (_, own) in zip(lines, texts.iterrows(), strict=True):
        print(line)
        if said := [f"{str(name).removeprefix('contexts_')}: {text}" for name, text in own.dropna().items() if text]:
            print_text("; ".join(said), indent=4)


def csv_of(table: "pd.DataFrame") -> str:
    """Return ``table``, index included, as CSV in which no cell runs as a formula."""
    return table.reset_index().rename(columns=csv_cell).map(csv_cell).to_csv(index=False, lineterminator="\r\n")


def write_csv(table: "pd.DataFrame", path: str | None) -> None:
    """Write `csv_of` a table in UTF-8: to a file, with the mark by which Excel knows that, or to standard output."""
    if path is not None:
        with saving.replacing(path) as file:
            file.write(csv_of(table).encode("utf-8-sig"))
    elif sys.stdout.isatty():
        print(*map(printable, csv_of(table).removesuffix("\r\n").split("\r\n")), sep="\n")
    else:
        sys.stdout.buffer.write(csv_of(table).encode())


def save_figure(draw: Callable[[], object], path: str) -> None:
    """Call ``draw`` with no window, and save its figure in the format that ``path`` names."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    draw()
    pyplot.close(figure := pyplot.gcf())
    with saving.replacing(path) as file:
        figure.savefig(file, dpi=200, format=Path(path).suffix[1:] or "png")


def show(table: "pd.DataFrame", shown: "pd.DataFrame", plot: Callable[[], object], arguments: Namespace) -> None:
    """Write ``table`` to the file that was asked for, or else print the part that is ``shown``; and ``plot`` it."""
    if arguments.output is not None:
        write_csv(table, arguments.output)
    if arguments.output is None or arguments.json:
        (print_ranking if "verdict" in shown else print_table)(shown, arguments.json)
    if arguments.plot is not None:
        save_figure(plot, arguments.plot)


def tell(message: object) -> None:
    """Print one line that is no part of the result."""
    print(printable(message), file=sys.stderr)


def print_facts(facts: dict[str, str]) -> None:
    """Print each fact beside its name."""
    for name, fact in facts.items():
        print(f"{name:<{max(map(len, facts))}}  {printable(fact)}")


def print_text(text: str, indent: int = 0) -> None:
    """Print a paragraph, wrapped to the terminal."""
    lines = textwrap.wrap(printable(text), _terminal_width() - indent, break_on_hyphens=False)
    print("\n".join(" " * indent + line for line in lines))


def _terminal_width() -> int:
    return max(shutil.get_terminal_size((120, 0)).columns, 40)


def _lines(table: "pd.DataFrame") -> list[str]:
    columns = []
    for name, values in table.reset_index().items():
        cells = [printable(name), *(_cell(name, value) for value in values.astype(object).where(values.notna(), "-"))]
        widest = max(map(_width, cells))
        padded = [(cell, " " * (widest - _width(cell))) for cell in cells]
        is_number = values.dtype.kind in "biuf"
        columns.append([padding + cell if is_number else cell + padding for cell, padding in padded])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _cell(column: Any, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2g}" if column in ("q_value", "p_value") or 0 < abs(value) < 0.001 else f"{value:.3f}"
    return printable(value)


def _width(text: str) -> int:
    letters = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)
