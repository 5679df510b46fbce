"""The default solver's steps, in order."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from timevec.corpus import Corpus
from timevec.detect import Testimony, detect_changes, find_witnesses
from timevec.detect.cautions import cautions
from timevec.measure.contexts import ContextReader, space_for_sizes
from timevec.solvers.fit import Fit
from timevec.solvers.fused.describing import Describer
from timevec.solvers.fused.heydays import fit_heydays
from timevec.solvers.fused.paths import smoothed, still
from timevec.solvers.fused.refit import Refit
from timevec.solvers.fused.selection import Spans
from timevec.solvers.options import Penalty, Smoothing, penalty_by_period, smoothing_shares
from timevec.support import checks
from timevec.support.tasks import Cluster
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.training.rounds import FIXED_LANES
from timevec.vectors import Trajectories
from timevec.vectors.changes import DEFAULT_FDR
from timevec.vectors.heydays import Heydays


class FusedSolver:
    """Checks its parameters at once, so that a mistake is reported before the base is trained.

    Parameters
    ----------
    corpus, words, settings
    penalty, smoothing, fdr, groups, control
        See `TimeWord2Vec`.
    settle
        Whether the base comes from other text, so that it must first be trained on the whole corpus.
    background
        That other text, if it is at hand.
    cluster
        Where the text is counted and sampled and the words are tested, measured and refitted, if not on this machine.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        settings: Settings,
        penalty: Penalty = "auto",
        smoothing: Smoothing = None,
        settle: bool = False,
        fdr: float = DEFAULT_FDR,
        groups: str | None = None,
        control: str | None = None,
        background: Corpus | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        n_periods = len(corpus.periods)
        self._corpus, self._words, self._settings, self._settle = corpus, words, settings, settle
        self._fdr, self._background, self._cluster = fdr, background, cluster
        self._penalty = penalty_by_period(penalty, n_periods)
        first_free = int(np.argmax(corpus.period_tokens > 0)) + 1
        self._smoothing_shares = None if smoothing is None else smoothing_shares(smoothing, n_periods, first_free)
        vectors = 12 * len(words) + (0 if self._penalty is None else 3 * corpus.counts.nnz)
        checks.fits_in_memory(
            f"a model of {len(words):,} words, {n_periods:,} periods and vectors of size {settings.vector_size}",
            4 * settings.vector_size * vectors + 40 * n_periods * len(words),
            "use longer periods, lower vector_size or raise min_count",
        )
        self._witnesses = find_witnesses(corpus, groups, control, cluster=cluster, workers=settings.workers)
        self._counts = corpus.sparse_counts_of(words)

    def fit(self, base: Embedding, monitor: Monitor) -> Fit:
        """Find, test and measure each word's changes against the context vectors of ``base``."""
        corpus, settings, counts = self._corpus, self._settings, self._counts
        if self._settle:
            base = train_static(
                corpus, self._words, settings, start=base, lanes=FIXED_LANES, monitor=monitor, name="settle"
            )
        witnesses, words, n_periods = self._witnesses, list(self._words), len(corpus.periods)
        # The work is already spread over threads, in products too small for BLAS to spread further.
        with threadpool_limits(1, "blas"):
            testimony = Testimony.of(corpus, words, base, witnesses, settings.workers, cluster=self._cluster)
            tests = detect_changes(testimony, self._fdr, monitor)
            del testimony  # its sample is large
            space = space_for_sizes(corpus, words, base, counts.sum(axis=0), self._background)
            describer = Describer(ContextReader(space, witnesses, settings.workers), words, counts, self._penalty)
            changes, profiles, chosen = describer.describe(tests, self._fdr, settings.workers, monitor, self._cluster)
            paths, heydays = self._vectors(base, chosen, monitor)
        for caution in cautions(corpus, witnesses, tests, self._fdr if self._penalty is None else 1):
            warnings.warn(caution, stacklevel=2)
        if not tests.tells_time_from_source:
            changes = replace(changes, q_value=np.full_like(tests.q_value, np.nan))
        if self._smoothing_shares is not None:
            paths = smoothed(paths, self._smoothing_shares)
        extras = witnesses.extras() | profiles.as_extras() | (heydays.as_extras() if heydays else {})
        return Fit(paths, still(base.contexts, n_periods), changes, extras=extras)

    def _vectors(
        self, base: Embedding, chosen: dict[int, Spans], monitor: Monitor
    ) -> tuple[Trajectories, Heydays | None]:
        """Train the ``chosen`` changes, and the heydays, unless the user's penalty says how words may move."""
        refit, cluster = Refit(self._corpus, self._words, base, self._counts, self._settings), self._cluster
        paths = refit.paths(_as_changes(chosen), monitor, cluster) if chosen else still(base.words, len(refit.runs))
        return paths, fit_heydays(refit, monitor, cluster) if self._penalty is None else None


def _as_changes(spans_by_row: dict[int, Spans]) -> NDArray[np.int32]:
    rows = sorted(spans_by_row)
    spans = [spans_by_row[row] for row in rows]
    return np.vstack([np.repeat(rows, [len(each) for each in spans]), np.concatenate(spans).T]).astype(np.int32)
