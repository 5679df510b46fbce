"""Makes a corpus of one or more pieces: words by frequency, documents by period.

Each piece is measured by itself. Once the words and the periods of the whole are known, each is written straight to
its places in the corpus's arrays. So on a cluster the caller never touches the text.
"""

from typing import Any

import numpy as np

from timevec.corpus import _streams, spool
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.originals import OriginalsSpool
from timevec.corpus.pieces import Piece, Places
from timevec.corpus.spool import SharedSpool, Spool
from timevec.corpus.strings import Strings
from timevec.corpus.vocabulary import Vocabulary, check_token_count, ranked
from timevec.support.progress import progress_bar
from timevec.support.tasks import Runner
from timevec.time.periods import Timeline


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

    def word_ids(self) -> list[np.ndarray]:
        """Return each piece's words as positions in ``words``. No piece may be added after this."""
        return np.split(self._word_ids.finish(), self._word_ends[1:-1])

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
        places = map(Places, self.word_ids(), (ends - sizes[:-1]).swapaxes(0, 1), *zip(*text_starts, strict=True))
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


def assemble(draft: Draft, periods: np.ndarray, timeline: Timeline, documents: np.ndarray | None = None) -> Contents:
    """Return the corpus of one draft, or of some of its ``documents``, given the int32 period of each, or -1."""
    assembly = Assembly()
    assembly.add(Piece(draft, periods, len(timeline), documents))
    return assembly.finish(timeline, draft.skipped)._with(has_documents=draft.has_documents, rules=draft.rules)


def count_ids(tokens: np.ndarray, starts: np.ndarray, weights: np.ndarray | None, n_ids: int) -> np.ndarray:
    """Return how often each id is used, as int64 of shape (n_ids,)."""
    uses, used = np.zeros(n_ids, np.int64), np.zeros(n_ids, np.int32)
    for chunk in spool.chunks(len(starts) - 1):
        _streams.count_words(tokens, starts, weights, np.arange(chunk.start, chunk.stop), uses, used)
    return uses
