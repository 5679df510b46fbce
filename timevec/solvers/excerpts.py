"""A bound on the text that the base learns from, which follows the vocabulary and not the size of the corpus."""

from collections.abc import Sequence

import numpy as np

from timevec.contexts.sampling import UseSample, runs
from timevec.corpus import Corpus
from timevec.support.tasks import Runner
from timevec.time.periods import Timeline
from timevec.training import Settings
from timevec.training.blocks import chances_kept

USES_FOR_THE_BASE = 200  # of each word; with 100, UN analogies lose 0.04
_SMALL_CORPUS = 10_000_000  # tokens; one that is smaller needs all of its text, several times over
_LEAST_REACH = 5  # tokens on each side; with 1 for a window of 1, analogies in English novels lose 0.14
_WORTH_DRAWING = 0.7  # of the text; to draw a larger share costs as much as it saves
_EXCERPTS_IN_A_TASK = 2**18


def excerpts(corpus: Corpus, words: Sequence[str], settings: Settings, runner: Runner) -> Corpus:
    """Return the windows around some uses of each word, spread over time, or else the corpus if it has few more.

    A word with fewer uses keeps them all, so none goes untrained. Common words come along in the windows of others.
    A small vocabulary gets more uses of each word, so that the excerpts are never a small corpus.
    """
    n_uses, n_tokens = corpus.sparse_counts_of(words).sum(axis=0), corpus.period_tokens.sum()
    # A window counts only the tokens that training keeps, and is shrunk at random to about half.
    kept = max(n_uses @ chances_kept(n_uses, settings.sample), 1) / n_tokens
    most, reach = USES_FOR_THE_BASE, max(_LEAST_REACH, settings.window, round((settings.window + 1) / 2 / kept))
    while (share := -np.expm1(-(2 * reach + 1) * n_uses.clip(0, most).sum() / n_tokens)) * n_tokens < _SMALL_CORPUS:
        if most >= n_uses.max():
            return corpus
        most *= 2
    if share > _WORTH_DRAWING:
        return corpus
    uses = UseSample(corpus, words, most, runner).uses
    positions, copies = np.unique(uses.positions, return_counts=True)
    sentences = np.sort(uses.sentences)[copies.cumsum() - 1]
    starts = np.maximum(positions - reach, corpus.sentence_starts[sentences])
    ends = np.minimum(positions + reach + 1, corpus.sentence_starts[sentences + 1])
    firsts = np.flatnonzero(np.append(True, starts[1:] >= ends[:-1]))  # windows that overlap are joined
    starts, sizes, tokens = starts[firsts], np.maximum.reduceat(ends, firsts) - starts[firsts], corpus.tokens
    parts = [slice(first, first + _EXCERPTS_IN_A_TASK) for first in range(0, len(firsts), _EXCERPTS_IN_A_TASK)]
    text = np.concatenate(list(runner.map(lambda part: tokens[runs(starts[part], sizes[part])], parts)))
    counts = None if corpus.sentence_counts is None else np.maximum.reduceat(copies, firsts)
    return Corpus.from_arrays(
        corpus.words, text, np.append(0, sizes.cumsum()), [0, len(sizes)], [0], Timeline.from_keys([0]),
        sentence_counts=counts, has_documents=corpus.has_documents,
    )  # fmt: skip
