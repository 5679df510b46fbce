"""`collocates`: the words that stand near a query in each period."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from timevec.changes.groups import check_corpus
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.corpus.queries import Query, look_up, named
from timevec.support import checks

_WIDEST = 100
_PAIRS_AT_ONCE = 2**22
_FEWEST_PAIRS, _LEAST_FACTOR = 5, 1.5  # for a collocate to rise or fall: its count, and the change in its share
_ENOUGH = 3  # times; a rare word that is counted less often may score high by chance
_TOP_LOG_DICE = 14  # for two words that are only ever used together


class Pairs(NamedTuple):
    """A row for each collocate in each period, both by number."""

    periods: np.ndarray
    tokens: np.ndarray
    counts: np.ndarray
    log_dice: np.ndarray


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
    DataFrame by period and collocate, strongest first in each period, but with those counted once or twice last
        ``count``: how often it stands in a window. ``log_dice``: 14 + log2(2 * count / (the query's uses + the
        collocate's)), all in that period. It does not depend on the period's size; one point more is twice as often.
    """
    check_corpus(None, corpus)
    window = checks.whole_number("window", window, 1, _WIDEST)
    min_count = checks.whole_number("min_count", min_count, 0)
    checks.one_of("side", side, ["left", "right", None])
    ((name, members),) = named([query]).items()
    (uses,) = look_up(corpus, [members])
    before, after = range(-window, 0), range(uses.length, uses.length + window)
    pairs = pairs_of(corpus, uses, {"left": [*before], "right": [*after], None: [*before, *after]}[side])
    periods, tokens, counts, log_dice = (each[pairs.counts >= min_count] for each in pairs)
    order, (known, codes) = np.lexsort((-log_dice, counts < _ENOUGH, periods)), np.unique(tokens, return_inverse=True)
    words = pd.Index([corpus.words[token] for token in known.tolist()], dtype=str)
    levels = [pd.Index(corpus.periods, tupleize_cols=False), words]
    index = pd.MultiIndex(levels, [periods[order], codes[order]], names=["period", "collocate"])
    table = pd.DataFrame({"count": counts[order], "log_dice": log_dice[order]}, index)
    table.attrs = {"timeline": corpus.timeline.to_json(), "query": name}
    return table


def pairs_of(corpus: Corpus, uses: Uses, offsets: list[int]) -> Pairs:
    """Count the words at ``offsets`` from the ``uses``."""
    pairs, step = csr_array(corpus.counts.shape, dtype=np.int64), _PAIRS_AT_ONCE // len(offsets)
    for own in (uses[start : start + step] for start in range(0, len(uses), step)):
        rows, columns = np.nonzero((tokens := own.tokens_at(offsets)) >= 0)
        pairs += csr_array((own.copies[rows], (own.periods[rows], tokens[rows, columns])), pairs.shape)
    pairs.sort_indices()  # a sum's may be in any order, and the totals below are matched by position
    cells, n_uses = pairs.tocoo(), np.bincount(uses.periods, uses.copies, len(corpus.periods))
    # Indexing the counts would scan a whole row for each cell.
    totals = n_uses[cells.row] + (corpus.counts * (pairs > 0)).sorted_indices().data
    return Pairs(cells.row, cells.col, cells.data, _TOP_LOG_DICE + np.log2(2 * cells.data / totals))


def falling_and_rising(pairs: Pairs, is_late: np.ndarray, topn: int) -> list[np.ndarray]:
    """Return the collocates whose mean Dice coefficient falls most into the late periods, and those whose rises most.

    Each is a row: its token, its early count and its late one. Its share of the pairs has moved the same way.
    """
    tokens, codes = np.unique(pairs.tokens, return_inverse=True)
    cells, sizes = 2 * codes + is_late[pairs.periods], np.bincount(pairs.periods, pairs.counts)
    counts, strengths = (
        np.bincount(cells, weights, 2 * len(tokens)).reshape(-1, 2)
        for weights in (pairs.counts, np.exp2(pairs.log_dice) * sizes[pairs.periods])
    )
    if not (totals := counts.sum(axis=0)).all():
        return [np.zeros((0, 3), int)] * 2
    shares, strengths = counts / totals, strengths / totals
    is_clear = (counts >= _FEWEST_PAIRS) & (shares >= _LEAST_FACTOR * shares[:, ::-1])
    rows = np.column_stack([tokens, counts.astype(np.int64)])
    leads = (strengths - strengths[:, ::-1]) * is_clear
    return [rows[np.argsort(-lead, kind="stable")[: min(topn, (lead > 0).sum())]] for lead in leads.T]
