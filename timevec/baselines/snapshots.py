"""Vectors held period by period, each period with a vocabulary of its own."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from timevec.time.periods import Timeline
from timevec.vectors import Trajectories


class Snapshot(NamedTuple):
    """One period's ``vectors`` (float32, (rows, vector_size)) for the increasing ``rows`` of a shared vocabulary."""

    rows: np.ndarray
    vectors: np.ndarray


@dataclass(frozen=True, repr=False)
class SeparateVectors:
    """Each period's vectors in a space of its own, ready for `align`. The other attributes are a model's."""

    words: list[str]
    timeline: Timeline
    counts: np.ndarray
    period_tokens: np.ndarray
    snapshots: list[Snapshot]
    parameters: dict[str, Any]


def join(snapshots: list[Snapshot], n_words: int) -> Trajectories:
    """Join snapshots of one space into paths. Where a word has no vector it keeps its last, or else its first."""
    base = np.zeros((n_words, snapshots[0].vectors.shape[1]), np.float32)
    for rows, vectors in reversed(snapshots):
        base[rows] = vectors
    current, seen = base.copy(), np.zeros(n_words, bool)
    steps = np.empty((sum(len(rows) for rows, _ in snapshots), base.shape[1]), np.float32)
    word, period, n_steps = np.empty(len(steps), np.int32), np.empty(len(steps), np.int32), 0
    for index, (rows, vectors) in enumerate(snapshots):
        known = seen[rows]
        filled = slice(n_steps, n_steps := n_steps + int(known.sum()))
        word[filled], period[filled] = rows[known], index
        np.subtract(vectors[known], current[rows[known]], out=steps[filled])
        current[rows], seen[rows] = vectors, True
    return Trajectories(len(snapshots), base, word[:n_steps], period[:n_steps], period[:n_steps], steps[:n_steps])
