"""Chooses the uses to quote for a sense, or for one side of a change."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from timevec.contexts import ContextEncoder
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.corpus.quoting import quote
from timevec.stats.cells import Floats
from timevec.support.text import table_cell
from timevec.support.threads import one_blas_thread
from timevec.vectors import cosine
from timevec.word_senses.samples import set_phrases, wordings

USES_TO_CHOOSE_FROM = 1000
"""For each side; more would not change what is typical."""

_READABLE_TOKENS = (7, 45)
_LONGEST_QUOTATION = 300  # tokens; a longer sentence is a whole text that was never split
_EXCERPT_RADIUS = 20
_SAME_WORDING = 0.95
_CONTRAST = 3  # how much more it counts to be unlike the other uses than to be like one's own
_LEADING_SHARE = 0.25  # a set phrase that has this much of the uses is shown, however dull


class Side(NamedTuple):
    """The uses of one sense, or of one side of a change, with their vectors and how many each stands for."""

    uses: Uses
    vectors: Floats
    weights: np.ndarray


@one_blas_thread()
def examples_of(
    corpus: Corpus, space: ContextEncoder, sides: list[Side], names: pd.Index, periods: pd.Index, topn: int
) -> pd.DataFrame:
    """Return the ``topn`` typical sentences of each side, by name and rank. ``periods`` labels the corpus's periods.

    ``attrs["positions"]`` has the place of each row's use in ``corpus.tokens``.
    """
    centres = np.stack([cosine.unit(side.weights.astype(np.float32) @ side.vectors) for side in sides])
    rows, positions = [], []
    for name, side, own in zip(names, sides, centres, strict=True):
        chosen = _choose(space, side, own, cosine.unit(centres.sum(axis=0) - own), topn) if len(side.uses) else []
        for rank, (place, share) in enumerate(chosen, 1):
            use = side.uses[[place]]
            positions.append(int(use.positions[0]))
            source = map(table_cell, (corpus.document_time(use.documents[0]), corpus.document_id(use.documents[0])))
            window = _EXCERPT_RADIUS if _lengths(use)[0] > _LONGEST_QUOTATION else _LONGEST_QUOTATION
            rows.append((name, rank, periods[use.periods[0]], *source, quote(use, window)[0].sentence, share))
    table = pd.DataFrame(rows, columns=[names.name, "rank", "period", "time", "document", "sentence", "share"])
    table.attrs["positions"] = positions
    return table.set_index([names.name, "rank"])


def _choose(space: ContextEncoder, side: Side, own: Floats, rival: Floats, topn: int) -> list[tuple[int, float]]:
    """Choose uses that are like their ``own`` centre and unlike the ``rival``, one for each sentence.

    A set phrase gets its share of the places. Return their positions, and the share of the uses with the same phrase.
    """
    uses, vectors, weights = side
    vectors = cosine.unit(vectors)
    contrast = vectors @ (own - rival)
    scores = vectors @ own + _CONTRAST * contrast
    phrases, sizes = set_phrases(space, uses, weights)
    phrase, shares = phrases[np.arange(len(uses)), sizes.argmax(axis=1)], sizes.max(axis=1)
    lengths = _lengths(uses)
    awkward = (lengths < _READABLE_TOKENS[0]) | (lengths > _READABLE_TOKENS[1])
    repeats, spent, wording = np.zeros(len(uses), bool), np.zeros(len(uses), bool), wordings(uses)
    places = np.where(shares >= _LEADING_SHARE, np.maximum(shares * topn, 0.5), 0)
    chosen: list[int] = []
    while len(chosen) < topn and not spent.all():
        is_copy = np.isin(wording, wording[chosen])
        owed = np.where((places >= 0.5) & ~is_copy, places, 0)
        best = int(np.lexsort((-scores, awkward, repeats | (places < 0), contrast <= 0, is_copy, -owed, spent))[0])
        chosen.append(best)
        places -= (phrases == phrase[best]).any(axis=1)
        repeats |= (uses.documents == uses.documents[best]) | (vectors @ vectors[best] > _SAME_WORDING)
        spent |= uses.sentences == uses.sentences[best]
    return [(place, float(shares[place])) for place in chosen]


def _lengths(uses: Uses) -> np.ndarray:
    return uses.corpus.sentence_starts[uses.sentences + 1] - uses.corpus.sentence_starts[uses.sentences]
