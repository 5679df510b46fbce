"""Makes a corpus of one or more pieces: words by frequency, documents by period.

Each piece is measured by itself. Once the words and the periods of the whole are known, each is written straight to
its places in the corpus's arrays. So on a cluster the caller never touches the text.
"""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, csc_array

from timevec.corpus import _streams, spool
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.originals import Originals, OriginalsSpool
from timevec.corpus.spool import SharedSpool, Spool, Strings
from timevec.corpus.tokenize.phrases import PhraseJoiner
from timevec.corpus.vocabulary import Vocabulary, check_token_count, ranked
from timevec.support.cautions import warn
from timevec.support.parcels import Parcel, pack
from timevec.support.progress import progress_bar
from timevec.support.tasks import Runner
from timevec.time.periods import Timeline


class Places(NamedTuple):
    """Where a piece belongs in the whole."""

    word_ids: np.ndarray  # of its words, before they are ranked
    firsts: np.ndarray  # (periods, 3): its first document, sentence and token in each
    source: int  # its first, in the originals
    byte: int


class Piece:
    """Some ``documents`` of a draft, by default all, and the int32 slot of each. Slot -1 is left out.

    With a ``folder`` the draft waits there, so that the piece is small enough to send.

    Attributes
    ----------
    periods : int32 array of shape (slots,)
        Each slot's period in the whole, by default its own number. Set it once that is known.
    sizes : int64 array of shape (slots, 3)
        Documents, sentences and tokens.
    words, uses
        The draft's words and their counts, until an `Assembly` takes them.
    first_position : int
        That of its first document in the input, where positions stand in for ids.
    """

    def __init__(
        self, draft: Draft, slots: np.ndarray, n_slots: int, documents: Any = None, folder: Path | None = None
    ) -> None:
        self.periods, self.first_position = np.arange(n_slots, dtype=np.int32), 0
        self.words, self.uses, self.n_uses = draft.words, np.zeros(len(draft.words), np.int64), 0.0
        self.sizes = np.zeros((n_slots, 3), np.int64)
        in_order, slot_starts = _streams.group(slots, n_slots, documents)
        sentences, document_starts = _streams.sentences_of(in_order, draft.document_starts, draft.sentence_starts)
        self.sizes[:, 0], self.sizes[:, 1] = np.diff([slot_starts, document_starts[slot_starts]])
        count = partial(_streams.count_words, draft.tokens, draft.sentence_starts, draft.sentence_counts)
        uses, used, rows = np.zeros_like(self.uses), np.zeros(len(draft.words), np.int32), []
        for slot, (first, after) in enumerate(pairwise(document_starts[slot_starts])):
            n_used, self.sizes[slot, 2], n_uses = count(sentences[first:after], uses, used)
            self.n_uses += n_uses
            check_token_count(self.n_uses)
            rows.append((ids := used[:n_used].copy(), uses[ids]))
            np.add.at(self.uses, *rows[-1])
            uses[ids] = 0
        texts = draft.originals.texts if draft.originals else None
        self.text_sizes = (len(draft.document_starts) - 1, 0) if texts is None else (len(texts), len(texts.data))
        self.has = {name for name, value in vars(draft).items() if value is not None}
        held = draft, slots, documents, rows
        self._held = held if folder is None else pack(held, folder)

    def open(self) -> tuple[Draft, np.ndarray, Any, list[tuple[np.ndarray, np.ndarray]]]:
        """Return the draft, ``slots`` and ``documents``, and for each slot the words that it uses and their counts."""
        return self._held.open() if isinstance(self._held, Parcel) else self._held

    def place(self, at: Places, arrays: dict[str, Spool], ranks: np.ndarray) -> tuple[csc_array, Originals | None]:
        """Write into the whole's ``arrays``. Return the counts by period, and any originals that are to be joined."""
        (draft, slots, documents, rows), new_ids = self.open(), ranks[at.word_ids]
        periods = spool.take(np.append(self.periods, np.int32(-1)), slots)
        documents, period_starts = _streams.group(periods, len(at.firsts), documents)
        sentences, document_starts = _streams.sentences_of(documents, draft.document_starts, draft.sentence_starts)
        sources = documents if draft.document_sources is None else spool.take(draft.document_sources, documents)
        budget = 2 * spool.CHUNK
        # Periods that no other piece comes between are written together.
        filled = np.flatnonzero(np.diff(period_starts))
        runs = filled[np.diff(at.firsts[filled, 0] - period_starts[filled], prepend=-1) != 0].tolist()
        for period, next_period in pairwise([*runs, len(at.firsts)]):
            (document, sentence, token), (first, after) = at.firsts[period], period_starts[[period, next_period]]
            own, ends = sentences[document_starts[first] : document_starts[after]], document_starts[1:][first:after]
            arrays["document_starts"].write(document + 1, ends, sentence - document_starts[first])
            arrays["document_sources"].write(document, sources[first:after], at.source)
            if draft.document_offsets is not None:
                arrays["document_offsets"].write(document, draft.document_offsets[documents[first:after]])
            for tokens, stops, some in _streams.gathered(draft.tokens, draft.sentence_starts, own, new_ids, budget):
                arrays["tokens"].write(token, tokens)
                arrays["sentence_starts"].write(sentence + 1, stops, token)
                if draft.sentence_spans is not None:
                    arrays["sentence_spans"].write(2 * sentence, draft.sentence_spans.take(some, axis=0), at.byte)
                if "sentence_counts" in arrays:
                    weights = np.ones_like(some) if draft.sentence_counts is None else draft.sentence_counts[some]
                    arrays["sentence_counts"].write(sentence, weights)
                sentence, token = sentence + len(some), token + len(tokens)
        originals = None
        if "texts" in arrays and draft.originals is not None:
            arrays["texts"].write(at.byte, draft.originals.texts.data)
            arrays["text_starts"].write(at.source + 1, draft.originals.texts.starts[1:], at.byte)
            originals = draft.originals.counting_from(self.first_position).without_texts()
        ids, uses = map(np.concatenate, zip((new_ids[:0], sentences[:0]), *rows, strict=True))
        cells = np.repeat(self.periods, [len(own) for own, _ in rows]).astype(np.int64), new_ids[ids]
        # By way of columns, each period's words are put in order without a sort.
        return coo_array((uses, cells), (len(at.firsts), ranks.max() + 1)).tocsc(), originals


class Assembly:
    """The pieces of a corpus in order, with their ``words`` numbered together, and the ``uses`` of those.

    Once all are added, ``words`` may be respelt, and may then repeat.
    """

    def __init__(self, runner: Runner | None = None) -> None:
        self.pieces: list[Piece] = []
        self._vocabulary = Vocabulary()
        self.words, self.uses = self._vocabulary.words, np.zeros(0, np.int64)
        self.runner, self._word_ids, self._word_ends = runner or Runner(), Spool(np.int32), [0]

    def add(self, piece: Piece) -> None:
        """Add the next piece."""
        self.pieces.append(piece)
        check_token_count(sum(own.n_uses for own in self.pieces))
        ids = self._vocabulary.add(piece.words)
        self.uses = np.pad(self.uses, (0, len(self.words) - len(self.uses)))
        np.add.at(self.uses, ids, piece.uses)
        self._word_ids.append(ids)
        self._word_ends.append(self._word_ids.size)
        del piece.words, piece.uses

    def with_phrases(self, joiner: PhraseJoiner | None) -> "Assembly":
        """Return the same pieces with their phrases joined."""
        if joiner is None:
            return self
        joined, words, folder = Assembly(self.runner), self.words, self.runner.folder

        def join(item: tuple[Piece, np.ndarray]) -> Piece:
            old, word_ids = item
            draft, slots, documents, _ = old.open()
            draft.words = [words[word] for word in word_ids.tolist()]
            joiner.join(draft)
            piece = Piece(draft, slots, len(old.periods), documents, folder)
            piece.periods, piece.first_position = old.periods, old.first_position
            return piece

        for piece in self.runner.map(join, list(zip(self.pieces, self._word_ids_by_piece(), strict=True))):
            joined.add(piece)
        if joined.uses.sum() == self.uses.sum() > 0:
            warn("none of the phrases occurs in the corpus; check their spelling and case")
        return joined

    def finish(self, timeline: Timeline, skipped: dict[str, int]) -> Contents:
        """Return the corpus, without empty sentences and unused words."""
        if not self.uses.any():
            reasons = "; ".join(f"skipped {what}: {count:,}" for what, count in skipped.items())
            raise ValueError(f"the corpus is empty ({reasons or 'there are no documents with words in them'})")
        words, ranks = ranked(self.words, self.uses)
        pieces, folder = self.pieces, self.runner.folder
        sizes = np.zeros((len(timeline) + 1, len(pieces), 3), np.int64)  # the last period is -1
        for number, piece in enumerate(pieces):
            np.add.at(sizes[:, number], piece.periods, piece.sizes)
        ends = np.cumsum(sizes[:-1].reshape(-1, 3), axis=0).reshape(sizes[:-1].shape)
        text_starts = np.cumsum([(0, 0), *(piece.text_sizes for piece in pieces)], axis=0).tolist()
        # Originals that are all in one place already are shared, not copied.
        originals = pieces[0].open()[0].originals if len(pieces) == 1 and folder is None else None
        arrays = self._allocate(ends[-1, -1].tolist(), None if originals else text_starts[-1])
        firsts = (ends - sizes[:-1]).swapaxes(0, 1)
        places = map(Places, self._word_ids_by_piece(), firsts, *zip(*text_starts, strict=True))
        items = list(zip(pieces, places, strict=True))
        results = self.runner.map(lambda item: item[0].place(item[1], arrays, ranks), items)
        joined, counts = OriginalsSpool(), []
        with progress_bar("Joining", "parts", results, total=len(items), delay=5, shown=len(items) > 1) as progress:
            for own_counts, own_originals in progress:
                if own_originals is not None:
                    joined.append(own_originals)
                counts.append(own_counts)
                # Only tables of like size are added, so that the largest is seldom copied.
                while len(counts) > 1 and 2 * counts[-1].nnz >= counts[-2].nnz:
                    counts.append(counts.pop() + counts.pop())
        done: dict[str, Any] = {name: array.finish() for name, array in arrays.items()}
        if "texts" in done:
            originals = joined.finish(Strings(done.pop("texts"), done.pop("text_starts")))
        if "sentence_spans" in done:
            done["sentence_spans"] = done["sentence_spans"].reshape(-1, 2)
        done |= {"counts": sum(counts[1:], counts[0]).tocsr(), "period_starts": np.append(0, ends[:, -1, 0])}
        return Contents(words=words, timeline=timeline, originals=originals, skipped=skipped, **done)

    def _word_ids_by_piece(self) -> list[np.ndarray]:
        """Return each piece's words as positions in ``words``. No piece may be added after this."""
        return np.split(self._word_ids.finish(), self._word_ends[1:-1])

    def _allocate(self, totals: list[int], texts: list[int] | None) -> dict[str, Spool]:
        n_documents, n_sentences, n_tokens = totals
        has, folder = set().union(*(piece.has for piece in self.pieces)), self.runner.folder
        sizes = {"sentence_starts": n_sentences + 1, "document_starts": n_documents + 1}
        sizes |= {"tokens": n_tokens, "document_sources": n_documents}
        optional = {"sentence_spans": 2 * n_sentences, "document_offsets": n_documents}
        sizes |= {name: size for name, size in optional.items() if name in has}
        if self.uses.sum() > n_tokens:
            sizes["sentence_counts"] = n_sentences
        if texts and "originals" in has:
            sizes["text_starts"], sizes["texts"] = texts[0] + 1, texts[1]
        arrays = {}
        for name, size in sizes.items():
            dtype = {"tokens": np.int32, "texts": np.uint8}.get(name, np.int64)
            arrays[name] = SharedSpool(folder / name, dtype) if folder and size else Spool(dtype)
            if size:
                arrays[name].write(size - 1, [0])
        return arrays


def assemble(
    draft: Draft, periods: np.ndarray, timeline: Timeline, documents: Any = None, joiner: PhraseJoiner | None = None
) -> Contents:
    """Return the corpus of one draft, or of some of its ``documents``, given the int32 period of each, or -1."""
    assembly = Assembly()
    assembly.add(Piece(draft, periods, len(timeline), documents))
    contents = assembly.with_phrases(joiner).finish(timeline, draft.skipped)
    return contents._with(has_documents=draft.has_documents, rules=draft.rules)


def count_ids(tokens: np.ndarray, starts: np.ndarray, weights: np.ndarray | None, n_ids: int) -> np.ndarray:
    """Return how often each id is used, as int64 of shape (n_ids,)."""
    uses, used = np.zeros(n_ids, np.int64), np.zeros(n_ids, np.int32)
    for chunk in spool.chunks(len(starts) - 1):
        _streams.count_words(tokens, starts, weights, np.arange(chunk.start, chunk.stop), uses, used)
    return uses
