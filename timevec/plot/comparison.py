"""The figure of `compare`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from timevec.plot import style
from timevec.support import checks
from timevec.vectors.changes import DEFAULT_FDR
from timevec.views import stillness

_MOST_WORDS = 100
_BARS_WIDTH = 0.2  # of the Axes
_COLUMNS = (0.23, 0.62)  # where each side's contexts start
_LONGEST_CONTEXTS = 44


def compare(table: pd.DataFrame, topn: int = 15, ax: Axes | None = None) -> Axes:
    """Plot the first rows of a table from `timevec.compare`: each word's difference, and each side's contexts.

    A bar is hollow if the difference may be chance.
    """
    columns = list(map(str, table.columns)) if isinstance(table, pd.DataFrame) else []
    sides = [name.removeprefix("contexts_") for name in columns if name.startswith("contexts_")]
    if len(sides) != 2 or not {"difference", "q_value"} <= set(columns):
        raise TypeError("table must come from timevec.compare, with difference, q_value and each side's contexts")
    rows = table.head(checks.whole_number("topn", topn, 1, _MOST_WORDS))
    rows = rows.set_index("word") if "word" in columns else rows
    if rows.empty:
        raise ValueError("there is nothing to plot: the table has no words")
    ax = style.axes(ax, width=10, height=0.27 * len(rows) + 1.1)
    places, fdr = np.arange(len(rows)), table.attrs.get("fdr", DEFAULT_FDR)
    is_found = (rows["q_value"] <= fdr).to_numpy()
    ax.barh(places, rows["difference"], 0.6, color=np.where(is_found, style.GREY, "white"), edgecolor=style.GREY)
    largest = max(rows["difference"].max(), 1e-3)
    ticks = [tick for tick in MaxNLocator(3).tick_values(0, largest) if tick <= largest]
    ax.set(xlim=(0, largest / _BARS_WIDTH), ylim=(len(rows) - 0.4, -0.6), xticks=ticks)
    ax.spines["bottom"].set_bounds(0, largest)
    ax.set_xlabel("Difference", x=_BARS_WIDTH / 2)
    labels = [_label(str(word), row) for word, row in rows.iterrows()]
    ax.set_yticks(places, labels, **style.literal("".join(labels)))
    ax.tick_params(axis="y", length=0)
    for side, left, color in zip(sides, _COLUMNS, (style.OLD, style.NEW), strict=True):
        heading = style.shortened(side)
        ax.text(left, 1.01, heading, transform=ax.transAxes, color=color, weight="bold", **style.literal(heading))
        for place, contexts in enumerate(rows[f"contexts_{side}"].astype(object).fillna("")):
            text = style.shortened(str(contexts), _LONGEST_CONTEXTS)
            text = text if text == contexts else text.rpartition(" ")[0] or text
            where: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "va": "center", "clip_on": True}
            ax.text(left, place, text, color=color, size="small", **where, **style.literal(text))
    if not is_found.all():
        hollow = Patch(facecolor="white", edgecolor=style.GREY)
        style.legend(ax, [(hollow, f"may be chance (q > {fdr:g})")], loc="upper right", bbox_to_anchor=(1, 0))
    return ax


def _label(word: str, row: pd.Series) -> str:
    notes = [str(row[name]) for name in ("group", "kind") if pd.notna(row.get(name)) and row[name] != "sense"]
    notes += [row["verdict"]] if row.get("verdict") in stillness.GLOSSES else []
    return style.shortened(word) + (f" ({', '.join(map(style.shortened, notes))})" if notes else "")
