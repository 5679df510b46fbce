"""The default solver: the engine's changes, on top of a base that all periods share."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from timevec.changes.engine import Engine
from timevec.changes.fitting import find_changes
from timevec.changes.paths import Anchor, smoothed, still
from timevec.contexts import Design
from timevec.corpus import Corpus
from timevec.solvers.fit import Fit
from timevec.solvers.options import Penalty, Smoothing, penalty_by_period, smoothing_shares
from timevec.support import checks
from timevec.support.tasks import Runner
from timevec.training import Embedding, Monitor


class FusedSolver:
    """Checks its parameters at once, so that a mistake is reported before the base is trained.

    Parameters
    ----------
    corpus, words, design, runner
    vector_size, penalty, smoothing, fdr
        See `TimeWord2Vec`.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        design: Design,
        runner: Runner,
        vector_size: int,
        penalty: Penalty,
        smoothing: Smoothing,
        fdr: float,
    ) -> None:
        n_periods, first_free = len(corpus.periods), int(np.argmax(corpus.period_tokens > 0)) + 1
        self._corpus, self._words, self._design, self._runner, self._fdr = corpus, words, design, runner, fdr
        self._penalty = penalty_by_period(penalty, n_periods)
        self._smoothing_shares = None if smoothing is None else smoothing_shares(smoothing, n_periods, first_free)
        vectors = 12 * len(words) + (0 if self._penalty is None else 6 * corpus.counts.nnz)
        checks.fits_in_memory(
            f"a model of {len(words):,} words, {n_periods:,} periods and vectors of size {vector_size}",
            4 * vector_size * vectors + 24 * n_periods * len(words),
            "use longer periods, lower vector_size or raise min_count",
        )

    def fit(
        self, base: Embedding, monitor: Monitor, base_text: Corpus | None = None, learnt_from: csr_array | None = None
    ) -> Fit:
        """Find, test and measure each word's changes.

        ``base_text`` is what ``base`` was first trained on. ``learnt_from`` (periods, words) counts the uses that its
        vectors stand for, if those are not all of the corpus's.
        """
        engine = Engine.of(self._corpus, self._words, base, self._design, self._runner, base_text)
        anchor = Anchor(base.words, engine.sample.counts if learnt_from is None else learnt_from)
        changes, paths, extras, advice = find_changes(engine, anchor, self._fdr, self._penalty, monitor)
        if self._smoothing_shares is not None:
            paths = smoothed(paths, self._smoothing_shares)
        return Fit(paths, still(base.contexts, paths.n_periods), changes, extras=extras, advice=advice)
