"""Plain skip-gram with negative sampling: one vector for each word, whatever the period."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from timevec.corpus import Corpus
from timevec.support import checks
from timevec.training.blocks import Floats, Sampler
from timevec.training.monitor import Monitor
from timevec.training.rounds import Stage, plan_passes
from timevec.training.settings import Settings
from timevec.training.stores import FrozenContexts, Matrix
from timevec.training.text import Text


class Embedding(NamedTuple):
    """Word and context vectors, each (words, vector_size)."""

    words: Floats
    contexts: Floats


def untrained(n_words: int, settings: Settings) -> Embedding:
    """Word vectors uniform in +-1 / vector_size and context vectors of zero, as in gensim."""
    size = settings.vector_size
    checks.fits_in_memory(
        f"a model of {n_words:,} words by {size} numbers", 12 * n_words * size, "lower vector_size or raise min_count"
    )
    words: Floats = (np.random.default_rng(settings.seed).random((n_words, size), np.float32) * 2 - 1) / np.float32(
        size
    )
    return Embedding(words, np.zeros_like(words))


def train_static(
    corpus: Corpus,
    words: Sequence[str],
    settings: Settings,
    *,
    periods: Sequence[int] | None = None,
    start: Embedding | None = None,
    freeze_contexts: bool = False,
    only: NDArray[np.bool_] | None = None,
    lanes: int | None = None,
    repeats: Floats | None = None,
    monitor: Monitor | None = None,
    name: str = "base",
) -> Embedding:
    """Train on the text of some periods, with subsampling and noise from their counts.

    Parameters
    ----------
    corpus, words, settings
    periods
        Indices of the periods to read; all by default.
    start
        The vectors to start from, which are not changed. Words that the text lacks keep theirs.
    freeze_contexts
        Train the word vectors only.
    only : (words,)
        Train these words only, and hold the others.
    lanes
        Plan for this many workers, so that the result does not depend on how many there are.
    repeats
        See `Stage`.
    monitor
    name
        Names the run in progress bars, losses and checkpoints.
    """
    periods = range(len(corpus.periods)) if periods is None else periods
    start = untrained(len(words), settings) if start is None else start
    embedding = Embedding(*(np.array(matrix, np.float32, order="C") for matrix in start))
    corpus_rows = corpus.rows_in(words)
    counts = np.zeros(len(words), np.int64)  # sparse_counts_of would read every period for each one that is trained
    counts[corpus_rows[corpus_rows >= 0]] = corpus.counts[list(periods)].sum(axis=0)[corpus_rows >= 0]
    if not counts.any():
        return embedding
    sampler = Sampler(corpus, corpus_rows, counts, settings)
    plan = plan_passes(Text(corpus, periods, settings.seed), replace(settings, workers=lanes or settings.workers))
    contexts = (
        FrozenContexts(embedding.contexts, sampler, csr_array(counts[None]))
        if freeze_contexts
        else Matrix(embedding.contexts)
    )
    row_rates = None if only is None else lambda period, rows: only[rows].astype(np.float32)
    Stage(name, sampler, Matrix(embedding.words), contexts, settings, row_rates, repeats=repeats).run(
        plan, monitor or Monitor()
    )
    return embedding
