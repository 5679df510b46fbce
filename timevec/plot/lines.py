"""Curves over time: similarity to other words, similarity to oneself, and frequency."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from timevec.plot import style
from timevec.plot.curves import MOST_CURVES, Bands, draw_curves
from timevec.time.periods import judged_periods
from timevec.vectors import Model, TemporalVectors, result_of
from timevec.vectors.measured import is_measured, min_count_for
from timevec.vectors.parts import ATTESTED_USES, Words
from timevec.views import highlights, stillness

if TYPE_CHECKING:
    from timevec.corpus import Corpus

_NARROWEST_RANGE = 0.2  # of a cosine axis, so that a trifling difference does not fill it
_LONGEST_ENTRY = 40  # a word and its verdict


@stillness.said_in_the_view()
def similarity(
    model: Model,
    word: str,
    others: Words | None = None,
    ax: Axes | None = None,
    *,
    corpus: "Corpus | None" = None,
    level: float = 0.9,
    min_count: int | None = None,
) -> Axes:
    """Plot the similarity of ``word`` to each of ``others`` over time, with its changes shaded.

    By default, ``others`` are three neighbours that it lost, in cool colours, and three that it gained, in warm ones.
    If it has none of either kind, its usual neighbours are added. A curve has a gap where either word is used fewer
    than ``min_count`` times.

    Given the model's ``corpus``, each curve is measured afresh in every period, as `track` does, and has a band that
    holds its true value with probability ``level``.
    """
    model = result_of(model)
    styles, min_count = None, min_count_for(model, model.row(word), min_count)
    if others is None:
        changes = model.neighbor_changes(word, min_count=min_count)
        lost, gained = highlights.words_to_follow(model, word, changes, min_count=min_count)
        in_turn = [other for pair in zip_longest(lost, gained) for other in pair]
        styles = {other: position for position, other in enumerate(in_turn) if other is not None}
        others = list(styles)
        if not (lost and gained):
            nearest = model.neighbors_over_time(word, 3, min_count=min_count)["word"].value_counts()
            styles, others = None, [*others, *nearest.index[:3]]
    if corpus is None:
        table, bands = model.similarity_over_time(word, others, min_count=min_count), None
    else:
        from timevec.changes.tracking import towards_each

        table, lows, highs = towards_each(model, corpus, word, others, level, min_count)
        bands = Bands(lows, highs)
    ax = _curves(model, table, ax, word, min_count, styles, bands)
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, high - _NARROWEST_RANGE), high)
    title = f"Similarity to “{style.shortened(word)}”"
    if corpus is None and not model.word_vectors.moves[model.row(word)]:
        title += ", held still" + ": only its neighbours moved" * bool((table.max() > table.min()).any())
    style.title(ax, title, stillness.remark(model, word))
    ax.set_ylabel("Cosine similarity" if corpus is None else f"Similarity of its contexts ({level:.0%} band)")
    return ax


@stillness.said_in_the_view()
def self_similarity(
    model: Model, words: Words, reference: Any = None, ax: Axes | None = None, *, min_count: int = ATTESTED_USES
) -> Axes:
    """Plot how similar each word stays to itself at the time ``reference``: by default, its first attested period."""
    model = result_of(model)
    table = model.self_similarity(words, reference, min_count=min_count)
    ax = _curves(model, table, ax, None, min_count)
    when = "when first attested"
    if reference is not None:
        when = f"in {highlights.long_labels(model.timeline)[model.timeline.index(reference)]}"
    style.title(ax, f"Similarity to itself {when}")
    ax.set_ylabel("Cosine similarity")
    low = min(table.min(axis=None), 1 - _NARROWEST_RANGE)
    ax.set_ylim(low - 0.05 * (1 - low), 1 + 0.05 * (1 - low))
    return ax


def frequency(model: Model, words: Words, ax: Axes | None = None) -> Axes:
    """Plot each word's uses per million tokens, with its changes of meaning marked."""
    model = result_of(model)
    table = model.frequency_over_time(words)
    ax = _curves(model, table, ax, None, ATTESTED_USES)
    style.title(ax, "Frequency")
    ax.set_ylabel("Uses per million tokens")
    ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])
    return ax


def _curves(
    model: TemporalVectors,
    table: pd.DataFrame,
    ax: Axes | None,
    subject: str | None,
    min_count: int,
    styles: dict[str, int] | None = None,
    bands: Bands | None = None,
) -> Axes:
    """Draw a curve for each column of ``table``, and mark the changes of the ``subject``, or else of each column."""
    if not 1 <= table.shape[1] <= MOST_CURVES:
        raise ValueError(f"a plot can tell 1 to {MOST_CURVES} words apart, got {table.shape[1]}; try the heatmap")
    if table.isna().all(axis=None):
        raise ValueError(f"there is nothing to plot: no period uses these words {min_count} times; lower min_count")
    ax, entries = draw_curves(ax, model.timeline, table, styles, bands)
    style.crop_time(ax, model.timeline, judged_periods(model.period_tokens) | table.fillna(0).to_numpy().any(axis=1))
    positions = highlights.positions(model.timeline)
    lefts, rights = style.period_edges(model.timeline)
    marks: list[Artist] = []
    subjects = list(table.columns) if subject is None else [subject]
    verdicts = model.verdicts(subjects) if subject is None else {}
    entries = [(line, style.labelled(word, verdicts.get(word))) for line, word in entries]
    for word in subjects:
        spans = highlights.change_spans(model, word, min_count)
        if len(subjects) == 1:
            marks += [ax.axvspan(lefts[first + 1], rights[last], color="k", alpha=0.08, lw=0) for first, last in spans]
        elif spans and (when := model.changes.when[model.row(word)]) > 0:
            shown = when + table[word].iloc[when:].notna().argmax()  # the curve may have a gap just there
            point = positions[shown], table[word].iloc[shown]
            marks += ax.plot(*point, "o", markersize=10, fillstyle="none", color=style.GREY)
    name = "main changes" if len(subjects) == 1 and model.sparse_paths else "largest change"
    if marks and len(subjects) == 1 and is_measured(model):
        when = model.changes.when[model.row(subjects[0])]
        date = ax.axvline(positions[when], color=style.GREY, linewidth=0.8, ls="--")
        entries, name = [*entries, (date, "(date of change)")], "its interval or drift"
    style.legend(ax, entries + [(mark, f"({name})") for mark in marks[:1]], longest=_LONGEST_ENTRY)
    return ax
