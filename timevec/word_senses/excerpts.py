"""Cuts a corpus down to the sentences that hold some uses, so that a pickle need not take all of it along."""

from dataclasses import replace

import numpy as np

from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.corpus.spool import Strings


def excerpt(corpus: Corpus, uses: Uses) -> tuple[Corpus, Uses]:
    """Return the same documents with only the sentences of ``uses``, and the uses there. Their numbers are lost."""
    kept, sentences = np.unique(uses.sentences, return_inverse=True)
    spans, originals = corpus.sentence_spans, corpus.originals
    if spans is not None and originals is not None:
        texts = [originals.texts.data[start:end] for start, end in spans[kept].tolist()]
        if len(originals.texts.data) and not all(map(len, texts)):  # a custom tokeniser's are quoted from whole texts
            return corpus, uses
        ends = np.cumsum([0, *map(len, texts)])
        spans = np.column_stack([ends[:-1], ends[1:]])
        originals = replace(originals, texts=Strings(np.concatenate(texts), 0 * originals.texts.starts))
    firsts, ends = corpus.sentence_starts[kept], corpus.sentence_starts[kept + 1]
    starts = np.append(0, np.cumsum(ends - firsts))
    tokens = corpus.tokens[np.repeat(firsts - starts[:-1], ends - firsts) + np.arange(starts[-1])]
    counts = None if corpus.sentence_counts is None else corpus.sentence_counts[kept]
    small = corpus._with(tokens=tokens, sentence_starts=starts, sentence_counts=counts, sentence_spans=spans)
    small = small._with(document_starts=kept.searchsorted(corpus.document_starts), originals=originals)
    positions = uses.positions - corpus.sentence_starts[uses.sentences] + starts[sentences]
    return small, replace(uses, corpus=small, positions=positions, sentences=sentences)
