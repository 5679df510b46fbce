"""Figures that sum up many words: a heat map of their changes, the vocabulary's timeline, and the date of a text."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from timevec.plot import style
from timevec.plot.labels import Labels
from timevec.support import checks
from timevec.time.periods import judged_periods
from timevec.vectors import Model, cosine, result_of
from timevec.vectors.dating import Splitting, Text
from timevec.vectors.measured import is_measured
from timevec.vectors.parts import Words, listed, or_default
from timevec.views import highlights, stillness

_PALE = "#bbbbbb"
_MOST_ROWS = 200
_LABELLED_PEAKS = 5
_PEAK_SPACING = 0.12  # as a share of the time axis


@stillness.said_in_the_view()
def heatmap(
    model: Model, words: Words | None = None, ax: Axes | None = None, *, topn: int = 20, min_count: int | None = None
) -> Axes:
    """Show how far each word is, in each period, from where it was first attested.

    A sudden change is an edge and a drift is a gradient. By default, ``words`` are the ``topn`` most changed, in the
    order of their changes.
    """
    model = result_of(model)
    if words is None:
        top = model.change_scores(min_count=min_count).dropna().nlargest(checks.whole_number("topn", topn, 1)).index
        if top.empty:
            raise ValueError(f"no word has {or_default(min_count)} uses on both sides of a change; lower min_count")
        when = model.changes.when[model.rows(top)]
        words = top[np.lexsort((when, when < 0))]
    words = listed(words)
    checks.whole_number("the number of words in a heat map", len(words), 1, _MOST_ROWS)
    # The default solver pools short periods, so its vectors hold wherever a word is used at all.
    min_count = 1 if min_count is None and is_measured(model) else or_default(min_count)
    distances = 1 - model.self_similarity(words, min_count=min_count).to_numpy().T

    ax = style.axes(ax, height=max(2.6, 1.4 + 0.21 * len(words)))
    highest, positions = np.nanmax(distances, initial=0.01), highlights.positions(model.timeline)
    style.draw_cells(ax, model.timeline, distances, "Cosine distance", cmap="Blues", vmin=0, vmax=highest)
    style.crop_time(ax, model.timeline, judged_periods(model.period_tokens))
    style.label_rows(ax, list(map(style.labelled, words, model.verdicts(words))))
    ax.patch.set(hatch="////", edgecolor=_PALE, linewidth=0)
    ax.spines[["top", "right"]].set_visible(True)

    changed = [row for row, word in enumerate(words) if highlights.change_spans(model, word, min_count)]
    when = model.changes.when[model.rows(words)][changed]
    (dots,) = ax.plot(np.where(when > 0, positions[when], np.nan), changed, "ok", markersize=4.5, markerfacecolor="w")
    key = [(dots, "largest change"), (Patch(facecolor="white", edgecolor=_PALE, hatch="////"), "too few uses")]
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
    labels.avoid(np.c_[positions - half_width, 0 * change], np.c_[positions + half_width, change])
    for peak in _peaks(positions, change, np.ptp(ax.get_xlim())):
        if words := table["top_words"].iloc[peak]:
            labels.add("\n".join(map(style.shortened, words)), (positions[peak], change[peak]), fontsize="small")
    if not change.any():
        ax.text(0.5, 0.5, "No change was found", transform=ax.transAxes, ha="center", color=style.GREY)
    return ax


def date(model: Model, text: Text, ax: Axes | None = None, *, topn: int = 8, tokenizer: Splitting = None) -> Axes:
    """Plot the probability that ``text`` is from each period, and name the ``topn`` words that decided it."""
    model, text = result_of(model), text if isinstance(text, str) else list(text)  # type: ignore[assignment]
    chances = model.date(text, tokenizer=tokenizer)
    clues = model.date_clues(text, checks.whole_number("topn", topn, 1, 15), tokenizer=tokenizer)
    is_likely = chances.index.isin(chances.attrs["likely"])

    ax = style.axes(ax)
    positions = style.time_axis(ax, model.timeline)
    ax.bar(positions, chances, 0.8 * np.diff(positions).min(), color=np.where(is_likely, style.OLD, _PALE))
    ax.set(ylabel="Probability", ylim=(0, 1.08 * chances.max()))
    ax.yaxis.set_major_formatter(lambda chance, _: f"{100 * chance:.3g}%")
    style.title(ax, f"Most likely {highlights.long_labels(model.timeline)[chances.argmax()]}")
    style.legend(ax, [(Patch(color=style.OLD), f"{chances[is_likely].sum():.0%} together")])
    words = "\n".join(map(style.shortened, clues.index[clues["support"] > 0]))
    if words:
        ax.text(1.03, 0.85, f"Decided by:\n{words}", transform=ax.transAxes, va="top", **style.literal(words))
    return ax


def _peaks(positions: np.ndarray, heights: np.ndarray, axis_length: float) -> list[int]:
    """Return the highest bars that are far enough apart for each to have its label above it."""
    peaks: list[int] = []
    for bar in cosine.largest(heights, len(heights)):
        if (np.abs(positions[peaks] - positions[bar]) >= _PEAK_SPACING * axis_length).all():
            peaks.append(bar)
    return peaks[:_LABELLED_PEAKS]
