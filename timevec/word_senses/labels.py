"""Names a sense by the words that keep it company."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from timevec.contexts import ContextEncoder
from timevec.corpus.finding import Uses
from timevec.corpus.tokenize.tokenizer import NUMBER, URL

_WORDS_A_LABEL = 6


def telling_words(vocabulary: Sequence[str], space: ContextEncoder, uses: Uses, memberships: np.ndarray) -> list[str]:
    """Return, for each sense, the words that are near it more often than near the others and than in the corpus."""
    rows, weights = space.neighbors(uses)
    # One document that harps on a word must not name a sense.
    sources = uses.documents if uses.corpus.sentence_counts is None else uses.sentences
    documents = np.unique(sources, return_inverse=True)[1]
    weights /= np.sqrt(np.bincount(documents)[documents, None])
    words, places = np.unique(rows[rows >= 0], return_inverse=True)
    near = np.stack([np.bincount(places, (weights * own[:, None])[rows >= 0], len(words)) for own in memberships.T])
    usual = space.shares * space.weights
    usual = usual[words] / usual.sum()
    one_use = weights.max(initial=0) / 4
    labels = []
    for own in near:
        others = near.sum(axis=0) - own
        expected = own.sum() * np.maximum(others / max(others.sum(), 1e-12), usual)
        scores = space.weights[words] * own * np.log((own + one_use) / (expected + one_use))
        best = (vocabulary[row] for row in words[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]])
        names = (name for name in best if name not in (NUMBER, URL) and any(map(str.isalnum, name)))
        labels.append(", ".join(islice(names, _WORDS_A_LABEL)))
    return labels
