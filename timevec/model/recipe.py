"""The checked parameters of a model, and their form in a file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from gensim.models import Word2Vec

from timevec.corpus import Corpus
from timevec.model.smoothing_table import SmoothingTable
from timevec.solvers.base import base_kind, check_base
from timevec.solvers.options import Penalty, Smoothing, penalty_by_period, smoothing_weights
from timevec.solvers.own_base import passes_for
from timevec.support import checks
from timevec.training import Settings
from timevec.vectors import DEFAULT_FDR, TemporalVectors

Base: TypeAlias = str | Corpus | Word2Vec | TemporalVectors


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
    def of(cls, attributes: Mapping[str, Any], corpus: Corpus) -> Self:
        """Read the parameters from a model's attributes, which users may have changed, as they do in gensim."""
        if attributes["epochs"] is None:
            is_default = attributes["solver"] == "fused" and attributes["base"] == "all"
            attributes = {**attributes, "epochs": passes_for(corpus) if is_default else Settings.epochs}
        settings = Settings(**{field.name: attributes[field.name] for field in fields(Settings)})
        return cls(settings, *(attributes[field.name] for field in fields(cls)[1:]))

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
        smoothing = self.smoothing
        return {
            "solver": self.solver,
            "penalty": self.penalty if isinstance(self.penalty, str) else np.asarray(self.penalty, float).tolist(),
            "smoothing": smoothing.rows if isinstance(smoothing, SmoothingTable) else np.asarray(smoothing).tolist(),
            "order": self.order,
            "base": base_kind(self.base),
            "fdr": float(self.fdr),
            "groups": self.groups,
            "control": self.control,
            **asdict(self.settings),
        }

    @classmethod
    def arguments_from_json(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments of `TimeWord2Vec` that `to_json` described, but for the base, which is not saved."""
        names = [field.name for field in fields(Settings)] + ["solver", "penalty", "order", "fdr", "groups", "control"]
        smoothing = SmoothingTable(saved["smoothing"]) if isinstance(saved["smoothing"], list) else saved["smoothing"]
        return {name: saved[name] for name in names} | {"smoothing": smoothing}
