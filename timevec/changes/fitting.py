"""Putting every word of a corpus to the engine: its row of `Changes`, its profile and its path."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from timevec.changes.cautions import cautions, of_respelling, why_little_was_found
from timevec.changes.engine import TIME_BINS, Batch, Engine, Tests
from timevec.changes.kinds import KindFinder
from timevec.changes.paths import Anchor, Courses, courses_of, paths_of
from timevec.stats import shapes
from timevec.stats.cells import FEWEST_USES, Doubles, Places
from timevec.stats.dating import Dates
from timevec.stats.profiles import Profiles
from timevec.stats.size import sizes_of
from timevec.support.cautions import warn
from timevec.training import Monitor
from timevec.vectors.changes import KINDS, Changes
from timevec.vectors.measured import FREEDOM, NULL_SCORES, SCORES, TRUST
from timevec.vectors.trajectories import Trajectories


class Findings(NamedTuple):
    """What a model keeps of the engine's work."""

    changes: Changes
    paths: Trajectories
    extras: dict[str, np.ndarray]
    advice: str | None  # why little was found, and what would help


class _Described(NamedTuple):
    scores: Doubles
    dates: Dates
    kinds: np.ndarray  # (2, words): with their evidence
    sizes: np.ndarray  # (3, words)
    profiles: Profiles
    courses: Courses


class Judged(NamedTuple):
    """All that the engine found out about the words of its sample."""

    tests: Tests
    scores: Doubles  # (2, words)
    dates: np.ndarray  # (3, words): the period and the ends of its interval; -1 for a word that is too rare
    kinds: np.ndarray
    sizes: np.ndarray
    profiles: Profiles
    courses: list[Courses]

    def changes(self, moves: np.ndarray | bool = False) -> Changes:
        """Return the words' rows. One has a date if it has evidence, or if it ``moves`` all the same."""
        tests, sizes = self.tests, self.sizes
        dates = np.where(tests.is_evident | moves, self.dates, -1)
        kinds = np.where(tests.is_evident, self.kinds, np.array(None))
        columns = {"when_low": dates[1], "when_high": dates[2], "kind": pd.Categorical(kinds[0], KINDS)}
        columns |= {"evidence": kinds[1], "p_value": tests.p_value}
        columns |= {"change_low": sizes[1] * tests.is_evident, "change_high": sizes[2]}
        return Changes(sizes[0], dates[0], tests.q_value, columns)


def find_changes(engine: Engine, anchor: Anchor, fdr: float, penalty: Doubles | None, monitor: Monitor) -> Findings:
    """Test, date and measure every word, and move the vectors of those that have evidence of a change.

    With a ``penalty`` for each period, the group fused lasso alone says which words move, and when.
    """
    corpus, found = engine.corpus, judge(engine, fdr, penalty, monitor)
    paths = paths_of(anchor, found.courses, found.tests.is_evident | (penalty is not None))
    extras = dict(zip((SCORES, NULL_SCORES), found.scores.astype(np.float32), strict=True))
    extras |= {FREEDOM: np.array([engine.background.freedom]), TRUST: engine.background.trust[: len(anchor.vectors)]}
    extras |= {**found.profiles.as_extras(), **engine.design.extras(len(corpus.periods))}
    advice = why_little_was_found(corpus, engine.design, found.tests, fdr)
    notes = [*cautions(corpus, found.tests, advice, fdr if penalty is None else 1)]
    for caution in notes + of_respelling(found.kinds[0][found.tests.q_value <= fdr]):
        warn(caution)
    return Findings(found.changes(paths.moves), paths, extras, advice)


def judge(engine: Engine, fdr: float, penalty: Doubles | None, monitor: Monitor) -> Judged:
    """Test, date and measure each word or query of the engine's sample."""
    n_periods, n_words = engine.sample.counts.shape
    finder, n_bins = KindFinder(engine), min(n_periods, TIME_BINS)

    def describe(rows: Places, batch: Batch) -> _Described:
        dates, likely = batch.dates(), batch.likely(fdr)
        changes = _shapes(batch, dates, likely, penalty)
        profiles = batch.profiles(rows, batch.series.time_bins(n_bins, _edges(batch, dates, changes, n_bins)), n_bins)
        is_before = profiles.starts < dates.when[:, None]
        sizes = sizes_of(profiles.likeness(is_before, ~is_before), batch.scores, batch.background.freedom)
        kinds = finder.kinds(batch, dates.when, likely)
        courses = courses_of(batch, rows, changes, penalty is None)
        return _Described(engine.scores(batch), dates, kinds, np.array(sizes), profiles, courses)

    measured = engine.rows_used(FEWEST_USES, FEWEST_USES)
    scores, sizes = np.full((2, n_words), np.nan), np.full((3, n_words), np.nan, np.float32)
    dates, kinds, parts = np.full((3, n_words), -1, np.int32), np.full((2, n_words), None, object), []
    for rows, part in engine.map(describe, measured if penalty is None else engine.rows_used(1, 1), monitor):
        scores[:, rows], dates[:, rows], kinds[:, rows], sizes[:, rows] = part[:4]
        parts.append(part)
    judged, is_measured = np.unique(engine.design.periods), np.isin(np.arange(n_words), measured)
    dates[1] = judged[judged.searchsorted(dates[1])]  # past any stray rows
    dates[:, ~is_measured], sizes[:, ~is_measured] = -1, np.nan
    profiles = Profiles.joined([part.profiles for part in parts], n_bins)
    profiles, courses = profiles.take(is_measured[profiles.rows]), [part.courses for part in parts]
    return Judged(engine.tests(scores, fdr), scores, dates, kinds, sizes, profiles, courses)


def _shapes(batch: Batch, dates: Dates, likely: Places, penalty: Doubles | None) -> np.ndarray:
    """Choose the steps and ramps of the words that may move, and bring their ``dates`` into line with those.

    Returns (3, changes): word, first and last.
    """
    data = (batch.series, batch.departures, batch.noise)
    words = likely if penalty is None else np.arange(len(dates.when))
    if not len(words):
        return np.zeros((3, 0), np.intp)
    if penalty is None:
        residuals = shapes.Residuals.pooled(*data, words, FEWEST_USES, dates.when)
        found = shapes.shapes_of_changes(residuals, dates.when[words], batch.dating_freedom)
    else:
        residuals = shapes.Residuals.pooled(*data, words, FEWEST_USES if penalty.any() else 1, None)
        found = shapes.steps_for_penalty(residuals, penalty)
    changes = []
    for word, spans, when, low, high in zip(words.tolist(), found, *np.array(dates)[:, words].tolist(), strict=True):
        if spans and penalty is not None:
            when = dates.when[word] = min((abs(first - when), first) for first, _ in spans)[1]
            low, high = min(low, when), max(high, when)
        if spans:
            spans, dates.low[word], dates.high[word] = shapes.including(spans, when, low, high)
            changes += [(word, *span) for span in spans]
    return np.array(changes, np.intp).reshape(-1, 3).T


def _edges(batch: Batch, dates: Dates, changes: np.ndarray, n_bins: int) -> np.ndarray:
    """Mark the entries at which time bins should start: each word's date, and the ends of its first few changes."""
    series, words = batch.series, np.tile(changes[0], 2)
    entries, is_edge = series.at(words, changes[1:].ravel()), np.zeros(len(series.periods), bool)
    is_edge[entries[entries < series.starts[words + 1]]] = True
    is_edge &= series.before(is_edge.astype(np.intp)) < n_bins // 2 - 1
    return is_edge | (series.periods == dates.when[series.owners])
