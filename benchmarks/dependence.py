"""Tasks whose documents are not independent: authors, copies, and a changing mix of sources. quality.py runs them.

python benchmarks/dependence.py DATA    # the weakest cases, and recall for 2 to 40 periods and documents
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from methods import Run, default_solver
from tasks import Data, Task, in_random_order, periods_of

from timevec import Corpus, Timeline, evaluate

AFRICAN_STATES = """
    DZA AGO BEN BWA BFA BDI CPV CMR CAF TCD COM COG COD CIV DJI EGY GNQ ERI SWZ ETH GAB GMB GHA GIN GNB KEN LSO
    LBR LBY MDG MWI MLI MRT MUS MAR MOZ NAM NER NGA RWA STP SEN SYC SLE SOM ZAF SSD SDN TZA TGO TUN UGA ZMB ZWE
"""
TEMPLATE = "The {} in a {} of the week for all"


@cache
def speeches(folder: Path) -> pd.DataFrame:
    """The presidential speeches in order, without the first line, which names the author."""
    paths = sorted((folder / "presidential-speeches").glob("*.txt"))
    parts = [path.read_text(encoding="utf-8").partition("\n") for path in paths]
    return pd.DataFrame(
        [(int(path.name[:4]), text, author) for path, (author, _, text) in zip(paths, parts, strict=True)],
        columns=["year", "text", "author"],
    )


@cache
def presidents(folder: Path) -> tuple[Corpus, str]:
    return Corpus.from_table(speeches(folder), keep=["author"], keep_text=False), "author"


@cache
def novels(folder: Path) -> tuple[Corpus, str]:
    """The German novels, a chapter to a document. No id tells which book a chapter is from."""
    options = {"table": "ELTeC-deu_metadata.tsv", "time": "reference-year", "keep": ["author-name"], "unit": "chapter"}
    corpus = Corpus.from_folder(folder / "eltec-deu", **options, keep_text=False)
    assert corpus.documents["id"].is_unique
    return corpus, "author-name"


def authors(data: Data, seed: int, *, text: Callable[[Path], tuple[Corpus, str]], rows: str, plant: bool) -> Task:
    """Authors dealt whole into 8 periods, with 100 changes planted or none."""
    corpus, author = text(data.folder)
    corpus, truth = evaluate.shuffle_periods(corpus, 8, groups=author, seed=seed), None
    if plant:
        corpus, truth = evaluate.plant_changes(corpus, n_changes=100, n_frequency_only=0, max_count=5000, seed=seed)
    if rows == "shuffled":
        corpus = in_random_order(corpus, seed)
    return _task(corpus, truth, groups=author) if rows == "groups" else _task(corpus, truth)


def short_rows(data: Data, seed: int, *, n_sentences: int, n_periods: int) -> Task:
    """The English novelists dealt whole, with 100 changes planted, and then cut into rows that are shuffled."""
    dealt = evaluate.shuffle_periods(data.english_novels(), n_periods, groups="author-name", seed=seed)
    corpus, truth = evaluate.plant_changes(dealt, n_changes=100, n_frequency_only=0, max_count=5000, seed=seed)
    starts = np.union1d(corpus.document_starts, np.arange(0, corpus.document_starts[-1], n_sentences))
    periods = periods_of(corpus)[corpus.document_starts.searchsorted(starts[:-1], side="right") - 1]
    rows = Corpus.from_arrays(corpus.words, corpus.tokens, corpus.sentence_starts, starts, periods, corpus.timeline)
    return _task(in_random_order(rows, seed), truth)


def novelists(data: Data, seed: int, *, gradual: bool) -> Task:
    """The English novelists dealt whole into 8 periods and named, with changes of meaning and of frequency planted."""
    dealt = evaluate.shuffle_periods(data.english_novels(), 8, groups="author-name", seed=seed)
    return _task(*evaluate.plant_changes(dealt, gradual=gradual, seed=seed), groups="author-name")


def copies(data: Data, seed: int, *, case: str) -> Task:
    """The presidential speeches dealt singly into 10 periods, and then reprinted, cut up or given a template."""
    random = np.random.default_rng(seed)
    texts = random.permutation(speeches(data.folder)["text"].to_numpy(object))
    rows = list(zip((np.arange(len(texts)) % 10).tolist(), texts, strict=True))
    if case == "reprints":
        rows += [
            (rows[row][0], _garbled(rows[row][1], random))
            for row in random.choice(len(rows), len(rows) // 10, replace=False)
            for _ in range(8)
        ]
        rows = [rows[row] for row in random.permutation(len(rows))]
    elif case == "backups":
        rows *= 2
    elif case == "paragraphs":
        rows = [(period, line) for period, text in rows for line in text.split("\n") if any(map(str.isalpha, line))]
    else:
        words = presidents(data.folder)[0].words[200:5000]
        rows += [(8 + row % 2, TEMPLATE.format(*random.choice(words, 2))) for row in range(2000)]
    return _task(Corpus(rows, keep_text=False), None)


def mix(data: Data, seed: int, *, control: str | None) -> Task:
    """UN speeches with random dates, such that African states go from 30% to 70% of them."""
    corpus, random = _regions(data.folder), np.random.default_rng(seed)
    is_african = (corpus.documents["region"] == "Africa").to_numpy()
    african, others = (random.permutation(np.flatnonzero(is_african == side)) for side in (True, False))
    sizes = np.round(350 * np.linspace(0.3, 0.7, 10)).astype(int)
    documents = np.concatenate([african[: sizes.sum()], others[: (350 - sizes).sum()]])
    periods = np.concatenate([np.repeat(np.arange(10), sizes), np.repeat(np.arange(10), 350 - sizes)])
    order = random.permutation(len(documents))
    return _task(corpus.regroup(documents[order], periods[order], Timeline.from_keys(range(10))), None, control=control)


@cache
def _regions(folder: Path) -> Corpus:
    paths = sorted((folder / "un-general-debate").glob("*/[A-Z]*.txt"))
    rows = (
        (
            0,
            path.read_text(encoding="utf-8-sig"),
            {"region": "Africa" if path.name[:3] in AFRICAN_STATES.split() else "other"},
        )
        for path in paths
    )
    return Corpus(rows, keep_text=False)


def _garbled(text: str, random: np.random.Generator) -> str:
    words = np.array(text.split(" "), object)
    words[random.random(len(words)) < 0.03] += "q"
    return " ".join(words)


def _task(corpus: Corpus, truth: pd.DataFrame | None, **options: str | None) -> Task:
    if truth is None:
        return Task(corpus, lambda result: {"discoveries": evaluate.discovery_share(result)}, options=options)
    return Task(corpus, lambda result: evaluate.score_planted(result, truth)._asdict(), truth=truth, options=options)


TEXTS = {"presidents": presidents, "novels": novels}
ROWS = ("groups", "ordered", "shuffled")
COPIES = ("reprints", "backups", "paragraphs", "template")
SHORT_ROWS = {f"rows-{size}-in-{n_periods}": (size, n_periods) for size in (100, 12) for n_periods in (2, 3, 8)}
TASKS: dict[str, Callable[[Data, int], Task]] = {
    **{
        f"{'authors' if plant else 'null-authors'}-{name}-{rows}": partial(authors, text=text, rows=rows, plant=plant)
        for name, text in TEXTS.items()
        for plant in (True, False)
        for rows in ROWS
    },
    **{name: partial(short_rows, n_sentences=size, n_periods=n) for name, (size, n) in SHORT_ROWS.items()},
    **{f"novelists-{name}": partial(novelists, gradual=name == "gradual") for name in ("sudden", "gradual")},
    **{f"null-{case}": partial(copies, case=case) for case in COPIES},
    "null-mix": partial(mix, control="region"),
    "null-mix-uncontrolled": partial(mix, control=None),
}
TABLES = {
    f"Dependent documents: {name}": {
        f"{rows}: {label}": (f"{prefix}authors-{name}-{rows}", figure, style)
        for rows in ROWS
        for label, prefix, figure, style in [
            ("false", "", "false_share", ".1%"),
            ("recall", "", "recall", ".1%"),
            ("null", "null-", "discoveries", ".3%"),
        ]
    }
    for name in TEXTS
} | {
    **{
        title: {
            f"{task}: {label}": (task, figure, ".1%")
            for task in names
            for label, figure in {"false": "false_share", "recall": "recall"}.items()
        }
        for title, names in {
            "English novelists, named": ("novelists-sudden", "novelists-gradual"),
            "English novelists, as shuffled rows of so many sentences in so many periods": SHORT_ROWS,
        }.items()
    },
    "Copies and mix: words found where nothing changed": {
        case: (f"null-{case}", "discoveries", ".3%") for case in (*COPIES, "mix", "mix-uncontrolled")
    },
}


def print_recall_by_division(data: Data, seed: int = 1) -> None:
    """One text with changes planted half way, divided ever more finely. Each part is a fair sample of its half."""
    dealt = evaluate.shuffle_periods(presidents(data.folder)[0], 2, groups="id", seed=seed)
    corpus, truth = evaluate.plant_changes(dealt, n_changes=100, n_frequency_only=0, max_count=5000, seed=seed)
    halves, own = periods_of(corpus), corpus.document_starts
    print(
        "| n | n periods of speeches | n periods of one document | n documents in two periods |\n|---:|---:|---:|---:|"
    )
    for n in range(2, 41):
        sizes = np.array([n // 2, n - n // 2])
        place = (np.arange(len(halves)) - corpus.period_starts[halves]) / np.diff(corpus.period_starts)[halves]
        parts = halves * sizes[0] + (place * sizes[halves]).astype(int)
        joined, timeline = own[parts.searchsorted(np.arange(n + 1))], Timeline.from_keys(range(n))
        divisions = [
            (own, parts, timeline),
            (joined, np.arange(n), timeline),
            (joined, np.repeat([0, 1], sizes), corpus.timeline),
        ]
        cells = []
        for division in divisions:
            divided = Corpus.from_arrays(corpus.words, corpus.tokens, corpus.sentence_starts, *division)
            scores = evaluate.score_planted(default_solver(Run(_task(divided, truth), seed)), truth)
            cells.append(f"{scores.recall:.0%} ({scores.false_share:.0%} false)")
        print(f"| {n} | {' | '.join(cells)} |", flush=True)


def print_weakest_cases(data: Data, seed: int = 1) -> None:
    """What is found with no metadata, where authors are hardest to tell from time."""
    table, random = speeches(data.folder), np.random.default_rng(seed)
    authors = pd.factorize(table["author"])[0]

    def found(rows: pd.DataFrame) -> str:
        corpus = Corpus(zip(rows["period"].tolist(), rows["text"], strict=True), keep_text=False)
        q_values = pd.Series(default_solver(Run(_task(corpus, None), seed)).changes.q_value)
        return f"{(q_values <= 0.05).sum()} of {q_values.count():,} words"

    for n in 2, 3:
        dealt = table.assign(period=random.permutation(authors.max() + 1)[authors] % n)
        lines = dealt.assign(text=table["text"].str.split("\n")).explode("text", ignore_index=True)
        lines = lines[lines["text"].str.contains("[a-z]")].sample(frac=1, random_state=seed)
        print(f"Presidents dealt into {n} periods, as shuffled paragraphs: {found(lines)}", flush=True)
    for n in range(2, 7):
        runs = (table.assign(period=authors)[(authors >= first) & (authors < first + n)] for first in (5, 20, 35))
        print(f"{n} presidents in succession, a period each: {'; '.join(map(found, runs))}", flush=True)


if __name__ == "__main__":
    print_weakest_cases(Data(sys.argv[1]))
    print_recall_by_division(Data(sys.argv[1]))
