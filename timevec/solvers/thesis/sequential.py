"""Kim et al. (2014), the thesis's STM: each period is trained in turn, starting from the one before."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from timevec.corpus import Corpus
from timevec.support import checks
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.vectors import Trajectories


def train_sequential(
    corpus: Corpus, words: Sequence[str], base: Embedding, settings: Settings, monitor: Monitor, fit_first: bool = True
) -> tuple[Trajectories, Trajectories]:
    """Train word and context vectors through the periods in order, and return the paths of both.

    The learning rate starts afresh in each period. A word that a period does not use holds still in it. Without
    ``fit_first``, the first period with text is not trained: ``base`` stands for it.
    """
    counts = corpus.counts_of(words)
    if not fit_first:
        counts[counts.any(axis=1).argmax()] = 0
    period, word = np.nonzero(counts[1:])
    period += 1
    checks.fits_in_memory(
        f"a sequential model of {len(words):,} words in {len(counts):,} periods",
        8 * len(word) * settings.vector_size,
        "raise min_count, or lower vector_size or the number of periods",
    )
    steps = [np.empty((len(word), settings.vector_size), np.float32) for _ in base]
    current = Embedding(*(np.array(matrix, np.float32) for matrix in base))
    for index, used in enumerate(counts):
        # Only this period's words are handed over, so that a short period costs little however large the vocabulary.
        rows, name = np.flatnonzero(used), f"period {index + 1} of {len(counts)}"
        own, seeded = [words[row] for row in rows.tolist()], replace(settings, seed=settings.seed + index)
        before = Embedding(*(matrix[rows] for matrix in current))
        after = train_static(corpus, own, seeded, periods=[index], start=before, monitor=monitor, name=name)
        for matrix, step, old, new in zip(current, steps, before, after, strict=True):
            matrix[rows] = new
            if index:
                np.subtract(new, old, out=step[slice(*period.searchsorted([index, index + 1]))])
        if index == 0:
            first = [matrix.copy() for matrix in current]
    word_vectors, context_vectors = (
        Trajectories(len(counts), matrix, word, period, period, step) for matrix, step in zip(first, steps, strict=True)
    )
    return word_vectors, context_vectors
