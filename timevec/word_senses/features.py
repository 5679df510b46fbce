"""The vector by which one use of a word is told from another: its context vector, less the style of its time."""

import copy
from functools import cached_property
from itertools import pairwise

import numpy as np

from timevec.contexts import ContextEncoder
from timevec.contexts.weighing import REACH
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Floats
from timevec.support.threads import one_blas_thread
from timevec.time.matching import periods_in_model
from timevec.vectors import TemporalVectors
from timevec.vectors.measured import usual_vectors

_BESIDE = 0.7  # the weight of the words right beside a use; at 1, grammar divides the uses more often than meaning does
_UNKNOWN_SHARE = 0.01  # of the tokens; with fewer outside the vocabulary, it is not worth finding them stand-ins
_LONGEST_ENDING, _SHORTEST_STEM, _LONGEST_WORD = 3, 4, 40
_MOST_ERAS = 12
_USES_AN_ERA = 1500


class UseFeatures:
    """Makes the vectors of uses in one corpus. The usual vector of each era is taken out, so its style is no sense."""

    @one_blas_thread()
    def __init__(self, model: TemporalVectors, corpus: Corpus) -> None:
        self.space = ContextEncoder(corpus, model.words, usual_vectors(model), model.word_counts)
        self._widened = copy.copy(self.space)
        self._widened.rows = self.space.rows.copy()
        self._untried = self.space.rows < 0
        self._has_gaps = corpus.word_counts[self._untried].sum() > _UNKNOWN_SHARE * corpus.word_counts.sum()
        self.model = model
        # Eras follow the model's periods, so that a corpus that is cut more finely gives the same vectors.
        firsts = np.unique(periods_in_model(corpus, model, []), return_index=True)[1]
        edges = np.unique(corpus.sentence_starts[corpus.document_starts[corpus.period_starts[[*firsts, -1]]]])
        if len(edges) - 1 > _MOST_ERAS:
            edges = edges[edges.searchsorted(np.linspace(0, edges[-1], _MOST_ERAS + 1))]
        self._era_starts = np.unique(edges)
        self._styles = np.stack([self._style(corpus, *ends) for ends in pairwise(self._era_starts)])

    def __call__(self, uses: Uses) -> Floats:
        """Return float32 of shape (uses, dimensions). The first ``vector_size`` columns are the topic."""
        return self._raw(uses) - self.styles_of(uses)

    def styles_of(self, uses: Uses) -> Floats:
        """Return what was taken out of each use's vector."""
        return self._styles[self._era_starts.searchsorted(uses.positions, side="right") - 1]

    @cached_property
    def ordinary_topics(self) -> Floats:
        """The topics of some uses of any word, which show how near to a seed chance comes."""
        corpus = self.space.corpus
        positions = np.sort(np.random.default_rng(0).integers(0, len(corpus.tokens), 2 * _USES_AN_ERA))
        return self(Uses.at(corpus, positions))[:, : self.space.vector_size]

    def _raw(self, uses: Uses) -> Floats:
        if self._has_gaps:
            self._find_stand_ins(uses)
        vectors = self._widened.encode_alone(uses)
        vectors[:, self.space.topic_width :] *= _BESIDE
        return vectors

    def _find_stand_ins(self, uses: Uses) -> None:
        """Let a neighbour that has no vector borrow that of its stem, or of the last part of a compound."""
        near = uses.tokens_at(np.arange(-REACH, uses.length + REACH)).ravel()
        for token in np.unique(near[(near >= 0) & self._untried[near]]).tolist():
            word, self._untried[token] = uses.corpus.words[token], False
            parts = (
                part
                for size in range(min(len(word) - 1, _LONGEST_WORD), _SHORTEST_STEM - 1, -1)
                for part in [word[:size]] * (size >= len(word) - _LONGEST_ENDING) + [word[-size:]]
            )
            self._widened.rows[token] = next((self.model.row(part) for part in parts if part in self.model), -1)

    def _style(self, corpus: Corpus, start: int, end: int) -> Floats:
        """The mean vector of the uses of all words between two positions, common words counting for less."""
        uses = Uses.at(corpus, np.sort(np.random.default_rng(0).integers(start, end, _USES_AN_ERA)))
        rows = self.space.rows[corpus.tokens[uses.positions]]
        weights = uses.copies * self.space.weights[rows] * (rows >= 0)
        return (weights / max(weights.sum(), 1e-30)).astype(np.float32) @ self._raw(uses)
