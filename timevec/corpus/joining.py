"""Makes one corpus of several."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from timevec.corpus import spool
from timevec.corpus.assembly import merge_repeats
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.labels import Labels
from timevec.corpus.originals import join_originals, labels_of, with_originals
from timevec.corpus.own_times import own_times
from timevec.corpus.regrouping import copy_sentences, finished
from timevec.corpus.rules import common_rules
from timevec.corpus.spool import Spool
from timevec.time.periods import Binning, Timeline, describe

_SERIAL = re.compile("[0-9]{1,15}")
_RENUMBERED = (
    "each of the corpora numbers its ids afresh, so those of a later one now count on from the last; if equal ids do"
    " mean one source, keep them as a column and name that in groups="
)


def concat(parts: Sequence[Contents]) -> Contents:
    """Return the documents of all the ``parts``, in the periods that they have."""
    if len({part.has_documents for part in parts}) > 1:
        raise ValueError("n-grams and running text cannot be one corpus: their words have contexts of different kinds")
    rules = common_rules([part.rules for part in parts])
    timeline = _common_timeline([part.timeline for part in parts])
    positions = {period: position for position, period in enumerate(timeline.spans or timeline.names)}
    numbers, new_ids = merge_repeats([word for part in parts for word in part.words])
    word_starts = np.cumsum([0, *(len(part.words) for part in parts)])
    tokens, sentence_starts = copy_sentences(
        (part, np.arange(chunk.start, chunk.stop), new_ids[first:])
        for part, first in zip(parts, word_starts, strict=False)
        for chunk in spool.chunks(len(part.sentence_starts) - 1)
    )
    document_starts, periods, counts, n_sentences = Spool(np.int64, [0]), Spool(np.int32), Spool(np.int64), 0
    is_weighted = any(part.sentence_counts is not None for part in parts)
    for part in parts:
        document_starts.append(part.document_starts[1:] + n_sentences)
        n_sentences += len(part.sentence_starts) - 1
        new_periods = np.array([positions[period] for period in part.timeline.spans or part.timeline.names])
        periods.append(new_periods[part.document_periods])
        for chunk in spool.chunks(len(part.sentence_starts) - 1 if is_weighted else 0):
            counts.append(
                np.ones(chunk.stop - chunk.start) if part.sentence_counts is None else part.sentence_counts[chunk]
            )
    draft = Draft(
        list(numbers),
        tokens,
        sentence_starts,
        document_starts.finish(),
        periods.finish(),
        timeline,
        sentence_counts=counts.finish() if is_weighted else None,
        has_documents=parts[0].has_documents,
        skipped=dict(sum((Counter(part.skipped) for part in parts), Counter[str]())),
        rules=rules,
    )
    if all(part.originals is parts[0].originals is not None for part in parts):
        draft.document_offsets = np.concatenate([part.first_tokens for part in parts])
    if draft.has_documents:
        parts = _with_serial_ids_apart(_with_times_alike(parts))
        draft.originals, draft.document_sources, draft.sentence_spans = join_originals(parts)
    return finished(draft)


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


def _with_times_alike(parts: Sequence[Contents]) -> list[Contents]:
    """Respell the times of a part that could not be read among the others', such as 01/02/2024 or 1700000000."""
    formats = [part.rules and part.rules.time_format for part in parts]
    if len(set(formats)) == 1 and formats[0]:
        return list(parts)
    alike = list(parts)
    for i, part in enumerate(parts):
        try:
            times = own_times(part)
        except ValueError:
            continue  # plain labels, or a format that a file of format 1 does not tell
        spelt = times.spelt()
        if part.originals is not None and spelt is not None and (formats[i] or times.has_order):
            labels = labels_of(spelt)
            positions = np.zeros(len(part.originals.texts), np.int32)
            positions[part.document_sources] = labels.positions[times.codes]
            alike[i] = replace(part, originals=replace(part.originals, times=Labels(positions, labels.values)))
    return alike


def _with_serial_ids_apart(parts: Sequence[Contents]) -> list[Contents]:
    """Let a later part's ids count on from the last, where each reading has numbered its documents afresh.

    That is so of default ids, and of given ones that start at 0 or 1 in both. Other given ids are shared.
    """
    apart, taken, readings = [], np.zeros(0, np.int64), set[int]()
    for part in parts:
        originals, sources = with_originals(part)
        codes, positions = originals.ids.codes(sources)
        ids = np.array(originals.ids.decoded(positions), object)
        numbers = np.array([int(own) if _SERIAL.fullmatch(str(own)) else -1 for own in ids])[codes]
        is_given = originals.ids_given[sources]
        is_moved = (numbers >= 0) & ~is_given
        if is_given.all() and 0 <= numbers.min() <= 1:
            is_moved[:] = bool(readings) and id(part.originals) not in readings
            readings.add(id(part.originals))
        if np.isin(numbers[is_moved], taken).any():
            if is_given.all():
                warnings.warn(_RENUMBERED, stacklevel=4)
            numbers[is_moved] += taken.max() + 1
            moved = np.full(len(originals.texts), None)
            moved[sources] = np.where(is_moved, numbers.astype(object), ids[codes])
            part = replace(part, originals=replace(originals, ids=labels_of(moved.tolist())), document_sources=sources)
        apart.append(part)
        taken = np.concatenate([taken, numbers[numbers >= 0]])
    return apart
