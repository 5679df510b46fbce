"""Curves over a time axis that can be told apart, with or without bands."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from timevec.plot import style
from timevec.time.periods import Timeline
from timevec.views import highlights

LINE_STYLES = ("-", "--", ":")
MOST_CURVES = len(style.COLORS) * len(LINE_STYLES)
_MOST_MARKERS = 25


class Bands(NamedTuple):
    """The ends of the bands around some curves, in tables of the same shape as theirs."""

    low: pd.DataFrame
    high: pd.DataFrame


def draw_curves(
    ax: Axes | None,
    timeline: Timeline,
    table: pd.DataFrame,
    styles: dict[str, int] | None = None,
    bands: Bands | None = None,
) -> tuple[Axes, list[tuple[Artist, str]]]:
    """Draw each column of ``table``, which has a row for each period. Return the Axes, and a legend's entries."""
    ax = style.axes(ax, height=max(3.8, 0.25 * table.shape[1] + 1))
    positions, breaks = style.time_axis(ax, timeline), highlights.breaks(timeline)

    def broken(values: np.ndarray | pd.Series) -> np.ndarray:
        return np.insert(np.asarray(values, float), breaks, np.nan)

    lines, times = {}, broken(positions)
    for number, name in enumerate(table.columns):
        lap, color = divmod(styles[name] if styles else number, len(style.COLORS))
        values = broken(table[name])
        look: dict = {"color": style.COLORS[color], "linestyle": LINE_STYLES[lap], "marker": style.MARKERS[color]}
        (lines[name],) = ax.plot(times, values, **look, markersize=4, markevery=_marked(values), label=str(name))
        if bands is not None:
            low, high = broken(bands.low[name]), broken(bands.high[name])
            ax.fill_between(times, low, high, color=style.COLORS[color], alpha=0.16, linewidth=0)
            alone = _is_alone(low) & ~np.isnan(low)
            ax.vlines(times[alone], low[alone], high[alone], color=style.COLORS[color], alpha=0.3, linewidth=4)
    if bands is not None:
        _keep_curves_in_view(ax, table.to_numpy(float), (bands.high - bands.low).to_numpy(float))
    ax.grid(axis="y", color="#e8e8e8", linewidth=0.6)
    ax.set_axisbelow(True)
    # In the order in which the curves end, the legend can be read without telling colours apart.
    return ax, [(lines[name], name) for name in table.ffill().iloc[-1].sort_values(ascending=False).index]


def _marked(values: np.ndarray) -> list[bool]:
    """Choose the points that get a marker: a few along a long curve, and all that no line reaches."""
    regular = np.arange(len(values)) % -(-len(values) // _MOST_MARKERS) == 0
    return (regular | _is_alone(values)).tolist()


def _is_alone(values: np.ndarray) -> np.ndarray:
    """Whether no line or band reaches each point."""
    known = np.pad(~np.isnan(values), 1)
    return ~(known[:-2] | known[2:])


def _keep_curves_in_view(ax: Axes, values: np.ndarray, widths: np.ndarray) -> None:
    """Let the band of a period with two or three witnesses run off the plot, or it would flatten every curve."""
    if np.nansum(widths) > 0:
        low, high = ax.get_ylim()
        room = max(np.nanmedian(widths), 0.2 * (np.nanmax(values) - np.nanmin(values)))
        ax.set_ylim(max(low, np.nanmin(values) - room), min(high, np.nanmax(values) + room))
