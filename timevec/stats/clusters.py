"""Spherical k-means."""

import numpy as np

from timevec.stats.cells import Floats, Places, summed

_ROUNDS = 8


def spherical_clusters(vectors: Floats, starts: Places) -> Places:
    """Return the cluster of each of ``vectors``. The centres start at the rows ``starts``; a cluster may end empty."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    centres = vectors[starts]
    for _ in range(_ROUNDS):
        clusters = (vectors @ centres.T / np.maximum(np.linalg.norm(centres, axis=1), 1e-30)).argmax(axis=1)
        centres = summed(vectors, clusters, len(starts))
    return clusters
