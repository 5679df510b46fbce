"""Folds: parts of one period's text that are independent of each other, so that their spread measures chance."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.training._sampling import hash_sentences

FOLDS = 60  # in all; a corpus with more periods has one for each
_FEWEST_DOCUMENTS = 24  # in all; with fewer, no result could be significant, so documents are cut into parts


class Fold(NamedTuple):
    """The sentences from ``first_sentence`` on whose entry in ``labels`` is ``label``."""

    period: int
    first_sentence: int
    labels: NDArray[np.uint8]
    label: int

    def sentences(self, corpus: Corpus, n_tokens: int) -> Iterator[NDArray[np.int64]]:
        """Yield the sentences, each as often as its count says, in pieces of about ``n_tokens``."""
        sentences = self.first_sentence + np.flatnonzero(self.labels == self.label)
        if not len(sentences):
            return
        lengths = corpus.sentence_starts[sentences + 1] - corpus.sentence_starts[sentences]
        step = max(1, int(n_tokens / lengths.mean()))
        if corpus.sentence_counts is None:
            yield from np.array_split(sentences, math.ceil(len(sentences) / step))
            return
        ends = np.cumsum(corpus.sentence_counts[sentences])
        for start in range(0, ends[-1], step):
            yield sentences[np.searchsorted(ends, np.arange(start, min(start + step, ends[-1])), side="right")]


def make_folds(corpus: Corpus) -> list[Fold]:
    """Divide every period into folds, in order of time.

    A fold holds whole documents, since the uses of a word in one document are alike. N-grams have no documents, and
    are dealt by their hash, which keeps all copies of one together.
    """
    periods = np.flatnonzero(corpus.period_tokens).tolist()
    folds = []
    for period in periods:
        documents = corpus.document_starts[corpus.period_starts[period] : corpus.period_starts[period + 1] + 1]
        starts = corpus.sentence_starts[documents[0] : documents[-1] + 1]
        # Half of the folds go to periods by their size and half evenly, so that a small period can be judged too.
        share = (corpus.period_tokens[period] / corpus.period_tokens.sum() + 1 / len(periods)) / 2
        n_folds = max(1, round(FOLDS * share))
        if not corpus.has_documents:
            labels = hash_sentences(corpus.tokens, starts, n_folds).astype(np.uint8)
        elif (n_documents := np.count_nonzero(np.diff(documents))) >= (fewest := _FEWEST_DOCUMENTS // len(periods)):
            # Dealt in turn, so that every fold is a fair sample even if the documents are sorted by subject.
            n_folds = min(n_folds, n_documents)
            turns = np.cumsum(np.diff(documents) > 0) % n_folds
            labels = np.repeat(turns.astype(np.uint8), np.diff(documents))
        else:
            n_folds = fewest
            labels = ((starts[:-1] - starts[0]) * n_folds // (starts[-1] - starts[0])).astype(np.uint8)
        folds += [Fold(period, int(documents[0]), labels, label) for label in range(n_folds)]
    return folds
