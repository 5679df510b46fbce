"""Encodes a stream of dated documents in one pass, holding only a little of it in memory."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from timevec.corpus import spool
from timevec.corpus.assembly import assemble, count_ids, rank_words
from timevec.corpus.contents import Contents, Draft, Originals
from timevec.corpus.dating import OUTSIDE, Dating
from timevec.corpus.labels import LabelSpool, typed, with_type
from timevec.corpus.spool import Spool
from timevec.corpus.strings import Strings
from timevec.corpus.tokenize.phrases import PhraseJoiner
from timevec.corpus.tokenize.splitting import Splitter
from timevec.readers.columns import column_key
from timevec.readers.documents import Document, Skipped, describe_place
from timevec.support import checks
from timevec.support.progress import progress_bar
from timevec.time.periods import Timeline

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
    """How much has been encoded, and how much of it is in a script that has no spaces."""

    n_documents: int = 0
    n_sentences: int = 0
    text_size: int = 0  # in bytes, whether kept or not
    n_unspaced: int = 0
    unspaced_size: int = 0
    first_unspaced: str = ""

    def absorb(self, later: "Totals") -> None:
        """Add those of a later part of the corpus."""
        self.n_documents += later.n_documents
        self.n_sentences += later.n_sentences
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

    def __init__(self, dating: Dating, splitter: Splitter, skipped: Skipped, whole: bool = True) -> None:
        self.dating, self._splitter, self._stream, self._skipped = dating, splitter, splitter.stream, skipped
        # The fields of the documents that the stream has not finished, end to end: tuples would keep Python's
        # collector of garbage busy.
        self._held: list[Any] = []
        self._sentence_counts = Spool(np.int64)
        self._slots = Spool(np.int32)
        self._document_starts, self._text_starts = Spool(np.int64, [0]), Spool(np.int64, [0])
        self._ids, self._ids_given, self._times = LabelSpool(), Spool(bool), LabelSpool()
        self._columns: dict[str, LabelSpool] = {}
        self._reached = np.zeros((1, 3), np.int64)  # the last row of the stream's `finished` that was taken
        self.totals, self._is_whole = Totals(), whole

    def read(self, documents: Iterable[Document]) -> None:
        """Encode ``documents``."""
        with progress_bar("Reading", "documents", documents, delay=5) as progress:
            self.encode(progress)

    def encode(self, documents: Iterable[Document]) -> None:
        """Do the same with no progress bar."""
        try:
            self._add(documents)
            self._stream.encoder()
        except Exception:
            # The stream is behind, so a fault that it has yet to find comes first.
            with suppress(Exception):
                self._stream.encoder()
            if (failure := self._stream.failure) is None:
                raise
            n_finished = sum(map(len, self._stream.finished))
            raise _placed(failure, self._held[_N_FIELDS * (n_finished + 1) - 1]) from failure
        finally:
            self._stream.wait()
        self._stream.advance()
        self._write_documents()
        if self._is_whole:
            self.totals.refuse_unspaced(is_end=True)

    def _add(self, documents: Iterable[Document]) -> None:
        slot_of, add_content, held = self.dating.slot_of, self._splitter.add, self._held
        finished, most_held = self._stream.finished, _N_FIELDS * _DOCUMENTS_HELD
        for time, content, identifier, count, place, columns, id_is_given in documents:
            try:
                slot = slot_of(time, place)
                if type(count) is not int or count != 1:
                    count = checks.whole_number("a document's count", count, 0, MAX_COUNT)
                if slot == OUTSIDE or count == 0:
                    self._skipped[OUTSIDE_SPANS if count else "documents with a count of 0"] += 1
                    continue
                held += slot, count, identifier, id_is_given, time, columns, place
                if not add_content(content):
                    self._skipped.add("documents with no words", place)
            except (ValueError, TypeError) as error:
                if type(error) not in (ValueError, TypeError):
                    raise
                raise _placed(error, place) from error
            if finished or len(held) >= most_held:
                if not finished:
                    self._stream.advance()
                self._write_documents()
                most_held = len(held) + _N_FIELDS * _DOCUMENTS_HELD

    def finish(self, joiner: PhraseJoiner | None) -> Contents:
        """Return the corpus."""
        draft = self.raw_draft()
        draft.timeline, slot_periods = self.dating.finish()
        draft.document_periods = spool.take(np.append(slot_periods, np.int32(OUTSIDE)), draft.document_periods)
        spellings: list[Any] = draft.words
        uses = count_ids(draft.tokens, draft.sentence_starts, draft.sentence_counts, len(spellings))
        draft.words = self._splitter.tokenizer.words(spellings, uses)
        columns = {} if draft.originals is None else draft.originals.columns
        columns.update({name: typed(column, name) for name, column in columns.items()})
        if joiner is None:
            return assemble(draft, rank_words(draft.words, uses, draft.skipped))
        joiner.join(draft)
        return assemble(draft)

    def raw_draft(self) -> Draft:
        """Return all that does not depend on other text: spellings for words, slots for periods, untyped columns."""
        stream = self._stream
        tokens, starts = stream.tokens.finish(), stream.sentence_starts.finish()
        document_starts = self._document_starts.finish()
        counts = self._sentence_counts.finish() if self._sentence_counts.size else None
        spellings: list[Any] = stream.encoder().spellings.keys()
        keep_text = self._splitter.keep_text
        text_starts = self._text_starts.finish() if keep_text else spool.zeros(len(document_starts), np.int64)
        return Draft(
            spellings,
            tokens,
            starts,
            document_starts,
            self._slots.finish(),
            Timeline(),
            sentence_counts=counts,
            sentence_spans=stream.sentence_spans.finish().reshape(-1, 2) if keep_text else None,
            originals=Originals(
                self._ids.finish(),
                self._ids_given.finish(),
                self._times.finish(),
                Strings(stream.texts.finish(), text_starts),
                {name: column.finish() for name, column in self._columns.items()},
            ),
            skipped=dict(self._skipped),
        )

    def _write_documents(self) -> None:
        """Store the documents that the stream has finished."""
        if not self._stream.finished:
            return
        reached = np.vstack([self._reached, *self._stream.finished])
        self._stream.finished.clear()
        self._reached, sizes = reached[-1:], np.diff(reached, axis=0)
        end = _N_FIELDS * len(sizes)
        all_slots, counts, ids, ids_given, times, rows, places = (self._held[i:end:_N_FIELDS] for i in range(_N_FIELDS))
        del self._held[:end]
        self._add_to_totals(reached[1:], sizes, places)
        slots = np.where(sizes[:, 0] > 0, all_slots, OUTSIDE)
        for slot in np.unique(slots[slots != OUTSIDE]).tolist():
            self.dating.use(slot)
        self._write_columns(rows)
        self._slots.append(slots)
        self._document_starts.append(reached[1:, 0])
        self._text_starts.append(reached[1:, 1])
        self._ids.extend(ids)
        self._ids_given.append(ids_given)
        self._times.extend(times)
        if self._sentence_counts.size or max(counts) > 1:
            for chunk in spool.chunks(reached[0, 0] - self._sentence_counts.size):
                self._sentence_counts.append(np.ones(chunk.stop - chunk.start))
            self._sentence_counts.append(np.repeat(counts, sizes[:, 0]))

    def _add_to_totals(self, reached: np.ndarray, sizes: np.ndarray, places: list[tuple[Any, ...]]) -> None:
        """The text so far is judged after each document without spaces, so that it cannot matter where a batch ends."""
        totals, (_, text_sizes, unspaced_sizes) = self.totals, sizes.T
        # A quoted name does not make a document Chinese; a third of its bytes does.
        for at in np.flatnonzero(3 * unspaced_sizes > text_sizes).tolist():
            totals.n_unspaced += 1
            totals.unspaced_size += int(text_sizes[at])
            totals.first_unspaced = totals.first_unspaced or describe_place(*places[at])
            totals.text_size = int(reached[at, 1])
            if self._is_whole:
                totals.refuse_unspaced(is_end=False)
        totals.n_documents += len(sizes)
        totals.n_sentences, totals.text_size, _ = reached[-1].tolist()

    def _write_columns(self, rows: list[Mapping[str, Any]]) -> None:
        for name in dict.fromkeys(chain.from_iterable(filter(None, rows))):
            if name in self._columns:
                continue
            if len(self._columns) == MAX_COLUMNS:
                raise ValueError(f"the documents have more than {MAX_COLUMNS:,} columns, which is the limit")
            for other in self._columns:
                if column_key(other) == column_key(name):
                    raise ValueError(f"the documents have columns {other!r} and {name!r}; spell them alike, or apart")
            self._columns[name] = LabelSpool(with_type)
            self._columns[name].pad(self._slots.size)
        for name, column in self._columns.items():
            column.extend([row.get(name) for row in rows])


def _placed(error: Exception, place: tuple[Any, ...]) -> Exception:
    """Return a like error that names the document."""
    source = describe_place(*place)
    return type(error)(str(error) if source in str(error) else f"{source}: {error}")
