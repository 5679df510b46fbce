"""A word's evidence: the mean of the words around each of its uses, and how much each use counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from timevec.corpus import Corpus
from timevec.detect import _evidence, _weighing, tuning
from timevec.detect.counting import count_words
from timevec.detect.witnesses import Labels, Witnesses, eras_of
from timevec.support.tasks import Cluster
from timevec.training import Embedding
from timevec.training.blocks import Floats, padded_matrix
from timevec.uses import Uses, UseSample
from timevec.uses.space import half_whitened, padded
from timevec.vectors import cosine

Kinds = NDArray[np.int64]

_MOST_RATED_STRATA = 256  # more share their rates, which bounds the memory
_MOST_BLOCKS = 2**16  # of text, in an index of the pieces, which then stays in the cache
_INDEXES: WeakKeyDictionary[Witnesses, tuple[Labels, int, int]] = WeakKeyDictionary()


class Evidence(NamedTuple):
    """The uses of some words, word after word and in corpus order."""

    starts: NDArray[np.int64]  # (words + 1,): where each word's uses start
    vectors: Floats  # (uses, a little more than vector_size)
    weights: Floats  # (uses,): above zero
    pieces: NDArray[np.intp]  # (uses,): positions in the `Witnesses`
    folds: Labels  # (uses,)
    n_uses: NDArray[np.int64] | None = None  # if uses are pooled: how many each row is the weighted mean of

    @property
    def owners(self) -> NDArray[np.intp]:
        """Each use's word, counted from zero."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def sums(self, labels: np.ndarray, n_labels: int) -> tuple[Floats, Floats]:
        """The weighted sum of the vectors with each label, and its weight."""
        weights = csr_array((self.weights, (labels, np.arange(len(labels)))), (n_labels, len(labels)))
        return weights @ self.vectors, weights.sum(axis=1)

    def centred(self, strata: Labels) -> Self:
        """The same uses, each taken from its word's mean in its stratum."""
        keys, places = np.unique(self.owners * (strata.max(initial=0) + 1) + strata, return_inverse=True)
        sums, weights = self.sums(places, len(keys))
        return self._replace(vectors=self.vectors - (sums / weights[:, None])[places])


@dataclass(frozen=True, eq=False)
class Neighbors:
    """What each word stands for, and how much it weighs, as the neighbour of a use.

    It weighs less the further off and the commoner it is, and the better the base predicts it: a set phrase then
    counts for little beside the word's other uses, as it does in the gradient of skip-gram.

    Attributes
    ----------
    rows : int32 array of shape (len(corpus.words),)
        The row of each of the corpus's words, or -1.
    directions : float32 array of shape (words, vector_size), padded
    base : Embedding, padded
    rates : float32 array of shape (words, FOLDS + eras)
        Weights that undo a word's being commoner or rarer in a fold than elsewhere, and then in an era.
    eras : int32 array of shape (periods,)
    styles : float32 array of shape (eras * FOLDS, vector_size), padded
        What the uses of all words in one fold of one era have in common, which is taken out of each.
    changes : float32 array of shape (words,), optional
        How much each word changed. If they are given, neighbours are held still: the eras' rates are undone too, and a
        word is no neighbour of one that changed much less.
    """

    rows: Labels
    directions: Floats
    base: Embedding
    rates: Floats
    eras: Labels
    styles: Floats
    changes: Floats | None = None

    def __post_init__(self) -> None:
        # The compiled sums read a word's own rows, with no weight, wherever it lacks a neighbour.
        if not len(self.directions) == len(self.base.words) == len(self.base.contexts) == len(self.rates):
            raise ValueError("every word needs a direction, vectors and rates, even one that is nobody's neighbour")

    @classmethod
    def of(
        cls, corpus: Corpus, words: list[str], base: Embedding, witnesses: Witnesses, cluster: Cluster | None = None
    ) -> Self:
        """The neighbours in ``corpus``, given the vectors of ``words``."""
        rows, eras = corpus.rows_in(words), eras_of(corpus.period_tokens, tuning.RATE_ERAS)
        if witnesses.by_sentence:
            by_era = np.zeros((eras[-1] + 1, len(words)), np.float32)
            np.add.at(by_era, eras, corpus.counts_of(words))
            shares = np.maximum(by_era.sum(axis=0), 1) / max(by_era.sum(), 1)
            fold_rates, expected = np.ones((tuning.FOLDS, 1)), np.outer(by_era.sum(axis=1), shares)
        else:
            shares, fold_rates, by_era, expected = _rates(corpus, rows, len(words), witnesses, eras, cluster)
        weights = tuning.FUNCTION_WORD_SHARE / (tuning.FUNCTION_WORD_SHARE + shares)
        rates = np.empty((len(words), tuning.FOLDS + len(by_era)), np.float32)
        np.multiply(fold_rates.T, weights[:, None], out=rates[:, : tuning.FOLDS])
        rates[:, tuning.FOLDS :] = undone(by_era, expected).T
        del fold_rates  # as large as the vectors that follow
        directions = padded(half_whitened(cosine.unit(base.words), weights * shares))
        styles = padded(np.zeros((len(by_era) * tuning.FOLDS, base.words.shape[1])))
        return cls(rows, directions, Embedding(*map(padded, base)), rates, eras, styles)

    @cached_property
    def known_rows(self) -> Labels:
        """``rows`` without the run of -1 at its end: those are most of the corpus's words."""
        return self.rows[: len(self.rows) - np.argmax(self.rows[::-1] >= 0)]

    def cells_of(self, witnesses: Witnesses, pieces: NDArray[np.intp]) -> tuple[Labels, Labels]:
        """The era and the fold of each of ``pieces``. N-grams, which have no style but their era's, are in fold 0."""
        folds = np.zeros(len(pieces), np.int32) if witnesses.by_sentence else _folds(witnesses.labels.take(pieces))
        return self.eras.take(witnesses.periods.take(pieces)), folds


def _rates(
    corpus: Corpus, rows: Labels, n_words: int, witnesses: Witnesses, eras: Labels, cluster: Cluster | None
) -> tuple[np.ndarray, ...]:
    """Each word's share of the text; the weights that undo its rate in each fold; its uses in each era; and the uses
    that the era's folds and strata would lead one to expect."""
    is_judged, piece_eras = witnesses.periods >= 0, eras[witnesses.periods]

    def count(labels: Labels, n_labels: int) -> Floats:
        labels = np.where(is_judged, labels, np.int32(-1))
        return count_words(corpus, witnesses.starts, labels, rows, (n_labels, n_words), cluster)

    def expected_by(labels: Labels, counts: Floats) -> Floats:
        tokens = np.zeros((len(by_era), len(counts)), np.float32)
        np.add.at(tokens, (piece_eras, labels), np.diff(witnesses.starts) * is_judged)
        return tokens / np.maximum(tokens.sum(axis=0), 1) @ counts

    folds, strata = witnesses.labels % tuning.FOLDS, witnesses.strata % _MOST_RATED_STRATA
    by_fold, by_era = count(folds, tuning.FOLDS), count(piece_eras, eras[-1] + 1)
    shares = np.maximum(by_fold.sum(axis=0), 1) / max(by_fold.sum(), 1)
    expected = expected_by(folds, by_fold)
    if strata.any():
        expected /= undone(expected_by(strata, count(strata, strata.max() + 1)), np.outer(by_era.sum(axis=1), shares))
    return shares, undone(by_fold, np.outer(by_fold.sum(axis=1), shares)), by_era, expected


def undone(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The weights that bring ``counts`` back to those ``expected``."""
    return (expected + tuning.RATE_PRIOR) / (counts + tuning.RATE_PRIOR)


class WeighedUses(NamedTuple):
    """The uses of some words in the periods that can be judged, word after word, and how much each counts."""

    uses: Uses
    starts: NDArray[np.int64]  # (words + 1,)
    weights: Floats
    pieces: NDArray[np.intp]
    folds: Labels  # a copy is in the fold of its original
    windows: Labels  # (uses, 2 * REACH): the tokens around each, and -1 outside its sentence


def weigh_uses(sample: UseSample, rows: NDArray[np.intp], witnesses: Witnesses) -> WeighedUses:
    """Weigh the uses of the words in ``rows`` by how much they add to each other.

    Uses in nearly the same words, as in reprints, templates and overlapping n-grams, count once together and for the
    witness of the first. Further uses in one document, and in one witness, count for less and less.
    """
    uses, owners = sample.of(rows)
    pieces = _weighing.pieces_at(uses.positions, witnesses.starts, *_index_of(witnesses))
    if not (is_judged := witnesses.periods.take(pieces) >= 0).all():
        uses, owners, pieces = uses[is_judged], owners[is_judged], pieces[is_judged]
    corpus, starts = uses.corpus, owners.searchsorted(np.arange(len(rows) + 1))
    windows = _weighing.read_windows(
        corpus.tokens, corpus.sentence_starts, uses.positions, uses.sentences, tuning.REACH
    )
    originals = _weighing.first_copies(windows, starts)
    sources, weights = witnesses.of(uses, pieces).take(originals), np.ones(len(pieces), np.float32)
    _weighing.discount(weights, originals, 1)
    if not witnesses.by_sentence:
        for keys, likeness in (pieces.take(originals), tuning.DOCUMENT_LIKENESS), (sources, tuning.WITNESS_LIKENESS):
            _weighing.discount(weights, _weighing.group_by_key(keys, starts)[0], likeness)
    elif (windows[:, [tuning.REACH - 3, tuning.REACH + 2]] < 0).all():
        # Trigrams overlap too little to be known as copies, but "b word c" only repeats "a b word" and "word c d".
        weights[(windows[:, [tuning.REACH - 1, tuning.REACH]] >= 0).all(axis=1)] *= tuning.MIDDLE_OF_TRIGRAM
    return WeighedUses(uses, starts, weights, pieces, _folds(sources), windows)


def _index_of(witnesses: Witnesses) -> tuple[Labels, int, int]:
    """Where the search for a use's piece can start, as `pieces_at` takes it. It is kept while the witnesses are."""
    if witnesses not in _INDEXES:
        n_tokens = int(witnesses.starts[-1])
        shift = (n_tokens // _MOST_BLOCKS).bit_length()
        firsts = witnesses.starts.searchsorted(np.arange((n_tokens >> shift) + 2) << shift, side="right") - 1
        _INDEXES[witnesses] = firsts.astype(np.int32), shift, int(np.diff(firsts).max()) + 1
    return _INDEXES[witnesses]


def _folds(witnesses: np.ndarray) -> Labels:
    # NumPy divides by a constant several times as fast as it takes a remainder.
    return (witnesses - witnesses // tuning.FOLDS * tuning.FOLDS).astype(np.int32, copy=False)


def kinds_of(*labels: Labels) -> Kinds:
    """A number for each piece, which two share only if they agree in all these ``labels``. A label may be -1."""
    return np.ravel_multi_index([each + 1 for each in labels], [each.max() + 2 for each in labels])


def gather_evidence(
    sample: UseSample, rows: NDArray[np.intp], witnesses: Witnesses, neighbors: Neighbors, kinds: Kinds | None = None
) -> Evidence:
    """Return the evidence of the words in ``rows``.

    If the ``kinds`` of the pieces are given, a word's uses of one kind in one fold are pooled, which saves a common
    word most of its vectors. What is then asked of a pool's piece must be true of all pieces of that kind.
    """
    _, starts, weights, pieces, folds, windows = weigh_uses(sample, rows, witnesses)
    eras, own_folds = neighbors.cells_of(witnesses, pieces)
    pools, pool_starts, n_uses = np.arange(len(pieces)), starts, None
    if kinds is not None:
        pools, pool_starts = _weighing.group_by_key(kinds.take(pieces) * tuning.FOLDS + folds, starts)
        members, n_uses = np.empty(pool_starts[-1], np.intp), np.bincount(pools)
        members[pools] = np.arange(len(pools))
        pieces, folds = pieces.take(members), folds.take(members)
    by_distance = 1 / np.arange(1, tuning.REACH + 1, dtype=np.float32)
    vectors = padded_matrix(len(pieces), neighbors.directions.shape[1])
    words = rows.astype(np.int64)
    weights = _evidence.mean_contexts(
        *_evidence.list_neighbors(windows, starts, words, neighbors.known_rows), starts, words, weights, own_folds,
        eras, pools, neighbors, np.append(by_distance[::-1], by_distance), tuning.FOLDS, tuning.SPILL_RATIO, vectors,
    )  # fmt: skip
    return Evidence(pool_starts, vectors, weights, pieces, folds, n_uses)
