"""How far the words around a use lean towards some words, and away from others."""

import numpy as np

from timevec.changes.engine import USES_PER_WORD
from timevec.contexts import ContextEncoder, Design, UseSample
from timevec.contexts.weighing import weigh_uses
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Floats
from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.measured import usual_vectors

# A pole is the mean context of its word's uses, plus so much of the word's own vector. With the vector alone, 85% of
# one seed's values lay in another's bands (presidential speeches); with the contexts, which average over many
# vectors, 98%. The vector lets the word itself count as a neighbour, and speaks for one that the corpus never uses.
_OWN_VECTOR = 0.5
_ORDINARY_USES = 120_000  # in all periods together
_ORDINARY_USES_A_PERIOD = (500, 20_000)


class Axes:
    """Finds axes of meaning in one corpus, and the ordinary uses of words that mark their zero.

    Attributes
    ----------
    encoder : ContextEncoder
    ordinary : Uses
        Evenly spaced tokens of each period, whatever their words.
    ordinary_vectors : float32 array of shape (len(ordinary), vector_size)
    ordinary_weights : array of shape (len(ordinary),)
        Less for function words, and zero for a use with no known neighbour.
    """

    def __init__(self, model: TemporalVectors, corpus: Corpus) -> None:
        vectors = _centred(usual_vectors(model))
        if model.context_vectors is not None:
            # Much of what a seed leaves in a word's vector is not in its context vector.
            vectors += _centred(model.context_vectors.base)
        self.encoder = ContextEncoder(corpus, model.words, vectors, model.word_counts)
        edges = corpus.sentence_starts[corpus.document_starts[corpus.period_starts]]
        sizes = np.minimum(np.diff(edges), np.clip(_ORDINARY_USES // len(edges), *_ORDINARY_USES_A_PERIOD))
        spread = [np.linspace(edges[at], edges[at + 1], size, endpoint=False) for at, size in enumerate(sizes)]
        self.ordinary = Uses.at(corpus, np.concatenate(spread).astype(np.int64))
        self.ordinary_vectors = self.encoder.topics(self.ordinary)
        rows = self.encoder.rows[corpus.tokens[self.ordinary.positions]]
        self.ordinary_weights = self.ordinary.copies * self.encoder.weights[rows] * (rows >= 0)
        self.ordinary_weights *= self.ordinary_vectors.any(axis=1)

    def poles(self, words: list[str], rows: np.ndarray, design: Design) -> Floats:
        """Return the direction that each of ``words`` stands for, given its row in the model."""
        corpus = self.encoder.corpus
        sample = UseSample(corpus, words, USES_PER_WORD)
        # Each period counts by its text, so that the poles stay where they are if time is cut differently.
        periods = self.ordinary.periods
        weights = self.ordinary_weights * (corpus.period_tokens[periods] / np.bincount(periods)[periods])
        centre = (weights / max(weights.sum(), 1e-30)).astype(np.float32) @ self.ordinary_vectors
        poles = _OWN_VECTOR * cosine.unit(self.encoder.directions[rows])
        for place, counts in enumerate(sample.counts.toarray().T):
            weighed = weigh_uses(*sample.of(np.array([place])), 1, design)
            vectors, periods = self.encoder.topics(weighed.uses), weighed.uses.periods
            weights = weighed.weights * vectors.any(axis=1) * counts[periods] / np.bincount(periods)[periods]
            poles[place] += cosine.unit((weights @ (vectors - centre))[None])[0]
        return cosine.unit(poles)


def axis_between(towards: Floats, away: Floats) -> Floats:
    """Return the unit vector from the middle of the poles ``away`` to that of those ``towards``; one may be empty."""
    first, second = cosine.unit(np.array([towards.sum(axis=0), away.sum(axis=0)]))
    return cosine.unit((first - second)[None])[0]


def _centred(vectors: np.ndarray) -> Floats:
    return cosine.unit(vectors - vectors.mean(axis=0))
