"""The size of each word's change between two times, on the scale of the ranked list, for a model that has profiles."""

import numpy as np

from timevec.stats.profiles import Profiles
from timevec.stats.size import sizes_of, split_scores
from timevec.vectors import format_2
from timevec.vectors.measured import FREEDOM, SCORES
from timevec.vectors.parts import Parts


def sizes_between(model: Parts, profiles: Profiles, first: int, last: int) -> np.ndarray:
    """Return each word's `Sizes` from one period to a later one: (3, words), and NaN for a word without a profile.

    Where it changed between them, each side also takes the time bins in which it was used as it was then.
    """
    owners, opens, closes = _changes_of(model, profiles.rows)
    has_changed = np.bincount(owners, (opens <= last) & (closes > first), len(profiles.rows)) > 0
    sides = []
    for period in first, last:
        # Around this period, the word holds still since one period and until just before another.
        since, until = np.zeros(len(has_changed), np.intp), np.full(len(has_changed), np.iinfo(np.int32).max)
        np.maximum.at(since, owners[opens <= period], np.minimum(closes, period)[opens <= period])
        np.minimum.at(until, owners[closes > period], np.maximum(opens, period + 1)[closes > period])
        sides.append(_bins_around(profiles.starts, period, since, np.where(has_changed, until, 0)))
    likeness, are_apart = profiles.likeness(*sides), ~(sides[0] & sides[1]).any(axis=1)
    sizes = np.full((3, len(model.words)), np.nan, np.float32)
    if SCORES in model.extras:
        freedom = float(model.extras[FREEDOM][0])
        # The word's test says nothing of a span whose uses show no trace of a change.
        scores = np.minimum(model.extras[SCORES][profiles.rows], split_scores(likeness, freedom))
        sizes[:, profiles.rows] = np.where(are_apart, sizes_of(likeness, scores, freedom), [[0], [0], [1]])
        sizes[1] *= model.changes.when > 0  # the scores do not allow for dependence, as the word's own evidence does
    else:
        sizes[0, profiles.rows] = format_2.sizes_between(model, profiles, likeness, has_changed, are_apart)
    return sizes


def _bins_around(starts: np.ndarray, period: int, since: np.ndarray, until: np.ndarray) -> np.ndarray:
    """Mark each word's time bin in ``period``, and those that lie wholly from ``since`` up to ``until``."""
    ends = np.column_stack([starts[:, 1:], np.full(len(starts), np.iinfo(np.int32).max)])
    is_own = ((starts <= period) | (np.arange(starts.shape[1]) == 0)) & (ends > period)
    return is_own | (starts >= since[:, None]) & (ends <= until[:, None]) & (starts < ends)


def _changes_of(model: Parts, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each change's place among ``rows``, and its first and last period. A word that holds still has its date."""
    paths, when = model.word_vectors, model.changes.when
    dated, places = np.flatnonzero(~paths.moves & (when > 0)), np.full(len(when), -1)
    places[rows] = np.arange(len(rows))
    owners = places[np.append(paths.word, dated)]
    ends = (np.append(own, when[dated]) for own in (paths.first, paths.last))
    return tuple(column[owners >= 0] for column in (owners, *ends))
