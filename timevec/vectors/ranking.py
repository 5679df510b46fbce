"""Which words changed most, and which least, and what a ranking says of each."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.support.cautions import warn
from timevec.vectors import cosine, measured, search
from timevec.vectors.changes import KINDS, Changes, Column, best_splits, lasting_changes
from timevec.vectors.parts import (
    ATTESTED_USES,
    Parts,
    Words,
    end_periods,
    how_many,
    judged,
    listed,
    once_per_model,
    or_default,
    period_column,
    vocabulary_index,
    word_index,
)
from timevec.vectors.verdicts import verdicts_of

Span = tuple[int, int] | None

_INTERVAL = ("change_low", "change_high")
_WELL_ATTESTED_COVERAGE = 0.75
_WELL_ATTESTED_SHARE = 0.25


class EmptyAnswerWarning(UserWarning):
    """Says why a ranking has no rows."""


def change_scores(model: Parts, start: Any = None, end: Any = None, *, min_count: int | None = None) -> pd.Series:
    """Return how much each word changed; larger is more.

    Parameters
    ----------
    start, end : time, optional
        With neither, a score is the word's largest lasting change anywhere. With either, it is the change
        between the two times; the other defaults to the first or last period that has enough text to judge.
    min_count : int, optional
        Score only words that some period on each side uses this often. By default no significant word is left out;
        for a model other than the default solver's it is 5.

    Returns
    -------
    Series by word, in the order of `words`
        NaN for a word that is not attested on both sides of its change: an arrival is not a change of meaning.
        The default solver's scores run from 0 to 1, and are about the share of the uses that are of a new kind.
        Other models give the cosine distance between the word's vectors.
    """
    score = _changes_between(model, start, end, min_count)[1].score
    return pd.Series(score, index=vocabulary_index(model).view(), name="change", dtype=float)


def most_changed(
    model: Parts,
    topn: int | None = 20,
    start: Any = None,
    end: Any = None,
    words: Words | None = None,
    max_q: float | None = None,
    *,
    kinds: Words | None = None,
    min_count: int | None = None,
) -> pd.DataFrame:
    """Return the words with the largest `change_scores`, largest first. If there are none, a warning says why.

    Parameters
    ----------
    topn : int or None
        How many words; None gives all that have a score.
    start, end, min_count
        As in `change_scores`.
    words : list of str, optional
        Rank only these.
    max_q : float, optional
        Keep only words whose ``q_value`` is at most this.
    kinds : list of {"sense", "name", "phrase", "burst", "style", "spelling"}, optional
        Keep only changes of these kinds.

    Returns
    -------
    DataFrame by word
        ``change``; ``when``, the period that its largest change leads into; ``q_value``, NaN where the method has
        none; ``count_before`` and ``count_after``, its uses on each side of ``when`` (with none, of the middle period),
        or at ``start`` and ``end``. ``when_low`` and ``when_high``, a 90% interval for the date that also covers the
        whole of a drift; ``kind``; and the ``evidence`` for any kind but "sense". ``p_value``, for this word alone;
        ``change_low`` and ``change_high``, a 90% interval for the size; and the ``verdict``, as in `verdicts`. What a
        method does not know is missing, as are the date and kind of a word with no evidence.
    """
    span, changes = _changes_between(model, start, end, min_count)
    rows, limit = _scored_rows(model, changes, span, words, max_q, kinds), how_many(model, topn)
    return ranked_table(model, rows[cosine.largest(changes.score[rows], limit)], changes, span, min_count)


def least_changed(
    model: Parts,
    topn: int | None = 20,
    start: Any = None,
    end: Any = None,
    words: Words | None = None,
    max_q: float | None = None,
    *,
    min_count: int | None = None,
) -> pd.DataFrame:
    """Return well-attested words that held still, stillest first. The arguments are those of `most_changed`.

    Unless ``words`` names the candidates, they are the words that are attested in three periods out of four. A rare
    word may look still only for want of evidence, so the default solver ranks by ``change_high``. Other models rank
    the most frequent quarter of the candidates, and among low scores first choose those with no change vector.
    """
    span, changes = _changes_between(model, start, end, min_count)
    rows, limit = _scored_rows(model, changes, span, words, max_q, None), how_many(model, topn)
    if words is None and len(rows):
        coverage = _coverage(model, span or (0, len(model.periods)), or_default(min_count))[rows]
        rows = rows[coverage >= _WELL_ATTESTED_COVERAGE * coverage.max()]
    if "change_high" in changes.columns:
        order = cosine.largest(-np.asarray(changes.columns["change_high"])[rows], limit)
        return ranked_table(model, rows[order], changes, span, min_count)
    if words is None:
        n_candidates = max(2 * limit, int(_WELL_ATTESTED_SHARE * len(rows)))
        rows = rows[cosine.largest(model.word_counts[rows], n_candidates)]
    rows = rows[np.lexsort((-model.word_counts[rows], changes.score[rows]))]
    is_still = ~model.word_vectors.moves[rows] | (changes.score[rows] == 0)
    is_still[len(rows) // 4 + 1 :] = False  # with a high score, the want of a change vector says little
    rows = rows[np.argsort(~is_still, kind="stable")[:limit]]
    return ranked_table(model, rows[np.argsort(changes.score[rows], kind="stable")], changes, span, min_count)


@once_per_model
def _coverage(model: Parts, span: tuple[int, int], min_count: int) -> np.ndarray:
    return (model.counts[span[0] : span[1] + 1] >= min_count).sum(axis=0, dtype=np.int32)


def _changes_between(model: Parts, start: Any, end: Any, min_count: int | None) -> tuple[Span, Changes]:
    """Return the span, if any, and the changes with their scores over it; see `_is_described` for their dates."""
    fewest, profiles, changes = or_default(min_count), measured.profiles_of(model), model.changes
    if start is None and end is None:
        is_known = (changes.from_paths and fewest == ATTESTED_USES) or (profiles is not None and min_count is None)
        return None, changes if is_known else _lasting_changes(model, fewest)
    span = end_periods(model, start, end, judged(model))
    attested = (model.counts[span[0]] >= fewest) & (model.counts[span[1]] >= fewest)
    if profiles is None:
        return span, replace(changes, score=search.distances(model, *span, attested, fewest))
    if min_count is None:
        attested |= _is_described(changes, span) & (changes.q_value <= model.fdr)
    from timevec.vectors.spans import sizes_between  # with SciPy, which the plain rankings need not wait for

    score, *ends = sizes_between(model, profiles, *span, attested)
    interval = {name: end for name, end in zip(_INTERVAL, ends, strict=True) if name in changes.columns}
    return span, replace(changes, score=score, columns={**changes.columns, **interval})


@once_per_model
def _lasting_changes(model: Parts, min_count: int) -> Changes:
    changes, attested = model.changes, model.attested(min_count=min_count)
    if changes.from_paths:
        return lasting_changes(model.word_vectors, attested)
    earlier = np.arange(len(attested), dtype=np.int32)[:, None] < changes.when
    both_sides = (attested & earlier).any(axis=0) & (attested & ~earlier).any(axis=0)
    undated = attested.sum(axis=0) >= 2 if measured.is_measured(model) else True
    return replace(changes, score=np.where(np.where(changes.when < 0, undated, both_sides), changes.score, np.nan))


def _scored_rows(
    model: Parts, changes: Changes, span: Span, words: Words | None, max_q: float | None, kinds: Words | None
) -> np.ndarray:
    """Return the rows that pass every filter. If none does, warn, naming the filter that left none."""
    rows = np.arange(len(model.words)) if words is None else model.rows(words)
    filters = [("enough uses on both sides of a change", ~np.isnan(changes.score), "; try other or longer periods")]
    if max_q is not None:
        max_q = checks.number("max_q", max_q, 0, 1)
        if not changes.tested:
            raise ValueError(
                f"max_q needs q-values, which the method {model.parameters['method']!r} does not give here; "
                "leave it out, or train with TimeWord2Vec's default solver"
            )
        q_value = np.where(_is_described(changes, span), changes.q_value, np.nan)
        smallest = np.fmin.reduce(q_value[rows], initial=2)
        remedy = f"; the smallest is {smallest:.2g}" if smallest <= 1 else "; no change was tested there"
        filters.append((f"a q_value of at most {max_q:g}", q_value <= max_q, remedy))
    if kinds is not None:
        for kind in (kinds := listed(kinds)):
            checks.one_of("each of kinds", kind, KINDS)
        if "kind" not in changes.columns:
            raise ValueError(
                "kinds needs the kind of each change, which this model does not have; "
                "leave it out, or train again with TimeWord2Vec's default solver"
            )
        is_of_kind = pd.Series(changes.columns["kind"]).isin(kinds).to_numpy() & _is_described(changes, span)
        filters.append((f"a change of the kinds {kinds}", is_of_kind, "; leave kinds out to see the others"))
    for step, (wanted, is_kept, remedy) in enumerate(filters):
        kept = rows[is_kept[rows]] if step or words is not None else np.flatnonzero(is_kept)
        if len(rows) and not len(kept):
            several = f"none of the {len(rows):,} {'remaining ' * (step > 0)}words has"
            subject = several if len(rows) > 1 else f"{model.words[rows[0]]!r} does not have"
            warn(f"{subject} {wanted}{remedy}", EmptyAnswerWarning)
        rows = kept
    return rows


def _is_described(changes: Changes, span: Span, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return whether the date, q-value and kind of ``rows`` apply. They say nothing of a span without that change."""
    when = changes.when[rows]
    return np.ones(len(when), bool) if span is None else (when > span[0]) & (when <= span[1]) & (not changes.from_paths)


def ranked_table(model: Parts, rows: np.ndarray, changes: Changes, span: Span, min_count: int | None) -> pd.DataFrame:
    """Return the columns of `most_changed` for ``rows``."""
    described = np.where(_is_described(changes, span, rows), rows, -1)
    columns = {"when": changes.when, "q_value": changes.q_value, **_of_any_model(model), **changes.columns}
    for name, values in columns.items():
        own = rows if name in _INTERVAL else described  # unlike the other columns, the interval is that of the span
        missing = -1 if name.partition("_")[0] == "when" else None
        columns[name] = pd.api.extensions.take(values, own, allow_fill=True, fill_value=missing)
    score, when, q_value = changes.score[rows], columns.pop("when"), columns.pop("q_value")
    known = replace(changes, score=score, q_value=q_value, columns={name: columns[name] for name in changes.columns})
    if span is None:
        counts, n_periods = model.counts[:, rows], len(model.counts)
        earlier = np.arange(n_periods)[:, None] < np.where(when < 0, n_periods // 2, when)
        before, after = (counts * earlier).sum(axis=0), (counts * ~earlier).sum(axis=0)
    else:
        before, after = model.counts[span[0], rows], model.counts[span[1], rows]
        if "change_low" not in columns:
            when[score == 0] = -1
        undated = (when < 0) & (np.asarray(columns.get("change_low", score)) > 0) & model.word_vectors.moves[rows]
        attested = model.attested(rows[undated], or_default(min_count))
        attested[: span[0]] = attested[span[1] + 1 :] = False
        when[undated] = best_splits(model.word_vectors, rows[undated], attested)[0]
    table = {"change": score.astype(float), "when": period_column(model)[when], "q_value": q_value}
    table |= {"count_before": before, "count_after": after}
    table |= {name: period_column(model)[own] if name.startswith("when_") else own for name, own in columns.items()}
    table |= {name: table.pop(name, np.full(len(rows), np.nan)).astype(float) for name in ("p_value", *_INTERVAL)}
    return pd.DataFrame(table | {"verdict": verdicts_of(known, model.fdr)}, word_index(model, rows), copy=False)


@once_per_model
def _of_any_model(model: Parts) -> dict[str, Column]:
    """The columns that a model without them can still give: no interval and no kind, but the span of a drift."""
    paths, ends = model.word_vectors, np.full((2, len(model.words)), -1, np.int32)
    if model.sparse_paths:
        when = model.changes.when[paths.word]
        is_main = (paths.first <= when) & (when <= paths.last) & (paths.first < paths.last)
        ends[:, paths.word[is_main]] = paths.first[is_main], paths.last[is_main]
    no_kind = pd.Categorical([None], pd.Index(KINDS)).repeat(len(model.words))
    return {"when_low": ends[0], "when_high": ends[1], "kind": no_kind, "evidence": no_kind}
