"""Makes a corpus from another: some of its documents, in other periods, or with other tokens."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from timevec.corpus import _streams, spool
from timevec.corpus.arrays import check_range, check_timeline, draft_from_arrays
from timevec.corpus.assembly import assemble, gathered
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.dating import OUTSIDE
from timevec.corpus.document_table import IndexName, order_of
from timevec.corpus.encoding import OUTSIDE_SPANS
from timevec.corpus.ngrams.merge import merged_again
from timevec.corpus.own_times import own_times
from timevec.corpus.spool import Spool
from timevec.time.periods import Binning, Period, Timeline, describe, lies_within, placed_by_middle


def regroup(contents: Contents, documents: ArrayLike, periods: ArrayLike, timeline: Timeline) -> Contents:
    """Return the corpus of some ``documents``, each in its entry of ``periods``."""
    documents, periods = np.asarray(documents), np.asarray(periods)
    check_timeline(timeline)
    check_range("documents", documents, 0, contents.n_documents - 1)
    check_range("periods", periods, 0, len(timeline) - 1, len(documents))
    if not len(documents):
        raise ValueError("no document is chosen, and a corpus cannot be empty")
    documents = np.ascontiguousarray(documents, np.int64)
    n_sentences = (contents.document_starts[documents + 1] - contents.document_starts[documents]).sum()
    sentences, document_starts = spool.zeros(n_sentences, np.int64), spool.zeros(len(documents) + 1, np.int64)
    _streams.list_sentences(documents, contents.document_starts, contents.sentence_starts, sentences, document_starts)
    tokens, starts = copy_sentences([(contents, sentences, np.arange(len(contents.words), dtype=np.int32))])
    counts, spans, rules = contents.sentence_counts, contents.sentence_spans, contents.rules
    draft = Draft(
        contents.words,
        tokens,
        starts,
        document_starts,
        periods.astype(np.int32),
        timeline,
        sentence_counts=None if counts is None else spool.take(counts, sentences),
        sentence_spans=None if spans is None else spool.take(spans, sentences),
        originals=contents.originals,
        document_sources=contents.document_sources[documents],
        has_documents=contents.has_documents,
        skipped=contents.skipped,
        rules=rules if rules is None or rules.period is None else rules.with_period(rules.period, timeline),
        document_offsets=contents.first_tokens[documents],
    )
    return finished(draft)


def copy_sentences(parts: Iterable[tuple[Contents, np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the tokens and starts of some sentences of each corpus, whose words get the new numbers given."""
    tokens, sentence_starts = Spool(np.int32), Spool(np.int64, [0])
    for contents, sentences, new_ids in parts:
        for piece, starts in gathered(contents.tokens, contents.sentence_starts, sentences, new_ids):
            sentence_starts.append(starts[1:] + tokens.size)
            tokens.append(piece)
    return tokens.finish(), sentence_starts.finish()


def finished(draft: Draft) -> Contents:
    """Assemble a draft. N-grams that have come to share a period are added up."""
    must_merge = not draft.has_documents and np.bincount(draft.document_periods).max() > 1
    return assemble(merged_again(draft) if must_merge else draft)


def select(contents: Contents, mask: Any) -> Contents:
    """Return the corpus of the documents that ``mask`` marks, without the periods that this leaves empty."""
    documents = np.flatnonzero(_checked_mask(mask, contents))
    used, periods = np.unique(contents.document_periods[documents], return_inverse=True)
    old = contents.timeline
    if old.spans:
        timeline = replace(old, spans=tuple(old.spans[period] for period in used))
    else:
        timeline = replace(old, names=tuple(old.names[period] for period in used))
    return regroup(contents, documents, periods, timeline)


def with_period(contents: Contents, period: Period, time_format: str | None) -> Contents:
    """Return the corpus cut into other periods, by its documents' own times."""
    binning = Binning(period)
    try:
        times = own_times(contents, time_format)
        has_own = contents.originals is not None
        placed = [{binning.place(days, by_middle=has_own) for days in readings} for readings in times.readings]
    except ValueError as error:
        why = "" if contents.originals is not None else ": n-grams and arrays are dated only by their periods"
        raise ValueError(f"cannot cut the corpus by period={period!r:.80}{why} ({error})") from error
    for candidates, readings in zip(placed, times.readings, strict=True):
        if len(candidates) > 1:
            raise ValueError(
                f"a date could be {' or '.join(map(describe, readings))}, and the other dates do not tell which;"
                " say how they are written with time_format=, such as '%d/%m/%Y'"
            )
    spans = [span for (span,) in placed]
    across = [code for code, span in enumerate(spans) if not lies_within(times.readings[code][0], span)]
    if across:
        count = int(np.isin(times.codes, across).sum())
        warnings.warn(placed_by_middle(count, describe(times.readings[across[0]][0])), stacklevel=3)
    timeline = binning.timeline(span for span in spans if span)
    positions = {span: position for position, span in enumerate(timeline.spans)}
    periods = np.array([positions[span] if span else OUTSIDE for span in spans])[times.codes]
    documents = np.flatnonzero(periods != OUTSIDE)
    if not len(documents):
        raise ValueError(f"no document is in the spans of period={period!r:.80}")
    documents = documents[np.argsort(contents.document_sources[documents], kind="stable")]  # as they were read
    result = regroup(contents, documents, periods[documents], timeline)
    left_out = Counter({OUTSIDE_SPANS: contents.n_documents - len(documents)} if contents.has_documents else {})
    rules = contents.rules
    if rules is not None:
        rules = replace(rules, time_format=time_format or rules.time_format).with_period(period, timeline)
    return replace(result, skipped=dict(Counter(contents.skipped) + left_out), rules=rules)


def with_tokens(
    contents: Contents, tokens: ArrayLike, sentence_starts: ArrayLike | None, words: Sequence[str] | None
) -> Contents:
    """Return the same documents and sentences with other tokens in them."""
    starts = contents.sentence_starts if sentence_starts is None else np.asarray(sentence_starts)
    check_range("sentence_starts", starts, 0, np.size(tokens), len(contents.sentence_starts))
    draft = draft_from_arrays(
        contents.words if words is None else words,
        tokens,
        starts,
        contents.document_starts,
        contents.document_periods,
        contents.timeline,
        contents.sentence_counts,
        contents.has_documents,
    )
    draft.document_sources, draft.skipped, draft.rules = contents.document_sources, contents.skipped, contents.rules
    if (originals := contents.originals) is not None:
        # The text no longer says what the tokens do.
        texts = replace(originals.texts, data=np.zeros(0, np.uint8), starts=np.zeros_like(originals.texts.starts))
        draft.originals = replace(originals, texts=texts)
    return assemble(draft)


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
