"""The thesis's solver, Algorithm 1 in mini-batches: take a block of one period's text, build that period's vectors,
train them, spread their displacement over the change vectors, and shrink those once."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus import Corpus
from timevec.solvers.fit import Fit
from timevec.solvers.options import Penalty, Smoothing, penalty_by_period, smoothing_shares
from timevec.solvers.thesis.change_vectors import ChangeVectors, bytes_needed
from timevec.support import checks
from timevec.training import Embedding, Monitor, Settings
from timevec.training.blocks import Sampler, padded_matrix, run_kernel
from timevec.training.rounds import SMALLEST_BLOCK, Round, Stage, in_rounds, lanes_and_block_size, plan_passes
from timevec.training.stores import FrozenContexts
from timevec.training.text import Passage, Text

_FEWEST_VISITS = 2  # to the average period, in one epoch
_BLOCKS_TO_CHOOSE_PENALTY = 8
_NOISE_SHARE_TO_MEASURE = 1.5  # lower than in training, where later steps make up for a noisy one
_SHARE_HELD_STILL = 0.3  # of running text, by the automatic penalty


class OnlineSolver:
    """Checks its parameters at once, so that a mistake is reported before the base is trained.

    They are those of `TimeWord2Vec`. Without ``fit_first`` the base stands for the first period, as in the thesis.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        settings: Settings,
        penalty: Penalty = "auto",
        smoothing: Smoothing = None,
        order: str = "random",
        fit_first: bool = True,
    ) -> None:
        n_periods = len(corpus.periods)
        checks.fits_in_memory(
            f"a model of {len(words):,} words, {n_periods:,} periods and vectors of size {settings.vector_size}",
            2 * bytes_needed(n_periods, len(words), settings.vector_size),
            "use longer periods, lower vector_size, raise min_count, or use solver='fused'",
        )
        self._settings, self._order = settings, order
        self._counts = corpus.counts_of(words)
        with_text = np.flatnonzero(self._counts.any(axis=1)).tolist()
        first_free = 0 if fit_first else with_text[0] + 1
        self._texts = {period: Text(corpus, [period], settings.seed) for period in with_text if period >= first_free}
        self._sampler = Sampler(corpus, corpus.rows_in(words), self._counts.sum(axis=0), settings)
        self._penalty = penalty_by_period(penalty, n_periods)
        self._smoothing = smoothing_shares(smoothing, n_periods, first_free)

    def fit(self, base: Embedding, monitor: Monitor) -> Fit:
        """Train the change vectors on top of ``base``, which stays as it is."""
        plan = self._random_plan() if self._order == "random" else self._chronological_plan()
        penalty = np.full(len(self._counts), self._fitting_penalty(base)) if self._penalty is None else self._penalty
        words, contexts = (ChangeVectors(matrix, self._smoothing, penalty) for matrix in base)
        # A step in one period moves all later ones, whose own steps then undo it. In random order these corrections
        # compound, and grow without bound over many periods unless each is cut to about 2 / sqrt(periods).
        crowding = max(1, math.sqrt(len(self._texts)) / 2) if self._order == "random" else 1
        Stage("change", self._sampler, words, contexts, self._settings, crowding=crowding).run(plan, monitor)
        return Fit(words.finish(), contexts.finish(), penalty=penalty.tolist())

    def _random_plan(self) -> list[Round]:
        """Blocks of equal size from periods drawn uniformly, as in the thesis's section 3.3.2.

        The draws are shuffled cycles through the periods, so that none is missed by chance.
        """
        texts, settings = self._texts, self._settings
        n_tokens = sum(text.n_tokens for text in texts.values())
        lanes, block_size = lanes_and_block_size(n_tokens * settings.epochs, settings.workers)
        block_size = min(block_size, max(n_tokens / len(texts) / _FEWEST_VISITS, SMALLEST_BLOCK))
        visit_sizes = {period: min(block_size, text.n_tokens) for period, text in texts.items()}
        n_cycles = settings.epochs * max(1, round(n_tokens / sum(visit_sizes.values())))
        stretch = min(1, n_tokens * settings.epochs / n_cycles / sum(visit_sizes.values()))
        random = np.random.default_rng(settings.seed)
        passages = []
        for cycle in range(n_cycles):
            for period in random.permutation(list(texts)).tolist():
                text = texts[period]
                n_runs = math.ceil(text.n_runs * stretch * visit_sizes[period] / text.n_tokens)
                passages.append(Passage(text, cycle * n_runs, (cycle + 1) * n_runs, period))
        return in_rounds(passages, lanes, settings)

    def _chronological_plan(self) -> list[Round]:
        """All epochs of one period, with the whole fall of the learning rate, before the next period."""
        return [round_ for period, text in self._texts.items() for round_ in plan_passes(text, self._settings, period)]

    def _fitting_penalty(self, base: Embedding) -> float:
        """The lambda that holds the commoner words, which make up most of running text, still.

        A change vector stays zero while its mean gradient for an update is shorter than lambda. That length is
        measured at the base, on a few blocks of the size that training uses.
        """
        contexts = FrozenContexts(base.contexts, self._sampler, csr_array(self._counts))
        passages = [passage for round_ in self._random_plan() for passage in round_.passages]
        random, size = np.random.default_rng(self._settings.seed), self._settings.vector_size
        lengths, uses = [np.zeros(1)], [np.ones(1)]
        for passage in passages[:_BLOCKS_TO_CHOOSE_PENALTY]:
            block = self._sampler.block(passage.text.sentences(passage.start, passage.stop, random), random)
            words, sums = (padded_matrix(len(block.rows), size) for _ in range(2))
            words[:, :size] = base.words[block.rows]
            frozen, rates = contexts.for_rows(block.rows, passage.period), np.ones(len(words), np.float32)
            run_kernel(block, words, sums, rates, frozen, self._settings, random, _NOISE_SHARE_TO_MEASURE)
            gradients = np.divide(sums[:, :size], block.counts[:, None], dtype=np.float32)
            lengths.append(np.linalg.norm(gradients, axis=1) / (1 + self._settings.negative))
            uses.append(block.counts.astype(np.float64))
        weights = np.concatenate(uses)
        return float(np.quantile(np.concatenate(lengths), _SHARE_HELD_STILL, weights=weights, method="inverted_cdf"))
