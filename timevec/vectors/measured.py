"""Sizes at each change point, on the scale of the ranked list, for a model that has profiles."""

import numpy as np

from timevec.stats._rows import add_rows
from timevec.stats.profiles import Profiles
from timevec.vectors import cosine
from timevec.vectors.parts import ATTESTED_USES, Parts, judged, once_per_model, or_default

# Among the extras: each word's score in its test, and the number of directions in which uses vary.
SCORES, FREEDOM = "test.scores", "test.freedom"
# For `examine`: each word's score where only chance shows, and how far it counts as a neighbour.
NULL_SCORES, TRUST = "test.null_scores", "test.trust"
_REFITS = "refits"  # of format 2: the change vectors with which an update only fitted a rare word better


@once_per_model
def profiles_of(model: Parts) -> Profiles | None:
    """Return the model's profiles. Baselines, the thesis's models and files of format 1 have none."""
    return Profiles.saved_in(model.extras)


def is_measured(model: Parts) -> bool:
    """Whether the model's sizes come from its profiles, and not from its vectors."""
    return profiles_of(model) is not None


def min_count_for(model: Parts, row: int, min_count: int | None) -> int:
    """Return ``min_count`` or the usual one, lowered as far as it takes to show a word on both sides of its change."""
    if min_count is not None or not is_measured(model) or (when := model.changes.when[row]) <= 0:
        return or_default(min_count)
    uses = (model.counts[:, row] * judged(model)).tolist()
    return max(1, min(max(uses[:when]), max(uses[when:]), ATTESTED_USES))


@once_per_model
def steps_of(model: Parts) -> tuple[np.ndarray, ...]:
    """Return the row, period and size of all change points, in that order.

    A word's size is divided among its own, by how far and how lastingly each moves it.
    """
    paths, moving = model.word_vectors, np.flatnonzero(model.word_vectors.moves)
    changes, periods = paths.spread(np.setdiff1d(np.arange(len(paths.word)), model.extras.get(_REFITS, [])))
    rows = paths.word[changes]
    words, when = moving.searchsorted(rows), model.changes.when[rows]
    seen = np.cumsum(model.counts[:, moving], axis=0)
    so_far, before, total = seen[periods - 1, words], seen[when - 1, words], seen[-1, words]
    # How much more of this step lies behind an average use after the word's date than behind one before it.
    lasting = np.where(periods < when, (so_far + 1) / (before + 1), (total - so_far + 1) / (total - before + 1))
    parts = lasting * (cosine.lengths(paths.vectors) / (paths.last - paths.first + 1))[changes]
    parts *= model.changes.score[rows] / np.bincount(words, parts)[words]
    keys, places = np.unique(rows.astype(np.int64) * len(model.periods) + periods, return_inverse=True)
    return *np.divmod(keys, len(model.periods)), np.bincount(places, parts)


def usual_vectors(model: Parts) -> np.ndarray:
    """Return each word's mean vector over all its uses. For the default solver, that is its vector in the base."""
    paths, counts = model.word_vectors, model.counts[:, model.word_vectors.moves]
    later = np.cumsum(counts[::-1], axis=0)[::-1] / np.maximum(counts.sum(axis=0), 1)
    deltas, periods = paths.spread(np.arange(len(paths.word)))
    reached = np.bincount(
        deltas, later[periods, np.flatnonzero(paths.moves).searchsorted(paths.word[deltas])], len(paths.word)
    )
    vectors, everyone = paths.base.copy(), np.arange(len(paths.word))
    add_rows(vectors, paths.word.astype(np.intp), paths.vectors, everyone, reached / (paths.last - paths.first + 1))
    return vectors
