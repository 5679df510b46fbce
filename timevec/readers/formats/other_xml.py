"""XML of no known vocabulary. A document is the least element that has both a date and a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from timevec.readers.formats import tei, web
from timevec.readers.formats._collector import Role
from timevec.readers.formats.fields import ORIGINAL, dates_among, is_date, plain_name, readable_date, years_of
from timevec.readers.formats.markup import TICKET, Markup, roles
from timevec.readers.formats.nodes import Element, Node, Tree, by_xpath, local_name, step_to, text_of, with_ancestors
from timevec.readers.formats.records import NotText, Options, Parts, Record
from timevec.readers.formats.stray_markup import without_markup

_SUMMARIES = ("description", "abstract", "summary")  # the text itself, or only about it
_BODIES = ("text", "fulltext", "body", "encoded", "content", "contents", "bodytext", *_SUMMARIES)
_LABELS = """meta metadata header info front bibl teiheader docinfo articlemeta id author url link source genre category
    language""".split()  # noqa: SIM905
_LONGEST_LABEL, _LONGEST_TITLE = 200, 60  # characters

RULES = roles(INLINE="a b i u em strong span hi emph sub sup sc italic bold", BLOCK="p s", WORD="token tok word")
RULES |= {name: web.RULES[name] for name in ("br", "script")}
RULES["style"] = lambda element: Role.OMISSION if "{" in (element.text or "") else Role.INLINE  # CSS, or a font
RULES |= {name: tei.RULES[name] for name in ("note", "fw", "lb", "pb", "choice", "w", "l", "speaker")}

_CITING = re.compile("ref(erence)?(s|list)?|bibliography|listbibl|citations?")
_OF_OTHERS = re.compile(
    f"{_CITING.pattern}|comments|permissions|authors?|persons?|users?|documentinfo"
    "|.*(history|birth|death|access|download|digiti|modif|updat|revis|receiv|accept|complet|retriev|export).*"
)
_PROSE = ("p", "s", "l", "w", "token", "sentence", "table")
_LIKE_A_DATE = re.compile(
    r"\s*(?:\D{0,12}(?=\d{8}\b))?(1[2-9]\d\d|20[0-4]\d)(?:-?[01]\d-?[0-3]\d(?:\D.*)?|-[01]\d)?\s*"
)
_LIKE_A_DAY = re.compile(r".{3,30}\b(1[2-9]\d\d|20[0-4]\d)\b.{0,20}")


class OtherXml(Markup):
    """Finds the text by the usual names of its element, and the dates by theirs."""

    rules, has_own_fields = RULES, False
    unknown = staticmethod(lambda element: Role.INLINE if _is_in_prose(element) else Role.BLOCK)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._sizes, self._beside = Counter[str](), Counter[str]()  # of the text so far, by name
        self._body, self._tags = "", set[str]()
        self._rivals: tuple[tuple[str, str], ...] = ()  # in text that has been let go

    def survey(self, tree: Tree, unfinished: list[Element]) -> None:
        self.texts = self._bodies(tree) if self.texts is None else self.texts
        self._dates = tree.select(self.options.time) if self.options.time else _likely_dates(tree)
        elements = [element for element, attribute in self._dates if not attribute]
        for (parent, tag), count in Counter((element.getparent(), element.tag) for element in elements).items():
            if count > 1 and parent not in unfinished:
                _enclose_runs(parent, tag)
        if self.texts is None:
            labels = {tag for tag, *_ in tree.shapes if plain_name(tag) in _LABELS}
            elements += tree.root.iter(*labels) if labels else ()
        self.marked |= {element: Role.OMISSION for element in elements if not _is_in_prose(element)}

    def _bodies(self, tree: Tree) -> list[Node] | None:
        """Return the nodes of the name that has most text; None if there is none, or a longer text lies beside them."""
        by_name, sizes = defaultdict(list), self._sizes
        outside = {tree.root, tree.root.find("channel/description")}  # a feed's own would be dated by its download
        outside |= set() if local_name(tree.root.tag) == "feed" else set(tree.root.iter("{*}summary"))
        for node in tree.named(lambda name: plain_name(name) in (*_BODIES, "word", "form")):
            name, value = plain_name(node.name), node.element.get(node.attribute or "_")
            if value is not None and (name in ("word", "form") or (name == "text" and " " not in value)):
                sizes["words"] += len(value)
            elif name in _BODIES and (name != "content" if node.attribute else node.element not in outside):
                by_name[name].append(node)
                sizes[name] += _size(node.element) if value is None else len(value)
        body = max(_BODIES, key=sizes.__getitem__)
        sizes["all"] += _size(tree.root)
        if sizes["words"] > max(sizes["all"], sizes[body]):
            raise NotText("XML that has its words in attributes")
        if 0 < 2 * sizes[body] < sizes["all"]:
            others = [element for element, _ in tree.named(lambda name: _is_other(name) or name.lower() in _LABELS)]
            known = {inner for one in (*others, *(node.element for node in by_name[body])) for inner in one.iter("*")}
            for element in set(tree.root.iter("*")) - known:
                self._beside[element.tag] += len(f"{element.text or ''}{element.tail or ''}".strip())
        most_beside = max(sizes[body], _LONGEST_TITLE if body in _SUMMARIES else _LONGEST_LABEL)
        if not sizes[body] or max(self._beside.values(), default=0) > most_beside:
            body = ""
        if self._has_text and body != self._body:
            raise ValueError(f"only some of its records have their text in <{body or self._body}>; name it with text=")
        self._body = body
        return by_name[body] if body else None

    def find_times(self, tree: Tree, around: set[Element]) -> Iterable[tuple[Element, Node]]:
        """Whatever has the tag of a document is one, though it lack the date or the text."""
        found = []
        for node in self._dates:
            owner = node.element if node.attribute else node.element.getparent()
            if owner is None or owner.tag not in self._tags:  # most records are like the one before
                owner = self._owner(node, around)
            if owner is not None:
                found.append(node)
                self._tags |= {owner.tag} if owner is not tree.root else set()
        self.units.update(tree.root.iterdescendants(*self._tags) if self._tags else ())
        self._around = (holding_units := with_ancestors(self.units)) | around
        # An element around one record alone, as PubMed has two, holds more of its fields.
        holding = Counter(element.getparent() for element in holding_units)
        self._shared = self.units | with_ancestors([tree.root, *(outer for outer in holding if holding[outer] > 1)])
        for node in found:
            owner = node.element
            while owner is not tree.root and owner not in self.units:
                owner = owner.getparent()
            yield owner, node

    def _owner(self, date: Node, around: set[Element]) -> Element:
        """Return the least element with the date and a text; None if the date is that of a reference or the like."""
        path = [date.element, *date.element.iterancestors()]
        is_in_text = self.texts is None or not self._holders.isdisjoint(path)
        label = max((at for at, element in enumerate(path) if element in self.marked), default=-1)
        for at, element in enumerate(path):
            if element in around:
                return element
            citing = (_CITING.fullmatch(plain_name(outer.tag)) for outer in path[at:])
            if not self.options.time and (_is_other(element.tag) or (is_in_text and any(citing))):
                return None
            if is_in_text and at > label and not _is_in_prose(element):  # noqa: SIM102
                if _size(element) > sum(_size(child) for child in element if child in self.marked):
                    return element

    def describe(self, element: Element, record: Record) -> None:
        own: dict[str, str] = {}
        outer = element
        while outer is element or (outer is not None and outer not in self._shared):
            self._gather(outer if self.texts is not None else filter(self.marked.__contains__, outer), own)
            outer = outer.getparent()
        record.fields |= own
        nodes = self.times.get(element, [])
        if nodes and not self.options.time:
            record.dates = _best_dates(nodes, element)
        elif not nodes and element.tag in self._tags and element in self.units:
            record.dates = {"": ""}  # others of its kind have dates, so that of the file or of its path is not its own
        elif record.dates is None:
            record.dates = {}
        if not self._tags and not self.units and not self.options.time:
            record.rivals = (*self._rivals, *_unnamed_dates(element, self.marked))

    def described_by(self, root: Element) -> Iterable[Element]:
        if not self._has_text and not self.options.time:
            self._rivals = tuple(_unnamed_dates(root, self.marked))
        return [root] * (len(self.times.get(root, ())) > 1)  # each of its dates may start a document

    def cleaned(self, text: bytes) -> bytes:
        """Feeds and exports hold HTML as text."""
        return super().cleaned(without_markup(text.decode()).encode() if b"<" in text or b"&" in text else text)

    def _gather(self, children: Iterable[Element], fields: dict[str, str]) -> None:
        """Of two fields with one name the first counts."""
        for child in children:
            if child in self._around:
                continue
            value = (text_of(child) if len(child) < 10 else "") or child.get("content") or child.get("value", "")
            if not fields.get(name := local_name(Node(child).name)):
                fields[name] = value
            for key, text in () if value else child.items():
                fields.setdefault(local_name(key), text)
            if len(child) and not _is_other(child.tag):
                self._gather(child, fields)

    def _parts(self, record: Record, parts: list[Any]) -> Parts:
        if not any((record.dates or {}).values()) and any(type(part) is tuple for part in parts):
            # A title of the records is none of them.
            parts = [part for part in parts if type(part) is not bytes or len(part) > _LONGEST_LABEL or TICKET in part]
        return super()._parts(record, parts)


def _size(element: Element) -> int:
    return len(etree.tostring(element, method="text", encoding="utf-8", with_tail=False).strip())


@lru_cache(maxsize=1024)
def _is_other(name: str) -> bool:
    """Tell whether the dates in an element of this name, or of this type, are those of something else."""
    return _OF_OTHERS.fullmatch(plain_name(name)) is not None


def _is_in_prose(element: Element) -> bool:
    """Tell whether there is text right beside an element."""
    before = element.getprevious()
    text = before.tail if before is not None else getattr(element.getparent(), "text", None)
    return bool((text and not text.isspace()) or (element.tail and not element.tail.isspace()))


def _likely_dates(tree: Tree) -> list[Node]:
    """Return the dates by their names. The ``<Year>`` of an ``<ArticleDate>`` is none, nor is one in prose."""
    return [
        node
        for node in tree.named(is_date)
        if (outer := node.element if node.attribute else node.element.getparent()) is not None
        and (node.attribute == "date" or not local_name(outer.tag).endswith("date"))
        and (node.attribute or local_name(outer.tag) not in ("p", "s", "l", "td"))
        and not (_is_in_prose(node.element) or _is_other(_type_of(node.element)))
    ]


def _best_dates(nodes: list[Node], document: Element) -> dict[str, str]:
    """Return those with the best claim. Writing outranks the rest, and of two publications the earlier counts."""
    if len(nodes) == 1 and document.getparent() is not None:
        return {"": readable_date(date := nodes[0].date) or date}
    if len(nodes) > 1 and all(node.attribute and node.element is document for node in nodes):
        return dates_among(document.attrib)
    dates = {node: readable_date(date) or date for node in nodes if (date := node.date)}
    names = {node: plain_name(node.name) for node in dates}
    readable = [node for node in names if readable_date(dates[node])]
    best = [node for node in readable if ORIGINAL.match(_type_of(node.element)) or ORIGINAL.match(names[node])]
    if not best and readable and set(names.values()) == {"pubdate"}:
        best = [min(readable, key=lambda node: years_of(dates[node])[1])]
    return by_xpath({node: dates[node] for node in best} or dates, document) or {"": ""}


def _unnamed_dates(document: Element, marked: Container[Element]) -> Iterator[tuple[str, str]]:
    """Yield the XPath and years of whatever recurs and always holds a date: its records may be many, under any name."""
    years: dict[str, list[str | None]] = defaultdict(list)
    waiting = [document]
    for element in waiting:
        children = (child for child in element if not (child in marked and is_date(child.tag)))  # which were judged
        waiting += [child for child in children if not _is_aside(child.tag)]
        values = {"": None if len(element) else element.text} | {f"/@{key}": value for key, value in element.items()}
        for step, value in values.items() if element is not document and not _is_in_prose(element) else ():
            if value and not _is_aside(step.removeprefix("/@")):
                outer = step_to(element.getparent())  # as in MARC, it may say what the element is
                years["//" + f"{outer}/" * ("[" in outer) + step_to(element) + step].append(_year_of(value))
    for xpath, found in years.items():
        if all(found) and len(set(found)) > 1:
            yield from ((xpath, str(year)) for year in dict.fromkeys(found))


@lru_cache(maxsize=1024)
def _is_aside(name: str) -> bool:
    """The entries of a feed may say only when they were updated, which is still not when it was downloaded."""
    return plain_name(name) != "updated" and (_is_other(name) or local_name(name) in _PROSE)


def _year_of(value: str) -> str | None:
    value = value.strip(" \n.,")
    match = _LIKE_A_DATE.fullmatch(value) or _LIKE_A_DAY.fullmatch(value)
    return match[1] if match and (match.re is _LIKE_A_DATE or readable_date(value) == value) else None


def _enclose_runs(parent: Element, tag: str) -> None:
    """Make an element of each date and what follows it, in a run of date, text, date, text."""
    dates = list(parent.iterchildren(tag))
    after = {"" if (date.tail or "").strip() else getattr(date.getnext(), "tag", tag) for date in (dates[0], dates[-1])}
    before = {element.tag for element in dates[0].itersiblings(preceding=True)}
    if len(after) == 1 and after.isdisjoint({tag, *before}):
        for element in [dates[0], *dates[0].itersiblings()]:
            if element.tag == tag:
                element.addprevious(run := parent.makeelement("dated-run"))
            run.append(element)


def _type_of(element: Element) -> str:
    return plain_name(element.get("type") or element.get("date-type") or "")
