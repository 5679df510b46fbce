"""The tasks of the quality benchmark. data/README.md describes the data folder, RESULTS.md the scoring.

task = TASKS["sudden"](Data("my-data", cache="my-cache"), seed=1)
print(task.score(tv.TimeWord2Vec(task.corpus)))
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from timevec import Corpus, evaluate
from timevec.evaluate.planted_scores import spearman
from timevec.time.periods import Timeline
from timevec.vectors import TemporalVectors, cosine

ANALOGIES = Path(__file__).parent.parent / "data" / "un-analogies.csv"
GULORDAVA_BARONI = "gold/gulordava-baroni.tsv"
RATED_USES = 10


class Task(NamedTuple):
    """Text to train on, and how to score the result.

    Attributes
    ----------
    corpus
    score
        Takes a model and returns figures by name. Except for analogies it also takes a Series of changes by word, or
        a DataFrame with ``change``, ``when`` and ``q_value``. For vector quality it takes a DataFrame of vectors.
    base
        Background text for ``base=``, if the task has any.
    truth
        What the result is scored against.
    options
        ``groups`` and ``control`` for the default solver.
    """

    corpus: Corpus
    score: Callable[[Any], dict[str, float]]
    base: Corpus | None = None
    truth: Any = None
    options: dict[str, Any] | None = None


class Data:
    """The data folder's corpora. With a ``cache`` folder, each is tokenised once and mapped from there afterwards."""

    def __init__(self, folder: str | Path, cache: str | Path | None = None) -> None:
        self.folder = Path(folder)
        self._cache = None if cache is None else Path(cache)
        self._corpora: dict[str, Corpus] = {}

    def un(self) -> Corpus:
        """The UN General Debate, by year."""
        return self._once("un", lambda: Corpus.from_folder(self.folder / "un-general-debate", **_YEARLY))

    def presidents(self) -> Corpus:
        """The presidential speeches, by year."""
        return self._once("presidents", lambda: Corpus.from_folder(self.folder / "presidential-speeches", **_YEARLY))

    def five_grams(self) -> Corpus:
        """The fiction 5-grams, by year."""
        files = str(self.folder / "google-fiction-5grams" / "*.ngrams")
        return self._once("5grams", lambda: Corpus.from_ngrams(files, period=None))

    def novels(self) -> Corpus:
        """The German novels, as one period."""
        paths = sorted((self.folder / "eltec-deu" / "level1").glob("*.xml"))
        return self._once("novels", lambda: Corpus({"all": map(_body_of, paths)}, keep_text=False))

    def english_novels(self) -> Corpus:
        """The English novels, by decade."""
        options = {"table": "ELTeC-eng_metadata.tsv", "time": "reference-year", "keep": ["author-name"], "period": 10}
        return self._once("eng", lambda: Corpus.from_folder(self.folder / "eltec-eng", **options))

    def abstracts(self) -> Corpus:
        """The abstracts of papers on language processing, by year."""
        options = {"time": "year", "text": "text", "keep": ["last_author", "kind"], "period": 1}
        return self._once("acl", lambda: Corpus.from_table(self.folder / "acl-abstracts.csv", **options))

    def headlines(self) -> Corpus:
        """The headlines, by month."""
        options = {"time": "date", "text": "headline", "period": "month"}
        return self._once("nyt", lambda: Corpus.from_folder(self.folder / "nyt-headlines", **options))

    def classics(self) -> Corpus:
        """The Russian classics, as one period."""
        texts = (path.read_text(encoding="utf-8") for path in sorted(self.folder.glob("russian-classics/*/*.txt")))
        return self._once("classics", lambda: Corpus({"all": texts}, keep_text=False))

    def english(self) -> Corpus:
        """The presidential speeches and the 5-grams, as one period."""
        return self._once("english", lambda: _joined(self.presidents(), self.five_grams()))

    def _once(self, name: str, read: Callable[[], Corpus]) -> Corpus:
        if name not in self._corpora and self._cache is None:
            self._corpora[name] = read()
        elif name not in self._corpora:
            path = self._cache / f"{name}.corpus"
            if not path.exists():
                self._cache.mkdir(parents=True, exist_ok=True)
                read().save(path)
            self._corpora[name] = Corpus.load(path)
        return self._corpora[name]


_YEARLY = {"period": None, "keep_text": False}


def planted(data: Data, seed: int, *, gradual: bool = False, periods: int = 10) -> Task:
    """A third of the UN speeches dealt at random, with 150 changes of meaning and 150 of frequency planted."""
    dealt = evaluate.shuffle_periods(data.un(), periods, groups="id", share=1 / 3, seed=seed)
    corpus, truth = evaluate.plant_changes(dealt, gradual=gradual, seed=seed)
    return Task(corpus, lambda result: evaluate.score_planted(result, truth)._asdict(), truth=truth)


def null(data: Data, seed: int, *, text: Callable[[Data], Corpus] = Data.un, share: float = 1 / 3) -> Task:
    """The same dealing with nothing planted."""
    corpus = evaluate.shuffle_periods(text(data), 10, groups="id", share=share, seed=seed)
    return Task(corpus, lambda result: {"discoveries": evaluate.discovery_share(result)})


def ratings_un(data: Data, seed: int) -> Task:
    """Gulordava and Baroni's ratings, on the UN speeches of 1956-72 against 1988-2004."""
    corpus, _ = _cut(data.un(), [(1956, 1972), (1988, 2004)])
    return _ratings_task(corpus, None, evaluate.read_ratings(data.folder / GULORDAVA_BARONI), seed)


def ratings_five_grams(data: Data, seed: int) -> Task:
    """The same ratings, on the 5-grams of 1945-65 against 1980-95, with the other years as base text."""
    corpus, other_years = _cut(data.five_grams(), [(1945, 1965), (1980, 1995)])
    base = _pooled(data.five_grams(), other_years)
    return _ratings_task(corpus, base, evaluate.read_ratings(data.folder / GULORDAVA_BARONI), seed)


def usage_graphs(data: Data, seed: int, *, language: str, base: Callable[[Data], Corpus] | None) -> Task:
    """Graded change between two groupings of uses, with other text of the language as base text or with none."""
    graphs = evaluate.read_usage_graphs(data.folder / "usage-graphs" / language)
    return _ratings_task(in_random_order(graphs.corpus(), seed), base and base(data), graphs.ratings(), seed)


def norwegian(data: Data, seed: int) -> Task:
    """Graded change between two groupings of Norwegian uses, each as one file with a use on each line."""
    uses = pd.read_csv(data.folder / "nordiachange-uses.csv").sample(frac=1, random_state=seed)
    uses["token"] = "word" + pd.factorize(uses["lemma"], sort=True)[0].astype(str) + "_target"
    lines = pd.Series(
        [f"{use.context[: use.start]} {use.token} {use.context[use.end :]}" for use in uses.itertuples()], uses.index
    )
    files = {f"grouping {name}": ["\n".join(own)] for name, own in lines.groupby(uses["grouping"])}
    return _ratings_task(Corpus(files), None, uses.groupby("token")["change"].first(), seed)


def analogies(data: Data, seed: int) -> Task:
    """Who held each role in each year of the UN speeches."""
    questions = evaluate.read_analogies(ANALOGIES)

    def score(model: TemporalVectors) -> dict[str, float]:
        figures = {}
        for prefix, succession in {"": True, "plain_": False}.items():
            table = evaluate.score_analogies(model, questions, succession=succession)[["accuracy", "mrr", "asked"]]
            figures |= {f"{prefix}{rows}_{figure}": float(value) for (rows, figure), value in table.stack().items()}
        return figures

    return Task(data.un(), score, truth=questions)


def vector_quality(data: Data, seed: int) -> Task:
    """Four word-similarity sets, after training on every fourth UN speech as one period."""
    corpus = _pooled(data.un(), np.arange(0, len(data.un().document_starts) - 1, 4))
    sets = {
        path.stem: pd.read_csv(path, sep=r"\s+", names=["first", "second", "similarity"], keep_default_na=False)
        for path in sorted((data.folder / "gold" / "similarity").glob("*.txt"))
    }

    def score(vectors: pd.DataFrame) -> dict[str, float]:
        figures = {}
        for name, pairs in sets.items():
            rows = np.array([vectors.index.get_indexer(pairs[side].str.lower()) for side in ("first", "second")])
            known = (rows >= 0).all(axis=0)
            ours = cosine.similarity(*vectors.to_numpy()[rows[:, known]])
            figures[name] = float(spearman(ours, pairs["similarity"].to_numpy()[known]))
        return {"spearman": float(np.mean(list(figures.values()))), **figures}

    return Task(corpus, score, truth=sets)


TASKS: dict[str, Callable[[Data, int], Task]] = {
    "sudden": planted,
    "gradual": partial(planted, gradual=True),
    "two-periods": partial(planted, periods=2),
    "null-un": null,
    "null-presidents": partial(null, text=Data.presidents, share=1),
    "null-5grams": partial(null, text=Data.five_grams, share=1),
    "ratings-un": ratings_un,
    "ratings-5grams": ratings_five_grams,
    "graphs-en": partial(usage_graphs, language="en", base=Data.english),
    "graphs-de": partial(usage_graphs, language="de", base=Data.novels),
    "graphs-ru": partial(usage_graphs, language="ru", base=Data.classics),
    **{f"graphs-{each}-alone": partial(usage_graphs, language=each, base=None) for each in ("en", "de", "ru")},
    "norwegian": norwegian,
    "analogies": analogies,
    "vectors": vector_quality,
}


def periods_of(corpus: Corpus) -> np.ndarray:
    """Each document's period."""
    return np.repeat(np.arange(len(corpus.periods)), np.diff(corpus.period_starts))


def in_random_order(corpus: Corpus, seed: int) -> Corpus:
    """The same documents in the same periods, as rows that were shuffled."""
    order = np.random.default_rng(seed).permutation(corpus.period_starts[-1])
    return corpus.regroup(order, periods_of(corpus)[order], corpus.timeline)


def _ratings_task(corpus: Corpus, base: Corpus | None, ratings: pd.Series, seed: int) -> Task:
    ratings = ratings[(corpus.counts_of(list(ratings.index)) >= RATED_USES).all(axis=0)]

    def score(result: Any) -> dict[str, float]:
        changes = result["change"] if isinstance(result, pd.DataFrame) else result
        agreement = evaluate.score_ratings(changes, ratings, seed=seed)
        return {"spearman": agreement.spearman, "pearson": agreement.pearson, "words": agreement.n_words}

    return Task(corpus, score, base, ratings)


def _cut(yearly: Corpus, spans: list[tuple[int, int]]) -> tuple[Corpus, np.ndarray]:
    """Return the corpus of some spans of years, and the documents that are left over."""
    years = np.repeat(yearly.periods, np.diff(yearly.period_starts))
    inside = np.array([(years >= first) & (years <= last) for first, last in spans])
    periods, documents = np.nonzero(inside)
    return yearly.regroup(documents, periods, Timeline.from_keys(spans)), np.flatnonzero(~inside.any(axis=0))


def _body_of(path: Path) -> str:
    return "".join(ElementTree.parse(path).find(".//{*}body").itertext())


def _pooled(corpus: Corpus, documents: np.ndarray) -> Corpus:
    return corpus.regroup(documents, np.zeros_like(documents), Timeline.from_keys(["all"]))


def _joined(first: Corpus, second: Corpus) -> Corpus:
    """Return the sentences of two corpora as one period."""
    words = list(dict.fromkeys([*first.words, *second.words]))
    starts = np.concatenate([first.sentence_starts, len(first.tokens) + second.sentence_starts[1:]])
    counts = [
        np.ones(len(part.sentence_starts) - 1, np.int64) if part.sentence_counts is None else part.sentence_counts
        for part in (first, second)
    ]
    return Corpus.from_arrays(
        words,
        np.concatenate([part.rows_in(words)[part.tokens] for part in (first, second)]),
        starts,
        np.array([0, len(starts) - 1]),
        np.array([0]),
        Timeline.from_keys(["all"]),
        sentence_counts=np.concatenate(counts),
        has_documents=False,
    )
