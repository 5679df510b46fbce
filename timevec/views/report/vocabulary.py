"""What the report can say of any word, listed or not. Periods are given by position."""

import math
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.vectors import TemporalVectors
from timevec.vectors.ranking import EmptyAnswerWarning
from timevec.vectors.verdicts import MEANINGS

ANSWERS = (*MEANINGS, "untested", "still", "rare")
"""The verdicts; then measured with no test, unmoved with no test, and used too little to say."""

FINDINGS = ["changed", "slight", "untested"]
DATED = [*FINDINGS, "possible"]

_DATES = "when", "when_low", "when_high"
_MOST_COUNTS = 800_000  # about 2 MB


def has_q_values(model: TemporalVectors) -> bool:
    """Whether any word was tested. A method that has a test gives no q-values if the texts are too few."""
    return model.changes.tested and not np.isnan(model.changes.q_value).all()


def is_models_text(model: TemporalVectors, corpus: Corpus) -> bool:
    """Whether ``corpus`` is as long as the text of training, but for what another release may split differently."""
    return math.isclose(corpus.period_tokens.sum(), model.period_tokens.sum(), rel_tol=1e-3)


def answers(model: TemporalVectors, min_count: int | None) -> pd.DataFrame:
    """Return ``most_changed`` for every word, by its row in the model, with its ``answer`` and whether it drifts."""
    with warnings.catch_warnings(action="ignore", category=EmptyAnswerWarning):
        table = model.most_changed(None, min_count=min_count)
    positions = {label: position for position, label in enumerate(model.periods)}
    for name in _DATES:
        table[name] = np.array([positions.get(label, np.nan) for label in table[name].tolist()], float)
    table = table.set_axis(model.rows(table.index)).reindex(range(len(model.words)))
    is_untested = (table["change"] > 0) & table["when"].notna() & (not has_q_values(model))
    verdicts = table["verdict"].astype(object).where(table["verdict"].notna(), "still")
    table["answer"] = np.select([table["change"].isna(), is_untested], ["rare", "untested"], verdicts)
    paths, when = model.word_vectors, table["when"].to_numpy()[model.word_vectors.word]
    is_drift = (paths.first < paths.last) & (paths.first <= when) & (when <= paths.last) & model.sparse_paths
    # A sudden change in the middle of a period leaves that one period between old and new, so a drift takes two.
    rows, periods = paths.word[is_drift], np.arange(len(model.periods))[:, None]
    low, high = table[["when_low", "when_high"]].to_numpy()[rows].T
    n_between = np.count_nonzero(model.counts[:, rows] * (low <= periods) * (periods < high), axis=0)
    return table.assign(drifts=table.index.isin(rows[n_between > 1]))


def columns(model: TemporalVectors, table: pd.DataFrame, first: pd.Index, n_listed: int) -> dict[str, Any]:
    """Return the `answers` as lists, or by row if few have them. The ``first`` and commonest get counts by period."""
    order = first.append(pd.Index(np.argsort(-model.word_counts, kind="stable"))).unique()
    order = order[: max(_MOST_COUNTS // len(model.periods), n_listed)]
    # An older model dates every word, and the date of noise would pass for a finding.
    dated = table[table["answer"].isin(DATED)].rename(columns={"count_before": "usesBefore"})
    # In an older model, the evidence may name a document.
    evidence = {row: text.partition(", led by document ")[0] for row, text in dated["evidence"].dropna().items()}
    return {
        "word": model.words,
        "answer": pd.Categorical(table["answer"], ANSWERS).codes.tolist(),
        "change": numbers(table["change"]),
        "q": numbers(table["q_value"], 2),
        "least": numbers(table["change_low"].round(2)),
        "most": numbers(table["change_high"].round(2)),
        "uses": model.word_counts.tolist(),
        "counts": {row: model.counts[:, row].tolist() for row in order},
        "p": dict(zip(dated.index, numbers(dated["p_value"], 2), strict=True)),
        "kind": dated["kind"].dropna().to_dict(),
        "evidence": evidence,
        **{name: dated[name].dropna().astype(int).to_dict() for name in (*_DATES, "usesBefore", "drifts")},
    }


def numbers(values: Iterable[float], digits: int = 3) -> list[float | None]:
    """Round for JSON, which has null for what is missing."""
    return [float(f"{value:.{digits}g}") if math.isfinite(value) else None for value in values]
