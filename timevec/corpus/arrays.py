"""Checks of arrays that come from outside, since the compiled code trusts every id and offset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from timevec.corpus import spool
from timevec.corpus.assembly import assemble
from timevec.corpus.contents import AnyCorpus, Draft
from timevec.time.periods import Timeline


def check_range(name: str, values: np.ndarray, low: int, high: int, size: int | None = None) -> None:
    """Refuse anything but a flat array of whole numbers from ``low`` to ``high``, ``size`` of them if that is given."""
    if values.ndim != 1 or (values.dtype.kind not in "iu" and len(values)):
        raise ValueError(f"{name} must be a flat array of whole numbers, got {values.dtype} of shape {values.shape}")
    if size is not None and len(values) != size:
        raise ValueError(f"{name} must have {size:,} items, got {len(values):,}")
    for chunk in spool.chunks(len(values)):
        least, most = int(values[chunk].min()), int(values[chunk].max())
        if least < low or most > high:
            raise ValueError(f"{name} must be from {low:,} to {high:,}, got {least if least < low else most:,}")


def check_starts(name: str, starts: np.ndarray, total: int, least_step: int = 0, size: int | None = None) -> None:
    """Refuse offsets that do not rise from 0 to ``total``."""
    check_range(name, starts, 0, total, size)
    falls = ((starts[1:][chunk] < starts[chunk] + least_step).any() for chunk in spool.chunks(max(len(starts) - 1, 0)))
    if not len(starts) or starts[0] != 0 or starts[-1] != total or any(falls):
        raise ValueError(f"{name} must rise from 0 to {total:,}")


def check_timeline(timeline: Any) -> None:
    """Refuse anything but a `Timeline`."""
    if not isinstance(timeline, Timeline):
        raise TypeError(
            f"timeline must be a Timeline, such as tv.Timeline.from_keys([1990, 2000]), got {timeline!r:.80}"
        )


def from_arrays(
    cls: type[AnyCorpus],
    words: Sequence[str],
    tokens: ArrayLike,
    sentence_starts: ArrayLike,
    document_starts: ArrayLike,
    document_periods: ArrayLike,
    timeline: Timeline,
    sentence_counts: ArrayLike | None = None,
    has_documents: bool = True,
) -> AnyCorpus:
    """Make a corpus of text that is already encoded. The arguments have the shapes of the attributes.

    Words and documents may come in any order: ``document_periods``, of shape (documents,), gives each document's
    position in ``timeline``. Unused words and empty sentences and documents are dropped.
    """
    check_timeline(timeline)
    if not all(isinstance(word, str) for word in words):
        raise TypeError("words must all be strings")
    ids, sentences, documents, periods = map(np.asarray, (tokens, sentence_starts, document_starts, document_periods))
    check_range("tokens", ids, 0, len(words) - 1)
    check_starts("sentence_starts", sentences, len(ids))
    check_starts("document_starts", documents, len(sentences) - 1)
    check_range("document_periods", periods, 0, len(timeline) - 1, len(documents) - 1)
    counts = None
    if sentence_counts is not None:
        check_range("sentence_counts", np.asarray(sentence_counts), 1, 2**63 - 1, len(sentences) - 1)
        counts = np.ascontiguousarray(sentence_counts, np.int64)
    sentences, documents = np.ascontiguousarray(sentences, np.int64), np.ascontiguousarray(documents, np.int64)
    draft = Draft(list(map(str, words)), np.ascontiguousarray(ids, np.int32), sentences, documents, counts)
    periods = np.where(np.diff(sentences[documents]) > 0, periods.astype(np.int32), np.int32(-1))
    return cls._holding(assemble(draft, periods, timeline), has_documents=bool(has_documents))
