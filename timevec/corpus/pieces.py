"""One piece of a corpus: measured by itself, and later written to its places in the whole."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, csc_array

from timevec.corpus import _streams, spool
from timevec.corpus.contents import Draft
from timevec.corpus.originals import Originals
from timevec.corpus.spool import Spool
from timevec.corpus.vocabulary import check_token_count
from timevec.support.parcels import Parcel, pack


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
