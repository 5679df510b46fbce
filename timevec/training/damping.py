"""How much of a lane's displacement to keep, when several lanes move the same rows at once.

A rare word barely moves in one block, so its displacements from all lanes add up. A frequent word reaches its best
place in every lane, where a sum would overshoot, so it gets their mean. How soon a word gets there depends on the
curvature of its loss, which is some ten times greater along the mean of the vectors that it meets than across it.
Damping all directions enough for that one would cost a fifth of the quality, so it is treated apart.
"""

from typing import NamedTuple

import numpy as np

from timevec.training.blocks import Floats

_CURVATURE_OF_A_PAIR = 0.35  # the sigmoid's slope, summed over a pair and its negative samples
_LARGEST_SPREAD = 0.4  # the variance of vectors in their widest direction is about this times total / sqrt(size)


class Damping(NamedTuple):
    """A row's displacement D counts as ``factor * (D + along * (D @ direction) * direction)``."""

    factors: Floats
    along: Floats
    direction: Floats


def damping(partners: Floats, summed_rates: Floats, crowd: float | Floats) -> Damping:
    """Work out the damping of one side, words or contexts, of a block.

    Parameters
    ----------
    partners : (sample, vector_size)
        Vectors of the other side, drawn as often as the text uses them.
    summed_rates : (rows,)
        Each row's learning rate, summed over its pairs in the block.
    crowd
        The number of lanes that move each row.
    """
    mean = partners.mean(axis=0)
    mean_square = float(mean @ mean)
    variance = max(float(np.square(partners).sum()) / len(partners) - mean_square, 0)
    spread = _LARGEST_SPREAD * variance / len(mean) ** 0.5
    across, along = (
        1 / (1 - np.float32(crowd - 1) * np.expm1(summed_rates * np.float32(-_CURVATURE_OF_A_PAIR * curvature)))
        for curvature in (spread, spread + mean_square)
    )
    return Damping(across, along / across - 1, mean / np.float32(max(mean_square, 1e-20) ** 0.5))
