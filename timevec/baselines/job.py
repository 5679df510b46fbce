"""What every baseline starts from: a corpus with its vocabulary and settings, and work spread over its periods."""

from collections.abc import Callable
from dataclasses import asdict, fields, replace
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from timevec.baselines.snapshots import Snapshot
from timevec.corpus import Corpus
from timevec.solvers.base import base_kind, starting_vectors
from timevec.support import checks
from timevec.support.threads import map_in_threads
from timevec.training import Embedding, Monitor, Settings, train_static

Result = TypeVar("Result")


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
