"""Shares over time, such as those of a word's senses, under a strip that counts the uses."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from timevec.plot import style
from timevec.plot.curves import LINE_STYLES, Bands, draw_curves
from timevec.time.periods import Timeline
from timevec.views import highlights

if TYPE_CHECKING:
    from timevec.word_senses import Senses

_WORDS_SHOWN = 4
_LONGEST_ENTRY = 48
_FEW_USES = 10
_MOST_NUMBERS = 25  # periods whose counts have room to be written out
_TOP, _STRIP = 1.24, (0, 0.85, 1, 0.15)  # the y limit, and the left, bottom, width and height of the strip
_TURNS = (0, 1, 4, 5, 3, 6, 2)  # through the colours, so that the two blues come furthest apart


def senses(senses: "Senses", ax: Axes | None = None) -> Axes:
    """Plot each sense's share of the uses in every period, in the band of its interval.

    Senses differ in marker and line as well as colour, so the figure can be printed in grey. The bars above count each
    period's uses. A hollow marker is a period with fewer than ten, and one with none has no marker.
    """
    if not hasattr(senses, "shares_by"):
        raise TypeError(f"senses must be the result of timevec.senses(model, corpus, word), got {senses!r:.80}")
    words = [", ".join(label.split(", ")[:_WORDS_SHOWN]) for label in senses.labels]
    legend = [f"{name}: {own}" if own else str(name) for name, own in zip(senses.labels.index, words, strict=True)]
    title = f"Senses of “{style.shortened(senses.word)}”"
    return draw_shares(ax, senses.timeline, senses.shares_by("period"), senses.level, title, legend)


def draw_shares(
    ax: Axes | None, timeline: Timeline, table: pd.DataFrame, level: float, title: str, legend: Sequence[str]
) -> Axes:
    """Draw a ``table`` of ``count``, ``share``, ``low`` and ``high``, with a row for each period and then each name.

    ``legend`` has the text for each name.
    """
    names = table.index.get_level_values(-1)[: len(legend)]
    count, share, low, high = (
        pd.DataFrame(table[column].to_numpy(float).reshape(len(timeline), -1), columns=names)
        for column in ("count", "share", "low", "high")
    )
    counts = count.sum(axis=1).round().to_numpy()
    ax = style.axes(ax, height=4.3 + 0.2 * len(names))
    styles = {
        name: at % len(LINE_STYLES) * len(style.COLORS) + _TURNS[at % len(_TURNS)] for at, name in enumerate(names)
    }
    draw_curves(ax, timeline, share, styles, Bands(low, high))
    style.crop_time(ax, timeline, counts > 0)
    is_thin, lines = np.insert(counts < _FEW_USES, highlights.breaks(timeline), False), ax.lines[-len(names) :]
    for line in lines:
        line.set_clip_on(False)
        look: dict = {"marker": line.get_marker(), "edgecolors": line.get_color(), "zorder": 3, "clip_on": False}
        times, shares = np.array(line.get_xydata())[is_thin & line.get_markevery()].T
        ax.scatter(times, shares, s=20, c="white", **look)
    ax.set(ylim=(0, _TOP), yticks=np.linspace(0, 1, 6))
    ax.spines["left"].set_bounds(0, 1)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_ylabel(f"Share of uses, with {level:.0%} interval", y=0.5 / _TOP)
    _draw_counts(ax, timeline, counts)
    style.title(ax, title)
    entries = list(zip(lines, legend, strict=True))
    style.legend(ax, entries, _LONGEST_ENTRY, loc="upper left", bbox_to_anchor=(0, -0.16), borderaxespad=0)
    return ax


def _draw_counts(ax: Axes, timeline: Timeline, counts: np.ndarray) -> None:
    limits, (lefts, rights) = ax.get_xlim(), style.period_edges(timeline)
    strip = ax.inset_axes(_STRIP, sharex=ax)
    bars = strip.bar(highlights.positions(timeline), counts, 0.8 * (rights - lefts).min(), color="#b0b0b0")
    strip.set(xlim=limits, ylim=(0, 1.4 * counts.max()), yticks=[0, counts.max()], ylabel="Uses")
    strip.yaxis.set_major_formatter(_short)
    if np.ptp(np.flatnonzero(counts)) < _MOST_NUMBERS:
        strip.bar_label(bars, [_short(count) if count else "" for count in counts], fontsize=7, color=style.GREY)
        strip.set_yticks([])
    strip.tick_params(axis="x", bottom=False, labelbottom=False)
    strip.spines[["top", "right", "left"]].set_visible(False)


def _short(count: float, _: float = 0) -> str:
    return f"{count:.0f}" if count < 10_000 else EngFormatter(places=0, sep="")(count)
