"""Training speed and vector quality beside gensim's fastest mode. Speeds are in millions of words a second."""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from generated import generate, show
from gensim.models import Word2Vec
from speed import EpochClock, GensimText, time_default
from tasks import Data, vector_quality

from timevec import Corpus, TimeWord2Vec, _sgd_inner
from timevec.solvers.own_base import passes_for, train_own_base
from timevec.training import Monitor, Settings

REPEATS = 2
GENSIM_TOKENS = 3_000_000


def thesis_speed(name: str, corpus: Corpus, base: Word2Vec, workers: int, epochs: int) -> tuple[float, float]:
    """Words a second within the passes, and over the whole call. The first period belongs to the base."""
    clock, start = EpochClock(), time.perf_counter()
    options = {"vector_size": base.vector_size, "epochs": epochs, "workers": workers, "progress": False}
    TimeWord2Vec.thesis(name, corpus, base=base, callbacks=[clock], **options)
    n_tokens = epochs * corpus.period_tokens[1:].sum()
    return n_tokens / sum(clock.seconds), n_tokens / (time.perf_counter() - start)


def default_speed(corpus: Corpus, size: int, workers: int, epochs: int) -> tuple[float, float]:
    """The same for the default solver's base. Only the excerpts that it reads count, and the call also draws those."""
    clock, start = EpochClock(), time.perf_counter()
    monitor = Monitor(on_epoch_begin=clock.on_epoch_begin, on_epoch_end=clock.on_epoch_end)
    train_own_base(corpus, corpus.vocabulary(), Settings(vector_size=size, epochs=epochs, workers=workers), monitor)
    return monitor.tokens_read / sum(clock.seconds), monitor.tokens_read / (time.perf_counter() - start)


def compare(text: GensimText, base: Word2Vec, cases: list[tuple[str, str, Corpus, int, str]], epochs: int = 2) -> None:
    """Run gensim and each case in turn, several times over, and keep the best of each: noise only ever slows."""
    theirs = {workers: 0.0 for _, _, _, workers, _ in cases}
    ours = np.zeros((len(cases), 2))
    for _ in range(REPEATS):
        for workers in theirs:
            theirs[workers] = max(theirs[workers], text.words_per_second(vector_size=base.vector_size, workers=workers))
        for number, (name, _, corpus, workers, variant) in enumerate(cases):
            _sgd_inner.use_variant(variant)
            if name == "default":
                speeds = default_speed(corpus, base.vector_size, workers, epochs)
            else:
                speeds = thesis_speed(name, corpus, base, workers, epochs)
            ours[number] = np.maximum(ours[number], speeds)
    rows = [
        {"model": name, "text": label, "size": base.vector_size, "workers": workers, "kernel": variant}
        | {"gensim": theirs[workers] / 1e6, "pass": speed / 1e6, "times": speed / theirs[workers], "call": call / 1e6}
        for (name, label, _, workers, variant), (speed, call) in zip(cases, ours, strict=True)
    ]
    show(rows)


def _un(folder: Path, period: int | None) -> Corpus:
    return Corpus.from_folder(folder / "un-general-debate", period=period, keep_text=False)


def _base(corpus: Corpus, size: int = 100) -> Word2Vec:
    return TimeWord2Vec.pretrain(corpus, vector_size=size, epochs=1, progress=False)


def passes(folder: Path) -> None:
    """One worker on the UN speeches by decade, where 10YS and SREG have the cost of BASE and REG."""
    corpus, best = _un(folder, 10), _sgd_inner.current_variant()
    text = GensimText(corpus, GENSIM_TOKENS)
    for size in (100, 150, 300):
        cases = [(name, "decades", corpus, 1, best) for name in ("default", "BASE", "REG", "FS")]
        compare(text, _base(corpus, size), cases)


def periods(folder: Path) -> None:
    """Decades against years, over the default five epochs: the first also pays for touching fresh memory."""
    decades, years, best = _un(folder, 10), _un(folder, None), _sgd_inner.current_variant()
    cases = [(name, "decades", decades, 2, best) for name in ("BASE", "REG")]
    cases += [(name, "years", years, 2, best) for name in ("BASE", "REG", "10YS", "SREG")]
    compare(GensimText(decades, GENSIM_TOKENS), _base(decades), cases, epochs=5)


def variants(folder: Path) -> None:
    """The narrower kernels, and n-grams."""
    decades, (*others, best) = _un(folder, 10), _sgd_inner.variants()
    cases = [("BASE", "decades", decades, 2, variant) for variant in others]
    compare(GensimText(decades, GENSIM_TOKENS), _base(decades), cases)
    grams = Corpus.from_ngrams(str(folder / "google-fiction-5grams" / "*.ngrams"), period=10)
    compare(GensimText(grams, GENSIM_TOKENS), _base(grams), [("BASE", "5-grams", grams, n, best) for n in (1, 2)])


def quality(folder: Path) -> None:
    """Word similarity of the default's base by the number of workers, as the mean of three seeds."""
    task = vector_quality(Data(folder), 1)
    words = task.corpus.vocabulary()

    def score(workers: int, seed: int) -> float:
        settings = Settings(epochs=passes_for(task.corpus), workers=workers, seed=seed)
        vectors = train_own_base(task.corpus, words, settings, Monitor()).words
        return task.score(pd.DataFrame(vectors, index=words))["spearman"]

    for workers in (1, 2, 8, 32):
        print(f"{workers} workers: {np.mean([score(workers, seed) for seed in (1, 2, 3)]):.3f}", flush=True)


def sweep(folder: Path) -> None:
    """The default solver on generated text, one setting changed at a time."""
    usual = {"n_tokens": 10_000_000, "n_words": 30_000, "n_periods": 10, "sentence_length": 20}
    trainings = [{}, *({"vector_size": size} for size in (32, 150, 300)), {"window": 2}, {"window": 10}]
    trainings += [{"negative": 2}, {"negative": 15}]
    texts = [{"sentence_length": 5}, {"sentence_length": 5000}, {"n_periods": 2}, {"n_periods": 500}]
    texts += [{"n_tokens": 1_000_000, "n_words": 8000}, {"n_tokens": 40_000_000, "n_words": 500_000}]
    rows = []
    for shape, settings in [({}, trainings), *((shape, [{}]) for shape in texts)]:
        corpus = generate(**usual | shape)
        text = GensimText(corpus, GENSIM_TOKENS // 2)
        for setting in settings:
            options = {"workers": os.cpu_count(), "min_count": 1, "epochs": 5} | setting
            theirs, run = text.words_per_second(**options), time_default(corpus, **options)
            label = ", ".join(f"{name}={value:,}" for name, value in (shape | setting).items()) or "usual"
            figures = {"gensim": theirs / 1e6, "pass": run.per_pass / 1e6, "times": run.per_pass / theirs}
            rows.append({"setting": label, **figures, "whole call, times": run.per_epoch / theirs, "s": run.seconds})
    show(rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (passes, periods, variants, quality, sweep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the data folder; see data/README.md")
    parser.add_argument("part", choices=parts)
    arguments = parser.parse_args()
    parts[arguments.part](arguments.folder)
