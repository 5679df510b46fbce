"""What a corpus holds, before and after it is put in order."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import repeat
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus.originals import Originals
from timevec.corpus.rules import Rules
from timevec.support.text import word_spellings
from timevec.time.periods import Timeline


@dataclass(eq=False, repr=False)
class Draft:
    """Encoded documents in any order, and in no periods. ``words`` may repeat. `Corpus` describes the attributes."""

    words: list[Any]  # an encoder's spellings at first
    tokens: np.ndarray
    sentence_starts: np.ndarray
    document_starts: np.ndarray
    sentence_counts: np.ndarray | None = None
    sentence_spans: np.ndarray | None = None  # (sentences, 2) offsets into the original texts; equal if there is none
    originals: Originals | None = None
    document_sources: np.ndarray | None = None  # positions in the input, and so in `originals`; by default 0, 1, ...
    document_offsets: np.ndarray | None = None  # only where `_first_tokens` counts documents that have been left out
    has_documents: bool = True
    skipped: dict[str, int] = field(default_factory=dict)
    rules: Rules | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class Contents(Draft):
    """Documents in order of period, with their words in order of frequency: the data of a `Corpus`."""

    words: list[str] = field()
    document_sources: np.ndarray = field()
    timeline: Timeline
    counts: csr_array
    period_starts: np.ndarray

    @property
    def n_documents(self) -> int:
        """How many documents there are."""
        return len(self.document_starts) - 1

    @property
    def document_periods(self) -> np.ndarray:
        """Each document's position in the timeline, int32 of shape (documents,)."""
        return np.repeat(np.arange(len(self.timeline), dtype=np.int32), np.diff(self.period_starts))

    @property
    def columns(self) -> list[str]:
        """The names of the kept columns."""
        return [] if self.originals is None else list(self.originals.cells)[2:]

    @cached_property
    def _first_tokens(self) -> np.ndarray:
        """How many tokens had been read before each document, whatever has been done to the corpus since."""
        if self.document_offsets is not None:
            return self.document_offsets
        as_read = np.argsort(self.document_sources, kind="stable")
        sizes = np.diff(self.sentence_starts[self.document_starts])[as_read]
        return (np.cumsum(sizes) - sizes)[np.argsort(as_read)]

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    def _ids_of(self, words: Iterable[str]) -> np.ndarray:
        if isinstance(words, str):
            raise TypeError(f"words must be a list of words, got the string {words!r}")
        if isinstance(words, list) and words == self.words[: len(words)]:  # a vocabulary, as in training
            return np.arange(len(words))
        return np.fromiter(map(self._word_ids.get, word_spellings(words), repeat(-1)), np.int64)

    @classmethod
    def _holding(cls, contents: "Contents", **changes: Any) -> Self:
        """Return ``contents`` as this class, with some ``changes`` and with nothing that was cached."""
        new = cls.__new__(cls)
        vars(new).update({own.name: getattr(contents, own.name) for own in fields(cls)}, **changes)
        return new

    def _with(self, **changes: Any) -> Self:
        return self._holding(self, **changes)


# A function of one of these becomes a method of `Corpus`, and returns the class that it was given.
AnyCorpus = TypeVar("AnyCorpus", bound=Contents)
