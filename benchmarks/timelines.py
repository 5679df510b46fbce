"""Tasks on real timelines, and on what a model says where it has little to go on. quality.py runs them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from tasks import Data, Task, periods_of

from timevec import Corpus, Timeline, TimeWord2Vec, evaluate
from timevec.vectors import cosine

# Model-labelled changes of sense.
IN_NOVELS = "car train wire awfully awful want check fancy machine station ring lot realize start"
IN_ABSTRACTS = """
    attention prompt contrastive demonstrations instruction editing distillation heads hallucination bias adversarial
    alignment transformer agent safety foundation chain diffusion grounding reasoning
"""
THIN_USES, THICK_USES, THIN_PAIRS = 18, 400, 30


def real(data: Data, seed: int, *, text: Callable[[Data], Corpus], groups: str | None, known: str = "") -> Task:
    """A corpus on its own dates."""

    def score(model: TimeWord2Vec) -> dict[str, float]:
        rows, found = model.rows(known.split()), model.most_changed(None).query("q_value <= 0.05")
        latest = found[(found["when"] == model.periods[-1]) & (found["kind"] == "sense")]
        return {
            "finds": len(found),
            "known_move": model.word_vectors.moves[rows].sum(),
            "known_found": found.index.isin(known.split()).sum(),
            "latest_senses": len(latest),
            "new_words": len(model.new_words()),
        }

    return Task(text(data), score, options={"groups": groups})


def two_years_of_headlines(data: Data) -> Corpus:
    corpus = data.headlines()
    years = np.array([period.year for period in corpus.periods])[periods_of(corpus)]
    documents = np.flatnonzero(np.isin(years, [2017, 2020]))
    return corpus.regroup(documents, (years[documents] == 2020).astype(int), Timeline.from_keys([2017, 2020]))


def german_novels(data: Data) -> Corpus:
    options = {"table": "ELTeC-deu_metadata.tsv", "time": "reference-year", "keep": ["author-name"], "period": 10}
    return Corpus.from_folder(data.folder / "eltec-deu", **options)


def shuffled_novelists(data: Data, seed: int) -> Task:
    """The English novels with their authors shuffled in time."""

    def score(model: TimeWord2Vec) -> dict[str, float]:
        moves = model.word_vectors.moves[~np.isnan(model.changes.q_value)]
        return {"finds": np.count_nonzero(model.changes.q_value <= 0.05), "still": 1 - moves.mean()}

    corpus = evaluate.shuffle_periods(data.english_novels(), groups="author-name", seed=seed)
    return Task(corpus, score, options={"groups": "author-name"})


def intervals(data: Data, seed: int) -> Task:
    """Changes planted in all UN speeches. An eighth of those must give intervals that hold the sizes of the rest."""
    dealt = evaluate.shuffle_periods(data.un(), 10, groups="id", seed=seed)
    corpus, truth = evaluate.plant_changes(dealt, min_count=800, max_count=20_000, seed=seed)
    is_drawn = np.random.default_rng(seed).random(corpus.period_starts[-1]) < 1 / 8

    def score(model: TimeWord2Vec) -> dict[str, float]:
        larger = TimeWord2Vec(corpus.select(~is_drawn), seed=seed, progress=False).change_scores()
        table = model.most_changed(None).join(truth["kind"].rename("truth"), how="inner")
        holds = larger[table.index].between(table["change_low"], table["change_high"])
        return {"planted": holds[table["truth"] == "sudden"].mean(), "all": holds.mean()}

    return Task(corpus.select(is_drawn), score)


def thin_side(data: Data, seed: int) -> Task:
    """A few early uses of one word and many later ones of another, spelt as one new word."""
    corpus = evaluate.shuffle_periods(data.un(), 10, groups="id", share=1 / 3, seed=seed)
    random, tokens, words = np.random.default_rng(seed), np.array(corpus.tokens), list(corpus.words)
    common = np.flatnonzero((corpus.word_counts >= 1500) & (corpus.word_counts <= 10_000))
    pairs = random.choice(common, (THIN_PAIRS, 2), replace=False)
    date = corpus.sentence_starts[corpus.document_starts[corpus.period_starts[5]]]
    for early, late in pairs:
        tokens[random.choice(np.flatnonzero(tokens[:date] == early), THIN_USES, replace=False)] = len(words)
        tokens[date + random.choice(np.flatnonzero(tokens[date:] == late), THICK_USES, replace=False)] = len(words)
        words.append(f"{words[early]}_{words[late]}")

    def score(model: TimeWord2Vec) -> dict[str, float]:
        vectors = model.word_vectors.at(2)
        merged, early, late = (
            vectors[model.rows([words[token] for token in own])]
            for own in (range(len(corpus.words), len(words)), *pairs.T)
        )
        return {"early": np.mean(cosine.similarity(merged, early) > cosine.similarity(merged, late))}

    arrays = corpus.sentence_starts, corpus.document_starts, periods_of(corpus), corpus.timeline
    return Task(Corpus.from_arrays(words, tokens, *arrays), score)


_REAL = {
    "novels": partial(real, text=Data.english_novels, groups="author-name", known=IN_NOVELS),
    "abstracts-groups": partial(real, text=Data.abstracts, groups="last_author", known=IN_ABSTRACTS),
    "abstracts": partial(real, text=Data.abstracts, groups=None, known=IN_ABSTRACTS),
    "headlines-groups": partial(real, text=Data.headlines, groups="id"),
    "headlines": partial(real, text=Data.headlines, groups=None),
    "two-years-groups": partial(real, text=two_years_of_headlines, groups="id"),
    "two-years": partial(real, text=two_years_of_headlines, groups=None),
    "german-novels": partial(real, text=german_novels, groups="author-name"),
}
TASKS: dict[str, Callable[[Data, int], Task]] = {
    **_REAL,
    "null-novelists": shuffled_novelists,
    "intervals": intervals,
    "thin-side": thin_side,
}
TABLES = {
    **{
        f"Real timelines: {figure.replace('_', ' ')}": {task: (task, figure, ".1f") for task in _REAL}
        for figure in ("finds", "known_move", "known_found", "latest_senses", "new_words")
    },
    "Little to go on": {
        "novelists shuffled: finds": ("null-novelists", "finds", ".1f"),
        "novelists shuffled: still": ("null-novelists", "still", ".1%"),
        "interval holds: planted": ("intervals", "planted", ".1%"),
        "interval holds: all": ("intervals", "all", ".1%"),
        "thin side: early sense": ("thin-side", "early", ".0%"),
    },
}
