"""Time each query on saved models beside the same work on gensim KeyedVectors, one for each period.

    python benchmarks/queries.py MODEL [MODEL ...] [--only NAME] [--loading] [--scratch FOLDER]

A MODEL is a file, or small, medium or large for one that is first trained on the text of functions.py.

The peer has every period in memory with its norms filled: only the attested words, or all words where it compares
whole matrices. It is timed bare, and with its answer put into a DataFrame. Each call asks about other words and
periods, and the two sides take turns. Times are medians, in milliseconds; "first" is the first call after tv.load.

--loading times opening the files instead, each side in a fresh process with its imports done and its files in the page
cache. That needs periods x words x vector_size x 4 bytes in a temporary folder.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil
from functions import SIZES, planted
from gensim.models import KeyedVectors

from timevec import TimeWord2Vec
from timevec.vectors import TemporalVectors, load

ROUNDS, CALLS = 5, 12


class Ask(NamedTuple):
    """A word, others, and two periods that attest it: their labels and their positions."""

    word: str
    others: list[str]
    start: Any
    end: Any
    first: int
    last: int


class Query(NamedTuple):
    ours: Callable[[TemporalVectors, Ask], object]
    peer: Callable[[Ask], Any]
    frame: Callable[[Any], object] | None = None


def asks(model: TemporalVectors) -> Iterator[Ask]:
    """Words that are attested in half the periods or more; every other one is among the most changed of them."""
    rng, attested = np.random.default_rng(0), model.attested()
    coverage = attested.sum(axis=0)
    common = np.flatnonzero(coverage >= max(2, coverage.max() / 2))
    changed = model.rows(model.most_changed(ROUNDS * CALLS, words=[model.words[row] for row in common]).index)
    for pair in zip(rng.permutation(changed), rng.permutation(common), strict=False):
        for row in pair:
            first, last = sorted(rng.choice(np.flatnonzero(attested[:, row]), 2, replace=False).tolist())
            others = [model.words[other] for other in rng.choice(common, 4, replace=False)]
            yield Ask(model.words[row], others, model.periods[first], model.periods[last], first, last)


class Peer:
    """What a user of gensim and NumPy would write."""

    def __init__(self, model: TemporalVectors) -> None:
        self.words, self.counts, self.attested = pd.Index(model.words), model.counts, model.attested()
        self.frequent = model.word_counts >= np.quantile(model.word_counts, 0.75)
        self.periods = [
            model.at(period) if self.attested[position].any() else KeyedVectors(model.vector_size)
            for position, period in enumerate(model.periods)
        ]
        for vectors in self.periods:
            vectors.fill_norms()
        self.matrices = [model.word_vectors.at(position) for position in range(len(self.periods))]
        self.norms = [np.linalg.norm(matrix, axis=1) for matrix in self.matrices]

    def neighbors(self, ask: Ask) -> list:
        return [pair for vectors in self.periods if ask.word in vectors for pair in vectors.most_similar(ask.word)]

    def neighbor_changes(self, ask: Ask) -> list:
        found, early, late = [], self.periods[ask.first], self.periods[ask.last]
        for here, there in (late, early), (early, late):
            near = here.most_similar(ask.word, topn=50)
            shared = [word for word, _ in near if word in there]
            then = dict(zip(shared, 1 - there.distances(ask.word, shared), strict=False))
            found += sorted(near, key=lambda pair: then.get(pair[0], 0) - pair[1])[:10]
        return found

    def analogy(self, ask: Ask) -> list:
        return self.periods[ask.last].similar_by_vector(self.periods[ask.first][ask.word])

    def paths(self, words: list[str]) -> np.ndarray:
        paths = np.full((len(self.periods), len(words), self.periods[0].vector_size), np.nan, np.float32)
        for path, vectors in zip(paths, self.periods, strict=True):
            for place, word in enumerate(words):
                if (row := vectors.key_to_index.get(word)) is not None:
                    path[place] = vectors.vectors[row]
        return paths / np.linalg.norm(paths, axis=2, keepdims=True)

    def similarity(self, ask: Ask) -> np.ndarray:
        paths = self.paths([ask.word, *ask.others])
        return np.vecdot(paths[:, :1], paths[:, 1:])

    def self_similarity(self, ask: Ask) -> np.ndarray:
        paths = self.paths(ask.others)
        return np.vecdot(paths, paths[ask.first])

    def distances(self, first: int, last: int) -> np.ndarray:
        cosines = np.vecdot(self.matrices[first], self.matrices[last]) / (self.norms[first] * self.norms[last])
        return np.where(self.attested[first] & self.attested[last], 1 - cosines, np.nan)

    def top(self, scores: np.ndarray, topn: int = 20) -> list:
        rows = np.flatnonzero(~np.isnan(scores))
        rows = rows[np.argpartition(-scores[rows], min(topn, len(rows) - 1))[:topn]]
        rows = rows[np.argsort(-scores[rows])]
        return list(zip(self.words.take(rows).tolist(), scores[rows].tolist(), strict=True))

    def stillest(self, first: int, last: int) -> list:
        return self.top(np.where(self.frequent, -self.distances(first, last), np.nan))

    def timeline(self, _: Ask) -> list:
        steps = (self.distances(period - 1, period) for period in range(1, len(self.periods)))
        return [(np.nansum(step) / len(step), self.top(step, 5)) for step in steps]

    def copy(self, ask: Ask) -> KeyedVectors:
        source = self.periods[ask.last]
        vectors = KeyedVectors(source.vector_size)
        vectors.add_vectors(source.index_to_key, source.vectors)
        return vectors


def queries(model: TemporalVectors) -> dict[str, Query]:
    peer, columns, labels = Peer(model), pd.Index(["word", "value"]), pd.Index(model.periods)
    held, final = {ask.last: model.at(ask.end) for ask in asks(model)}, len(labels) - 1
    for vectors in held.values():
        vectors.fill_norms()

    def pairs(found: list) -> pd.DataFrame:
        return pd.DataFrame(found, columns=columns)

    def by_period(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, labels, model.words[:4])

    return {
        "neighbors_over_time": Query(lambda m, a: m.neighbors_over_time(a.word), peer.neighbors, pairs),
        "neighbor_changes": Query(
            lambda m, a: m.neighbor_changes(a.word, a.start, a.end), peer.neighbor_changes, pairs
        ),
        "temporal_analogy": Query(lambda m, a: m.temporal_analogy(a.word, a.start, a.end), peer.analogy, pairs),
        "similarity_over_time": Query(
            lambda m, a: m.similarity_over_time(a.word, a.others), peer.similarity, by_period
        ),
        "self_similarity": Query(lambda m, a: m.self_similarity(a.others, a.start), peer.self_similarity, by_period),
        "change_scores(start, end)": Query(
            lambda m, a: m.change_scores(a.start, a.end),
            lambda a: peer.distances(a.first, a.last),
            lambda scores: pd.Series(scores, peer.words),
        ),
        "most_changed(start, end)": Query(
            lambda m, a: m.most_changed(20, a.start, a.end), lambda a: peer.top(peer.distances(a.first, a.last)), pairs
        ),
        "least_changed(start, end)": Query(
            lambda m, a: m.least_changed(20, a.start, a.end), lambda a: peer.stillest(a.first, a.last), pairs
        ),
        # These two search every date, and their peers only compare the ends.
        "most_changed": Query(lambda m, _: m.most_changed(), lambda _: peer.top(peer.distances(0, final)), pairs),
        "least_changed": Query(lambda m, _: m.least_changed(), lambda _: peer.stillest(0, final), pairs),
        "change_timeline": Query(lambda m, _: m.change_timeline(), peer.timeline, pairs),
        "at, beside add_vectors": Query(lambda m, a: m.at(a.end), peer.copy),
        "at(time).most_similar, built for each call": Query(
            lambda m, a: m.at(a.end).most_similar(a.word), lambda a: peer.periods[a.last].most_similar(a.word)
        ),
        "most_similar on a kept at": Query(
            lambda _, a: held[a.last].most_similar(a.word), lambda a: peer.periods[a.last].most_similar(a.word)
        ),
    }


def timed(call: Callable, *arguments: object) -> tuple[Any, float]:
    started = time.perf_counter()
    return call(*arguments), 1e3 * (time.perf_counter() - started)


def beside_peers(path: Path, only: str) -> Iterator[list[str]]:
    model = load(path)
    first_ask, *later = list(asks(model))[: ROUNDS * CALLS + 1]
    for name, query in queries(model).items():
        if only not in name:
            continue
        model = load(path)
        first, ours, bare, framed = timed(query.ours, model, first_ask)[1], [], [], []
        for start in range(0, len(later), CALLS):
            if sum(bare) > 500:
                break
            ours += [timed(query.ours, model, ask)[1] for ask in later[start : start + CALLS]]
            for ask in later[start : start + CALLS]:
                answer, milliseconds = timed(query.peer, ask)
                bare.append(milliseconds)
                framed.append(milliseconds + (timed(query.frame, answer)[1] if query.frame else 0))
        own, *peers = map(statistics.median, (ours, bare, framed))
        times, gains = (f"{value:.3g}" for value in (first, own, *peers)), (f"{peer / own:.1f}×" for peer in peers)
        yield [path.stem, name, *times, *gains]


def open_and_ask(paths: list[Path], side: str, word: str, other: str) -> list[str]:
    process = psutil.Process()
    memory, started = process.memory_info().rss, time.perf_counter()
    if side == "timevec":
        opened = load(paths[0])
        opened.similarity_over_time(word, other)
    else:
        opened = [KeyedVectors.load(str(path), mmap="r" if "mapped" in side else None) for path in paths]
        pd.Series([vectors.similarity(word, other) for vectors in opened])
    return [f"{1e3 * (time.perf_counter() - started):,.0f}", f"{(process.memory_info().rss - memory) / 1e6:,.0f}"]


def loading(path: Path, scratch: Path | None) -> Iterator[list[str]]:
    model = load(path)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        paths = [Path(folder, f"{position}.kv") for position in range(len(model.periods))]
        for period, own in zip(model.periods, paths, strict=True):
            model.at(period, min_count=0).save(str(own), separately=["vectors"])
        on_disk = sum(file.stat().st_size for file in Path(folder).iterdir())
        sides = {
            "timevec": ([path], path.stat().st_size),
            "gensim": (paths, on_disk),
            "gensim, mapped": (paths, on_disk),
        }
        for side, (files, size) in sides.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                figures = pool.submit(open_and_ask, files, side, *model.words[:2]).result()
            yield [path.stem, side, *figures, f"{size / 1e6:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    parser.add_argument("--only", default="", metavar="NAME", help="time the queries whose names contain this")
    parser.add_argument("--loading", action="store_true", help="time loading and a first answer")
    parser.add_argument("--scratch", type=Path, help="where --loading writes the KeyedVectors")
    arguments = parser.parse_args()
    heads = (
        ["Side", "Load and first answer, ms", "Memory, MB", "On disk, MB"]
        if arguments.loading
        else ["Query", "First", "timevec", "Peer", "With DataFrame", "Gain", "Gain with DataFrame"]
    )
    print("| Model |", " | ".join(heads), "|\n|---|---|" + "---:|" * (len(heads) - 1))
    with tempfile.TemporaryDirectory() as folder:
        for path in arguments.models:
            if str(path) in SIZES:
                TimeWord2Vec(planted(str(path))[1], progress=False).save(path := folder / path)
            for row in loading(path, arguments.scratch) if arguments.loading else beside_peers(path, arguments.only):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
