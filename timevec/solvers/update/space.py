"""Use vectors that can be compared between corpora, as they depend only on what training fixed."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.detect.evidence import Neighbors, undone
from timevec.detect.witnesses import Labels
from timevec.training import Embedding
from timevec.training.blocks import Floats
from timevec.uses.space import half_whitened, padded
from timevec.vectors import TemporalVectors, cosine

_TYPICAL_WORDS = 500


class FixedSpace:
    """The evidence of `detect`, with the trained words as the only neighbours, always at their trained rates.

    Parameters
    ----------
    model : TemporalVectors
    n_periods, n_words : int
        How many the model had when it was trained.
    added : array of shape (further words, vector_size)
        The vectors of words that the model does not have yet.
    """

    def __init__(self, model: TemporalVectors, n_periods: int, n_words: int, added: Floats | None = None) -> None:
        assert model.context_vectors is not None
        vectors, counts = model.word_vectors.at(n_periods - 1), model.counts[:n_periods, :n_words].sum(axis=0)
        vectors = vectors if added is None else np.vstack([vectors, added])
        self._n_words, self.shares = n_words, np.maximum(counts, 1) / counts.sum()
        self.weights = tuning.FUNCTION_WORD_SHARE / (tuning.FUNCTION_WORD_SHARE + self.shares)
        directions = half_whitened(cosine.unit(vectors[:n_words]), self.weights * self.shares)
        self._directions = padded(directions, len(vectors))
        self._base = Embedding(padded(vectors), padded(model.context_vectors.base, len(vectors)))
        self._noise_exponent = model.parameters["ns_exponent"]
        self.width = self._directions.shape[1]

    def neighbors(self, corpus: Corpus, words: list[str], eras: Labels) -> Neighbors:
        """The neighbours in those periods of ``corpus`` whose era is not -1."""
        rows, n_eras = corpus.rows_in(words), eras.max() + 1
        rows[rows >= self._n_words] = -1
        rates = np.ones((len(words), tuning.FOLDS + n_eras), np.float32)
        rates[: self._n_words, : tuning.FOLDS] = self.weights[:, None]
        for era in range(n_eras):
            counts: NDArray[np.float64] = np.zeros(self._n_words)
            counts[rows[rows >= 0]] = corpus.counts[np.flatnonzero(eras == era)].sum(axis=0)[rows >= 0]
            rates[: self._n_words, tuning.FOLDS + era] = undone(counts, counts.sum() * self.shares)
        styles, changes = np.zeros((n_eras * tuning.FOLDS, self.width), np.float32), np.zeros(len(words), np.float32)
        return Neighbors(rows, self._directions, self._base, rates, np.maximum(eras, 0), styles, changes)

    def usual_shares(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The share of the neighbours of the words in ``rows`` that each of ``others`` had, as their vectors tell."""
        noise = self.weights * self.shares**self._noise_exponent
        noise /= noise.sum()
        typical = np.cumsum(noise).searchsorted((np.arange(_TYPICAL_WORDS) + 0.5) / _TYPICAL_WORDS)
        fits, usual_fits = (expit(self._base.words[rows] @ self._base.contexts[own].T) for own in (others, typical))
        return noise[others] * fits / np.maximum(usual_fits.mean(axis=1, keepdims=True), 1e-12)
