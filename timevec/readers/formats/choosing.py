"""Tells a file's format from how it starts, since a suffix such as ``.txt`` says little, and reads it."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import IO, Any, NamedTuple

from timevec.readers import files
from timevec.readers.formats import conllu, plain, vertical
from timevec.readers.formats.records import NO_LEMMAS, IsATable, NotText, Options, Parts, Record

COLUMNAR = (".parquet", ".pq", ".arrow", ".arrows", ".feather")
TABLES = (*COLUMNAR, ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods")

_HEAD = 1 << 16
NOT_READ = {
    f".{suffix}": kind
    for kind, suffixes in {
        "a PDF": "pdf",
        "a word processor's document": "doc docx odt rtf pages wpd",
        "an e-book": "epub mobi azw3 djvu",
        "a presentation": "ppt pptx odp",
        "an image": "jpg jpeg png gif tif tiff jp2 svg webp bmp ico",
        "sound or video": "mp3 mp4 wav flac ogg mov",
        "an archive of a kind that is not read": "7z rar",
        "a database or saved data": "db sqlite npy npz pkl pickle rds rdata sav dta h5 avro orc bin",
        "a corpus or a model": "corpus model timevec",
        "a program or its settings": "py pyc ipynb r sh pl js css ini cfg toml yaml yml dtd rng xsd xsl odd crc md5",
        "subtitles": "srt vtt",
        "LaTeX": "tex bib",
        "stand-off annotation": "ann",
        "e-mail": "eml msg mbox",
        "a list of references (export CSV or Excel, for from_table)": "ris nbib ciw enw mrc",
    }.items()
    for suffix in suffixes.split()
}
_BY_START = {
    "a PDF": rb"%PDF-",
    "a word processor's document": rb"\{\\rtf",
    "an old Word or Excel file": rb"\xd0\xcf\x11\xe0",
    "a zip archive, or an Office file": rb"PK\x03\x04",
    "compressed, without the suffix that says so": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
    "a database or saved data": rb"SQLite format 3|\x93NUMPY|\x80[\x02-\x05]",
    "a web archive": rb"WARC/\d",
    "a mailbox": rb"From \S+ +\w{3} \w{3} [ \d]\d \d\d:\d\d",
    "a calendar": rb"BEGIN:VCALENDAR",
    "LaTeX": rb"\s*\\documentclass",
    "subtitles": rb"WEBVTT|1\s+\d\d:\d\d:\d\d,\d+ -->",
    "a Praat TextGrid": rb'File type = "ooTextFile',
    "a CHAT transcript": rb"@UTF8|@Begin",
    "a treebank in brackets": rb"\s*\(\s*(?:ROOT\s*)?\([A-Z][A-Z-]*\s+[(<]",
}
_STARTS = re.compile(b"|".join(b"(%s)" % start for start in _BY_START.values()))
_COLUMNAR = (b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")
_JSON = re.compile(r'\s*(?:window\.[\w.]+ *= *)?(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
# A first line of short names, with one for a date, and one for a text or else tabs between many.
_COLUMN_NAMES = re.compile(
    r'(?="?[\w -]{0,30}"?([,;|\t])"?\w[\w -]{0,30}"?(?:\1"?[\w /().-]{0,40}"?)*\n)'
    r'(?=.*(?:^|\1)"?(?:\w+[ _-])?(?:year|date|py)"?(?:\1|\n))(?=.*\b(?:text|body|abstract)\b|(?:.*?\t){4})',
    re.I,
)
_TOKEN_LINE = re.compile(r"\n[^\s<]+\t[^ \t\n]+[\t\n]|\t[^ \t\n]+\t")
_PAGE = re.compile(r"(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S)
_FIRST_TAG = re.compile(r"<([A-Za-z][\w:.-]*)(\s[^<>]*)?>")
_HTML_SUFFIXES, _XML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml"), (".xml", ".tei", ".rss", ".atom", ".nxml")
_VERTICAL_SUFFIXES = (".vrt", ".vert", ".wlp", ".conll")
MARKUP = (*_HTML_SUFFIXES, *_XML_SUFFIXES)
TEXTS = (*MARKUP, *_VERTICAL_SUFFIXES, ".conllu", ".conllup")  # never those of a table


class Text(NamedTuple):
    """A document of a file, whose ``pieces`` must be taken before the next. ``number`` is the file's in a catalogue."""

    record: Record
    pieces: Iterator[Any]
    is_empty: bool
    number: str | None


def read_texts(source: files.Source, options: Options) -> Iterator[Text]:
    """Yield a file's documents; one that is empty if it has none. Raise `NotText` if it is not to be read."""
    parts = read_parts(source, options)
    number, first = next(parts), next(parts, (Record(), ""))
    for record, group in groupby(chain([first], parts), itemgetter(0)):
        piece = next(group)[1]
        yield Text(record, chain([piece], map(itemgetter(1), group)), not piece, number)  # noqa: B031


def read_parts(source: files.Source, options: Options) -> Iterator[Any]:
    """Yield the file's number, once its start has shown that it is text, and then its parts. Any error names it."""
    with files.open_text(source, options.codec) as file:
        try:
            head, parts = _read(file, files.content_suffix(source), options)
            yield plain.catalogue_number(head)
            yield from parts
        except ValueError as error:
            if isinstance(error, NotText | UnicodeError) or str(source) in str(error):
                raise
            raise ValueError(f"{source}: {error}") from error


def kind_of_table(path: files.Source, codec: str) -> str:
    """Return "columnar", "JSON", "Excel" or "delimited"; or refuse a file that is no table."""
    with files.open_bytes(path) as file:
        start, suffix = file.read(4096), files.content_suffix(path)
    head = start.decode(codec, "replace").lstrip()
    if start.startswith(_COLUMNAR) or suffix in COLUMNAR:
        return "columnar"
    if _JSON.match(head) or suffix in (".json", ".jsonl", ".ndjson"):
        return "JSON"
    is_markup = _PAGE.match(head) or head.startswith(("<?xml", "<TEI", "<table"))
    kind = _kind_by_start(start) or (NOT_READ.get(suffix) if b"\0" in start else None)
    if suffix in (".xlsx", ".xlsm", ".ods") or (suffix == ".xls" and kind):
        return "Excel"
    if suffix == ".xls" and is_markup:
        raise ValueError(f"{path} is a web page or XML under a spreadsheet's name; open it and save it as .xlsx or CSV")
    if (is_vertical := suffix in (*_VERTICAL_SUFFIXES, ".conllu")) or is_markup:
        kind = "one token a line" if is_vertical else "markup"
        raise ValueError(f"{path} is {kind}, not a table; read it, or its folder, with Corpus.from_folder")
    if kind:
        raise ValueError(f"{path} is {kind}, which cannot be read as a table")
    return "delimited"


def _kind_by_start(start: bytes) -> str | None:
    match = _STARTS.match(start.removeprefix(codecs.BOM_UTF8))
    return match and list(_BY_START)[(match.lastindex or 1) - 1]


def _read(file: IO[str], suffix: str, options: Options) -> tuple[str, Parts]:
    """Return how a file starts, and its parts."""
    binary: IO[bytes] = file.buffer  # type: ignore[attr-defined]
    start = binary.read(_HEAD)
    if start.startswith(_COLUMNAR) or (suffix in TABLES and suffix != ".tsv"):
        raise IsATable("a table")
    if kind := (suffix != ".js" and NOT_READ.get(suffix)) or _kind_by_start(start):
        raise NotText(kind)
    head = start.decode(options.codec, "replace")
    if b"\r" in start:
        head = io.IncrementalNewlineDecoder(None, translate=True).decode(head, final=True)
    opening = head[:2000].lstrip()
    is_whole = len(start) < min(_HEAD, files.PIECE) and "\ufffd" not in head and "\0" not in head
    binary.seek(0)
    if suffix in (".conllu", ".conllup") or (opening[:1] in "#1" and conllu.START.match(head)):
        return head, conllu.read_conllu(file, options)
    is_vertical = suffix in _VERTICAL_SUFFIXES
    has_tabs = b"\t" in start and _TOKEN_LINE.search(head, 0, 8000 if opening[:1] == "<" else 2000) is not None
    layout = vertical.layout_of(head, is_vertical) if is_vertical or has_tabs else None
    if _JSON.match(opening) or _COLUMN_NAMES.match(opening) or (suffix == ".tsv" and not (layout and layout.lemma)):
        raise IsATable("a table")
    if layout:
        return head, vertical.read_vertical(file, layout, options)
    if suffix == ".js":
        raise NotText(NOT_READ[suffix])
    read = (lambda: [head]) if is_whole else partial(files.pieces_of, file, options.codec)  # to decode only once
    if opening and (suffix in MARKUP or opening[0] == "<"):
        from timevec.readers.formats import web, xml_files

        tag = _FIRST_TAG.match(text := head.lstrip())
        if suffix in _HTML_SUFFIXES or _PAGE.match(text):
            return head, web.read_html(binary, options)
        if suffix in _XML_SUFFIXES or text.startswith(("<?xml", "<!DOCTYPE")) or (tag and tag[1][:3].lower() == "tei"):
            return head, xml_files.read_xml(binary, options)
        # A tag that is not closed so soon may only look like one, unless it has attributes or others follow.
        if tag and (f"</{tag[1]}>" in text or (len(text) > _HEAD // 5 and ("=" in (tag[2] or "") or "</" in text))):
            return head, xml_files.read_tagged(read(), options)
    plain.refuse_exports(head)
    if not options.has_tokenizer:
        vertical.refuse_other_separators(opening)
    if options.layer == "lemma" and opening:
        raise ValueError(NO_LEMMAS)
    return head, plain.read_plain(read, head)
