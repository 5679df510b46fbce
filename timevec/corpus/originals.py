"""Copies the text, ids, times and columns of the documents that corpora have, and of no others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from timevec.corpus import spool
from timevec.corpus.contents import Contents, Originals
from timevec.corpus.labels import Labels, LabelSpool, renumber
from timevec.corpus.spool import Spool
from timevec.corpus.strings import Strings, StringSpool
from timevec.readers.columns import column_key


def with_originals(contents: Contents) -> tuple[Originals, np.ndarray]:
    """Return the originals and each document's place in them. Arrays have their positions and periods to stand in."""
    if contents.originals is not None:
        return contents.originals, contents.document_sources
    n_documents, timeline = contents.n_documents, contents.timeline
    times = labels_of(timeline.descriptions if timeline.spans else timeline.names)
    originals = Originals(
        ids=labels_of(contents.document_sources.tolist()),
        ids_given=np.zeros(n_documents, bool),
        times=Labels(times.positions[contents.document_periods], times.values),
        texts=Strings(np.zeros(0, np.uint8), np.zeros(n_documents + 1, np.int64)),
        columns={},
    )
    return originals, np.arange(n_documents)


def labels_of(values: Sequence[object]) -> Labels:
    """Store ids or times."""
    labels = LabelSpool()
    for chunk in spool.chunks(len(values)):
        labels.extend(values[chunk])
    return labels.finish()


def without_leftovers(contents: Contents) -> Contents:
    """Return the corpus without the originals of documents that it does not have."""
    if (
        contents.originals is None
        or np.bincount(contents.document_sources, minlength=len(contents.originals.texts)).all()
    ):
        return contents
    originals, sources, spans = join_originals([contents])
    return replace(contents, originals=originals, document_sources=sources, sentence_spans=spans)


def join_originals(parts: Sequence[Contents]) -> tuple[Originals, np.ndarray, np.ndarray | None]:
    """Return the originals of the parts end to end, with each document's source and each sentence's span in them."""
    names: dict[str, str] = {}
    for name in (name for part in parts for name in part.columns):
        names.setdefault(column_key(name), name)
    ids, times, columns = LabelSpool(), LabelSpool(), {name: LabelSpool() for name in names.values()}
    given, sources, spans = Spool(bool), Spool(np.int64), Spool(np.int64)
    texts, text_size = StringSpool(), 0
    has_text = any(part.sentence_spans is not None for part in parts)
    for part in parts:
        originals, old_sources = with_originals(part)
        new_sources, documents = renumber(old_sources, len(originals.texts))
        kept = old_sources[documents]
        sources.append(given.size + new_sources.astype(np.int64))
        given.append(originals.ids_given[kept])
        ids.copy(originals.ids, kept)
        times.copy(originals.times, kept)
        for name, labels in originals.columns.items():
            columns[names[column_key(name)]].copy(labels, kept)
        for column in columns.values():
            column.pad(given.size)
        texts.copy(originals.texts, kept)
        old_starts = originals.texts.starts[kept]
        sizes = originals.texts.starts[kept + 1] - old_starts
        new_starts, text_size = text_size + np.cumsum(sizes) - sizes, text_size + sizes.sum()
        for chunk in spool.chunks(len(part.sentence_starts) - 1 if has_text else 0):
            sentences = np.arange(chunk.start, chunk.stop)
            source = new_sources[np.searchsorted(part.document_starts, sentences, side="right") - 1, None]
            old = np.zeros((len(sentences), 2), np.int64) if part.sentence_spans is None else part.sentence_spans[chunk]
            spans.append(new_starts[source] + (old - old_starts[source]).clip(0, sizes[source]))
    finished = {name: column.finish() for name, column in columns.items()}
    joined = Originals(ids.finish(), given.finish(), times.finish(), texts.finish(), finished)
    return joined, sources.finish(), spans.finish().reshape(-1, 2) if has_text else None
