"""Encodes a stream of dated documents in one pass, holding only a little of it in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np

from timevec.corpus.contents import Draft
from timevec.corpus.dating import OUTSIDE, Dating
from timevec.corpus.labels import with_type
from timevec.corpus.originals import OriginalsSpool
from timevec.corpus.pieces import Piece
from timevec.corpus.spool import Spool
from timevec.corpus.strings import Strings
from timevec.corpus.tokenize.stream import TokenStream
from timevec.readers.columns import column_key
from timevec.readers.documents import Document, Skipped, describe_place
from timevec.support import checks

MAX_COUNT = 10**15
MAX_COLUMNS = 1000
OUTSIDE_SPANS = "documents outside the spans of period="

_DOCUMENTS_HELD = 5_000  # in a batch, of which one is encoded while the next is read
# Before the end, text without spaces is refused only from this many bytes of it on. Less may be a small part of the
# whole, and much more fills the memory, as each of its clauses is a new word.
_UNSPACED_TO_STOP = 1 << 24
_N_FIELDS = 7  # held of each document, with its place last
_NO_SPACES = (
    "is in a script written without spaces, such as Chinese, Japanese or Thai, which the default tokeniser cannot split"
    "; pass tokenizer= a function that can (jieba.lcut for Chinese, say), or str.split if it is split already"
)


@dataclass
class Totals:
    """How much text has been encoded, and how much of it is in a script that has no spaces."""

    text_size: int = 0  # in bytes, whether kept or not
    n_unspaced: int = 0
    unspaced_size: int = 0
    first_unspaced: str = ""

    def absorb(self, later: "Totals") -> None:
        """Add those of a later part of the corpus."""
        self.text_size += later.text_size
        self.n_unspaced += later.n_unspaced
        self.unspaced_size += later.unspaced_size
        self.first_unspaced = self.first_unspaced or later.first_unspaced

    def refuse_unspaced(self, is_end: bool) -> None:
        """Refuse text of which much cannot be split into words."""
        if 10 * self.unspaced_size > self.text_size and (is_end or self.unspaced_size >= _UNSPACED_TO_STOP):
            raise ValueError(f"{self.first_unspaced}: this text {_NO_SPACES}")

    def cautions(self) -> list[str]:
        """Return what the user should be told of the little that could not."""
        where = f"in {self.n_unspaced:,} of the documents (first: {self.first_unspaced})"
        return [f"{where} much of the text {_NO_SPACES}"] if self.n_unspaced else []


class Builder:
    """Encodes documents. If they are not the ``whole`` corpus, their totals are left for another to judge."""

    def __init__(self, dating: Dating, stream: TokenStream, skipped: Skipped, whole: bool = True) -> None:
        self.dating, self.stream, self._skipped = dating, stream, skipped
        # The fields of the documents that the stream has not finished, end to end: tuples would keep Python's
        # collector of garbage busy.
        self._held: list[Any] = []
        self._sentence_counts, self._slots, self._originals = Spool(np.int64), Spool(np.int32), OriginalsSpool()
        self._document_starts, self._text_starts = Spool(np.int64, [0]), Spool(np.int64, [0])
        self._reached = np.zeros((1, 3), np.int64)  # the last row of the stream's `finished` that was taken
        self.totals, self._is_whole = Totals(), whole

    def encode(self, documents: Iterable[Document], folder: Path | None = None) -> Piece:
        """Return all that does not depend on other text: spellings for words, slots for periods, untyped columns."""
        try:
            self._add(documents)
        finally:
            try:  # the stream is behind, so a fault that it has yet to find comes before any other
                self.stream.encoder()
            except ValueError as error:
                n_finished = sum(map(len, self.stream.finished))
                raise _placed(error, self._held[_N_FIELDS * (n_finished + 1) - 1]) from error
        self.stream.advance()
        self._write_documents()
        if self._is_whole:
            self.totals.refuse_unspaced(is_end=True)
        stream, texts = self.stream, Strings(self.stream.texts.finish(), self._text_starts.finish())
        draft = Draft(
            stream.encoder().spellings.keys(),
            stream.tokens.finish(),
            stream.sentence_starts.finish(),
            self._document_starts.finish(),
            sentence_counts=self._sentence_counts.finish() if self._sentence_counts.size else None,
            sentence_spans=stream.sentence_spans.finish().reshape(-1, 2) if stream.keep_text else None,
            originals=self._originals.finish(texts if stream.keep_text else Strings.blank(len(texts))),
        )
        return Piece(draft, self._slots.finish(), self.dating.n_slots, folder=folder)

    def _add(self, documents: Iterable[Document]) -> None:
        slot_of, add_content, held = self.dating.slot_of, self.stream.add, self._held
        finished, most_held = self.stream.finished, _N_FIELDS * _DOCUMENTS_HELD
        for time, content, identifier, count, place, columns, id_is_given in documents:
            try:
                slot = slot_of(time, place)
                if type(count) is not int or count != 1:
                    count = checks.whole_number("a document's count", count, 0, MAX_COUNT)
                if slot == OUTSIDE or count == 0:
                    self._skipped[OUTSIDE_SPANS if count else "documents with a count of 0"] += 1
                    continue
                held += slot, count, identifier, id_is_given, time, columns, place
                add_content(content)
            except (ValueError, TypeError) as error:
                if type(error) not in (ValueError, TypeError):
                    raise
                raise _placed(error, place) from error
            if finished or len(held) >= most_held:
                if not finished:
                    self.stream.advance()
                self._write_documents()
                most_held = len(held) + _N_FIELDS * _DOCUMENTS_HELD

    def _write_documents(self) -> None:
        """Store the documents that the stream has finished."""
        if not self.stream.finished:
            return
        reached = np.vstack([self._reached, *self.stream.finished])
        self.stream.finished.clear()
        self._reached, sizes = reached[-1:], np.diff(reached, axis=0)
        end = _N_FIELDS * len(sizes)
        all_slots, counts, ids, ids_given, times, rows, places = (self._held[i:end:_N_FIELDS] for i in range(_N_FIELDS))
        del self._held[:end]
        self._add_to_totals(reached[1:], sizes, places)
        for place in compress(places, (sizes[:, 0] == 0).tolist()):
            self._skipped.add("documents with no words", place)
        slots = np.where(sizes[:, 0] > 0, all_slots, OUTSIDE)
        self.dating.used.update(np.unique(slots[slots != OUTSIDE]).tolist())
        self._originals.column("id").extend(ids)
        self._originals.column("time").extend(times)
        names = self._originals.names
        for name in dict.fromkeys(chain.from_iterable(filter(None, rows))):
            if (other := names.get(column_key(name), name)) != name:
                raise ValueError(f"the documents have columns {other!r} and {name!r}; spell them alike, or apart")
            self._originals.column(name).extend([row.get(name) for row in rows], with_type)
            if len(names) - 2 > MAX_COLUMNS:  # besides the id and the time
                raise ValueError(f"the documents have more than {MAX_COLUMNS:,} columns, which is the limit")
        self._originals.ids_given.append(ids_given)
        self._slots.append(slots)
        self._document_starts.append(reached[1:, 0])
        self._text_starts.append(reached[1:, 1])
        if self._sentence_counts.size or max(counts) > 1:
            self._sentence_counts.append(np.broadcast_to(1, reached[0, 0] - self._sentence_counts.size))
            self._sentence_counts.append(np.repeat(counts, sizes[:, 0]))

    def _add_to_totals(self, reached: np.ndarray, sizes: np.ndarray, places: list[tuple[Any, ...]]) -> None:
        """The text so far is judged after each document without spaces, so that it cannot matter where a batch ends."""
        totals, (_, text_sizes, unspaced_sizes) = self.totals, sizes.T
        # A quoted name does not make a document Chinese; a third of its bytes does.
        for at in np.flatnonzero(3 * unspaced_sizes > text_sizes).tolist():
            since = int(reached[at, 1]) - totals.text_size
            totals.absorb(Totals(since, 1, int(text_sizes[at]), describe_place(*places[at])))
            if self._is_whole:
                totals.refuse_unspaced(is_end=False)
        totals.text_size = int(reached[-1, 1])


def _placed(error: Exception, place: tuple[Any, ...]) -> Exception:
    """Return a like error that names the document."""
    source = describe_place(*place)
    return type(error)(str(error) if source in str(error) else f"{source}: {error}")
