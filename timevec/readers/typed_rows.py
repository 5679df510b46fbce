"""Reads the tables whose cells have types: those in memory, Parquet, Arrow and spreadsheets."""

import io
import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

from timevec.readers.columns import HEADER_ROWS, Columns, Rows, getter
from timevec.readers.documents import Skipped, untyped
from timevec.readers.files import COMPRESSED, Member, Source, check_packing, content_suffix, open_bytes
from timevec.readers.json_rows import fields_of

_ROWS_AT_ONCE = 1000


def as_frame(table: Any) -> Any:
    """Return a table that is in memory as a DataFrame; anything else, such as paths, as it is or as a list."""
    if isinstance(table, str | bytes | os.PathLike | Member):
        return table
    import pandas as pd

    if isinstance(table, Mapping) and table and all(hasattr(split, "column_names") for split in table.values()):
        return pd.concat(map(as_frame, table.values()), ignore_index=True)  # a Hugging Face dataset in splits
    if hasattr(type(table), "to_pandas") and hasattr(table, "__len__"):
        return table.to_pandas()
    if isinstance(table, Mapping):
        return pd.DataFrame(table)
    if isinstance(table, pd.DataFrame) or not isinstance(table, Iterable):
        return table
    items = list(table)
    return pd.DataFrame(items, dtype=object) if items and isinstance(items[0], Mapping) else items


def frame_rows(frame: Any, columns: Columns, first: int = 0) -> Rows:
    """Yield the rows of a DataFrame, whose named index is a column too. They are numbered from ``first``."""
    names = [*frame.columns, *(name for name in frame.index.names if name is not None and name not in frame.columns)]
    header, places = list(names), [(at, list[str]()) for at in range(len(names))]
    nested = [{str(name): cell} for name, column in frame[:HEADER_ROWS].items() for cell in column]
    for name, (outer, *steps) in columns.with_paths(fields_of(nested)).items():
        if steps:
            header.append(name)
            places.append((list(map(str, names)).index(outer), steps))
    wanted = [
        ((frame.iloc[:, at] if at < frame.shape[1] else frame.index.get_level_values(names[at])).array, steps)
        for at, steps in map(places.__getitem__, columns.require(header, "the table"))
    ]
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        chunk = [_within(cells[rows].astype(object).tolist(), steps) for cells, steps in wanted]
        for number, cells in enumerate(zip(*chunk, strict=True), first + start):
            yield "the table's row at position", number, cells


def _within(cells: list[Any], steps: Sequence[str]) -> Iterable[Any]:
    return map(getter(tuple(steps)), cells) if steps else cells


def columnar_rows(path: Source, columns: Columns, codec: str, skipped: Skipped) -> Rows:
    """Yield the rows of Parquet or Arrow a batch at a time. The fields of a struct have dotted names."""
    label, number = f"{path}, row", 0
    with _opened(path, "parquet") as file:
        import pyarrow.parquet

        try:
            start, size, _ = file.read(4), file.seek(0, 2), file.seek(0)
            if is_parquet := start not in (b"ARRO", b"\xff\xff\xff\xff"):
                # Spark's INT96 timestamps wrap round outside 1677-2262 if they are read as nanoseconds.
                table = pyarrow.parquet.ParquetFile(
                    file, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="ms"
                )
            else:
                table = pyarrow.ipc.open_file(file) if start == b"ARRO" else pyarrow.ipc.open_stream(file)
            schema = table.schema_arrow if is_parquet else table.schema
            header = columns.with_paths((name,) for name in _flat(schema.empty_table()).column_names)
            wanted = [list(header.values())[at] for at in columns.require(list(header), path)]
            if is_parquet:
                groups = map(table.metadata.row_group, range(table.num_row_groups))
                check_packing(path, size, sum(group.total_byte_size for group in groups))
                table = table.iter_batches(_ROWS_AT_ONCE, columns=list({name for name, *_ in wanted}))
            for batch in map(table.get_batch, range(table.num_record_batches)) if start == b"ARRO" else table:
                check_packing(path, size, batch.get_total_buffer_size())  # a value may be stored once for many rows
                flat = _flat(pyarrow.Table.from_batches([batch]))
                for cells in zip(*(_within(_cells(flat, name), steps) for name, *steps in wanted), strict=True):
                    yield label, (number := number + 1), cells
        except pyarrow.ArrowException as error:
            raise ValueError(f"{path} is not a Parquet file or Arrow, or is cut short or damaged ({error})") from error


def _flat(table: Any) -> Any:
    while (flatter := table.flatten()).column_names != table.column_names:
        table = flatter
    return table


def _cells(table: Any, name: str) -> list[Any]:
    """Return a column's values. A ``pandas.Period`` is stored as a count from 1970, which must not pass for a year."""
    field, cells = table.field(name), table[name].to_pylist()
    stored, frequency = field.metadata or {}, getattr(field.type, "freq", None)
    if stored.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(stored[b"ARROW:extension:metadata"])["freq"]
    if frequency is None:
        return cells
    import pandas as pd

    return [pd.Period(ordinal=cell, freq=frequency) if isinstance(cell, int) else cell for cell in cells]


def excel_rows(path: Source, columns: Columns, codec: str, skipped: Skipped) -> Rows:
    """Yield the rows of every sheet that has the columns."""
    import pandas as pd

    with _opened(path, "excel") as file:
        is_old = file.read(4) == b"\xd0\xcf\x11\xe0"
        engine = "xlrd" if is_old else "odf" if content_suffix(path) == ".ods" else "openpyxl"
        for entry in zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else ():
            check_packing(path, entry.compress_size, entry.file_size)
        file.seek(0)
        try:
            sheets = pd.read_excel(file, sheet_name=None, engine=engine, header=None, dtype=object, na_filter=False)
        except ImportError:
            if engine == "openpyxl":
                raise
            kind, library = ("Excel's old .xls", "xlrd") if engine == "xlrd" else ("OpenDocument", "odfpy")
            raise ValueError(f"{path} is in {kind} format; save it as .xlsx or CSV, or pip install {library}") from None
        except (ValueError, KeyError, SyntaxError, zipfile.BadZipFile) as error:
            raise ValueError(f"{path} is not a spreadsheet, or is cut short or damaged ({error})") from error
    tops = {name: sheet[:HEADER_ROWS].to_numpy().tolist() for name, sheet in sheets.items() if len(sheet)}
    headers = {name: [at for at, row in enumerate(top) if columns.is_header(row, path)] for name, top in tops.items()}
    if not any(headers.values()):
        raise columns.not_found([row for top in tops.values() for row in top], path)
    for name, found in headers.items():
        label = f"{path}, sheet {name!r}"
        if not found:
            skipped.add("sheets without the columns", (label,))
            continue
        positions = columns.require(tops[name][found[0]], label)
        for number, row in enumerate(sheets[name][found[0] + 1 :].to_numpy().tolist(), found[0] + 2):
            cells = untyped([row[position] for position in positions], len(columns.names))
            yield f"{label}, row", number, cells if any(str(cell).strip() for cell in row) else None


@contextmanager
def _opened(path: Source, extra: str) -> Iterator[IO[bytes]]:
    """Open a file so that it can be read in any order, by the library that an ``extra`` installs."""
    try:
        with open_bytes(path) as file:
            yield io.BytesIO(file.read()) if isinstance(path, Member) or path.suffix.lower() in COMPRESSED else file
    except ImportError as error:
        raise ImportError(f"reading {path} needs timeword2vec's '{extra}' extra: {error}") from error
