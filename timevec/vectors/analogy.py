"""Temporal analogies: which word plays, at one time, the part that another word played at another."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.vectors import cosine, search
from timevec.vectors.parts import ATTESTED_USES, Parts, require_attested, word_index
from timevec.vectors.verdicts import noting_stillness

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
    succession: bool = True,
) -> pd.DataFrame:
    """Return the words that are at the time ``target`` what ``word`` was at the time ``source``.

    Every word attested at ``target`` is a candidate, ``word`` too: often nothing has taken its place. A
    word that plays the same part is used about as much, so a candidate that is rarer at ``target`` than ``word``
    was at ``source`` loses a little. That tells this year's president from the last one. In default models of
    format 2, a word whose use peaks in time is taken as it is used in each period of its heyday, even if held still.

    Parameters
    ----------
    succession : bool
        Whether, in so far as ``word`` has fallen out of use, to favour the candidates that have come into use.

    Returns
    -------
    DataFrame by word, best first
        ``similarity``: the cosine, with those gains and losses. A word that is held still tends to answer for itself,
        so if it is among the answers, ``attrs["held_still"]`` has its verdict.
    """
    topn = checks.whole_number("topn", topn, 1)
    require_attested(model, row := model.row(word), model.timeline.index(source), min_count)
    (scores,) = analogy_scores(model, [word], [source], target, min_count=min_count, succession=succession)
    rows = np.flatnonzero(scores > -np.inf)
    top = rows[cosine.largest(scores[rows], topn)]
    answers = pd.DataFrame({"similarity": scores[top].astype(float)}, word_index(model, top))
    return noting_stillness(answers, model, top[top == row])


def analogy_scores(
    model: Parts,
    words: Sequence[str],
    sources: Sequence[Any],
    target: Any,
    *,
    min_count: int = ATTESTED_USES,
    succession: bool = True,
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
    queries = [(model.row(word), model.timeline.index(source)) for word, source in zip(words, sources, strict=True)]
    checks.one_of("succession", succession, [True, False])
    min_count, target = checks.whole_number("min_count", min_count, 0), model.timeline.index(target)
    directions = np.array([_direction(model, *query) for query in queries], np.float32).reshape(-1, model.vector_size)
    if len(queries) == 1:
        rows, cosines = search.cosines(model, [target], directions, min_count)[0]
        scores = cosines[None]
    else:
        rows = np.flatnonzero(model.counts[target] >= min_count)
        scores = directions @ search.directions_of(model, target, rows, min_count).T
    famous, vectors = _heydays_in(model, target)
    is_candidate = model.counts[target, famous] >= min_count
    scores[:, rows.searchsorted(famous[is_candidate])] = directions @ vectors[is_candidate].T
    # Candidates gain or lose by how much they are used.
    now = np.log(model.counts[target].take(rows) + 1, dtype=np.float32)
    found = np.full((len(words), len(model.words)), -np.inf, np.float32)
    for own, among_all, (row, source) in zip(scores, found, queries, strict=True):
        text_growth = math.log(max(model.period_tokens[target], 1) / max(model.period_tokens[source], 1))
        expected = math.log(model.counts[source, row] + 1) + text_growth
        own -= (_LOWER_RARITY_COST if succession else _RARITY_COST) * np.maximum(expected - now, 0)
        if succession:
            growth = now - np.log(model.counts[source].take(rows) + 1, dtype=np.float32) - text_growth
            own += _GROWTH_GAIN * math.tanh(max(expected - math.log(model.counts[target, row] + 1), 0)) * growth
        among_all[rows] = own
    return found


def _direction(model: Parts, row: int, period: int) -> np.ndarray:
    """A word's unit vector in a period: that of its heyday, if it is in one."""
    famous, directions = _heydays_in(model, period)
    return directions[famous == row][0] if row in famous else cosine.unit(model.word_vectors.at(period, [row])[0])


def _heydays_in(model: Parts, period: int) -> tuple[np.ndarray, np.ndarray]:
    """The rising rows of passing fame in a period, and their unit vectors then, which only format 2 kept."""
    if "heydays.rows" not in model.extras:
        return np.zeros(0, np.intp), np.zeros((0, model.vector_size), np.float32)
    periods, rows, vectors, runs = (model.extras[f"heydays.{name}"] for name in ("periods", "rows", "vectors", "runs"))
    if [periods.shape, vectors.shape, rows.ndim, runs.ndim] != [rows.shape, (rows.size, model.vector_size), 1, 1]:
        raise ValueError("the model's heydays are damaged: their arrays do not fit each other")
    run = runs[period] if period < len(runs) else period  # very short periods were pooled, but not those of an update
    own = slice(*periods.searchsorted([run, run + 1]))
    return rows[own], cosine.unit(vectors[own].astype(np.float32))
