"""In which periods some words changed, and whether at once or gradually."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import chdtri

from timevec.stats import _shapes
from timevec.stats._proximal import fused_jumps
from timevec.stats.cells import Doubles, Entries, Floats, Labels, Places, Series, summed

SpanList = list[tuple[int, int]]  # the first and last period that each of a word's changes leads into

_TOLERANCE = 1e-3
_CANDIDATE_PENALTY = 1.2  # low enough to miss little; elimination removes what it lets in by chance
_MOST_CANDIDATES = 8
_RAMP_GRID = 32  # a ramp starts and ends at one of about this many places
_CHANCE_OF_EXTRA_CHANGE = 1e-4
_RAMP_COST = 6.0  # as a chi-squared with one degree of freedom


@dataclass(frozen=True, eq=False)
class Residuals(Entries):
    """Some words' residuals at some periods. Chance gives each mean a squared length of 1 / weight."""

    means: Doubles

    @classmethod
    def pooled(
        cls, series: Series, means: Floats, noise: Doubles, words: Places, fewest: int, when: Labels | None
    ) -> Self:
        """Pool the entries of ``words``, which have these ``means``, into time bins of ``fewest`` uses or more.

        A bin also opens at each word's date ``when``, if that is given.
        """
        opens = _shapes.openings(series.counts, series.starts, fewest)
        if when is not None:
            opens |= series.periods == when[series.owners]
        entries = np.flatnonzero(np.isin(series.owners, words))
        firsts, bins = entries[opens[entries]], opens[entries].cumsum() - 1
        weights = np.bincount(bins, series.weights[entries])
        pooled = summed(means[entries], bins, len(firsts), series.weights[entries] / weights[bins])
        starts = np.append(series.owners[firsts].searchsorted(words), len(firsts))
        return cls(starts, series.periods[firsts], weights / noise[series.owners[firsts]], pooled.astype(np.float64))

    @cached_property
    def noise_of_splits(self) -> Doubles:
        """The length that chance gives the weighted sum of residuals before each entry: the unit of the penalty."""
        totals = self.totals(self.weights)[self.owners]
        before = self.before(self.weights / totals)  # in shares, so that no word swamps the running sum
        return np.sqrt(totals * before * (1 - before))

    def jump_lengths(self, penalty: float | Doubles) -> Doubles:
        """The squared length of the jump into each entry that the group fused lasso leaves, in units of its noise."""
        jumps = fused_jumps(self.means, self.weights, self.starts, penalty * self.noise_of_splits, _TOLERANCE)
        return np.vecdot(jumps, jumps) * self.noise_of_splits**2

    def blips(self) -> Doubles:
        """How far each entry lies from the middle of its neighbours, squared and in units of its noise."""
        departures, blips = self.means[1:-1] - (self.means[:-2] + self.means[2:]) / 2, np.zeros(len(self.weights))
        spread = 1 / self.weights[1:-1] + (1 / self.weights[:-2] + 1 / self.weights[2:]) / 4
        blips[1:-1] = np.vecdot(departures, departures) / spread
        blips[self.starts[:-1]] = blips[self.starts[1:] - 1] = 0
        return blips


def steps_for_penalty(residuals: Residuals, penalty: Doubles) -> list[SpanList]:
    """Each word's steps that the group fused lasso keeps, for a penalty on the change into each period."""
    penalty, firsts = penalty[residuals.periods], residuals.starts[:-1]
    penalty[firsts] = 0
    is_step = ~np.logical_or.reduceat(penalty > 0, firsts)[residuals.owners]
    if not is_step.all():
        # A word that is free needs no search, and with no penalty that would be long.
        is_step |= residuals.jump_lengths(np.where(is_step, 1e30, penalty)) > 0
    is_step[firsts] = False
    periods = residuals.periods[is_step]
    return _by_word(residuals.owners[is_step], periods, periods, len(firsts))


def shapes_of_changes(residuals: Residuals, when: Labels, freedom: float) -> list[SpanList]:
    """The few steps and ramps that describe each word, which is known to have changed, most clearly at ``when``.

    The lasso proposes steps. As it tends to split one change over neighbouring periods and to climb a slope in
    stairs, each is then free to move and to widen, and stays only if it explains more than chance would.
    """
    least_gain, starts = chdtri(freedom, _CHANCE_OF_EXTRA_CHANGE) / freedom, residuals.starts
    merits, blips = residuals.jump_lengths(_CANDIDATE_PENALTY), residuals.blips()
    # The lasso passes over a departure of one period, which would cost it two jumps.
    largest = np.lexsort((-blips, residuals.owners))[starts[:-1]]
    largest = largest[blips[largest] > 2 * least_gain]
    merits[largest] += blips[largest]
    merits[largest + 1] += blips[largest]
    merits[np.clip(residuals.at(np.arange(len(when)), when), starts[:-1] + 1, starts[1:] - 1)] = np.inf
    words, firsts, lasts = _shapes.refined(
        residuals.means, residuals.weights, residuals.periods, starts, merits,
        _MOST_CANDIDATES, _RAMP_GRID, least_gain, _RAMP_COST / freedom,
    ).T  # fmt: skip
    found = _by_word(words, firsts, lasts, len(when))
    return [spans or [(date, date)] for spans, date in zip(found, when.tolist(), strict=True)]


def _by_word(words: Places, firsts: np.ndarray, lasts: np.ndarray, n_words: int) -> list[SpanList]:
    spans = list(zip(firsts.tolist(), lasts.tolist(), strict=True))
    return [spans[start:end] for start, end in pairwise(words.searchsorted(np.arange(n_words + 1)).tolist())]


def including(spans: SpanList, when: int, low: int, high: int) -> tuple[SpanList, int, int]:
    """Make a word's changes and its date agree. Return changes of which one covers ``when``, and the interval from
    ``low`` to ``high`` widened to the whole drift: that change, and those that adjoin it without a pause."""
    spans, distances = list(spans), [max(first - when, when - last) for first, last in spans]
    main = distances.index(min(distances))
    first, last = spans[main]
    if last < low or first > high:
        main += last < when
        spans.insert(main, (when, when))
    else:
        spans[main] = (when, when) if first == last else (min(first, when), max(last, when))
    start = end = main
    while start > 0 and spans[start][0] <= spans[start - 1][1] + 1:
        start -= 1
    while end + 1 < len(spans) and spans[end + 1][0] <= spans[end][1] + 1:
        end += 1
    return spans, min(low, spans[start][0]), max(high, spans[end][1])
