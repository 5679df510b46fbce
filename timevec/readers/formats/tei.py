"""TEI, in P5 and the older forms of EEBO-TCP and the BNC: what is text, and what the header says of it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice

from timevec.readers.formats._collector import Role
from timevec.readers.formats.fields import dates_among, readable_date, years_of
from timevec.readers.formats.markup import Markup, Rule, roles
from timevec.readers.formats.nodes import Element, Node, Tree, local_name, path_of, text_of
from timevec.readers.formats.records import Record
from timevec.time.times import is_undated

ROOTS = ("tei", "tei.2", "teicorpus", "teicorpus.2", "bncdoc", "ets")

_NOT_THE_WORK = ("contents", "toc", "table_of_contents", "index", "notes", "footnotes", "endnotes", "errata")
_EDITED = ("corr", "reg", "expan", "lem")
_HEADERS = ("teiheader", "header", "standoff")
# What a date is of, by its path. The first kind that fits is its kind, and the first kind that a header has is used.
_KINDS = {
    "written": r"/creation\b[^/]*(/date\b[^/]*|/listchange\b.*/change\b[^/]*)?$|/correspaction:sent/date\b|/origdate\b"
    r"|:(writ|compos|creat)",
    "first published": r":(first|premiere|original(?!source))|/event:print",
    "spoken": r"/setting\b[^/]*/date\b|/recording\b[^/]*(/date\b[^/]*)?$",
    "released": r"^/\w+/filedesc/(editionstmt|publicationstmt)/.*date\b",
    "printed": r"/sourcedesc/.*date\b",
}
_ABOUT_OTHERS = re.compile(
    r"/(author|editor|person|org|place|respstmt|title|acquisition|provenance|additional|physdesc|revisiondesc"
    r"|encodingdesc|availability|relateditem|series)\b"
)
_DIGITAL = re.compile(r":digitalsource/(?!bibl)|date:(access|digit|electronic)")
_OF_LETTERS = re.compile(".*(letter|char)|(?!.*(unit|extent|quantity)).*(illegible|damage)")  # a gap's attributes
_LIFE = re.compile(r"(?<!\d)\d{4} ?[-–] ?(\d{4})")
_POSTHUMOUS_YEARS = 10
_FIRST_DIGITAL_EDITION = 1970  # an earlier date of release must be that of the work
_DESCRIBING = ("date", "origdate", "creation", "change", "recording", "event", "author", "title", "surname", "forename")
_QUOTING = ("floatingtext", "quote", "q", "note", "epigraph", "teiheader")


def _break(usual: Role, element: Element) -> Role:
    if element.get("break") == "no" or element.get("type") in ("inWord", "worddiv", "nobreak"):
        return Role.JOIN
    return Role.LINE_BREAK if element.get("break") == "yes" else usual


def _kind(element: Element) -> str:
    return (element.get("type") or element.get("TYPE") or "").lower()


def _best_reading(element: Element) -> list[Element]:
    """Return the editor's corrected, regular or expanded form, or else the first."""
    readings = []
    for child in element:
        readings += _best_reading(child) if local_name(child.tag) == "rdggrp" else [child]
    readings = [reading for reading in readings if local_name(reading.tag) not in ("note", "witdetail", "wit")]
    return sorted(readings, key=lambda reading: local_name(reading.tag) not in _EDITED)[:1]


def _deletion(element: Element) -> Role | list[Element]:
    """A ``<restore>`` cancels a deletion, from around it or from inside it."""
    is_restored = any(local_name(outer.tag) == "restore" for outer in element.iterancestors())
    return Role.INLINE if is_restored else [child for child in element if local_name(child.tag) == "restore"]


RULES: dict[str, Rule] = roles(
    BLOCK="""text wtext stext front body back group p ab s u sp stage head lg item list row table trailer opener closer
        salute signed dateline byline epigraph argument postscript titlepage titlepart docauthor docimprint docedition
        imprimatur castitem figure floatingtext entry sense def post""",
    VERSE="l addrline",
    CELL="cell label space role roledesc actor docdate",
    WORD="w tok",
    NOTE="note fw",
    SKIP="""teiheader header figdesc desc facsimile sourcedoc standoff index interp interpgrp linkgrp spangrp certainty
        witdetail metamark surplus idg fs am rt binaryobject""",
    OMISSION="speaker formula vocal kinesic incident event pause listbibl listperson listwit listapp",
) | {
    "lb": partial(_break, Role.LINE_BREAK),
    **dict.fromkeys(["pb", "cb", "gb", "milestone"], partial(_break, Role.PAGE_BREAK)),
    **dict.fromkeys(["choice", "app"], _best_reading),
    "subst": list,  # white space between its children is not text
    "del": _deletion,
    "g": lambda element: Role.JOIN if element.get("ref", "").startswith("char:EOL") else Role.INLINE,
    "pc": lambda element: Role.JOIN if element.get("force") == "weak" else Role.INLINE,
    "ref": lambda element: Role.SKIP if "note" in _kind(element) else Role.INLINE,
    "gap": lambda element: Role.LOST_LETTERS if _OF_LETTERS.match(str(element.items())) else Role.OMISSION,
    **dict.fromkeys(
        ["div", *(f"div{level}" for level in range(8))],
        lambda element: Role.OMISSION if _kind(element).replace(" ", "_") in _NOT_THE_WORK else Role.BLOCK,
    ),
}


class Tei(Markup):
    """Each ``<TEI>`` is a document, and is dated by its header."""

    rules, read_whole = RULES, ("tei", "tei.2", "bncdoc", "ets")
    _kind = ""  # of the date in the last header

    def survey(self, tree: Tree, unfinished: list[Element]) -> None:
        if local_name(tree.root.tag) not in self.read_whole or tree.root.find("{*}TEI") is not None:
            self.units.update(tree.root.iterdescendants("{*}TEI", "{*}TEI.2", "{*}tei", "{*}bncDoc", "{*}ETS"))
        self.units.update(post for post in tree.root.iter("{*}post") if post.get("when") and not self.options.unit)

    def described_by(self, root: Element) -> Iterable[Element]:
        return root.iter("{*}teiHeader", "{*}standOff", "{*}docDate", "{*}dateline")

    def describe(self, element: Element, record: Record) -> None:
        found = [
            ("".join(map(_step, reversed(path[: path.index(header) + 1]))), inner)
            for header in element
            if local_name(header.tag) in _HEADERS
            for inner in header.iter("*")
            if local_name(inner.tag) in _DESCRIBING and (path := path_of(inner))
        ]

        def texts(ending: str) -> list[str]:
            wanted = re.compile(rf"{ending}(:[^/]*)?$")
            return [text for path, inner in found if wanted.search(path) and (text := text_of(inner))]

        dates = dates_among(element.attrib)
        if found:
            authors = texts("filedesc/titlestmt/author") or texts("/author")[:1]
            names = [texts(f"filedesc/titlestmt/author/.*{part}") for part in ("surname", "forename")]
            death = max(map(int, _LIFE.findall(" ".join(authors))), default=None)
            if len(authors) == len(names[0]) == len(names[1]):  # otherwise the parts of a name would run together
                authors = [f"{surname}, {forename}" for surname, forename in zip(*names, strict=True)]
            record.fields |= {"author": "; ".join(authors), "title": next(iter(texts("/title")), "")}
            self._kind, dates, record.others = _dates_of_work(element, found, death)
        if not found and self._kind not in ("written", "first published"):  # a letter is of the day that it states
            dates = dates or dict(islice(_datelines(element), 1))
        elif self._kind == "printed":
            earlier = min(map(years_of, dates.values()))[0] - _POSTHUMOUS_YEARS
            record.rivals = tuple(pair for pair in islice(_datelines(element), 10) if years_of(pair[1])[1] < earlier)
        if dates or found:
            record.fields["date"] = next(iter(dates.values()), "")
        if self.options.time is None:
            record.dates = dates if dates or found else record.dates
        elif record.dates:
            record.dates = {name: readable_date(date) or date for name, date in record.dates.items()}


def _step(element: Element) -> str:
    return f"/{local_name(element.tag)}:{_kind(element).replace('/', '')}".removesuffix(":")


def _dates_of_work(
    work: Element, found: list[tuple[str, Element]], death: int | None
) -> tuple[str, dict[str, str], dict[str, str]]:
    """Return the best kind of date that a header has, its dates of that kind, and those of later editions."""
    by_kind: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
    editions: dict[str, str] = {}
    is_vague = False  # whether it was written at a time such as "12th century", which no printed source stands in for
    for path, element in found:
        if not (kind := _kind_of_date(path)):
            continue
        if not (date := readable_date((node := Node(element)).date)):
            is_vague |= kind == "written" and local_name(element.tag).endswith("date") and not is_undated(node.date)
            continue
        year, last = years_of(date)
        is_digital = _DIGITAL.search(path) or (re.search(_KINDS["released"], path) and year >= _FIRST_DIGITAL_EDITION)
        is_posthumous = kind in ("first published", "printed") and last > (death or last) + _POSTHUMOUS_YEARS
        is_late = is_posthumous or (kind == "printed" and _is_edited(element, year))
        if len(element) and any(local_name(child.tag) == "date" for child in element):
            continue  # the date inside it says it more exactly
        (editions if is_digital or is_late else by_kind[kind])[node.xpath(work)] = date
    # A work is written no later than it is printed, so a later date of creation is the file's, or a mere bound.
    printed = by_kind["first published"] or by_kind["printed"]
    latest = min((years_of(date)[1] for date in printed.values()), default=None)
    for name, date in list(by_kind["written"].items()):
        if latest is not None and latest < years_of(date)[0] < _FIRST_DIGITAL_EDITION:
            by_kind["written"] |= printed  # one of them is wrong
        elif latest is not None and years_of(date)[1] > latest:
            editions[name] = by_kind["written"].pop(name)
    if is_vague:
        editions |= by_kind.pop("printed")
    for name, date in list(by_kind["spoken"].items()):
        if "/setting" in name and latest is not None and years_of(date)[1] < latest - _POSTHUMOUS_YEARS:
            by_kind["spoken"] |= printed  # it may be when a story is set
    kind, dates = next(((kind, dates) for kind, dates in by_kind.items() if dates), ("", {}))
    if kind in ("first published", "released"):
        dates = dict([min(dates.items(), key=lambda item: years_of(item[1])[1])])
    return kind, dates, editions


@lru_cache(maxsize=1024)
def _kind_of_date(path: str) -> str | None:
    kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, path))
    return None if _ABOUT_OTHERS.search(path) else next(kinds, None)


def _is_edited(date: Element, year: int) -> bool:
    """Tell whether a source is a scholar's edition of an author, or is itself digital, as its licence shows."""
    sources = [outer for outer in date.iterancestors() if local_name(outer.tag).startswith(("bibl", "monogr"))]
    inside = [inner for source in sources[:1] for inner in source.iter("*") if inner.get("role") != "translator"]
    names = {local_name(inner.tag) for inner in inside}
    is_digital = year >= _FIRST_DIGITAL_EDITION and "availability" in names
    return is_digital or ({"author", "editor"} <= names and _kind(date) != "publication")


def _datelines(document: Element) -> Iterator[tuple[str, str]]:
    """Yield the dates that a text gives itself, on its title page or at the head or foot of a letter."""
    for line in document.iter("{*}docDate", "{*}dateline"):
        if not any(local_name(outer.tag) in _QUOTING for outer in line.iterancestors()):
            node = Node(next(line.iter("{*}date"), line))
            if (node.element.keys() or node.element is not line) and (date := readable_date(node.date)):
                yield "//docDate" if local_name(line.tag) == "docdate" else "//dateline//date", date
