"""Training the chosen changes with no penalty, so that they reach their full size."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.solvers.fused import _refit
from timevec.solvers.fused.knots import Knots, Places
from timevec.solvers.fused.visits import passes_and_rates, visiting_order
from timevec.support.tasks import Cluster, run_tasks
from timevec.training import Embedding, Monitor, Settings
from timevec.training.blocks import NOISE_SHARE, USUAL_MISS, Floats, Rows, Sampler
from timevec.training.stores import FrozenContexts
from timevec.uses import UseSample
from timevec.uses.space import padded
from timevec.vectors import Trajectories

_BATCH_USES = 2**17  # enough words to share noise, and few enough for their knots to stay in the cache
_BATCHES_IN_A_TASK = 8  # on a cluster


def pooled(counts: csr_array) -> csr_array:
    """Return ``counts`` (periods, words) with runs of very short periods added up in their first, as the refit reads
    them. The noise of a few sentences would be their own text."""
    if counts.shape[0] <= tuning.MOST_REFIT_PERIODS:
        return counts
    tokens, entries = counts.sum(axis=1), counts.tocoo()
    runs = (np.cumsum(tokens) - tokens) // max(tokens.sum() / tuning.MOST_REFIT_PERIODS, 1)
    return csr_array((entries.data, (runs.searchsorted(runs)[entries.row], entries.col)), counts.shape)


class Refit:
    """Fits the paths of ``words``, which have these ``counts`` (periods, words), starting from ``base``.

    Context vectors stay fixed, so each word is a problem of its own, and a sample of its uses is enough for it.

    Attributes
    ----------
    counts : (periods, words)
        As `pooled`.
    runs : (periods,)
        The period that stands for each.
    """

    def __init__(
        self, corpus: Corpus, words: Sequence[str], base: Embedding, counts: csr_array, settings: Settings
    ) -> None:
        self._corpus, self._words, self._base, self._settings = corpus, words, base.words, settings
        self.counts = pooled(counts)
        self.runs = np.maximum.accumulate(np.arange(counts.shape[0], dtype=np.int32) * (self.counts.sum(axis=1) > 0))
        sampler = Sampler(corpus, corpus.rows_in(words), counts.sum(axis=0), settings)
        contexts = FrozenContexts(base.contexts, sampler, self.counts)
        # A neighbour weighs as much as a window of random width is likely to reach it.
        by_distance = (1 - settings.shrink_windows * np.arange(settings.window) / settings.window).astype(np.float32)
        self._objective = (
            corpus.tokens, corpus.sentence_starts, sampler.lookup, contexts.matrix, contexts.noise,
            contexts.noise_starts, by_distance, settings.negative, NOISE_SHARE, contexts.mean_noise,
            USUAL_MISS / settings.negative,
        )  # fmt: skip

    def paths(
        self,
        changes: Rows,
        monitor: Monitor,
        cluster: Cluster | None = None,
        name: str = "refit",
        most_passes: int = tuning.MOST_PASSES,
    ) -> Trajectories:
        """Train the words that have ``changes``, which is (3, changes): word, first and last, as `Knots` takes them."""
        corpus, settings, runs, objective = self._corpus, self._settings, self.runs, self._objective
        knots = Knots(self._base, changes, len(runs))
        moving = [self._words[row] for row in knots.rows.tolist()]
        most = min(max(tuning.USES_OF_ALL_TO_REFIT // len(moving), tuning.USES_PER_WORD), tuning.USES_TO_REFIT)
        sample = UseSample(corpus, moving, most, settings.workers, cluster=cluster)
        period_ends = corpus.document_starts[corpus.period_starts[1:]]

        def train(batch: Places) -> tuple[Floats, tuple[float, float, int, int]]:
            bounds, (first, end) = sample.starts[batch[0] : batch[-1] + 2], knots.starts[[batch[0], batch[-1] + 1]]
            uses, owners = sample.uses[bounds[0] : bounds[-1]], np.repeat(batch, np.diff(bounds))
            if not len(uses):
                return knots.vectors[first:end], (0, 0, 0, 0)
            periods = runs[period_ends.searchsorted(uses.sentences, side="right")]
            firsts = np.flatnonzero(np.diff(owners * len(runs) + periods, prepend=-1))
            periods, n_uses = periods[firsts], np.diff(firsts, append=len(uses))
            targets, behind = knots.place(owners[firsts], periods)
            passes, rates = passes_and_rates(targets - first, behind, n_uses, most_passes)
            order, cells = visiting_order(periods, n_uses, passes)
            vectors, seed = padded(knots.vectors[first:end]), hash((settings.seed, int(first))) % 2**64
            visits = uses.positions[order], uses.sentences[order], cells
            totals = _refit.train_knots(*objective, *visits, periods, targets - first, behind, rates, vectors, seed)
            return vectors[:, : settings.vector_size], totals

        batches = sample.batches(np.arange(len(moving)), _BATCH_USES, 1)
        monitor.losses[name], fitted, all_totals = [], np.empty_like(knots.vectors), []
        monitor.on_epoch_begin(name)
        with monitor.bar(name, len(moving), "words") as bar:
            results = run_tasks(train, batches, settings.workers, cluster, _BATCHES_IN_A_TASK)
            for batch, (vectors, totals) in zip(batches, results, strict=True):
                fitted[knots.starts[batch[0]] : knots.starts[batch[-1] + 1]] = vectors
                all_totals.append(totals)
                bar.update(len(batch))
        knots.vectors = fitted
        monitor.end_epoch(name, *np.sum(all_totals, axis=0).tolist())
        return knots.trajectories()
