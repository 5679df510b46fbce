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
from timevec.support.text import table_cell
from timevec.vectors import TemporalVectors

AnySeeds: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame

SEED_WORD_ODDS = 20
"""For a sense, where one of its words is near the use."""

_CERTAIN = 1e12  # for a labelled use: beyond doubt, whatever its context and its date say


@dataclass(frozen=True)
class Seeds:
    """Each sense's name, its words as rows of the model, and its labelled uses as places among all its uses.

    ``sureness`` has, for each use, the probability that came with its label, and else NaN.
    """

    names: list[Hashable]
    rows: list[Positions]
    uses: list[Positions]
    sureness: np.ndarray

    @classmethod
    def read(cls, seeds: AnySeeds, model: TemporalVectors, all_uses: Uses) -> Self:
        """Check a ``seeds=`` argument."""
        known, sureness = numbers_of(all_uses), np.full(len(all_uses), np.nan)
        if isinstance(seeds, pd.DataFrame) and "sense" in seeds:
            table = seeds.set_index("use") if "use" in seeds else seeds
            seeds = table["sense"]
            if "probability" in table:
                given = pd.to_numeric(table["probability"], errors="coerce")[~table.index.duplicated()]
                sureness = given.where(given.between(0, 1)).reindex(known).to_numpy(float)
        if isinstance(seeds, pd.Series):
            names = seeds.astype(object).map(lambda name: name.strip() or None if isinstance(name, str) else name)
            seeds = {name: own.index for name, own in names.groupby(names, sort=False)}
        if not isinstance(seeds, Mapping) or len(seeds) < 2:
            raise ValueError(
                "seeds must give two senses or more, such as {'money': ['loan'], 'river': ['shore']}, or be a table"
                f" of uses with a column 'sense', got {seeds!r:.80}"
            )
        rows, uses = zip(*(_read_sense(name, items, model, known) for name, items in seeds.items()), strict=True)
        numbers, counts = np.unique(np.concatenate(uses), return_counts=True)
        if (counts > 1).any():
            raise ValueError(f"seeds gives use {known[numbers[counts.argmax()]]} to more than one sense")
        return cls(list(map(table_cell, seeds)), list(rows), list(uses), sureness)

    @property
    def labelled(self) -> Positions:
        """The numbers of all the labelled uses."""
        return np.concatenate(self.uses)

    def evidence(self, space: ContextEncoder, uses: Uses, numbers: Positions) -> np.ndarray:
        """Return what the seeds say outright of the uses with these ``numbers``, as likelihoods."""
        near = space.neighbors(uses[numbers])[0]
        odds = [
            np.where(np.isin(numbers, labelled), _CERTAIN, np.where(np.isin(near, rows).any(axis=1), SEED_WORD_ODDS, 1))
            for rows, labelled in zip(self.rows, self.uses, strict=True)
        ]
        return np.column_stack(odds)

    def with_their_doubt(self, memberships: np.ndarray, guesses: np.ndarray, numbers: Positions) -> np.ndarray:
        """Give labels that came with a probability no more than that: a guess that is handed back is no surer.

        What is left goes to the other senses as in the ``guesses``, which know nothing of a use's own label.
        """
        sureness = self.sureness[numbers, None]
        is_own = np.eye(memberships.shape[1], dtype=bool)[memberships.argmax(axis=1)]
        others = np.where(is_own, 0, guesses + 1e-12)
        others /= others.sum(axis=1, keepdims=True)
        # The label stays the likeliest sense.
        sureness = np.maximum(sureness, 1e-6 + 1 - 1 / (1 + others.max(axis=1, keepdims=True)))
        is_doubted = np.isin(numbers, self.labelled)[:, None] & ~np.isnan(sureness)
        return np.where(is_doubted, np.where(is_own, sureness, (1 - sureness) * others), memberships)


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
