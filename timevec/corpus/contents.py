"""What a corpus holds, before and after it is put in order."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus.labels import Labels
from timevec.corpus.rules import Rules
from timevec.corpus.strings import Strings
from timevec.time.periods import Timeline


@dataclass(frozen=True)
class Originals:
    """The documents as they were given, in the order they were given. Texts that were not kept are empty.

    A corpus made from another shares these with it, so there may be more of them than it has documents.
    """

    ids: Labels
    ids_given: np.ndarray  # bool; a default id, such as a position or a path, is shared with no other document
    times: Labels
    texts: Strings
    columns: dict[str, Labels]


@dataclass
class Draft:
    """Encoded documents in any order. ``words`` may repeat, and a document of period -1 is left out."""

    words: list[str]
    tokens: np.ndarray
    sentence_starts: np.ndarray
    document_starts: np.ndarray
    document_periods: np.ndarray
    timeline: Timeline
    sentence_counts: np.ndarray | None = None
    sentence_spans: np.ndarray | None = None
    originals: Originals | None = None
    document_sources: np.ndarray | None = None  # by default, each document's position in the draft
    has_documents: bool = True
    skipped: dict[str, int] = field(default_factory=dict)
    rules: Rules | None = None
    document_offsets: np.ndarray | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """The attributes of a `Corpus`, which describes them."""

    words: list[str]
    timeline: Timeline
    counts: csr_array
    tokens: np.ndarray
    sentence_starts: np.ndarray
    document_starts: np.ndarray
    period_starts: np.ndarray
    sentence_counts: np.ndarray | None
    has_documents: bool
    skipped: dict[str, int]
    rules: Rules | None
    document_sources: np.ndarray  # each document's position in the input, and so in `originals`
    sentence_spans: np.ndarray | None  # (sentences, 2) byte offsets into the original texts; equal where there is none
    originals: Originals | None
    document_offsets: np.ndarray | None = None  # only where `first_tokens` counts documents that have been left out

    @property
    def n_documents(self) -> int:
        """How many documents there are."""
        return len(self.document_starts) - 1

    @property
    def document_periods(self) -> np.ndarray:
        """Each document's position in the timeline, int32 of shape (documents,)."""
        return np.repeat(np.arange(len(self.timeline), dtype=np.int32), np.diff(self.period_starts))

    @cached_property
    def first_tokens(self) -> np.ndarray:
        """How many tokens had been read before each document, whatever has been done to the corpus since."""
        if self.document_offsets is not None:
            return self.document_offsets
        as_read = np.argsort(self.document_sources, kind="stable")
        sizes = np.diff(self.sentence_starts[self.document_starts])[as_read]
        return (np.cumsum(sizes) - sizes)[np.argsort(as_read)]

    @property
    def columns(self) -> dict[str, Labels]:
        """The kept columns."""
        return {} if self.originals is None else self.originals.columns
