"""Temporal analogies: which word plays, at one time, the part that another word played at another."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.vectors import cosine, measured, search
from timevec.vectors._scores import overwrite, weigh_by_use
from timevec.vectors.heydays import heydays_in, with_heydays
from timevec.vectors.lookup import ATTESTED_USES
from timevec.vectors.parts import Parts, period_of, require_attested
from timevec.vectors.tables import table, word_index

_RARITY_COST = 0.06  # of similarity, for each factor of e by which a candidate is rarer than the query
# With succession, that cost is lower, and a candidate gains this for each factor of e by which it has grown. Between
# 0.03 and 0.08 the gain on UN roles is 0.08 to 0.12.
_LOWER_RARITY_COST, _GROWTH_GAIN = 0.04, 0.05


def temporal_analogy(
    model: Parts,
    word: str,
    source: Any,
    target: Any,
    topn: int = 10,
    *,
    min_count: int = ATTESTED_USES,
    succession: bool | None = None,
) -> pd.DataFrame:
    """Return the words that are at the time ``target`` what ``word`` was at the time ``source``.

    Every word attested at ``target`` is a candidate, ``word`` too: often nothing has taken its place. A
    word that plays the same part is used about as much, so a candidate that is rarer at ``target`` than ``word``
    was at ``source`` loses a little. That tells this year's president from the last one. In the default solver's
    models, a word whose use peaks in time is taken as it is used in each period of its heyday, even if it never moves.

    Parameters
    ----------
    succession : bool, optional
        Whether, in so far as ``word`` has fallen out of use, to favour the candidates that have come into use. By
        default it is on for the default solver's models only.

    Returns
    -------
    DataFrame by word, best first
        ``similarity``: the cosine, with those gains and losses.
    """
    topn = checks.whole_number("topn", topn, 1)
    row, period = model.row(word), period_of(model, source)
    require_attested(model, row, period, min_count)
    rows, (scores,) = _scores(model, np.array([row]), np.array([period]), target, min_count, succession)
    rows, scores = search.best_of(rows, scores, topn)
    return table({"similarity": scores.copy()}, word_index(model, rows))


def analogy_scores(
    model: Parts,
    words: Sequence[str],
    sources: Sequence[Any],
    target: Any,
    *,
    min_count: int = ATTESTED_USES,
    succession: bool | None = None,
) -> np.ndarray:
    """Return what `temporal_analogy` ranks by, for many queries into one ``target`` period at once.

    Parameters
    ----------
    words, sources : sequences of equal length
        Each query's word and time.
    target : time
    min_count, succession
        As in `temporal_analogy`.

    Returns
    -------
    float32 array of shape (queries, vocabulary)
        Larger is better; minus infinity for the words that are not attested at ``target``.
    """
    if len(words) != len(sources):
        raise ValueError(f"sources must give one time for each of the {len(words)} words, got {len(sources)}")
    source_periods = np.array([period_of(model, source) for source in sources], dtype=np.intp)
    queries = np.array([model.row(word) for word in words], dtype=np.intp)
    rows, known = _scores(model, queries, source_periods, target, min_count, succession)
    scores = np.full((len(words), len(model.words)), -np.inf, np.float32)
    scores[:, rows] = known
    return scores


def _scores(
    model: Parts, queries: np.ndarray, sources: np.ndarray, target: Any, min_count: int, succession: bool | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of the candidates, and each query's score for each of them."""
    checks.one_of("succession", succession, [None, True, False])
    if succession is None:
        succession = measured.is_measured(model)
    period = period_of(model, target)
    directions = cosine.unit(with_heydays(model, model.word_vectors.each_at(queries, sources), queries, sources))
    rows, scores = search.cosines(model, search.candidates(model, min_count), period, directions)
    famous, their_directions = heydays_in(model, period)
    cost, now = _LOWER_RARITY_COST if succession else _RARITY_COST, model.counts[period]
    for own, direction, row, source in zip(scores, directions, queries.tolist(), sources.tolist(), strict=True):
        if len(famous):
            overwrite(own, rows, their_directions @ direction, famous)
        text_growth = math.log(max(model.period_tokens[period], 1) / max(model.period_tokens[source], 1))
        expected = math.log(model.counts[source, row] + 1) + text_growth
        fall = max(expected - math.log(now[row] + 1), 0)
        gain = _GROWTH_GAIN * math.tanh(fall) if succession else 0
        weigh_by_use(own, rows, model.counts[source], now, expected, cost, text_growth, gain)
    return rows, scores
