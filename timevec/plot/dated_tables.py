"""Figures of the tables that have rows for each period: those of `track`, `collocates` and `shares`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from timevec.own_words.collocation import Pairs, falling_and_rising
from timevec.plot import style
from timevec.plot.curves import MOST_CURVES, Bands, draw_curves
from timevec.plot.sense_shares import draw_shares
from timevec.support import checks
from timevec.time.periods import Timeline

_BLACK = len(style.COLORS) - 1
_POLE_WORDS = 3


def track(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot the lines of a table from `timevec.track`, or some of its rows, with their bands."""
    (rows, timeline), notes = _placed(table, "track", "value", "low", "high"), table.attrs
    if rows["value"].isna().all():
        raise ValueError("there is nothing to plot: no period uses these words often enough; lower min_count")
    keys = [name for name in ("word", "group") if name in rows]
    constant = [name for name in keys if rows[name].nunique() == 1]
    telling = [name for name in keys if name not in constant] or keys[:1]
    rows["line"] = rows[telling].astype(str).agg(": ".join, axis=1) if telling else "value"
    gaps = set(rows["line"][rows["group"].isin(notes.get("gaps", []))]) if "group" in rows else set()
    styles, names = _styles(rows["line"].unique().tolist(), gaps), rows["line"][rows["value"].notna()].unique().tolist()
    if len(names) > MOST_CURVES:
        raise ValueError(f"a plot can tell {MOST_CURVES} lines apart, got {len(names)}; take fewer words or groups")
    values, low, high = (
        rows.pivot(index="place", columns="line", values=column).reindex(index=range(len(timeline)), columns=names)
        for column in ("value", "low", "high")
    )
    ax, entries = draw_curves(ax, timeline, values, styles, Bands(low, high))
    limits = ax.get_ylim()
    ax.axhline(0, color=style.GREY, linewidth=0.6, zorder=1)
    ax.set_ylim(limits)
    if rows["line"].nunique() > 1:
        style.legend(ax, entries)
    subject = ", ".join(style.shortened(str(rows[name].iloc[0])) for name in constant)
    band = f"{notes['level']:.0%} band{'s' * (len(names) > 1)}" if "level" in notes else ""
    style.title(ax, f"{subject} ({band})" if subject and band else subject or band)
    label = _axis_in_words(notes.get("towards", []), notes.get("away", []))
    ax.set_ylabel(label, **style.literal(label))
    return ax


def collocates(table: pd.DataFrame, topn: int = 8, ax: Axes | None = None) -> Axes:
    """Plot the ``topn`` collocates that rise most, and those that fall most, in a table from `timevec.collocates`.

    They are chosen by their mean Dice coefficient in the earlier and the later half of the counts.
    """
    rows, timeline = _placed(table, "collocates", "collocate", "count", "log_dice")
    places, topn = rows["place"].to_numpy(), checks.whole_number("topn", topn, 1)
    sizes = np.bincount(places, rows["count"], len(timeline))
    is_late = np.cumsum(sizes) - sizes / 2 > sizes.sum() / 2
    if np.count_nonzero(sizes) < 2:
        raise ValueError("there is nothing to plot: collocates can only rise or fall between two periods with some")
    codes, names = pd.factorize(rows["collocate"])
    pairs = Pairs(places, codes, rows["count"].to_numpy(), rows["log_dice"].to_numpy())
    falling, rising = (names[own[:, 0]] for own in falling_and_rising(pairs, is_late, topn))
    if not (words := [*rising, *falling[::-1]]):
        raise ValueError("there is nothing to plot: no collocate that rises or falls is counted often enough")
    shown = rows[rows["collocate"].isin(words)].pivot(index="collocate", columns="place", values="log_dice")
    values = shown.reindex(index=words, columns=range(len(timeline))).to_numpy()
    ax = style.axes(ax, height=1.3 + 0.24 * len(words))
    style.draw_cells(ax, timeline, values, "logDice (white: not counted)", cmap="YlGnBu")
    style.crop_time(ax, timeline, sizes > 0)
    style.label_rows(ax, list(map(style.shortened, words)))
    ax.axhline(len(rising) - 0.5, color="black", linewidth=0.8)
    ax.set_ylabel("← falling     rising →")
    style.title(ax, f"Collocates of “{style.shortened(table.attrs.get('query', ''))}”")
    return ax


def shares(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Plot a table from `timevec.shares`, or some of its rows, as `senses` does.

    With several groups, each gets a line for the first rival in the table.
    """
    (rows, timeline), line = _placed(table, "shares", "name", "count", "share", "low", "high", "level"), "name"
    title = " or ".join(names := rows["name"].unique().tolist())
    if "group" in rows and rows["group"].nunique() > 1:
        rows["count"] = rows.groupby(["group", "period"])["count"].transform("sum")
        rows, line = rows[rows["name"] == names[0]], "group"
        title = f"{names[0]}, against {', '.join(names[1:])}" if len(names) > 1 else title
    index = pd.MultiIndex.from_product([range(len(timeline)), legend := rows[line].unique().tolist()])
    whole = rows.set_index(["place", line]).reindex(index)
    return draw_shares(ax, timeline, whole, table.attrs["level"], style.shortened(title, 60), legend)


def _placed(table: pd.DataFrame, function: str, *names: str) -> tuple[pd.DataFrame, Timeline]:
    """Return the rows, each with its period's ``place`` in the timeline. A table from a file has only its labels."""
    rows = style.rows_of(table, function, "period", *names)
    periods = rows["period"].drop_duplicates().tolist()
    timeline = Timeline.from_json(table.attrs["timeline"]) if "timeline" in table.attrs else None
    if timeline is None or not set(periods) <= set(timeline.labels):
        timeline = Timeline.from_keys(periods)
    return rows.assign(place=rows["period"].map({own: timeline.index(own) for own in periods}).astype(int)), timeline


def _styles(names: list[str], gaps: set[str]) -> dict[str, int] | None:
    """Draw the gap of two groups in black, and a group's gap to the rest dashed in its colour."""
    if len(names) == 3:
        return {name: _BLACK if name in gaps else place for place, name in enumerate(names)}
    if len(names) == 2 * len(gaps) <= 2 * len(style.COLORS):
        lines = [name for name in names if name not in gaps], [name for name in names if name in gaps]
        return {name: lap * len(style.COLORS) + place for lap in (0, 1) for place, name in enumerate(lines[lap])}
    return None


def _axis_in_words(towards: list[str], away: list[str]) -> str:
    up, down = (
        style.shortened(", ".join(words[:_POLE_WORDS]) + ", …" * (len(words) > _POLE_WORDS))
        for words in (towards, away)
    )
    if up and down:
        return f"← {down}     {up} →" if len(up + down) < 36 else f"Towards {up}\naway from {down}"
    return f"Towards {up}" if up else f"Away from {down}" if down else "Value"
