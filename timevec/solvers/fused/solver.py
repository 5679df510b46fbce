"""The default solver's steps, in order."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from timevec import checks
from timevec.corpus import Corpus
from timevec.solvers.fused.evidence import Evidence
from timevec.solvers.fused.folds import FOLDS, deal
from timevec.solvers.fused.refit import LANES, refit
from timevec.solvers.fused.residuals import Scale
from timevec.solvers.fused.selection import Series, Spans, points_with_enough_uses, shape_of_change, steps_for_penalty
from timevec.solvers.fused.significance import Tests, q_values, test_splits
from timevec.solvers.fused.size import Viewpoint, change_scores, lasting_distance
from timevec.solvers.options import Penalty, Smoothing, normalised_kernel, penalty_by_period
from timevec.training import Embedding, Monitor, Settings, map_in_threads, train_static
from timevec.training.blocks import Sampler
from timevec.training.stores import FrozenContexts
from timevec.vectors import Changes, Trajectories
from timevec.vectors.lookup import MIN_COUNT
from timevec.vectors.temporal_vectors import DISCOVERY_Q

_FEWEST_FOLDS = 4
_LITTLE_TEXT = 200_000  # tokens; with fewer, finding nothing says little about the language


class FusedFit(NamedTuple):
    """What the default solver found."""

    word_vectors: Trajectories
    context_vectors: Trajectories
    changes: Changes


class FusedSolver:
    """Checks its parameters at once, so that a mistake is reported before the base is trained.

    Parameters
    ----------
    corpus, words, settings
    penalty, smoothing
        See `TimeWord2Vec`.
    settle
        Whether the base comes from other text, so that it must first be trained on the whole corpus.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        settings: Settings,
        penalty: Penalty = "auto",
        smoothing: Smoothing = None,
        settle: bool = False,
    ) -> None:
        n_periods = len(corpus.periods)
        self._corpus, self._words, self._settings, self._settle = corpus, words, settings, settle
        self._penalty = penalty_by_period(penalty, n_periods)
        self._kernel = None if smoothing is None else normalised_kernel(smoothing, n_periods, first_free=1)
        self._hands = deal(corpus)
        entries = min((FOLDS + len(self._hands)) * len(words), int(corpus.period_tokens.sum()))
        vectors = 8 * len(words) + entries // 2 + (0 if self._penalty is None else 3 * corpus.counts.nnz)
        checks.fits_in_memory(
            f"a model of {len(words):,} words, {n_periods:,} periods and vectors of size {settings.vector_size}",
            4 * settings.vector_size * vectors + 24 * n_periods * len(words),
            "use longer periods, lower vector_size or raise min_count",
        )
        self._counts = corpus.counts_of(words)
        self._sampler = Sampler(corpus, corpus.rows_in(words), self._counts.sum(axis=0), settings)

    def fit(self, base: Embedding, monitor: Monitor) -> FusedFit:
        """Find, test and measure each word's changes against the context vectors of ``base``."""
        corpus, settings, sampler, counts = self._corpus, self._settings, self._sampler, self._counts
        if self._settle:
            base = train_static(corpus, self._words, settings, start=base, lanes=LANES, monitor=monitor, name="settle")
        contexts = FrozenContexts(base.contexts, sampler, counts)
        # The work is already spread over threads, in products too small for BLAS to spread further.
        with threadpool_limits(1, "blas"):
            tests, q_value, chosen = self._test_and_select(base, contexts, monitor)
            tested = np.flatnonzero(tests.split >= 0)
            # A word with no change is fitted at its best split all the same, so that it can be graded.
            fitted = {row: np.full((1, 2), tests.split[row]) for row in tested.tolist()} | chosen
            paths = _still(base.words, len(counts))
            if fitted:
                paths = refit(corpus, sampler, contexts, base.words, _as_changes(fitted), counts, settings, monitor)
        changes = self._measure(paths, base, tests, q_value, fitted)
        if not chosen and self._penalty is None and (corpus.period_tokens.sum() < _LITTLE_TEXT or not len(tested)):
            warnings.warn(
                f"there is too little text to tell change from chance: {corpus.period_tokens.sum():,} tokens, and "
                f"{len(tested):,} words used often enough to test. No change is reported; add text, or pass base=",
                stacklevel=2,
            )
        return FusedFit(self._keep_only(paths, list(chosen), base), _still(base.contexts, len(counts)), changes)

    def _test_and_select(
        self, base: Embedding, contexts: FrozenContexts, monitor: Monitor
    ) -> tuple[Tests, NDArray[np.float64], dict[int, Spans]]:
        """Return every word's test and q-value, and the changes of the words that get any."""
        counts, settings, penalty = self._counts, self._settings, self._penalty
        spans = _testable_spans(counts)
        is_testable = spans[:, 0] <= spans[:, 1]
        is_penalised = penalty is None or penalty.any()
        wanted = is_testable if is_penalised else np.count_nonzero(counts, axis=0) > 1
        evidence = Evidence(self._corpus, self._hands, self._sampler, contexts, base, wanted, counts, settings, monitor)
        scale = Scale(base, self._sampler.usage)
        tests = Tests(*(np.full(len(spans), missing) for missing in (np.nan, np.int32(-1), np.nan, np.nan)))

        def test(rows: NDArray[np.intp]) -> None:
            batch = evidence.batch(rows)
            for column, values in zip(
                tests, test_splits(scale.residuals(batch), batch.periods, spans[rows]), strict=True
            ):
                column[rows] = values

        def select(rows: NDArray[np.intp]) -> dict[int, Spans]:
            batch = evidence.batch(rows)
            chosen = {}
            for row, *folds in zip(rows.tolist(), *scale.residuals(batch), batch.periods, strict=True):
                vectors, weights, periods = (column[: evidence.n_folds[row]] for column in folds)
                points = points_with_enough_uses(counts[:, row], MIN_COUNT if is_penalised else 1)
                series = Series.from_folds(vectors, weights, periods, points)
                if penalty is None:
                    chosen[row] = shape_of_change(series, tests.split[row], freedom)
                else:
                    chosen[row] = steps_for_penalty(series, penalty)
            bar.update(len(rows))
            return chosen

        enough_folds = np.flatnonzero(is_testable & (evidence.n_folds >= _FEWEST_FOLDS))
        map_in_threads(test, evidence.groups(enough_folds), settings.workers)
        q_value = q_values(tests.p_value)
        # Read from the words with most folds: with few, the figure is mostly that of taking out the mean.
        freedom = max(float(np.median(tests.freedom[enough_folds[:1000]])), 1.0) if len(enough_folds) else 1.0
        candidates = np.flatnonzero(q_value <= DISCOVERY_Q if penalty is None else evidence.n_folds > 1)
        with monitor.bar("change points", len(candidates), "words") as bar:
            groups = map_in_threads(select, evidence.groups(candidates), settings.workers)
        return tests, q_value, {row: spans for group in groups for row, spans in group.items() if len(spans)}

    def _measure(
        self, paths: Trajectories, base: Embedding, tests: Tests, q_value: NDArray[np.float64], fitted: dict[int, Spans]
    ) -> Changes:
        """Date and score each tested word by the one of its changes that lies nearest to its best split."""
        counts, rows = self._counts, np.flatnonzero(tests.split >= 0)
        main = np.zeros((len(tests.split), 2), np.int32)
        for row, split in zip(rows.tolist(), tests.split[rows].tolist(), strict=True):
            main[row] = min(fitted[row].tolist(), key=lambda span: max(span[0] - split, split - span[1]))
        when = np.where(tests.split >= 0, main.sum(axis=1) // 2, -1).astype(np.int32)
        score = np.full(len(when), np.nan, np.float32)
        if len(rows):
            before = (counts * (np.arange(len(counts))[:, None] < when)).sum(axis=0)[rows]
            after = counts.sum(axis=0)[rows] - before
            distance = lasting_distance(paths, main, counts, Viewpoint.of(base, self._sampler.usage, rows))[rows]
            score[rows] = change_scores(distance, tests.strength[rows], before, after, q_value[rows])
        return Changes(score, when, q_value)

    def _keep_only(self, paths: Trajectories, rows: list[int], base: Embedding) -> Trajectories:
        """Put all other words back at the base, and spread the changes of these by the smoothing kernel, if any."""
        starts = base.words.copy()
        starts[rows] = paths.base[rows]
        kept = np.isin(paths.word, rows)
        paths = Trajectories(
            paths.n_periods, starts, paths.word[kept], paths.first[kept], paths.last[kept], paths.vectors[kept]
        )
        return paths if self._kernel is None else _smoothed(paths, self._kernel)


def _testable_spans(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """For each word, the first and last period that a change of meaning could lead into: (words, 2).

    It must be attested on both sides, since an arrival is no change. A word that is too thinly spread for that, as
    most are when periods are short, needs as many uses on each side in all.
    """

    def span(seen_by: NDArray[np.bool_], seen_from: NDArray[np.bool_]) -> NDArray[np.int32]:
        first, last = np.count_nonzero(~seen_by, axis=0) + 1, np.count_nonzero(seen_from, axis=0) - 1
        return np.column_stack([first, last]).astype(np.int32)

    attested = counts >= MIN_COUNT
    strict = span(np.logical_or.accumulate(attested), np.logical_or.accumulate(attested[::-1]))
    pooled = span(np.cumsum(counts, axis=0) >= MIN_COUNT, np.cumsum(counts[::-1], axis=0) >= MIN_COUNT)
    return np.where(strict[:, :1] <= strict[:, 1:], strict, pooled)


def _as_changes(spans_by_row: dict[int, Spans]) -> NDArray[np.int32]:
    rows = sorted(spans_by_row)
    spans = [spans_by_row[row] for row in rows]
    return np.vstack([np.repeat(rows, [len(each) for each in spans]), np.concatenate(spans).T]).astype(np.int32)


def _still(vectors: NDArray[np.float32], n_periods: int) -> Trajectories:
    return Trajectories(n_periods, vectors, [], [], [], vectors[:0])


def _smoothed(paths: Trajectories, kernel: csr_array) -> Trajectories:
    """Spread every change over earlier periods, as the thesis's kernel spreads a gradient."""
    durations = paths.last - paths.first + 1
    change = np.repeat(np.arange(len(durations)), durations)
    period = paths.first[change] + np.arange(len(change)) - (np.cumsum(durations) - durations)[change]
    by_period = (
        csr_array((1 / durations[change], (change, period)), (len(durations), paths.n_periods)) @ kernel
    ).tocoo()
    keys, step = np.unique(
        paths.word[by_period.row].astype(np.int64) * paths.n_periods + by_period.col, return_inverse=True
    )
    mixture = csr_array((by_period.data.astype(np.float32), (step, by_period.row)), (len(keys), len(durations)))
    word, period = np.divmod(keys, paths.n_periods)
    return Trajectories(paths.n_periods, paths.base, word, period, period, mixture @ paths.vectors)
