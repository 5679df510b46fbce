"""Score `senses` and `rescore`, and time them. docs/results.md describes the tasks, and data/README.md the data folder.

python benchmarks/senses.py DATA merged human speed --cache DATA/cache --seeds 1 2 3
python benchmarks/senses.py DATA human rescore --encoder google-bert/bert-base-uncased --languages en
"""

import argparse
import csv
import time
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import comb
from tasks import TASKS, Data

import timevec as tv
from timevec.corpus.finding import find_each
from timevec.evaluate.planted_scores import spearman

PAIRS = 40
MERGED_USES = np.array([[180, 80], [20, 120]])  # of the first and the second word, before and after the date
COMMONEST = 200  # function words and the like, which are not merged
MERGED = {"UN": (Data.un, [(1946, 1989), (1990, 2022)]), "presidents": (Data.presidents, [(1789, 1919), (1920, 2020)])}
TIMED_WORDS = ("chain", "ambition", "climate", "peace", "the")


def trained(arguments: argparse.Namespace, name: str, corpus: tv.Corpus, seed: int, **options: Any) -> Any:
    path = arguments.cache and arguments.cache / f"senses-{name}-{seed}.model"
    if path and path.exists():
        return tv.load(path)
    model = tv.TimeWord2Vec(corpus, seed=seed, workers=arguments.workers, progress=False, **options)
    if path:
        model.save(path)
    return model


def merge_words(corpus: tv.Corpus, date: int, seed: int) -> tuple[tv.Corpus, dict[str, np.ndarray]]:
    """Return the corpus with some uses of pairs of words spelt as one word, and which word each such use was."""
    rng, cut = np.random.default_rng(seed), corpus.timeline.index(date)
    before, after = corpus.counts[:cut].sum(axis=0), corpus.counts[cut:].sum(axis=0)
    enough = np.flatnonzero((before >= MERGED_USES[:, 0].max()) & (after >= MERGED_USES[:, 1].max()))
    words = rng.choice([corpus.words[i] for i in enough if i >= COMMONEST], 2 * PAIRS, replace=False).tolist()
    tokens, found, truth = np.array(corpus.tokens), find_each(corpus, words), {}
    for pair in range(PAIRS):
        chosen = [
            rng.choice(uses.positions[(uses.periods >= cut) == is_after], size, replace=False)
            for uses, sizes in zip(found[2 * pair : 2 * pair + 2], MERGED_USES, strict=True)
            for is_after, size in enumerate(sizes)
        ]
        positions = np.concatenate(chosen)
        tokens[positions] = len(corpus.words) + pair
        truth["+".join(words[2 * pair : 2 * pair + 2])] = np.repeat([0, 1], MERGED_USES.sum(axis=1))[
            positions.argsort()
        ]
    return corpus.with_tokens(tokens, words=[*corpus.words, *truth]), truth


def score_merged(model: Any, corpus: tv.Corpus, truth: dict[str, np.ndarray]) -> Iterator[dict[str, float]]:
    finder = tv.SenseFinder(model, corpus, truth)
    for word, is_second in truth.items():
        senses = finder.senses(word, n=2)
        uses, numbers = senses.uses.reset_index(), senses.uses.index
        second = 2 if ((uses["sense"] == 2) == is_second).mean() >= 0.5 else 1
        true = pd.Series(is_second).groupby(uses["period"]).mean()
        shares, low, high = (table[second][true.index] for table in (senses.shares, senses.low, senses.high))
        rng = np.random.default_rng(0)
        labelled = {sense: rng.choice(numbers[is_second == sense], 5, replace=False) for sense in (0, 1)}
        seeded = finder.senses(word, seeds=labelled).uses["sense"] == is_second
        early = (uses["sense"] == second) & (uses["probability"] >= 0.95) & (uses.index < MERGED_USES[:, 0].sum())
        yield {
            "labelled right": ((uses["sense"] == second) == is_second).mean(),
            "error of the shares": np.average((shares - true).abs(), weights=senses.counts[true.index]),
            "interval holds": ((low <= true) & (true <= high)).mean(),
            "interval's width": (high - low).mean(),
            "10% sense: under 1%": shares.iloc[0] < 0.01,
            "confident early uses right": is_second[early].mean() if early.any() else np.nan,
            "split unasked": len(finder.senses(word).labels) > 1,
            "right with 5 seed uses": seeded.drop(np.concatenate(list(labelled.values()))).mean(),
        }


def merged(data: Data, arguments: argparse.Namespace) -> pd.DataFrame:
    rows = []
    for name, (read, spans) in MERGED.items():
        for seed in arguments.seeds:
            corpus, truth = merge_words(read(data).with_period(spans), spans[1][0], seed)
            model = trained(arguments, f"merged-{name}", corpus, seed)
            rows += [{"corpus": name, **row} for row in score_merged(model, corpus, truth)]
    return pd.DataFrame(rows).groupby("corpus").mean().T


def adjusted_rand_index(first: np.ndarray, second: np.ndarray) -> float:
    table = pd.crosstab(first, second).to_numpy()
    both, rows, columns = (comb(sums, 2).sum() for sums in (table, table.sum(axis=1), table.sum(axis=0)))
    chance = rows * columns / comb(table.sum(), 2)
    return (both - chance) / ((rows + columns) / 2 - chance)


def human_senses(folder: Path) -> dict[str, np.ndarray]:
    """Return, by token, people's sense for each use in the order of the corpus; -1 where they gave none."""
    graphs, senses = tv.evaluate.read_usage_graphs(folder), {}
    paths = {unicodedata.normalize("NFC", path.stem): path for path in folder.glob("clusters/opt/*.csv")}
    for (token, lemma), uses in graphs.uses.sort_values("grouping", kind="stable").groupby(["token", "lemma"]):
        clusters = pd.read_csv(paths[lemma], sep="\t", quoting=csv.QUOTE_NONE, dtype={"identifier": str}, index_col=0)
        senses[token] = uses["identifier"].map(clusters["cluster"]).fillna(-1).to_numpy(int)
    return senses


def score_human(
    model: Any, corpus: tv.Corpus, truth: dict[str, np.ndarray], encoder: Any
) -> Iterator[dict[str, float]]:
    finder = tv.SenseFinder(model, corpus, truth)
    for word, senses in truth.items():
        shares = pd.Series(senses[senses >= 0]).value_counts(normalize=True)
        if shares.iloc[0] >= 0.9:
            yield {"one sense: not split": len(finder.senses(word, encoder=encoder).labels) == 1}
        elif shares.iloc[1] >= 0.15:
            kept = np.isin(senses, shares.index[:2])
            found = {n: finder.senses(word, n, encoder=encoder).uses["sense"].to_numpy()[kept] for n in (2, None)}
            row = {f"adjusted Rand index, n={n}": adjusted_rand_index(own, senses[kept]) for n, own in found.items()}
            yield row | {"two senses: split": len(set(found[None])) > 1}


def usage_graphs(data: Data, arguments: argparse.Namespace, languages: list[str]) -> Iterator[tuple[str, Any, Any]]:
    for language in arguments.languages or languages:
        for seed in arguments.seeds:
            task = TASKS[f"graphs-{language}"](data, seed)
            yield language, task, trained(arguments, f"graphs-{language}", task.corpus, seed, base=task.base)


def remembering(name: str | None) -> Any:
    """An encoder that is not run again on the same texts, for another seed or another ``n``."""

    class Remembering(tv.TransformerEncoder):
        def __call__(self, texts: Any, spans: Any) -> np.ndarray:
            uses = list(zip(texts, spans, strict=True))
            if new := [use for use in uses if use not in known]:
                known.update(zip(new, super().__call__(*zip(*new, strict=True)), strict=True))
            return np.array([known[use] for use in uses])

    known: dict[Any, np.ndarray] = {}
    return name and Remembering(name)


def human(data: Data, arguments: argparse.Namespace) -> pd.DataFrame:
    rows = []
    for language, task, model in usage_graphs(data, arguments, ["en", "de"]):
        truth = human_senses(data.folder / "usage-graphs" / language)
        rows += [{"language": language, **row} for row in score_human(model, task.corpus, truth, arguments.encoder)]
    table = pd.DataFrame(rows).set_index("language").astype(float)
    return table.groupby("language").mean().T.assign(all=table.mean())


def rescore(data: Data, arguments: argparse.Namespace) -> pd.DataFrame:
    rows = []
    for language, task, model in usage_graphs(data, arguments, ["en", "de", "ru"]):
        table = tv.rescore(model, task.corpus, list(task.truth.index), arguments.encoder, *model.periods)
        scores = table[["change", "pairwise", "centroid", "nearest"]].assign(model=model.most_changed(None)["change"])
        scores = scores.loc[task.truth.index].fillna(0)
        rows.append(
            {"language": language}
            | {name: spearman(own.to_numpy(), task.truth.to_numpy()) for name, own in scores.items()}
        )
    return pd.DataFrame(rows).groupby("language").mean()


def seconds(job: Callable[..., object], *given: Any) -> float:
    start = time.process_time()
    job(*given)
    return time.process_time() - start


def speed(data: Data, arguments: argparse.Namespace) -> pd.DataFrame:
    """Processor seconds, each from a model and a corpus that have just been loaded."""
    if arguments.cache is None:
        raise SystemExit("speed needs --cache, where it saves the model and the corpus")
    path = arguments.cache / "senses-un.corpus"
    if not path.exists():
        tv.Corpus.from_folder(data.folder / "un-general-debate", period=10).save(path)
    trained(arguments, "un", tv.Corpus.load(path), 1)
    jobs = {
        "senses": tv.senses,
        "and first_uses": lambda *given: tv.senses(*given).first_uses(),
        "examples": tv.examples,
        "concordance of 1,000": lambda _, corpus, word: corpus.concordance(word, sample=1000),
    }
    rows = {}
    for word in TIMED_WORDS:
        corpus = tv.Corpus.load(path)
        rows[f"{word} ({corpus.counts_of([word]).sum():,} uses)"] = {
            name: seconds(job, trained(arguments, "un", corpus, 1), tv.Corpus.load(path), word)
            for name, job in jobs.items()
        }
    model = trained(arguments, "un", corpus, 1)
    words = list(model.most_changed(100).index)
    rows["the 100 most changed, with a SenseFinder"] = {
        "senses": seconds(lambda: list(map(tv.SenseFinder(model, corpus, words).senses, words)))
    }
    return pd.DataFrame(rows).T


def main() -> None:
    tasks = {task.__name__: task for task in (merged, human, rescore, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="+", choices=tasks)
    parser.add_argument("--cache", type=Path, help="a folder for corpora and models; empty it when training changes")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--languages", nargs="+", choices=["en", "de", "ru"])
    parser.add_argument("--encoder", type=remembering, help="a Hugging Face name; rescore needs one")
    arguments = parser.parse_args()
    if "rescore" in arguments.tasks and arguments.encoder is None:
        parser.error("rescore needs --encoder")
    for name in arguments.tasks:
        print(
            f"\n{name}\n{tasks[name](Data(arguments.data, arguments.cache), arguments).round(3).to_string(na_rep='')}"
        )


if __name__ == "__main__":
    main()
