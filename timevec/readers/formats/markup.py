"""Reads the documents of XML or HTML, holding few at a time. A subclass says what the elements of its kind mean."""

import os
import pickle
import re
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, dropwhile, filterfalse, groupby
from typing import Any, ClassVar

from timevec.readers.formats._collector import DOUBTFUL_BREAK, LOST, Collector, Role
from timevec.readers.formats.fields import field_named
from timevec.readers.formats.nodes import Element, Node, Tree, by_xpath, is_name, local_name, path_of, with_ancestors
from timevec.readers.formats.records import NO_LEMMAS, Options, Parts, Record, Sentence

# A role; or a function of the element that gives its role, or lists the elements to read in its place.
Rule = Role | Callable[[Element], Role | list[Element]]

BATCH = 1 << 22  # bytes, and 64 more for each tag, that are parsed before any is let go; later, less is quicker
MOST_HELD = 1_000_000  # elements
TICKET = os.urandom(16).hex().encode()  # is around the place on the shelf of the text that a stub stands for

_PIECE = 1 << 16  # bytes of shelved text that are handed over at once, at least
_BLOCKS = (Role.BLOCK, Role.DOCUMENT)
_STUB = "shelved-text"
_BY_POSITION = re.compile(r"\[(?!@)|::|\.\.")  # an XPath that may pick others once some elements have gone
_MOST_EMPTY = 1 << 21  # bytes
_CONTENT = re.compile(rb"^[^<>]*+$|>\s*+[^<]|=")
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
    hiding: ClassVar[dict[bytes, Any]] = {}  # as a Collector takes it
    read_whole: tuple[str, ...] = ()  # the documents in these must wait for their end, where the date may be
    has_own_fields = True  # whether a name in time= means first a field, which is not simply an element's name

    def __init__(self, options: Options) -> None:
        self.options, self._has_text, self.marked = options, False, dict[Element, Role]()
        rules = {**self.rules, _STUB: Role.BLOCK}
        self._collector = Collector(rules, self.unknown, self.marked, self.hiding, options.layer == "lemma")
        self._released: set[str] = set()  # the tags of documents
        self._shelf: Any = None  # a file in which a long document's text waits until all its dates have been seen
        self._settled: set[Element] = set()  # in which there is no more to shelve

    def read(self, parser: Any, chunks: Iterable[bytes]) -> Parts:
        """Yield the text of markup that comes in ``chunks``. The ``parser`` tells of the start of the root."""
        root, held, empty, enough = None, 0, 0, BATCH if self.has_own_fields else 4 * BATCH
        for chunk in chunks:
            if (empty := 0 if _CONTENT.search(chunk) else empty + len(chunk)) > _MOST_EMPTY:
                raise ValueError(f"it has over {_MOST_EMPTY:,} bytes of empty tags in a row, which is the limit")
            # To look over one endless text would only make copies of it.
            if root is not None and held >= enough and b"<" in chunk:
                if (n_elements := root.xpath("count(//*)")) > MOST_HELD:
                    raise ValueError(
                        f"over {MOST_HELD:,} of its elements would be in memory at once, which is the limit; give the"
                        " plain name of each document's element as unit=, or of its date as time=, or divide the file"
                    )
                yield from self._release(root)
                held *= root.xpath("count(//*)") / n_elements
                enough = 2 * held + BATCH // 4
            parser.feed(chunk)
            _refuse_losses(parser)
            for _, start in parser.read_events():
                root = start if root is None else root
            held += 0 if root is None else len(chunk) + 64 * chunk.count(b"<")
        last, is_watched = parser.close(), root is not None
        _refuse_losses(parser)
        if (root := last if root is None else root) is None:
            return
        tree, text = self._lay_out(root, []), self.options.text
        yield from self._document(root, self._record(root, Record()), self.texts is None)
        if text and is_name(text) and not self.texts and not self._has_text:
            names = sorted({local_name(name) for shape in tree.shapes for name in shape})
            raise ValueError(f"it has no element {text!r}; it has {', '.join(names[:40])}")
        if self._has_text and self.options.layer == "lemma" and not self._collector.found_lemmas:
            raise ValueError(NO_LEMMAS)
        if is_watched:
            vars(self).clear()  # once they are out of a tree, lxml takes quadratic time to let go of elements
            root.clear()  # such a parser and its tree refer to each other

    def survey(self, tree: Tree, unfinished: list[Element]) -> None:
        """Add to the attributes what the user need not say."""

    def describe(self, element: Element, record: Record) -> None:
        """Give the record of a document what the file says of it. It has the fields and dates of the one around it."""

    def described_by(self, root: Element) -> Iterable[Element]:
        """Return the elements that `describe` will need, when the text around them has been let go."""
        return ()

    def cleaned(self, text: bytes) -> bytes:
        """Return a run of text as it is to be read."""
        return _mended(text)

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
        self.marked.clear()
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
        self.marked |= dict.fromkeys(self._holders, Role.BLOCK) | dict.fromkeys(self.units, Role.DOCUMENT)
        return tree

    def _release(self, root: Element) -> Parts:
        """Yield and remove the documents that are complete. If there are none, shelve the text that is."""
        unfinished = [root]
        while len(unfinished[-1]):
            unfinished.append(unfinished[-1][-1])
        self._lay_out(root, unfinished)
        record, is_text, around = Record(), self.texts is None, with_ancestors(self.units)
        for parent in unfinished:
            if parent.tag in self._released or local_name(parent.tag) in self.read_whole:
                break
            record = self._record(parent, record) if parent in self.units or parent is root else record
            is_text |= parent in self._holders
            if ready := [child for child in parent[:-1] if child in around]:
                yield from self._parts(record, self._collector.parts_of(ready, is_text))
                self._released.update(child.tag for child in ready)
                self._settled.clear()
                return _remove(parent, ready)
        if not _BY_POSITION.search(f"{self.options.text} {self.options.time} {self.options.unit}"):
            dates = [node for nodes in self.times.values() for node in nodes]
            sealed = {*self.described_by(root), *self._settled, *root.iter(_STUB)}
            sealed.update(element for element, attribute in dates if not attribute)
            chosen = (node.element for node in (*dates, *(self.texts or ())))
            kept = with_ancestors([*sealed, *self.marked, *chosen, unfinished[-1]])
            self._shelve(root, self.texts is None, kept, sealed, set(unfinished))

    def _shelve(self, parent: Element, is_text: bool, kept: set[Any], sealed: set[Any], unfinished: set[Any]) -> None:
        """Leave a stub for each run of blocks that has nothing to be ``kept``. What is ``sealed`` is not entered."""
        is_text, role_of = is_text or parent in self._holders, self._collector.role_of
        if parent in sealed or (is_text and role_of(parent) not in (*_BLOCKS, Role.INLINE)):
            return
        self._settled |= {parent} - unfinished
        if is_text and role_of(parent) in _BLOCKS and parent not in unfinished and kept.isdisjoint(parent):
            if len(parent):
                parent.append(self._stub_for(parent, parent))
                parent.text = None
                del parent[:-1]
            return
        for is_kept, group in groupby(list(parent), kept.__contains__):
            run = list(group)
            for child in filterfalse(sealed.__contains__, run) if is_kept else ():
                self._shelve(child, is_text, kept, sealed, unfinished)
            if is_kept or not is_text:
                continue
            while run and role_of(run[-1]) != Role.BLOCK:
                run.pop()
            if run := list(dropwhile(lambda child: role_of(child) != Role.BLOCK, run)):
                tail, run[-1].tail = run[-1].tail, None
                run[0].addprevious(stub := self._stub_for(run, parent))
                stub.tail = tail
                _remove(parent, run)

    def _stub_for(self, content: Any, parent: Element) -> Element:
        if self._shelf is None:
            self._shelf = tempfile.TemporaryFile(prefix="timevec-")  # noqa: SIM115
            weakref.finalize(self, self._shelf.close)
        stub = parent.makeelement(_STUB)
        if parts := self._collector.parts_of(content, True):
            stub.text, self._has_text = b"%s%d%s" % (TICKET, self._shelf.seek(0, 2), TICKET), True
            pickle.dump(parts, self._shelf)
        return stub

    def _redeemed(self, part: Any) -> Iterator[Any]:
        """Yield a part, with what each ticket in it stands for."""
        if isinstance(part, Sentence) and TICKET.decode() in part.text:
            yield from self._take(part.text.encode().split(TICKET)[1])
            return
        part, *runs = part.split(TICKET) if isinstance(part, bytes) else [part]
        for start, after in zip(runs[::2], runs[1::2], strict=True):
            for piece in (*self._take(start), after):
                if len(part) > _PIECE:
                    yield part
                    part = b""
                part += piece
        yield part

    def _take(self, start: bytes) -> list[Any]:
        self._shelf.seek(int(start))
        return pickle.load(self._shelf)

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
        parts = self._collector.parts_of(element, is_text or element in self._holders)
        parts = self._in_attributes.get(element, []) + parts
        return self._parts(record, parts or [b""] * (element in self.units))

    def _parts(self, record: Record, parts: list[Any]) -> Parts:
        """Text between documents is a document too."""
        current = record
        for part in chain.from_iterable(map(self._redeemed, parts)) if self._shelf else parts:
            if type(part) is tuple:
                yield from self._document(part[0], self._record(part[0], record), part[1])
                current = Record(record.fields | {"id": ""}, True, record.dates, record.others)
                continue
            self._has_text |= bool(part)
            if isinstance(part, Sentence):
                yield current, Sentence(_mended(part.text.encode()).decode(), part.tokens)
            else:
                yield current, self.cleaned(part)


def roles(**names: str) -> dict[str, Rule]:
    """Return the rules for lists of names, given by role: ``roles(BLOCK="p div")``."""
    return {name: Role[role] for role, listed in names.items() for name in listed.split()}


def uncut(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the same markup in chunks that cut no tag or entity in two."""
    held = b""
    for chunk in chunks:
        chunk = held + chunk
        starts = (chunk.rfind(b"<", -4096), chunk.rfind(b"&", -34), len(chunk))
        cut = next(start for start in starts if start >= 0)
        held = chunk[cut:]
        yield chunk[:cut]
    yield held


def _remove(parent: Element, children: list[Element]) -> None:
    for child in children:
        child.clear()  # lxml is slow to remove a whole branch
        parent.remove(child)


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
    text = re.sub(DOUBTFUL_BREAK, lambda mark: b"" if _is_closed_up(mark.string, mark.start()) else b" ", text)
    return _DAMAGED.sub(_damaged_word, text.decode()).encode() if LOST in text else text


def _damaged_word(match: re.Match[str]) -> str:
    """A middle dot keeps a word in one piece. It would fall off either end, and leave a stump to pass for a word."""
    word = re.sub(f"{LOST.decode()}+", "·", match[0])
    return word if word.strip("·") == word else "·"


def _is_closed_up(text: bytes, at: int) -> bool:
    if text[at + 1 : at + 2] in b".,;:!?)":
        return True
    around = text[max(at - 60, 0) : at].replace(DOUBTFUL_BREAK, b" ") + text[at : at + 60]
    match = _HALVES.search(around.decode(errors="ignore"))
    if match is None or not match[2].islower():
        return False
    halves, nearby = [half.encode() for half in match.groups()], (max(at - _NEARBY, 0), at + _NEARBY)
    return text.find(b"".join(halves), *nearby) >= 0 or all(text.find(b" %s " % half, *nearby) < 0 for half in halves)
