"""A bound on the text that the base learns from, which follows the vocabulary and not the size of the corpus."""

from collections.abc import Sequence

import numpy as np

from timevec.contexts.sampling import UseSample, runs
from timevec.corpus import Corpus
from timevec.support.tasks import Runner
from timevec.time.periods import Timeline

USES_FOR_THE_BASE = 200  # of each word; with 100, UN analogies lose 0.04
_SMALL_CORPUS = 10_000_000  # tokens; one that is smaller needs all of its text, several times over
_WORTH_DRAWING = 0.7  # of the text; to draw a larger share costs as much as it saves
_EXCERPTS_IN_A_TASK = 2**18


def excerpts(corpus: Corpus, words: Sequence[str], window: int, runner: Runner) -> Corpus:
    """Return the windows around some uses of each word, spread over time, or else the corpus if it has few more.

    A word with fewer uses keeps them all, so none goes untrained. Common words come along in the windows of others.
    """
    n_draws = np.minimum(corpus.sparse_counts_of(words).sum(axis=0), USES_FOR_THE_BASE).sum()
    n_tokens = corpus.period_tokens.sum()
    if n_tokens < _SMALL_CORPUS or -np.expm1(-(2 * window + 1) * n_draws / n_tokens) > _WORTH_DRAWING:
        return corpus
    uses = UseSample(corpus, words, USES_FOR_THE_BASE, runner).uses
    positions, copies = np.unique(uses.positions, return_counts=True)
    sentences = np.sort(uses.sentences)[copies.cumsum() - 1]
    starts = np.maximum(positions - window, corpus.sentence_starts[sentences])
    ends = np.minimum(positions + window + 1, corpus.sentence_starts[sentences + 1])
    firsts = np.flatnonzero(np.append(True, starts[1:] >= ends[:-1]))  # windows that overlap are joined
    starts, sizes, tokens = starts[firsts], np.maximum.reduceat(ends, firsts) - starts[firsts], corpus.tokens
    parts = [slice(first, first + _EXCERPTS_IN_A_TASK) for first in range(0, len(firsts), _EXCERPTS_IN_A_TASK)]
    text = np.concatenate(list(runner.map(lambda part: tokens[runs(starts[part], sizes[part])], parts)))
    counts = None if corpus.sentence_counts is None else np.maximum.reduceat(copies, firsts)
    return Corpus.from_arrays(
        corpus.words, text, np.append(0, sizes.cumsum()), [0, len(sizes)], [0], Timeline.from_keys([0]),
        sentence_counts=counts, has_documents=corpus.has_documents,
    )  # fmt: skip
