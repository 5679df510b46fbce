"""Reads JSON whose records stand one to a line, in an array, or in lists inside those, as an API's pages hold them."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from timevec.readers.columns import HEADER_ROWS, Columns, Rows, Steps, getter
from timevec.readers.documents import Skipped
from timevec.readers.files import Source, open_text

_SCRIPT = re.compile(r"^\s*window\.[\w.]+ *= *")  # as a Twitter archive's tweets.js starts
_BETWEEN = re.compile(r"[\s;]*")
_OTHER_LISTS = "lists of records inside or beside those that were read"
_NESTED = frozenset([dict, list])
_DEEPEST = 8  # levels of nesting in which a column is looked for


def json_rows(path: Source, columns: Columns, codec: str, skipped: Skipped) -> Rows:
    """Yield the records. Any may leave a column out, but one of the first few must have it."""
    values = _values(path, codec)
    first = list(islice(values, HEADER_ROWS))
    while first and not any(value for *_, value in first) and (later := next(values, None)):
        first.append(later)
    filled = [value for *_, value in first if value]
    read, fields = _layout(filled, columns, path) if filled else ([()], [])
    getters, named, shapes = list(map(getter, fields)), set(), set()
    for label, number, value in chain(first, values):
        for place, records in _lists([value]).items():  # any line may be the first to have a list
            if place in read or place in named or (shape := (place, frozenset(chain(*records)))) in shapes:
                continue
            shapes.add(shape)
            if None in columns.find(list(columns.with_paths(fields_of(records))), path):
                continue
            if len(place) == len(read[0]):
                read.append(place)
            else:
                named.add(place)
                skipped.add(_OTHER_LISTS, (f"{'.'.join(place)!r} in {path}",))
        for record in [one for place in read for one in _inside(value, place)] or [value] if read[0] else [value]:
            if not isinstance(record, dict):
                raise ValueError(f"{label} {number}: expected an object with named fields, got {record!r:.80}")
            if record.get("truncated") is True and isinstance(whole := record.get("extended_tweet"), dict):
                record["text"] = whole.get("full_text") or record.get("text")  # Twitter's stream cuts "text" at 140
            yield label, number, [get(record) for get in getters] if record else None


def _layout(values: list[Any], columns: Columns, path: Source) -> tuple[list[Steps], list[Steps]]:
    """Return the outermost places whose records have the columns, and where each column is in a record."""
    places = {(): [value for value in values if isinstance(value, dict)]} | _lists(values)
    fields = {place: columns.with_paths(fields_of(records[: 10 * HEADER_ROWS])) for place, records in places.items()}
    fitting = sorted((place for place in places if None not in columns.find(list(fields[place]), path)), key=len)
    if len(values) == 1 and len(fitting) > 1 and not fitting[0] and len(_inside(values[0], fitting[1])) > 1:
        del fitting[0]  # a file's one object is what its records come in, though it have a message and a date
    if not fitting:
        only = values[0] if len(values) == 1 and isinstance(values[0], dict) else {}
        if len(only) > 1 and ({*map(type, only.values())} == {dict} or set(only) == {"columns", "index", "data"}):
            raise ValueError(
                f"{path} holds a table by its columns or its index, as pandas' to_json() writes by default; save it"
                " with to_json(orient='records', lines=True), or pass pandas.read_json(path) as the table"
            )
        raise columns.not_found(sorted(map(list, fields.values()), key=len, reverse=True), path)
    lists_read = [place for place in fitting if len(place) == len(fitting[0])]
    header = {name: steps for place in lists_read for name, steps in fields[place].items()}
    return lists_read, [list(header.values())[at] for at in columns.require(list(header), path)]


def _lists(values: list[Any]) -> dict[Steps, list[Any]]:
    """Return the objects that are in lists inside some ``values``, at any depth, by where the lists are."""
    found: dict[Steps, list[Any]] = {}
    waiting: list[tuple[Steps, Any]] = [((), value) for value in values if type(value) is dict]
    for above, record in waiting:
        for key, value in () if _NESTED.isdisjoint(map(type, record.values())) else record.items():
            if type(value) is dict:
                waiting.append(((*above, key), value))
            elif type(value) is list and value and (items := [item for item in value if type(item) is dict]):
                found.setdefault(place := (*above, key), []).extend(items)
                waiting += [(place, item) for item in items]
    return found


def _inside(value: Any, place: Steps) -> list[Any]:
    """Return what is at a ``place``, going through every item of each list on the way."""
    values = [value]
    for step in place:
        found = (one.get(step) for one in values if isinstance(one, dict))
        values = [item for one in found if one for item in (one if isinstance(one, list) else [one])]
    return values


def fields_of(records: list[Any]) -> list[Steps]:
    """Return where the records have fields. One that is null in some and an object in others is none."""
    found = dict.fromkeys(steps for record in records for steps in _leaves(record))
    objects = {steps[:depth] for steps in found for depth in range(len(steps))}
    return [steps for steps in found if steps not in objects]


def _leaves(record: dict[str, Any], above: Steps = ()) -> Iterator[Steps]:
    for key, value in record.items():
        if isinstance(value, dict) and value and len(above) < _DEEPEST:
            yield from _leaves(value, (*above, str(key)))
        else:
            yield *above, str(key)


def _values(path: Source, codec: str) -> Iterator[tuple[str, int, Any]]:
    """Yield the value on each line; or, if the first is spread over lines, each in the file. Arrays are opened."""
    label, decode, is_first = f"{path}, line", json.JSONDecoder().raw_decode, True
    with open_text(path, codec) as file:
        for number, line in enumerate(file, 1):
            text, at = line.strip(), 0
            if is_first and text:
                text, is_first = _SCRIPT.sub("", text), False
                text += "" if text[-1:] in "}]" and text[0] + text[-1] != "[}" else file.read().rstrip()
            if not text:
                yield label, number, {}
            while at < len(text):
                try:
                    value, at = decode(text, at)
                except (json.JSONDecodeError, RecursionError) as error:
                    raise ValueError(
                        f"{label} {number}: expected one JSON object a line, or one array of objects ({error})"
                    ) from error
                if isinstance(value, list):
                    yield from ((f"{path}, record", position, record) for position, record in enumerate(value, 1))
                else:
                    yield label, number, value
                at = at if at == len(text) else _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
