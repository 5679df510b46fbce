"""Makes one corpus of several."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from timevec.corpus.assembly import Assembly, Piece
from timevec.corpus.contents import AnyCorpus, Contents
from timevec.corpus.dating import positions_in
from timevec.corpus.document_table import known_times, with_originals
from timevec.corpus.labels import Labels, labels_of
from timevec.corpus.ngrams.merge import merged_again
from timevec.corpus.regrouping import without_leftovers
from timevec.corpus.rules import common_rules
from timevec.support.cautions import warn
from timevec.time.periods import Binning, Timeline, describe

_SERIAL = re.compile("[0-9]{1,15}")
_RENUMBERED = (
    "each of the corpora numbers its ids afresh, so those of a later one now count on from the last; if equal ids do"
    " mean one source, keep them as a column and name that in groups="
)


def concat(cls: type[AnyCorpus], corpora: Iterable[Contents]) -> AnyCorpus:
    """Join corpora that were split into words in the same way, and whose periods are the same or do not overlap.

    A column that one of them lacks is missing in its documents.
    """
    parts = list(corpora) if isinstance(corpora, Iterable) else []
    if not parts or not all(isinstance(part, Contents) for part in parts):
        got = type(next((part for part in parts if not isinstance(part, Contents)), corpora)).__name__
        raise TypeError(f"concat takes a list of one Corpus or more, got {'none' if got == 'list' else got}")
    if len({part.has_documents for part in parts}) > 1:
        raise ValueError("n-grams and running text cannot be one corpus: their words have contexts of different kinds")
    rules = common_rules([part.rules for part in parts])
    timeline = _common_timeline([part.timeline for part in parts])
    is_one_reading = all(part.originals is parts[0].originals is not None for part in parts)
    assembly, formats = Assembly(), {part.rules and part.rules.time_format for part in parts}
    for part in _with_serial_ids_apart(parts) if parts[0].has_documents else parts:
        part = part._with(document_offsets=part._first_tokens if is_one_reading else None)
        if part.has_documents:
            part = part if len(formats) == 1 and all(formats) else _with_plain_times(part)
            originals, sources = with_originals(part)
            part = without_leftovers(part._with(originals=originals, document_sources=sources))
        else:
            part.document_sources = np.arange(part.n_documents)
        piece = Piece(part, part.document_periods, len(part.timeline))
        piece.periods = positions_in(timeline, part.timeline.spans or part.timeline.names)
        assembly.add(piece)
    joined = assembly.finish(timeline, dict(sum((Counter(part.skipped) for part in parts), Counter[str]())))
    return cls._holding(merged_again(joined._with(has_documents=parts[0].has_documents, rules=rules)))


def _common_timeline(timelines: Sequence[Timeline]) -> Timeline:
    if not any(timeline.spans for timeline in timelines):
        return Timeline(names=tuple(dict.fromkeys(chain.from_iterable(timeline.names for timeline in timelines))))
    if not all(timeline.spans for timeline in timelines):
        raise ValueError("some of the corpora have dates and some plain labels, so their periods have no order")
    spans = sorted({span for timeline in timelines for span in timeline.spans})
    for earlier, later in pairwise(spans):
        if later.first <= earlier.last:
            raise ValueError(
                f"the corpora have periods that overlap, {describe(earlier)} and {describe(later)};"
                " give them the same ones first, with with_period"
            )
    if len({timeline.unit for timeline in timelines}) == 1:
        return Timeline(tuple(spans), timelines[0].unit)
    return Binning([(np.datetime64(first, "D"), np.datetime64(last, "D")) for first, last in spans]).timeline()


def _with_plain_times(part: Contents) -> Contents:
    """Respell times that could not be read among another corpus's, such as 01/02/2024 or 1700000000."""
    if part.originals is None or (times := known_times(part)) is None:
        return part
    is_unclear = any(len(days) > 1 for days in times.readings)
    if is_unclear or not (times.has_order or (part.rules and part.rules.time_format)):
        return part
    labels = labels_of(describe(days) for (days,) in times.readings)
    positions = np.zeros(len(part.originals.texts), np.int32)
    positions[part.document_sources] = labels.positions[times.codes]
    return part._with(originals=part.originals.with_cells("time", Labels(positions, labels.values)))


def _with_serial_ids_apart(parts: Sequence[Contents]) -> list[Contents]:
    """Let a later part's ids count on from the last, where each reading has numbered its documents afresh.

    That is so of default ids, and of given ones that start at 0 or 1 in both. Other given ids are shared.
    """
    apart, taken, readings = [], np.zeros(0, np.int64), set[int]()
    for part in parts:
        originals, sources = with_originals(part)
        codes, positions = originals.cells["id"].codes(sources)
        ids = np.array(originals.cells["id"].decoded(positions), object)
        numbers = np.array([int(own) if _SERIAL.fullmatch(str(own)) else -1 for own in ids])[codes]
        is_given = originals.ids_given[sources]
        is_moved = (numbers >= 0) & ~is_given
        if is_given.all() and 0 <= numbers.min() <= 1:
            is_moved[:] = bool(readings) and id(part.originals) not in readings
            readings.add(id(part.originals))
        if np.isin(numbers[is_moved], taken).any():
            if is_given.all():
                warn(_RENUMBERED)
            numbers[is_moved] += taken.max() + 1
            moved = np.full(len(originals.texts), None)
            moved[sources] = np.where(is_moved, numbers.astype(object), ids[codes])
            part = part._with(originals=originals.with_cells("id", labels_of(moved.tolist())), document_sources=sources)
        apart.append(part)
        taken = np.concatenate([taken, numbers[numbers >= 0]])
    return apart
