"""Plain text, less what its publishers wrap it in: Project Gutenberg's licence, and COHA's marks."""

import re
from collections.abc import Callable, Iterable, Iterator

from timevec.readers.formats.records import NotText, Parts, Record
from timevec.readers.formats.stray_markup import without_markup

_START = r"\*{3} ?START OF[^\n*]{0,30}PROJECT GUTENBERG(?:[^*]{0,300}\*{3}|.*)|\*END\* ?THE SMALL PRINT.*"
_END = r"\*{3} ?END OF[^\n*]{0,30}PROJECT GUTENBERG|End of (?:the |this )?Project Gutenberg"
_GUTENBERG_START, _GUTENBERG_END = (re.compile(rf"^[ \t]*(?:{mark})", re.I | re.M) for mark in (_START, _END))
_GUTENBERG = re.compile("P(?i:roject Gutenberg)")
_CREDITS = re.compile(
    r"\s*(?:Produced by|E-?text prepared by|Transcribed from|This e-?\w+ was \w+ by)\b(?:.+\n)+", re.I
)
_BOOK_NUMBER = re.compile(r"\[E-?(?:Book|text) #(\d+)\]|GUTENBERG EBOOK (\d+) \*", re.I)
_FRONT_MATTER = 30_000  # characters; the longest of the old licences has half as many

_COHA_TEXT = re.compile(r"^(?:@@|##)(\d+)\b", re.M)
_COHA_START = re.compile(r"\s*(?:@@\d+|##\d{4,})\s")
_COHA_GAP = re.compile(r"@(?: @)+")
_COHA_MARK = re.compile(r"<[pPh]>|@![A-Z][\w-]*")

# What marks the records of the usual databases: labels at the start, or headings after a cover of any length.
_LABEL = re.compile(
    r"\n[ \t]*(?:(?:PMID|TY  |DP  |PY  )- |(?:PY|YR|%D) \d{4}\s*\n|PT [A-Z]\n[AB]\w |%0 [A-Z]|RT Journal Article"
    r"|WC\s+[\d,]+ words|Publication info: |[\d,]+ words\s+\d\d? \w+ \d{4}\b|EXPORT DATE:|PMID: \d|@\w+\{[^,\n]+,\n"
    r"|Document \d+ of \d+\n)"
)
_HEADING = re.compile(
    r"\n[ \t]*+(?:\d++ of \d+ DOCUMENTS?\b|Document 1 of \d+\n|L(?:ENGTH|ength):\s+[\d,]+ words(?! \w)"
    r"|Client/Matter:\s+-None-)"
)
_DATE_LINE = re.compile(r"\n[ \t]*(?i:(?:load-|publication )?(?:date|year)|datum|published) ?[:=][^\n]{0,30}?(\d{4})\b")
_LOG_LINE = re.compile(  # of a chat or a log
    r"\n\W{0,2}(?:\d\d?[-/.]\d\d?[-/.](?=\d{4}\b|\d\d,? \d\d?:\d\d)|(?=\d{4}-\d\d-\d\d))(\d{4}|\d\d)"
)
_FIRST_RECORD, _TITLE = 3000, 300  # characters


def refuse_exports(head: str) -> None:
    """Refuse many records in one file. They would be one text, dated by the download, with their labels as words."""
    if _LABEL.search("\n" + head[:_FIRST_RECORD]) or _HEADING.search("\n" + head):
        raise NotText("a database's export of records with their own dates (export CSV or Excel, for from_table)")


def catalogue_number(head: str) -> str | None:
    """Return the number that Project Gutenberg or COHA gave the text that starts with ``head``."""
    is_book = _GUTENBERG.search(head, 0, 2000)
    match = _BOOK_NUMBER.search(head, 0, _FRONT_MATTER) if is_book else _COHA_TEXT.search(head, 0, 30)
    return match and match[match.lastindex or 0]


def without_gutenberg(parts: Iterable[tuple[Record, str]]) -> Iterator[tuple[Record, str]]:
    """Yield what lies between Project Gutenberg's START and END lines."""
    is_inside = None
    for record, piece in parts:
        if is_inside is None:
            is_inside = not _GUTENBERG_START.search(piece, 0, _FRONT_MATTER)
        at = 0
        while mark := (_GUTENBERG_END if is_inside else _GUTENBERG_START).search(piece, at):
            if is_inside:
                yield record, piece[at : mark.start()]
            is_inside, at = not is_inside, mark.end()
            if is_inside and (credits := _CREDITS.match(piece, at, at + 1000)):
                at = credits.end()
        if is_inside:
            yield record, piece[at:]


def read_plain(read: Callable[[], Iterable[str]], head: str) -> Parts:
    """Yield a text file as one document. Lines that state dates show if it is many, or is dated by its download."""
    if _COHA_START.match(head) or ("@" in head and "@ @ @ @ @ @ @ @ @ @" in head):
        return _read_coha(read())
    start, is_book = "\n" + head[:_FIRST_RECORD], _GUTENBERG.search(head, 0, 2000)
    is_log = _LOG_LINE.match(start) or (_LOG_LINE.search(start, 0, _TITLE) and len(_LOG_LINE.findall(start)) > 1)
    lines = None if is_book else _LOG_LINE if is_log else _DATE_LINE if _DATE_LINE.search(start) else None
    years = dict.fromkeys(year for piece in read() for year in lines.findall(f"\n{piece}")) if lines else {}
    record = Record(rivals=tuple(("", f"20{year}"[-4:]) for year in years))
    parts = ((record, piece) for piece in read())
    return ((record, without_markup(piece)) for _, piece in (without_gutenberg(parts) if is_book else parts))


def _read_coha(pieces: Iterable[str]) -> Parts:
    """Yield each text of COHA or its kin, which starts with its number. A sentence ends where words are blanked out."""
    record = Record()
    for piece in pieces:
        for position, run in enumerate(_COHA_TEXT.split(piece.replace("\N{NO-BREAK SPACE}", " "))):
            if position % 2:
                record = Record({"id": run}, is_part=bool(record.fields))
            elif run.strip():
                yield record, without_markup(_COHA_MARK.sub("\n\n", _COHA_GAP.sub("…\n\n", run)))
