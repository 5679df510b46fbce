"""Labels that keep clear of each other, of the points and of the frame."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation, Text

from timevec.plot import style

_GAPS = (5, 12, 20, 30, 42, 56, 72, 90)  # from a point to its label, in points
_ANGLES = np.radians([90, 270, 0, 180, 45, 135, 315, 225, 68, 112, 248, 292, 22, 158, 202, 338])
_POINT_RADIUS = 3.5
_PADDING = 1.5


class Labels(Artist):
    """Puts each label in the nearest free place whenever the figure is drawn, so that any size and layout works."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._labels: list[Annotation] = []
        self._obstacles = np.empty((0, 4))
        self.set_zorder(0)  # so that it is drawn, and places the labels, before they are
        self.set_in_layout(False)
        ax.add_artist(self)

    def add(self, text: str, point: Any, **properties: Any) -> None:
        """Label ``point``. Labels that are added first get the best places."""
        leader = {"arrowstyle": "-", "linewidth": 0.5, "color": "#999999", "shrinkA": 0, "shrinkB": _POINT_RADIUS}
        properties |= {"ha": "center", "va": "center", "arrowprops": leader, "in_layout": False, **style.literal(text)}
        self._labels.append(self._ax.annotate(text, tuple(point), (0, 0), textcoords="offset points", **properties))
        self.avoid(np.array([point]))

    def avoid(self, corners: np.ndarray, opposite: np.ndarray | None = None) -> None:
        """Keep labels off points, or off the boxes between them and their ``opposite`` corners: (n, 2), as data."""
        boxes = np.hstack([corners, corners if opposite is None else opposite])
        self._obstacles = np.vstack([self._obstacles, boxes])

    def draw(self, renderer: RendererBase) -> None:
        scale = np.asarray(renderer.points_to_pixels(1.0))
        taken = self._ax.transData.transform(self._obstacles.reshape(-1, 2)).reshape(-1, 4) / scale
        taken += _POINT_RADIUS * np.array([-1, -1, 1, 1])
        frame = np.array([self._ax.bbox.extents]) / scale
        directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        for label in self._labels:
            half = Text.get_window_extent(label, renderer).size / scale / 2 + _PADDING
            offsets = np.vstack([directions * gap + np.clip(directions * 1.5, -1, 1) * half for gap in _GAPS])
            centres = self._ax.transData.transform(label.xy) / scale + offsets
            boxes = np.hstack([centres - half, centres + half])
            hidden = _overlap(boxes, taken) + 4 * half.prod() - _overlap(boxes, frame)
            best = int(hidden.round(3).argmin())
            label.set_position(tuple(offsets[best]))
            if label.arrow_patch is not None:
                label.arrow_patch.set_visible(best >= len(_ANGLES))
            taken = np.vstack([taken, boxes[best]])


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the area that each of ``boxes`` shares with ``others``. A box is (left, bottom, right, top)."""
    sides = np.minimum(boxes[:, None, 2:], others[:, 2:]) - np.maximum(boxes[:, None, :2], others[:, :2])
    return sides.clip(min=0).prod(axis=2).sum(axis=1)
