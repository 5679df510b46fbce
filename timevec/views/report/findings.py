"""Everything that the report shows, as plain values for JSON. Words and periods are given by position."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.support import checks
from timevec.support.progress import progress_bar
from timevec.support.text import csv_cell
from timevec.support.threads import one_blas_thread
from timevec.time.periods import judged_periods
from timevec.vectors import TemporalVectors
from timevec.vectors.measured import is_measured
from timevec.vectors.parts import Words, listed, or_default
from timevec.vectors.verdicts import MATTERS
from timevec.views import highlights, stillness
from timevec.views.report import about, vocabulary
from timevec.views.report.stories import Stories, cited_columns
from timevec.views.report.vocabulary import DATED, FINDINGS, numbers

MOST_WORDS = 2000

_NEIGHBORS = 8
_MOST_COMPARISONS = 500_000_000  # of a word with another, in finding neighbours for the words beyond the list
_WIDEST_GAP = 3  # periods; a stray early document would leave most of each chart empty
_THIN_SHARE = 0.25  # of the typical period's text


@stillness.said_in_the_view()
def findings(
    model: TemporalVectors,
    corpus: Corpus | None,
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
    stories = None if corpus is None else Stories(model, corpus, [model.words[row] for row in chosen], cited)
    found = ranked.index[ranked["answer"].isin(FINDINGS)][: None if vocabulary.has_q_values(model) else MOST_WORDS]
    described = chosen.append(found).unique()
    answers = table["answer"][described]
    compared = described[answers.isin(DATED) & ((answers != "slight") | described.isin(chosen))]
    compared = compared[: len(chosen) + _MOST_COMPARISONS // len(model.words)]
    details = {}
    with one_blas_thread():
        for row in progress_bar("Pages", "words", chosen.append(compared).unique().tolist(), delay=2):
            details[row] = _neighbors(model, row, min_count, row in chosen) if row in compared else {}
            if stories and row in chosen:
                details[row] |= stories.of(model.words[row])
    periods, columns = _periods(model, corpus), vocabulary.columns(model, table, described, len(chosen))
    cells = [*model.words, *periods["labels"], *columns["evidence"].values()]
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
        "vocabulary": columns,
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


def _neighbors(model: TemporalVectors, row: int, min_count: int | None, with_curves: bool) -> dict[str, Any]:
    """Return the neighbours that a word ``lost`` and ``gained``. By default, one spread thinly still gets them."""
    word, when = model.words[row], max(model.changes.when[row], 0)
    for least in [or_default(None), 1] if min_count is None else [min_count]:
        attested = model.attested(row, least) & judged_periods(model.period_tokens)
        # Else a word that was rare before its change would be shown with "old" neighbours from after it.
        if attested[:when].any() and attested[when:].any():
            break
    else:
        return {}
    changes, least = model.neighbor_changes(word, topn=_NEIGHBORS, min_count=least), or_default(min_count)
    found: dict[str, Any] = dict(zip(("lost", "gained"), highlights.lost_and_gained(changes), strict=True))
    found["sides"] = [model.periods.index(changes.attrs[side]) for side in ("start", "end")]
    if with_curves:
        lost, gained = highlights.words_to_follow(model, word, changes, min_count=least)
        curves = model.similarity_over_time(word, lost + gained, min_count=least).round(2).dropna(axis=1, how="all")
        found["curves"] = [[other, numbers(values)] for other, values in curves.items()]
    return found


def _periods(model: TemporalVectors, corpus: Corpus | None) -> dict[str, Any]:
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
