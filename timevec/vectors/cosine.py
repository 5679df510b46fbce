"""Cosine geometry along the last axis, and picking the best of many scores."""

import numpy as np


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Return the length of each vector, or 1 for a zero vector, so that it is always safe to divide by."""
    length = np.sqrt(np.vecdot(vectors, vectors))
    return np.where(length > 0, length, 1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return ``vectors`` scaled to length one."""
    return vectors / lengths(vectors)[..., None]


def similarity(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the cosine of each pair of vectors, with broadcasting."""
    return (np.vecdot(first, second) / (lengths(first) * lengths(second))).clip(-1, 1)


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return one minus the cosine, in a form that is exactly zero for equal vectors and accurate for close ones."""
    difference = unit(first) - unit(second)
    return np.vecdot(difference, difference) / 2


def largest(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the ``count`` largest ``scores``, largest first and ties in order of position."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    # Negated, as partitioning from the top is very slow where most scores tie at zero.
    contenders = np.flatnonzero(scores >= -np.partition(-scores, count - 1)[count - 1])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:count]]
