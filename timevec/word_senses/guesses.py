"""Ways to divide some uses in two. Each starts from another guess, and so may end somewhere else."""

from collections.abc import Iterator

import numpy as np

from timevec.stats.cells import Floats
from timevec.stats.clusters import far_apart, spherical_clusters
from timevec.vectors import cosine
from timevec.word_senses.distinctness import Judge
from timevec.word_senses.mixture import Mixture

_AXES = 2
_CLUSTER_COUNTS = (4, 6, 9, 12)
_LEAST_HALF = 0.12  # the smaller a half, the likelier it is to look different by chance


def divisions(mixture: Mixture, judge: Judge) -> Iterator[np.ndarray]:
    """Yield memberships of shape (uses, 2)."""
    axes = _main_axes(mixture.similarities, _AXES + 2, 24).T[:_AXES]
    for leanings in [*axes, *(_best_date(mixture) if judge.change is None else [judge.change])]:
        yield mixture.refine(mixture.guess(leanings))
    # The widest gap is often that between one set phrase and the rest. So also try every union of small clusters.
    places = mixture.votes @ _main_axes(mixture.votes, max(_CLUSTER_COUNTS) + 4, 12)
    for count in _CLUSTER_COUNTS:
        directions = cosine.unit(places[:, : count + 4])
        found = spherical_clusters(directions, far_apart(directions, count))
        clusters = (found[:, None] == np.unique(found)).astype(np.float64)
        choices = np.arange(1, 2 ** (clusters.shape[1] - 1))[:, None] >> np.arange(clusters.shape[1]) & 1
        choices = choices[np.abs(choices @ clusters.mean(axis=0) - 0.5) <= 0.5 - _LEAST_HALF]
        if len(choices):
            first = 0.05 + 0.9 * clusters @ choices[judge.preferences(clusters, choices).argmax()]
            yield mixture.refine(np.column_stack([first, 1 - first]), rounds=2)


def _main_axes(matrix: Floats, count: int, steps: int) -> Floats:
    """Approximate the leading eigenvectors, but for the constant one, by repeated multiplication."""
    axes = np.random.default_rng(0).standard_normal((len(matrix), count), np.float32)
    for _ in range(steps // 2):
        axes = matrix @ (matrix @ axes)
        axes = np.linalg.qr(axes - axes.mean(axis=0))[0]
    return axes


def _best_date(mixture: Mixture) -> list[np.ndarray]:
    """Before and after the date at which the uses differ most, if they have more than one."""
    stretches = mixture.time.stretches
    if not stretches.max():
        return []
    is_later = (stretches[:, None] > np.arange(stretches.max())).astype(np.float32)
    sides = (is_later - is_later.mean(axis=0)) / is_later.std(axis=0)
    return [sides[:, (sides * (mixture.similarities @ sides)).sum(axis=0).argmax()]]
