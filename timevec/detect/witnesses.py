"""Witnesses: the parts of a corpus that vary independently, so that their spread measures chance."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.detect.kinship import divide, is_one_story_each, link_parts
from timevec.support.tasks import Cluster
from timevec.time.periods import judged_periods
from timevec.uses import Uses
from timevec.vectors import Model, result_of

Labels = NDArray[np.int32]

LINKS = "witness_links"


@dataclass(frozen=True, eq=False)
class Witnesses:
    """A corpus in pieces, with what each belongs to. A piece is a document, or a stretch of one where those are few.

    Attributes
    ----------
    starts : int64 array of shape (pieces + 1,)
        Where each piece starts in the corpus's tokens.
    labels : int32 array of shape (pieces,)
        Its witness. Witnesses are numbered in order of time, so dealing them in turn spreads each fold over all of it.
    periods : int32 array of shape (pieces,)
        Its period; -1 if that is too small to judge.
    strata : int32 array of shape (pieces,)
    n_texts : int
        The documents, ids or groups in the periods that are judged, before any were cut or linked. The
        chapters of a book that is all of its period count as one.
    by_sentence : bool
        Whether each sentence is a witness whatever its piece, as an n-gram is.
    are_given : bool
        Whether the user named the groups, which are then taken to be independent.
    sources : int32 array of shape (pieces,), optional
        Where witnesses were found, a coarser division: a few clusters for each era, or the documents that were cut.
    links : int32 array, optional
        What was found out from the text: see `link_parts`.
    """

    starts: NDArray[np.int64]
    labels: Labels
    periods: Labels
    strata: Labels
    n_texts: int
    by_sentence: bool = False
    are_given: bool = False
    sources: Labels | None = None
    links: Labels | None = None

    def extras(self) -> dict[str, np.ndarray]:
        """What a model keeps, so that `witnesses_of` need not read the text again."""
        return {} if self.links is None else {LINKS: self.links}

    def __len__(self) -> int:
        return self.n_texts if self.by_sentence else _n_distinct(self.labels[self.periods >= 0])

    def pieces_of(self, uses: Uses) -> NDArray[np.intp]:
        """The piece that each use lies in."""
        return self.starts.searchsorted(uses.positions, side="right") - 1

    def of(self, uses: Uses, pieces: NDArray[np.intp] | None = None) -> NDArray[np.int64]:
        """The witness of each use. Modulo `FOLDS` it is the use's fold."""
        if self.by_sentence:
            return uses.sentences
        return self.labels[self.pieces_of(uses) if pieces is None else pieces].astype(np.int64)


def witnesses_of(model: Model, corpus: Corpus) -> Witnesses:
    """The witnesses of ``corpus`` by the model's ``groups`` and ``control``; at once if the model was trained on it."""
    model = result_of(model)
    links = model.extras.get(LINKS) if np.array_equal(model.period_tokens, corpus.period_tokens) else None
    return find_witnesses(corpus, model.parameters.get("groups"), model.parameters.get("control"), links)


def find_witnesses(
    corpus: Corpus,
    groups: str | None = None,
    control: str | None = None,
    links: Labels | None = None,
    cluster: Cluster | None = None,
    workers: int = 1,
) -> Witnesses:
    """Divide a corpus into witnesses: the ``groups`` that a column names, or else those that its text shows.

    Documents that share an id and have no group are one witness. ``control`` names the column of the strata.
    ``links`` are those of an earlier call on the same corpus.
    """
    starts = corpus.sentence_starts[corpus.document_starts]
    judged = np.where(judged_periods(corpus.period_tokens), np.arange(len(corpus.periods)), -1)
    periods = np.repeat(judged, np.diff(corpus.period_starts)).astype(np.int32)
    strata = np.zeros(len(periods), np.int32) if control is None else _column(corpus, "control", control) + 1
    texts = texts_of(corpus, groups)
    if not corpus.has_documents:
        return Witnesses(starts, texts, periods, strata, len(corpus.sentence_starts) - 1, by_sentence=True)
    n_texts = _n_distinct(texts[periods >= 0])
    if groups is not None:
        return Witnesses(starts, texts, periods, strata, n_texts, are_given=True)
    shares_id = np.bincount(texts)[texts] > 1
    starts, documents = _stretches(starts, periods, shares_id)
    texts, periods, strata = texts[documents], periods[documents], strata[documents]
    eras = eras_of(corpus.period_tokens, tuning.MOST_ERAS)
    stretches = _in_order_of_appearance(np.where(shares_id[documents], texts, -1))
    parts, part_starts = divide(stretches, np.where(periods >= 0, eras[periods], -1))
    if links is None or links.shape != (2, part_starts[-1]) or not ((links >= 0) & (links < links.size)).all():
        links = link_parts(corpus, starts, parts, part_starts, cluster, workers)
    labels, sources = (_in_order_of_appearance(np.where(parts >= 0, numbers[parts], -1)) for numbers in links)
    if is_one_story_each(corpus, eras):
        n_texts, sources = int(eras[-1]) + 1, eras[periods]
    elif documents[-1] + 1 < len(documents):
        sources = texts
    return Witnesses(starts, labels, periods, strata, n_texts, sources=sources, links=links)


def texts_of(corpus: Corpus, groups: str | None = None) -> Labels:
    """Number the documents so that those of one group, or of one id, share a number."""
    labels = _in_order_of_appearance(corpus.codes_of("id"))
    if groups is not None:
        # A document with no group keeps to its id.
        codes = _column(corpus, "groups", groups).astype(np.int64)
        labels = _in_order_of_appearance(np.where(codes >= 0, codes + len(codes), labels))
    return labels


def eras_of(period_tokens: NDArray[np.int64], most: int) -> Labels:
    """Join neighbouring periods into at most ``most`` eras, by their size and their number alike."""
    is_judged = judged_periods(period_tokens)
    eras = np.maximum(np.cumsum(is_judged) - 1, 0)
    if eras[-1] >= most:
        shares = period_tokens[is_judged] / period_tokens.sum() + 1 / is_judged.sum()
        middles = (np.cumsum(shares) - shares / 2) / shares.sum()
        eras = np.unique(np.minimum((most * middles).astype(int), most - 1), return_inverse=True)[1][eras]
    return eras.astype(np.int32)


def _column(corpus: Corpus, parameter: str, name: str) -> Labels:
    if not corpus.has_documents and name != "id":
        raise ValueError(f"{parameter} names a column of the documents, and n-grams have no documents")
    codes = corpus.codes_of(name)
    if codes.max() < 0:
        raise ValueError(f"{parameter} must name a column with values, but {name!r} is empty in every document")
    return codes


def _n_distinct(labels: Labels) -> int:
    return int(np.count_nonzero(np.bincount(labels)))


def _in_order_of_appearance(codes: np.ndarray) -> Labels:
    """Renumber ``codes``, giving each missing one (-1) a number of its own."""
    places, firsts = np.arange(len(codes)), np.full(codes.max(initial=0) + 2, len(codes))
    np.minimum.at(firsts, codes, places)
    firsts = np.where(codes < 0, places, firsts[codes])
    return (np.cumsum(firsts == places, dtype=np.int32) - 1)[firsts]


def _stretches(
    starts: NDArray[np.int64], periods: Labels, stays_whole: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Cut the longest documents of each period that has too few. Return the pieces' starts, and their documents."""
    lengths, n_pieces = np.diff(starts) * ~stays_whole, np.ones(len(periods), np.int64)
    judged, firsts, sizes = np.unique(periods, return_index=True, return_counts=True)
    wanted = math.ceil(tuning.FOLDS / np.count_nonzero(judged >= 0))
    for period, first, size in zip(judged.tolist(), firsts.tolist(), sizes.tolist(), strict=True):
        own = slice(first, first + size)
        for _ in range(wanted - size if period >= 0 else 0):
            longest = first + np.argmax(lengths[own] / (n_pieces[own] + 1))
            n_pieces[longest] += lengths[longest] >= (n_pieces[longest] + 1) * tuning.SHORTEST_STRETCH
    documents = np.repeat(np.arange(len(periods)), n_pieces)
    turns = np.arange(len(documents)) - (np.cumsum(n_pieces) - n_pieces)[documents]
    return np.append(starts[documents] + lengths[documents] * turns // n_pieces[documents], starts[-1]), documents
