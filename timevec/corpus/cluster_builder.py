"""Builds a corpus on a cluster. The caller settles what depends on the whole text, but never touches the text itself.

Each part is encoded by itself. Once the words and the periods of the whole are known, each is put in order and
written straight to its places in the corpus's arrays.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus import spool
from timevec.corpus.assembly import assemble, check_token_count, check_word_count, count_ids, rank_words
from timevec.corpus.contents import Contents, Draft, Originals
from timevec.corpus.dating import OUTSIDE, Dating
from timevec.corpus.encoding import Builder, Totals
from timevec.corpus.labels import Labels, LabelSpool, typed
from timevec.corpus.shared_arrays import SharedArrays
from timevec.corpus.spool import Spool
from timevec.corpus.strings import Strings
from timevec.corpus.tokenize.phrases import PhraseJoiner, warn_of_no_phrases
from timevec.corpus.tokenize.splitting import Splitter
from timevec.readers.documents import Skipped
from timevec.readers.parts import Reader, file_of
from timevec.support.parcels import Parcel, pack, require_visible
from timevec.support.progress import progress_bar
from timevec.support.tasks import Runner
from timevec.time.periods import Timeline


class _Part(NamedTuple):
    """An encoded part, and where it belongs in the whole."""

    draft: Parcel  # its words are spellings until phrases are joined, and its periods are its own slots
    sizes: np.ndarray  # (its slots, 3): documents, sentences and tokens
    slots: np.ndarray  # the whole's slot for each of its own
    first_position: int
    first_source: int
    first_byte: int


class _Counted(NamedTuple):
    draft: Parcel
    sizes: np.ndarray
    counts: dict[Any, int]  # of each spelling, or word


class ClusterBuilder:
    """Does what `Builder` does. ``new_builder`` makes the one for a part, given where it notes what it skips."""

    def __init__(
        self, runner: Runner, folder: Path, dating: Dating, splitter: Splitter, new_builder: Callable[..., Builder]
    ) -> None:
        self._runner, self._folder = runner, folder
        self._dating, self._splitter, self._new_builder = dating, splitter, new_builder
        self._parts: list[_Part] = []
        self._counts: Counter[Any] = Counter()
        self._skipped = Skipped()
        self.totals = Totals()

    def read(self, reader: Reader) -> None:
        """Encode the parts of ``reader``."""
        parts, totals, self._skipped = reader.parts(), self.totals, reader.skipped
        results = self._runner.map(partial(_encode, self._new_builder, self._folder), parts)
        with progress_bar("Reading", "parts", results, total=len(parts), delay=5) as progress:
            for counted, own_totals, dating, skipped, tally in progress:
                firsts = reader.n_positions, totals.n_documents, totals.text_size
                self._parts.append(_Part(counted.draft, counted.sizes, self._dating.absorb(dating), *firsts))
                self._add_counts(counted.counts)
                totals.absorb(own_totals)
                totals.refuse_unspaced(is_end=False)
                reader.skipped.absorb(skipped)
                reader.absorb(tally)
        totals.refuse_unspaced(is_end=True)
        reader.conclude()

    def finish(self, joiner: PhraseJoiner | None) -> Contents:
        """Return the corpus, whose large arrays are mapped from a file beside the cluster's folder."""
        timeline, slot_periods = self._dating.finish()
        check_token_count(self._counts.total())
        words = self._splitter.tokenizer.words(list(self._counts), self._count_array())
        if joiner is not None:
            words = self._join_phrases(joiner, dict(zip(self._counts, words, strict=True)))
        words, ids = rank_words(words, self._count_array(), self._skipped)
        periods = [np.append(slot_periods[part.slots], np.int32(OUTSIDE)) for part in self._parts]
        sizes = np.zeros((len(timeline) + 1, len(periods), 3), np.int64)  # the last period is OUTSIDE
        for number, part in enumerate(self._parts):
            np.add.at(sizes[:, number], periods[number][:-1], part.sizes)
        ends = np.cumsum(sizes[:-1].reshape(-1, 3), axis=0).reshape(sizes[:-1].shape)
        arrays = self._allocate(*ends[-1, -1].tolist())
        place = partial(_place, arrays, dict(zip(self._counts, ids.tolist(), strict=True)), words, timeline)
        items = list(zip(self._parts, periods, (ends - sizes[:-1]).swapaxes(0, 1), strict=True))
        labels, counts = _JoinedLabels(), []
        with progress_bar("Joining", "parts", self._runner.map(place, items), total=len(items), delay=5) as progress:
            for part, (own_counts, originals) in zip(self._parts, progress, strict=True):
                part.draft.path.unlink()
                labels.add(originals)
                counts.append(own_counts)
                # Only tables of like size are added, so that the largest is seldom copied.
                while len(counts) > 1 and 2 * counts[-1].nnz >= counts[-2].nnz:
                    counts.append(counts.pop() + counts.pop())
        done = arrays.finish()
        return Contents(
            words, timeline, sum(counts[1:], counts[0]), done["tokens"], done["sentence_starts"],
            done["document_starts"], np.append(0, ends[:, -1, 0]), done.get("sentence_counts"), True,
            dict(self._skipped), None, done["document_sources"], done.get("sentence_spans"),
            labels.finish(Strings(done["texts"], done["text_starts"])),
        )  # fmt: skip

    def _add_counts(self, counts: dict[Any, int]) -> None:
        self._counts.update(counts)
        check_word_count(len(self._counts))

    def _count_array(self) -> np.ndarray:
        return np.fromiter(self._counts.values(), np.int64, len(self._counts))

    def _join_phrases(self, joiner: PhraseJoiner, word_of: dict[bytes, str]) -> list[str]:
        results = self._runner.map(partial(_join_phrases, joiner, word_of), self._parts)
        n_tokens, self._counts, parts = self._counts.total(), Counter(), []
        for part, counted in zip(self._parts, results, strict=True):
            parts.append(part._replace(draft=counted.draft, sizes=counted.sizes))
            self._add_counts(counted.counts)
        self._parts = parts
        if self._counts.total() == n_tokens > 0:
            warn_of_no_phrases()
        return list(self._counts)

    def _allocate(self, n_documents: int, n_sentences: int, n_tokens: int) -> SharedArrays:
        keep_text = self._splitter.keep_text
        layout: dict[str, tuple[tuple[int, ...], type]] = {
            "tokens": ((n_tokens,), np.int32),
            "sentence_starts": ((n_sentences + 1,), np.int64),
            "document_starts": ((n_documents + 1,), np.int64),
            "document_sources": ((n_documents,), np.int64),
            "texts": ((self.totals.text_size * keep_text,), np.uint8),
            "text_starts": ((self.totals.n_documents + 1,), np.int64),
        }
        if keep_text:
            layout["sentence_spans"] = (n_sentences, 2), np.int64
        if self._counts.total() > n_tokens:
            layout["sentence_counts"] = (n_sentences,), np.int64
        return SharedArrays(self._folder, layout)


class _JoinedLabels:
    """The ids, times and columns of the parts, end to end."""

    def __init__(self) -> None:
        self._ids, self._given, self._times = LabelSpool(), Spool(bool), LabelSpool()
        self._columns: dict[str, LabelSpool] = {}

    def add(self, part: Originals) -> None:
        for name, labels in part.columns.items():
            self._columns.setdefault(name, LabelSpool()).pad(self._given.size)
            self._columns[name].append(labels)
        self._ids.append(part.ids)
        self._given.append(part.ids_given)
        self._times.append(part.times)

    def finish(self, texts: Strings) -> Originals:
        for column in self._columns.values():
            column.pad(self._given.size)
        columns = {name: typed(column.finish(), name) for name, column in self._columns.items()}
        return Originals(self._ids.finish(), self._given.finish(), self._times.finish(), texts, columns)


def _encode(new_builder: Callable[..., Builder], folder: Path, part: Reader) -> tuple[Any, ...]:
    for file in dict.fromkeys(map(file_of, part.sources)):
        require_visible(file, "keep the texts")
    builder = new_builder(part.skipped)
    builder.encode(part.documents())
    counted = _counted(builder.raw_draft(), builder.dating.n_slots, folder)
    return counted, builder.totals, builder.dating, part.skipped, part.tally


def _join_phrases(joiner: PhraseJoiner, word_of: dict[Any, str], part: _Part) -> _Counted:
    draft = part.draft.open()
    draft.words = [word_of[spelling] for spelling in draft.words]
    draft.tokens = Spool(np.int32, draft.tokens).finish()  # copies, which can be changed
    draft.sentence_starts = Spool(np.int64, draft.sentence_starts).finish()
    joiner.rewrite(draft)
    return _counted(draft, len(part.slots), part.draft.path.parent)


def _counted(draft: Draft, n_slots: int, folder: Path) -> _Counted:
    sizes = np.zeros((n_slots + 1, 3), np.int64)  # the last slot is OUTSIDE
    for chunk in spool.chunks(len(draft.document_periods)):
        starts = draft.document_starts[chunk.start : chunk.stop + 1]
        own = np.column_stack([np.ones(len(starts) - 1, int), np.diff(starts), np.diff(draft.sentence_starts[starts])])
        np.add.at(sizes, draft.document_periods[chunk], own)
    counts: dict[Any, int] = dict.fromkeys(draft.words, 0)  # a phrase may be spelt like a word
    uses = count_ids(draft.tokens, draft.sentence_starts, draft.sentence_counts, len(draft.words))
    for word, count in zip(draft.words, uses.tolist(), strict=True):
        counts[word] += count
    return _Counted(pack(draft, folder), sizes[:-1], counts)


def _place(
    arrays: SharedArrays,
    id_of: dict[Any, int],
    words: list[str],
    timeline: Timeline,
    item: tuple[_Part, np.ndarray, np.ndarray],
) -> tuple[csr_array, Originals]:
    """Write a part, given each of its slots' period, and its first document, sentence and token in each period."""
    part, periods, firsts = item
    draft = part.draft.open()
    draft.timeline, draft.document_periods = timeline, spool.take(periods, draft.document_periods)
    own = assemble(draft, (words, np.array([id_of[word] for word in draft.words], np.int32)))
    originals = draft.originals
    with arrays.writing() as write:
        weights = own.sentence_counts
        weights = np.broadcast_to(1, len(own.sentence_starts) - 1) if weights is None else weights
        for period in np.flatnonzero(np.diff(own.period_starts)).tolist():
            document, sentence, token = firsts[period].tolist()
            documents = slice(*own.period_starts[period : period + 2])
            sentences = slice(*own.document_starts[[documents.start, documents.stop]])
            tokens = slice(*own.sentence_starts[[sentences.start, sentences.stop]])
            write("tokens", token, own.tokens[tokens], 0)
            write("sentence_starts", sentence + 1, own.sentence_starts[1:][sentences], token - tokens.start)
            write("document_starts", document + 1, own.document_starts[1:][documents], sentence - sentences.start)
            write("document_sources", document, own.document_sources[documents], part.first_source)
            write("sentence_counts", sentence, weights[sentences], 0)
            if own.sentence_spans is not None:
                write("sentence_spans", sentence, own.sentence_spans[sentences], part.first_byte)
        if own.sentence_spans is not None:
            write("texts", part.first_byte, originals.texts.data, 0)
            write("text_starts", part.first_source + 1, originals.texts.starts[1:], part.first_byte)
    no_texts = Strings(np.zeros(0, np.uint8), np.zeros(1, np.int64))
    return own.counts, replace(originals, ids=_counting_on(originals, part.first_position), texts=no_texts)


def _counting_on(originals: Originals, first: int) -> Labels:
    """Return a part's ids, with the positions that stand in for missing ones counted from ``first``."""
    if not first or originals.ids_given.all():
        return originals.ids
    ids = LabelSpool()
    for chunk in spool.chunks(len(originals.ids_given)):
        own = originals.ids.decoded(originals.ids.positions[chunk].astype(np.int64))
        given = originals.ids_given[chunk].tolist()
        ids.extend([id if is_given else id + first for id, is_given in zip(own, given, strict=True)])
    return ids.finish()
