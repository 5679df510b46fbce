"""Reads the documents of XML or HTML, holding few at a time. A subclass says what the elements of its kind mean."""

import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Mapping
from itertools import pairwise
from typing import Any

from timevec.readers.formats._collector import DOUBTFUL_BREAK, LOST, Collector, Role
from timevec.readers.formats.fields import field_named
from timevec.readers.formats.nodes import Element, Node, Tree, by_xpath, is_name, local_name, path_of, with_ancestors
from timevec.readers.formats.records import NO_LEMMAS, Options, Parts, Record, Sentence

# A role; or a function of the element that gives its role, or lists the elements to read in its place.
Rule = Role | Callable[[Element], Role | list[Element]]

BATCH = 1 << 22  # bytes that are parsed before the first documents are read and let go; later, less is quicker

_NEARBY = 20_000  # bytes searched for a word; some ten pages
_HALVES = re.compile(rf"\b(\w+){DOUBTFUL_BREAK.decode()}(\w+)")
_DAMAGED = re.compile(rf"(?<![\w{LOST.decode()}])\w*+{LOST.decode()}[\w{LOST.decode()}]*")


class Markup:
    """Reads one file.

    Attributes
    ----------
    texts : list of Node, or None if the text is everywhere
    units : set of the elements that are documents
    times : dict of each document's dates
    marked : dict of the roles of particular elements, whatever their tags
    """

    rules: Mapping[str, Rule]  # by local name
    unknown: Rule = Role.INLINE
    has_own_fields = True  # whether a name in time= means first a field, which is not simply an element's name

    def __init__(self, options: Options) -> None:
        self.options, self._has_text, self._has_lemmas = options, False, False
        rules, unknown = self.rules, self.unknown
        # A bound method would put the tree in a cycle, and so keep it until Python next collects its garbage.
        self._rule_of = lambda tag: rules.get(local_name(tag), unknown)
        self._released: set[str] = set()  # the tags of documents
        self._begun: Record | None = None  # of the whole file, if some of its text has been let go

    def read(self, parser: Any, chunks: Iterable[bytes]) -> Parts:
        """Yield the text of markup that comes in ``chunks``. The ``parser`` tells of the start of the root."""
        root, held, enough = None, 0, BATCH
        for chunk in chunks:
            if held >= enough and root is not None:
                is_released = yield from self._release(root, held)
                held, enough = (0, BATCH // 16) if is_released else (held, 2 * held)
            parser.feed(chunk)
            _refuse_losses(parser)
            starts, held = list(parser.read_events()), held + len(chunk)
            root = starts[0][1] if root is None and starts else root
        last, is_watched = parser.close(), root is not None
        _refuse_losses(parser)
        if (root := last if root is None else root) is None:
            return
        tree, text = self._lay_out(root, []), self.options.text
        record = self._record(root, Record())
        if self._begun and record.dates and record.dates != self._begun.dates:
            raise ValueError("a date follows many megabytes of the text that it dates; move it to the start")
        yield from self._document(root, self._begun or record, self.texts is None)
        if text and is_name(text) and not self.texts and not self._has_text:
            names = sorted({local_name(name) for shape in tree.shapes for name in shape})
            raise ValueError(f"it has no element {text!r}; it has {', '.join(names[:40])}")
        if self._has_text and self.options.layer == "lemma" and not self._has_lemmas:
            raise ValueError(NO_LEMMAS)
        if is_watched:
            root.clear()  # such a parser and its tree refer to each other

    def survey(self, tree: Tree, unfinished: list[Element]) -> None:
        """Add to the attributes what the user need not say."""

    def describe(self, element: Element, record: Record) -> None:
        """Give the record of a document what the file says of it. It has the fields and dates of the one around it."""

    def find_times(self, tree: Tree, around: set[Element]) -> Iterable[tuple[Element, Node]]:
        """Yield the dates that the user chose, each with the least element that has it and is ``around`` text."""
        for node in tree.select(self.options.time) if self.options.time else ():
            yield next(element for element in path_of(node.element) if element in around), node

    def _lay_out(self, root: Element, unfinished: list[Element]) -> Tree:
        tree, text, unit = Tree(root), self.options.text, self.options.unit
        self.texts = tree.select(text) if text else None
        self.units = {node.element for node in tree.select(unit) if not node.attribute} if unit else set()
        if unit and is_name(unit):
            for element, _ in tree.named(lambda name: local_name(name).startswith(("div", "section"))):
                kinds = element.get("type") or element.get("TYPE") or element.get("class") or ""
                self.units |= {element} if unit.lower() in kinds.lower().split() else set()
        self.marked: dict[Element, Role] = {}
        self.times: dict[Element, list[Node]] = defaultdict(list)
        self.survey(tree, unfinished)
        self._holders = {node.element for node in self.texts or () if not node.attribute}
        around = with_ancestors([root, *self.units, *(node.element for node in self.texts or ())])
        for element, node in self.find_times(tree, around):
            self.times[element].append(node)
        self.units |= self.times.keys() - {root}
        self._in_attributes = defaultdict(list)
        for element, attribute in (node for node in self.texts or () if node.attribute):
            owner = next((outer for outer in path_of(element) if outer in self.units), root)
            self._in_attributes[owner].append(f"{element.get(attribute)}\n\n".encode())
        self.marked |= dict.fromkeys(self._holders, Role.BODY) | dict.fromkeys(self.units, Role.DOCUMENT)
        self._collector = Collector(self._rule_of, self.marked, self.options.layer == "lemma")
        return tree

    def _release(self, root: Element, held: int) -> Generator[Any, None, bool]:
        """Yield and remove the documents, or the blocks of one very long one, that are complete. Tell if any were."""
        unfinished = [root]
        while len(unfinished[-1]):
            unfinished.append(unfinished[-1][-1])
        self._lay_out(root, unfinished)
        record, is_text, around = Record(), self.texts is None, with_ancestors(self.units)
        for parent in unfinished:
            if parent.tag in self._released or self.is_read_whole(parent):
                break
            record = self._record(parent, record) if parent in self.units or parent is root else record
            is_text |= parent in self._holders
            if ready := [child for child in parent[:-1] if child in around]:
                yield from self._parts(record, self._collector.parts_of(None, ready, is_text))
                self._released.update(child.tag for child in ready)
                return _removed(parent, ready)
        is_one_text = not self.units and not self._in_attributes and len(self.times.get(root, ())) < 2
        if not is_one_text or (held < 4 * BATCH and not self._begun):
            return False
        self._begun, is_text = self._begun or self._record(root, Record()), self.texts is None
        for parent, last in pairwise(unfinished):
            is_text, rule = is_text or parent in self._holders, self.marked.get(last) or self._rule_of(last.tag)
            if is_text and (rule(last) if callable(rule) else rule) not in (Role.BLOCK, Role.BODY):
                break
            parts = self._collector.parts_of(parent.text, parent[:-1], is_text)
            yield from self._parts(self._begun, parts + [b"\n\n"] * (bool(parts) and self.options.layer == "form"))
            parent.text = None
            _removed(parent, parent[:-1])
        return True

    def is_read_whole(self, element: Element) -> bool:
        """Tell whether the documents in an element must wait for its end, where their date may be."""
        return False

    def _record(self, element: Element, outer: Record) -> Record:
        own = {local_name(key): value for key, value in element.items()}
        is_part = element in self.units or element.getparent() is not None
        record, time = Record(outer.fields | {"id": ""} | own, is_part, outer.dates, outer.others), self.options.time
        if time and (nodes := self.times.get(element)):
            record.dates = by_xpath({node: node.date for node in nodes}, element)
        self.describe(element, record)
        if time and self.has_own_fields and is_name(time) and field_named(record.fields, time) is not None:
            record.dates = None
        return record

    def _document(self, element: Element, record: Record, is_text: bool) -> Parts:
        parts = self._collector.parts_of(element.text, element, is_text or element in self._holders)
        parts = self._in_attributes.get(element, []) + parts
        return self._parts(record, parts or [b""] * (element in self.units))

    def _parts(self, record: Record, parts: list[Any]) -> Parts:
        """Text between documents is a document too."""
        self._has_lemmas |= self._collector.found_lemmas
        current = record
        for part in parts:
            if type(part) is tuple:
                yield from self._document(part[0], self._record(part[0], record), part[1])
                current = Record(record.fields | {"id": ""}, True, record.dates, record.others)
                continue
            self._has_text |= bool(part)
            is_split = isinstance(part, Sentence)
            yield current, Sentence(_mended(part.text.encode()).decode(), part.tokens) if is_split else _mended(part)


def roles(**names: str) -> dict[str, Rule]:
    """Return the rules for lists of names, given by role: ``roles(BLOCK="p div")``."""
    return {name: Role[role] for role, listed in names.items() for name in listed.split()}


def _removed(parent: Element, children: list[Element]) -> bool:
    for child in children:
        child.clear()  # lxml is slow to remove a whole branch
        parent.remove(child)
    return True


def _refuse_losses(parser: Any) -> None:
    """lxml would go on in silence without an unknown entity, or without all that follows a fault."""
    for entry in parser.feed_error_log:
        if "UNDECLARED_ENTITY" in entry.type_name or (entry.level_name == "FATAL" and entry.domain_name != "HTML"):
            advice = "; entities from other files are never fetched" if "ENTITY" in entry.type_name else ""
            cause = f"{entry.message.partition(', use')[0].strip()}, line {entry.line}"
            raise ValueError(f"it is cut short, or is not well-formed XML ({cause}){advice}")


def _mended(text: bytes) -> bytes:
    """Decide whether each page break that has no space beside it is inside a word. Editions use it both ways."""
    if DOUBTFUL_BREAK not in text and LOST not in text:
        return text
    runs, start = [], 0
    while (at := text.find(DOUBTFUL_BREAK, start)) >= 0:
        is_closed_up = text[at + 1 : at + 2] in b".,;:!?)" or _is_inside_a_word(text, at)
        runs += [text[start:at], b"" if is_closed_up else b" "]
        start = at + 1
    text = b"".join([*runs, text[start:]])
    return _DAMAGED.sub(_damaged_word, text.decode()).encode() if LOST in text else text


def _damaged_word(match: re.Match[str]) -> str:
    """A middle dot keeps a word in one piece. It would fall off either end, and leave a stump to pass for a word."""
    word = re.sub(f"{LOST.decode()}+", "·", match[0])
    return word if word.strip("·") == word else "·"


def _is_inside_a_word(text: bytes, at: int) -> bool:
    around = text[max(at - 60, 0) : at].replace(DOUBTFUL_BREAK, b" ") + text[at : at + 60]
    match = _HALVES.search(around.decode(errors="ignore"))
    if match is None or not match[2].islower():
        return False
    halves, nearby = [half.encode() for half in match.groups()], (max(at - _NEARBY, 0), at + _NEARBY)
    return text.find(b"".join(halves), *nearby) >= 0 or all(text.find(b" %s " % half, *nearby) < 0 for half in halves)
