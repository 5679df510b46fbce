"""The training loop. In a round, each lane trains one block on private copies of the rows that it uses; then all
displacements are merged. No row is ever shared between threads, so they neither slow each other nor race, and the
result depends on the plan alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timevec.support.threads import Threads
from timevec.training._sampling import alias_table
from timevec.training.blocks import Block, Contexts, Floats, Rows, Sampler, padded_matrix, run_kernel
from timevec.training.damping import damping
from timevec.training.monitor import Monitor
from timevec.training.settings import Settings
from timevec.training.stores import Displacement, FrozenContexts, Store
from timevec.training.text import Passage, Text, cut

BLOCK_TOKENS = 200_000  # enough for copying the rows to cost little beside the kernel
SMALLEST_BLOCK = 20_000  # below this, noise drawn from a block resembles its own text too much
FIXED_LANES = 8  # for stages whose result must be the same for any number of workers
_ROUNDS_PER_LANE = 50  # lanes learn of each other only between rounds, so more lanes need more rounds
_SAMPLED_PARTNERS = 128
_LARGEST_VALUE = 1e3  # trained vectors hold numbers near one
_MOST_MERGE_PARTS = 8


class Round(NamedTuple):
    """Passages that are trained side by side, and their learning rate."""

    passages: Sequence[Passage]
    alpha: float


def lanes_and_block_size(n_tokens: float, workers: int) -> tuple[int, float]:
    """How many blocks a round should have, and of how many tokens, in a job that reads ``n_tokens`` in all."""
    lanes = max(1, min(workers, math.isqrt(int(n_tokens / (_ROUNDS_PER_LANE * SMALLEST_BLOCK)))))
    return lanes, min(max(n_tokens / (_ROUNDS_PER_LANE * lanes**2), SMALLEST_BLOCK), BLOCK_TOKENS)


def in_rounds(passages: Sequence[Passage], lanes: int, settings: Settings) -> list[Round]:
    """Group passages into rounds, over which the learning rate falls in a line from alpha to min_alpha."""
    groups = [passages[start : start + lanes] for start in range(0, len(passages), lanes)]
    fall = settings.alpha - settings.min_alpha
    return [Round(group, settings.alpha - fall * (number + 0.5) / len(groups)) for number, group in enumerate(groups)]


def plan_passes(text: Text, settings: Settings, period: int = 0) -> list[Round]:
    """Plan ``settings.epochs`` passes through one text."""
    lanes, block_size = lanes_and_block_size(text.n_tokens * settings.epochs, settings.workers)
    n_blocks = settings.epochs * math.ceil(text.n_tokens / (block_size * lanes)) * lanes
    return in_rounds(cut(text, settings.epochs, n_blocks, period), lanes, settings)


class _Trained(NamedTuple):
    period: int
    displacements: list[Displacement]  # the words', then the contexts' if they move
    totals: tuple[float, int, int, int]  # loss, pairs, tokens read, tokens trained


@dataclass
class Stage:
    """One run of stochastic gradient descent over a plan of rounds.

    Attributes
    ----------
    name
        Names the stage in progress bars, losses and checkpoints.
    sampler, words, contexts, settings
    row_rates
        Given a period and rows, what to multiply their learning rates by. With moving contexts, only 0 and 1.
    crowding
        Frequent words' displacements are damped as if there were this many times more lanes.
    repeats
        For each row, how many times its displacement counts, as if that many lanes had made it. Its noise would
        count as often, so the kernel is then steadied.
    """

    name: str
    sampler: Sampler
    words: Store
    contexts: Store | FrozenContexts
    settings: Settings
    row_rates: Callable[[int, Rows], Floats] | None = None
    crowding: float = 1
    repeats: Floats | None = None

    def __post_init__(self) -> None:
        self._stores = [self.words] if isinstance(self.contexts, FrozenContexts) else [self.words, self.contexts]
        self._buffers: dict[int, list[Floats]] = {}

    def run(self, plan: Sequence[Round], monitor: Monitor) -> None:
        """Train through the plan, which is reported as ``settings.epochs`` equal parts."""
        arrays = [array for store in self._stores for array in store.arrays]
        checkpoint = monitor.checkpoint
        position = checkpoint.restore(self.name, arrays) if checkpoint else {}
        n_done, totals = position.get("rounds", 0), np.array(position.get("totals", [[0.0] * 4] * self.settings.epochs))
        sizes = [sum(passage.n_tokens for passage in round_.passages) for round_ in plan]
        workers = min(self.settings.workers, max((len(round_.passages) for round_ in plan), default=1))
        losses = monitor.losses[self.name] = []
        with Threads(workers) as threads, monitor.bar(self.name, sum(sizes)) as bar:
            bar.update(sum(sizes[:n_done]))
            for epoch, numbers in enumerate(np.array_split(np.arange(len(plan)), self.settings.epochs)):
                monitor.on_epoch_begin(self.name)
                for number in numbers[numbers >= n_done].tolist():
                    totals[epoch] += self._train_round(plan[number], number, threads, workers)
                    bar.update(sizes[number])
                    if checkpoint and (checkpoint.is_due() or number + 1 == len(plan)):
                        checkpoint.save(self.name, arrays, {"rounds": number + 1, "totals": totals.tolist()})
                monitor.end_epoch(self.name, *totals[epoch].tolist())
                bar.set_postfix(loss=f"{losses[-1]:.3f}", refresh=False)

    def _train_round(self, round_: Round, number: int, threads: Threads, workers: int) -> NDArray[np.float64]:
        blocks = threads.map(lambda lane: self._train_block(round_, number, lane), range(len(round_.passages)))
        blocks = [block for block in blocks if block.displacements]
        if not blocks:
            return np.zeros(4)
        # Each task merges a range of one store's rows, from every lane in order.
        n_parts = min(-(-workers // len(self._stores)), _MOST_MERGE_PARTS)
        rows = blocks[0].displacements[0].rows
        edges = [0, *(rows[len(rows) * part // n_parts] for part in range(1, n_parts)), self.sampler.n_rows]

        def merge(task: int) -> None:
            side, part = divmod(task, n_parts)
            for block in blocks:
                self._stores[side].move(block.period, block.displacements[side].between(*edges[part : part + 2]))

        threads.map(merge, range(len(self._stores) * n_parts))
        return np.sum([block.totals for block in blocks], axis=0)

    def _train_block(self, round_: Round, number: int, lane: int) -> _Trained:
        """The displacements hold until the lane's next block."""
        passage, settings = round_.passages[lane], self.settings
        random = np.random.default_rng([settings.seed, number, lane, *self.name.encode()])
        block = self.sampler.block(passage.text.sentences(passage.start, passage.stop, random), random)
        if not block.n_tokens:
            return _Trained(passage.period, [], (0, 0, 0, 0))
        copies = self._lane_buffers(lane, len(block.rows))
        for store, (before, after) in zip(self._stores, copies, strict=True):
            store.read(passage.period, block.rows, before, after)
        words = copies[0][1]
        rates = uniform_rates = np.full(len(block.rows), round_.alpha, np.float32)
        if self.row_rates is not None:
            rates = self.row_rates(passage.period, block.rows) * np.float32(round_.alpha)
        contexts = self._contexts_of(block, passage.period, copies[-1][1])
        # Held words still train the contexts around them; their own displacement is dropped in the merge.
        loss, n_pairs = run_kernel(
            block, words, words, uniform_rates if contexts.move else rates, contexts, settings, random
        )
        if not (math.isfinite(loss) and np.abs(words[:64]).max() < _LARGEST_VALUE):
            raise FloatingPointError(
                f"training diverged with alpha={settings.alpha:g}; lower it. The default of 0.025 suits a window "
                "and negative near 5, and much larger ones need less"
            )
        displacements = self._displacements(block, copies, contexts, rates, n_pairs, len(round_.passages))
        return _Trained(passage.period, displacements, (loss, n_pairs, block.n_read, block.n_tokens))

    def _contexts_of(self, block: Block, period: int, own_copy: Floats) -> Contexts:
        if isinstance(self.contexts, FrozenContexts):
            return self.contexts.for_rows(block.rows, period)
        own_rows = np.arange(len(block.rows), dtype=np.int32)
        noise = alias_table(self.sampler.noise_shares(block.rows, block.counts), own_rows)
        return Contexts(own_copy, own_rows, noise, move=True, steadied=self.repeats is not None)

    def _displacements(
        self, block: Block, copies: list[list[Floats]], contexts: Contexts, rates: Floats, n_pairs: int, lanes: int
    ) -> list[Displacement]:
        """How the block moved each store's rows, damped for the other lanes that move them too."""
        sample = block.text[0, : block.n_tokens : -(-block.n_tokens // _SAMPLED_PARTNERS)]
        partners = [contexts.matrix[contexts.rows[sample]], copies[0][1][sample]]
        pairs, negative = block.counts.astype(np.float32) * (n_pairs / block.n_tokens), self.settings.negative
        # As in Algorithm 1, a word is updated once for each sample in its window, a context once for each pair.
        updates = [block.counts * (1.0 + negative)]
        if contexts.move:
            updates.append(pairs + n_pairs * negative * self.sampler.noise_shares(block.rows, block.counts))
        crowd: float | Floats = lanes * self.crowding
        repeats = (rates > 0).astype(np.float32)
        if self.repeats is not None:
            repeats *= self.repeats[block.rows]
            crowd = np.float32(crowd) * np.maximum(repeats, 1)
        displacements = []
        for (before, after), partner, n_updates in zip(copies, partners, updates, strict=False):
            factors, along, direction = damping(partner, rates * pairs, crowd)
            exposures = rates * n_updates.astype(np.float32)
            displacements.append(
                Displacement(block.rows, before, after, factors * repeats, along, direction, exposures)
            )
        return displacements

    def _lane_buffers(self, lane: int, n_rows: int) -> list[list[Floats]]:
        """Each store's rows before and after training. They are kept, as fresh memory costs a page fault a page."""
        if lane not in self._buffers or len(self._buffers[lane][0]) < n_rows:
            capacity = min(n_rows * 5 // 4, self.sampler.n_rows)
            self._buffers[lane] = [padded_matrix(capacity, self.settings.vector_size) for _ in 2 * self._stores]
        buffers = [buffer[:n_rows] for buffer in self._buffers[lane]]
        return [buffers[side : side + 2] for side in range(0, len(buffers), 2)]
