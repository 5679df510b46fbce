"""A model that holds a `TemporalVectors` and answers for it, and the way to the result of any model."""

import inspect
from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeAlias

from timevec.vectors.temporal_vectors import TemporalVectors

# Not ``words``, ``vector_size`` and ``fdr``, which a model has before it has a result.
_PARTS = (
    "timeline", "periods", "counts", "word_counts", "period_tokens", "word_vectors", "context_vectors", "changes",
    "parameters", "sparse_paths", "extras",
)  # fmt: skip

if TYPE_CHECKING:  # so that editors and type checkers see what is passed on
    _Answers = TemporalVectors
else:
    _Answers = object


class ResultHolder(_Answers):
    """Passes every query on to `result`."""

    @property
    def result(self) -> TemporalVectors:
        """What training found."""
        raise NotImplementedError


def _passed_on(query: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(query)
    def ask(model: ResultHolder, /, *args: Any, **kwargs: Any) -> Any:
        return query(model.result, *args, **kwargs)

    return ask


for _name, _query in inspect.getmembers(TemporalVectors, inspect.isfunction):
    if not _name.startswith("_"):
        setattr(ResultHolder, _name, _passed_on(_query))
for _name in _PARTS:
    setattr(ResultHolder, _name, property(attrgetter(f"result.{_name}"), doc=f"The ``{_name}`` of `result`."))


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
