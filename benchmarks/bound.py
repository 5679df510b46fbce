"""The bound on the base's text: what the base costs as a corpus grows, and what the bound costs in precision.

python benchmarks/bound.py DATA --cache DATA/cache
"""

import argparse
import os
import time
from pathlib import Path
from unittest.mock import patch

from generated import generate, show
from tasks import Data, planted

from timevec import TimeWord2Vec
from timevec.solvers import excerpts
from timevec.solvers.own_base import passes_for, train_own_base
from timevec.support.tasks import Runner
from timevec.training import Monitor, Settings


def growth(arguments: argparse.Namespace) -> None:
    """The base, with the drawing of its excerpts, on generated text of 100,000 words."""
    rows, workers = [], os.cpu_count()
    for millions in (200, 800):
        corpus, monitor = generate(millions * 1_000_000, 100_000, 10, 20), Monitor()
        words, settings = corpus.vocabulary(), Settings(epochs=passes_for(corpus), workers=workers)
        start = time.perf_counter()
        train_own_base(corpus, words, settings, monitor, Runner(workers))
        read = monitor.tokens_read / settings.epochs / 1e6
        rows.append({"million tokens": millions, "read in a pass": read, "seconds": time.perf_counter() - start})
    show(rows)


def precision(arguments: argparse.Namespace) -> None:
    """Sudden changes in a third of the UN speeches, which the default reads whole, under bounds that bite."""
    data, rows = Data(arguments.data, arguments.cache), []
    for seed in (1, 2, 3):
        task = planted(data, seed)
        for most in (excerpts.USES_FOR_THE_BASE, 100, 50):
            with patch.multiple(excerpts, USES_FOR_THE_BASE=most, _SMALL_CORPUS=0):
                model = TimeWord2Vec(seed=seed, progress=False)
                model.build_vocab(task.corpus)
                share = model.train(task.corpus)[1] / model.epochs / task.corpus.period_tokens.sum()
            score = task.score(model)["average_precision"]
            rows.append({"seed": seed, "uses": most, "text read, %": 100 * share, "average precision, %": 100 * score})
    show(rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (growth, precision)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the tokenised corpora between runs")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments)
