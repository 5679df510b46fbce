"""Many words at once: a heat map of their changes, and the timeline of the whole vocabulary."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from timevec.plot import style
from timevec.plot.labels import Labels
from timevec.support import checks
from timevec.time.periods import judged_periods
from timevec.vectors import Model, cosine, result_of
from timevec.vectors.lookup import Words, listed, or_default
from timevec.vectors.measured import is_measured
from timevec.views import highlights, stillness

_HATCH_COLOR = "#bbbbbb"
_MOST_ROWS = 200
_LABELLED_PEAKS = 5
_PEAK_SPACING = 0.12  # as a share of the time axis


@stillness.said_in_the_view()
def heatmap(
    model: Model,
    words: Words | None = None,
    ax: Axes | None = None,
    *,
    topn: int = 20,
    min_count: int | None = None,
) -> Axes:
    """Show how far each word is, in each period, from where it was first attested.

    A sudden change is an edge and a drift is a gradient. By default, ``words`` are the ``topn`` most changed, in the
    order of their changes.
    """
    model = result_of(model)
    if words is None:
        top = model.change_scores(min_count=min_count).dropna().nlargest(checks.whole_number("topn", topn, 1)).index
        if top.empty:
            raise ValueError(
                f"no word is used min_count={or_default(min_count)} times on both sides of a change; lower min_count"
            )
        when = model.changes.when[model.rows(top)]
        words = top[np.lexsort((when, when < 0))]
    words = listed(words)
    checks.whole_number("the number of words in a heat map", len(words), 1, _MOST_ROWS)
    # The default solver pools short periods, so its vectors hold wherever a word is used at all.
    min_count = 1 if min_count is None and is_measured(model) else or_default(min_count)
    distances = 1 - model.self_similarity(words, min_count=min_count).to_numpy().T

    ax = style.axes(ax, height=max(2.6, 1.4 + 0.21 * len(words)))
    positions = style.time_axis(ax, model.timeline)
    lefts, rights = style.period_edges(model.timeline)
    # Every other column is the space between two periods, which is empty and usually has no width.
    cells = np.insert(distances, np.arange(1, len(positions)), np.nan, axis=1)
    edges, rows = np.column_stack([lefts, rights]).ravel(), np.arange(len(words))
    highest = np.nanmax(cells, initial=0.01)
    mesh = ax.pcolormesh(edges, np.append(rows, len(rows)) - 0.5, cells, cmap="Blues", vmin=0, vmax=highest)
    ax.patch.set(hatch="////", edgecolor=_HATCH_COLOR, linewidth=0)
    mesh.set_rasterized(True)  # vector formats would show hairlines between the cells
    ax.figure.colorbar(mesh, ax=ax, label="Cosine distance", aspect=30, pad=0.02)
    ax.set(xlim=(edges[0], edges[-1]), ylim=(len(words) - 0.5, -0.5))
    style.crop_time(ax, model.timeline, judged_periods(model.period_tokens))
    ax.set_yticks(rows, list(map(style.labelled, words, model.verdicts(words))), **style.literal("".join(words)))
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(True)

    changed = [row for row in rows if highlights.change_spans(model, words[row], min_count)]
    when = model.changes.when[model.rows(words)][changed]
    (dots,) = ax.plot(np.where(when > 0, positions[when], np.nan), changed, "ok", markersize=4.5, markerfacecolor="w")
    key = [(dots, "largest change"), (Patch(facecolor="white", edgecolor=_HATCH_COLOR, hatch="////"), "too few uses")]
    style.legend(ax, key, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0, fontsize="small")
    ax.set_title("Distance from each word's first attested use", pad=22)
    return ax


def timeline(model: Model, ax: Axes | None = None, *, min_count: int | None = None) -> Axes:
    """Plot how much the whole vocabulary changed in each period, naming the words that moved most at the peaks."""
    model = result_of(model)
    table = model.change_timeline(2, min_count=min_count)
    change = table["change"].to_numpy()

    ax = style.axes(ax)
    positions = style.time_axis(ax, model.timeline)
    style.crop_time(ax, model.timeline, judged_periods(model.period_tokens))
    half_width = 0.4 * np.diff(positions).min()
    positions = positions[1:]
    ax.bar(positions, change, 2 * half_width, color=style.OLD)
    measure = "Mean change of a word" if is_measured(model) else "Mean angle moved, in degrees"
    ax.set(title="Change in the whole vocabulary", ylabel=measure)
    ax.set_ylim(0, 1.3 * np.nanmax(change, initial=0) or 1)

    labels, change = Labels(ax), np.nan_to_num(change)
    labels.avoid(
        np.column_stack([positions - half_width, 0 * change]), np.column_stack([positions + half_width, change])
    )
    for peak in _peaks(positions, change, np.ptp(ax.get_xlim())):
        if words := table["top_words"].iloc[peak]:
            labels.add("\n".join(map(style.shortened, words)), (positions[peak], change[peak]), fontsize="small")
    if not change.any():
        ax.text(0.5, 0.5, "No change was found", transform=ax.transAxes, ha="center", color=style.GREY)
    return ax


def _peaks(positions: np.ndarray, heights: np.ndarray, axis_length: float) -> list[int]:
    """Return the highest bars that are far enough apart for each to have its label above it."""
    peaks: list[int] = []
    for bar in cosine.largest(heights, len(heights)):
        if (np.abs(positions[peaks] - positions[bar]) >= _PEAK_SPACING * axis_length).all():
            peaks.append(bar)
    return peaks[:_LABELLED_PEAKS]
