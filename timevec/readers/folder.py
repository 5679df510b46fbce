"""Reads a folder or an archive of texts, dated by their headers, their paths or a table."""

import os
from pathlib import Path
from typing import Any

from timevec.readers.archives import Member
from timevec.readers.columns import columns_to_keep, plain_name
from timevec.readers.dated_files import DatedFiles
from timevec.readers.documents import Skipped
from timevec.readers.files import Source, content_suffix
from timevec.readers.formats.choosing import MARKUP, TABLES, check_kind
from timevec.readers.formats.records import IsATable, NotText, Options
from timevec.readers.listing import NOT_TEXT, Chosen, list_folder
from timevec.readers.metadata import Metadata
from timevec.readers.parts import Reader
from timevec.readers.path_dates import compile_pattern, dated_paths
from timevec.readers.table import Table
from timevec.support.array_file import FilePath


def read_folder(folder: FilePath, files: str | None, pattern: str | None, table: Any, options: Options) -> Reader:
    """Return the reader of the files' documents; or, if they are all tables, of their rows."""
    root, regex, skipped = Path(folder).expanduser(), compile_pattern(pattern), Skipped()
    if not root.exists():
        raise FileNotFoundError(f"there is no folder {folder}; to choose among a folder's files use files=")
    sources = list_folder(root, files, skipped)
    if isinstance(table, str | os.PathLike):
        table = _take_out(Path(table), root, sources)
    if not sources and not skipped:
        raise FileNotFoundError(f"there is no file in {folder}" + ("" if files is None else f" that matches {files!r}"))
    if table is None and (tables := _tables(sources, options, skipped)):
        for name, value in (("pattern", pattern), ("unit", options.unit), ("layer", options.layer != "form" or None)):
            if value is not None:
                raise ValueError(f"{name}= does not apply to {folder}, which holds tables")
        return Table(tables, options, skipped)
    if options.count is not None or (options.id is not None and table is None):
        raise ValueError(f"{'count' if options.count else 'id'}= names a column of a table, and {folder} holds texts")
    groups = set(map(plain_name, regex.groupindex if regex else ()))
    kept = {name: new for name, new in columns_to_keep(options.keep).items() if plain_name(name) not in groups}
    if files is None:
        _take_out_copies(sources, skipped)
    is_chosen = files is not None or root in sources.values()
    metadata = Metadata(table, root, options, kept, skipped) if table is not None and sources else None
    return DatedFiles(dated_paths(sources, regex), options, skipped, kept, is_chosen, metadata)


def _take_out(table: Path, root: Path, sources: dict[str, Source]) -> Any:
    """Take the table of metadata out of the files to read, and return it. It may be in the archive."""
    path = root / table if not table.expanduser().exists() and (root / table).is_file() else table.expanduser()
    for name, source in list(sources.items()):
        if isinstance(source, Member):
            if not path.exists() and f"/{name}".endswith(f"/{path.as_posix()}"):
                return Chosen([sources.pop(name)])
        elif source.name == path.name and source.resolve() == path.resolve():
            del sources[name]
    return path


def _take_out_copies(sources: dict[str, Source], skipped: Skipped) -> None:
    """Take out a.html or a.xml where a.txt is beside it, so that no text is read twice."""
    for name in list(sources):
        stem, _, suffix = name.rpartition(".")
        if f".{suffix}" in MARKUP and f"{stem}.txt" in sources:
            skipped.add("files with a .txt of the same name", (name,))
            del sources[name]


def _tables(sources: dict[str, Source], options: Options, skipped: Skipped) -> Chosen:
    """Return the files if they are tables. Beside texts, a table is more likely a list of them."""
    others = [source for source in sources.values() if content_suffix(source) not in TABLES]
    if options.text is None and skipped[NOT_TEXT] > len(sources):
        return Chosen()
    for source in others or sources.values():
        try:
            check_kind(source, options)
        except IsATable:
            return Chosen(sources.values())
        except NotText:
            continue
        except ValueError:
            pass  # it is raised again when the file is read, if it is
        if options.text is None or not others or len(others) == len(sources) or content_suffix(source) == ".xml":
            return Chosen()
        break
    tables = Chosen(source for source in sources.values() if content_suffix(source) in TABLES)
    for source in others if tables else ():
        skipped.add("files that are not tables", (source,))
    return tables
