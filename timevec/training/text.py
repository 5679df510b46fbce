"""The order in which training reads sentences."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.training._sampling import expand_runs

_RUN_TOKENS = 128  # long enough to read memory in order, short enough for a block to mix all documents
_MARK_SPACING = 16  # sentences between the running totals of their counts


class Text:
    """The sentences of some periods, as an endless stream that passes through all of them again and again.

    A sentence stands in the text as many times as its count says, without being copied. The text is cut into short
    runs, and the stream steps through the runs by the golden ratio, so that any stretch of the stream is an even
    sample of the whole, and no order has to be stored.
    """

    def __init__(self, corpus: Corpus, periods: Sequence[int], seed: int) -> None:
        self.n_tokens = int(corpus.period_tokens[list(periods)].sum())
        self._counts = corpus.sentence_counts
        self._seed = seed
        self._shuffles = self._counts is not None or not corpus.has_documents
        bounds = corpus.document_starts[corpus.period_starts]
        starts, stops = bounds[list(periods)], bounds[np.add(periods, 1)]
        self._first_sentence = int(starts.min())
        if self._counts is not None:
            covered = self._counts[self._first_sentence : stops.max()]
            self._marks = np.zeros(-(-len(covered) // _MARK_SPACING) + 1, np.int64)
            np.cumsum(np.add.reduceat(covered, np.arange(0, len(covered), _MARK_SPACING)), out=self._marks[1:])
            starts, stops = (self._copies_before(covered, ends - self._first_sentence) for ends in (starts, stops))
        self._starts, self._stops = starts, stops
        self._run_length = max(1, round(_RUN_TOKENS * int((stops - starts).sum()) / max(self.n_tokens, 1)))
        self._first_runs = np.append(0, np.cumsum(-(-(stops - starts) // self._run_length)))
        self.n_runs = int(self._first_runs[-1])
        golden = round(self.n_runs * 0.6180339887)
        self._stride = next(stride for stride in range(golden, golden + 999) if math.gcd(stride, self.n_runs) == 1)

    def _copies_before(self, counts: NDArray[np.int64], sentences: NDArray[np.int64]) -> NDArray[np.int64]:
        past_marks = [counts[end - end % _MARK_SPACING : end].sum() for end in sentences]
        return self._marks[sentences // _MARK_SPACING] + past_marks

    def sentences(self, start: int, stop: int, random: np.random.Generator) -> NDArray[np.int64]:
        """The sentences of the stream's runs from ``start`` up to ``stop``."""
        first = (start + self._seed) * self._stride % self.n_runs
        runs = (first + self._stride * np.arange(stop - start)) % self.n_runs
        spans = np.searchsorted(self._first_runs, runs, side="right") - 1
        places = self._starts[spans] + (runs - self._first_runs[spans]) * self._run_length
        lengths = np.minimum(self._run_length, self._stops[spans] - places)
        if self._counts is None:
            sentences = expand_runs(places, np.zeros_like(places), lengths, None)
        else:
            marks = np.searchsorted(self._marks, places, side="right") - 1
            firsts = self._first_sentence + marks * _MARK_SPACING
            sentences = expand_runs(firsts, places - self._marks[marks], lengths, self._counts)
        if self._shuffles:
            # Neighbouring n-grams are copies, or share their first words; in a row they would act as one large step.
            random.shuffle(sentences)
        return sentences


class Passage(NamedTuple):
    """A stretch of a text's stream, to be trained as one block of one period."""

    text: Text
    start: int
    stop: int
    period: int = 0

    @property
    def n_tokens(self) -> float:
        """The expected number of tokens."""
        return self.text.n_tokens * (self.stop - self.start) / self.text.n_runs


def cut(text: Text, n_passes: int, n_blocks: int, period: int = 0) -> list[Passage]:
    """Cut ``n_passes`` through ``text`` into ``n_blocks`` equal passages, or as many as it has runs for."""
    n_runs = text.n_runs * n_passes
    n_blocks = min(n_blocks, n_runs)
    return [
        Passage(text, n_runs * block // n_blocks, n_runs * (block + 1) // n_blocks, period) for block in range(n_blocks)
    ]
