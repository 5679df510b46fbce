"""The result of every method: word vectors through time, with all the queries."""

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from timevec.support import checks
from timevec.support.array_file import MOST_BYTES_IN_MEMORY, FilePath
from timevec.vectors import analogy, arrivals, dating, model_file, neighbors, over_time, ranking, summary, verdicts
from timevec.vectors.parts import ATTESTED_USES, Parts
from timevec.vectors.search import vectors_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from timevec.corpus import Corpus


class TemporalVectors(Parts):
    """Word vectors for each period, in one space, and the queries on them.

    Get one from `timevec.load` or `timevec.baselines`. A `TimeWord2Vec` holds one, and answers the same queries.

    Parameters
    ----------
    words : list of str
    timeline : Timeline
    counts : int array of shape (periods, words)
        Each word's uses in each period.
    period_tokens : int array of shape (periods,)
        The length of each period's text, words outside the vocabulary included.
    word_vectors : Trajectories
    context_vectors : Trajectories, optional
    changes : Changes, optional
        Each word's largest lasting change. By default it is worked out from the vectors, without q-values.
    parameters : dict, optional
        How the vectors were made, in values that JSON can hold; "method" names the method.
    sparse_paths : bool
        Whether each change vector was chosen as a finding. If not, words move a little in most periods.
    extras : dict of arrays, optional
        Further numbers of any shape that the method keeps, by name. They are saved with the rest.
    """

    change_scores = ranking.change_scores
    most_changed = ranking.most_changed
    least_changed = ranking.least_changed
    verdicts = verdicts.verdicts
    similarity_over_time = over_time.similarity_over_time
    self_similarity = over_time.self_similarity
    frequency_over_time = over_time.frequency_over_time
    change_points = over_time.change_points
    change_timeline = over_time.change_timeline
    neighbors_over_time = neighbors.neighbors_over_time
    neighbor_changes = neighbors.neighbor_changes
    neighbor_changes_of = neighbors.neighbor_changes_of
    before_and_after = neighbors.before_and_after
    temporal_analogy = analogy.temporal_analogy
    analogy_scores = analogy.analogy_scores
    new_words = arrivals.new_words
    date = dating.date
    date_clues = dating.date_clues
    summary = summary.summary

    def at(self, time: Any, *, min_count: int = ATTESTED_USES) -> "KeyedVectors":
        """Return gensim ``KeyedVectors`` of the words attested at ``time``, most frequent first, with their counts."""
        from timevec.vectors.keyed import keyed_vectors

        period = self.timeline.index(time)
        rows = np.flatnonzero(self.counts[period] >= checks.whole_number("min_count", min_count, 0))
        if not len(rows):
            raise ValueError(f"no word is used min_count={min_count} times in {self.periods[period]}; lower min_count")
        rows = rows[np.argsort(-self.counts[period, rows], kind="stable")]
        words = [self.words[row] for row in rows.tolist()]
        # One period is not worth making the matrices of all for another min_count, or in a model that is mapped.
        is_kept = min_count == ATTESTED_USES and self.word_vectors.vectors.nbytes < MOST_BYTES_IN_MEMORY
        vectors = vectors_of(self, period, rows, min_count) if is_kept else self.word_vectors.at(period, rows)
        return keyed_vectors(words, vectors, self.counts[period, rows])

    def update(
        self, corpus: "Corpus", *, earlier: "Corpus | None" = None, workers: int | None = None, progress: bool = True
    ) -> "TemporalVectors":
        """Return a new model of the ``earlier`` text and the later ``corpus`` together. This one stays as it is.

        The space stays the model's, so vectors can be compared from one update to the next. New words get vectors,
        and every word is tested again on all the text, with the model's ``groups``, ``control`` and ``fdr``.

        Parameters
        ----------
        corpus : Corpus
            Text of the model's last period or of later ones, read as the model's corpus was.
        earlier : Corpus
            All the text that the model has seen. `Corpus.concat` joins the two for the next update.
        workers, progress
            As in `TimeWord2Vec`.

        Raises
        ------
        ValueError
            If ``earlier`` is missing, either corpus does not fit, or the model is not the default solver's.
        """
        require_updatable(self)
        raise ValueError("this model was put together by hand; save it, and update what timevec.load gives")

    def save(self, path: FilePath) -> None:
        """Write the model to one file, which `timevec.load` reads. A failed save leaves an older file whole."""
        model_file.write(path, self)

    def __repr__(self) -> str:
        return (
            f"<TemporalVectors: {len(self.words):,} words, {len(self.periods):,} periods from {self.periods[0]} "
            f"to {self.periods[-1]}, vector_size={self.vector_size}, method={self.parameters['method']!r}>"
        )

    def _repr_html_(self) -> str:
        left, facts = 'style="text-align: left"', self.summary().items()
        rows = "".join(f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(fact)}</td></tr>" for name, fact in facts)
        return f"<table><caption {left}>TemporalVectors</caption>{rows}</table>"


def require_updatable(model: Parts) -> None:
    """Refuse a model that is not the default solver's."""
    if (solver := model.parameters.get("solver")) != "fused":
        made_by = f"solver={solver!r}" if solver else f"the method {model.parameters['method']!r}"
        raise ValueError(
            f"only the default solver's models can be updated, and this one was made by {made_by}; "
            "train on all the texts, which Corpus.concat can join"
        )
