"""CoNLL-U, with the older CoNLL-X and the named columns of CoNLL-U Plus."""

import re
from collections.abc import Iterable
from itertools import chain

from timevec.readers.formats.fields import is_date
from timevec.readers.formats.records import NO_LEMMAS, Options, Parts, Record, Sentence

START = re.compile(r"# global\.columns|(?:#.*\n|\s*\n)*+1(?:-\d+)?(?:\t[^\t\n]*){9}")


def read_conllu(lines: Iterable[str], options: Options) -> Parts:
    """Yield the sentences. Each ``# newdoc``, and each change of a date in the comments, starts a document."""
    record, names, wants_lemmas = Record(), ["ID", "FORM", "LEMMA", *"_" * 6, "MISC"], options.layer == "lemma"
    comments: dict[str, str] = {}
    rows: list[list[str]] = []
    has_words = has_lemmas = False
    for number, line in enumerate(chain(lines, "\n"), 1):
        if line[0] == "#":
            key, _, value = line[1:].partition("=" if "=" in line else ":")
            comments[key.strip()] = value.strip()
            names = comments.pop("global.columns", "").split() or names
        elif not line.isspace():
            rows.append(line.rstrip("\n").split("\t"))
            if len(rows[-1]) < len(names):
                raise ValueError(
                    f"line {number:,} has {len(rows[-1])} columns, and CoNLL-U has {len(names)} with tabs between"
                )
        elif rows:
            text = comments.pop("text", None)
            comments.pop("sent_id", None)
            if comments:
                record = _record_after(record, comments, options.time, has_words)
            form = names.index("FORM")
            # A range such as 1-2 (French "du") is followed by its words, and an empty node such as 1.1 is no word.
            words = [row for row in rows if row[0].isdigit()] if names[0] == "ID" else rows
            for row in rows if len(words) < len(rows) else ():
                if not row[0][:1].isdigit():
                    raise ValueError(f"the sentence before line {number:,} has {row[0]!r:.40} for the number of a word")
            if wants_lemmas and "LEMMA" in names:
                lemma = names.index("LEMMA")
                has_lemmas = has_lemmas or any(row[lemma] != "_" for row in words)
                tokens = [row[form if row[lemma] == "_" else lemma] for row in words]
            else:
                tokens = [row[form] for row in words]
            written = (row[form] if "SpaceAfter=No" in row[-1] else f"{row[form]} " for row in words)
            yield record, Sentence(text or "".join(written).rstrip(), tokens)
            comments, rows, has_words = {}, [], True
    if wants_lemmas and has_words and not has_lemmas:
        raise ValueError(NO_LEMMAS)


def _record_after(record: Record, comments: dict[str, str], time: str | None, has_words: bool) -> Record:
    fields = {key.removeprefix("newdoc ").removeprefix("meta::"): value for key, value in comments.items()}
    if any(key.startswith("newdoc") for key in comments):
        return Record(fields, is_part=True)
    if not has_words:
        return Record(fields)
    if any(is_date(key, time) and record.fields.get(key) != value for key, value in fields.items()):
        return Record(record.fields | {"id": ""} | fields, is_part=True)
    return record
