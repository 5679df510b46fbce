"""What is asked of each released file. Run at a release, this saves the files and their answers into a folder:

python tests/released/saved_answers.py tests/released/format-2
"""

import gzip
import json
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import timevec as tv

YEARS = (1900, 1910, 1920, 1930)
TOPICS = [
    "ship sail harbour tide anchor mast wave crew",
    "field plough barley mill ox hedge barn crème",
    "court judge oath trial clerk jury statute plea",
]
WORDS = ["deck", "ship", "judge"]


def _plain(value):
    """A table or an array as JSON values, with None for what is missing."""
    if hasattr(value, "columns"):
        columns = {str(name): _plain(value[name]) for name in value.columns}
        return {"index": [str(label) for label in value.index], "columns": columns}
    if hasattr(value, "to_numpy"):
        return value.astype(object).where(value.notna(), None).tolist()
    return np.asarray(value).tolist()


def model_answers(model, succession=True):
    return {
        "words": model.words,
        "periods": model.periods,
        "parameters": model.parameters,
        "most_changed": _plain(model.most_changed(None)),
        "most_changed_in_span": _plain(model.most_changed(5, start=1900, end=1930)),
        "least_changed": _plain(model.least_changed(3)),
        "change_scores": _plain(model.change_scores()),
        "change_points": _plain(model.change_points("deck")),
        "change_timeline": _plain(model.change_timeline()),
        "similarity": _plain(model.similarity_over_time("deck", WORDS[1:])),
        "self_similarity": _plain(model.self_similarity(WORDS)),
        "frequency": _plain(model.frequency_over_time(WORDS)),
        "neighbors": _plain(model.neighbors_over_time("deck", 3)),
        "neighbor_changes": _plain(model.neighbor_changes("deck", topn=3)),
        "analogy": _plain(model.temporal_analogy("deck", 1900, 1930, 3, succession=succession)),
        "vectors": [_plain(model.at(year)[WORDS]) for year in YEARS],
        "spans": [_plain(model.most_changed(None, *span)) for span in combinations(YEARS, 2)],
        "new_words": _plain(model.new_words()),
        "date": _plain(model.date(["deck", "of", "the", "court", "verdict"])),
    }


def trained_model_answers(model):
    return {
        "losses": model.losses,
        "fitted_penalty": _plain(model.fitted_penalty),
        "settings": [model.solver, model.vector_size, model.window, model.epochs, model.comment, model.corpus_count],
        "context_base": _plain(model.context_base[:3]),
        "context_deltas": _plain(model.context_deltas[:, :3]),
        "syn1neg": _plain(model.syn1neg[:3]),
    }


def corpus_answers(corpus):
    documents = range(len(corpus.document_starts) - 1)
    return {
        "words": corpus.words,
        "periods": corpus.periods,
        "summary": _plain(corpus.summary()),
        "skipped": corpus.skipped,
        "counts": _plain(corpus.counts_of(corpus.words)),
        "sentence_counts": _plain(corpus.sentence_counts),
        "sentences": [" ".join(sentence) for sentence in corpus.sentences(1910)][:40],
        "ids": [corpus.document_id(document) for document in documents],
        "times": [corpus.document_time(document) for document in documents],
        "texts": [corpus.document_text(0), corpus.sentence_text(-1)],
        "columns": {name: _plain(corpus.documents[name]) for name in corpus.columns},
    }


def _sentence(random, year, length):
    """Words of one topic. "deck" leaves the ships for the courts in 1920, and "verdict" arrives in 1930."""
    topic = int(random.integers(len(TOPICS)))
    words = TOPICS[topic].split() + ["the", "of"] + ["deck"] * (topic == (0 if year < 1920 else 2))
    return " ".join(random.choice(words + ["verdict"] * (topic == 2 and year >= 1930), length))


def save(folder):
    random = np.random.default_rng(1)
    documents = [
        (
            f"{year + day % 10}-03-{day + 1:02}",
            " ".join(f"{_sentence(random, year, 8).capitalize()}." for _ in range(14)),
        )
        for year in YEARS
        for day in range(16)
    ]
    table = pd.DataFrame(documents, columns=["date", "text"])
    table = table.assign(id="log " + table.index.astype(str), author=table.index // 2, genre=["log", "letter"] * 32)
    text = tv.Corpus.from_table(table, period=10, id="id", keep=["author", "genre"])
    is_early = text.documents["period"] < 1920
    with tempfile.TemporaryDirectory() as scratch:
        lines = [f"{_sentence(random, year, 5)}\t{year}\t{count}\t1\n" for year in YEARS for count in range(1, 40)]
        Path(scratch, "5grams.gz").write_bytes(gzip.compress("".join(lines).encode()))
        ngrams = tv.Corpus.from_ngrams(scratch, period=10)
    options = {"vector_size": 8, "workers": 1, "progress": False}
    made = {
        "text.corpus": text,
        "ngrams.corpus": ngrams,
        "default.model": tv.TimeWord2Vec(text, comment="Ships and courts", sample=0, **options),
        "grouped.model": tv.TimeWord2Vec(text, groups="author", control="genre", sample=0, **options),
        "updated.model": tv.TimeWord2Vec(text.select(is_early), sample=0, **options).update(text.select(~is_early)),
        "thesis.model": tv.TimeWord2Vec.thesis("SREG", text, smoothing=lambda t, u: 1 / (1 + t - u), **options),
        "baseline.model": tv.baselines.compass(text, **options),
    }
    answers = {}
    for name, thing in made.items():
        thing.save(folder / name)
        if name.endswith("corpus"):
            answers[name] = corpus_answers(tv.Corpus.load(folder / name))
        else:
            answers[name] = model_answers(tv.load(folder / name))
    for name in ("default.model", "updated.model", "thesis.model"):
        answers[f"{name}, as trained"] = trained_model_answers(tv.TimeWord2Vec.load(folder / name))
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in answers.items()]
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    save(Path(sys.argv[1]))
