"""What every baseline starts from: a corpus with its vocabulary and settings, and vectors held period by period."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from timevec.corpus import Corpus
from timevec.solvers.base import base_kind, starting_vectors
from timevec.support import checks
from timevec.support.threads import map_in_threads
from timevec.time.periods import Timeline
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.vectors import Trajectories

Result = TypeVar("Result")


class Snapshot(NamedTuple):
    """One period's ``vectors`` (float32, (rows, vector_size)) for the increasing ``rows`` of a shared vocabulary."""

    rows: np.ndarray
    vectors: np.ndarray


@dataclass(frozen=True, repr=False)
class SeparateVectors:
    """Each period's vectors in a space of its own, ready for `align`. The other attributes are a model's."""

    words: list[str]
    timeline: Timeline
    counts: np.ndarray
    period_tokens: np.ndarray
    snapshots: list[Snapshot]
    parameters: dict[str, Any]


def join(snapshots: list[Snapshot], n_words: int) -> Trajectories:
    """Join snapshots of one space into paths. Where a word has no vector it keeps its last, or else its first."""
    base = np.zeros((n_words, snapshots[0].vectors.shape[1]), np.float32)
    for rows, vectors in reversed(snapshots):
        base[rows] = vectors
    current, seen = base.copy(), np.zeros(n_words, bool)
    steps = np.empty((sum(len(rows) for rows, _ in snapshots), base.shape[1]), np.float32)
    word, period, n_steps = np.empty(len(steps), np.int32), np.empty(len(steps), np.int32), 0
    for index, (rows, vectors) in enumerate(snapshots):
        known = seen[rows]
        filled = slice(n_steps, n_steps := n_steps + int(known.sum()))
        word[filled], period[filled] = rows[known], index
        np.subtract(vectors[known], current[rows[known]], out=steps[filled])
        current[rows], seen[rows] = vectors, True
    return Trajectories(len(snapshots), base, word[:n_steps], period[:n_steps], period[:n_steps], steps[:n_steps])


class Job:
    """A corpus that can show change, and what the ``options`` of `sequential` make of it.

    Those are its ``words``, their ``counts`` (periods, words), checked ``settings``, and a model's ``parameters``.
    """

    def __init__(self, corpus: Corpus, options: dict[str, Any], min_period_count: int = 0) -> None:
        if not isinstance(corpus, Corpus):
            raise TypeError(f"corpus must be a timevec.Corpus, got {type(corpus).__name__}")
        if (n_periods := np.count_nonzero(corpus.period_tokens)) < 2:
            raise ValueError(f"change needs two periods with text, and the corpus has {n_periods}; shorten period=")
        given = {name: value for name, value in options.items() if name != "workers" or value is not None}
        min_count, max_words = given.pop("min_count", 5), given.pop("max_words", None)
        self.corpus, self.monitor = corpus, Monitor(given.pop("progress", True))
        for name in given:
            checks.one_of("a training setting", name, [field.name for field in fields(Settings)])
        self.settings, self.words = Settings(**given), corpus.vocabulary(min_count, min_period_count, max_words)
        if not self.words:
            raise ValueError(f"no word is used min_count={min_count} times; lower it, or bring more text")
        self._inner_workers = max(1, self.settings.workers // int(n_periods))  # if they are more than the periods
        self.counts = corpus.counts_of(self.words)
        self.parameters = asdict(self.settings) | {"min_count": int(min_count), "base": None}
        self.parameters["rules"] = corpus.rules and corpus.rules.to_json()

    def start_from(self, base: Any) -> Embedding:
        """Return the starting vectors that ``base`` gives, and record what it was."""
        self.parameters["base"] = base_kind(base)
        return starting_vectors(base, self.corpus, self.words, self.settings, self.monitor)

    def map_periods(self, function: Callable[[int], Result], stage: str) -> list[Result]:
        """Return ``function`` of each period's index, with the periods worked on side by side."""
        longest_first = np.argsort(-self.corpus.period_tokens, kind="stable").tolist()
        with self.monitor.bar(stage, len(longest_first), "periods") as bar, threadpool_limits(self._inner_workers):

            def work(period: int) -> Result:
                result = function(period)
                bar.update()
                return result

            results = map_in_threads(work, longest_first, self.settings.workers)
        return [results[position] for position in np.argsort(longest_first)]

    def train_periods(self, least_uses: int, start: Embedding | None, is_frozen: bool = False) -> list[Snapshot]:
        """Train each period by itself, on the words that it uses ``least_uses`` times; the contexts if not frozen."""

        def train(period: int) -> Snapshot:
            rows = np.flatnonzero(self.counts[period] >= least_uses)
            own = replace(self.settings, workers=self._inner_workers, seed=self.settings.seed + period)
            words, first = [self.words[row] for row in rows.tolist()], start and Embedding(*(m[rows] for m in start))
            found = train_static(
                self.corpus, words, own, periods=[period], start=first, freeze_contexts=is_frozen, name="period"
            )
            return Snapshot(rows, found.words)

        return self.map_periods(train, "periods")

    def require_memory(self, least_uses: int) -> None:
        """Refuse a model with no room for a vector, twice over, wherever a word has ``least_uses`` in a period."""
        checks.fits_in_memory(
            f"a model of {len(self.words):,} words in {len(self.counts):,} periods",
            8 * int((self.counts >= least_uses).sum()) * self.settings.vector_size,
            "raise min_count, or lower vector_size or the number of periods",
        )
