"""One vector for each use of a word: the direction of the words around it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from timevec.corpus.finding import Uses
from timevec.training.blocks import padded_matrix
from timevec.uses import _uses
from timevec.vectors import Model, TemporalVectors, cosine, result_of

if TYPE_CHECKING:
    from timevec.corpus import Corpus

Floats = NDArray[np.float32]

REACH = 8  # neighbours on each side
_BY_DISTANCE = (np.arange(1, REACH + 1) ** -0.5).astype(np.float32)
_FUNCTION_WORD_SHARE = 1e-3  # a neighbour with this share of all tokens counts for half
_WHITENING = 0.25  # each principal axis is scaled by its variance to minus this power: half way to white
_LEAST_VARIANCE = 1e-3  # of the largest; below it an axis holds only rounding, which must not be blown up
_BLOCK_ROWS = 1024  # stay in the cache


class ContextSpace:
    """The space in which the uses of words in one corpus are compared.

    A use's vector is the unit sum of the vectors of the 8 words on each side, within its sentence. Far and common
    words weigh less, and further uses of the word itself are left out.

    Parameters
    ----------
    corpus
    words : list of str
    vectors : array of shape (words, vector_size)
    counts : array of shape (words,)
        The uses of each word in the text that the vectors come from.
    whitening : float
        Each principal axis is scaled by its variance to minus this power: 0.5 would make them all alike.

    Attributes
    ----------
    directions : float32 array of shape (words, vector_size)
        The vectors normalised, centred and whitened half way, so that no few broad topics rule every comparison.
    shares : array of shape (words,)
        Of all tokens.
    weights : float32 array of shape (words,)
        How much each word counts as a neighbour, from 0 to 1.
    rows : int32 array of shape (len(corpus.words),)
        The position in ``words`` of each word of the corpus, or -1.
    """

    def __init__(
        self,
        corpus: "Corpus",
        words: Sequence[str],
        vectors: np.ndarray,
        counts: np.ndarray,
        whitening: float = _WHITENING,
    ) -> None:
        self.corpus, self.rows = corpus, corpus.rows_in(words)
        self.shares = shares = np.maximum(counts, 1) / max(counts.sum(), 1)
        self.weights = (_FUNCTION_WORD_SHARE / (_FUNCTION_WORD_SHARE + shares)).astype(np.float32)
        self.directions = half_whitened(cosine.unit(vectors), self.weights * shares, whitening)
        self.vector_size = vectors.shape[1]
        self._table = padded(self.directions)
        self._table *= self.weights[:, None]

    @classmethod
    def of_model(cls, model: Model, corpus: "Corpus") -> Self:
        """The space of a model's `usual_vectors`."""
        model = result_of(model)
        return cls(corpus, model.words, usual_vectors(model), model.word_counts)

    def vectors(self, uses: Uses, by_distance: Floats = _BY_DISTANCE) -> Floats:
        """Return each use's unit vector, of shape (uses, vector_size); zero if it has no known neighbour."""
        return self.add_up(uses, np.arange(len(uses)), len(uses), by_distance)[0]

    def neighbors(self, uses: Uses) -> tuple[NDArray[np.int32], Floats]:
        """Return the rows of the words that make up each use's vector, and their weights: both (uses, 16).

        The left ones come first, in reading order. Where there is none, the row is -1 and the weight 0.
        """
        tokens = uses.tokens_at(np.r_[-REACH:0, uses.length : uses.length + REACH])
        is_other = tokens != (uses.tokens_at([0]) if uses.length == 1 else -1)
        rows = np.where((tokens >= 0) & is_other, self.rows[tokens], np.int32(-1))
        return rows, self.weights[rows] * (rows >= 0) * np.r_[_BY_DISTANCE[::-1], _BY_DISTANCE]

    def add_up(
        self, uses: Uses, targets: np.ndarray, n_targets: int, by_distance: Floats = _BY_DISTANCE
    ) -> tuple[Floats, Floats]:
        """Return the sum of the vectors, and their number, for each target. A use whose target is -1 is left out."""
        if len(targets) != len(uses):
            raise ValueError(f"the {len(uses)} uses must have one target each, got {len(targets)}")
        if targets.max(initial=-1) >= n_targets:
            raise ValueError(f"targets must be less than {n_targets}, got {targets.max()}")
        sums, counts = np.zeros((n_targets, self.vector_size), np.float32), np.zeros(n_targets, np.float32)
        self.surroundings(uses, by_distance).add_up(np.ascontiguousarray(targets, np.int64), sums, counts)
        return sums, counts

    def surroundings(self, uses: Uses, by_distance: Floats = _BY_DISTANCE) -> _uses.Surroundings:
        """What a compiled loop needs to work out the vectors of ``uses``, a few at a time."""
        if len(uses.corpus.words) != len(self.rows):
            raise ValueError("the uses must come from this space's corpus")
        text = uses.corpus.tokens, uses.corpus.sentence_starts, self.rows
        positions, sentences = (np.ascontiguousarray(array, np.int64) for array in (uses.positions, uses.sentences))
        return _uses.Surroundings(*text, self._table, by_distance, positions, sentences, uses.length)


def usual_vectors(model: TemporalVectors) -> Floats:
    """Return each word's vector in the period that uses it most."""
    vectors, moving = model.word_vectors.base.copy(), np.flatnonzero(model.word_vectors.moves)
    busiest = model.counts[:, moving].argmax(axis=0)
    for period, (matrix, _) in enumerate(model.word_vectors.sweep()):
        vectors[moving[busiest == period]] = matrix[busiest == period]
    return vectors


def padded(matrix: np.ndarray, n_rows: int = 0) -> Floats:
    """A copy of ``matrix`` with zeros added, up to the width that the compiled sums need and up to ``n_rows``."""
    wider = padded_matrix(max(len(matrix), n_rows), matrix.shape[1])
    wider[: len(matrix), : matrix.shape[1]] = matrix
    return wider


def second_moments(vectors: np.ndarray, weights: np.ndarray) -> NDArray[np.float64]:
    """The weighted sum of the outer products of ``vectors`` with themselves."""
    moments, roots = np.zeros((vectors.shape[1],) * 2), np.sqrt(weights).astype(vectors.dtype)[:, None]
    for start in range(0, len(vectors), _BLOCK_ROWS):
        block = vectors[start : start + _BLOCK_ROWS] * roots[start : start + _BLOCK_ROWS]
        moments += block.T @ block
    return moments


def half_whitened(vectors: np.ndarray, weights: np.ndarray, power: float = _WHITENING) -> Floats:
    """Centre ``vectors`` by these ``weights``, and scale their principal axes half way to equal variance."""
    shares = (weights / weights.sum()).astype(np.float32)
    centred = np.asarray(vectors, np.float32) - shares @ vectors
    variances, axes = np.linalg.eigh(second_moments(centred, shares))
    variances = np.maximum(variances / max(variances[-1], 1e-30), _LEAST_VARIANCE)
    return centred @ ((axes * variances**-power) @ axes.T).astype(np.float32)
