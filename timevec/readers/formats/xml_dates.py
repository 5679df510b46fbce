"""Which of the elements and attributes in XML of no known vocabulary may date a text."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache

from timevec.readers.formats.fields import ORIGINAL, dates_among, is_date, plain_name, readable_date, years_of
from timevec.readers.formats.nodes import Element, Node, Tree, by_xpath, local_name, name_of, step_to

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


@lru_cache(maxsize=1024)
def is_other(name: str) -> bool:
    """Tell whether the dates in an element of this name, or of this type, are those of something else."""
    return _OF_OTHERS.fullmatch(plain_name(name)) is not None


def is_cited(path: list[Element]) -> bool:
    """Tell whether a path of elements leads through a list of references."""
    return any(_CITING.fullmatch(plain_name(element.tag)) for element in path)


def is_in_prose(element: Element) -> bool:
    """Tell whether there is text right beside an element."""
    before = element.getprevious()
    text = before.tail if before is not None else getattr(element.getparent(), "text", None)
    return bool((text and not text.isspace()) or (element.tail and not element.tail.isspace()))


def likely_dates(tree: Tree) -> list[Node]:
    """Return the dates by their names. The ``<Year>`` of an ``<ArticleDate>`` is none, nor is one in prose."""
    return [
        node
        for node in tree.named(is_date)
        if (outer := node.element if node.attribute else node.element.getparent()) is not None
        and (node.attribute == "date" or not local_name(outer.tag).endswith("date"))
        and (node.attribute or local_name(outer.tag) not in ("p", "s", "l", "td"))
        and not (is_in_prose(node.element) or is_other(_type_of(node.element)))
    ]


def best_dates(nodes: list[Node], document: Element) -> dict[str, str]:
    """Return those with the best claim. Writing outranks the rest, and of two publications the earlier counts."""
    if len(nodes) == 1 and document.getparent() is not None:
        return {"": readable_date(date := nodes[0].date) or date}
    if len(nodes) > 1 and all(node.attribute and node.element is document for node in nodes):
        return dates_among(document.attrib)
    dates = {node: readable_date(date) or date for node in nodes if (date := node.date)}
    names = {node: plain_name(node.attribute or name_of(node.element)) for node in dates}
    readable = [node for node in names if readable_date(dates[node])]
    best = [node for node in readable if ORIGINAL.match(_type_of(node.element)) or ORIGINAL.match(names[node])]
    if not best and readable and set(names.values()) == {"pubdate"}:
        best = [min(readable, key=lambda node: years_of(dates[node])[1])]
    return by_xpath({node: dates[node] for node in best} or dates, document) or {"": ""}


def unnamed_dates(document: Element, marked: Container[Element]) -> Iterator[tuple[str, str]]:
    """Yield the XPath and years of whatever recurs and always holds a date: its records may be many, under any name."""
    years: dict[str, list[str | None]] = defaultdict(list)
    waiting = [document]
    for element in waiting:
        children = (child for child in element if not (child in marked and is_date(child.tag)))  # which were judged
        waiting += [child for child in children if not _is_aside(child.tag)]
        values = {"": None if len(element) else element.text} | {f"/@{key}": value for key, value in element.items()}
        for step, value in values.items() if element is not document and not is_in_prose(element) else ():
            if value and not _is_aside(step.removeprefix("/@")):
                outer = step_to(element.getparent())  # as in MARC, it may say what the element is
                years["//" + f"{outer}/" * ("[" in outer) + step_to(element) + step].append(_year_of(value))
    for xpath, found in years.items():
        if all(found) and len(set(found)) > 1:
            yield from ((xpath, str(year)) for year in dict.fromkeys(found))


@lru_cache(maxsize=1024)
def _is_aside(name: str) -> bool:
    """The entries of a feed may say only when they were updated, which is still not when it was downloaded."""
    return plain_name(name) != "updated" and (is_other(name) or local_name(name) in _PROSE)


def _year_of(value: str) -> str | None:
    if match := _LIKE_A_DATE.fullmatch(value := value.strip(" \n.,")):
        return match[1]
    match = _LIKE_A_DAY.fullmatch(value)
    return match[1] if match and readable_date(value) == value else None


def enclose_runs(parent: Element, tag: str) -> None:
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
