"""Time loading and querying a saved model beside the same work on one saved gensim KeyedVectors per period.

    python benchmarks/queries.py MODEL [--scratch FOLDER]

The KeyedVectors are written from the model into a temporary folder, which needs periods x words x vector_size x 4
bytes. Each side runs in a fresh process, with its imports done and its files in the page cache before the clock starts.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import scipy.sparse  # noqa: F401  (timevec imports it on first use; neither side is timed for imports)
from gensim.models import KeyedVectors

from timevec.vectors import cosine, load

Queries = dict[str, Callable[[], object]]


def open_timevec(path: Path, word: str, others: list[str]) -> Queries:
    model = load(path)
    return {
        "similarity_over_time": lambda: model.similarity_over_time(word, others),
        "neighbors_over_time": lambda: model.neighbors_over_time(word),
        "most_changed": model.most_changed,
        "most_changed, first to last period": lambda: model.most_changed(start=model.periods[0]),
    }


def open_gensim(paths: list[Path], mmap: str | None, word: str, others: list[str]) -> Queries:
    periods = [KeyedVectors.load(str(path), mmap=mmap) for path in paths]

    def largest(distance: np.ndarray) -> pd.Series:
        top = np.argpartition(-distance, 20)[:20]
        return pd.Series(distance[top], index=[periods[0].index_to_key[row] for row in top]).sort_values()[::-1]

    def at_best_split() -> pd.Series:
        before, after = np.zeros_like(periods[0].vectors), sum(vectors.vectors for vectors in periods)
        distance = np.zeros(len(before))
        for vectors in periods[:-1]:
            before += vectors.vectors
            after -= vectors.vectors
            np.maximum(distance, 1 - cosine.similarity(before, after), out=distance)
        return largest(distance)

    def first_to_last() -> pd.Series:
        first, last = periods[0], periods[-1]
        first.fill_norms()
        last.fill_norms()
        return largest(1 - np.einsum("wd,wd->w", first.vectors, last.vectors) / (first.norms * last.norms))

    return {
        "similarity_over_time": lambda: pd.DataFrame(
            [[vectors.similarity(word, other) for other in others] for vectors in periods], columns=others
        ),
        "neighbors_over_time": lambda: pd.DataFrame(
            [pair for vectors in periods for pair in vectors.most_similar(word)], columns=["word", "similarity"]
        ),
        "most_changed": at_best_split,
        "most_changed, first to last period": first_to_last,
    }


def measure(opener: Callable[..., Queries], *arguments: object) -> dict[str, float]:
    process = psutil.Process()
    memory, started = process.memory_info().rss, time.perf_counter()
    queries = opener(*arguments)
    queries["similarity_over_time"]()
    figures = {
        "load and first answer, ms": 1e3 * (time.perf_counter() - started),
        "load and first answer, MB": (process.memory_info().rss - memory) / 1e6,
    }
    for name, query in queries.items():
        first, *later = timeit.repeat(query, number=1, repeat=4)
        figures |= {f"{name}, first call, ms": 1e3 * first, f"{name}, ms": 1e3 * statistics.median(later)}
    return figures


def in_fresh_process(*arguments: object) -> dict[str, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--scratch", type=Path, help="where to write the KeyedVectors")
    arguments = parser.parse_args()

    model = load(arguments.model)
    always_used = [model.words[row] for row in np.flatnonzero(model.attested().all(axis=0))]
    word, *others = model.most_changed(5, words=always_used).index
    print(f"{model}\n{len(model.word_vectors.vectors):,} change vectors; asking about {word!r}\n")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as folder:
        paths = [Path(folder, f"{position}.kv") for position in range(len(model.periods))]
        for period, path in zip(model.periods, paths, strict=True):
            vectors = KeyedVectors(model.vector_size)
            vectors.add_vectors(model.words, model.word_vectors.at(model.timeline.index(period)))
            vectors.save(str(path), separately=["vectors"])
        sides = {
            "timevec": in_fresh_process(open_timevec, arguments.model, word, others),
            "gensim": in_fresh_process(open_gensim, paths, None, word, others),
            "gensim, mapped": in_fresh_process(open_gensim, paths, "r", word, others),
        }
        table = pd.DataFrame(sides)
        on_disk = sum(path.stat().st_size for path in Path(folder).iterdir())
        table.loc["on disk, MB"] = np.array([arguments.model.stat().st_size, on_disk, on_disk]) / 1e6
    table["gain"] = table["gensim"] / table["timevec"]
    table["gain on mapped"] = table["gensim, mapped"] / table["timevec"]
    print(table.to_string(float_format="{:,.1f}".format))


if __name__ == "__main__":
    main()
