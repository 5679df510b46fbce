"""What a ranking says of each word that it lists."""

from dataclasses import replace

import numpy as np
import pandas as pd

from timevec.vectors.changes import KINDS, Changes, Column
from timevec.vectors.lookup import or_default
from timevec.vectors.parts import Parts, once_per_model, period_column, word_index
from timevec.vectors.steps import best_splits
from timevec.vectors.verdicts import verdicts_of

Span = tuple[int, int] | None

INTERVAL = ("change_low", "change_high")


def is_described(changes: Changes, span: Span, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return whether the date, q-value and kind of ``rows`` apply. They say nothing of a span without that change."""
    when = changes.when[rows]
    return np.ones(len(when), bool) if span is None else (when > span[0]) & (when <= span[1]) & (not changes.from_paths)


def ranked_table(model: Parts, rows: np.ndarray, changes: Changes, span: Span, min_count: int | None) -> pd.DataFrame:
    """Return the columns of `most_changed` for ``rows``."""
    described = np.where(is_described(changes, span, rows), rows, -1)
    columns = {"when": changes.when, "q_value": changes.q_value, **_of_any_model(model), **changes.columns}
    for name, values in columns.items():
        own = rows if name in INTERVAL else described  # unlike the other columns, the interval is that of the span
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
        when[score == 0] = -1
        undated = (when < 0) & (score > 0) & model.word_vectors.moves[rows]
        attested = model.attested(rows[undated], or_default(min_count))
        attested[: span[0]] = attested[span[1] + 1 :] = False
        when[undated] = best_splits(model.word_vectors, rows[undated], attested)[0]
    table = {"change": score.astype(float), "when": period_column(model)[when], "q_value": q_value}
    table |= {"count_before": before, "count_after": after}
    table |= {name: period_column(model)[own] if name.startswith("when_") else own for name, own in columns.items()}
    table |= {name: table.pop(name, np.full(len(rows), np.nan)).astype(float) for name in ("p_value", *INTERVAL)}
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
