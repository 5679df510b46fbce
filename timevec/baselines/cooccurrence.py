"""Co-occurrence matrices, their weightings, and their singular vectors."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from timevec.baselines._counting import count_pairs
from timevec.corpus import Corpus
from timevec.support.threads import stop_if_cancelled

_OVERSAMPLING = 20
_POWER_STEPS = 4


def count_cooccurrences(corpus: Corpus, words: Sequence[str], window: int, period: int | None = None) -> csr_array:
    """Count the pairs of ``words`` within ``window`` places in a sentence, in one period (an index) or in all.

    As in word2vec, other words are removed first. The result is float32, of shape (words, words).
    """
    first, last = corpus.document_starts[corpus.period_starts[[0, -1] if period is None else [period, period + 1]]]
    counts = None if corpus.sentence_counts is None else corpus.sentence_counts[first:last]
    data, columns, starts = count_pairs(
        corpus.tokens, corpus.sentence_starts[first : last + 1], counts, corpus.rows_in(words), len(words), window
    )
    starts = starts.astype(np.int32) if len(data) < 2**31 else starts  # or SciPy widens the columns too
    return csr_array((data, columns, starts), shape=(len(words), len(words)))


def ppmi(counts: csr_array, smoothing: float = 0.75, weights: np.ndarray | int = 1) -> csr_array:
    """Return the positive pointwise mutual information, with the contexts' counts raised to ``smoothing``."""
    totals = counts.sum(axis=1, dtype=float)  # of the columns too, as the matrix is symmetric
    contexts = np.power(totals, smoothing, out=np.zeros_like(totals), where=totals > 0)
    expected = np.repeat(totals.astype(np.float32), np.diff(counts.indptr))
    expected *= (contexts / (contexts.sum() or 1)).astype(np.float32)[counts.indices]
    values = np.maximum(np.log(counts.data / expected), 0) * weights
    matrix = csr_array((values, counts.indices.copy(), counts.indptr.copy()), shape=counts.shape)
    matrix.eliminate_zeros()
    return matrix


def local_mutual_information(counts: csr_array) -> csr_array:
    """Return each count times its pointwise mutual information, where that is positive."""
    return ppmi(counts, 1, weights=counts.data)


def singular_vectors(matrix: csr_array, size: int, seed: int) -> np.ndarray:
    """Return the leading left singular vectors, (rows, size), by randomised subspace iteration.

    Each is weighted by the root of its singular value; unweighted, directions that hold only noise would count as
    much as the rest. Columns past the matrix's rank are zero.
    """
    vectors = np.zeros((matrix.shape[0], size), np.float32)
    if not matrix.nnz:
        return vectors
    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], size + _OVERSAMPLING), np.float32)
    for _ in range(_POWER_STEPS):
        stop_if_cancelled()
        basis = matrix.T @ _principal_axes(matrix @ basis)
    leading = _principal_axes(matrix @ _principal_axes(basis), weighting=0.5)[:, :size]
    vectors[:, : leading.shape[1]] = leading
    return vectors


def _principal_axes(tall: np.ndarray, weighting: float = 0) -> np.ndarray:
    """Return a tall matrix's left singular vectors, largest first, times their singular values to a power."""
    precise = tall.astype(float)
    variances, directions = np.linalg.eigh(precise.T @ precise)
    real = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    return tall @ (directions[:, real] * variances[real] ** ((weighting - 1) / 2)).astype(np.float32)
