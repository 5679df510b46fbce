"""What a ranking says of each word that it lists."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from timevec.vectors.changes import KINDS, Changes, holds_periods
from timevec.vectors.lookup import or_default
from timevec.vectors.parts import Parts
from timevec.vectors.steps import best_split
from timevec.vectors.tables import period_column, word_index
from timevec.vectors.verdicts import verdicts_of

Span = tuple[int, int] | None

INTERVAL = ("change_low", "change_high")
_NO_KIND = pd.Categorical([None], pd.Index(KINDS))


def is_described(changes: Changes, span: Span, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return whether the date, q-value and kind of ``rows`` apply. They say nothing of a span without that change."""
    when = changes.when[rows]
    return np.ones(len(when), bool) if span is None else (when > span[0]) & (when <= span[1]) & (not changes.from_paths)


def ranked_table(model: Parts, rows: np.ndarray, changes: Changes, span: Span, min_count: int | None) -> pd.DataFrame:
    """Return the columns of `most_changed` for ``rows``."""
    known = changes.take(rows, is_described(changes, span, rows))
    # Unlike the other columns, the interval is that of the span.
    interval = {name: changes.columns[name][rows].astype(float) for name in INTERVAL if name in changes.columns}
    known = replace(known, columns={**known.columns, **interval})
    when, score = known.when, known.score
    if span is None:
        counts, n_periods = model.counts[:, rows], len(model.counts)
        earlier = np.arange(n_periods)[:, None] < np.where(when < 0, n_periods // 2, when)
        before, after = (counts * earlier).sum(axis=0), (counts * ~earlier).sum(axis=0)
    else:
        before, after = model.counts[span[0], rows], model.counts[span[1], rows]
        when[score == 0] = -1
        if len(undated := np.flatnonzero((when < 0) & (score > 0) & model.word_vectors.moves[rows])):
            when[undated] = _date_within(model, span, rows[undated], or_default(min_count))
    columns = {
        "change": score.astype(float),
        "when": period_column(model)[when],
        "q_value": known.q_value,
        "count_before": before,
        "count_after": after,
    }
    for name, values in (_known_of_any_model(model, changes, span, rows) | dict(known.columns)).items():
        columns[name] = period_column(model)[values] if holds_periods(name) else values
    last = {name: columns.pop(name, np.full(len(rows), np.nan)) for name in ("p_value", *INTERVAL)}
    columns |= last | {"verdict": verdicts_of(known, model.fdr)}
    return pd.DataFrame(columns, word_index(model, rows), copy=False)


def _known_of_any_model(model: Parts, changes: Changes, span: Span, rows: np.ndarray) -> dict[str, Any]:
    """The columns that a model without them can still give: no interval and no kind, but the span of a drift."""
    paths, ends = model.word_vectors, np.full((2, len(rows)), -1, np.int32)
    if model.sparse_paths and "when_low" not in changes.columns:
        when, spans = changes.when[paths.word], np.full((2, len(model.words)), -1, np.int32)
        is_main = (paths.first <= when) & (when <= paths.last) & (paths.first < paths.last)
        spans[:, paths.word[is_main]] = paths.first[is_main], paths.last[is_main]
        ends = np.where(is_described(changes, span, rows), spans[:, rows], -1)
    kinds = {name: _NO_KIND.repeat(len(rows)) for name in ("kind", "evidence") if name not in changes.columns}
    return {"when_low": ends[0], "when_high": ends[1], "kind": None, "evidence": None} | kinds


def _date_within(model: Parts, span: tuple[int, int], rows: np.ndarray, min_count: int) -> np.ndarray:
    periods = slice(span[0], span[1] + 1)
    attested, when = model.attested(rows, min_count)[periods], np.empty(len(rows), np.int32)
    for block, paths in model.word_vectors.in_blocks(rows):
        when[block] = best_split(paths[periods], attested[:, block]).when
    return np.where(when < 0, -1, when + span[0])
