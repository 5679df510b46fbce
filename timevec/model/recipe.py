"""The checked parameters of a model, and their form in a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias, cast

import numpy as np
from gensim.models import Word2Vec

from timevec.corpus import Corpus
from timevec.solvers.base import base_kind, check_base
from timevec.solvers.options import Penalty, Smoothing, penalty_by_period, smoothing_weights
from timevec.solvers.own_base import passes_for
from timevec.support import checks
from timevec.training import Settings
from timevec.vectors import DEFAULT_FDR, TemporalVectors

Base: TypeAlias = str | Corpus | Word2Vec | TemporalVectors

_SAVED_AS_GIVEN = "solver", "order", "groups", "control"
MAX_PERIODS = 2000  # with a function as smoothing, whose table has a number for each pair


@dataclass(frozen=True)
class SmoothingTable:
    """The values of a smoothing kernel k(t, t'), which a file can hold, callable like the function they came from."""

    rows: list[list[float]] = field(repr=False)  # rows[t] runs from the first non-zero k(t, t') to k(t, t)

    @classmethod
    def of(cls, smoothing: Callable[[int, int], float], n_periods: int) -> Self:
        """Call ``smoothing`` once for each pair of periods with t' <= t."""
        if n_periods > MAX_PERIODS:
            raise ValueError(
                f"smoothing must be None, 'full' or a whole number above {MAX_PERIODS:,} periods, "
                f"got a callable for {n_periods:,}"
            )
        weights = smoothing_weights(smoothing, n_periods)
        return cls([row.tolist() for row in np.split(weights.data, weights.indptr[1:-1])])

    def __call__(self, period: int, earlier: int) -> float:
        if period >= len(self.rows):
            raise ValueError(f"this smoothing was saved for {len(self.rows)} periods; give the function itself again")
        row, lag = self.rows[period], period - earlier
        return row[-1 - lag] if 0 <= lag < len(row) else 0.0


@dataclass(frozen=True)
class Recipe:
    """Everything but the corpus and the vocabulary that decides what training gives. See `TimeWord2Vec`."""

    settings: Settings
    solver: str
    penalty: Penalty
    smoothing: Smoothing
    order: str
    base: Base
    fdr: float
    groups: str | None
    control: str | None

    @classmethod
    def of(cls, attributes: Mapping[str, Any], corpus: Corpus | None) -> Self:
        """Read the parameters from a model's attributes, which users may have changed, as they do in gensim."""
        if attributes["epochs"] is None:
            is_own = corpus is not None and attributes["solver"] == "fused" and attributes["base"] == "all"
            attributes = {**attributes, "epochs": passes_for(cast(Corpus, corpus)) if is_own else Settings.epochs}
        settings = Settings(**{each.name: attributes[each.name] for each in fields(Settings)})
        return cls(settings, *(attributes[each.name] for each in fields(cls)[1:]))

    def __post_init__(self) -> None:
        checks.one_of("solver", self.solver, ["fused", "online"])
        checks.one_of("order", self.order, ["random", "chronological"])
        if self.solver == "fused" and self.order != "random":
            raise ValueError("order belongs to solver='online'; the fused solver fits all periods together")
        if not checks.number("fdr", self.fdr, 0, 1):
            raise ValueError("fdr must be above 0, as no change is ever certain")
        for name, column in {"groups": self.groups, "control": self.control}.items():
            if not isinstance(column, str | None):
                raise ValueError(f"{name} must be the name of a column that the corpus kept, got {column!r:.80}")
        for name, default in {"fdr": DEFAULT_FDR, "groups": None, "control": None}.items():
            if self.solver == "online" and getattr(self, name) != default:
                raise ValueError(f"{name} belongs to solver='fused'; the online solver tests nothing")
        check_base(self.base)
        # What depends on the number of periods is left to the solver.
        penalty_by_period(self.penalty, np.asarray(self.penalty, object).size)
        if not callable(self.smoothing):
            smoothing_weights(self.smoothing, 1)

    @property
    def fits_first(self) -> bool:
        """Whether the first period has yet to be trained after the base, which otherwise stands for it."""
        return base_kind(self.base) in ("all", "Corpus")

    @property
    def is_sequential(self) -> bool:
        """Whether this is Kim et al.'s model, which the thesis's section 5.2 shows to be a case of its own."""
        is_unpenalised = not isinstance(self.penalty, str) and not np.any(self.penalty)
        return self.order == "chronological" and self.smoothing is None and is_unpenalised

    def to_json(self) -> dict[str, Any]:
        """Return the parameters as plain values. A callable ``smoothing`` must already be a `SmoothingTable`."""
        plain = {name: getattr(self, name) for name in _SAVED_AS_GIVEN} | {"fdr": float(self.fdr)}
        penalty = self.penalty if isinstance(self.penalty, str) else np.asarray(self.penalty, float).tolist()
        smoothing = getattr(self.smoothing, "rows", None) or np.asarray(self.smoothing).tolist()
        return plain | {"penalty": penalty, "smoothing": smoothing, "base": base_kind(self.base)} | vars(self.settings)

    @classmethod
    def arguments_from_json(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments of `TimeWord2Vec` that `to_json` described, but for the base, which is not saved."""
        names = [each.name for each in fields(Settings)] + [*_SAVED_AS_GIVEN, "penalty", "fdr"]
        smoothing = SmoothingTable(saved["smoothing"]) if isinstance(saved["smoothing"], list) else saved["smoothing"]
        return {name: saved[name] for name in names} | {"smoothing": smoothing}
