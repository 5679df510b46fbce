"""Sums of the log-likelihood's gradient for word vectors, by the training kernel, with nothing updated."""

import numpy as np
from numpy.typing import NDArray

from timevec import _sgd_inner
from timevec.training.blocks import Block, Contexts, Floats, Rows, padded_matrix, run_kernel
from timevec.training.settings import Settings

_NOISE_SHARE = 1.5  # lower than in training, where later steps make up for a noisy one


class GradientSums:
    """One sum for each of ``rows``, taken at that row of ``vectors``. A row may stand there more than once.

    ``contexts`` must be frozen, and have an entry for each of ``rows``.
    """

    def __init__(self, vectors: Floats, rows: Rows, contexts: Contexts, settings: Settings) -> None:
        self._contexts, self._settings = contexts, settings
        self._words, self._sums = (padded_matrix(len(rows), settings.vector_size) for _ in range(2))
        _sgd_inner.copy_rows(vectors, rows, self._words, self._words)
        self._rates = np.ones(len(rows), np.float32)
        self.uses = np.zeros(len(rows), np.int64)

    def add(self, block: Block, entries: NDArray[np.integer], random: np.random.Generator) -> None:
        """Add each of the block's words to the sum that ``entries`` gives for it. The block is used up."""
        tokens = block.text[0, : block.n_tokens]
        tokens[:] = entries.astype(np.int32).take(tokens)
        run_kernel(block, self._words, self._sums, self._rates, self._contexts, self._settings, random, _NOISE_SHARE)
        self.uses[entries] += block.counts

    def means(self, entries: NDArray[np.integer]) -> Floats:
        """The gradient for one use: (entries, vector_size)."""
        return np.divide(self._sums[entries, : self._settings.vector_size], self.uses[entries, None], dtype=np.float32)
