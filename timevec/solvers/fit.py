"""What every solver returns, and the model that it makes."""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from timevec.contexts import Design
from timevec.corpus import Corpus
from timevec.frequency import frequency_extras
from timevec.support.tasks import Runner
from timevec.vectors.changes import Changes
from timevec.vectors.parts import Parts
from timevec.vectors.trajectories import Trajectories

Kind = TypeVar("Kind", bound=Parts)


class Fit(NamedTuple):
    """The paths that a solver found, and what else it knows of them."""

    word_vectors: Trajectories
    context_vectors: Trajectories
    changes: Changes | None = None  # the default solver's tested changes
    penalty: list[float] | None = None  # the online solver's lambda for each period
    extras: dict[str, np.ndarray] | None = None  # further arrays that the model keeps
    advice: str | None = None  # why little was found, for its summary

    def as_model(
        self, cls: type[Kind], corpus: Corpus, words: list[str], record: dict[str, Any], design: Design, runner: Runner
    ) -> Kind:
        """Join these paths with the counts of the text that they were fitted to, and the ``record`` of how."""
        training = record["training"] | {"sentences": count_sentences(corpus), "penalty": self.penalty}
        return cls(
            words, corpus.timeline, corpus.sparse_counts_of(words).toarray(), corpus.period_tokens, self.word_vectors,
            self.context_vectors, self.changes, record | {"training": training, "advice": self.advice},
            extras=(self.extras or {}) | frequency_extras(corpus, words, design, runner),
            sparse_paths=self.changes is not None,
        )  # fmt: skip


def count_sentences(corpus: Corpus) -> int:
    """The number of sentences, each as often as its count says."""
    return len(corpus.sentence_starts) - 1 if corpus.sentence_counts is None else int(corpus.sentence_counts.sum())
