"""The design of the study: each text's witness, period and stratum.

A witness is a part of the corpus that varies independently of the others, so that their spread measures chance.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from timevec.contexts.linking import are_shuffled, divide, link_parts
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Labels, Places, grouped, ranks_within
from timevec.support.tasks import Runner
from timevec.time.periods import judged_periods
from timevec.vectors.parts import Parts
from timevec.vectors.summary import TEXTS_BY_PERIOD, WITNESSES_BY_PERIOD

FOLDS = 128  # witnesses are dealt into at most this many bundles; the test's cost grows with the square
ENOUGH_PIECES = 64  # where documents are fewer, they are cut
SHORTEST_STRETCH = 200  # tokens, of a document that is cut; windows across a cut then share little
_MOST_ERAS = 12  # documents are linked within an era, which must be long enough to hold an author's run
_ERAS_TO_ALTERNATE = 4
_ONE_SENTENCE = 1.5, 60  # sentences and tokens in the average text, below which it has no style to be linked by
_LINKS = "witness_links"


@dataclass(frozen=True, eq=False)
class Design:
    """A corpus in pieces, with what each belongs to. A piece is a document, or a part of one where those are few.

    Attributes
    ----------
    starts : int64 array of shape (pieces + 1,)
        Where each piece starts in the corpus's tokens.
    witnesses : int32 array of shape (pieces,)
        Numbered in order of time, so dealing them in turn spreads each fold over all of it.
    texts : int32 array of shape (pieces,)
        The same without the links that were guessed: the groups, the ids, or else the pieces.
    periods : int32 array of shape (pieces,)
        -1 if that is too small to judge.
    strata : int32 array of shape (pieces,)
    n_texts : int
        The documents, ids, groups or shuffled sentences in the periods that are judged, before any were cut or linked.
    controls : int32 array of shape (pieces,), optional
        Each piece's side, 0 or 1, in a negative control that measures the dependence which is left.
    are_independent : bool
        Whether the witnesses are taken to be independent where there is no such control.
    are_given : bool
        Whether the user named them.
    by_sentence : bool
        Whether each sentence is a witness whatever its piece, as an n-gram is.
    links : int32 array, optional
        What was found out from the text: see `link_parts`.
    """

    starts: NDArray[np.int64]
    witnesses: Labels
    texts: Labels
    periods: Labels
    strata: Labels
    n_texts: int
    controls: Labels | None = None
    are_independent: bool = False
    are_given: bool = False
    by_sentence: bool = False
    links: Labels | None = None

    @property
    def n_witnesses(self) -> int:
        """How many witnesses the periods that are judged have."""
        return self.n_texts if self.by_sentence else _n_distinct(self.witnesses[self.periods >= 0])

    @cached_property
    def n_folds(self) -> int:
        """Where each fold must hold several witnesses anyway, half as many find as much."""
        return FOLDS // 2 if self.n_witnesses > 2 * FOLDS else FOLDS

    def extras(self, n_periods: int) -> Mapping[str, np.ndarray]:
        """What a model keeps: the numbers for its summary, and the links, which `design_of` need not find again."""
        periods, labels = self.periods + 1, {WITNESSES_BY_PERIOD: self.witnesses, TEXTS_BY_PERIOD: self.texts}
        extras = {
            name: np.bincount(periods[grouped(periods, own)[0]], minlength=n_periods + 1)[1:]
            for name, own in labels.items()
            if not self.by_sentence
        }
        return extras if self.links is None else extras | {_LINKS: self.links}

    def pieces_of(self, uses: Uses) -> Places:
        """The piece that each use lies in."""
        return self.starts.searchsorted(uses.positions, side="right") - 1

    def witnesses_of(self, uses: Uses, pieces: Places | None = None) -> NDArray[np.int64]:
        """The witness of each use. Modulo `n_folds` it is the use's fold."""
        if self.by_sentence:
            return uses.sentences
        return self.witnesses[self.pieces_of(uses) if pieces is None else pieces].astype(np.int64)


def design_of(model: Parts, corpus: Corpus) -> Design:
    """The design of ``corpus`` by the model's ``groups`` and ``control``; at once if the model was trained on it."""
    links = model.extras.get(_LINKS) if np.array_equal(model.period_tokens, corpus.period_tokens) else None
    return find_design(corpus, model.parameters.get("groups"), model.parameters.get("control"), links=links)


def find_design(
    corpus: Corpus,
    groups: str | None = None,
    control: str | None = None,
    runner: Runner | None = None,
    links: Labels | None = None,
) -> Design:
    """Divide a corpus into witnesses: the ``groups`` that a column names, or else those that its style shows.

    Documents that share an id and have no group are one witness. ``control`` names the column of the strata.
    ``links`` are those of an earlier call on the same corpus.
    """
    starts, documents = corpus.sentence_starts[corpus.document_starts], np.arange(corpus.period_starts[-1])
    judged = np.where(judged_periods(corpus.period_tokens), np.arange(len(corpus.periods)), -1)
    periods = np.repeat(judged, np.diff(corpus.period_starts)).astype(np.int32)
    strata = np.zeros(len(periods), np.int32) if control is None else _column(corpus, "control", control) + 1
    texts, n_sentences = texts_of(corpus, groups), len(corpus.sentence_starts) - 1
    n_texts, eras = _n_distinct(texts[periods >= 0]), eras_of(corpus.period_tokens, _MOST_ERAS)
    if corpus.has_documents and groups is not None:
        return Design(starts, texts, texts, periods, strata, n_texts, are_independent=True, are_given=True)
    if corpus.has_documents:
        shares_id = np.bincount(texts)[texts] > 1
        starts, documents = _cut(corpus, periods, shares_id)
        texts = _in_order_of_appearance(np.where(shares_id, texts, -1)[documents])
        periods, strata = periods[documents], strata[documents]
    controls = _controls(corpus, documents, periods, eras, np.diff(starts))
    if not corpus.has_documents:
        return Design(starts, texts, texts, periods, strata, n_sentences, controls, True, by_sentence=True)
    if max(n_sentences / _ONE_SENTENCE[0], starts[-1] / _ONE_SENTENCE[1]) < texts.max() + 1:
        return Design(starts, texts, texts, periods, strata, _n_distinct(texts[periods >= 0]), controls, True)
    parts, part_starts = divide(texts, np.where(periods >= 0, eras[periods], -1))
    if links is None or links.shape != (part_starts[-1],) or not ((links >= 0) & (links < len(links))).all():
        links = link_parts(corpus, starts, parts, part_starts, runner or Runner())
    witnesses = _in_order_of_appearance(np.where(parts >= 0, links[parts], -1))
    return Design(starts, witnesses, texts, periods, strata, n_texts, controls, links=links)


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


def _controls(corpus: Corpus, documents: Places, periods: Labels, eras: Labels, tokens: np.ndarray) -> Labels | None:
    """Return each piece's side in a negative control, if there is one: alternate eras, if they are enough.

    If not, the middle half of each period is set against its ends, by the documents' own dates.
    """
    is_judged = periods >= 0
    if eras[-1] < _ERAS_TO_ALTERNATE - 1 and corpus.has_documents:
        days = corpus.document_days[documents, 0]
        members, dates = grouped(periods + 1, days - days.min())
        own, sizes = periods[members] + 1, np.bincount(dates, tokens)
        totals = np.bincount(own, sizes)
        places = (np.cumsum(sizes) - sizes / 2 - (np.cumsum(totals) - totals)[own]) / totals[own]
        sides = np.where(np.bincount(own)[own] > 2, np.abs(places - 0.5) < 0.25, ranks_within(own))[dates]
        shares = np.bincount(periods + 1, tokens * sides)[periods + 1] / totals[periods + 1]
        if (np.abs(shares - 0.5)[is_judged] < 0.4).all():
            return sides.astype(np.int32)
    return eras[periods] % 2 if eras[-1] > 1 else None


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


def _cut(corpus: Corpus, periods: Labels, stays_whole: NDArray[np.bool_]) -> tuple[NDArray[np.int64], Places]:
    """Cut files of shuffled sentences into those, or else the longest documents of each period that has too few into
    stretches. Return the pieces' starts, and their documents."""
    starts, n_sentences = corpus.sentence_starts[corpus.document_starts], np.diff(corpus.document_starts)
    if are_shuffled(corpus, ~stays_whole):
        documents = np.repeat(np.arange(len(periods)), np.where(stays_whole, 1, n_sentences))
        sentences = corpus.document_starts[documents] + ranks_within(documents)
        return np.append(corpus.sentence_starts[sentences], starts[-1]), documents
    lengths, n_pieces = np.diff(starts) * ~stays_whole, np.ones(len(periods), np.int64)
    judged, firsts, sizes = np.unique(periods, return_index=True, return_counts=True)
    wanted = math.ceil(ENOUGH_PIECES / np.count_nonzero(judged >= 0))
    for period, first, size in zip(judged.tolist(), firsts.tolist(), sizes.tolist(), strict=True):
        own = slice(first, first + size)
        for _ in range(wanted - size if period >= 0 else 0):
            longest = first + np.argmax(lengths[own] / (n_pieces[own] + 1))
            n_pieces[longest] += lengths[longest] >= (n_pieces[longest] + 1) * SHORTEST_STRETCH
    documents = np.repeat(np.arange(len(periods)), n_pieces)
    firsts = starts[documents] + lengths[documents] * ranks_within(documents) // n_pieces[documents]
    return np.append(firsts, starts[-1]), documents
