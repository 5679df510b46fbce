"""What is known of each document, as arrays and as a table."""

import datetime as dt
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import xxhash

from timevec.corpus import spool
from timevec.corpus.contents import Contents
from timevec.corpus.labels import Labels, labels_of, renumber
from timevec.corpus.originals import Originals
from timevec.corpus.spool import Strings
from timevec.readers.columns import column_key
from timevec.support.text import table_cell
from timevec.time.days import Days
from timevec.time.periods import Binning, describe
from timevec.time.times import MAX_YEAR, Time, calendar_date, parse_time, years

if TYPE_CHECKING:
    import pandas as pd

_DAY_AND_HOUR = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[^/-]*(?:-[\d:]+)?$")  # and not the start of an interval


class IndexName(str):
    """The name of a table's index. Every mask that is made from the table has it, and so tells whose it is."""

    order = 0  # the `order_of` the corpus


def order_of(contents: Contents) -> int:
    """Return a digest of which documents a corpus has, and in what order."""
    return xxhash.xxh3_64_intdigest(
        np.column_stack([contents._first_tokens, np.diff(contents.document_starts)]).tobytes()
    )


def codes_of(contents: Contents, name: str) -> np.ndarray:
    """Number the values of "id" or a kept column from 0, with -1 for missing ones: int32 of shape (documents,).

    A document that was given no id has a number of its own.
    """
    sources, originals = contents.document_sources, contents.originals
    if column_key(name) != "id":
        return _column(contents, name).codes(sources)[0]
    if originals is None:
        return np.unique(sources, return_inverse=True)[1].astype(np.int32)
    n_sources, is_given = len(originals.ids_given), originals.ids_given[sources]
    if is_given.any():
        sources = np.where(is_given, originals.cells["id"].codes(sources)[0].astype(np.int64) + n_sources, sources)
    return renumber(sources, 2 * n_sources)[0]


def document_tokens(contents: Contents) -> np.ndarray:
    """Return each document's tokens, with counts honoured: int64 of shape (documents,)."""
    if contents.sentence_counts is None:
        return np.diff(contents.sentence_starts[contents.document_starts])
    tokens = np.zeros(contents.n_documents, np.int64)
    for chunk in spool.chunks(len(contents.sentence_counts)):
        documents = spool.owners(contents.document_starts, chunk)
        lengths = np.diff(contents.sentence_starts[chunk.start : chunk.stop + 1])
        np.add.at(tokens, documents, lengths * contents.sentence_counts[chunk])
    return tokens


def days_of(contents: Contents) -> np.ndarray:
    """The first and last day that each document may be from, counted from 1970: (documents, 2).

    They are its period's if it has no time of its own, or was dealt into another period. Where the periods are plain
    labels, both are its period's position.
    """
    periods = contents.document_periods
    if not contents.timeline.spans:
        return np.column_stack([periods, periods])
    spans = np.array(contents.timeline.spans)[periods]
    if (times := known_times(contents)) is None:
        return spans
    days = np.array([(min(readings).first, max(readings).last) for readings in times.readings])[times.codes]
    days = np.column_stack([np.maximum(days[:, 0], spans[:, 0]), np.minimum(days[:, 1], spans[:, 1])])
    return days if (days[:, 0] <= days[:, 1]).all() else spans


def is_within(contents: Contents, start: Any, end: Any) -> np.ndarray:
    """Return whether each document's time, which may be finer than its period, overlaps the span."""
    timeline, days = contents.timeline, days_of(contents)
    if timeline.spans:
        ends = -MAX_YEAR if start is None else start, MAX_YEAR if end is None else end
        try:
            ((first, last),) = Binning([ends]).timeline().spans
        except ValueError as error:
            raise ValueError(f"start and end must be times in order, got {start!r} and {end!r} ({error})") from None
    else:
        first = 0 if start is None else timeline.index(start)
        last = len(timeline) if end is None else timeline.index(end)
        if first > last:
            raise ValueError(f"start and end must be periods in order, got {start!r} and {end!r}")
    return (days[:, 0] <= last) & (days[:, 1] >= first)


def with_originals(contents: Contents) -> tuple[Originals, np.ndarray]:
    """Return the originals and each document's place in them. Arrays have their positions and periods to stand in."""
    if contents.originals is not None:
        return contents.originals, contents.document_sources
    size, timeline = contents.n_documents, contents.timeline
    times = labels_of(timeline.descriptions if timeline.spans else timeline.names).take(contents.document_periods)
    cells = {"id": labels_of(contents.document_sources.tolist()), "time": times}
    return Originals(cells, np.zeros(size, bool), Strings.blank(size)), np.arange(size)


def as_frame(contents: Contents) -> "pd.DataFrame":
    """Return each document's id, time, period, tokens and kept columns."""
    import pandas as pd

    originals, sources = with_originals(contents)
    times = _times(contents) if contents.timeline.spans else None
    columns = {
        "id": _cells(originals.cells["id"], sources),
        "time": _cells(originals.cells["time"], sources) if times is None else times,
        "period": pd.Index(contents.timeline.labels)[contents.document_periods],
        "tokens": document_tokens(contents),
        **{table_cell(name): _cells(originals.cells[name], sources) for name in contents.columns},
    }
    name = IndexName("document")
    name.order = order_of(contents)
    return pd.DataFrame(columns, index=pd.RangeIndex(contents.n_documents, name=name))


def _column(contents: Contents, name: str) -> Labels:
    for kept in contents.columns:
        if column_key(kept) == column_key(name):
            return with_originals(contents)[0].cells[kept]
    if not contents.has_documents:
        raise ValueError(f"n-grams have no documents, and so no column {name!r}")
    others = f"its columns are {', '.join(map(repr, ['id', *contents.columns]))}"
    raise ValueError(
        f"the corpus has no column {name!r}: {others if contents.columns else 'none was kept'}."
        f" To keep one, read the texts with keep=[{name!r}]"
    )


def _cells(labels: Labels, sources: np.ndarray) -> Any:
    """Return an array of the type that suits the values: pandas' own if one is missing and NumPy's has no NaN."""
    import pandas as pd

    codes, positions = labels.codes(sources)
    values = labels.decoded(positions)
    types = set(map(type, values))
    if types == {dt.datetime} and len({value.utcoffset() for value in values}) > 1:
        values = [value.astimezone(dt.UTC) if value.tzinfo else value.replace(tzinfo=dt.UTC) for value in values]
    if str in types:
        values = list(map(table_cell, values))
    is_nullable = types in ({int}, {bool}) and codes.min() < 0
    distinct = pd.array(values) if is_nullable else pd.Series(values).array
    return distinct.take(codes, allow_fill=True)


def _times(contents: Contents) -> np.ndarray | None:
    """Return the times as years if all are, or as dates if all are days. None leaves them as they were given."""
    if (times := known_times(contents)) is None or any(len(readings) > 1 for readings in times.readings):
        return None
    spans = [days for (days,) in times.readings]
    if all(first == last for first, last in spans):
        return np.array([first for first, _ in spans], "datetime64[D]").astype("datetime64[s]")[times.codes]
    numbers = [calendar_date(first)[0] for first, _ in spans]
    is_yearly = all(span == years(year, year) for span, year in zip(spans, numbers, strict=True))
    return np.array(numbers)[times.codes] if is_yearly else None


class OwnTimes(NamedTuple):
    """Each document's position in ``readings``: the days of its time, twice if it is unclear which is the month."""

    codes: np.ndarray
    readings: list[list[Days]]
    written: list[Any]
    has_order: bool = False  # whether a time is written as 01/02/2024 is, with the day or the month first


def own_times(contents: Contents, time_format: str | None = None) -> OwnTimes:
    """Return the documents' times, which may be finer than their periods. N-grams and arrays have only those."""
    if contents.originals is None:
        if not contents.timeline.spans:
            raise ValueError("the periods are plain labels, and the documents have no times")
        used, codes = np.unique(contents.document_periods, return_inverse=True)
        return OwnTimes(codes, [[contents.timeline.spans[period]] for period in used], used.tolist())
    if time_format is None and contents.rules is not None:
        time_format = contents.rules.time_format
    codes, positions = (labels := contents.originals.cells["time"]).codes(contents.document_sources)
    numbers: dict[Any, int] = {}
    days = [
        numbers.setdefault(time[:10] if isinstance(time, str) and _DAY_AND_HOUR.match(time) else time, len(numbers))
        for time in labels.decoded(positions)
    ]
    codes, parsed = np.array(days)[codes], [_parse(time, time_format) for time in numbers]
    day_first = any(time.month_first is None for time in parsed)
    month_first = any(time.day_first is None for time in parsed)
    readings = [time.readings if day_first == month_first else [time.readings[-month_first]] for time in parsed]
    times = OwnTimes(codes, readings, list(numbers), day_first or month_first)
    if contents.rules is None and contents.timeline.spans:
        _check_against_periods(contents, times)
    return times


def known_times(contents: Contents) -> OwnTimes | None:
    """Return the `own_times`, unless they are plain labels, or in a format that a file of format 1 does not tell."""
    try:
        return own_times(contents)
    except ValueError:
        return None


def _parse(time: Any, time_format: str | None) -> Time:
    # A date that came as an object was stored in ISO form, whatever the format of those that came as text.
    try:
        return parse_time(time, time_format)
    except ValueError:
        if time_format is None or not re.fullmatch(r"\d{4}-\d\d-\d\d", str(time)):
            raise
        return parse_time(time)


def _check_against_periods(contents: Contents, times: OwnTimes) -> None:
    """A file of format 1 does not say how its times are written, so make sure that they are read as they were."""
    spans, periods = contents.timeline.spans, np.zeros(len(times.readings), np.int64)
    periods[times.codes] = contents.document_periods
    for time, candidates, period in zip(times.written, times.readings, periods.tolist(), strict=True):
        if not any(days.first <= spans[period].last and days.last >= spans[period].first for days in candidates):
            raise ValueError(
                f"the time {time!r} does not read as part of its period, {describe(spans[period])};"
                " say how it is written with time_format="
            )
