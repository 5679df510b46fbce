"""Putting the two sides of a comparison to the engine, which measures their difference as it would a change."""

import numpy as np
import pandas as pd

from timevec.changes.cautions import ENOUGH_TEXTS
from timevec.changes.engine import Batch, Engine, base_of
from timevec.changes.kinds import KindFinder
from timevec.changes.sides import Sides
from timevec.changes.telling import telling_contexts
from timevec.contexts.weighing import WeighedUses
from timevec.stats.cells import Labels, Places, grouped
from timevec.stats.constancy import FEWEST_FOLDS
from timevec.stats.profiles import Profiles
from timevec.stats.size import share_of, sizes_of
from timevec.support.cautions import warn
from timevec.support.tasks import Runner
from timevec.time.periods import judged_periods
from timevec.training import Monitor
from timevec.vectors import TemporalVectors
from timevec.vectors.changes import KINDS, Changes
from timevec.vectors.parts import word_index
from timevec.vectors.verdicts import verdicts_of

_WINDOWS = 6  # about this many of the windows on one side of a date fit into the corpus


def find_differences(
    model: TemporalVectors,
    sides: Sides,
    groups: str | None,
    min_count: int,
    n_tables: int,
    runner: Runner,
    monitor: Monitor,
) -> pd.DataFrame:
    """Return one of the tables of `compare`, without the words that the sides use in no one stratum."""
    design, split, stored, n_words = sides.design(groups), sides.split, sides.stored, len(model.words)
    engine, is_one_date = Engine.of(sides.corpus, model.words, base_of(model), design, runner), sides.is_one_date
    one, other = (name if is_one_date else f"in {name}" for name in sorted(stored, key=stored.__getitem__))
    finder, n_bins = KindFinder(engine, (one, other), "on both sides"), len(sides.corpus.periods)

    def describe(rows: Places, batch: Batch) -> tuple[np.ndarray, ...]:
        profiles, weighed = batch.profiles(rows, batch.series.time_bins(n_bins), n_bins), batch.weighed
        is_first, is_second = profiles.starts < split, design.periods[weighed.pieces] >= split
        sizes = np.array(sizes_of(profiles.likeness(is_first, ~is_first), batch.scores, batch.background.freedom))
        matched = _matched(weighed, is_second, design.strata[weighed.pieces])
        sizes[:, np.bincount(matched.owners, matched.weights) < 0.5] = np.nan
        kinds = finder.kinds(batch, np.full(len(rows), split, np.int32), batch.likely(model.fdr))
        placebo = _among_placebo_dates(profiles, split, n_bins) if is_one_date else np.zeros((2, len(rows)))
        return engine.scores(batch), sizes, kinds, telling_contexts(matched, is_second, engine), placebo

    counts = sides.corpus.sparse_counts_of(model.words).toarray() * judged_periods(sides.corpus.period_tokens)[:, None]
    counts = np.add.reduceat(counts, [0, split])
    scores, sizes, placebo = np.full((2, n_words), np.nan), np.full((3, n_words), np.nan), np.zeros((2, n_words), int)
    kinds, telling = np.full((2, 2, n_words), None, object)
    for rows, part in engine.map(describe, np.flatnonzero(counts.min(axis=0) >= min_count), monitor, split):
        scores[:, rows], sizes[:, rows], kinds[:, rows], telling[:, rows], placebo[:, rows] = part
    tests = engine.tests(scores, model.fdr, n_tables)
    kinds[:, ~tests.is_evident] = None
    known = Changes(sizes[0], placebo[0], tests.q_value, {"p_value": tests.p_value, "change_high": sizes[2]})
    columns = {"difference": sizes[0], "q_value": tests.q_value, "kind": pd.Categorical(kinds[0], KINDS)}
    if is_one_date:
        columns["placebo_rank"], columns["placebo_dates"] = (pd.arrays.IntegerArray(own, own == 0) for own in placebo)
    columns |= {f"count_{name}": counts[side] for name, side in stored.items()}
    columns |= {f"contexts_{name}": telling[side] for name, side in stored.items()}
    columns |= {"evidence": kinds[1], "p_value": tests.p_value, "difference_low": sizes[1] * tests.is_evident}
    columns |= {"difference_high": sizes[2], "verdict": verdicts_of(known, model.fdr)}
    rows, names = np.flatnonzero(~np.isnan(sizes[0])), " and ".join(stored)
    of_piece = np.where(design.periods >= 0, design.periods >= split, -1)
    n_one, n_other = (len(np.unique(design.witnesses[of_piece == side])) for side in stored.values())
    are_few = not design.by_sentence and (min(n_one, n_other) < FEWEST_FOLDS or design.n_witnesses < ENOUGH_TEXTS)
    if not len(rows):
        warn(f"no word has {min_count} uses in both {names} that can be compared")
    elif not tests.tells_time_from_source:
        note = f"{names} have {design.n_texts} texts, too few witnesses to tell a side from a source"
        warn(f"{note}: no word gets a q_value, and the list shows how these texts differ")
    elif are_few and not (tests.q_value[rows] <= model.fdr).any():
        note = f"{names} have {n_one} and {n_other} witnesses, too few to tell a difference from chance"
        warn(f"{note}; it takes about {ENOUGH_TEXTS // 2} on each side to find one")
    return pd.DataFrame({name: values[rows] for name, values in columns.items()}, word_index(model, rows))


def _matched(weighed: WeighedUses, is_second: np.ndarray, strata: Labels) -> WeighedUses:
    """Weigh each use by the other side's share of its word's stratum, which gives both sides the same mix of strata."""
    cells = grouped(weighed.owners, strata)[1]
    seconds = (np.bincount(cells, weighed.weights * is_second) / np.bincount(cells, weighed.weights))[cells]
    factors = 2 * np.where(is_second, 1 - seconds, seconds) if strata.any() else 1
    return weighed._replace(weights=(weighed.weights * factors).astype(np.float32))


def _among_placebo_dates(profiles: Profiles, split: int, n_bins: int) -> np.ndarray:
    """Return the rank of each word's difference across the date among those across the other edges of its time bins,
    and how many dates that is among; or zeros, if it is not known.

    Each date gets an equal window on either side. With all the text, the middle dates would have the most, and would
    win for any word that merely drifts.
    """
    width = max(min(split, n_bins - split, n_bins // _WINDOWS), 1)
    dates, starts = range(width, n_bins - width + 1), profiles.starts
    shares = np.empty((len(dates), len(starts)))
    for place, date in enumerate(dates):
        before, after = ((starts >= first) & (starts < first + width) for first in (date - width, date))
        is_used = np.minimum(np.vecdot(profiles.weights, before), np.vecdot(profiles.weights, after)) >= 2
        shares[place] = np.where(is_used, share_of(profiles.likeness(before, after)), np.nan)
    real, n_dates = shares[split - width], np.count_nonzero(~np.isnan(shares), axis=0)
    return np.array([np.count_nonzero(shares >= real, axis=0), n_dates]) * (~np.isnan(real) & (n_dates > 1))
