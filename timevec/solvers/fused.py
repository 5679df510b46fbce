"""The default solver: the engine's changes, on top of a base that all periods share."""

from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(eq=False)
class FusedSolver:
    """Checks its parameters, which are `TimeWord2Vec`'s, at once: a mistake is reported before the base is trained."""

    corpus: Corpus
    words: Sequence[str]
    design: Design
    runner: Runner
    vector_size: int
    penalty: Penalty
    smoothing: Smoothing
    fdr: float

    def __post_init__(self) -> None:
        n_words, n_periods = len(self.words), len(self.corpus.periods)
        first_free = int(np.argmax(self.corpus.period_tokens > 0)) + 1
        self._penalty = penalty_by_period(self.penalty, n_periods)
        self._shares = None if self.smoothing is None else smoothing_shares(self.smoothing, n_periods, first_free)
        vectors = 12 * n_words + (0 if self._penalty is None else 6 * self.corpus.counts.nnz)
        checks.fits_in_memory(
            f"a model of {n_words:,} words, {n_periods:,} periods and vectors of size {self.vector_size}",
            4 * self.vector_size * vectors + 24 * n_periods * n_words,
            "use longer periods, lower vector_size or raise min_count",
        )

    def fit(
        self, base: Embedding, monitor: Monitor, base_text: Corpus | None = None, learnt_from: csr_array | None = None
    ) -> Fit:
        """Find, test and measure each word's changes.

        ``base_text`` is what ``base`` was first trained on. ``learnt_from`` (periods, words) counts the uses that its
        vectors stand for, if those are not all of the corpus's.
        """
        engine = Engine.of(self.corpus, self.words, base, self.design, self.runner, base_text)
        anchor = Anchor(base.words, engine.sample.counts if learnt_from is None else learnt_from)
        changes, paths, extras, advice = find_changes(engine, anchor, self.fdr, self._penalty, monitor)
        paths = paths if self._shares is None else smoothed(paths, self._shares)
        return Fit(paths, still(base.contexts, paths.n_periods), changes, extras=extras, advice=advice)
