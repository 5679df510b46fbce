"""The size of each word's change between two times, on the scale of the ranked list, for a model that has profiles."""

import numpy as np

from timevec.vectors import _spans
from timevec.vectors.parts import Parts
from timevec.vectors.profiles import Profiles
from timevec.vectors.sizes import Difference, Trend, belief, sizes

_CHANCE_STRENGTH = 0.25  # one standard deviation of `Difference.strength` where nothing changed
_MOST_STRETCHES = 127


class Spans:
    """A model's profiles, with all that is the same for every span worked out."""

    def __init__(self, model: Parts, profiles: Profiles) -> None:
        self._n_words, self._rows = len(model.words), profiles.rows.astype(np.intp)
        (n_rows, size), n_periods = profiles.starts.shape, len(model.periods)
        weights, noise = (np.ascontiguousarray(array, np.float32) for array in (profiles.weights, profiles.noise))
        halves = [np.ascontiguousarray(array, np.float16) for array in (profiles.own_pairs, profiles.products)]
        shapes = [self._rows.shape, noise.shape, weights.shape, *(array.shape for array in halves)]
        expected = [(n_rows,)] * 2 + [(n_rows, size)] * 2 + [(n_rows, size * (size + 1) // 2)]
        if shapes != expected or not 0 < size <= _MOST_STRETCHES:
            raise ValueError("the model's profiles are damaged: their arrays do not fit each other")
        self._tables: tuple[np.ndarray, ...] = (
            _stretches_begun(profiles.starts, n_periods),
            *_changes_of(model, self._rows),
            weights,
            *(array.view(np.uint16) for array in halves),
            noise,
        )
        # Any span across the change of a word that has only one gives it the same sides as the whole timeline does.
        unknown = np.full(n_rows, 2**32 - 1, np.uint32), np.empty((4, n_rows), np.float32)
        self._known = self._compare(0, n_periods - 1, unknown)[:2]
        q_value, moves = model.changes.q_value[self._rows], model.word_vectors.moves[self._rows]
        self._beliefs = np.where(np.isnan(q_value), moves, belief(q_value)).astype(np.float32)
        self._trend = Trend(weights.sum(axis=1))

    def sizes_between(self, first: int, last: int) -> np.ndarray:
        """Return the size of each word's change from one period to a later one; NaN for a word without a profile.

        Where it changed between them, each side also takes the stretches in which it was used as it was then.
        """
        _, likenesses, (has_changed, are_apart) = self._compare(first, last, self._known)
        difference = Difference.of(*likenesses)
        # The word's test says nothing of a span that leaves its changes out, or whose uses show no trace of them.
        shown = has_changed * (difference.strength.clip(0, _CHANCE_STRENGTH) / _CHANCE_STRENGTH)
        shown += (1 - has_changed) * (difference.strength - _CHANCE_STRENGTH).clip(0, 1)
        score = np.full(self._n_words, np.nan, np.float32)
        score[self._rows] = sizes(difference, self._beliefs * shown * are_apart, self._trend)
        return score

    def _compare(
        self, first: int, last: int, known: tuple[np.ndarray, ...]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        n_rows = len(self._rows)
        sides, likenesses = np.empty(n_rows, np.uint32), np.empty((4, n_rows), np.float32)
        flags = np.empty((2, n_rows), np.float32)
        arrays = *self._tables, *known, sides, likenesses, flags
        _spans.compare(first, last, *arrays)
        return sides, likenesses, flags


def _stretches_begun(starts: np.ndarray, n_periods: int) -> np.ndarray:
    """How many of each word's stretches have begun by each period: (periods, words)."""
    begun, words = np.zeros((n_periods + 1, len(starts)), np.uint8), np.arange(len(starts))
    for periods in starts.clip(0, n_periods).T:
        begun[periods, words] += 1
    for period in range(1, n_periods):
        begun[period] += begun[period - 1]
    return begun[:-1]


def _changes_of(model: Parts, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each row's changes start in a list, and their first and last periods. One that holds still has its date."""
    paths, when = model.word_vectors, model.changes.when
    dated = np.flatnonzero(~paths.moves & (when > 0))
    places = np.full(len(model.words), len(rows))
    places[rows] = np.arange(len(rows))
    owners = places[np.append(paths.word, dated)]
    order = np.argsort(owners, kind="stable")
    periods = np.column_stack([np.append(ends, when[dated])[order] for ends in (paths.first, paths.last)])
    return owners[order].searchsorted(np.arange(len(rows) + 1)), periods
