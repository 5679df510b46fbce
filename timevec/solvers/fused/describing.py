"""Dating, shaping and measuring every word's change, a batch at a time on all workers."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from timevec.detect import Tests, tuning
from timevec.measure.contexts import ContextReader, Contexts, Places
from timevec.measure.dating import Dates, date_changes
from timevec.measure.kinds import KindFinder
from timevec.measure.series import Doubles, Series
from timevec.measure.stretches import profiles_of
from timevec.solvers.fused import selection
from timevec.solvers.fused.selection import Spans
from timevec.support.tasks import Cluster, run_tasks
from timevec.support.threads import map_in_threads
from timevec.time.periods import judged_periods
from timevec.training import Monitor
from timevec.uses import UseSample
from timevec.vectors import Changes
from timevec.vectors.changes import KINDS
from timevec.vectors.profiles import Profiles
from timevec.vectors.sizes import Difference, belief, sizes


class Described(NamedTuple):
    """What is known of every word's change before its vectors are fitted."""

    changes: Changes
    profiles: Profiles
    shapes: dict[int, Spans]  # by row, for the words that move


class Describer:
    """Describes the changes of ``words``, which have these ``counts`` (periods, words).

    ``penalty`` has a value for each period, or is None to let exactly the significant words move.
    """

    def __init__(self, reader: ContextReader, words: list[str], counts: csr_array, penalty: Doubles | None) -> None:
        self._reader, self._words, self._counts, self._penalty = reader, words, counts.tocsc(), penalty
        self._corpus = reader.space.corpus
        self._judged = np.flatnonzero(judged_periods(self._corpus.period_tokens))
        self._kind_finder = KindFinder(self._corpus)

    def describe(
        self, tests: Tests, fdr: float, workers: int, monitor: Monitor, cluster: Cluster | None = None
    ) -> Described:
        """Measure every word that has enough uses on both sides of some date."""
        n_periods, n_words = self._counts.shape
        n_stretches = min(n_periods, tuning.MOST_STRETCHES)
        q_value, freedom, fewest = tests.q_value, _usual_freedom(tests), self._uses_on_the_thinner_side()
        is_measured = (fewest >= tuning.FEWEST_USES) | ~np.isnan(q_value)
        may_move = q_value <= fdr if self._penalty is None else fewest > 0
        sample = UseSample(self._corpus, self._words, tuning.USES_TO_MEASURE, workers, cluster=cluster)
        dates, labels = np.full((3, n_words), -1, np.int32), np.full((2, n_words), None, object)

        def describe_batch(rows: Places) -> tuple[Dates, tuple[np.ndarray, ...], Profiles, dict[int, Spans]]:
            contexts = self._reader.read(sample, rows)
            series = Series.of(contexts)
            own_dates = date_changes(series, freedom)
            shapes = self._shapes(contexts, series, own_dates, np.flatnonzero(may_move[rows]), freedom)
            own_dates.low[:] = self._judged[self._judged.searchsorted(own_dates.low)]  # past any stray rows
            kinds = self._kind_finder.kinds(contexts, own_dates.when)
            profiles = profiles_of(contexts, series, _priorities(series, own_dates, shapes), n_stretches)
            by_row = {int(rows[word]): spans for word, spans in shapes.items()}
            return own_dates, kinds, profiles.take(is_measured[rows]), by_row

        rows = np.flatnonzero(is_measured | may_move)
        batches = sample.batches(rows, tuning.BATCH_USES, tuning.BATCH_USES_FOR_A_WORD)
        with monitor.bar("sizes and dates", len(rows), "words") as bar:
            found, results = [], run_tasks(describe_batch, batches, workers, cluster, tuning.BATCHES_IN_A_TASK)
            for batch, (own_dates, kinds, part, shapes) in zip(batches, results, strict=True):
                dates[:, batch], labels[:, batch] = own_dates, kinds
                found.append((part, shapes))
                bar.update(len(batch))
        profiles = Profiles.joined([part for part, _ in found], n_stretches)
        score, measured = np.full(n_words, np.nan), profiles.rows
        score[measured] = sizes(_lasting(profiles, workers), belief(q_value[measured]), profiles.weights.sum(axis=1))
        columns = {
            "when_low": dates[1],
            "when_high": dates[2],
            "kind": pd.Categorical(labels[0], KINDS),
            "evidence": labels[1],
        }
        changes = Changes(score, dates[0], q_value, columns).checked(n_words, n_periods).only(is_measured)
        return Described(changes, profiles, {row: spans for _, part in found for row, spans in part.items()})

    def _uses_on_the_thinner_side(self) -> NDArray[np.int64]:
        """For each word, at its most even split."""
        counts = self._counts[self._judged].sorted_indices()
        owners = np.repeat(np.arange(len(self._words)), np.diff(counts.indptr))
        reached, fewest = np.append(0, np.cumsum(counts.data)), np.zeros(len(self._words), np.int64)
        ends = reached[counts.indptr]
        np.maximum.at(fewest, owners, np.minimum(reached[1:] - ends[owners], ends[owners + 1] - reached[1:]))
        return fewest

    def _shapes(
        self, contexts: Contexts, series: Series, dates: Dates, words: Places, freedom: float
    ) -> dict[int, Spans]:
        """Choose the steps and ramps of some words of a batch, and bring their ``dates`` into line with those."""
        if not len(words):
            return {}
        fewest = tuning.FEWEST_USES if self._penalty is None or self._penalty.any() else 1
        pool = partial(selection.Residuals.pooled, contexts, series, words, self._counts, fewest)
        if self._penalty is None:
            found = selection.shapes_of_changes(pool(dates.when[words]), dates.when[words], freedom)
        else:
            found = selection.steps_for_penalty(pool(None), self._penalty)
        shapes = {}
        for word, spans, when, low, high in zip(
            words.tolist(), found, *np.array(dates)[:, words].tolist(), strict=True
        ):
            if not spans:
                continue
            if self._penalty is not None:
                when = dates.when[word] = min((abs(first - when), first) for first, _ in spans)[1]
                low, high = min(low, when), max(high, when)
            shapes[word], dates.low[word], dates.high[word] = selection.including(spans, when, low, high)
        return shapes


def _lasting(profiles: Profiles, workers: int) -> Difference:
    """Each word's lasting difference, worked out on all workers."""
    ends = np.arange(workers + 1) * len(profiles.rows) // workers
    parts = map_in_threads(lambda own: profiles.take(slice(*own)).lasting_difference(), pairwise(ends), workers)
    return Difference(*np.concatenate(parts, axis=1))


def _usual_freedom(tests: Tests) -> float:
    """Read from the commonest words: with few folds, the figure is mostly that of taking out the mean."""
    freedoms = tests.freedom[~np.isnan(tests.freedom)][: tuning.WORDS_FOR_FREEDOM]
    return max(tuning.FREEDOM_SHARE * float(np.median(freedoms)), 1.0) if len(freedoms) else 1.0


def _priorities(series: Series, dates: Dates, shapes: dict[int, Spans]) -> np.ndarray:
    """Stretches should start at each word's date above all, and then at both ends of each of its changes."""
    priorities = 2 * (series.periods == dates.when[series.owners])
    if shapes:
        words = np.repeat(list(shapes), [spans.size for spans in shapes.values()])
        entries = series.at(words, np.concatenate(list(shapes.values())).ravel())
        priorities[entries[entries < series.starts[words + 1]]] += 1
    return priorities
