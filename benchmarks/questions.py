"""Measure `compare` and `track` on the presidential speeches, in periods of 20 years; and `examine`, `collocates`,
`shares` and the kind "spelling".

    python benchmarks/questions.py DATA_FOLDER [--only PART ...] [--cache FOLDER]

null     Presidents are given to two parties at random, 20 times. Every find is false.
planted  100 pairs of words are swapped in one party. The same text is then trained with the parties as two periods.
real     The real parties since 1860, and how common the first words are.
speed    Processor time beside training's.
bands    The speeches are dealt into 8 periods. How often does a band hold the word's overall value?
seeds    How often does one seed's value lie within another seed's band?

known     `examine` on the English novels: the known changes, and how far its rows are from those of `most_changed`.
lists     The novelists are shuffled in time, 200 times. How often does a list of 20 words find anything?
rivals    The same shuffling. How often does the interval of a share hold that of all the novels?
spelling  Long s and a reform of spelling in the presidential speeches, dealt at random; and planted swaps.
calls     Processor time of one call for 20 words, on the UN speeches by decade.
"""

import argparse
import re
import time
import warnings
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tasks import Data, periods_of
from timelines import IN_NOVELS

import timevec as tv

# Model-labelled, by the party on whose ticket each ran or to which he belonged.
PARTIES = {
    "Democratic": "Andrew Johnson, Grover Cleveland, Woodrow Wilson, Franklin D. Roosevelt, Harry S. Truman, "
    "John F. Kennedy, Lyndon B. Johnson, Jimmy Carter, Bill Clinton, Barack Obama",
    "Republican": "Abraham Lincoln, Ulysses S. Grant, Rutherford B. Hayes, James A. Garfield, Chester A. Arthur, "
    "Benjamin Harrison, William McKinley, Theodore Roosevelt, William Taft, Warren G. Harding, Calvin Coolidge, "
    "Herbert Hoover, Dwight D. Eisenhower, Richard Nixon, Gerald Ford, Ronald Reagan, George H. W. Bush, "
    "George W. Bush, Donald Trump",
}
AXES = [(["good"], ["bad"]), (["war"], ["peace"]), (["she", "her", "women"], ["he", "his", "men"]), (["money"], [])]
DESIGNS = {
    "speeches singly": ("id", None),
    "presidents whole": ("president", None),
    "presidents whole, groups=": ("president", "president"),
}
RIVALS = "lunch/luncheon till/until toward/towards among/amongst while/whilst upon/on shall/will begin/commence"
RIVALS += " realise/realize grey/gray sofa/couch perhaps/maybe"
UN_WORDS = "peace security development rights terrorism climate sustainable colonial nuclear sovereignty democracy"
UN_WORDS += " environment gender poverty trade aid race green network intervention"
# What is replaced and by what, in which of eight periods, and in what share of the uses.
RESPELLINGS = {
    "long s": ("s(?=[a-z])", "f", range(3), 1.0),
    "long s in a third of the uses": ("s(?=[a-z])", "f", range(3), 1 / 3),
    "reform": (r"(?<=e)a|([b-z])(?=\1)|^k(?=n)|(?<=w)h", "", range(5, 8), 1.0),
}
QUIET: dict[str, Any] = {"workers": 1, "progress": False}


class Bench:
    def __init__(self, folder: Path, cache: Path | None, runs: int) -> None:
        self.cache, self.runs, rows = cache, runs, []
        for path in sorted((folder / "presidential-speeches").glob("*.txt")):
            first_line, _, text = path.read_text(encoding="utf-8").partition("\n")
            rows.append((path.name[:10], first_line.removeprefix("President:").strip(), text))
        self.table = pd.DataFrame(rows, columns=["date", "president", "text"])
        party_of = {name: party for party, names in PARTIES.items() for name in names.split(", ")}
        self.table["party"] = self.table["president"].map(party_of)
        for run in range(20):
            rng = np.random.default_rng(run)
            for unit, codes in {
                "id": np.arange(len(rows)),
                "president": self.table["president"].factorize()[0],
            }.items():
                self.table[f"{unit} {run}"] = (rng.permutation(codes.max() + 1) % 2)[codes]
        columns = list(self.table.columns.drop(["date", "text"]))
        self.corpus = tv.Corpus.from_table(self.table, text="text", time="date", period=20, keep=columns)

    def trained(self, seed: int) -> tv.TemporalVectors:
        path = self.cache and self.cache / f"questions-{seed}.model"
        if path and path.exists():
            return tv.load(path)
        model = tv.TimeWord2Vec(self.corpus, seed=seed, **QUIET)
        if path:
            model.save(path)
        return model.result

    @cached_property
    def model(self) -> tv.TemporalVectors:
        return self.trained(1)

    @cached_property
    def words(self) -> list[str]:
        counts = self.corpus.word_counts
        chosen = np.random.default_rng(0).choice(np.flatnonzero((counts >= 200) & (counts <= 10_000)), 100, False)
        return [self.corpus.words[word] for word in chosen]

    def null(self) -> None:
        for groups in False, "president":
            tables = (
                tv.compare(self.model, self.corpus, f"president {run}", groups=groups, **QUIET) for run in range(20)
            )
            finds = [int((table["q_value"] <= 0.05).sum()) for table in tables]
            print(f"groups={groups}: {np.count_nonzero(finds)} of 20 comparisons find anything; {sum(finds)} words")

    def planted(self) -> None:
        two, everything = tv.Timeline.from_keys([1, 2]), np.arange(len(self.corpus.documents))
        for name, (unit, groups) in DESIGNS.items():
            results = []
            for run in range(self.runs):
                sides = self.corpus.documents[f"{unit} {run}"].to_numpy()
                corpus, swapped = self.swap(sides, run)
                in_time = tv.TimeWord2Vec(corpus.regroup(everything, sides, two), groups=groups, **QUIET)
                tables = (
                    in_time.most_changed(None),
                    tv.compare(in_time, corpus, f"{unit} {run}", groups=groups or False, **QUIET),
                    tv.compare(
                        in_time, corpus.with_period([(1700, 2100)]), f"{unit} {run}", groups=groups or False, **QUIET
                    ),
                )
                results.append([scores(table, swapped) for table in tables])
            ways = "in time", "in one party, within periods", "in one party, one period"
            for way, (found, false, precision) in zip(ways, np.mean(results, axis=0), strict=True):
                print(f"{name:<28}{way:<30}{found:.0%} found, {false:.0%} false, average precision {precision:.2f}")

    def swap(self, sides: np.ndarray, seed: int) -> tuple[tv.Corpus, list[str]]:
        """Exchange a quarter, half or all of the uses of words of like frequency, in the documents of side 1."""
        corpus, rng = self.corpus, np.random.default_rng(seed)
        eligible = np.flatnonzero((corpus.word_counts >= 100) & (corpus.word_counts <= 5000))
        pairs = eligible[2 * rng.choice(len(eligible) // 2, 100, replace=False) + [[0], [1]]]
        partners, chances = np.arange(len(corpus.words)), np.zeros(len(corpus.words))
        partners[pairs], chances[pairs] = pairs[::-1], np.resize([0.25, 0.5, 1], 100)
        in_side = np.repeat(sides, np.diff(corpus.sentence_starts[corpus.document_starts]))
        is_swapped = rng.random(len(corpus.tokens)) < chances[corpus.tokens] * in_side
        tokens = np.where(is_swapped, partners[corpus.tokens], corpus.tokens)
        return corpus.with_tokens(tokens), [corpus.words[word] for word in pairs.ravel()]

    def real(self) -> None:
        for groups in False, "president":
            table = tv.compare(self.model, self.corpus, "party", groups=groups, **QUIET)
            print(table.head(15).drop(columns="evidence").to_string())
            n_common = table.index[:50].isin(self.corpus.words[:150]).sum()
            n_found = (table["q_value"] <= 0.05).sum()
            print(f"groups={groups}: {n_found} found; {n_common} of the first 50 are among the 150 commonest words")

    def speed(self) -> None:
        model, corpus = self.model, self.corpus
        jobs: dict[str, Callable[[], object]] = {
            "training": lambda: tv.TimeWord2Vec(corpus, **QUIET),
            "compare by=": lambda: tv.compare(model, corpus, "president 0", groups=False, **QUIET),
            "compare at=": lambda: tv.compare(model, corpus, at="1933-03-04", **QUIET),
            "track, 1 word": lambda: tv.track(model, corpus, "welfare", *AXES[0]),
            "track, 100 words": lambda: tv.track(model, corpus, self.words, *AXES[0]),
        }
        for name, job in jobs.items():
            start = time.process_time()
            job()
            print(f"{name:<20}{time.process_time() - start:6.2f} s")

    def bands(self) -> None:
        for name, (unit, groups) in DESIGNS.items():
            held = []
            for run in range(4 * self.runs):
                dealt = tv.evaluate.shuffle_periods(self.corpus, 8, groups=unit, seed=run)
                table = tv.track(self.model, dealt, self.words, *AXES[run % 4], groups=groups).dropna(subset="value")
                sums, counts = (
                    each.groupby("word").transform("sum") for each in (table.eval("value * count"), table["count"])
                )
                held.append((sums / counts).between(table["low"], table["high"]).mean())
            print(f"{name:<28}{np.mean(held):.1%} ({min(held):.1%} to {max(held):.1%})")

    def seeds(self) -> None:
        models = self.model, self.trained(2)
        for axis in AXES:
            one, other = (tv.track(model, self.corpus, self.words, *axis).dropna(subset="value") for model in models)
            inside = [a["value"].between(b["low"], b["high"]) for a, b in ((one, other), (other, one))]
            print(f"{axis[0][0]:<10}{np.mean(inside):.1%} of {len(one):,} values")


class OwnWords:
    def __init__(self, folder: Path, cache: Path | None, runs: int) -> None:
        self.data, self.cache, self.runs = Data(folder, cache), cache, runs

    def trained(self, name: str, corpus: tv.Corpus, **options: Any) -> tv.TemporalVectors:
        path = self.cache and self.cache / f"questions-{name}.model"
        if path and path.exists():
            return tv.load(path)
        model = tv.TimeWord2Vec(corpus, **options, **QUIET)
        if path:
            model.save(path)
        return model.result

    @cached_property
    def novels(self) -> tuple[tv.TemporalVectors, tv.Corpus]:
        corpus = self.data.english_novels()
        return self.trained("novels", corpus, groups="author-name"), corpus

    def known(self) -> None:
        (model, corpus), words = self.novels, IN_NOVELS.split()
        table = tv.examine(model, corpus, [*words, ["realiz*", "realis*"]])
        print(table[["change", "when", "q_value", "kind", "verdict"]].to_string())
        ranked, is_found = model.most_changed(None), table["q_value"][words] <= 0.05
        print(f"found: {is_found.sum()} of {len(words)}; by most_changed: {(ranked['q_value'][words] <= 0.05).sum()}")
        theirs = ranked.iloc[:: len(ranked) // 300]
        ours = tv.examine(model, corpus, theirs.index)
        for name in "change", "p_value", "change_low", "change_high":
            print(f"largest difference in {name}: {(ours[name] - theirs[name]).abs().max():.1g}")
        columns = ["when", "when_low", "when_high", "count_before", "count_after", "kind", "evidence"]
        differing = ours[columns].astype(str).compare(theirs[columns].astype(str))
        print(f"rows that differ in another column: {len(differing)} of {len(ours)}")

    def lists(self) -> None:
        (model, corpus), found = self.novels, []
        for seed in range(200):
            shuffled = tv.evaluate.shuffle_periods(corpus, groups="author-name", seed=seed)
            words = np.random.default_rng(seed).choice(corpus.vocabulary(100), 20, replace=False).tolist()
            found.append((tv.examine(model, shuffled, words)["q_value"] <= 0.05).any())
            if len(found) % 50 == 0:
                print(f"{sum(found)} of {len(found)} lists find anything", flush=True)

    def rivals(self) -> None:
        corpus, held = self.data.english_novels(), []
        pairs = [pair.split("/") for pair in RIVALS.split()]
        truths = [counts[0] / counts.sum() for counts in (corpus.counts_of(pair).sum(axis=0) for pair in pairs)]
        for seed in range(10 * self.runs):
            shuffled = tv.evaluate.shuffle_periods(corpus, groups="author-name", seed=seed)
            for pair, truth in zip(pairs, truths, strict=True):
                table = tv.shares(shuffled, pair, "author-name").xs(pair[0], level="name").dropna()
                held += [("/".join(pair), own) for own in (table["low"] <= truth) & (truth <= table["high"])]
        table = pd.DataFrame(held, columns=["pair", "held"])
        print(table.groupby("pair")["held"].mean().round(2).to_string())
        print(f"all: {table['held'].mean():.1%} of {len(table):,} 90% intervals")

    def spelling(self) -> None:
        for seed in range(1, self.runs + 1):
            dealt = tv.evaluate.shuffle_periods(self.data.presidents(), 8, groups="id", seed=seed)
            for name, rule in RESPELLINGS.items():
                corpus, sources = respelt(dealt, *rule, seed)
                table = tv.TimeWord2Vec(corpus, seed=seed, **QUIET).most_changed(None).query("q_value <= 0.05")
                merged = table[table.index.isin(sources)]
                n_named = sum(f'"{sources[word]}"' in str(text) for word, text in merged["evidence"].items())
                print(f"{name}: {len(merged)} merged words are found, and {n_named} name their source")
                senses = merged.index[merged["kind"] == "sense"]
                gains = dealt.counts_of([sources[word] for word in senses]).sum(0) / dealt.counts_of(senses).sum(0)
                print("  senses, and their source's uses over theirs:", *map("{} {:.0%}".format, senses, gains))
                print("  other finds:", table["kind"].drop(merged.index).value_counts().to_dict(), flush=True)
            corpus, truth = tv.evaluate.plant_changes(dealt, seed=seed)
            table = tv.TimeWord2Vec(corpus, seed=seed, **QUIET).most_changed(None)
            kinds = table["kind"].reindex(truth.index[truth["kind"] == "sudden"]).dropna()
            print(f"planted swaps: {(kinds == 'spelling').sum()} of {len(kinds)} with a kind are called spelling")

    def calls(self) -> None:
        corpus, words = self.data.un().with_period(10), UN_WORDS.split()
        model = self.trained("un", corpus)
        calls: dict[str, Callable[[], Any]] = {
            "examine": lambda: tv.examine(model, corpus, words),
            "examine from 1980": lambda: tv.examine(model, corpus, words, start=1980),
            "collocates": lambda: tv.collocates(corpus, words),
            "shares": lambda: tv.shares(corpus, words),
            "counts_of, patterns": lambda: corpus.counts_of([f"{word}*" for word in words]),
        }
        for name, call in calls.items():
            seconds = []
            for _ in range(1 + self.runs):
                start = time.process_time()
                call()
                seconds.append(time.process_time() - start)
            print(f"{name:<22}{np.median(seconds[1:]):.2f} s; the first time, with imports, {seconds[0]:.2f} s")


def respelt(
    corpus: tv.Corpus, pattern: str, replacement: str, periods: range, share: float, seed: int
) -> tuple[tv.Corpus, dict[str, str]]:
    """Respell a ``share`` of the uses in some periods. Also return the source of each word that took in another."""
    spellings = [re.sub(pattern, replacement, word) for word in corpus.words]
    ids = {word: place for place, word in enumerate(dict.fromkeys(corpus.words + spellings))}
    lengths = np.diff(corpus.sentence_starts[corpus.document_starts])
    is_hit = np.repeat(np.isin(periods_of(corpus), periods), lengths)
    is_hit &= np.random.default_rng(seed).random(len(is_hit)) < share
    tokens = np.where(is_hit, np.array([ids[word] for word in spellings])[corpus.tokens], corpus.tokens)
    pairs = zip(spellings[::-1], corpus.words[::-1], strict=True)
    sources = {new: old for new, old in pairs if new != old and ids[new] < len(corpus.words)}
    return corpus.with_tokens(tokens, words=list(ids)), sources


def scores(table: pd.DataFrame, swapped: list[str]) -> tuple[float, float, float]:
    """The share of the swapped words that is found, the share of the finds that is false, and the average precision."""
    is_swapped, is_found = table.index.isin(swapped), (table["q_value"] <= 0.05).to_numpy()
    precisions = np.cumsum(is_swapped) / np.arange(1, len(table) + 1)
    false = np.count_nonzero(is_found & ~is_swapped) / max(is_found.sum(), 1)
    return np.count_nonzero(is_found & is_swapped) / len(swapped), false, precisions[is_swapped].sum() / len(swapped)


def main() -> None:
    parts = ["null", "planted", "real", "speed", "bands", "seeds", "known", "lists", "rivals", "spelling", "calls"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the models")
    parser.add_argument("--runs", type=int, default=3, help="plantings, and dealings for each axis")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", ".* (left out|spelt almost alike|cannot be tested)")
    bench = cache(lambda kind: kind(arguments.data, arguments.cache, arguments.runs))
    for part in arguments.only:
        print(f"\n{part}", flush=True)
        getattr(bench(Bench if hasattr(Bench, part) else OwnWords), part)()


if __name__ == "__main__":
    main()
