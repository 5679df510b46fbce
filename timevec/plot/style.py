"""The look that all figures share: colours, literal text and the time axis."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator

from timevec.support.text import printable
from timevec.time.periods import Timeline
from timevec.views import highlights, stillness

# Okabe and Ito's colours, which stay apart for colour-blind readers; cool and warm ones alternate.
COLORS = ("#0072B2", "#D55E00", "#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#000000")
OLD, NEW = COLORS[:2]
MARKERS = "os^DvPX"
GREY = "#555555"

_LONGEST_LABEL = 28


def rows_of(table: pd.DataFrame, function: str, *names: str) -> pd.DataFrame:
    """Return a result of ``function`` with its index as columns, if it has these ``names`` and any rows."""
    if not isinstance(table, pd.DataFrame) or not set(names) <= {*table.columns, *table.index.names, *table.attrs}:
        raise TypeError(f"table must come from timevec.{function}, with {', '.join(names)}")
    if table.empty:
        raise ValueError("there is nothing to plot: the table has no rows")
    return table.reset_index()


def axes(ax: Axes | None, width: float = 7.0, height: float = 3.8) -> Axes:
    """Return ``ax``, or those of a new figure of this size in inches, without the top and right frame."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def shortened(word: str, longest: int = _LONGEST_LABEL) -> str:
    """Return ``word``, printable, and cut if it is too long for a label."""
    word = printable(word)
    return word if len(word) <= longest else f"{word[: longest - 1]}…"


def literal(text: str) -> dict[str, Any]:
    """Return text properties that show ``text`` as it is: never as a formula, and in fonts that have its script."""
    default = font_manager.findfont(font_manager.FontProperties())
    missing = sorted({letter for letter in text if letter.isprintable() and not _has(default, letter)})
    fallbacks = dict.fromkeys(filter(None, map(_family_with, missing)))
    return {"parse_math": False, "usetex": False, "fontfamily": [*mpl.rcParams["font.family"], *fallbacks]}


def labelled(word: str, verdict: object) -> str:
    """Return ``word`` as a label, with its verdict unless it is a finding or has none."""
    return shortened(word) + (f" ({verdict})" if verdict in stillness.GLOSSES else "")


def title(ax: Axes, *lines: str) -> None:
    """Give ``ax`` a title that may hold the user's words."""
    text = "\n".join(printable(line) for line in lines if line)
    ax.set_title(text, **literal(text))


def label_rows(ax: Axes, labels: list[str]) -> None:
    """Name the rows 0, 1, ... from the top down."""
    ax.set_yticks(range(len(labels)), labels, **literal("".join(labels)))
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], longest: int = _LONGEST_LABEL, **options: Any) -> None:
    """Add a legend, by default beside the Axes, where it hides no data."""
    options = options or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    # Labels are filled in afterwards because matplotlib gives those that start with an underscore a meaning.
    box = ax.legend([handle for handle, _ in entries], ["word"] * len(entries), frameon=False, **options)
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set(text=shortened(label, longest), **literal(label))


def time_axis(ax: Axes, timeline: Timeline) -> np.ndarray:
    """Make the x axis of ``ax`` run over the periods, and return their positions on it."""
    positions = highlights.positions(timeline)
    margin = max(np.diff(positions).min() / 2, 0.01 * np.ptp(positions))
    ax.set_xlim(positions[0] - margin, positions[-1] + margin)
    labels = highlights.short_labels(timeline)
    if timeline.unit == "year" and timeline.descriptions == list(map(str, timeline.labels)):  # single years
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda year, _: highlights.with_era(str(round(year)))))
        ax.set_xlabel("Year")
        return positions
    names = dict(zip(positions, map(shortened, labels), strict=True))
    ax.xaxis.set_major_locator(_PeriodLocator(positions, max(map(len, names.values()))))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda position, _: names.get(position, "").replace("$", r"\$")))
    ax.tick_params(axis="x", labelfontfamily=literal("".join(labels))["fontfamily"])
    ax.set_xlabel("First day of week" if timeline.unit == "week" else "Period")
    return positions


def crop_time(ax: Axes, timeline: Timeline, is_wanted: np.ndarray) -> None:
    """Leave out the periods at each end that are not wanted, or a few stray rows could take most of the axis."""
    if is_wanted.any():
        (lefts, rights), (first, last) = period_edges(timeline), np.flatnonzero(is_wanted)[[0, -1]]
        ax.set_xlim(None if is_wanted[0] else lefts[first], None if is_wanted[-1] else rights[last])


def period_edges(timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """Return the edges of each period, left and right of its point. They touch, except across a gap in the text."""
    positions = highlights.positions(timeline)
    reach = np.diff(positions) / 2
    reach[highlights.breaks(timeline) - 1] = reach.min()
    return positions - np.append(reach[0], reach), positions + np.append(reach, reach[-1])


def draw_cells(ax: Axes, timeline: Timeline, values: np.ndarray, label: str, **colors: Any) -> None:
    """Draw ``values``, (rows, periods), as colours over a time axis, with their scale."""
    time_axis(ax, timeline)
    # Every other column is the space between two periods, which is empty and usually has no width.
    edges, cells = np.ravel(period_edges(timeline), "F"), np.insert(values, range(1, len(timeline)), np.nan, axis=1)
    # Vector formats would show hairlines between the cells.
    mesh = ax.pcolormesh(edges, np.arange(len(values) + 1) - 0.5, cells, rasterized=True, **colors)
    ax.figure.colorbar(mesh, ax=ax, label=label, aspect=30, pad=0.02)
    ax.set_xlim(edges[0], edges[-1])


class _PeriodLocator(Locator):
    """Ticks at the starts of periods, as many as the axis has room to label at the size it is drawn."""

    def __init__(self, positions: np.ndarray, label_length: int) -> None:
        self._positions, self._label_length = positions, label_length

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        low, high = axis.get_view_interval()
        # Matplotlib's tick space counts labels three font sizes wide; a character is about 0.65 of one.
        room = abs(high - low) / max(axis.get_tick_space(), 1) * (0.65 * self._label_length + 1) / 3
        ticks = [self._positions[0]]
        for position in self._positions[1:]:
            if position - ticks[-1] >= room:
                ticks.append(position)
        return ticks


def _has(font_path: str, letter: str) -> bool:
    return bool(font_manager.get_font(font_path).get_char_index(ord(letter)))


@cache
def _family_with(letter: str) -> str | None:
    """Return an installed font that has ``letter``, a sans-serif one if possible."""
    fonts = [font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight == 400]
    fonts = sorted((font for font in fonts if "Last Resort" not in font.name), key=lambda font: "Sans" not in font.name)
    return next((font.name for font in fonts if _has(font.fname, letter)), None)
