"""Each distributed stage on a local Dask cluster of one one-core worker, and of two. Linux only.

The text is generated, saved as a CSV file for each period, read with `Corpus.from_table` and given to the default
solver. The base (one epoch) is trained once, on the calling machine.
"""

import argparse
import os
import pickle
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from distributed import Client, LocalCluster
from generated import generate, show

from timevec import Corpus, TimeWord2Vec, frequency
from timevec.changes import engine
from timevec.contexts import UseSample, linking
from timevec.solvers import excerpts, fused, own_base

PERIODS, SENTENCE, SWAPPED = 50, 20, np.arange(500, 700)
DISTRIBUTED = ["reading", "counting", "sampling", "changes"]
FAR_TOKENS, FAR_WORKERS, FAR_WORDS = 100e9, 100, 1_000_000


def write_text(folder: Path, n_tokens: int, n_words: int) -> None:
    """Words have five letters. Half way through, those of some ranks change places."""
    corpus = generate(n_tokens, n_words, PERIODS, SENTENCE)
    spellings = np.full((len(corpus.words), 6), ord(" "), np.uint8)
    spellings[:, :5] = ord("a") + (1_000_003 * np.arange(1, len(spellings) + 1))[:, None] // 26 ** np.arange(5) % 26
    for period, year in enumerate(corpus.periods):
        if period == PERIODS // 2:
            spellings[SWAPPED] = spellings[SWAPPED[::-1]]
        starts = corpus.document_starts[corpus.period_starts[period] : corpus.period_starts[period + 1] + 1]
        tokens = corpus.tokens[starts[0] * SENTENCE : starts[-1] * SENTENCE]
        sentences = spellings.take(tokens, axis=0).reshape(-1, 6 * SENTENCE)
        sentences[:, 0] -= ord("a") - ord("A")
        sentences = np.insert(sentences, -1, ord("."), axis=1)
        rows = (b"%d,%s\n" % (year, text.tobytes()) for text in np.split(sentences, starts[1:-1] - starts[0]))
        (folder / f"{year}.csv").write_bytes(b"year,text\n" + b"".join(rows))


class Meter(Executor):
    """A client's executor, and the cost of each stage without that of the stages inside it."""

    def __init__(self, client: Client) -> None:
        self._executor, self._sent = client.get_executor(), 0
        self._workers = [psutil.Process(pid) for pid in client.run(os.getpid).values()]
        # Reading would otherwise put its second thread on a core that a one-core worker does not have.
        for worker, core in zip(self._workers, psutil.Process().cpu_affinity(), strict=False):
            for thread in worker.threads():
                os.sched_setaffinity(thread.id, [core])
        self.costs: dict[str, Counter] = defaultdict(Counter)
        self._stages, self._last = ["the rest"], self._now()

    def submit(self, *call):
        self._sent += len(pickle.dumps(call))
        future = self._executor.submit(*call)
        future.add_done_callback(self._count_result)
        return future

    def _count_result(self, future) -> None:
        self._sent += len(pickle.dumps(future.result()))

    def _now(self) -> Counter:
        return Counter(
            seconds=time.perf_counter(),
            caller=time.process_time(),  # the scheduler runs in this process too
            workers=sum(sum(worker.cpu_times()[:2]) for worker in self._workers),
            sent=self._sent,
            written=sum(process.io_counters().write_chars for process in (psutil.Process(), *self._workers)),
        )

    def charge(self) -> None:
        now = self._now()
        self.costs[self._stages[-1]] += now - self._last
        self._last = now

    def timed(self, stage: str, function: Callable) -> Callable:
        def call(*arguments, **options):
            self.charge()
            self._stages.append(stage)
            result = function(*arguments, **options)
            self.charge()
            self._stages.pop()
            return result

        return call


def once(function: Callable) -> Callable:
    """For the base's passes, in which no worker has a part, and which would only give the same again."""
    results = []

    def call(*text, repeats, monitor):
        results[:] = results or [function(*text, repeats=repeats, monitor=monitor), monitor.tokens_trained]
        base, monitor.tokens_trained = results
        return base

    return call


def measure(folder: Path, n_workers: int, base: Callable) -> tuple[dict[str, Counter], TimeWord2Vec]:
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(
            n_workers=n_workers, threads_per_worker=1, memory_limit=0, local_directory=folder, **options
        ) as cluster,
        Client(cluster) as client,
        ExitStack() as stack,
    ):
        client.run(lambda: __import__("timevec.solvers.fused") and None)  # a cluster imports it once, for all its jobs
        meter = Meter(client)
        meter.timed("idle", time.sleep)(2)
        for stage, owner, name, function in [
            ("base", own_base, "train_static", base),
            ("sampling", own_base, "excerpts", None),
            ("counting", linking, "count_words", None),
            ("counting", frequency, "count_words", None),
            ("counting", frequency, "count_labels", None),
            ("sampling", UseSample, "__init__", None),
            ("changes", engine.Engine, "of", None),
            ("changes", fused, "find_changes", None),
        ]:
            stack.enter_context(patch.object(owner, name, meter.timed(stage, function or getattr(owner, name))))
        where = {"executor": meter, "work_folder": folder}
        corpus = meter.timed("reading", Corpus.from_table)(folder / "text", **where)
        model = TimeWord2Vec(corpus, epochs=1, progress=False, **where)
        meter.charge()
    return meter.costs, model


def report(one: dict[str, Counter], two: dict[str, Counter]) -> None:
    rows = []
    for name, stages in [*((stage, [stage]) for stage in DISTRIBUTED), ("all four", DISTRIBUTED)]:
        alone, both = (sum((costs[stage] for stage in stages), Counter()) for costs in (one, two))
        rows.append({
            "stage": name, "1 worker, s": alone["seconds"], "2 workers, s": both["seconds"],
            "speed-up": alone["seconds"] / both["seconds"],
            "serial share, %": 100 * both["caller"] / (both["caller"] + both["workers"]),
            "sent, kB": both["sent"] / 1e3, "files written, MB": both["written"] / 1e6,
        })  # fmt: skip
    show(rows)
    print("The serial share is the caller's and the scheduler's part of the processor time. On the caller alone:")
    show([{f"{stage}, s": one[stage]["seconds"] for stage in ("base", "the rest")}])


def extrapolate(costs: dict[str, Counter], base_seconds: float, model: TimeWord2Vec) -> None:
    by_text = FAR_TOKENS / model.period_tokens.sum()
    by_sample = FAR_WORDS * engine.USES_PER_WORD / np.minimum(model.word_counts, engine.USES_PER_WORD).sum()
    idle, rows = costs["idle"]["caller"] / costs["idle"]["seconds"], []
    for stage in DISTRIBUTED:
        cost, factor = costs[stage], by_text if stage in ("reading", "counting") else by_sample
        shared = cost["workers"] * (max(by_text, by_sample) if stage == "sampling" else factor) / FAR_WORKERS
        rows.append({
            "stage": stage, "workers, min": shared / 60,
            "caller, min": max(cost["caller"] - idle * cost["seconds"], 0) * factor / 60,
            "sent, MB": cost["sent"] * factor / 1e6, "files written, GB": cost["written"] * factor / 1e9,
        })  # fmt: skip
    print(
        f"EXTRAPOLATED, NOT MEASURED: {FAR_TOKENS:,.0f} tokens on {FAR_WORKERS} one-core workers, with {FAR_WORDS:,}"
        f" words\nthat all fill their sample, at least {FAR_WORKERS} files and periods, and storage that keeps up."
        f" Costs are those above\ntimes {by_text:,.0f} where they follow the text, and times {by_sample:,.0f} where"
        f" they follow the sample, less the {idle:.1%} of a core\nthat the caller uses with nothing to do."
    )
    show([*rows, {"stage": "all four"} | {name: sum(row[name] for row in rows) for name in list(rows[0])[1:]}])
    by_excerpts = FAR_WORDS * excerpts.USES_FOR_THE_BASE / model.word_counts.clip(0, excerpts.USES_FOR_THE_BASE).sum()
    print(f"Each epoch of the base, on this machine alone: {base_seconds * by_excerpts / 60:,.0f} min")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=200_000_000, help="each takes about 30 bytes of temporary files")
    parser.add_argument("--words", type=int, default=8000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        Path(name, "text").mkdir()
        write_text(Path(name, "text"), arguments.tokens, arguments.words)
        base = once(own_base.train_static)
        (one, first), (two, second) = (measure(Path(name), n_workers, base) for n_workers in (1, 2))
    is_same = first.most_changed(arguments.words).equals(second.most_changed(arguments.words))
    is_same &= np.array_equal(first.word_vectors.at(-1), second.word_vectors.at(-1))
    print(f"{first.period_tokens.sum():,} tokens, {len(first.words):,} words; the same findings: {is_same}")
    report(one, two)
    extrapolate(two, one["base"]["seconds"], second)
