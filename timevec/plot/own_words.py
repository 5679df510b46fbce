"""The figures of `examine`, `collocates` and `shares`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from timevec.own_words.collocation import Pairs, falling_and_rising
from timevec.plot import style
from timevec.plot.sense_shares import draw_shares
from timevec.support import checks
from timevec.time.periods import Timeline


def examine(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the size of each change in a table from `timevec.examine`, with its interval, verdict and date."""
    _check(table, "examine", {"change", "change_low", "change_high", "verdict", "when"}, is_dated=False)
    rows, ax = table.sort_values("change", na_position="first"), style.axes(ax, height=1.1 + 0.27 * len(table))
    places, is_found = np.arange(len(rows)), rows["verdict"].isin(["changed", "slight"])
    colors = np.where(is_found, style.NEW, style.GREY).tolist()
    ax.hlines(places, rows["change_low"], rows["change_high"], colors, linewidth=1.2)
    ax.scatter(
        rows["change"],
        places,
        28,
        np.where(is_found, style.NEW, "white").tolist(),
        edgecolors=colors,
        zorder=3,
        clip_on=False,
    )
    ax.set(xlim=(0, None), ylim=(-0.6, len(rows) - 0.4), xlabel="Change, with 90% interval")
    _label_rows(ax, list(map(str, rows.index)))
    for place, verdict, when in zip(places.tolist(), rows["verdict"], rows["when"], strict=True):
        text = verdict if pd.isna(when) else f"{verdict}, {style.shortened(str(when))}"
        ax.annotate(text, (1.02, place), xycoords=ax.get_yaxis_transform(), va="center", **style.literal(text))
    return ax


def collocates(table: pd.DataFrame, topn: int = 8, ax: Axes | None = None) -> Axes:
    """Plot the ``topn`` collocates that rise most, and those that fall most, in a table from `timevec.collocates`.

    They are chosen by their mean Dice coefficient in the earlier and the later half of the counts.
    """
    timeline = _timeline_of(_check(table, "collocates", {"count", "log_dice", "period", "collocate"}))
    rows, topn = table.reset_index(), checks.whole_number("topn", topn, 1)
    rows["place"] = places = pd.Index(timeline.labels, tupleize_cols=False).get_indexer(pd.Index(rows["period"]))
    sizes = np.bincount(places, rows["count"], len(timeline))
    is_late = np.cumsum(sizes) - sizes / 2 > sizes.sum() / 2
    if np.count_nonzero(sizes) < 2:
        raise ValueError(
            "there is nothing to plot: collocates can only rise or fall between two periods that have some"
        )
    codes, names = pd.factorize(rows["collocate"])
    pairs = Pairs(places, codes, rows["count"].to_numpy(), rows["log_dice"].to_numpy())
    falling, rising = (names[own[:, 0]] for own in falling_and_rising(pairs, is_late, topn))
    if not (words := [*falling, *rising[::-1]]):
        raise ValueError("there is nothing to plot: no collocate that rises or falls is counted often enough")
    shown = rows[rows["collocate"].isin(words)].pivot(index="collocate", columns="place", values="log_dice")
    values, ax = (
        shown.reindex(index=words, columns=range(len(timeline))),
        style.axes(ax, height=1.3 + 0.24 * len(words)),
    )
    style.time_axis(ax, timeline)
    # Every other column is the gap between two periods.
    edges, cells = (
        np.ravel(style.period_edges(timeline), "F"),
        np.insert(values.to_numpy(), range(1, len(timeline)), np.nan, 1),
    )
    mesh = ax.pcolormesh(edges, np.arange(len(words) + 1) - 0.5, cells, cmap="YlGnBu")
    ax.axhline(len(falling) - 0.5, color="black", linewidth=0.8)
    style.crop_time(ax, timeline, sizes > 0)
    ax.figure.colorbar(mesh, ax=ax, label="logDice (white: not counted)")
    _label_rows(ax, words)
    ax.set_ylabel("← falling     rising →")
    style.title(ax, f"Collocates of “{style.shortened(table.attrs.get('query', ''))}”")
    return ax


def shares(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a table from `timevec.shares`, or some of its rows, as `senses` does.

    With several groups, each gets a line for the first rival in the table.
    """
    timeline = _timeline_of(_check(table, "shares", {"count", "share", "low", "high", "period", "name"}))
    rows, line = table.reset_index(), "name"
    title = " or ".join(names := rows["name"].unique().tolist())
    if "group" in rows and rows["group"].nunique() > 1:
        rows["count"] = rows.groupby(["group", "period"])["count"].transform("sum")
        rows, line = rows[rows["name"] == names[0]], "group"
        title = f"{names[0]}, against {', '.join(names[1:])}" if len(names) > 1 else title
    index = pd.MultiIndex.from_product([timeline.labels, legend := rows[line].unique().tolist()])
    whole = rows.set_index(["period", line]).reindex(index)
    return draw_shares(ax, timeline, whole, table.attrs["level"], style.shortened(title, 60), legend)


def _check(table: pd.DataFrame, function: str, names: set[str], is_dated: bool = True) -> pd.DataFrame:
    is_table = isinstance(table, pd.DataFrame) and names <= {*table.columns, *table.index.names}
    if not is_table or (is_dated and "timeline" not in table.attrs):
        raise TypeError(f"table must come from timevec.{function}, with {', '.join(sorted(names))}")
    if table.empty:
        raise ValueError("there is nothing to plot: the table has no rows")
    return table


def _timeline_of(table: pd.DataFrame) -> Timeline:
    return Timeline.from_json(table.attrs["timeline"])


def _label_rows(ax: Axes, words: list[str]) -> None:
    ax.set_yticks(range(len(words)), list(map(style.shortened, words)), **style.literal("".join(words)))
