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
    for name in ("when", "when_low", "when_high"):
        table[name] = np.array([positions.get(label, np.nan) for label in table[name].tolist()], float)
    table = table.set_axis(model.rows(table.index)).reindex(range(len(model.words)))
    is_untested = (table["change"] > 0) & table["when"].notna() & (not has_q_values(model))
    verdicts = table["verdict"].astype(object).where(table["verdict"].notna(), "still")
    table["answer"] = np.select([table["change"].isna(), is_untested], ["rare", "untested"], verdicts)
    # An older model dates every word, and the date of noise would pass for a finding.
    undated = ["when", "when_low", "when_high", "count_before", "kind", "evidence"]
    table[undated] = table[undated].where(table["answer"].isin(DATED), axis=0)
    paths, when = model.word_vectors, table["when"].to_numpy()[model.word_vectors.word]
    is_drift = (paths.first < paths.last) & (paths.first <= when) & (when <= paths.last) & model.sparse_paths
    return table.assign(drifts=table.index.isin(paths.word[is_drift]))


def columns(model: TemporalVectors, table: pd.DataFrame, first: pd.Index) -> dict[str, list[Any]]:
    """Return the `answers` as lists. Counts by period go to the rows that come ``first``, then to the commonest."""
    order = first.append(pd.Index(np.argsort(-model.word_counts, kind="stable"))).unique()
    counts: list[Any] = [0] * len(table)
    for row in order[: _MOST_COUNTS // len(model.periods)]:
        counts[row] = model.counts[:, row].tolist()
    return {
        "word": model.words,
        "answer": pd.Categorical(table["answer"], ANSWERS).codes.tolist(),
        "change": numbers(table["change"]),
        "q": numbers(table["q_value"], 2),
        "least": numbers(table["change_low"].round(2)),
        "most": numbers(table["change_high"].round(2)),
        "when": whole_numbers(table["when"]),
        "uses": model.word_counts.tolist(),
        "usesBefore": whole_numbers(table["count_before"]),
        "counts": counts,
    }


def numbers(values: Iterable[float], digits: int = 3) -> list[float | None]:
    """Round for JSON, which has null for what is missing."""
    return [float(f"{value:.{digits}g}") if math.isfinite(value) else None for value in values]


def whole_numbers(values: Iterable[float]) -> list[int | None]:
    """Return integers, with None for NaN."""
    return [None if math.isnan(value) else int(value) for value in values]
