"""Sizes between two times in a model of format 2, which has no interval and no score of its test.

Its sizes blended in the q-value, and are worked out as they were, to stay on the scale of its ranked list.
"""

import numpy as np

from timevec.stats.cells import Doubles
from timevec.stats.profiles import Likeness, Profiles
from timevec.stats.size import larger_side
from timevec.vectors.parts import Parts


def sizes(
    model: Parts, profiles: Profiles, likeness: Likeness, has_changed: np.ndarray, are_apart: np.ndarray
) -> Doubles:
    """Return each word's share as far as its q-value bears it out, and beyond that a grade among words as common."""
    if not len(profiles.rows):
        return np.zeros(0)
    within, across, error = larger_side(likeness), np.maximum(likeness.across, 0), likeness[3] + likeness[4]
    share = np.nan_to_num((within - across) / (within + 0.005) / (1 + (error / 0.12) ** 2))
    apart = np.nan_to_num(1 - across / (within + 0.03))
    strength = np.nan_to_num((likeness.before + likeness.after - 2 * across) / error, nan=-1)

    q_value, log_uses = model.changes.q_value[profiles.rows], np.log(profiles.weights.sum(axis=1))
    n_found = np.count_nonzero(q_value <= 0.05)
    beliefs = np.maximum(1 - q_value / (0.2 + 0.65 * n_found**2 / (n_found**2 + 50**2)), 0) ** 1.5
    beliefs = np.where(np.isnan(q_value), model.word_vectors.moves[profiles.rows], beliefs) * are_apart
    beliefs *= np.where(has_changed, 4 * strength, strength - 0.25).clip(0, 1)
    bands = np.array_split(np.argsort(log_uses, kind="stable"), np.clip(len(log_uses) // 25, 1, 20))

    def trend(values: Doubles) -> Doubles:
        places, medians = (np.array([np.median(each[band]) for band in bands]) for each in (log_uses, values))
        return np.interp(log_uses, places, medians)

    borne_out, excess = beliefs * np.maximum(share - 2 * (1 - beliefs) * trend(share), 0), apart - trend(apart)
    grade = 1 + excess / (np.abs(excess) + np.maximum(trend(np.abs(excess)), 1e-6))
    return borne_out + (1 - borne_out) * (1 - beliefs**4) * grade * np.clip(borne_out.mean(), 0.003, 0.5)
