"""Makes a corpus of dated documents, and says what was left out.

They are encoded in one pass, with only a little in memory: as one piece, or as a piece for each of a cluster's tasks.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np

from timevec.corpus.assembly import Assembly, Piece
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.dating import OUTSIDE, OUTSIDE_SPANS, Dating
from timevec.corpus.labels import typed, with_type
from timevec.corpus.originals import OriginalsSpool
from timevec.corpus.rules import Rules
from timevec.corpus.spool import Spool, Strings
from timevec.corpus.tokenize.phrases import PhraseJoiner
from timevec.corpus.tokenize.stream import AnyTokenizer, TokenStream
from timevec.readers.columns import column_key
from timevec.readers.documents import Document, Skipped, describe_place
from timevec.readers.files import Undecodable, refuse_mixed_encodings
from timevec.readers.listing import NOT_TEXT
from timevec.readers.parts import Reader, file_of
from timevec.support import checks
from timevec.support.cautions import warn
from timevec.support.parcels import require_visible
from timevec.support.progress import progress_bar
from timevec.support.saving import FilePath
from timevec.support.tasks import runner_of
from timevec.support.text import printable, printable_errors
from timevec.time.periods import Period

MAX_COUNT = 10**15
MAX_COLUMNS = 1000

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

    def caution(self) -> str | None:
        """Return what the user should be told of the little that could not."""
        where = f"in {self.n_unspaced:,} of the documents (first: {self.first_unspaced})"
        return f"{where} much of the text {_NO_SPACES}" if self.n_unspaced else None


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
        slots, counts, ids, ids_given, times, rows, places = (self._held[i:end:_N_FIELDS] for i in range(_N_FIELDS))
        del self._held[:end]
        self._add_to_totals(reached[1:], sizes, places)
        for place in compress(places, (sizes[:, 0] == 0).tolist()):
            self._skipped.add("documents with no words", place)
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
        self._slots.append(np.where(sizes[:, 0] > 0, slots, OUTSIDE))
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


def build(
    documents: Iterable[Document],
    period: Period,
    time_format: str | None,
    tokenizer: AnyTokenizer,
    phrases: Any,
    sentence_per_line: bool | None,
    keep_text: bool,
    executor: Any = None,
    work_folder: FilePath | None = None,
    *,
    keys: Iterable[Any] | None = None,
) -> Contents:
    """Encode ``documents``, and warn of whatever was left out. ``keys`` are those of the mapping that they are from.

    Times that look like placeholders or two-digit years are refused in files and tables, and elsewhere warned of.
    """
    reader = documents if isinstance(documents, Reader) else None
    skipped, layer = (reader.skipped, reader.options.layer) if reader else (Skipped(), "form")

    def new_builder(own_skipped: Skipped, whole: bool = False) -> Builder:
        stream = TokenStream(tokenizer, sentence_per_line, keep_text)
        return Builder(Dating(period, time_format, keys), stream, own_skipped, whole)

    builder = new_builder(skipped, whole=True)
    rules = Rules.of(tokenizer, phrases, sentence_per_line=sentence_per_line, time_format=time_format, layer=layer)
    joiner = None if phrases is None else PhraseJoiner(rules.phrases, builder.stream.split)
    with runner_of(1, executor, work_folder) as runner:
        assembly = Assembly(runner)
        with printable_errors():
            try:
                if reader is None or executor is None:
                    with progress_bar("Reading", "documents", documents, delay=5) as progress:
                        assembly.add(builder.encode(progress))
                else:
                    _read_parts(reader, builder, new_builder, assembly)
            except Undecodable:
                if reader is not None:
                    refuse_mixed_encodings(reader.sources, reader.options.codec)
                raise
            doubts = builder.dating.doubts(strict=reader is not None)
            if skipped.examples and not assembly.uses.any():
                counted = [f"skipped {what}: {n:,}" for what, n in skipped.items() if what not in skipped.examples]
                cause = "there is no text in a format that is read" if skipped[NOT_TEXT] else "the corpus is empty"
                raise ValueError(f"{cause} ({'; '.join([*skipped.messages(), *counted])})")
        used = (piece.periods[piece.sizes[:, 0] > 0].tolist() for piece in assembly.pieces)
        timeline, slot_periods = builder.dating.finish(chain.from_iterable(used))
        for piece in assembly.pieces:
            piece.periods = slot_periods[piece.periods]
        assembly.words = builder.stream.tokenizer.words(assembly.words, assembly.uses)
        left_out = dict(sorted(skipped.items()))  # in one order, however the reading was divided
        contents = assembly.with_phrases(joiner).finish(timeline, left_out)
    if contents.originals is not None:
        cells = contents.originals.cells
        cells.update({name: typed(cells[name], name) for name in contents.columns})
    for message in filter(None, [*skipped.messages(), doubts, builder.totals.caution()]):
        warn(printable(message))
    rules = rules if builder.totals.text_size else replace(rules, tokenizer=None, fingerprint=None)
    return contents._with(rules=rules.with_period(period, timeline))


def _read_parts(reader: Reader, whole: Builder, new_builder: Callable[[Skipped], Builder], assembly: Assembly) -> None:
    """Have each part encoded by a worker, and judge here what depends on the ``whole``."""
    parts, runner = reader.parts(), assembly.runner
    results = runner.map(partial(_encode, new_builder, runner.folder), parts)
    with progress_bar("Reading", "parts", results, total=len(parts), delay=5) as progress:
        for piece, totals, dating, skipped, tally in progress:
            piece.periods, piece.first_position = whole.dating.absorb(dating), reader.tally["read"]["rows"]
            assembly.add(piece)
            whole.totals.absorb(totals)
            whole.totals.refuse_unspaced(is_end=False)
            reader.absorb(skipped, tally)
    whole.totals.refuse_unspaced(is_end=True)
    reader.conclude()


def _encode(new_builder: Callable[[Skipped], Builder], folder: Path | None, part: Reader) -> tuple[Any, ...]:
    for file in dict.fromkeys(map(file_of, part.sources)):
        require_visible(file, "keep the texts")
    builder = new_builder(part.skipped)
    return builder.encode(part.documents(), folder), builder.totals, builder.dating, part.skipped, part.tally


def _placed(error: Exception, place: tuple[Any, ...]) -> Exception:
    """Return a like error that names the document."""
    source = describe_place(*place)
    return type(error)(str(error) if source in str(error) else f"{source}: {error}")
