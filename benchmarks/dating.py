"""Date excerpts by speakers whom the model never saw, beside naive Bayes and tf-idf logistic regression.

python benchmarks/dating.py DATA [--cache FOLDER] [--corpora presidents novels un headlines] [--no-rivals]

Headlines are dated three at a time, and a day stands for a speaker. The error is that of the likeliest
period, and then that of the median one. Each rival is given its best setting for each figure, as judged on the very
excerpts that it is scored on. ``date`` has no settings.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

import timevec as tv

N_FOLDS = 4
EXCERPTS_PER_SPEAKER = {"presidents": 30, "novels": 25, "un": 7, "headlines": 2}
HEADLINES = 3  # in an excerpt


class Trial(NamedTuple):
    """Text to learn from, and excerpts by other speakers."""

    corpus: tv.Corpus
    excerpts: list[list[str]]
    years: np.ndarray


def read(name: str, data: Path) -> tv.Corpus:
    """Two to four million tokens of each corpus, with a column ``speaker``."""
    if name == "presidents":
        files = sorted((data / "presidential-speeches").glob("*.txt"))
        speeches = ((int(file.name[:4]), *file.read_text("utf-8").split("\n", 1)) for file in files)
        return tv.Corpus(((year, text, {"speaker": who}) for year, who, text in speeches), 10, keep_text=False)
    if name == "un":
        files = sorted((data / "un-general-debate").glob("*/*.txt"))[::8]
        speeches = ((int(file.stem[-4:]), file.name[:3], file.read_text("utf-8")) for file in files)
        return tv.Corpus(((year, text, {"speaker": who}) for year, who, text in speeches), 5, keep_text=False)
    if name == "headlines":
        table = pd.concat(map(pd.read_csv, sorted((data / "nyt-headlines").glob("*.csv"))))
        table = table[table["date"] >= "2017"].dropna(subset="headline").sort_values("date", kind="stable")
        rows = zip(table["date"], table["headline"], strict=True)
        return tv.Corpus(((int(day[:4]), text, {"speaker": day}) for day, text in rows), 1, keep_text=False)
    novels = tv.Corpus.from_folder(
        data / "eltec-deu", table="ELTeC-deu_metadata.tsv", time="reference-year", keep=["author-name"], unit="chapter"
    )
    chapters = novels.documents[novels.documents["period"] <= 1920][::3]  # one novel has the date of a reprint
    rows = zip(chapters.index, chapters["period"], chapters["author-name"], strict=True)
    return tv.Corpus(
        ((year, novels.document_text(at), {"speaker": who}) for at, year, who in rows), 10, keep_text=False
    )


def trials(corpus: tv.Corpus, per_speaker: int, length: int | None, seed: int = 1) -> Iterator[Trial]:
    """Hold out each quarter of the speakers in turn. With no ``length``, an excerpt is a few whole documents."""
    random, speakers = np.random.default_rng(seed), corpus.codes_of("speaker")
    folds = random.permutation(speakers.max() + 1) % N_FOLDS
    starts, years = corpus.sentence_starts[corpus.document_starts], corpus.documents["time"].to_numpy(int)
    for fold in range(N_FOLDS):
        theirs = [
            np.flatnonzero((speakers == who) & (np.diff(starts) >= (length or 0)))
            for who in np.flatnonzero(folds == fold)
        ]
        if length is None:
            drawn = np.concatenate([random.choice(own, (per_speaker, HEADLINES)) for own in theirs])
            documents, spans = drawn[:, 0], [np.r_[*map(slice, starts[own], starts[own + 1])] for own in drawn]
        else:
            documents = np.concatenate([random.choice(own, per_speaker) for own in theirs if len(own)])
            spans = random.integers(starts[documents], starts[documents + 1] - length + 1)[:, None] + np.arange(length)
        excerpts = [[corpus.words[token] for token in corpus.tokens[span]] for span in spans]
        yield Trial(corpus.select(folds[speakers] != fold), excerpts, years[documents])


def by_timevec(trial: Trial) -> Iterator[tuple[str, np.ndarray]]:
    """Dating reads no vector, so the vectors are kept small."""
    for groups in (None, "speaker"):
        model = tv.TimeWord2Vec(trial.corpus, groups=groups, vector_size=4, epochs=1, workers=1, progress=False)
        yield f"date, groups={groups}", np.array([model.date(excerpt) for excerpt in trial.excerpts])


def by_rivals(trial: Trial, length: int | None) -> Iterator[tuple[str, np.ndarray]]:
    """They learn from pieces as long as the excerpts."""
    corpus, size = trial.corpus, len(trial.corpus.vocabulary())
    starts, ids = corpus.sentence_starts[corpus.document_starts], {word: at for at, word in enumerate(corpus.words)}
    if length is None:
        cuts = np.concatenate([starts[first:end:HEADLINES] for first, end in pairwise(corpus.period_starts)])
    else:
        cuts = np.concatenate([np.arange(start, end, length) for start, end in pairwise(starts)])
    periods = starts[corpus.period_starts].searchsorted(cuts, side="right") - 1
    asked = np.array([ids.get(word, size) for excerpt in trial.excerpts for word in excerpt])
    firsts = np.cumsum([0, *map(len, trial.excerpts[:-1])])
    known, asked = _bags(corpus.tokens, cuts, size), _bags(asked, firsts, size)
    for name, change in {"counts": lambda bags: bags, "presence": lambda bags: bags.sign()}.items():
        for alpha in (0.01, 0.03, 0.1, 0.3, 1, 3):
            bayes = MultinomialNB(alpha=alpha).fit(change(known), periods)
            yield f"naive Bayes: {name}, alpha={alpha}", bayes.predict_proba(change(asked))
    weigh = TfidfTransformer(sublinear_tf=True).fit(known)
    logistic = LogisticRegression(max_iter=300, warm_start=True, class_weight="balanced")
    for strength in (1, 10, 100):
        logistic.set_params(C=strength).fit(weigh.transform(known), periods)
        yield f"logistic regression: C={strength}", logistic.predict_proba(weigh.transform(asked))


def _bags(tokens: np.ndarray, cuts: np.ndarray, size: int) -> csr_array:
    rows, kept = cuts.searchsorted(np.arange(len(tokens)), side="right") - 1, tokens < size
    places = rows[kept].astype(np.int32), tokens[kept].astype(np.int32)
    return csr_array((np.ones(kept.sum(), np.float32), places), (len(cuts), size))


def score(trial: Trial, chances: np.ndarray) -> pd.DataFrame:
    """An excerpt whose period no other speaker has is counted for the nearest one."""
    firsts = np.array(trial.corpus.periods)
    middles = firsts + (trial.corpus.rules.period - 1) / 2
    truth = chances[np.arange(len(chances)), np.abs(middles - trial.years[:, None]).argmin(axis=1)]
    ordered = -np.sort(-chances, axis=1)
    sizes = 1 + (ordered.cumsum(axis=1) < 0.9).sum(axis=1)
    return pd.DataFrame(
        {
            "error": np.abs(middles[chances.argmax(axis=1)] - trial.years),
            "error of median": np.abs(middles[(chances.cumsum(axis=1) >= 0.5).argmax(axis=1)] - trial.years),
            "in 90% set": truth >= ordered[np.arange(len(sizes)), sizes - 1],
            "periods in set": sizes,
            "log loss": -np.log(np.maximum(truth, 1e-12)),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="where to keep the tokenised corpora")
    parser.add_argument("--corpora", nargs="+", choices=EXCERPTS_PER_SPEAKER, default=list(EXCERPTS_PER_SPEAKER))
    parser.add_argument("--length", type=int, default=300, help="the words of an excerpt")
    parser.add_argument("--no-rivals", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.corpora:
        saved = arguments.cache and arguments.cache / f"dating-{name}.corpus"
        corpus = tv.Corpus.load(saved) if saved and saved.exists() else read(name, arguments.data)
        if saved and not saved.exists():
            corpus.save(saved)
        started, scores = time.process_time(), []
        length = None if name == "headlines" else arguments.length
        for trial in trials(corpus, EXCERPTS_PER_SPEAKER[name], length):
            answers = [*by_timevec(trial), *([] if arguments.no_rivals else by_rivals(trial, length))]
            scores += [score(trial, chances).assign(method=method) for method, chances in answers]
        table = pd.concat(scores).groupby("method").mean()
        methods = table.groupby(table.index.str.split(":").str[0])
        table = table.loc[methods["log loss"].idxmin()].set_axis(list(methods.groups))
        table.update(methods[["error", "error of median"]].min())
        print(f"\n{name} ({time.process_time() - started:.0f} s)\n{table.round(3).to_string()}")


if __name__ == "__main__":
    main()
