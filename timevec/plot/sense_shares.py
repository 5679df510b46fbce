"""The shares of a word's senses over time."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from timevec.plot import style
from timevec.plot.curves import LINE_STYLES, Bands, draw_curves
from timevec.views import highlights

if TYPE_CHECKING:
    from timevec.word_senses import Senses

_WORDS_SHOWN = 4
_LONGEST_ENTRY = 48
_FEW_USES = 10
_TURNS = (0, 1, 4, 5, 3, 6, 2)  # through the colours, so that the two blues come furthest apart


def senses(senses: "Senses", ax: Axes | None = None) -> Axes:
    """Plot each sense's share of the uses in every period, in the band of its interval.

    Senses differ in marker and line as well as colour, so the figure can be printed in grey. A hollow marker is a
    period with fewer than ten uses.
    """
    if not hasattr(senses, "shares"):
        raise TypeError(f"senses must be the result of timevec.senses(model, corpus, word), got {senses!r:.80}")
    ax = style.axes(ax, height=3.8 + 0.2 * len(senses.labels))
    turns = {name: _TURNS[number % len(_TURNS)] for number, name in enumerate(senses.labels.index)}
    styles = {name: at % len(LINE_STYLES) * len(style.COLORS) + turns[name] for at, name in enumerate(turns)}
    draw_curves(ax, senses.timeline, senses.shares, styles, Bands(senses.low, senses.high))
    style.crop_time(ax, senses.timeline, senses.counts.to_numpy() > 0)
    is_thin = np.insert(senses.counts.to_numpy() < _FEW_USES, highlights.breaks(senses.timeline), False)
    entries = []
    for line, (name, label) in zip(ax.lines[-len(turns) :], senses.labels.items(), strict=True):
        line.set_clip_on(False)
        look: dict = {"marker": line.get_marker(), "edgecolors": line.get_color(), "zorder": 3, "clip_on": False}
        times, shares = np.array(line.get_xydata())[is_thin & line.get_markevery()].T
        ax.scatter(times, shares, s=20, c="white", **look)
        entries.append((line, f"{name}: {', '.join(label.split(', ')[:_WORDS_SHOWN])}"))
    ax.set_ylim(0, 1)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_ylabel(f"Share of uses, with {senses.level:.0%} interval")
    style.title(ax, f"Senses of “{style.shortened(senses.word)}”")
    style.legend(ax, entries, _LONGEST_ENTRY, loc="upper left", bbox_to_anchor=(0, -0.17), borderaxespad=0)
    return ax
