"""Everything that the report shows, as plain values for JSON. Words and periods are given by position."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.support.text import csv_cell
from timevec.time.periods import judged_periods
from timevec.vectors import TemporalVectors
from timevec.vectors.lookup import Words, listed, or_default
from timevec.vectors.measured import is_measured
from timevec.vectors.verdicts import MATTERS
from timevec.views import highlights, stillness
from timevec.views.report import about, vocabulary
from timevec.views.report.quotations import cited_columns, from_the_texts
from timevec.views.report.vocabulary import DATED, FINDINGS, numbers, whole_numbers

if TYPE_CHECKING:
    from timevec.corpus import Corpus

MOST_WORDS = 2000

_NEIGHBORS = 8
_MOST_COMPARISONS = 500_000_000  # of a word with another, in finding neighbours for the words beyond the list
_WIDEST_GAP = 3  # periods; a stray early document would leave most of each chart empty
_THIN_SHARE = 0.25  # of the typical period's text


@stillness.said_in_the_view()
def findings(
    model: TemporalVectors,
    corpus: "Corpus | None",
    topn: int,
    words: Words | None,
    min_count: int | None,
    cite: Words | None,
) -> dict[str, Any]:
    """Gather the report's content. The arguments are those of `timevec.report`."""
    table = vocabulary.answers(model, min_count)
    ranked = table.sort_values("change", ascending=False, kind="stable")
    chosen = _chosen(model, ranked, topn, words)
    cited = cited_columns(model, corpus, cite)
    texts = {} if corpus is None else from_the_texts(model, corpus, [model.words[row] for row in chosen], cited)
    found = ranked.index[ranked["answer"].isin(FINDINGS)][: None if vocabulary.has_q_values(model) else MOST_WORDS]
    described = chosen.append(found).unique()
    details = _details(table.loc[described.union(table.index[table["answer"] == "possible"])])
    answers = table["answer"][described]
    compared = described[answers.isin(DATED) & ((answers != "slight") | described.isin(chosen))]
    neighbors = _neighbors(model, compared[: len(chosen) + _MOST_COMPARISONS // len(model.words)], min_count)
    for row, changes in neighbors.items():
        details[row]["sides"] = [model.periods.index(changes.attrs[side]) for side in ("start", "end")]
        details[row] |= {
            kind: model.rows(own).tolist() for kind, own in highlights.lost_and_gained(changes)._asdict().items()
        }
    for row in chosen:
        word = model.words[row]
        details[row] |= {"counts": model.counts[:, row].tolist(), **texts.get(word, {})}
        if row in neighbors:
            details[row]["curves"] = _curves(model, word, neighbors[row], or_default(min_count))
    periods = _periods(model, corpus)
    cells = [*model.words, *periods["labels"], *(detail.get("evidence", "") for detail in details.values())]
    return {
        "about": {
            "texts": about.texts(model, corpus),
            "advice": model.parameters.get("advice"),
            "cited": cited,
            "limits": about.limits(model, corpus),
            "method": about.method(model, corpus),
            "settings": about.settings(model.parameters),
            "fdr": model.fdr if vocabulary.has_q_values(model) else None,
            "isShare": is_measured(model),
            "matters": MATTERS,
            "hasKinds": "kind" in model.changes.columns,
            "hasTexts": corpus is not None,
            "wordsWereChosen": words is not None,
            "minCount": or_default(min_count),
        },
        "periods": periods,
        "answers": vocabulary.ANSWERS,
        "vocabulary": vocabulary.columns(model, table, described),
        "listed": chosen.tolist(),
        "details": details,
        "csvSpellings": [[cell, safe] for cell in cells if (safe := csv_cell(cell)) != cell],
    }


def _chosen(model: TemporalVectors, ranked: pd.DataFrame, topn: int, words: Words | None) -> pd.Index:
    """Return the rows of the words to list, largest change first."""
    if words is not None:
        words = listed(words)
        checks.whole_number("the number of words in a report", len(words), 1, MOST_WORDS)
        rows = model.rows(words)
    else:
        rows = ranked.index[ranked["answer"].isin(FINDINGS)][: checks.whole_number("topn", topn, 1, MOST_WORDS)]
    return ranked.index[ranked.index.isin(rows)]


def _details(table: pd.DataFrame) -> dict[int, dict[str, Any]]:
    details = {}
    for row in table.itertuples():
        low, high = whole_numbers([row.when_low, row.when_high])
        drifts = (row.drifts and low != high) or None  # a drift within one period has no span to give
        detail = {"low": low, "high": high, "drifts": drifts, "kind": row.kind, "p": numbers([row.p_value], 2)[0]}
        if isinstance(row.evidence, str):  # in an older model, it may name a document
            detail["evidence"] = row.evidence.partition(", led by document ")[0]
        details[row.Index] = {name: value for name, value in detail.items() if not pd.isna(value)}
    return details


def _neighbors(model: TemporalVectors, rows: pd.Index, min_count: int | None) -> dict[int, pd.DataFrame]:
    """Return the `neighbor_changes` of the words that have two sides. By default, one spread thinly still gets them."""
    found: dict[int, pd.DataFrame] = {}
    is_judged = judged_periods(model.period_tokens)
    for least in [or_default(None), 1] if min_count is None else [min_count]:
        attested = model.attested(rows, least) & is_judged[:, None]
        earlier = np.arange(len(attested))[:, None] < model.changes.when[rows]
        # Else a word that was rare before its change would be shown with "old" neighbours from after it.
        is_comparable = (attested & earlier).any(axis=0) & (attested & ~earlier).any(axis=0)
        words = [model.words[row] for row in rows[is_comparable]]
        tables = model.neighbor_changes_of(words, topn=_NEIGHBORS, min_count=least)
        found |= zip(rows[is_comparable], tables.values(), strict=True)
        rows = rows[~is_comparable]
    return found


def _curves(model: TemporalVectors, word: str, changes: pd.DataFrame, min_count: int) -> dict[str, Any]:
    followed = highlights.words_to_follow(model, word, changes, min_count=min_count)
    curves = model.similarity_over_time(word, followed.lost + followed.gained, min_count=min_count).round(2)
    return {
        kind: [{"name": other, "values": numbers(curves[other])} for other in others if curves[other].notna().any()]
        for kind, others in followed._asdict().items()
    }


def _periods(model: TemporalVectors, corpus: "Corpus | None") -> dict[str, Any]:
    timeline, tokens = model.timeline, model.period_tokens * judged_periods(model.period_tokens)
    names, ends = about.period_names(model, corpus)
    breaks, strides = highlights.breaks(timeline), np.diff(highlights.positions(timeline))
    cuts = breaks[strides[breaks - 1] > _WIDEST_GAP * np.median(strides)]
    strides[cuts - 1] = _WIDEST_GAP * np.median(strides)
    return {
        "labels": names if timeline.unit == "year" else highlights.short_labels(timeline),
        "names": names,
        "ends": ends,
        "positions": [0, *np.cumsum(strides).tolist()],
        "breaks": breaks.tolist(),
        "cuts": cuts.tolist(),
        "tokens": tokens.tolist(),
        "thin": np.flatnonzero(tokens <= _THIN_SHARE * np.median(tokens)).tolist(),
    }
