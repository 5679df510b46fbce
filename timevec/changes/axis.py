"""How far the words around a use lean towards some words, and away from others."""

import math

import numpy as np

from timevec.changes.engine import USES_PER_WORD
from timevec.changes.groups import Groups
from timevec.contexts import ContextEncoder, Design, UseSample
from timevec.contexts.design import FOLDS
from timevec.contexts.weighing import weigh_uses
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Doubles, Floats, Places, grouped
from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.measured import usual_vectors

# A pole is the mean context of its word's uses, plus so much of the word's own vector. With the vector alone, 85% of
# one seed's values lay in another's bands (presidential speeches); with the contexts, which average over many
# vectors, 98%. The vector lets the word itself count as a neighbour, and speaks for one that the corpus never uses.
_OWN_VECTOR = 0.5
_ORDINARY_USES = 120_000  # in all periods together
_ORDINARY_USES_A_PERIOD = (500, 20_000)
_MOST_USES = 50_000  # of one word; more would narrow no band that anyone could see


class Axes:
    """Finds axes of meaning in one corpus, and where uses lie on them.

    Their zero is marked by ordinary uses: evenly spaced tokens of each period, less the function words.
    """

    def __init__(self, model: TemporalVectors, corpus: Corpus, design: Design) -> None:
        self._model, self.corpus, self._design = model, corpus, design
        vectors = _centred(usual_vectors(model))
        if model.context_vectors is not None:
            # Much of what a seed leaves in a word's vector is not in its context vector.
            vectors += _centred(model.context_vectors.base)
        self._encoder = ContextEncoder(corpus, model.words, vectors, model.word_counts)
        edges = corpus.sentence_starts[corpus.document_starts[corpus.period_starts]]
        sizes = np.minimum(np.diff(edges), np.clip(_ORDINARY_USES // len(edges), *_ORDINARY_USES_A_PERIOD))
        spread = [np.linspace(edges[at], edges[at + 1], size, endpoint=False) for at, size in enumerate(sizes)]
        self._ordinary = Uses.at(corpus, np.concatenate(spread).astype(np.int64))
        self._ordinary_vectors = self._encoder.topics(self._ordinary)
        rows = self._encoder.rows[corpus.tokens[self._ordinary.positions]]
        self._ordinary_weights = self._ordinary.copies * self._encoder.weights[rows] * (rows >= 0)
        self._ordinary_weights *= self._ordinary_vectors.any(axis=1)

    def poles(self, words: list[str]) -> Floats:
        """Return the direction that each of ``words`` stands for."""
        corpus, rows = self.corpus, [self._model.row(word) for word in words]
        sample = UseSample(corpus, words, USES_PER_WORD)
        # Each period counts by its text, so that the poles stay where they are if time is cut differently.
        periods = self._ordinary.periods
        weights = self._ordinary_weights * (corpus.period_tokens[periods] / np.bincount(periods)[periods])
        centre = (weights / max(weights.sum(), 1e-30)).astype(np.float32) @ self._ordinary_vectors
        poles = _OWN_VECTOR * cosine.unit(self._encoder.directions[rows])
        for place, counts in enumerate(sample.counts.toarray().T):
            weighed = weigh_uses(*sample.of(np.array([place])), 1, self._design)
            vectors, periods = self._encoder.topics(weighed.uses), weighed.uses.periods
            weights = weighed.weights * vectors.any(axis=1) * counts[periods] / np.bincount(periods)[periods]
            poles[place] += cosine.unit((weights @ (vectors - centre))[None])[0]
        return cosine.unit(poles)

    def sums(self, found: Uses, axis: Floats, groups: Groups) -> Doubles:
        """Return the weighted sums of where uses lie on ``axis``, and the weights: (2, groups, periods, folds).

        Each word or phrase among the uses is a stratum, so that a pool keeps its mix.
        """
        forms = grouped(*(self.corpus.tokens[found.positions + at] for at in (0, found.lengths - 1)))[1]
        parts = np.split(np.argsort(forms, kind="stable"), np.cumsum(np.bincount(forms))[:-1])
        sample = UseSample.among([found[part] for part in parts], _MOST_USES)
        own = weigh_uses(*sample.of(np.arange(len(parts))), len(parts), self._design)
        vectors, strata = self._encoder.topics(own.uses), self._design.strata[own.pieces] * len(parts) + own.owners
        return self._by_fold(own.uses, vectors @ axis, own.weights * vectors.any(axis=1), own.folds, strata, groups)

    def ordinary_sums(self, axis: Floats) -> Doubles:
        """The same for ordinary uses, with no groups, so that a change in the whole language need move no word."""
        uses, design, everyone = self._ordinary, self._design, Groups.by(self.corpus, None)
        folds, strata = design.witnesses_of(uses) % design.n_folds, design.strata[design.pieces_of(uses)]
        return self._by_fold(uses, self._ordinary_vectors @ axis, self._ordinary_weights, folds, strata, everyone)[:, 0]

    def _by_fold(
        self, uses: Uses, scores: Floats, weights: np.ndarray, folds: np.ndarray, strata: np.ndarray, groups: Groups
    ) -> Doubles:
        shape, cells = (len(groups.names), len(self.corpus.periods), FOLDS), groups.cells_of(uses)
        kept = np.flatnonzero((cells >= 0) & (weights > 0))
        weights, slots = _evenly_mixed(weights[kept], cells[kept], strata[kept]), cells[kept] * FOLDS + folds[kept]
        sums = [np.bincount(slots, values, math.prod(shape)) for values in (weights * scores[kept], weights)]
        return np.array(sums, float).reshape(2, *shape)


def _evenly_mixed(weights: np.ndarray, cells: Places, strata: np.ndarray) -> Doubles:
    """Weigh the uses again, so that the strata that a cell has are in the proportions of all the uses."""
    pairs = grouped(cells, strata)[1] if strata.any() else cells
    mixed = weights * np.bincount(strata, weights)[strata] / np.bincount(pairs, weights)[pairs]
    return mixed * np.bincount(cells, weights)[cells] / np.bincount(cells, mixed)[cells]


def axis_between(towards: Floats, away: Floats) -> Floats:
    """Return the unit vector from the middle of the poles ``away`` to that of those ``towards``; one may be empty."""
    first, second = cosine.unit(np.array([towards.sum(axis=0), away.sum(axis=0)]))
    return cosine.unit((first - second)[None])[0]


def _centred(vectors: np.ndarray) -> Floats:
    return cosine.unit(vectors - vectors.mean(axis=0))
