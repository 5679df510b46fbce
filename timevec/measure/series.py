"""Each word's mean context in every period that uses it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from timevec.detect.witnesses import Labels
from timevec.measure import _contexts
from timevec.measure.contexts import Contexts, Places
from timevec.training.blocks import padded_matrix
from timevec.uses.space import Floats

Doubles = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Entries:
    """Some periods of each of some words, word after word and in order of period. Every word has at least one."""

    starts: Places  # (words + 1,): where each word's entries start
    periods: Labels

    @cached_property
    def owners(self) -> Places:
        """Each entry's word, counted from zero."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def at(self, words: Places, periods: np.ndarray) -> Places:
        """The first entry of each of ``words`` from one of ``periods`` on, or else the end of its entries."""
        return (self.owners.astype(np.int64) << 32 | self.periods).searchsorted(words.astype(np.int64) << 32 | periods)

    def only(self, words: Places) -> tuple[Places, "Entries"]:
        """The entries of some ``words``, in rising order: their places here, and as entries of their own."""
        is_chosen = np.zeros(len(self.starts) - 1, bool)
        is_chosen[words] = True
        places = np.flatnonzero(is_chosen[self.owners])
        return places, Entries(np.append(places.searchsorted(self.starts[words]), len(places)), self.periods[places])


@dataclass(frozen=True, eq=False)
class Series(Entries):
    """An entry for each word and each period that uses it."""

    firsts: Places  # (entries + 1,): where each entry's uses start
    departures: Floats  # (entries, width): from the word's mean
    weights: Doubles
    noise: Doubles  # (words,): the variance of one use

    @classmethod
    def of(cls, contexts: Contexts) -> Self:
        """Pool the uses of each period."""
        is_first = np.ones(len(contexts.periods) + 1, bool)
        is_first[1:-1] = contexts.periods[1:] != contexts.periods[:-1]
        is_first[contexts.starts] = True
        firsts = np.flatnonzero(is_first)
        starts = firsts.searchsorted(contexts.starts)
        departures = padded_matrix(len(firsts) - 1, contexts.vectors.shape[1], zeros=False)
        weights, variances = _contexts.pool_runs(contexts.vectors, contexts.weights, firsts, starts, departures)
        # Uses that are all alike have no variance, and must still not be divided by it.
        return cls(starts, contexts.periods[firsts[:-1]], firsts, departures, weights, np.maximum(variances, 1e-3))
