"""Check the speed rule for queries on saved models, beside the same work by hand on gensim KeyedVectors.

    python benchmarks/queries.py MODEL [MODEL ...]

A query takes under 5 ms or at most 1.5 times the work by hand, and neighbors_over_time at most half of it.

The hand has every period in memory with its norms filled, and puts its answer into a pandas object. Each call asks
about other words and periods, and the two sides take turns. Times are medians of processor time on one thread, in
milliseconds; "First" is the first call after tv.load.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

import timevec as tv

ROUNDS, CALLS = 4, 10


class Ask(NamedTuple):
    """A word, others, and the labels of two periods that attest it."""

    word: str
    others: list[str]
    start: Any
    end: Any


def asks(model: tv.TemporalVectors) -> Iterator[Ask]:
    """Words that are attested in half the periods or more; every other one is among the most changed of them."""
    rng, attested = np.random.default_rng(0), model.attested()
    coverage = attested.sum(axis=0)
    common = np.flatnonzero(coverage >= max(2, coverage.max() / 2))
    changed = model.rows(model.most_changed(ROUNDS * CALLS, words=[model.words[row] for row in common]).index)
    for pair in zip(rng.permutation(changed), rng.permutation(common), strict=False):
        for row in pair:
            first, last = sorted(rng.choice(np.flatnonzero(attested[:, row]), 2, replace=False).tolist())
            others = [model.words[other] for other in rng.choice(common, 4, replace=False)]
            yield Ask(model.words[row], others, model.periods[first], model.periods[last])


class ByHand:
    """What a user of gensim and NumPy would write."""

    def __init__(self, model: tv.TemporalVectors) -> None:
        self.words, self.attested = pd.Index(model.words), dict(zip(model.periods, model.attested(), strict=True))
        self.keyed = {period: model.at(period) for period, attested in self.attested.items() if attested.any()}
        for vectors in self.keyed.values():
            vectors.fill_norms()
        self.matrices = {period: model.word_vectors.at(position) for position, period in enumerate(model.periods)}
        self.norms = {period: np.linalg.norm(matrix, axis=1) for period, matrix in self.matrices.items()}

    def neighbors(self, ask: Ask) -> pd.DataFrame:
        knowing = (vectors for vectors in self.keyed.values() if ask.word in vectors)
        return pd.DataFrame([pair for vectors in knowing for pair in vectors.most_similar(ask.word)])

    def neighbor_changes(self, ask: Ask) -> pd.DataFrame:
        found, early, late = [], self.keyed[ask.start], self.keyed[ask.end]
        for here, there in (late, early), (early, late):
            near = here.most_similar(ask.word, topn=50)
            shared = [word for word, _ in near if word in there]
            then = dict(zip(shared, 1 - there.distances(ask.word, shared), strict=False))
            found += sorted(near, key=lambda pair: then.get(pair[0], 0) - pair[1])[:10]
        return pd.DataFrame(found)

    def analogy(self, ask: Ask) -> pd.DataFrame:
        return pd.DataFrame(self.keyed[ask.end].similar_by_vector(self.keyed[ask.start][ask.word]))

    def similarity(self, ask: Ask) -> pd.DataFrame:
        rows = self.words.get_indexer([ask.word, *ask.others])
        paths = np.array([matrix[rows] / self.norms[period][rows, None] for period, matrix in self.matrices.items()])
        return pd.DataFrame(np.vecdot(paths[:, :1], paths[:, 1:]))

    def most_changed(self, start: Any, end: Any) -> pd.Series:
        cosines = np.vecdot(self.matrices[start], self.matrices[end]) / (self.norms[start] * self.norms[end])
        rows = np.flatnonzero(self.attested[start] & self.attested[end])
        rows = rows[np.argsort(cosines[rows])[:20]]
        return pd.Series(1 - cosines[rows], self.words[rows])

    def timeline(self, _: Ask) -> list[pd.Series]:
        periods = list(self.matrices)
        return list(map(self.most_changed, periods, periods[1:]))

    def copy(self, ask: Ask) -> KeyedVectors:
        source = self.keyed[ask.end]
        vectors = KeyedVectors(source.vector_size)
        vectors.add_vectors(source.index_to_key, source.vectors)
        return vectors


def queries(hand: ByHand) -> dict[str, tuple[Callable, Callable]]:
    """Each query, of a model and an `Ask`, and the same by hand."""

    def span(ask: Ask) -> pd.Series:
        return hand.most_changed(ask.start, ask.end)

    return {
        "neighbors_over_time": (lambda m, a: m.neighbors_over_time(a.word), hand.neighbors),
        "neighbor_changes": (lambda m, a: m.neighbor_changes(a.word, a.start, a.end), hand.neighbor_changes),
        "temporal_analogy": (lambda m, a: m.temporal_analogy(a.word, a.start, a.end), hand.analogy),
        "similarity_over_time": (lambda m, a: m.similarity_over_time(a.word, a.others), hand.similarity),
        "self_similarity": (lambda m, a: m.self_similarity(a.others, a.start), hand.similarity),
        "most_changed": (lambda m, _: m.most_changed(), span),
        "least_changed": (lambda m, _: m.least_changed(), span),
        "most_changed(start, end)": (lambda m, a: m.most_changed(20, a.start, a.end), span),
        "least_changed(start, end)": (lambda m, a: m.least_changed(20, a.start, a.end), span),
        "change_timeline": (lambda m, _: m.change_timeline(), hand.timeline),
        "at": (lambda m, a: m.at(a.end), hand.copy),
    }


def milliseconds(call: Callable, *arguments: object) -> float:
    started = time.process_time()
    call(*arguments)
    return 1e3 * (time.process_time() - started)


def measure(path: Path) -> Iterator[list[str]]:
    model = tv.load(path)
    first_ask, *later = list(asks(model))[: ROUNDS * CALLS + 1]
    for name, (query, by_hand) in queries(ByHand(model)).items():
        model = tv.load(path)
        first, ours, theirs = milliseconds(query, model, first_ask), [], []
        for start in range(0, len(later), CALLS):
            ours += [milliseconds(query, model, ask) for ask in later[start : start + CALLS]]
            theirs += [milliseconds(by_hand, ask) for ask in later[start : start + CALLS]]
            if sum(theirs) > 500:
                break
        own, hand = statistics.median(ours), statistics.median(theirs)
        holds = own <= hand / 2 if name == "neighbors_over_time" else own < 5 or own <= 1.5 * hand
        yield [path.stem, name, *(f"{value:,.1f}" for value in (first, own, hand)), "yes" if holds else "NO"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    paths = parser.parse_args().models
    print("| Model | Query | First | timevec | By hand | Keeps the rule |\n|---|---|---:|---:|---:|---|")
    with threadpool_limits(1):
        for path in paths:
            for row in measure(path):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
