"""The neighbours that tell one side's uses of a word from the other's."""

import numpy as np
from scipy.sparse import csr_array

from timevec.changes.engine import Engine
from timevec.contexts.weighing import REACH, WeighedUses

_SHOWN = 5
_NEAR = 5  # words on each side
_LEAST_WEIGHT = 1.3  # of the uses that have it, so that one document can hardly supply it
_LEAST_RATIO = 2  # to its share of the other side's uses
_FUNCTION_SHARE = 1e-3  # of the tokens. A commoner neighbour, unless the vocabulary is tiny, is a function word ...
_GRAMMAR_SHIFT = 0.5  # ... and is shown only if it gains this share of the uses


def telling_contexts(weighed: WeighedUses, is_second: np.ndarray, engine: Engine) -> np.ndarray:
    """Return each word's most telling neighbours on each side, as text: (2, words).

    The spellings of a neighbour count as one word, which each side shows in the spelling that it uses most.
    """
    n_words = len(weighed.starts) - 1
    corpus, encoder, standards = engine.corpus, engine.encoder, engine.variants.standards
    spelt = weighed.windows[:, REACH - _NEAR : REACH + _NEAR]
    owners, windows, own = weighed.owners, standards[spelt], standards[corpus.tokens[weighed.uses.positions]]
    totals = np.bincount(2 * owners + is_second, weighed.weights, 2 * n_words).reshape(-1, 2)
    is_neighbor = (spelt >= 0) & (windows != own[:, None])
    starts = np.append(0, np.cumsum(is_neighbor.sum(axis=1)))
    near = csr_array((np.ones(starts[-1], np.complex64), windows[is_neighbor], starts), (len(own), len(corpus.words)))
    # With one side as the real part and the other as the imaginary, one product sums both for the same pairs.
    by_side = (weighed.weights * np.where(is_second, 1j, 1)).astype(np.complex64)
    pairs = (csr_array((by_side, np.arange(len(own)), weighed.starts), (n_words, len(own))) @ near).tocoo()
    found = np.full((2, n_words), "", object)
    for side, (ours, theirs) in enumerate([(pairs.data.real, pairs.data.imag), (pairs.data.imag, pairs.data.real)]):
        common = np.flatnonzero(ours >= _LEAST_WEIGHT)
        words, tokens = pairs.row[common], pairs.col[common]
        here, there = ours[common] / totals[words, side], theirs[common] / totals[words, 1 - side]
        rows = encoder.rows[tokens]
        importance = np.where(rows >= 0, encoder.weights[rows], 1)
        merit = (here - there) / np.sqrt(here + there) * importance
        is_content = (rows < 0) | (encoder.shares[rows] < max(_FUNCTION_SHARE, 10 / len(encoder.shares)))
        kept = np.flatnonzero((here >= _LEAST_RATIO * there) & (is_content | (here - there >= _GRAMMAR_SHIFT)))
        kept = kept[np.lexsort((tokens[kept], -merit[kept], words[kept]))]
        bounds, tokens = words[kept].searchsorted(np.arange(n_words + 1)), tokens[kept]
        tokens = engine.variants.usual_spellings(spelt[is_second == side])[tokens]
        for word in np.flatnonzero(np.diff(bounds)).tolist():
            best = tokens[bounds[word] : bounds[word + 1]][:_SHOWN]
            found[side, word] = " ".join(corpus.words[token] for token in best.tolist())
    return found
