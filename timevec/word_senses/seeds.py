"""Senses that the user defines, by words that go with them or by uses that they have labelled."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from timevec.contexts import ContextEncoder
from timevec.contexts.weighing import REACH
from timevec.corpus.concordance import numbers_of
from timevec.corpus.finding import Positions, Uses
from timevec.corpus.queries import look_up
from timevec.support.text import table_cell
from timevec.vectors import TemporalVectors, cosine
from timevec.word_senses.checking import key_of

AnySeeds: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame

_BY_WORD, _BY_LABEL = 20, 1e12  # the odds for a sense where one of its words is near a use, and where it is its label


class Seeds:
    """A ``seeds=`` argument, checked against a word's ``uses``.

    Attributes
    ----------
    names : list
    labels, sureness : arrays of shape (uses,)
        The sense that each was given, or -1; and the probability that came with that, or NaN.
    has_word : bool array of shape (senses, uses)
    rates : array of shape (senses,)
        How often chance would put one of a sense's words near a use.
    directions : array of shape (senses, vector_size)
        Of its words.
    """

    def __init__(self, seeds: AnySeeds, model: TemporalVectors, space: ContextEncoder, uses: Uses) -> None:
        numbers, self.sureness = pd.Index(numbers_of(uses)), np.full(len(uses), np.nan)
        if isinstance(seeds, pd.DataFrame) and "sense" in seeds:
            table = seeds.set_index("use") if "use" in seeds else seeds
            seeds = table["sense"]
            if "probability" in table:
                given = pd.to_numeric(table["probability"], errors="coerce")[~table.index.duplicated()]
                self.sureness = given.where(given.between(0, 1)).reindex(numbers).to_numpy(float)
        if isinstance(seeds, pd.Series):
            names = seeds.astype(object).map(lambda name: name.strip() if isinstance(name, str) else name)
            seeds = {own.iloc[0]: own.index for key, own in names.groupby(names.map(key_of), sort=False) if key}
        if not isinstance(seeds, Mapping) or len(seeds) < 2:
            raise ValueError(
                "seeds must give two senses or more, such as {'money': ['loan'], 'river': ['shore']}, or be a table"
                f" of uses with a column 'sense', in which capitals do not count; got {seeds!r:.80}"
            )
        self.names, self.labels = list(map(table_cell, seeds)), np.full(len(uses), -1)
        self.has_word, self.rates = np.zeros((len(seeds), len(uses)), bool), np.zeros(len(seeds))
        self.directions = np.zeros((len(seeds), space.vector_size))
        for sense, (name, items) in enumerate(seeds.items()):
            words, places = _words_and_places(name, items, numbers)
            if len(taken := places[self.labels[places] >= 0]):
                raise ValueError(f"seeds gives use {numbers[taken[0]]} to more than one sense")
            self.labels[places] = sense
            for word, own in zip(words, look_up(uses.corpus, words, warn=False), strict=True):
                rows = space.rows[own.tokens_at(range(own.length))].ravel() if len(own) else model.rows([word])
                rows, counts = np.unique(rows[rows >= 0], return_counts=True)
                self.directions[sense] += cosine.unit(counts * space.weights[rows] @ space.directions[rows])
                self.has_word[sense] |= _is_near(own, uses)
                self.rates[sense] += 2 * REACH * len(own) / len(uses.corpus.tokens)

    def evidence(self, places: Positions) -> np.ndarray:
        """Return what the seeds say outright of some uses: likelihoods, with a last row for a sense that has none."""
        odds = np.where(np.pad(self.has_word[:, places], ((0, 1), (0, 0))), _BY_WORD, 1)
        return np.where(self.labels[places] == np.arange(len(odds))[:, None], _BY_LABEL, odds)

    def with_their_doubt(self, memberships: np.ndarray, guesses: np.ndarray, places: Positions) -> np.ndarray:
        """Give labels that came with a probability no more than that: a guess that is handed back is no surer.

        What is left goes to the other senses as in the ``guesses``, which know nothing of a use's own label.
        """
        is_own = memberships.argmax(axis=0) == np.arange(len(memberships))[:, None]
        others = np.where(is_own, 0, guesses + 1e-12)
        others /= others.sum(axis=0)
        sureness = np.maximum(self.sureness[places], 1e-6 + 1 - 1 / (1 + others.max(axis=0)))  # it stays the likeliest
        is_doubted = (self.labels[places] >= 0) & ~np.isnan(sureness)
        return np.where(is_doubted, np.where(is_own, sureness, (1 - sureness) * others), memberships)


def _words_and_places(name: Hashable, items: Any, numbers: pd.Index) -> tuple[list[str], Positions]:
    if isinstance(items, pd.DataFrame):
        items = items.get("use", items.index)
    if not (items := list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]):
        raise ValueError(f"the seeds of {name!r} must hold a word or a use")
    for number in (labelled := [item for item in items if not isinstance(item, str)]):
        if isinstance(number, bool) or not isinstance(number, Integral) or number not in numbers:
            raise ValueError(
                f"the seeds of {name!r} must be words, or numbers of uses from the index of the word's concordance,"
                f" made from this corpus or from one that it was selected from; got {number!r:.80}"
            )
    return [item for item in items if isinstance(item, str)], numbers.get_indexer(labelled)


def _is_near(seed: Uses, uses: Uses) -> np.ndarray:
    """Whether the ``seed`` starts within reach of each use, on either side and in its sentence."""
    starts, after = uses.corpus.sentence_starts, uses.positions + uses.lengths
    first, end = starts[uses.sentences], starts[uses.sentences + 1]
    edges = np.maximum(uses.positions - REACH, first), uses.positions, after, np.minimum(after + REACH, end)
    return np.diff(seed.positions.searchsorted(edges), axis=0)[::2].sum(axis=0) > 0
