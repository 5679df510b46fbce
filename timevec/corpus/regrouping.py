"""Makes a corpus from another: some of its documents, in other periods, or with other tokens."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from timevec.corpus import spool
from timevec.corpus.arrays import check_range, check_timeline, from_arrays
from timevec.corpus.assembly import assemble
from timevec.corpus.contents import AnyCorpus, Contents
from timevec.corpus.dating import OUTSIDE, OUTSIDE_SPANS, Dating
from timevec.corpus.document_table import IndexName, order_of, own_times
from timevec.corpus.ngrams.merge import merged_again
from timevec.time.doubts import Seen
from timevec.time.periods import Period, Timeline
from timevec.time.times import Time


def regroup(contents: AnyCorpus, documents: ArrayLike, periods: ArrayLike, timeline: Timeline) -> AnyCorpus:
    """Return the corpus of some ``documents`` (positions), each in its entry of ``periods`` (into ``timeline``).

    They keep their text, ids, times and columns, and inside a period the order in which they are listed.
    """
    documents, periods = np.asarray(documents), np.asarray(periods)
    check_timeline(timeline)
    check_range("documents", documents, 0, contents.n_documents - 1)
    check_range("periods", periods, 0, len(timeline) - 1, len(documents))
    if not len(documents):
        raise ValueError("no document is chosen, and a corpus cannot be empty")
    if (rules := contents.rules) is not None and rules.period is not None:
        rules = rules.with_period(rules.period, timeline)
    draft = contents._with(rules=rules, document_offsets=contents._first_tokens)
    result = assemble(draft, periods.astype(np.int32), timeline, np.ascontiguousarray(documents, np.int64))
    return contents._holding(merged_again(result))


def select(contents: AnyCorpus, mask: ArrayLike) -> AnyCorpus:
    """Return the corpus of the documents for which ``mask`` is true. Periods that are left empty are dropped."""
    documents = np.flatnonzero(_checked_mask(mask, contents))
    used, periods = np.unique(contents.document_periods[documents], return_inverse=True)
    old = contents.timeline
    spans, names = (tuple(own[period] for period in used if own) for own in (old.spans, old.names))
    return regroup(contents, documents, periods, replace(old, spans=spans, names=names))


def with_period(contents: AnyCorpus, period: Period, *, time_format: str | None = None) -> AnyCorpus:
    """Return the corpus cut into other periods, by its documents' own times.

    ``time_format`` is needed only if the corpus does not know how those are written, as in a file of format 1.
    """
    dating, has_times, slots = Dating(period), contents.originals is not None, []
    try:
        times = own_times(contents, time_format)
        for written, days, count in zip(times.written, times.readings, np.bincount(times.codes).tolist(), strict=True):
            slot, seen = dating.add(Seen(written, Time(days[0], days[-1])), by_middle=has_times)
            slots.append(slot)
            seen.n_documents += count
        timeline, slot_periods = dating.finish(slots)
    except ValueError as error:
        why = "" if has_times else ": n-grams and arrays are dated only by their periods"
        raise ValueError(f"cannot cut the corpus by period={period!r:.80}{why} ({error})") from error
    periods = np.append(slot_periods, OUTSIDE)[slots][times.codes]
    documents = np.flatnonzero(periods != OUTSIDE)
    if not len(documents):
        raise ValueError(f"no document is in the spans of period={period!r:.80}")
    documents = documents[np.argsort(contents.document_sources[documents], kind="stable")]  # as they were read
    result = regroup(contents, documents, periods[documents], timeline)
    left_out = Counter({OUTSIDE_SPANS: contents.n_documents - len(documents)} if contents.has_documents else {})
    rules = contents.rules
    if rules is not None:
        rules = replace(rules, time_format=time_format or rules.time_format).with_period(period, timeline)
    return result._with(skipped=dict(Counter(contents.skipped) + left_out), rules=rules)


def with_tokens(
    contents: AnyCorpus, tokens: ArrayLike, sentence_starts: ArrayLike | None = None, words: Sequence[str] | None = None
) -> AnyCorpus:
    """Return the same documents with other ``tokens`` in their sentences, keeping ids, times and columns.

    The text as it was written is not kept. ``sentence_starts`` and ``words`` default to this corpus's.
    """
    starts = contents.sentence_starts if sentence_starts is None else np.asarray(sentence_starts)
    check_range("sentence_starts", starts, 0, np.size(tokens), len(contents.sentence_starts))
    rest = contents.document_starts, contents.document_periods, contents.timeline, contents.sentence_counts
    bare = from_arrays(type(contents), contents.words if words is None else words, tokens, starts, *rest)
    return bare._with(
        originals=contents.originals and contents.originals.without_texts(),
        document_sources=contents.document_sources[bare.document_sources],
        has_documents=contents.has_documents,
        skipped=contents.skipped,
        rules=contents.rules,
    )


def without_leftovers(contents: Contents) -> Contents:
    """Return the corpus without the originals of documents that it does not have."""
    old, old_spans, spans = contents.originals, contents.sentence_spans, None
    if old is None or np.bincount(contents.document_sources, minlength=len(old.texts)).all():
        return contents
    kept, sources = np.unique(contents.document_sources, return_inverse=True)
    new = old.take(kept)
    if old_spans is not None:

        def moved(chunk: slice) -> np.ndarray:
            own = sources[spool.owners(contents.document_starts, chunk), None]
            start, end = new.texts.starts[own], new.texts.starts[own + 1]
            return (old_spans[chunk] - old.texts.starts[kept[own]] + start).clip(start, end)

        spans = spool.computed(len(old_spans), np.int64, moved).reshape(-1, 2)
    return contents._with(originals=new, document_sources=sources, sentence_spans=spans)


def _checked_mask(mask: Any, contents: Contents) -> np.ndarray:
    import pandas as pd

    size = contents.n_documents
    if isinstance(mask, pd.Series):
        name = mask.index.name
        if name != "document" or (isinstance(name, IndexName) and name.order != order_of(contents)):
            raise ValueError(
                "mask must come from corpus.documents of this very corpus, since the order of documents depends on the"
                " periods; read other columns with keep=, or pass mask.to_numpy() if it is in that order"
            )
        mask = mask.sort_index()
    marks = np.asarray(mask)
    if marks.dtype == object and pd.api.types.infer_dtype(marks) == "boolean":
        marks = np.where(pd.isna(marks), False, marks).astype(bool)
    if marks.dtype != bool or marks.shape != (size,):
        raise ValueError(
            f"mask must be True or False for each of the {size:,} documents, such as corpus.documents.tokens > 100,"
            f" got {marks.dtype} of shape {marks.shape}"
        )
    return marks
