"""One token a line: VRT as Korp, CWB and Sketch Engine have it, and the files of TreeTagger and COHA."""

import html
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from timevec.readers.formats.fields import is_date
from timevec.readers.formats.records import NO_LEMMAS, NotText, Options, Parts, Record, Sentence
from timevec.readers.formats.stray_markup import without_markup

_STRUCTURE = re.compile(r"<(/?)([\w:.-]+)([^\t]*?)(/?)>\s*")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_DECLARED = re.compile(r"<!-- *(?:#vrt positional-attributes|Positional attributes):(.*?)-->")
_TEXT_ID = re.compile(r"(?:@@|##)\d+")
_WITHOUT_TABS = re.compile(r"(\w\w)\w*([,;| ])(?:\1\w*\2[A-Za-z][\w$]*|[\w$]+\2\1\w*)", re.I)
_WITH_TAGS = re.compile(r"\S+(?: \S+)? (?:-?[A-Z][A-Z\d$-]{1,7}|[^\w\s]+)(?: \S+){0,3}")
_SLASH_TAG = re.compile(r"\S+/(?:[A-Za-z][\w$*+-]{0,9}|[.,:'`()-]+)")
_NOT_TABS = "one token a line, with quotes or another separator in place of plain tabs"
_MOST_TITLE_LINES = 5
_DOCUMENTS = ("text", "doc", "document", "article", "file", "corpus")
_BLOCKS = ("s", "sentence", "p", "paragraph", "u", "head", "div", "lg", "sp", "item")
_FORM_NAMES, _LEMMA_NAMES = ("word", "form", "token", "wordform"), ("lemma", "baseform", "lempos")
_GAPS = frozenset(["@", "<p>", "<P>", "<h>", "<eos>"])  # COHA blanks out ten tokens in every two hundred
_NO_LEMMA = frozenset(["", "_", "|", "<unknown>", "@card@", "@ord@", "--"])
_STOPS = frozenset([".", "!", "?", "。", "।", "...", "…"])


class Layout(NamedTuple):
    """Which columns hold the form, the lemma and the number of the text; and the line that names them, if any."""

    form: int
    lemma: int | None
    text_id: int | None = None
    header: str | None = None
    marks_sentences: bool = False


def layout_of(head: str, is_named_so: bool) -> Layout | None:
    """Return the layout of a file that starts with ``head``; None if it does not have one token a line."""
    lines = head.split("\n")[:2000]
    marks_sentences = re.search(r"^<(s|sentence)[ >]", head, re.M) is not None
    rows = [line.split("\t") for line in lines[: -1 if len(lines) == 2000 else None] if _is_token(line)]
    declared = _DECLARED.search(head)
    names = [name.strip("/ ").lower() for name in (declared[1].split() if declared else rows[0] if rows else [])]
    form, lemma = (next((names.index(n) for n in wanted if n in names), None) for wanted in (_FORM_NAMES, _LEMMA_NAMES))
    if declared or (form is not None and lemma is not None and form != lemma and len(set(names)) == len(names)):
        return Layout(form or 0, lemma, None, None if declared else "\t".join(rows[0]), marks_sentences)
    n_titles = next((at for at, row in enumerate(rows[:_MOST_TITLE_LINES]) if len(row) > 1), 0)
    wide = [row for row in rows if len(row) > 1 and row[0] and " " not in "".join(row[:3]).strip()]
    if len(wide) < max(0.8 * (len(rows) - n_titles), 2):
        if is_named_so and 2 * sum(" " in row[0].strip() for row in rows) > len(rows):
            raise NotText(_NOT_TABS)
        return Layout(0, None, marks_sentences=marks_sentences) if is_named_so else None
    columns = list(zip(*(row for row in wide if len(row) >= len(wide[len(wide) // 2])), strict=False))
    wordy = [i for i, column in enumerate(columns) if not all(map(str.isdigit, column))]
    if len(wordy) < 2 and not is_named_so:
        return None
    form, lemma = _form_and_lemma(columns, wordy or [0])
    has_tags = all(cell.isascii() and len(cell) < 40 for cell in columns[wordy[-1] if wordy else 0])
    if lemma is None and not has_tags and not is_named_so:
        return None  # such as a speaker, and then a sentence in a script without spaces
    if all(cell[:1] == '"' for cell in columns[form]):
        raise NotText(_NOT_TABS)
    has_text_id = form > 0 and columns[0][0] == columns[0][1]
    return Layout(form, lemma, 0 if has_text_id else None, None, marks_sentences)


def _form_and_lemma(columns: list[tuple[str, ...]], wordy: list[int]) -> tuple[int, int | None]:
    """The lemma comes second in COHA and third in TreeTagger. It starts like the form, and varies less."""
    variety = {i: (len(set(columns[i])), sum(cell[:1].isupper() for cell in columns[i])) for i in wordy}
    for first in wordy:
        starts = [(at, cell[:2].lower()) for at, cell in enumerate(columns[first]) if cell.isalpha()]
        alike = [
            i
            for i in wordy
            if 2 * sum(columns[i][at].lstrip("|")[:2].lower() == start for at, start in starts) > len(starts)
        ]
        if len(alike) > 1 and max(variety[i][0] for i in alike) >= variety[wordy[0]][0]:
            form = max(alike, key=lambda i: (variety[i], -i))
            return form, min(set(alike) - {form}, key=lambda i: (variety[i][0], -i))
    return wordy[0], None


def refuse_other_separators(opening: str) -> None:
    """Refuse words with lemmas or tags that have no tabs between them, rather than take each tag for a word."""
    tokens = opening[:500].split() if opening.count("/", 0, 500) > 4 else []
    if len(tokens) > 4 and sum(_SLASH_TAG.fullmatch(token) is not None for token in tokens) > 0.8 * len(tokens):
        raise NotText("text with a tag after each word (word/TAG), which needs a tokenizer= that knows them")
    if opening.find("\n") >= 40 or opening.count("\n") <= max(len(opening) // 40, 4):
        return
    lines = list(filter(None, opening.split("\n")[:-1]))
    is_regular = len({line.count(" ") for line in lines}) == 1 and not all(map(str.isupper, lines))
    is_tagged = is_regular and len(set(lines)) > 4 and all(map(_WITH_TAGS.fullmatch, lines))
    if is_tagged or 3 * sum(_WITHOUT_TABS.fullmatch(line) is not None for line in lines) > opening.count("\n"):
        raise NotText(_NOT_TABS)


def _is_token(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("<!", "<?")) and not _STRUCTURE.fullmatch(line)


def read_vertical(lines: Iterable[str], layout: Layout, options: Options) -> Parts:
    """Yield the sentences. A text's attributes, and those of the structures around it, are its fields."""
    if options.layer == "lemma" and layout.lemma is None:
        raise ValueError(NO_LEMMAS)
    form_at, lemma_at = layout.form, layout.lemma if options.layer == "lemma" else None
    stops = frozenset() if layout.marks_sentences else _STOPS
    following, text_id, is_top, opened = Record(), None, True, dict[str, dict[str, str]]()
    forms: list[str] = []
    lemmas: list[str] = []
    for line in chain(lines, ["</s>"]):
        record, cells = following, line.rstrip("\n").split("\t", max(form_at, lemma_at or 0) + 1)
        form = cells[form_at] if form_at < len(cells) else ""
        if line[0] == "<" and len(cells) == 1 and not _is_token(line):
            if (tag := _STRUCTURE.fullmatch(line)) is None or tag[4]:
                continue
            if (following := _record_after(tag, opened, options) or record) is record and tag[2].lower() not in _BLOCKS:
                continue
        elif text_id is not None and line.isspace():
            continue  # files with numbered texts do not mark sentences so
        elif not form or form.isspace() or form in _GAPS or (layout.header and line.rstrip("\n") == layout.header):
            pass
        elif form[0] in "@#" and _TEXT_ID.fullmatch(form):
            following, text_id = Record({"id": form[2:]}, is_part=text_id is not None), form[2:]
        elif (is_top or form[0] in "#`") and layout.lemma is not None and line.strip() == form.strip():
            continue  # a title or a comment
        else:
            is_top = False
            if layout.text_id is not None and cells[0] != text_id:
                if forms:
                    yield record, Sentence(" ".join(forms), forms if lemma_at is None else lemmas)
                record = following = Record({"id": cells[0]}, is_part=text_id is not None)
                forms, lemmas, text_id = [], [], cells[0]
            forms.append(form if form.isalpha() else _cleaned(form))
            if lemma_at is not None:
                lemmas.append(_lemma(cells[lemma_at] if lemma_at < len(cells) else "", forms[-1]))
            if form not in stops:
                continue
        if forms:
            yield record, Sentence(" ".join(forms), forms if lemma_at is None else lemmas)
            forms, lemmas = [], []


def _lemma(cell: str, form: str) -> str:
    if cell in _NO_LEMMA or "\0" in cell:
        return form
    if cell[0] == "|":  # a set of candidates
        cell = cell.split("|")[1]
    return cell if cell.isalpha() else _cleaned(cell)


def _cleaned(cell: str) -> str:
    return without_markup(cell).replace("\0", "")


def _record_after(tag: re.Match[str], opened: dict[str, dict[str, str]], options: Options) -> Record | None:
    """Follow the structures that are ``opened``, and return a new record if a document starts or ends."""
    name = tag[2].lower()
    fields = {key: html.unescape("".join(values)) for key, *values in _ATTRIBUTE.findall(tag[3])} if tag[3] else {}
    is_document = name in _DOCUMENTS or name == (options.unit or "").lower()
    if not (name in opened if tag[1] else is_document or any(is_date(key, options.time) for key in fields)):
        return None
    opened.pop(name, None)
    if not tag[1]:
        opened[name] = fields
    around = {key: value for outer in opened.values() for key, value in outer.items() if key != "id"}
    return Record(around | fields, is_part=True)
