"""A map of a word's path from its old neighbours to its new ones."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from timevec.plot import style
from timevec.plot.labels import Labels
from timevec.support import checks
from timevec.vectors import Model, cosine, result_of
from timevec.vectors.measured import min_count_for
from timevec.views import highlights, stillness

_MOST_STOPS = 5
_MOST_NEIGHBORS = 20
_SHORTEST_LEG = 0.04  # as a share of the cosine distance between the two ends
_SCALING_ROUNDS = 200


@stillness.said_in_the_view()
def path(
    model: Model,
    word: str,
    start: Any = None,
    end: Any = None,
    ax: Axes | None = None,
    *,
    topn: int = 8,
    min_count: int | None = None,
) -> Axes:
    """Map the path of ``word`` among the ``topn`` neighbours that it lost and the ``topn`` that it gained.

    ``start`` and ``end`` are as in ``neighbor_changes``. Old neighbours are placed by their vectors at ``start`` and
    new ones by theirs at ``end``. Distances on the map approximate cosine distances; its axes mean nothing.
    """
    model = result_of(model)
    checks.whole_number("topn", topn, 1, _MOST_NEIGHBORS)
    min_count = min_count_for(model, model.row(word), min_count)
    changes = model.neighbor_changes(word, start, end, topn, min_count=min_count)
    lost, gained = highlights.lost_and_gained(changes)
    first, last = (model.timeline.index(changes.attrs[side]) for side in ("start", "end"))
    paths = model.word_vectors.of(model.rows([word, *lost, *gained]))
    attested = np.flatnonzero(model.attested(model.row(word), min_count))
    stops = _stops(paths[:, 0], attested[(attested >= first) & (attested <= last)])
    vectors = np.vstack([paths[stops, 0], paths[first, 1 : 1 + len(lost)], paths[last, 1 + len(lost) :]])
    route, old, new = np.split(_flatten(vectors, len(stops) - 1), [len(stops), len(stops) + len(lost)])

    ax = style.axes(ax, height=4.8)
    labels, names = Labels(ax), highlights.short_labels(model.timeline)
    ax.plot(*route.T, "o", color="black", markersize=6)
    for origin, destination in pairwise(route):
        arrow = {"arrowstyle": "-|>", "color": "black", "shrinkA": 3, "shrinkB": 3, "linewidth": 1.3}
        ax.annotate("", destination, origin, arrowprops=arrow)
        labels.avoid(np.linspace(origin, destination, 30))
    for point, stop in zip(route, stops, strict=True):
        labels.add(style.shortened(names[stop] if len(stops) > 1 else word), point, fontweight="bold")
    key = []
    for points, words, color, marker, name in [
        (old, lost, style.OLD, "s", f"near in {names[first]}"),
        (new, gained, style.NEW, "^", f"near in {names[last]}"),
    ]:
        key.append((ax.plot(*points.T, marker, color=color, markersize=5)[0], name))
        for point, neighbor in zip(points, words, strict=True):
            labels.add(style.shortened(neighbor), point, color=color)
    style.legend(ax, key, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, borderaxespad=0)
    still = ", held still in these periods" if model.word_vectors.moves[model.row(word)] else ", held still"
    style.title(ax, f"The path of “{style.shortened(word)}”" + still * (len(stops) == 1), stillness.remark(model, word))
    ax.set_axis_off()
    ax.margins(0.12)
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _stops(vectors: np.ndarray, periods: np.ndarray) -> list[int]:
    """Choose the periods to show: the two ends, and those between at which the word had moved on noticeably."""
    first, last = periods[0], periods[-1]
    whole = cosine.distance(vectors[first], vectors[last])
    if whole == 0:
        return [first]
    stops = [first]
    for period in np.unique(periods[np.linspace(0, len(periods) - 1, _MOST_STOPS).round().astype(int)])[1:-1]:
        if cosine.distance(vectors[period], vectors[[stops[-1], last]]).min() > _SHORTEST_LEG * whole:
            stops.append(period)
    return [*stops, last]


def _flatten(vectors: np.ndarray, last_stop: int) -> np.ndarray:
    """Lay vectors out in a plane by stress majorisation, turned so that the path runs from left to right.

    Principal components alone, which give the starting layout, would pile each group of neighbours up in one spot.
    """
    directions = cosine.unit(vectors.astype(float))
    wanted = cosine.distance(directions[:, None], directions)
    components, sizes, _ = np.linalg.svd(directions - directions.mean(axis=0))
    points = np.pad(components[:, : len(sizes)] * sizes, ((0, 0), (0, 2)))[:, :2] @ np.array([1, 1j])
    for _ in range(_SCALING_ROUNDS):
        apart = points[:, None] - points
        points = (wanted * apart / np.maximum(np.abs(apart), 1e-12)).mean(axis=1)
    points *= np.exp(-1j * np.angle(points[last_stop] - points[0]))
    return np.column_stack([points.real, points.imag])
