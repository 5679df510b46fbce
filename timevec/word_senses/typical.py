"""Chooses the uses to quote for a sense, or for one side of a change."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from timevec.contexts import ContextEncoder
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses, draw
from timevec.corpus.quoting import quote
from timevec.stats.cells import Floats
from timevec.support.text import table_cell
from timevec.support.threads import one_blas_thread
from timevec.vectors import cosine
from timevec.word_senses.features import UseFeatures
from timevec.word_senses.samples import set_phrases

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

    @classmethod
    def drawn(cls, uses: Uses, features: UseFeatures) -> Self:
        """Draw as many of the ``uses`` as are needed to tell what is typical."""
        numbers, chances = draw(uses.copies, USES_TO_CHOOSE_FROM)
        return cls(uses[numbers], features(uses[numbers]), uses.copies[numbers] / chances)


class Chosen(NamedTuple):
    """Some typical uses of one side, and the share of the side's uses that are in the set phrase of each."""

    uses: Uses
    shares: list[float]


@one_blas_thread()
def choose(space: ContextEncoder, sides: list[Side], topn: int) -> list[Chosen]:
    """Return the ``topn`` typical uses of each side."""
    centres = np.stack([cosine.unit(side.weights.astype(np.float32) @ side.vectors) for side in sides])
    rivals = cosine.unit(centres.sum(axis=0) - centres)
    return [_choose(space, *own, topn) for own in zip(sides, centres, rivals, strict=True)]


def as_table(corpus: Corpus, chosen: list[Chosen], names: pd.Index, periods: pd.Index) -> pd.DataFrame:
    """Return the sentences of each side, by name and rank. ``periods`` labels the corpus's periods."""
    rows = []
    for name, (uses, shares) in zip(names, chosen, strict=True):
        for place, share in enumerate(shares):
            use = uses[[place]]
            source = map(table_cell, (corpus.document_time(use.documents[0]), corpus.document_id(use.documents[0])))
            window = _EXCERPT_RADIUS if _lengths(use)[0] > _LONGEST_QUOTATION else _LONGEST_QUOTATION
            rows.append((name, place + 1, periods[use.periods[0]], *source, quote(use, window)[0].sentence, share))
    table = pd.DataFrame(rows, columns=[names.name, "rank", "period", "time", "document", "sentence", "share"])
    return table.set_index([names.name, "rank"])


def _choose(space: ContextEncoder, side: Side, own: Floats, rival: Floats, topn: int) -> Chosen:
    """Choose uses that are like their ``own`` centre and unlike the ``rival``, one for each sentence.

    A set phrase gets its share of the places.
    """
    uses, vectors, weights = side
    if not len(uses):
        return Chosen(uses, [])
    vectors = cosine.unit(vectors)
    contrast = vectors @ (own - rival)
    scores = vectors @ own + _CONTRAST * contrast
    phrases, sizes = set_phrases(space, uses, weights)
    phrase, shares = phrases[np.arange(len(uses)), sizes.argmax(axis=1)], sizes.max(axis=1)
    lengths = _lengths(uses)
    awkward = (lengths < _READABLE_TOKENS[0]) | (lengths > _READABLE_TOKENS[1])
    (repeats, spent, is_copy), wording = np.zeros((3, len(uses)), bool), phrases[:, 0]
    places = np.where(shares >= _LEADING_SHARE, np.maximum(shares * topn, 0.5), 0)
    chosen: list[int] = []
    while len(chosen) < topn and not spent.all():
        owed = np.where((places >= 0.5) & ~is_copy, places, 0)
        best = int(np.lexsort((-scores, awkward, repeats | (places < 0), contrast <= 0, is_copy, -owed, spent))[0])
        chosen.append(best)
        is_copy |= wording == wording[best]
        places -= (phrases == phrase[best]).any(axis=1)
        repeats |= (uses.documents == uses.documents[best]) | (vectors @ vectors[best] > _SAME_WORDING)
        spent |= uses.sentences == uses.sentences[best]
    return Chosen(uses[chosen], shares[chosen].tolist())


def _lengths(uses: Uses) -> np.ndarray:
    return uses.corpus.sentence_starts[uses.sentences + 1] - uses.corpus.sentence_starts[uses.sentences]
