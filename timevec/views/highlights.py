"""What is worth showing of a word's change: the choices that the plots, the report and the command line share."""

import re

import numpy as np
import pandas as pd

from timevec.time.days import Days, calendar_date
from timevec.time.periods import Binning, Timeline
from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.parts import ATTESTED_USES

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_GAP_FACTOR = 1.5
_NOTABLE_SHARE = 0.25  # of the uses, for a set phrase
_MOST_SPANS = 3
_MAIN_SHARE = 2 / 3  # of the length of the largest change vector


def lost_and_gained(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Separate the two halves of a table from ``neighbor_changes``, each with its most telling word first."""
    (before, after), words = table.to_numpy().T, table.index.to_numpy()
    is_gained = np.isnan(before) | (after > before)
    return words[~is_gained].tolist(), words[is_gained].tolist()


def words_to_follow(
    model: TemporalVectors, word: str, changes: pd.DataFrame, count: int = 3, min_count: int = ATTESTED_USES
) -> list[list[str]]:
    """Choose, from the ``neighbor_changes`` of ``word``, up to ``count`` of each kind whose curves have few gaps."""
    own = model.attested(model.row(word), min_count)

    def fullest(words: list[str]) -> list[str]:
        coverage = model.attested(model.rows(words), min_count)[own].sum(axis=0) / max(own.sum(), 1)
        return [words[position] for position in np.argsort(-np.minimum(coverage, 0.7), kind="stable")[:count]]

    return list(map(fullest, lost_and_gained(changes)))


def change_spans(model: TemporalVectors, word: str, min_count: int = ATTESTED_USES) -> list[tuple[int, int]]:
    """Return, for each main change of ``word``, the last period before it and the first after it, as positions.

    A frequent word has many small changes, and marking them all would hide the large ones. A method that moves every
    word in every period has only its largest listed. Where the model has an interval for the date, that is the span.
    """
    row, vectors, columns = model.row(word), model.word_vectors, model.changes.columns
    if "when_low" in columns and model.changes.when[row] > 0:
        return [(int(columns["when_low"][row]) - 1, int(columns["when_high"][row]))] if vectors.moves[row] else []
    attested, when = np.flatnonzero(model.attested(row, min_count)), int(model.changes.when[row])
    if not len(attested) or not vectors.moves[row]:
        return []
    if not model.sparse_paths:
        return [(when - 1, when)] if attested[0] < when <= attested[-1] else []
    own = np.flatnonzero((vectors.word == row) & (vectors.last > attested[0]) & (vectors.first <= attested[-1]))
    sizes = cosine.lengths(vectors.vectors[own])
    is_main = (vectors.first[own] <= when) & (when <= vectors.last[own])
    largest = cosine.largest(sizes, _MOST_SPANS)
    is_main[largest] |= sizes[largest] >= _MAIN_SHARE * sizes.max(initial=0)
    ends = np.column_stack([vectors.first[own] - 1, vectors.last[own]]).clip(attested[0], attested[-1])
    return sorted({(before, after) for before, after in ends[is_main].tolist() if before < after})


def citation(time: object, document: object, share: float = 0) -> str:
    """Say where an example sentence is from, and its phrase's ``share`` if large."""
    return "; ".join(filter(None, [f"{spelt_time(time)}, {spelt_id(document)}", phrase_remark(share)]))


def spelt_id(document: object) -> str:
    """Spell a document's id. A bare number would read like part of the date."""
    return f"document {document}" if isinstance(document, int) else str(document)


def phrase_remark(share: float) -> str:
    """Say what ``share`` of the uses have an example's set phrase; nothing if it is small."""
    return f"{share:.0%} of these uses are in this phrase" if share >= _NOTABLE_SHARE else ""


def spelt_time(time: object) -> str:
    """Spell a document's time, without the midnight of a date or the decimal of a year that was stored as a float."""
    return re.sub(r"(?:[ T]00:00:00(?:\.0+)?(?:Z|\+00:?00)?|(?<=^\d{4})\.0)$", "", str(time))


def short_labels(timeline: Timeline) -> list[str]:
    """Return each period's label as text, or its whole span where that is longer. A week goes by its first day."""
    if timeline.unit in (None, "year"):
        return long_labels(timeline)
    periods = zip(timeline.labels, timeline.spans, map(name_of, timeline.spans), strict=True)
    unit = Binning(timeline.unit)
    return [str(label).partition("/")[0] if unit.span_of(span.first) == span else name for label, span, name in periods]


def long_labels(timeline: Timeline) -> list[str]:
    """Return each period's whole span as text."""
    return list(map(name_of, timeline.spans)) or timeline.descriptions


def name_of(span: Days) -> str:
    """Write a span as people do: "1980-1999", "July to September 2010" or "4 March 1985"."""
    first, last = ends_of(span)
    if first == last:
        return first
    if first.isdigit():
        return f"{first}-{last}"
    return f"{first.removesuffix(last[-5:]) if last[-4:].isdigit() else first} to {last}"


def ends_of(span: Days) -> tuple[str, str]:
    """Write the start and the end of a span, as years, months or days: the longest that it is made of."""
    dates = calendar_date(span.first), calendar_date(span.last)
    edges = dates[0], calendar_date(span.last + 1)
    n_fields = 3 if any(day > 1 for _, _, day in edges) else 2 if any(month > 1 for _, month, _ in edges) else 1
    first, last = (" ".join([str(day), _MONTHS[month - 1], str(year)][-n_fields:]) for year, month, day in dates)
    return with_era(first), with_era(last)


def with_era(years: str) -> str:
    """Spell a year such as -200 as "200 BC"."""
    return re.sub(r"(?<!\d)-([1-9]\d*)", r"\1 BC", years)


def positions(timeline: Timeline) -> np.ndarray:
    """Return where each period lies on a time axis: its start in years, or its number if it has no date."""
    years = timeline.years
    return np.arange(len(timeline), dtype=float) if years is None else years


def breaks(timeline: Timeline) -> np.ndarray:
    """Return the positions of the periods that follow an unusually long stretch without text."""
    if not timeline.spans:
        return np.empty(0, dtype=int)
    first, last = np.array(timeline.spans).T
    strides = np.diff(first)
    return np.flatnonzero((first[1:] > last[:-1] + 1) & (strides > _GAP_FACTOR * np.median(strides))) + 1
