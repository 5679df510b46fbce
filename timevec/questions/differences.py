"""How large each word's difference between two sides is, and of what kind: measured as a change would be."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from timevec.detect import Testimony
from timevec.detect.significance import Doubles
from timevec.detect.witnesses import Labels
from timevec.measure.contexts import ContextReader, Contexts, Places
from timevec.measure.kinds import KindFinder
from timevec.measure.series import Series
from timevec.measure.stretches import profiles_of
from timevec.questions.sides import BEFORE_AND_AFTER, Sides
from timevec.questions.telling import telling_contexts
from timevec.support.threads import map_in_threads
from timevec.training import Monitor
from timevec.uses import ContextSpace, UseSample
from timevec.vectors.changes import KINDS
from timevec.vectors.parts import Parts
from timevec.vectors.profiles import Profiles
from timevec.vectors.sizes import LENIENT_Q, belief, sizes
from timevec.vectors.tables import word_index

_BATCH_USES = 2**15
_USES_FOR_A_WORD = 20  # what its stretches cost in memory, whatever its uses
_USES_AT_A_GLANCE = 100
_WINDOWS = 6  # about this many of the windows on one side of a date fit into the corpus
# Groups often differ in no word for sure, and the likeliest should still come first. So a word with a p-value well
# under the second of these gets up to the first of its size, whatever its q-value.
_HINT, _HINT_P = 0.1, 0.05
_UNMATCHED = 1e-6  # the weight of a use in a stratum where the other side has none


class Measurer:
    """Measures the uses that ``testimony`` sampled.

    Groups are matched within its strata, which may be pools, or within the ``exact`` ones if a word ``is_confounded``.
    """

    def __init__(
        self, sides: Sides, testimony: Testimony, exact: Labels, is_confounded: np.ndarray, space: ContextSpace
    ) -> None:
        self._sides, self._testimony, self._exact, self._is_confounded = sides, testimony, exact, is_confounded
        witnesses = testimony.witnesses
        # The reader evens strata out as it does for change, which would blur groups that have many.
        self._reader = ContextReader(space, witnesses if sides.is_dated else replace(witnesses, strata=0 * exact))
        self._is_one_date = sides.is_dated and sides.names == BEFORE_AND_AFTER
        one, other = (sides.names[side] if self._is_one_date else f"in {sides.names[side]}" for side in sides.order)
        self._finder = KindFinder(sides.corpus, (one, other), "on both sides")
        self._split, self._n_stretches = (sides.split, len(sides.corpus.periods)) if self._is_one_date else (1, 2)

    def table(
        self, model: Parts, rows: Places, counts: np.ndarray, p_value: Doubles, q_value: Doubles, monitor: Monitor
    ) -> pd.DataFrame:
        """Return the table of `compare` for the words in ``rows``, less those that the sides use in no one stratum."""
        testimony, texts = self._testimony, np.full((4, len(model.words)), None, object)
        beliefs = np.maximum(belief(q_value), _HINT * belief(p_value / _HINT_P, LENIENT_Q))
        # Most words show no sign of a difference, and a glance will do to grade and describe them.
        glance = UseSample(testimony.corpus, model.words, _USES_AT_A_GLANCE, testimony.workers)
        is_marked = beliefs[rows] > _HINT / 10
        batches = [
            (sample, batch)
            for sample, own in ((testimony.sample, rows[is_marked]), (glance, rows[~is_marked]))
            for batch in sample.batches(own, _BATCH_USES, _USES_FOR_A_WORD)
        ]

        def measure(sample_and_rows: tuple[UseSample, Places]) -> Profiles:
            sample, batch = sample_and_rows
            profiles, texts[:, batch] = self._measure(sample, batch)
            bar.update(len(batch))
            return profiles.take(profiles.weights.sum(axis=1) > 0.5)

        with monitor.bar("sizes", len(rows), "words") as bar:
            profiles = Profiles.joined(map_in_threads(measure, batches, testimony.workers), self._n_stretches)
        profiles = profiles.take(np.argsort(profiles.rows))
        rows, is_first = profiles.rows.astype(np.intp), profiles.starts < self._split
        columns: dict[str, Any] = {
            "difference": sizes(profiles.difference(is_first, ~is_first), beliefs[rows], profiles.weights.sum(axis=1)),
            "q_value": q_value[rows],
            "kind": pd.Categorical(texts[0, rows], KINDS),
        }
        if self._is_one_date:
            columns |= _among_placebo_dates(profiles, self._split, self._n_stretches)
        stored = dict(zip(self._sides.names, self._sides.order, strict=True))
        columns |= {f"count_{name}": counts[side, rows] for name, side in stored.items()}
        columns |= {f"contexts_{name}": texts[2 + side, rows] for name, side in stored.items()}
        return pd.DataFrame(columns | {"evidence": texts[1, rows]}, word_index(model, rows))

    def _measure(self, sample: UseSample, rows: Places) -> tuple[Profiles, np.ndarray]:
        """Return the profiles of some words, and their kinds, evidence and contexts on each side."""
        sides, witnesses = self._sides, self._testimony.witnesses
        contexts = self._reader.read(sample, rows)
        is_second = contexts.periods >= sides.split
        if not sides.is_dated and self._exact.any():
            pieces, is_confounded = witnesses.pieces_of(contexts.uses), self._is_confounded[rows][contexts.owners]
            strata = np.where(is_confounded, self._exact[pieces], witnesses.strata[pieces])
            contexts = replace(contexts, weights=_matched(contexts, is_second, strata))
        kinds = self._finder.kinds(contexts, np.full(len(rows), sides.split, np.int32), lasting=sides.is_dated)
        telling = telling_contexts(contexts, is_second, self._reader.space)
        if not self._is_one_date:
            contexts = replace(contexts, periods=is_second.astype(np.int32))
        series = Series.of(contexts)
        profiles = profiles_of(contexts, series, np.ones(len(series.owners)), self._n_stretches)
        return profiles, np.vstack([*kinds, telling])


def _matched(contexts: Contexts, is_second: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Weigh each use by the other side's share of its word's stratum, which gives both sides the same mix of strata.

    Doubled, these weights also say how much evidence there is: all of it, if the sides are mixed alike already.
    """
    cells = np.unique(contexts.owners * (strata.max() + 1) + strata, return_inverse=True)[1]
    seconds = (np.bincount(cells, contexts.weights * is_second) / np.bincount(cells, contexts.weights))[cells]
    return (contexts.weights * np.maximum(2 * np.where(is_second, 1 - seconds, seconds), _UNMATCHED)).astype(np.float32)


def _among_placebo_dates(
    profiles: Profiles, split: int, n_stretches: int
) -> dict[str, pd.api.extensions.ExtensionArray]:
    """Rank each word's difference across the date among those across the other boundaries of the stretches.

    Each date gets an equal window on either side. With all the text, the middle dates would have the most, and would
    win for any word that merely drifts.
    """
    width = max(min(split, n_stretches - split, n_stretches // _WINDOWS), 1)
    dates, starts = range(width, n_stretches - width + 1), profiles.starts
    shares = np.empty((len(dates), len(starts)))
    for place, date in enumerate(dates):
        before, after = ((starts >= first) & (starts < first + width) for first in (date - width, date))
        is_used = np.minimum(np.vecdot(profiles.weights, before), np.vecdot(profiles.weights, after)) >= 2
        shares[place] = np.where(is_used, profiles.difference(before, after).share, np.nan)
    real, n_dates = shares[split - width], np.count_nonzero(~np.isnan(shares), axis=0)
    ranks, is_unknown = np.count_nonzero(shares >= real, axis=0), np.isnan(real) | (n_dates < 2)
    return {
        name: pd.arrays.IntegerArray(values.astype(np.int64), is_unknown.copy())
        for name, values in (("placebo_rank", ranks), ("placebo_dates", n_dates))
    }
