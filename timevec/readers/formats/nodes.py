"""Finds elements and attributes by name or by XPath, whatever their namespace, and reads the dates in them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from lxml import etree

from timevec.readers.formats.fields import plain_name, readable_date

Element = Any

_NAME = re.compile(r"[\w:. -]+")
_PREFIX = re.compile(r"""('[^']*'|"[^"]*")|(?<![\w@.-])[\w-]+:(?=[^\W\d])""")
_NAMED_BY_ATTRIBUTE = ("meta", "field")
_KINDS = ("type", "name", "key", "code", "tag")  # attributes that say what an element is
# TEI's attributes for a date, each of which also has a form that ends in -iso.
_ENDS = (("when", "value", "date", "datetime", "content", "iso8601date"), ("from", "notbefore"), ("to", "notafter"))


class Node(NamedTuple):
    """An element, or one of its attributes."""

    element: Element
    attribute: str | None = None

    @property
    def name(self) -> str:
        """Its attribute's name, or its element's in lower case, which for ``<meta name="date">`` is ``date``."""
        name = local_name(self.element.tag)
        return self.attribute or (self.element.get("name", name) if name in _NAMED_BY_ATTRIBUTE else name)

    @property
    def date(self) -> str:
        """The date that it gives, in attributes, in parts such as ``<year>`` and ``<month>``, or in words."""
        element = self.element
        if self.attribute is not None:
            return element.get(self.attribute).strip()
        if not len(element) and not element.keys():
            return text_of(element)
        parts = {plain_name(key).removesuffix("iso"): value for key, value in element.items()}
        parts |= {plain_name(child.tag): text_of(child) for child in element}
        when, first, last = (next(filter(None, map(parts.get, names)), "") for names in _ENDS)
        year, month, day = (parts.get(name, "") for name in ("year", "month", "day"))
        joined = "-".join(filter(None, [year, month, day])) if month.isdigit() else f"{year} {month} {day}".strip()
        stated = [when, year and joined, "/".join(dict.fromkeys(filter(None, [first, last])))]
        return next((date for date in stated if date and readable_date(date)), text_of(element) or when)

    def xpath(self, document: Element) -> str:
        """Return an XPath that picks it in a ``document``, and its like in others."""
        steps = [] if self.attribute is None else [f"@{self.attribute}"]
        for element in takewhile(lambda outer: outer is not document, path_of(self.element)):
            step = step_to(element)
            alike = [other for other in element.getparent().iterchildren(element.tag) if step_to(other) == step]
            steps.append(step + f"[{alike.index(element) + 1}]" * (len(alike) > 1))
        return "//" + "/".join([_bare(document.tag), *reversed(steps)])


class Tree:
    """A file's elements, or those that have been parsed and not yet read."""

    def __init__(self, root: Element) -> None:
        self.root = root

    @cached_property
    def shapes(self) -> set[tuple[str, ...]]:
        """Each tag with each list of attributes that it has."""
        return {(element.tag, *element.keys()) for element in self.root.iter("*")}

    def named(self, fits: Callable[[str], Any]) -> list[Node]:
        """Return the elements and attributes whose name ``fits``, in order."""
        whole = {tag for tag, *_ in self.shapes if fits(tag) and tag not in _NAMED_BY_ATTRIBUTE}
        tags = whole | {tag for tag, *keys in self.shapes if tag in _NAMED_BY_ATTRIBUTE or any(map(fits, keys))}
        nodes, fits = [], cache(fits)
        for element in self.root.iter(*tags) if tags else ():
            if element.tag in whole or fits(Node(element).name):
                nodes.append(Node(element))
            else:
                nodes += [Node(element, key) for key in element.keys() if fits(key)]  # noqa: SIM118
        return nodes

    def select(self, wanted: str) -> list[Node]:
        """Return what a name or an XPath stands for. Unless it starts with a slash, an XPath may match anywhere."""
        if is_name(wanted):
            return self.named(lambda name: plain_name(name) == plain_name(wanted))
        for element in self.root.iter("*"):
            if ":" in element.tag or "}" in element.tag:
                element.tag = _bare(element.tag)
        vars(self).pop("shapes", None)
        spaces = {prefix: address for prefix, address in self.root.nsmap.items() if prefix}  # for attributes
        try:
            found = self.root.xpath("//" * (wanted[0] not in "/(") + _PREFIX.sub(r"\1", wanted), namespaces=spaces)
            return [Node(one.getparent(), one.attrname) if hasattr(one, "attrname") else Node(one) for one in found]
        except (etree.XPathError, TypeError, AttributeError) as error:
            raise ValueError(f"{wanted!r} is no XPath that selects elements or attributes ({error})") from None


def is_name(wanted: str) -> bool:
    """Tell a name from an XPath."""
    return _NAME.fullmatch(wanted) is not None and "::" not in wanted


@lru_cache(maxsize=1024)
def local_name(tag: str) -> str:
    """Return a name in lower case, without its namespace."""
    return _bare(tag).lower()


def text_of(element: Element) -> str:
    """Return all the text in an element, on one line."""
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())


def path_of(element: Element) -> list[Element]:
    """Return an element and those around it, innermost first."""
    return [element, *element.iterancestors()]


def with_ancestors(elements: Iterable[Element]) -> set[Element]:
    """Return the elements and all those around them."""
    found = set()
    for element in elements:
        while element is not None and element not in found:
            found.add(element)
            element = element.getparent()
    return found


def by_xpath(dates: dict[Node, str], document: Element) -> dict[str, str]:
    """Return a document's different dates by the XPath of each. That of one record among many needs none."""
    nodes = {date: node for node, date in reversed(dates.items())}
    is_needed = len(nodes) > 1 or document.getparent() is None
    return {nodes[date].xpath(document) if is_needed else "": date for date in dict.fromkeys(dates.values())}


def step_to(element: Element) -> str:
    """Return the step of XPath that picks an element and others of its kind."""
    kinds = (f"[@{key}={value!r}]" for key, value in element.items() if key.lower().endswith(_KINDS))
    return _bare(element.tag) + "".join(kinds)


def _bare(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2]
