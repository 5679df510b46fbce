"""Every use of a word or a phrase in a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from timevec.corpus.contents import Contents

Positions = NDArray[np.int64]

_SCAN_TOKENS = 2**16  # what the processor's cache holds


@dataclass(frozen=True, eq=False)
class Uses:
    """Some places in a corpus. Index it with a mask, a slice or positions to get fewer.

    Attributes
    ----------
    corpus
    positions : int64 array of shape (uses,)
        Where each starts in ``corpus.tokens``.
    sentences : int64 array of shape (uses,)
    length : int
        The tokens in each: more than one for a phrase.
    further : int64 array of shape (uses,), optional
        Where uses differ in length, the tokens that each has beyond ``length``.
    """

    corpus: Contents
    positions: Positions
    sentences: Positions
    length: int = 1
    further: Positions | None = None

    @classmethod
    def at(cls, corpus: Contents, positions: Positions, length: int = 1) -> Self:
        """The uses that start at these positions in ``corpus.tokens``."""
        return cls(corpus, positions, _containing(corpus.sentence_starts, positions), length)

    @classmethod
    def joined(cls, parts: Sequence["Uses"]) -> Self:
        """The uses of all ``parts``, end to end."""
        positions, sentences, lengths = np.hstack([[own.positions, own.sentences, own.lengths] for own in parts])
        shortest = int(lengths.min()) if len(lengths) else 1
        return cls(
            parts[0].corpus, positions, sentences, shortest, lengths - shortest if (lengths > shortest).any() else None
        )

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: Any) -> Self:
        further = None if self.further is None else self.further[chosen]
        return replace(self, positions=self.positions[chosen], sentences=self.sentences[chosen], further=further)

    @property
    def lengths(self) -> Positions:
        """The tokens in each."""
        return np.broadcast_to(self.length, len(self)) if self.further is None else self.length + self.further

    @cached_property
    def documents(self) -> Positions:
        """The position of each use's document in the corpus."""
        return _containing(self.corpus.document_starts, self.sentences)

    @cached_property
    def periods(self) -> Positions:
        """The position of each use's period in the corpus."""
        return _containing(self.corpus.document_starts[self.corpus.period_starts], self.sentences)

    @property
    def copies(self) -> Positions:
        """How many times each counts: more than once only where sentences have counts, as n-grams do."""
        counts = self.corpus.sentence_counts
        return np.ones(len(self), np.int64) if counts is None else counts[self.sentences]

    def tokens_at(self, offsets: Sequence[int] | Positions) -> NDArray[np.int32]:
        """The tokens at ``offsets`` from each use's start, of shape (uses, offsets); -1 outside its sentence.

        The offset ``length`` is the token after the use, however long that is.
        """
        starts, around = self.corpus.sentence_starts, self.positions[:, None] + np.asarray(offsets, np.int64)
        if self.further is not None:
            around += np.outer(self.further, np.asarray(offsets) >= self.length)
        inside = (around >= starts[self.sentences, None]) & (around < starts[self.sentences + 1, None])
        return np.where(inside, self.corpus.tokens[around * inside], np.int32(-1))


def find_each(corpus: Contents, words: Sequence[str]) -> list[Uses]:
    """Return the uses of each of ``words``, found in one pass."""
    return find_runs(corpus, [[own[own >= 0]] for own in corpus._ids_of(words)[:, None]])


def find_runs(corpus: Contents, runs: Sequence[Sequence[Positions]]) -> list[Uses]:
    """Return the uses of each run of words, found in one pass. A run gives the tokens that may stand in each place."""
    nothing = np.zeros(0, np.int64)
    runs = [run if run and all(map(len, run)) else [nothing] for run in runs]
    # Only a run's rarest place is searched for, and words are numbered from the commonest.
    places = [int(np.argmax([ids.min(initial=len(corpus.words)) for ids in run])) for run in runs]
    wanted = np.unique(np.concatenate([nothing, *(run[place] for run, place in zip(runs, places, strict=True))]))
    everything = Uses.at(corpus, _positions_of(corpus, wanted) if len(wanted) else nothing)
    tokens = corpus.tokens[everything.positions]
    order, ends = np.argsort(tokens, kind="stable"), np.cumsum(np.bincount(tokens + 1, minlength=len(corpus.words) + 1))
    found = []
    for run, place in zip(runs, places, strict=True):
        parts = [order[ends[token] : ends[token + 1]] for token in run[place].tolist()]
        uses = everything[np.sort(np.concatenate([nothing, *parts]), kind="stable")]
        for other in set(range(len(run))) - {place}:
            uses = uses[np.isin(uses.tokens_at([other - place])[:, 0], run[other])]
        found.append(Uses(corpus, uses.positions - place, uses.sentences, len(run)))
    return found


def merged(parts: Sequence[Uses]) -> Uses:
    """Return the uses of all ``parts`` in corpus order, without those that lie within another."""
    return parts[0] if len(parts) == 1 else (uses := Uses.joined(parts))[outermost(uses)]


def outermost(uses: Uses) -> Positions:
    """Return the places, in corpus order, of the uses that lie within no other. Of equal ones, the first is kept."""
    order = np.lexsort((-uses.lengths, uses.positions))
    return order[np.diff(np.maximum.accumulate((uses.positions + uses.lengths)[order]), prepend=0) > 0]


def draw(weights: np.ndarray, size: int, seed: int = 0) -> tuple[Positions, np.ndarray]:
    """Draw up to ``size`` different positions by their ``weights``. Return them in order, and each one's chance."""
    if len(weights) <= size:
        return np.arange(len(weights)), np.ones(len(weights))
    waiting_times = np.random.default_rng(seed).exponential(size=len(weights)) / weights
    order = np.argpartition(waiting_times, size)
    drawn = np.sort(order[:size])
    return drawn, -np.expm1(-weights[drawn] * waiting_times[order[size]])


def _positions_of(corpus: Contents, ids: Positions) -> Positions:
    is_wanted = np.zeros(len(corpus.words), bool)
    is_wanted[ids] = True
    parts = []
    for start in range(0, len(corpus.tokens), _SCAN_TOKENS):
        tokens = corpus.tokens[start : start + _SCAN_TOKENS]
        parts.append(start + np.flatnonzero(tokens == int(ids[0]) if len(ids) == 1 else is_wanted.take(tokens)))
    return np.concatenate(parts)


def _containing(starts: np.ndarray, positions: np.ndarray) -> Positions:
    return np.searchsorted(starts, positions, side="right") - 1
