"""Reads a folder or an archive of texts, dated by their headers, their paths or a table."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from timevec.readers.columns import columns_to_keep, kept_name, plain_name
from timevec.readers.documents import Document, LongText, Skipped, Untyped, describe_place
from timevec.readers.files import Member, Source, content_suffix
from timevec.readers.formats.choosing import MARKUP, TABLES, Text, read_parts, read_texts
from timevec.readers.formats.fields import dates_among, field_named, listed, settled, years_of
from timevec.readers.formats.records import AboutTheCorpus, IsATable, NotText, Options
from timevec.readers.listing import NOT_TEXT, list_folder
from timevec.readers.metadata import Metadata, Row, Rows
from timevec.readers.parts import Reader
from timevec.readers.path_dates import DatedPath, compile_pattern, dated_paths
from timevec.readers.table import Table
from timevec.support.array_file import FilePath
from timevec.support.cautions import warn
from timevec.support.text import printable
from timevec.time.times import is_undated

_OR_SKIP = "leave such files out with skip_undated=True"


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
        return Table(folder, options, skipped, tables)
    if options.count is not None or (options.id is not None and table is None):
        raise ValueError(f"{'count' if options.count else 'id'}= names a column of a table, and {folder} holds texts")
    groups = set(map(plain_name, regex.groupindex if regex else ()))
    options = replace(options, keep=[name for name in columns_to_keep(options.keep) if plain_name(name) not in groups])
    for name in list(sources) if files is None else ():
        stem, _, suffix = name.rpartition(".")
        if f".{suffix}" in MARKUP and f"{stem}.txt" in sources:  # or else the text would be read twice
            skipped.add("files with a .txt of the same name", (name,))
            del sources[name]
    is_chosen = files is not None or root in sources.values()
    metadata = Metadata(table, root, options, skipped) if table is not None and sources else None
    return DatedFiles(dated_paths(sources, regex), options, skipped, is_chosen, metadata)


def _take_out(table: Path, root: Path, sources: dict[str, Source]) -> Any:
    """Take the table of metadata out of the files to read, and return it. It may be in the archive."""
    path = root / table if not table.expanduser().exists() and (root / table).is_file() else table.expanduser()
    for name, source in list(sources.items()):
        if isinstance(source, Member):
            if not path.exists() and f"/{name}".endswith(f"/{path.as_posix()}"):
                return sources.pop(name)
        elif source.name == path.name and source.resolve() == path.resolve():
            del sources[name]
    return path


def _tables(sources: dict[str, Source], options: Options, skipped: Skipped) -> list[Source]:
    """Return the files if they are tables. Beside texts, a table is more likely a list of them."""
    others = [source for source in sources.values() if content_suffix(source) not in TABLES]
    if options.text is None and skipped[NOT_TEXT] > len(sources):
        return []
    for source in others or sources.values():
        try:
            next(read_parts(source, options))
        except IsATable:
            return list(sources.values())
        except NotText:
            continue
        except ValueError:
            pass  # it is raised again when the file is read, if it is
        if options.text is None or not others or len(others) == len(sources) or content_suffix(source) == ".xml":
            return []
        break
    tables = [source for source in sources.values() if content_suffix(source) in TABLES]
    for source in others if tables else ():
        skipped.add("files that are not tables", (source,))
    return tables


class DatedFiles(Reader):
    """Reads ``files`` of texts. ``is_chosen`` is whether the user chose them."""

    def __init__(
        self, files: dict[DatedPath, Any], options: Options, skipped: Skipped, is_chosen: bool, table: Metadata | None
    ) -> None:
        self._is_mostly_plain = not is_chosen and 2 * sum(".txt" in path.name for path in files) > len(files)
        self._is_chosen, self._time_column, rows = is_chosen, table and table.time, {}
        self._kept = {name: kept_name(name) for name in options.keep if not table or name not in table.keep}
        if table:
            options, rows = replace(options, time=None), table.join({path.name: files[path] for path in files})
        self.notes = [(path, rows.get(path.name, {})) for path in files if path.name in rows or not self._time_column]
        super().__init__([files[path] for path, _ in self.notes], options, skipped)
        self.tally["offered"].update(["file", *map(str, table.header if table else ())])

    def documents(self) -> Iterator[Document]:
        kept, tally = self._kept, self.tally
        for source, (path, rows) in zip(self.sources, self.notes, strict=True):
            columns = {kept_name(group): Untyped(text) for group, text in path.columns().items()}
            given = columns.pop(kept_name("id"), None)
            for position, (text, row, time) in enumerate(self._dated_texts(source, path, rows), 1):
                record, own = text.record, columns | (row.columns if row else {})
                tally["documents"]["parts" if record.is_part else "files"] += 1
                for key, new_name in kept.items():
                    if (value := field_named({"file": path.name} | record.fields, str(key))) is not None:
                        own[new_name], tally["kept"][key] = Untyped(value), 1
                if len(tally["kept"]) < len(kept):
                    tally["offered"].update(list(record.fields))
                label = f"{path.name}#{record.fields.get('id') or position}" if record.is_part else path.name
                place = (f"{source}, document", position) if record.is_part else (source,)
                yield Document(time, LongText(text.pieces), given or label, 1, place, own, bool(given))

    def conclude(self) -> None:
        documents = self.tally["documents"]
        if documents and (unseen := sorted(map(str, self._kept.keys() - self.tally["kept"]))):
            raise ValueError(
                f"keep={unseen!r} is not among what the files, or their table, say of the texts"
                f" ({', '.join(list(self.tally['offered'])[:30])}); give a table of metadata with table=, or name a"
                " group of pattern="
            )
        if documents and self.options.unit is not None and not documents["parts"]:
            raise ValueError(f"no file has an element, or a type of division, called unit={self.options.unit!r}")
        if disagreeing := list(self.tally["disagreeing"]):
            warn(
                f"{len(disagreeing):,} of the files have one date in their header, which was used, and another in"
                f" their path ({printable('; '.join(disagreeing[:3]))}); to date them by path, pass pattern="
            )

    def _dated_texts(self, source: Source, path: DatedPath, rows: Rows) -> Iterator[tuple[Text, Row | None, Any]]:
        is_begun = False
        try:
            for text in read_texts(source, self.options):
                is_begun, row = True, rows.get("") or rows.get(text.record.fields.get("id", ""))
                if self._time_column is not None and row is None:
                    continue  # it was counted when the table was joined
                time = row.time if row and self._time_column else self._time_of(text, source, path)
                if is_undated(time):
                    self._leave_out(text, source, path, row)
                else:
                    yield text, row, time
        except AboutTheCorpus:
            self.skipped["files that describe the corpus"] += 1
        except NotText as kind:
            if self._is_chosen or is_begun:
                advice = "read it with Corpus.from_table" if isinstance(kind, IsATable) else "convert it to text or TEI"
                raise ValueError(f"{source} is {kind}, which is not read as a text; {advice}") from None
            self.skipped.add(NOT_TEXT, (f"{path.name}, {kind}",))
        except ValueError:
            if is_begun or not self.options.skip_undated or rows or path.date(None):
                raise
            self.skipped.add("files with no date in their path that cannot be read", (path.name,))

    def _time_of(self, text: Text, source: Source, path: DatedPath) -> Any:
        record, time = text.record, self.options.time
        if time is not None and record.dates is None:
            return field_named(record.fields, time)
        dates = record.dates if record.dates is not None else dates_among(record.fields) if record.fields else {}
        if time is None and (path.is_marked() or not (dates or record.rivals)):
            return path.date(text.number)
        of_path = None if dates or time else path.date(text.number)
        try:
            own = settled({"": str(of_path)} if of_path else dates, () if time else record.rivals)
        except ValueError as error:
            if not self.options.skip_undated:
                raise ValueError(f"{source}: {error}") from None
            self.skipped.add("documents whose dates disagree, which count as undated", (path.name,))
            return None
        with suppress(ValueError):
            if own and not time and not record.is_part and (other := path.date(text.number)):
                (first, last), (other_first, other_last) = years_of(own), years_of(str(other))
                if last < other_first or other_last < first:
                    self.tally["disagreeing"][f"{path.name} says {own}"] += 1
        return of_path or own

    def _leave_out(self, text: Text, source: Source, path: DatedPath, row: Row | None) -> None:
        """Count a text that has no date, or refuse it."""
        record, time = text.record, self.options.time
        fields = ", ".join(f"{key!r:.40}" for key, value in list(record.fields.items())[:30] if value)
        if text.is_empty:
            self.skipped.add("documents with no words", (source,))
        elif self._is_mostly_plain and content_suffix(source) in MARKUP and not record.is_part:
            self.skipped.add("undated XML and HTML among plain texts", (path.name,))  # an index, most likely
        elif self.options.skip_undated:
            self.skipped["documents with no date" if record.is_part else "files with no date"] += 1
        elif row and self._time_column:
            raise ValueError(
                f"{describe_place(*row.place)}: the time of {path.name} is missing from column {self._time_column!r};"
                f" fill it in, or {_OR_SKIP}"
            )
        elif time is not None or record.dates:
            raise ValueError(
                f"{source} has a text with no date{f' in a field time={time!r}' * bool(time)} (it has"
                f" {fields or 'no fields'}); give a table of metadata with table=, or {_OR_SKIP}"
            )
        else:
            others = [*record.others.items(), *record.rivals]
            editions = f", but others that may be of later editions or of its parts: {listed(others)}" * bool(others)
            raise ValueError(
                f"{source} {path.why_undated(text.number)}{editions}; say where the date is with pattern="
                f" or table={f' (or time=, as an XPath or one of {fields})' * bool(fields)}, choose the files to read"
                f" with files=, or {_OR_SKIP}"
            )
