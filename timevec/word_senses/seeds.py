"""Senses that the user defines, by words that go with them or by uses that they have labelled."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from timevec.contexts import ContextEncoder
from timevec.corpus.concordance import numbers_of
from timevec.corpus.finding import Positions, Uses
from timevec.stats.cells import Floats
from timevec.support.text import table_cell
from timevec.vectors import TemporalVectors, cosine
from timevec.word_senses.mixture import Mixture

AnySeeds: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame

_SEED_WORD_ODDS = 20  # for a sense, where one of its words is near the use
_CERTAIN = 1e12  # for a labelled use: beyond doubt, whatever its context and its date say
_ROUNDS = 3  # more would let the senses drift to whatever divides the uses best


@dataclass(frozen=True)
class Seeds:
    """Each sense's name, its words as rows of the model, and its labelled uses as places among all its uses."""

    names: list[Hashable]
    rows: list[Positions]
    uses: list[Positions]

    @classmethod
    def read(cls, seeds: AnySeeds, model: TemporalVectors, all_uses: Uses) -> Self:
        """Check a ``seeds=`` argument."""
        if isinstance(seeds, pd.DataFrame) and "sense" in seeds:
            seeds = (seeds.set_index("use") if "use" in seeds else seeds)["sense"]
        if isinstance(seeds, pd.Series):
            names = seeds.astype(object).map(lambda name: name.strip() or None if isinstance(name, str) else name)
            seeds = {name: own.index for name, own in names.groupby(names, sort=False)}
        if not isinstance(seeds, Mapping) or len(seeds) < 2:
            raise ValueError(
                "seeds must give two senses or more, such as {'money': ['loan'], 'river': ['shore']}, or be a table"
                f" of uses with a column 'sense', got {seeds!r:.80}"
            )
        known = numbers_of(all_uses)
        rows, uses = zip(*(_read_sense(name, items, model, known) for name, items in seeds.items()), strict=True)
        numbers, counts = np.unique(np.concatenate(uses), return_counts=True)
        if (counts > 1).any():
            raise ValueError(f"seeds gives use {known[numbers[counts.argmax()]]} to more than one sense")
        return cls(list(map(table_cell, seeds)), list(rows), list(uses))

    @property
    def labelled(self) -> Positions:
        """The numbers of all the labelled uses."""
        return np.concatenate(self.uses)

    def evidence(self, space: ContextEncoder, uses: Uses, numbers: Positions) -> np.ndarray:
        """Return what the seeds say outright of the uses with these ``numbers``, as likelihoods."""
        near = space.neighbors(uses[numbers])[0]
        odds = [
            np.where(
                np.isin(numbers, labelled), _CERTAIN, np.where(np.isin(near, rows).any(axis=1), _SEED_WORD_ODDS, 1)
            )
            for rows, labelled in zip(self.rows, self.uses, strict=True)
        ]
        return np.column_stack(odds)

    def fit(self, mixture: Mixture, space: ContextEncoder, topics: Floats, evidence: np.ndarray) -> np.ndarray:
        """Return the memberships of the mixture's uses, given their ``topics`` and the seeds' `evidence` on them."""
        leanings = []
        for rows, own in zip(self.rows, evidence.T, strict=True):
            by_words = topics @ cosine.unit(space.directions[rows]).sum(axis=0)
            by_uses = mixture.similarities @ np.minimum(np.log(own), 2 * np.log(_SEED_WORD_ODDS))
            leanings.append(_standardised(_standardised(by_words) + _standardised(by_uses)))
        memberships = np.exp(2 * np.column_stack(leanings).clip(-10, 10)) * evidence
        return mixture.refine(memberships / memberships.sum(axis=1, keepdims=True), evidence, _ROUNDS)


def _read_sense(name: Hashable, items: Any, model: TemporalVectors, known: Positions) -> tuple[Positions, Positions]:
    if isinstance(items, pd.DataFrame):
        items = items.get("use", items.index)
    items = list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    numbers = [item for item in items if not isinstance(item, str)]
    present = set(known.tolist())
    for number in numbers:
        if isinstance(number, bool) or not isinstance(number, Integral) or number not in present:
            raise ValueError(
                f"the seeds of {name!r} must be words, or numbers of uses from the index of the word's concordance,"
                f" made from this corpus or from one that it was selected from; got {number!r:.80}"
            )
    if not items:
        raise ValueError(f"the seeds of {name!r} must hold a word or a use")
    return model.rows([item for item in items if isinstance(item, str)]), np.flatnonzero(np.isin(known, numbers))


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-12)
