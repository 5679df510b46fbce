"""Score every method on every task, and print the tables in Markdown.

    python benchmarks/quality.py DATA --cache DATA/cache --seeds 1 2 3

Each result is appended to the results file as soon as it is known and is not worked out again, so the benchmark can be
run in pieces and resumed. data/README.md describes the data folder, and RESULTS.md the tasks.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import dependence
import pandas as pd
import tasks
import timelines
from methods import METHODS, Method, Run, default_solver
from tasks import Data, Task

from timevec import baselines
from timevec.vectors import Model

TASKS = tasks.TASKS | dependence.TASKS | timelines.TASKS
PLANTED = ("sudden", "gradual", "two-periods")
_LANGUAGES = {"English": "graphs-en", "German": "graphs-de", "Russian": "graphs-ru"}
# Each of these names stands for the mean of some tasks.
MEANS = {
    "ratings": ("ratings-un", "ratings-5grams"),
    "graphs": tuple(_LANGUAGES.values()),
    "graphs-alone": tuple(f"{task}-alone" for task in _LANGUAGES.values()),
}
RATINGS = tuple(task for parts in MEANS.values() for task in parts)
TWO_PERIODS = ("two-periods", "norwegian", *RATINGS)

_RANKINGS = {"default": "", "first against last": "ends_", "best split": "split_", "best split, adjusted": "adjusted_"}
_RATED = {"UN": "ratings-un", "5-grams": "ratings-5grams", "mean": "ratings"}
# Each table's title, and for each of its columns the task, the figure and its format.
TABLES = {
    "Planted changes: average precision": {
        f"{task}: {ranking}": (task, f"{prefix}average_precision", ".2f")
        for task in ("sudden", "gradual")
        for ranking, prefix in _RANKINGS.items()
    }
    | {
        "two periods": ("two-periods", "average_precision", ".2f"),
        "two periods: adjusted": ("two-periods", "adjusted_average_precision", ".2f"),
    },
    "Sudden planted changes: dates, and unchanged words": {
        "dated right": ("sudden", "dated", ".0%"),
        "interval holds": ("sudden", "interval_holds", ".0%"),
        "interval holds: gradual": ("gradual", "interval_holds", ".0%"),
        "frequency bias": ("sudden", "frequency_bias", "+.2f"),
        "bias: first against last": ("sudden", "ends_frequency_bias", "+.2f"),
        "bias: best split, adjusted": ("sudden", "adjusted_frequency_bias", "+.2f"),
        "all-zero change vectors": ("sudden", "still", ".1%"),
        "full swaps called steady": ("sudden", "swaps_steady", ".1%"),
    },
    "Discoveries at q ≤ 0.05 (for mean shift, at its uncorrected p ≤ 0.05)": {
        f"{label}: {name}": (task, figure, ".1%")
        for task, label in zip(PLANTED, ("sudden", "gradual", "two periods"), strict=True)
        for name, figure in {"false": "false_share", "recall": "recall"}.items()
    }
    | {
        f"null: {label}": (f"null-{label.lower().replace('-', '')}", "discoveries", ".2%")
        for label in ("UN", "presidents", "5-grams")
    },
    **dependence.TABLES,
    **timelines.TABLES,
    "Gulordava and Baroni's ratings": {
        f"{figure.title()}: {label}": (task, figure, ".2f")
        for figure in ("spearman", "pearson")
        for label, task in _RATED.items()
    }
    | {"Spearman: mean, adjusted": ("ratings", "adjusted_spearman", ".2f")},
    "Usage graphs: Spearman": {
        **{label: (task, "spearman", ".2f") for label, task in _LANGUAGES.items()},
        "mean": ("graphs", "spearman", ".3f"),
        "mean, adjusted": ("graphs", "adjusted_spearman", ".3f"),
        "Norwegian": ("norwegian", "spearman", ".2f"),
        "mean, no base text": ("graphs-alone", "spearman", ".3f"),
    },
    "UN analogies": {
        f"{answers} answer: {name}": ("analogies", f"{answers}_{name.lower()}", ".2f")
        for answers in ("changed", "unchanged")
        for name in ("accuracy", "MRR")
    },
    "UN analogies under one rule: accuracy": {
        f"{rule} succession: {answers}": ("analogies", f"{prefix}{answers}_accuracy", ".2f")
        for rule, prefix in {"with": "", "without": "plain_"}.items()
        for answers in ("changed", "unchanged")
    },
    "Vector quality (the thesis's models and the other baselines train as procrustes does)": {
        "mean Spearman": ("vectors", "spearman", ".3f")
    },
}


def takes(method: Method, task: str) -> bool:
    if task == "vectors":
        return method.embed is not None
    if task == "analogies":
        return method.has_vectors
    if task in dependence.TASKS | timelines.TASKS:
        return method.train is default_solver
    if task.startswith("null"):
        return method.has_test
    return not (method.needs_series and task in TWO_PERIODS)


def measure(method: Method, name: str, task: Task, run: Run) -> dict[str, float]:
    """Score a method's own ranking and, where change is ranked, the other rankings that its vectors allow."""
    result = method.embed(run) if name == "vectors" else method.train(run)
    figures = task.score(result)
    if isinstance(result, Model) and name in PLANTED:
        figures["swaps_steady"] = (result.verdicts(task.truth.index[task.truth["strength"] == 1]) == "steady").mean()
    if isinstance(result, Model) and name in PLANTED + RATINGS:
        rankings = {
            "ends": result.change_scores(result.periods[0], result.periods[-1]),
            "split": baselines.split_change(result),
            "adjusted": baselines.split_change(result, adjusted=True),
        }
        for prefix, ranking in rankings.items():
            figures |= {f"{prefix}_{figure}": value for figure, value in task.score(ranking).items()}
    return {figure: round(float(value), 5) for figure, value in figures.items() if pd.notna(value)}


def read_results(path: Path) -> dict[tuple[str, str, int], dict[str, float]]:
    """Return the figures by method, task and seed; the latest, where one was measured twice."""
    records = map(json.loads, path.read_text(encoding="utf-8").splitlines() if path.exists() else [])
    return {(record["method"], record["task"], record["seed"]): record["figures"] for record in records}


def run_missing(arguments: argparse.Namespace) -> None:
    data, done = Data(arguments.data, arguments.cache), {} if arguments.again else read_results(arguments.results)
    for seed in arguments.seeds:
        for name in arguments.tasks:
            methods = [each for each in arguments.methods if takes(METHODS[each], name)]
            if not (methods := [each for each in methods if (each, name, seed) not in done]):
                continue
            task = TASKS[name](data, seed)
            run = Run(task, seed)
            for method in methods:
                started = time.perf_counter()
                figures = measure(METHODS[method], name, task, run)
                seconds = round(time.perf_counter() - started, 1)
                record = {"method": method, "task": name, "seed": seed, "seconds": seconds, "figures": figures}
                with arguments.results.open("a", encoding="utf-8") as file:
                    print(json.dumps(record), file=file)
                print(f"seed {seed}, {name}, {method}: {seconds} s", file=sys.stderr)


def print_tables(arguments: argparse.Namespace) -> None:
    """Print means over the seeds. A figure that lacks some of them is followed by how many it has."""
    values: dict[tuple[str, str, str], dict[int, float]] = {}
    for (method, task, seed), figures in read_results(arguments.results).items():
        if seed in arguments.seeds and task in arguments.tasks:
            for figure, value in figures.items():
                values.setdefault((method, task, figure), {})[seed] = value

    def cell(method: str, task: str, figure: str, style: str) -> str:
        parts = [values.get((method, part, figure), {}) for part in MEANS.get(task, [task])]
        by_seed = pd.DataFrame(parts).mean(skipna=False).dropna()
        if by_seed.empty:
            return ""
        return format(by_seed.mean(), style) + (f" ({len(by_seed)})" if len(by_seed) < len(arguments.seeds) else "")

    print(f"Seeds: {', '.join(map(str, arguments.seeds))}.")
    for title, columns in TABLES.items():
        rows = [[method, *(cell(method, *column) for column in columns.values())] for method in arguments.methods]
        if rows := [row for row in rows if any(row[1:])]:
            print(f"\n### {title}\n")
            for row in [["method", *columns], ["---", *["---:"] * len(columns)], *rows]:
                print(f"| {' | '.join(row)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the tokenised corpora between runs")
    parser.add_argument("--results", type=Path, help="the results file (default: results.jsonl in the data folder)")
    for option, choices in {"--methods": METHODS, "--tasks": TASKS}.items():
        parser.add_argument(
            option, nargs="+", choices=choices, default=list(choices), metavar="NAME", help=", ".join(choices)
        )
    parser.add_argument("--seeds", nargs="+", type=int, default=[1], metavar="N")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--again", action="store_true", help="measure again what the results file already has")
    mode.add_argument("--print-only", action="store_true", help="measure nothing")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder; data/README.md says how to make the data folder")
    arguments.results = arguments.results or arguments.data / "results.jsonl"
    if not arguments.print_only:
        run_missing(arguments)
    print_tables(arguments)


if __name__ == "__main__":
    main()
