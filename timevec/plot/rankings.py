"""Figures with a row for each word: those of `compare` and `examine`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from timevec.plot import style
from timevec.support import checks
from timevec.time.periods import Timeline
from timevec.vectors.changes import DEFAULT_FDR
from timevec.views import highlights, stillness

_MOST_WORDS = 100
_BARS_WIDTH = 0.2  # of the Axes
_COLUMNS = (0.23, 0.62)  # where each side's contexts start
_LONGEST_CONTEXTS = 44


def compare(table: pd.DataFrame, topn: int = 15, ax: Axes | None = None) -> Axes:
    """Plot the first rows of a table from `timevec.compare`: each word's difference, and each side's contexts.

    A bar is hollow if the difference may be chance.
    """
    rows = style.rows_of(table, "compare", "word", "difference", "q_value")
    rows = rows.head(checks.whole_number("topn", topn, 1, _MOST_WORDS))
    if len(sides := [name.removeprefix("contexts_") for name in rows.filter(regex="^contexts_").columns]) != 2:
        raise TypeError("table must come from timevec.compare, with each side's contexts")
    ax = style.axes(ax, width=10, height=0.27 * len(rows) + 1.1)
    places, fdr = np.arange(len(rows)), table.attrs.get("fdr", DEFAULT_FDR)
    is_found = (rows["q_value"] <= fdr).to_numpy()
    ax.barh(places, rows["difference"], 0.6, color=np.where(is_found, style.GREY, "white"), edgecolor=style.GREY)
    largest = max(rows["difference"].max(), 1e-3)
    ticks = [tick for tick in MaxNLocator(3).tick_values(0, largest) if tick <= largest]
    ax.set(xlim=(0, largest / _BARS_WIDTH), xticks=ticks)
    ax.spines["bottom"].set_bounds(0, largest)
    ax.set_xlabel("Difference", x=_BARS_WIDTH / 2)
    style.label_rows(ax, [_label(row) for _, row in rows.iterrows()])
    where: dict = {"transform": ax.get_yaxis_transform(), "size": "small", "clip_on": True}
    for side, left, color in zip(sides, _COLUMNS, (style.OLD, style.NEW), strict=True):
        heading = style.shortened(side)
        ax.text(left, 1.01, heading, transform=ax.transAxes, color=color, weight="bold", **style.literal(heading))
        for place, contexts in enumerate(rows[f"contexts_{side}"].astype(object).fillna("")):
            text = style.shortened(str(contexts), _LONGEST_CONTEXTS)
            text = text if text == contexts else text.rpartition(" ")[0] or text
            ax.text(left, place, text, color=color, va="center", **where, **style.literal(text))
    if not is_found.all():
        hollow = Patch(facecolor="white", edgecolor=style.GREY)
        style.legend(ax, [(hollow, f"may be chance (q > {fdr:g})")], loc="upper right", bbox_to_anchor=(1, 0))
    return ax


def examine(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the size of each change in a table from `timevec.examine`, with its interval, verdict and date."""
    rows = style.rows_of(table, "examine", "word", "change", "change_low", "change_high", "verdict", "when")
    rows, ax = rows.sort_values("change", ascending=False), style.axes(ax, height=1.1 + 0.27 * len(table))
    places, is_found = np.arange(len(rows)), rows["verdict"].isin(["changed", "slight"])
    colors, faces = (np.where(is_found, style.NEW, other).tolist() for other in (style.GREY, "white"))
    ax.hlines(places, rows["change_low"], rows["change_high"], colors, linewidth=1.2)
    ax.scatter(rows["change"], places, 28, faces, edgecolors=colors, zorder=3, clip_on=False)
    ax.set(xlim=(0, None), xlabel="Change, with 90% interval")
    style.label_rows(ax, list(map(style.shortened, rows["word"])))
    names = {}
    if "timeline" in table.attrs:  # a table from a file has only its labels
        timeline = Timeline.from_json(table.attrs["timeline"])
        names = dict(zip(timeline.labels, highlights.short_labels(timeline), strict=True))
    for place, verdict, when in zip(places.tolist(), rows["verdict"], rows["when"], strict=True):
        text = verdict if pd.isna(when) else f"{verdict}, {style.shortened(str(names.get(when, when)))}"
        ax.annotate(text, (1.02, place), xycoords=ax.get_yaxis_transform(), va="center", **style.literal(text))
    return ax


def _label(row: pd.Series) -> str:
    notes = [str(row[name]) for name in ("group", "kind") if pd.notna(row.get(name)) and row[name] != "sense"]
    notes += [row["verdict"]] if row.get("verdict") in stillness.GLOSSES else []
    return style.shortened(row["word"]) + (f" ({', '.join(map(style.shortened, notes))})" if notes else "")
