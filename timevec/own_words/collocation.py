"""`collocates`: the words that stand near a query in each period."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from timevec.corpus import Corpus
from timevec.corpus.queries import Query, look_up, named
from timevec.support import checks

_WIDEST = 100
_TOP_LOG_DICE = 14  # for two words that are only ever used together


def collocates(
    corpus: Corpus, query: Query, window: int = 5, side: Literal["left", "right"] | None = None, *, min_count: int = 1
) -> pd.DataFrame:
    """Count the words near a query in each period, and say how strongly each is tied to it. No model is needed.

    Parameters
    ----------
    corpus : Corpus
    query : str or list of str
        A word, a phrase, a pattern such as "reali*", or a list of these that counts as one word.
    window : int
        How many words on each side are near. The window ends with the sentence.
    side : {"left", "right"}, optional
        Count only the words before the query, or only those after it.
    min_count : int
        List a collocate only in the periods in which it is counted this often.

    Returns
    -------
    DataFrame by period and collocate, strongest first in each period
        ``count``: how often it stands in a window. ``log_dice``: 14 + log2(2 * count / (the query's uses + the
        collocate's)), all in that period. It does not depend on the period's size; one point more is twice as often.
    """
    if not isinstance(corpus, Corpus):
        raise TypeError(f"corpus must be a timevec Corpus, got {type(corpus).__name__}")
    window, min_count = (
        checks.whole_number("window", window, 1, _WIDEST),
        checks.whole_number("min_count", min_count, 0),
    )
    checks.one_of("side", side, ["left", "right", None])
    ((name, members),) = named([query]).items()
    (uses,) = look_up(corpus, [members])
    before, after = range(-window, 0), range(uses.length, uses.length + window)
    pairs, copies = csr_array(corpus.counts.shape, dtype=np.int64), uses.copies
    for offset in {"left": before, "right": after, None: [*before, *after]}[side]:
        is_word = (tokens := uses.tokens_at([offset])[:, 0]) >= 0
        pairs += csr_array((copies[is_word], (uses.periods[is_word], tokens[is_word])), pairs.shape)
    cells = pairs.tocoo()
    periods, tokens, counts = (each[cells.data >= min_count] for each in (cells.row, cells.col, cells.data))
    n_uses = np.bincount(uses.periods, copies, len(corpus.periods))
    totals = n_uses[periods] + (corpus.counts[periods, tokens] if len(counts) else 0)
    log_dice = _TOP_LOG_DICE + np.log2(2 * counts / totals)
    order, (known, codes) = np.lexsort((-log_dice, periods)), np.unique(tokens, return_inverse=True)
    levels = [
        pd.Index(corpus.periods, tupleize_cols=False),
        pd.Index([corpus.words[at] for at in known.tolist()], dtype=str),
    ]
    index = pd.MultiIndex(levels, [periods[order], codes[order]], names=["period", "collocate"])
    table = pd.DataFrame({"count": counts[order], "log_dice": log_dice[order]}, index)
    table.attrs = {"timeline": corpus.timeline.to_json(), "query": name}
    return table
