"""Series with a value for each period: similarity, frequency and change."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.vectors import cosine, measured, search
from timevec.vectors.parts import ATTESTED_USES, Parts, Words, judged, or_default, period_index, word_index
from timevec.vectors.verdicts import noting_stillness


def similarity_over_time(model: Parts, word: str, others: Words, *, min_count: int = ATTESTED_USES) -> pd.DataFrame:
    """Return the cosine between ``word`` and each of ``others`` in every period.

    Returns
    -------
    DataFrame by period, with a column for each of ``others``
        NaN where either word is used fewer than ``min_count`` times.
    """
    row, rows = model.row(word), model.rows(others)
    known = model.attested(row, min_count)[:, None] & model.attested(rows, min_count)
    own, similarities = model.word_vectors.of([row]), np.empty(known.shape)
    for block, paths in model.word_vectors.in_blocks(rows):
        similarities[:, block] = cosine.similarity(own, paths)
    return noting_stillness(_by_period(model, similarities, known, rows), model, [row])


def self_similarity(
    model: Parts, words: Words, reference: Any = None, *, min_count: int = ATTESTED_USES
) -> pd.DataFrame:
    """Return the cosine between each word in every period and the same word at the time ``reference``.

    Returns
    -------
    DataFrame by period, with a column for each of ``words``
        NaN where the word is not attested, then or at ``reference``. By default each word's reference is the
        first period that it is attested in.
    """
    rows = model.rows(words)
    attested = model.attested(rows, min_count)
    origins = (
        (attested * (1 + judged(model)[:, None])).argmax(axis=0)
        if reference is None
        else np.full(len(rows), model.timeline.index(reference))
    )
    similarities = np.empty(attested.shape)
    for block, paths in model.word_vectors.in_blocks(rows):
        similarities[:, block] = 1 - cosine.distance(paths, paths[origins[block], np.arange(paths.shape[1])])
    known = attested & attested[origins, np.arange(len(rows))]
    return noting_stillness(_by_period(model, similarities, known, rows), model, rows)


def frequency_over_time(model: Parts, words: Words) -> pd.DataFrame:
    """Return each word's uses per million tokens, by period; NaN for a period with no text."""
    rows, tokens = model.rows(words), model.period_tokens[:, None]
    return _by_period(model, model.counts[:, rows] * 1e6 / np.maximum(tokens, 1), tokens > 0, rows)


def change_points(model: Parts, word: str, *, min_count: int | None = None) -> pd.DataFrame:
    """Return the periods in which the vector of ``word`` moved; none if it held still.

    Parameters
    ----------
    word : str
    min_count : int, optional
        Leave out the periods that use the word less often. For a model other than the default solver's it is 5.

    Returns
    -------
    DataFrame by period
        ``change``: that period's part of the word's ``change`` in `most_changed`, to which they add up. A gradual
        drift has a row for each of its periods. A model other than the default solver's gives the cosine distance from
        the last period in which the word is attested.
    """
    row = model.row(word)
    if measured.is_measured(model):
        rows, periods, change = measured.steps_of(model)
        own = slice(*rows.searchsorted([row, row + 1]))
        periods, change, is_shown = periods[own], change[own], model.attested(row, min_count or 0)[periods[own]]
    else:
        attested = np.flatnonzero(model.attested(row, or_default(min_count)))
        path = model.word_vectors.of([row])[attested, 0]
        periods, change = attested[1:], cosine.distance(path[:-1], path[1:]).astype(float)
        is_shown = change > 0
    points = pd.DataFrame({"change": change[is_shown]}, period_index(model)[periods[is_shown]])
    return noting_stillness(points, model, [row])


def change_timeline(model: Parts, topn: int = 5, *, min_count: int | None = None) -> pd.DataFrame:
    """Return how much the whole vocabulary changed in each period after the first: all `change_points`, summed up.

    Returns
    -------
    DataFrame by period
        ``change``: their mean over all words that have a score; NaN for a period with too little text to judge.
        ``words_changed``: how many words moved. ``top_words``: the ``topn`` most changed of those whose ``when`` it is.
        A model other than the default solver's gives the mean angle, in degrees, by which the words attested both then
        and earlier moved, and the words that moved furthest.
    """
    topn = checks.whole_number("topn", topn, 1)
    records = (_sizes_by_period if measured.is_measured(model) else _angles_by_period)(model, topn, min_count)
    return pd.DataFrame(records[1:], index=period_index(model)[1:], columns=["change", "words_changed", "top_words"])


def _sizes_by_period(model: Parts, topn: int, min_count: int | None) -> list[tuple]:
    (rows, periods, change), score, n_periods = measured.steps_of(model), model.changes.score, len(model.periods)
    min_count = checks.whole_number("min_count", min_count or 0, 0)
    is_shown = (model.counts[periods, rows] >= min_count) & ~np.isnan(change)
    rows, periods, change = rows[is_shown], periods[is_shown], change[is_shown]
    is_judged = judged(model).copy()
    is_judged[is_judged.argmax()] = False  # nothing comes before it
    means = np.bincount(periods, change, n_periods) / np.maximum(np.count_nonzero(~np.isnan(score)), 1)
    top_words: list[list[str]] = [[] for _ in range(n_periods)]
    dated = rows[periods == model.changes.when[rows]]
    for row in dated[cosine.largest(score[dated], len(dated))].tolist():
        if len(words := top_words[model.changes.when[row]]) < topn:
            words.append(model.words[row])
    return list(zip(np.where(is_judged, means, np.nan), np.bincount(periods, None, n_periods), top_words, strict=True))


def _angles_by_period(model: Parts, topn: int, min_count: int | None) -> list[tuple]:
    """As angles, the steps of a drift add up to one sudden change of that size; ten cosine distances give a tenth."""
    min_count, records = or_default(min_count), []
    last_seen_at = np.zeros(model.word_vectors.base.shape, np.float32)
    moved_since, seen = model.word_vectors.moves.copy(), np.zeros(len(model.words), bool)
    for period, is_judged in enumerate(judged(model)):
        attested = (model.counts[period] >= min_count) & is_judged
        moved_since |= search.may_move(model, period - 1, period)
        rows = np.flatnonzero(moved_since & attested)
        directions, chords = search.directions_of(model, period, rows, min_count), last_seen_at.take(rows, axis=0)
        chords -= directions
        change = np.degrees(2 * np.arcsin(np.minimum(np.sqrt(np.vecdot(chords, chords)) / 2, 1))) * seen[rows]
        n_compared = np.count_nonzero(attested & seen)
        top_words = [model.words[rows[i]] for i in cosine.largest(change, topn) if change[i] > 0]
        mean = change.sum(dtype=float) / n_compared if n_compared else np.nan
        records.append((mean, np.count_nonzero(change), top_words))
        last_seen_at[rows], moved_since[rows] = directions, False
        seen |= attested
    return records


def _by_period(model: Parts, values: np.ndarray, known: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    values = np.where(known, values.astype(float), np.nan)
    return pd.DataFrame(values, index=period_index(model).view(), columns=word_index(model, rows), copy=False)
