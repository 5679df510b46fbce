"""The vector by which one use of a word is told from another: its topic, and the words right beside it."""

import copy
from itertools import pairwise

import numpy as np

from timevec.contexts import ContextEncoder
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Floats
from timevec.support.threads import one_blas_thread
from timevec.time.matching import periods_in_model
from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.measured import usual_vectors

# The topic is read from further off than for the size of a change, as one use has little else to go by.
_BY_DISTANCE = (np.arange(1, 21) ** -0.35).astype(np.float32)
# The weights of the nearest words, each in a place of its own and function words too: "in uniform", "a uniform rule".
_SLOTS = {-2: 0.4, -1: 0.5, 1: 0.5, 2: 0.4}
_UNKNOWN_SHARE = 0.01  # of the tokens; with fewer outside the vocabulary, it is not worth finding them stand-ins
_LONGEST_ENDING, _SHORTEST_STEM, _LONGEST_WORD = 3, 4, 40
_MOST_ERAS = 12
_USES_AN_ERA = 1500


class UseFeatures:
    """Makes the vectors of uses in one corpus. The usual vector of each era is taken out, so its style is no sense.

    Attributes
    ----------
    space : ContextEncoder
    """

    @one_blas_thread()
    def __init__(self, model: TemporalVectors, corpus: Corpus) -> None:
        self.space = ContextEncoder(corpus, model.words, usual_vectors(model), model.word_counts)
        self._widened = copy.copy(self.space)
        self._widened.rows = self.space.rows.copy()
        self._untried = self.space.rows < 0
        self._has_gaps = corpus.word_counts[self._untried].sum() > _UNKNOWN_SHARE * corpus.word_counts.sum()
        self._model = model
        self._directions = np.pad(cosine.unit(self.space.directions), ((0, 1), (0, 0)))  # row -1 is no word
        # Eras follow the model's periods, so that a corpus that is cut more finely gives the same vectors.
        firsts = np.unique(periods_in_model(corpus, model, []), return_index=True)[1]
        edges = np.unique(corpus.sentence_starts[corpus.document_starts[corpus.period_starts[[*firsts, -1]]]])
        if len(edges) - 1 > _MOST_ERAS:
            edges = edges[edges.searchsorted(np.linspace(0, edges[-1], _MOST_ERAS + 1))]
        self._era_starts = np.unique(edges)
        self._styles = np.stack([self._style(corpus, *ends) for ends in pairwise(self._era_starts)])

    def __call__(self, uses: Uses) -> Floats:
        """Return float32 of shape (uses, 5 * vector_size). The first ``vector_size`` columns are the topic."""
        vectors = self._raw(uses)
        eras = self._era_starts.searchsorted(uses.positions, side="right") - 1
        vectors -= self._styles[eras]
        return vectors

    def _raw(self, uses: Uses) -> Floats:
        if self._has_gaps:
            self._find_stand_ins(uses)
        tokens = uses.tokens_at([offset if offset < 0 else uses.length - 1 + offset for offset in _SLOTS])
        rows = np.where(tokens >= 0, self._widened.rows[tokens], -1)
        vectors = self._directions[np.column_stack([rows[:, 0], rows])]
        vectors *= np.array([0, *_SLOTS.values()], np.float32)[:, None]
        vectors[:, 0] = self._widened.topics(uses, _BY_DISTANCE)
        return vectors.reshape(len(uses), (1 + len(_SLOTS)) * self.space.vector_size)

    def _find_stand_ins(self, uses: Uses) -> None:
        """Let a neighbour that has no vector borrow that of its stem, or of the last part of a compound."""
        near = uses.tokens_at(np.arange(-len(_BY_DISTANCE), uses.length + len(_BY_DISTANCE))).ravel()
        for token in np.unique(near[(near >= 0) & self._untried[near]]).tolist():
            word, self._untried[token] = uses.corpus.words[token], False
            parts = (
                part
                for size in range(min(len(word) - 1, _LONGEST_WORD), _SHORTEST_STEM - 1, -1)
                for part in [word[:size]] * (size >= len(word) - _LONGEST_ENDING) + [word[-size:]]
            )
            self._widened.rows[token] = next((self._model.row(part) for part in parts if part in self._model), -1)

    def _style(self, corpus: Corpus, start: int, end: int) -> Floats:
        """The mean vector of the uses of all words between two positions, common words counting for less."""
        uses = Uses.at(corpus, np.sort(np.random.default_rng(0).integers(start, end, _USES_AN_ERA)))
        rows = self.space.rows[corpus.tokens[uses.positions]]
        weights = uses.copies * self.space.weights[rows] * (rows >= 0)
        return (weights / max(weights.sum(), 1e-30)).astype(np.float32) @ self._raw(uses)
