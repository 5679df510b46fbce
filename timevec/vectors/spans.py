"""The size of each word's change between two times, on the scale of the ranked list, for a model that has profiles."""

import numpy as np

from timevec.stats.cells import Doubles
from timevec.stats.profiles import Likeness, Profiles
from timevec.stats.size import larger_side, sizes_of, split_scores
from timevec.vectors.measured import FREEDOM, SCORES
from timevec.vectors.parts import Parts

_NEVER = np.iinfo(np.int32).max


def sizes_between(model: Parts, profiles: Profiles, first: int, last: int, is_wanted: np.ndarray) -> np.ndarray:
    """Return each word's `Sizes` from one period to a later one: (3, words), NaN if it is unwanted or has no profile.

    Where it changed between them, each side also takes the time bins in which it was used as it was then.
    """
    sizes, has_changed = np.full((3, len(model.words)), np.nan, np.float32), np.zeros(len(model.words), bool)
    owners, opens, closes = _changes_of(model)
    has_changed[owners[(opens <= last) & (closes > first)]] = True
    if SCORES not in model.extras:
        sizes[0, profiles.rows] = _format_2_sizes(model, profiles, first, last, has_changed)
        return np.where(is_wanted, sizes, np.nan)
    changed, still = (np.flatnonzero((is_wanted & own).take(profiles.rows)) for own in (has_changed, ~has_changed))
    compared = _of_runs(model, profiles.take(changed), first, last, has_changed), _of_bins(profiles, still, first, last)
    freedom = float(model.extras[FREEDOM][0])
    for rows, (likeness, are_apart) in zip((profiles.rows[changed], profiles.rows[still]), compared, strict=True):
        # The word's test says nothing of a span whose uses show no trace of a change.
        scores = np.minimum(model.extras[SCORES].take(rows), split_scores(likeness, freedom))
        sizes[:, rows] = np.where(are_apart, sizes_of(likeness, scores, freedom), [[0], [0], [1]])
    sizes[1] *= model.changes.when > 0  # the scores do not allow for dependence, as the word's own evidence does
    return sizes


def _of_runs(
    model: Parts, profiles: Profiles, first: int, last: int, has_changed: np.ndarray
) -> tuple[Likeness, np.ndarray]:
    """Compare the runs of time bins around two periods. Also return whether they have no bin in common."""
    (owners, opens, closes), starts, sides = _changes_of(model), profiles.starts, []
    ends = np.column_stack([starts[:, 1:], np.full(len(starts), _NEVER, np.int32)])
    for period in first, last:
        # Around this period, the word holds still since one period and until just before another.
        since, until = np.zeros(len(has_changed), np.int32), has_changed * np.int32(_NEVER)
        np.maximum.at(since, owners, np.minimum(closes, period) * (opens <= period))
        np.minimum.at(until, owners, np.where(closes > period, np.maximum(opens, period + 1), _NEVER))
        is_own = ((starts <= period) | (np.arange(starts.shape[1]) == 0)) & (ends > period)
        is_inside = (starts >= since[profiles.rows, None]) & (ends <= until[profiles.rows, None]) & (starts < ends)
        sides.append(is_own | is_inside)
    return profiles.likeness(*sides), ~(sides[0] & sides[1]).any(axis=1)


def _of_bins(profiles: Profiles, places: np.ndarray, first: int, last: int) -> tuple[Likeness, np.ndarray]:
    """`_of_runs` for the profiles at ``places``, whose words did not change. With one bin a side it needs no sums."""
    n_bins, starts = profiles.starts.shape[1], profiles.starts.take(places, axis=0)
    bins = np.maximum([np.einsum("wb->w", (starts <= period).view(np.int8)) for period in (first, last)], 1) - 1
    cells, pairs = places * n_bins + bins, np.zeros((n_bins, n_bins), np.intp)
    pairs[np.triu_indices(n_bins)] = np.arange(profiles.products.shape[1])
    products = profiles.products.take(places * profiles.products.shape[1] + pairs[bins[[0, 1, 0]], bins[[0, 1, 1]]])
    within = np.where(profiles.own_pairs.take(cells) > 0, products[:2].astype(np.float32), np.nan)
    errors = profiles.noise.take(places) / profiles.weights.take(cells)
    return Likeness._make([*within, products[2].astype(np.float32), *errors]), bins[0] < bins[1]


def _changes_of(model: Parts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each change's word, and its first and last period. A word that holds still has its date."""
    paths, when = model.word_vectors, model.changes.when
    dated = np.flatnonzero(~paths.moves & (when > 0))
    return np.append(paths.word, dated), np.append(paths.first, when[dated]), np.append(paths.last, when[dated])


def _format_2_sizes(model: Parts, profiles: Profiles, first: int, last: int, has_changed: np.ndarray) -> Doubles:
    """Each word's share as far as its q-value bears it out, and beyond that a grade among words as common.

    Format 2 has no score of its test. Its sizes are worked out as they were, to stay on the scale of its ranked list.
    """
    if not len(profiles.rows):
        return np.zeros(0)
    likeness, are_apart = _of_runs(model, profiles, first, last, has_changed)
    within, across, error = larger_side(likeness), np.maximum(likeness.across, 0), likeness[3] + likeness[4]
    share = np.nan_to_num((within - across) / (within + 0.005) / (1 + (error / 0.12) ** 2))
    apart = np.nan_to_num(1 - across / (within + 0.03))
    strength = np.nan_to_num((likeness.before + likeness.after - 2 * across) / error, nan=-1)

    q_value, log_uses = model.changes.q_value[profiles.rows], np.log(profiles.weights.sum(axis=1))
    n_found = np.count_nonzero(q_value <= 0.05)
    beliefs = np.maximum(1 - q_value / (0.2 + 0.65 * n_found**2 / (n_found**2 + 50**2)), 0) ** 1.5
    beliefs = np.where(np.isnan(q_value), model.word_vectors.moves[profiles.rows], beliefs) * are_apart
    beliefs *= np.where(has_changed[profiles.rows], 4 * strength, strength - 0.25).clip(0, 1)
    bands = np.array_split(np.argsort(log_uses, kind="stable"), np.clip(len(log_uses) // 25, 1, 20))

    def trend(values: Doubles) -> Doubles:
        places, medians = (np.array([np.median(each[band]) for band in bands]) for each in (log_uses, values))
        return np.interp(log_uses, places, medians)

    borne_out, excess = beliefs * np.maximum(share - 2 * (1 - beliefs) * trend(share), 0), apart - trend(apart)
    grade = 1 + excess / (np.abs(excess) + np.maximum(trend(np.abs(excess)), 1e-6))
    return borne_out + (1 - borne_out) * (1 - beliefs**4) * grade * np.clip(borne_out.mean(), 0.003, 0.5)
