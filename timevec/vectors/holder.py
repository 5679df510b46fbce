"""A model that holds a `TemporalVectors` and answers for it, and the way to the result of any model."""

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import numpy as np

from timevec.time.periods import Timeline
from timevec.vectors.changes import Changes
from timevec.vectors.temporal_vectors import TemporalVectors
from timevec.vectors.trajectories import Trajectories

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def _query(
    method: Callable[Concatenate[TemporalVectors, Arguments], Answer],
) -> Callable[Concatenate["ResultHolder", Arguments], Answer]:
    @wraps(method)
    def ask(model: "ResultHolder", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        return method(model.result, *args, **kwargs)

    return ask


def _part(name: str) -> Any:
    described = getattr(TemporalVectors, name).__doc__ if hasattr(TemporalVectors, name) else None
    return property(
        attrgetter(f"result.{name}"), doc=described or f"The ``{name}`` of `result`; see `TemporalVectors`."
    )


class ResultHolder:
    """Passes every query on to `result`. Each is named here so that ``help``, editors and type checkers see it.

    ``words``, ``vector_size`` and ``fdr`` are left to the subclass, which has them before it has a result.
    """

    @property
    def result(self) -> TemporalVectors:
        """What training found."""
        raise NotImplementedError

    timeline: Timeline = _part("timeline")
    periods: list[Any] = _part("periods")
    counts: np.ndarray = _part("counts")
    word_counts: np.ndarray = _part("word_counts")
    period_tokens: np.ndarray = _part("period_tokens")
    word_vectors: Trajectories = _part("word_vectors")
    context_vectors: Trajectories = _part("context_vectors")
    changes: Changes = _part("changes")
    parameters: dict[str, Any] = _part("parameters")
    sparse_paths: bool = _part("sparse_paths")
    extras: dict[str, np.ndarray] = _part("extras")

    row = _query(TemporalVectors.row)
    rows = _query(TemporalVectors.rows)
    attested = _query(TemporalVectors.attested)
    change_scores = _query(TemporalVectors.change_scores)
    most_changed = _query(TemporalVectors.most_changed)
    least_changed = _query(TemporalVectors.least_changed)
    verdicts = _query(TemporalVectors.verdicts)
    similarity_over_time = _query(TemporalVectors.similarity_over_time)
    self_similarity = _query(TemporalVectors.self_similarity)
    frequency_over_time = _query(TemporalVectors.frequency_over_time)
    change_points = _query(TemporalVectors.change_points)
    change_timeline = _query(TemporalVectors.change_timeline)
    neighbors_over_time = _query(TemporalVectors.neighbors_over_time)
    neighbor_changes = _query(TemporalVectors.neighbor_changes)
    neighbor_changes_of = _query(TemporalVectors.neighbor_changes_of)
    before_and_after = _query(TemporalVectors.before_and_after)
    temporal_analogy = _query(TemporalVectors.temporal_analogy)
    analogy_scores = _query(TemporalVectors.analogy_scores)
    new_words = _query(TemporalVectors.new_words)
    date = _query(TemporalVectors.date)
    date_clues = _query(TemporalVectors.date_clues)
    at = _query(TemporalVectors.at)
    save = _query(TemporalVectors.save)
    summary = _query(TemporalVectors.summary)


Model: TypeAlias = TemporalVectors | ResultHolder
"""Anything that users call a model: a trained `TimeWord2Vec`, a baseline, or what `timevec.load` gives."""


def result_of(model: Model) -> TemporalVectors:
    """Return the `TemporalVectors` that ``model`` is or holds."""
    if not isinstance(model, Model):
        raise TypeError(
            "model must be a TimeWord2Vec, a baseline with vectors, or what timevec.load returns, "
            f"got {type(model).__name__}"
        )
    return model if isinstance(model, TemporalVectors) else model.result
