"""How much each use of a word counts, and for whom."""

from typing import NamedTuple

import numpy as np

from timevec.contexts import _uses
from timevec.contexts.design import Design
from timevec.corpus.finding import Positions, Uses
from timevec.stats.cells import CellSums, Floats, Labels, Places, grouped

REACH = 8  # neighbours on each side
_COPY_REACH = 5  # of those, the ones that tell a copy
_DOCUMENT_CORRELATION = 0.3  # of two uses in one document: no document outweighs about three uses
_WITNESS_CORRELATION = 0.2  # the same for one witness
_ALONE = 1e-3  # the weight of a use that is all of its sentence, and so has no context
_MIDDLE_OF_TRIGRAM = 0.01  # its weight; at 1, a third of the words are found in two periods where nothing changed


class WeighedUses(NamedTuple):
    """The uses of some words in the periods that can be judged, word after word and in order of period."""

    uses: Uses
    owners: Places  # each use's word, counted from zero
    starts: Positions  # (words + 1,)
    weights: Floats
    pieces: Places  # of the design
    folds: Labels  # a copy is in the fold of its original
    windows: Labels  # (uses, 2 * REACH): the tokens around each, and -1 outside its sentence

    def cells(self, vectors: Floats, design: Design) -> tuple[CellSums, Places]:
        """Pool the uses' ``vectors``. Also return the cell of each use."""
        periods, strata = design.periods[self.pieces], design.strata[self.pieces]
        controls = 0 * strata if design.controls is None else design.controls[self.pieces]
        return CellSums.of(vectors, self.weights, self.owners, periods, self.folds, strata, controls)


def windows_of(uses: Uses, reach: int = REACH) -> Labels:
    """Return the ``reach`` tokens on each side of each use, in reading order, with -1 outside its sentence."""
    if uses.further is not None:
        return uses.tokens_at(np.r_[-reach:0, uses.length : uses.length + reach])
    positions, sentences = (np.ascontiguousarray(array, np.int64) for array in (uses.positions, uses.sentences))
    return _uses.read_windows(uses.corpus.tokens, uses.corpus.sentence_starts, positions, sentences, uses.length, reach)


def weigh_uses(uses: Uses, owners: Places, n_words: int, design: Design) -> WeighedUses:
    """Weigh the ``uses`` of some words, whose ``owners`` rise, by how much they add to each other.

    Uses in nearly the same words, as in reprints, templates and overlapping n-grams, count once together and for the
    witness of the first. Further uses in one document, and by one witness, count for less and less.
    """
    pieces = design.pieces_of(uses)
    if not (is_judged := design.periods[pieces] >= 0).all():
        uses, owners, pieces = uses[is_judged], owners[is_judged], pieces[is_judged]
    starts, windows = owners.searchsorted(np.arange(n_words + 1)), windows_of(uses)
    originals = _uses.first_copies(windows[:, REACH - _COPY_REACH : REACH + _COPY_REACH].copy(), starts)
    witnesses, weights = design.witnesses_of(uses, pieces)[originals], 1 / np.bincount(originals)[originals]
    if not design.by_sentence:
        for keys, correlation in (pieces[originals], _DOCUMENT_CORRELATION), (witnesses, _WITNESS_CORRELATION):
            groups = grouped(owners, keys)[1]
            weights /= 1 + correlation * (np.bincount(groups, weights)[groups] - 1)  # Kish's design effect
    elif (windows[:, [REACH - 3, REACH + 2]] < 0).all():
        # Trigrams overlap too little to be known as copies, but "b word c" only repeats "a b word" and "word c d".
        weights[(windows[:, [REACH - 1, REACH]] >= 0).all(axis=1)] *= _MIDDLE_OF_TRIGRAM
    weights[(windows[:, REACH - 1] < 0) & (windows[:, REACH] < 0)] *= _ALONE
    folds = (witnesses % design.n_folds).astype(np.int32)
    return WeighedUses(uses, owners, starts, weights.astype(np.float32), pieces, folds, windows)
