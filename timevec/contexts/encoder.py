"""One vector for each use of a word: the direction of the words around it, and the words right beside it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from timevec.contexts import _neighbors
from timevec.contexts.sampling import UseSample
from timevec.contexts.weighing import REACH, WeighedUses, windows_of
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Floats, Labels, grouped, summed
from timevec.training.blocks import padded_matrix
from timevec.vectors import cosine

FUNCTION_WORD_SHARE = 1e-3  # a neighbour with this share of all tokens counts for half
_BY_DISTANCE = (np.arange(1, REACH + 1) ** -0.5).astype(np.float32)
_WHITENING = 0.25  # each principal axis is scaled by its variance to minus this power: half way to white
_LEAST_VARIANCE = 1e-3  # of the largest; below it an axis holds only rounding, which must not be blown up
_BESIDE_AXES = 31  # and one for the edge of the sentence
_BESIDE_WEIGHTS = np.array([0.3, 0.6, 0.6, 0.3], np.float32)  # of the two words before a use and the two after it
_COLLOCATE_LIMIT = 0.04  # the most of a word's uses, beyond chance, for which one neighbour counts in full
_USES_FOR_A_RARE_WORD = 50


class ContextEncoder:
    """Gives vectors to the uses of words in one corpus.

    A use's **topic** is the unit sum of the vectors of the 8 words on each side, within its sentence. Far and common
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
    most_axes : int, optional
        How many of them to keep.

    Attributes
    ----------
    directions : float32 array of shape (words, vector_size)
        The vectors normalised, centred and whitened in part, so that no few broad topics rule every comparison.
    shares : array of shape (words,)
        Of all tokens.
    weights : float32 array of shape (words,)
        How much each word counts as a neighbour, from 0 to 1.
    rows : int32 array of shape (len(corpus.words),)
        The position in ``words`` of each word of the corpus, or -1.
    topic_width : int
        The columns of the topic in what `encode` gives.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        vectors: np.ndarray,
        counts: np.ndarray,
        whitening: float = _WHITENING,
        most_axes: int | None = None,
    ) -> None:
        self.corpus, self.rows = corpus, corpus.rows_in(words)
        self.shares = shares = np.maximum(counts, 1) / max(counts.sum(), 1)
        self.weights = (FUNCTION_WORD_SHARE / (FUNCTION_WORD_SHARE + shares)).astype(np.float32)
        centred, variances, axes = _principal_axes(cosine.unit(vectors), self.weights * shares)
        self.directions = centred @ (axes * variances**-whitening)[:, -(most_axes or 0) :].astype(np.float32)
        self.vector_size = self.directions.shape[1]
        self._topics = _table(self.directions * self.weights[:, None])
        self.topic_width = self._topics.shape[1]

    def with_rare_words(self, words: Sequence[str], counts: np.ndarray, background: Corpus) -> Self:
        """Return an encoder that also knows the corpus's other words, by their mean topic in a ``background`` text.

        ``words`` and ``counts`` are those that this one was made with. Rare neighbours tell most about a use.
        """
        known = type(self)(background, words, self.directions, counts, whitening=0)
        rare = np.array(self.corpus.words, object)[self.rows < 0]
        sample, sums = UseSample(background, rare.tolist(), _USES_FOR_A_RARE_WORD), [self.directions[:0]]
        n_uses = np.diff(sample.starts)
        for batch in sample.batches(np.flatnonzero(n_uses), 2**16, 1):
            uses, owners = sample.of(batch)
            sums.append(summed(known.topics(uses), owners, len(batch)))
        totals = np.vstack(sums)
        means = cosine.unit(totals - np.outer(n_uses[n_uses > 0], totals.sum(axis=0) / max(n_uses.sum(), 1)))
        words, counts = [*words, *rare[n_uses > 0]], np.pad(counts, (0, len(means)))
        return type(self)(self.corpus, words, np.vstack([known.directions, means]), counts, whitening=0)

    def topics(self, uses: Uses, by_distance: Floats = _BY_DISTANCE) -> Floats:
        """Return each use's topic, of shape (uses, vector_size); zero if it has no known neighbour."""
        rows = self._rows_around(uses, windows_of(uses, len(by_distance)))
        topics = padded_matrix(len(uses), self.topic_width)
        _neighbors.encode(rows, self._topics, _both_sides(by_distance), topics)
        return np.ascontiguousarray(topics[:, : self.vector_size])

    def neighbors(self, uses: Uses) -> tuple[Labels, Floats]:
        """Return the rows of the words that make up each use's topic, and their weights: both (uses, 16).

        The left ones come first, in reading order. Where there is none, the row is -1 and the weight 0.
        """
        rows = self._rows_around(uses, windows_of(uses))
        rows[rows >= len(self.weights)] = -1
        return rows, self.weights[rows] * (rows >= 0) * _both_sides(_BY_DISTANCE)

    def encode(self, weighed: WeighedUses, trust: Floats, periods: Labels) -> tuple[Floats, Floats]:
        """Return the context vector of each use: its topic, the two words before it, and the two after it.

        Those tell a noun from a verb, which the topic does not. So that no neighbour carries its own change of meaning
        or of frequency over to the word, each counts only as far as its ``trust`` (words,), and the word's favourites
        count for less. Also return the weighted sum of what that holds back, by word and the uses' ``periods``.
        """
        if len(trust) != len(self.weights):
            raise ValueError(f"trust must cover the encoder's {len(self.weights):,} words, got {len(trust):,}")
        rows, by_place = self._rows_around(weighed.uses, weighed.windows), _both_sides(_BY_DISTANCE)
        trust = np.append(trust, np.ones(2, np.float32))
        factors = _neighbors.limit_collocates(
            rows, weighed.starts, weighed.weights, by_place, self._by_chance, trust, _COLLOCATE_LIMIT
        )
        entries = grouped(weighed.owners, periods)[1]
        held_back = padded_matrix(entries[-1] + 1, self.width)
        return self._encode(rows, factors, weighed.weights, entries, held_back), held_back

    def encode_alone(self, uses: Uses) -> Floats:
        """Return the same vectors with all neighbours in full, so that none depends on the word's other uses."""
        return self._encode(self._rows_around(uses, windows_of(uses)))

    def _encode(self, rows: Labels, *limits: np.ndarray) -> Floats:
        out = padded_matrix(len(rows), self.width, zeros=False)
        _neighbors.encode(rows, self._topics, _both_sides(_BY_DISTANCE), out, self._beside, _BESIDE_WEIGHTS, *limits)
        return out

    @cached_property
    def _by_chance(self) -> Floats:
        """The weight that each word has in a use's window by chance."""
        return np.append(self.shares * 2 * _BY_DISTANCE.sum(), [np.inf, np.inf]).astype(np.float32)

    @property
    def width(self) -> int:
        """The columns of what `encode` gives."""
        return self.topic_width + 2 * self._beside.shape[1]

    @cached_property
    def _beside(self) -> Floats:
        """A short vector for each word as it stands beside a use, function words at full weight; then the edge's."""
        centred, _, axes = _principal_axes(self.directions, self.shares)
        short = cosine.unit(centred @ axes[:, -_BESIDE_AXES:].astype(np.float32))
        table = _table(np.pad(short, ((0, 0), (0, 1))))
        table[-2, short.shape[1]] = 1
        return table

    def _rows_around(self, uses: Uses, windows: Labels) -> Labels:
        """The row of each neighbour. After the last word's come one for no word, and one for a word left out."""
        if len(uses.corpus.words) != len(self.rows):
            raise ValueError("the uses must come from this encoder's corpus")
        own = np.where(uses.lengths == 1, uses.corpus.tokens[uses.positions], -1)
        return _neighbors.rows_of(windows, own.astype(np.int32), self.rows, len(self.weights))


def _both_sides(by_distance: Floats) -> Floats:
    return np.append(by_distance[::-1], by_distance)


def _table(vectors: np.ndarray) -> Floats:
    """``vectors`` as the compiled sums need them: padded, and with two more rows, of zeros."""
    table = padded_matrix(len(vectors) + 2, vectors.shape[1])
    table[:-2, : vectors.shape[1]] = vectors
    return table


def _principal_axes(vectors: np.ndarray, weights: np.ndarray) -> tuple[Floats, np.ndarray, np.ndarray]:
    """Return ``vectors`` centred by these ``weights``, the rising variances as shares of the last, and the axes."""
    shares = (weights / weights.sum()).astype(np.float32)
    centred = np.asarray(vectors, np.float32) - shares @ vectors
    variances, axes = np.linalg.eigh(((centred.T * shares) @ centred).astype(np.float64))
    return centred, np.maximum(variances / max(variances[-1], 1e-30), _LEAST_VARIANCE), axes
