"""Milliseconds for each public function and command on generated text of three sizes.

"copy" is the time that the machine takes to copy one period's matrix, the least that anything which reads all vectors
can cost. Saving is timed beside gensim and NumPy here, and the queries are in queries.py. Reading text is in
reading.py, and training in training.py.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from generated import generate

import timevec as tv

SIZES = {"small": (300_000, 3000, 4), "medium": (3_000_000, 20_000, 12), "large": (12_000_000, 60_000, 40)}


def planted(size: str) -> tuple[tv.Corpus, tv.Corpus, pd.DataFrame]:
    """Generated text, the same with changes planted, and those."""
    still = generate(*SIZES[size], 20)
    return still, *tv.evaluate.plant_changes(still, n_changes=40, n_frequency_only=0, strengths=[1])


def calls(size: str, folder: Path) -> dict[str, Callable[[], object]]:
    still, corpus, truth = planted(size)
    model = tv.TimeWord2Vec(corpus, progress=False)
    word, others = model.most_changed(1).index[0], model.words[300:304]
    first, last = model.periods[0], model.periods[-1]
    late = model.at(last, min_count=0)
    model_path, corpus_path = folder / "model", folder / "corpus"
    model.save(model_path)
    corpus.save(corpus_path)

    def drawn(plot: Callable, *arguments: object) -> Callable[[], None]:
        def draw() -> None:
            plot(model, *arguments).figure.savefig(folder / "figure.png")
            plt.close("all")

        return draw

    def command(*arguments: object) -> Callable[[], object]:
        line = [sys.executable, "-m", "timevec", *map(str, arguments)]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    return {
        "copy": late.vectors.copy,
        "model.save": lambda: model.save(model_path),
        "  gensim: save one period": lambda: late.save(str(folder / "vectors")),
        "load": lambda: tv.load(model_path),
        "corpus.save": lambda: corpus.save(corpus_path),
        "  NumPy: save the tokens": lambda: np.save(folder / "tokens", corpus.tokens),
        "Corpus.load": lambda: tv.Corpus.load(corpus_path),
        "at": lambda: model.at(last),
        "most_changed": model.most_changed,
        "most_changed(start, end)": lambda: model.most_changed(start=first, end=last),
        "least_changed": model.least_changed,
        "change_scores": model.change_scores,
        "change_points": lambda: model.change_points(word),
        "change_timeline": model.change_timeline,
        "similarity_over_time": lambda: model.similarity_over_time(word, others),
        "self_similarity": lambda: model.self_similarity(others),
        "frequency_over_time": lambda: model.frequency_over_time(others),
        "neighbors_over_time": lambda: model.neighbors_over_time(word),
        "neighbor_changes": lambda: model.neighbor_changes(word),
        "temporal_analogy": lambda: model.temporal_analogy(word, first, last, min_count=0),
        "examples": lambda: tv.examples(model, corpus, word),
        "plot.similarity": drawn(tv.plot.similarity, word),
        "plot.self_similarity": drawn(tv.plot.self_similarity, others),
        "plot.frequency": drawn(tv.plot.frequency, others),
        "plot.path": drawn(tv.plot.path, word),
        "plot.heatmap": drawn(tv.plot.heatmap),
        "plot.timeline": drawn(tv.plot.timeline),
        "report": lambda: tv.report(model, folder / "report.html", corpus),
        "timevec changed": command("changed", model_path),
        "timevec info": command("info", model_path),
        "timevec word": command("word", model_path, word),
        "timevec analogy": command("analogy", model_path, model.words[0], first, last),
        "timevec plot": command("plot", model_path, word, "-o", folder / "figure.png"),
        "timevec export": command("export", model_path, last, "-o", folder / "vectors.txt"),
        "evaluate.shuffle_periods": lambda: tv.evaluate.shuffle_periods(corpus),
        "evaluate.plant_changes": lambda: tv.evaluate.plant_changes(still, n_changes=40, n_frequency_only=0),
        "evaluate.score_planted": lambda: tv.evaluate.score_planted(model, truth),
        "TimeWord2Vec": lambda: tv.TimeWord2Vec(corpus, progress=False),
        "baselines.sequential": lambda: tv.baselines.sequential(corpus, progress=False),
        "baselines.compass": lambda: tv.baselines.compass(corpus, progress=False),
        "baselines.aligned": lambda: tv.baselines.aligned(corpus, progress=False),
        "baselines.ppmi_change": lambda: tv.baselines.ppmi_change(corpus, progress=False),
        "baselines.cooccurrence_change": lambda: tv.baselines.cooccurrence_change(corpus, progress=False),
        "baselines.frequency_change": lambda: tv.baselines.frequency_change(corpus),
    }


def milliseconds(call: Callable[[], object]) -> float:
    """The best of three calls, or of as many as start within half a second."""
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 0.5:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return 1000 * min(seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES), help=f"among {', '.join(SIZES)}")
    table = {}
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as scratch:
            table[size] = {name: milliseconds(call) for name, call in calls(size, Path(scratch)).items()}
    print(pd.DataFrame(table).round(1).to_string())
