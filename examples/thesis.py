"""Reproduce chapter 5 of Alburg (2015): six models from one base, figures 5.1-5.12, and the table of section 5.3.1.

python examples/thesis.py "5grams/*.gz" --google-books --ratings ratings.tsv
python examples/thesis.py speeches/ --ratings ratings.tsv
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import timevec as tv

# In the order of the thesis's figures, with the Pearson correlations that it reports.
REPORTED = {"STM": 0.6035, "10YS": 0.5914, "BASE": 0.5436, "FS": 0.5283, "REG": 0.3931, "SREG": 0.4813}
THESIS_WORDS = ["gay", "bright", "cheerful", "lesbian", "bisexual"]
BASE_SHARE = 1 / 3  # of the text; the thesis spends 51 of its 159 years on the base
RATED_YEARS = 40  # the raters were asked about change "in the last 40 years"
FEWEST_RATED_USES = 10
N_STABLE_WORDS = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="a folder of dated texts, a table, a saved corpus, or n-gram files")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--google-books", action="store_true", help="Google's 5-gram shards, in the thesis's set-up")
    kind.add_argument("--ngrams", action="store_true", help="other n-gram files, all of which are used")
    parser.add_argument("--period", type=int, default=1, help="years in a period (default: 1)")
    parser.add_argument("--per-year", type=int, default=20_000_000, help="5-grams to draw, with --google-books")
    parser.add_argument("--ratings", type=Path, help="Gulordava and Baroni's ratings; without them there is no r")
    parser.add_argument("--words", nargs="+", help="the word to follow, then those to compare it with")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-o", "--output", type=Path, default="output/thesis", help="default: %(default)s")
    return parser.parse_args()


def prepare(arguments: argparse.Namespace) -> tuple[tv.Corpus, dict]:
    """Return the corpus, and the parameters that all six models share, their trained base among them."""
    shared = {"epochs": arguments.epochs, "seed": arguments.seed}
    if arguments.google_books:
        early, corpus = (
            tv.Corpus.from_ngrams(arguments.input, per_period=arguments.per_year, years=years, seed=arguments.seed)
            for years in [(1850, 1900), (1900, 2008)]
        )
        shared |= {"window": 4, "min_period_count": 19}  # "more than 18 times in some year"
    elif arguments.ngrams:
        corpus = tv.Corpus.from_ngrams(arguments.input, arguments.period)
        shared |= {"window": 4}
    elif Path(arguments.input).is_dir():
        corpus = tv.Corpus.from_folder(arguments.input, arguments.period, keep_text=False)
    elif Path(arguments.input).suffix == ".corpus":
        corpus = tv.Corpus.load(arguments.input)
    else:
        corpus = tv.Corpus.from_table(arguments.input, period=arguments.period, keep_text=False)
    base = tv.TimeWord2Vec.thesis("STM", early, **shared) if arguments.google_books else earliest_part(corpus)
    return corpus, shared | {"base": tv.TimeWord2Vec.pretrain(corpus, base, **shared)}


def earliest_part(corpus: tv.Corpus) -> tv.Corpus:
    """The first periods' text, in place of the thesis's 1850-1900.

    One period is too little to learn from, and all of them would put later meanings into the first.
    """
    n_periods = 1 + np.searchsorted(np.cumsum(corpus.period_tokens), BASE_SHARE * corpus.period_tokens.sum())
    documents = corpus.document_starts[: corpus.period_starts[n_periods] + 1]
    sentences = corpus.sentence_starts[: documents[-1] + 1]
    counts = None if corpus.sentence_counts is None else corpus.sentence_counts[: documents[-1]]
    periods, tokens = np.zeros(len(documents) - 1, int), corpus.tokens[: sentences[-1]]
    return tv.Corpus.from_arrays(
        corpus.words, tokens, sentences, documents, periods, corpus.timeline, counts, corpus.has_documents
    )


def choose_words(corpus: tv.Corpus, shared: dict) -> list[str]:
    """As the thesis chose "gay": a much changed word that is used throughout, and two old and two new neighbours.

    The default solver chooses, so that none of the six is shown on its own noise.
    """
    model = tv.TimeWord2Vec(corpus, **shared | {"base": "all"})
    throughout = np.array(model.words)[model.attested().mean(axis=0) >= 0.8]
    word = model.most_changed(1, words=throughout).index[0]
    changes = model.neighbor_changes(word, topn=50)
    gains = changes["after"] - changes["before"]
    gains = gains.iloc[np.argsort(~gains.index.isin(throughout), kind="stable")]
    return [word, *gains.index[gains < 0][:2], *gains.index[gains > 0][:2]]


def agreement_with_raters(model: tv.TimeWord2Vec, ratings: pd.Series) -> dict[str, float]:
    """Correlate the ratings with the distance between each word's vectors in the 1960s and in the 1990s."""
    years = model.timeline.years
    start, end = (int(np.abs(years - year).argmin()) for year in (2000 - RATED_YEARS, 2000))
    middle = (start + end + 1) // 2
    uses = np.minimum(model.counts[start:middle].sum(axis=0), model.counts[middle : end + 1].sum(axis=0))
    scores = model.change_scores(model.periods[start], model.periods[end], min_count=0)
    agreement = tv.evaluate.score_ratings(scores[uses >= FEWEST_RATED_USES], ratings)
    low, high = agreement.pearson_interval
    return {"r": agreement.pearson, "r_low": low, "r_high": high, "rated": agreement.n_words}


def draw(model: tv.TimeWord2Vec, name: str, words: list[str], stable: list[str], axes: list[plt.Axes]) -> None:
    """Draw the model's two figures. Like the thesis's, they show every period, however few uses it has."""
    number = list(REPORTED).index(name) + 1
    tv.plot.similarity(model, words[0], words[1:], axes[0], min_count=0)
    tv.plot.self_similarity(model, stable, model.periods[0], axes[1], min_count=0)
    for ax, figure_number in zip(axes, (number, number + len(REPORTED)), strict=True):
        ax.title.set_text(f"5.{figure_number}  {name}: {ax.get_title()}")


def main() -> None:
    arguments = parse_arguments()
    ratings = tv.evaluate.read_ratings(arguments.ratings) if arguments.ratings else None
    arguments.output.mkdir(parents=True, exist_ok=True)
    corpus, shared = prepare(arguments)
    words = arguments.words or (THESIS_WORDS if arguments.google_books else choose_words(corpus, shared))
    sheets = [plt.subplots(3, 2, figsize=(12, 8), sharey=True, layout="constrained") for _ in range(2)]
    rows = {}
    for number, name in enumerate(REPORTED):
        model = tv.TimeWord2Vec.thesis(name, corpus, **shared)
        stable = model.words[:N_STABLE_WORDS]
        draw(model, name, words, stable, [axes.flat[number] for _, axes in sheets])
        attested, changes = model.attested(), model.word_vectors
        rows[name] = {
            "r_thesis": REPORTED[name],
            **({} if ratings is None else agreement_with_raters(model, ratings)),
            "lambda": model.fitted_penalty[-1],
            "zero_changes": 1 - attested[changes.first, changes.word].sum() / attested[1:].sum(),
            "stable_similarity": model.self_similarity(stable, min_count=0).mean(axis=None),
            "followed_change": model.change_scores(min_count=0)[words[0]],
        }
        del model  # at the thesis's size, two models do not fit in memory

    for (figure, axes), file_name in zip(sheets, ["figures-5.1-5.6.png", "figures-5.7-5.12.png"], strict=True):
        axes[0, 0].autoscale(axis="y")  # the six share it, and each plot has set it for its own curves
        figure.savefig(arguments.output / file_name, dpi=110)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
    table.to_csv(arguments.output / "table.csv")
    print(f"Followed {words[0]!r} against {', '.join(words[1:])}; stable words: {', '.join(stable)}")
    print(table.round(3).to_string())
    print(f"Wrote the figures and the table to {arguments.output}")


if __name__ == "__main__":
    main()
