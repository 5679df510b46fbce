"""Gives each document of a folder's files its date, its id and its columns."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from timevec.readers.columns import kept_name
from timevec.readers.documents import Document, LongText, Skipped, Untyped, describe_place
from timevec.readers.files import Source, content_suffix
from timevec.readers.formats.choosing import MARKUP, Text, read_texts
from timevec.readers.formats.fields import Disagreement, dates_among, field_named, listed, settled, years_of
from timevec.readers.formats.records import AboutTheCorpus, IsATable, NotText, Options, Record
from timevec.readers.listing import NOT_TEXT
from timevec.readers.metadata import MOST_NAMED, Index, Metadata, NoJoin, Row
from timevec.readers.parts import Reader, deal
from timevec.readers.path_dates import PathDates
from timevec.support.text import printable
from timevec.time.times import is_undated

_OR_SKIP = "leave such files out with skip_undated=True"


@dataclass
class _Tally:
    """What the documents so far have shown."""

    unseen: set[Any]  # the fields to keep that none of them has
    offered: dict[str, None] = field(default_factory=dict)
    has_documents: bool = False
    has_units: bool = False
    disagreeing: list[str] = field(default_factory=list)


@dataclass
class DatedFiles(Reader):
    """Dates and describes the documents of some ``files``, by their paths, with the fields that are ``kept``."""

    files: dict[str, Source]
    options: Options
    paths: PathDates
    skipped: Skipped
    kept: dict[Any, str]
    is_chosen: bool  # whether the user chose these very files

    def __post_init__(self) -> None:
        self.sources, self.tally = list(self.files.values()), _Tally(set(self.kept))
        self._is_mostly_plain = not self.is_chosen and 2 * sum(".txt" in name for name in self.files) > len(self.files)
        self._rows: dict[str, dict[str, Row]] = {}  # by file, and by the id of a text in it or else by ""
        self._time_column: str | None = None

    def join(self, metadata: Metadata, root: Path) -> None:
        """Find each file's row; or each text's, if the rows are not one to a file. That reads the files once more."""
        self.options, self._time_column = replace(self.options, time=None), metadata.time
        self.kept = {name: new_name for name, new_name in self.kept.items() if name not in metadata.keep}
        self.tally = _Tally(set(self.kept), dict.fromkeys(map(str, metadata.header)))
        kind, labels = "file", {name: (name, "") for name in self.files}
        try:
            rows = metadata.join(Index(kind, {name: name for name in self.files}, root))
        except NoJoin as by_file:
            kind, labels = "text", {}
            for name, source in self.files.items():
                with suppress(NotText):
                    ids = (text.record.fields.get("id", "") for text in read_texts(source, self.options))
                    labels |= {f"{name}#{own}" if own else name: (name, own) for own in ids}
            if not (ids_of := {label: own for label, (_, own) in labels.items() if own}):
                raise
            try:
                rows = metadata.join(Index(kind, ids_of))
            except NoJoin as by_id:
                raise ValueError(f"{by_file}; and {by_id}") from None
        for label, row in rows.items():
            self._rows.setdefault(labels[label][0], {})[labels[label][1]] = row
        alone, what = [label for label in labels if label not in rows], f"{kind}s with no row in the table"
        if self._time_column is not None:
            self.files = {name: source for name, source in self.files.items() if name in self._rows}
            for label in alone:
                self.skipped.add(what, (label,), MOST_NAMED)
        elif alone:
            shown = printable("; ".join(alone[:MOST_NAMED])) + "; ..." * (len(alone) > MOST_NAMED)
            warnings.warn(f"{what}, and so no columns: {len(alone):,} ({shown})", stacklevel=2)

    def documents(self) -> Iterator[Document]:
        kept, tally = self.kept, self.tally
        for name, source in self.files.items():
            columns = {kept_name(group): Untyped(text) for group, text in self.paths.columns_in(name).items()}
            given = columns.pop(kept_name("id"), None)
            for position, (record, row, time, content) in enumerate(self._dated_texts(name), 1):
                fields = {"file": name} | record.fields if kept else {}
                values = {key: value for key in kept if (value := field_named(fields, str(key))) is not None}
                tally.has_documents, tally.has_units = True, tally.has_units or record.is_part
                if tally.unseen:
                    tally.unseen -= values.keys()
                    tally.offered |= dict.fromkeys(record.fields)
                own = columns | (row.columns if row else {}) | {kept[key]: Untyped(values[key]) for key in values}
                label = f"{name}#{record.fields.get('id') or position}" if record.is_part else name
                place = (f"{source}, document", position) if record.is_part else (source,)
                yield Document(time, LongText(content), given or label, 1, place, own, bool(given))

    def parts(self) -> list[Self]:
        parts, names = [], list(self.files)
        for where, sources in deal(list(self.files.values())):
            parts.append(part := copy(self))
            part.files, part.sources = dict(zip(names[where], sources, strict=True)), sources
            part._rows = {name: self._rows[name] for name in part.files if name in self._rows}
            part.paths, part.skipped = self.paths.among(part.files), Skipped()
            part.tally = _Tally(set(self.kept))
        return parts

    def absorb(self, tally: _Tally) -> None:
        own = self.tally
        own.unseen &= tally.unseen
        own.offered |= tally.offered
        own.has_documents |= tally.has_documents
        own.has_units |= tally.has_units
        own.disagreeing += tally.disagreeing

    def conclude(self) -> None:
        if self.tally.has_documents and (unseen := sorted(map(str, self.tally.unseen))):
            raise ValueError(
                f"keep={unseen!r} is not among what the files, or their table, say of the texts"
                f" ({', '.join(['file', *self.tally.offered][:30])}); give a table of metadata with table=, or name a"
                " group of pattern="
            )
        if self.tally.has_documents and self.options.unit is not None and not self.tally.has_units:
            raise ValueError(f"no file has an element, or a type of division, called unit={self.options.unit!r}")
        if disagreeing := self.tally.disagreeing:
            warnings.warn(
                f"{len(disagreeing):,} of the files have one date in their header, which was used, and another in"
                f" their path ({printable('; '.join(disagreeing[:3]))}); to date them by path, pass pattern=",
                stacklevel=6,
            )

    def _dated_texts(self, name: str) -> Iterator[tuple[Record, Row | None, Any, Iterator[Any]]]:
        source, rows, is_begun = self.files[name], self._rows.get(name, {}), False
        try:
            for text in read_texts(source, self.options):
                is_begun, row = True, rows.get("") or rows.get(text.record.fields.get("id", ""))
                if self._time_column is not None and row is None:
                    continue  # it was counted when the table was joined
                time = row.time if row and self._time_column else self._time_of(text, name)
                if not is_undated(time):
                    yield text.record, row, time, text.pieces
                else:
                    self._leave_out(text, name, row)
        except AboutTheCorpus:
            self.skipped["files that describe the corpus"] += 1
        except NotText as kind:
            if self.is_chosen or is_begun:
                advice = "read it with Corpus.from_table" if isinstance(kind, IsATable) else "convert it to text or TEI"
                raise ValueError(f"{source} is {kind}, which is not read as a text; {advice}") from None
            self.skipped.add(NOT_TEXT, (f"{name}, {kind}",))
        except ValueError:
            if is_begun or not self.options.skip_undated or rows or self.paths.date_of(name, source, None):
                raise
            self.skipped.add("files with no date in their path that cannot be read", (name,))

    def _time_of(self, text: Text, name: str) -> Any:
        record, time, source = text.record, self.options.time, self.files[name]
        if time is not None and record.dates is None:
            return field_named(record.fields, time)
        dates = record.dates if record.dates is not None else dates_among(record.fields) if record.fields else {}
        if time is None and (self.paths.is_marked(name) or not (dates or record.rivals)):
            return self.paths.date_of(name, source, text.number)
        of_path = None if dates or time else self.paths.date_of(name, source, text.number)
        try:
            own = settled({"": str(of_path)} if of_path else dates, () if time else record.rivals)
        except Disagreement as error:
            if not self.options.skip_undated:
                raise ValueError(f"{source}: {error}") from None
            self.skipped.add("documents whose dates disagree, which count as undated", (name,))
            return None
        with suppress(ValueError):
            if own and not time and not record.is_part and (other := self.paths.date_of(name, source, text.number)):
                (first, last), (other_first, other_last) = years_of(own), years_of(str(other))
                self.tally.disagreeing += [f"{name} says {own}"] * (last < other_first or other_last < first)
        return of_path or own

    def _leave_out(self, text: Text, name: str, row: Row | None) -> None:
        """Count a text that has no date, or refuse it."""
        record, source, time = text.record, self.files[name], self.options.time
        fields = ", ".join(f"{key!r:.40}" for key, value in list(record.fields.items())[:30] if value)
        if text.is_empty:
            self.skipped.add("documents with no words", (source,))
        elif self._is_mostly_plain and content_suffix(source) in MARKUP and not record.is_part:
            self.skipped.add("undated XML and HTML among plain texts", (name,))  # an index, most likely
        elif self.options.skip_undated:
            self.skipped["documents with no date" if record.is_part else "files with no date"] += 1
        elif row and self._time_column:
            where = f"{describe_place(*row.place)}: the time of {name} is missing from column {self._time_column!r}"
            raise ValueError(f"{where}; fill it in, or {_OR_SKIP}")
        elif time is not None or record.dates:
            raise ValueError(
                f"{source} has a text with no date{f' in a field time={time!r}' * bool(time)} (it has"
                f" {fields or 'no fields'}); give a table of metadata with table=, or {_OR_SKIP}"
            )
        else:
            others = [*record.others.items(), *record.rivals]
            editions = f", but others that may be of later editions or of its parts: {listed(others)}" * bool(others)
            raise ValueError(
                f"{source} {self.paths.why_undated(name, text.number)}{editions}; say where the date is with pattern="
                f" or table={f' (or time=, as an XPath or one of {fields})' * bool(fields)}, choose the files to read"
                f" with files=, or {_OR_SKIP}"
            )
