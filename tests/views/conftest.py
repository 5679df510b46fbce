"""Made-up texts in which "mouse" moves from the farm to the office in 1980, and a model of them built by hand."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.cli import main
from timevec.vectors import Changes, Trajectories
from timevec.vectors.changes import KINDS

mpl.use("agg")

TOPICS = {
    "farm": "cat barn grain owl field straw trap cheese tail meadow",
    "office": "screen cable keyboard click printer laptop desk button pointer software",
    "sea": "ship sail harbour wave anchor sailor storm deck mast tide",
}
MARKUP = "</script><img src=x onerror=\"document.title='changed'\"> $\\frac{ $title"


@pytest.fixture(scope="session")
def texts():
    rng = np.random.default_rng(0)
    rows = []
    for year in [*range(1950, 2000), *sorted(2 * [*range(2020, 2025)])]:
        for topic, vocabulary in list(TOPICS.items()) * 3:
            words = vocabulary.split()
            words += ["mouse"] * (topic == ("farm" if year < 1980 else "office"))
            words += ["web"] * (topic == ("farm" if rng.integers(1950, 2000) > year else "sea"))
            words += ["modem"] * (topic == "office" and year >= 1990)
            sentences = [f"The {' '.join(rng.choice(words, 8))}." for _ in range(8)]
            rows.append((f"{topic}-{len(rows)}", f"{year}-03-04", " ".join(sentences)))
    return pd.DataFrame(rows, columns=["name", "date", "text"])


@pytest.fixture(scope="session")
def farm_corpus(texts):
    return tv.Corpus.from_table(texts, time="date", id="name", period=10)


@pytest.fixture(scope="session")
def farm_model(farm_corpus):
    words = farm_corpus.words
    farm, office, sea, other = np.eye(12)[:4]
    topics = {
        word: axis for axis, text in zip((farm, office, sea), TOPICS.values(), strict=True) for word in text.split()
    }
    topics |= {"mouse": farm, "web": farm, "modem": office}
    base = np.array([topics.get(word, other) for word in words])
    base += np.random.default_rng(0).normal(0, 0.1, base.shape)
    movers = [words.index("mouse"), words.index("web")]
    vectors = Trajectories(6, base, movers, [3, 1], [3, 4], [office - farm, 0.7 * (sea - farm)])
    changes = Changes(np.linspace(0.02, 0.01, len(words)), np.full(len(words), 5), np.ones(len(words)))
    changes.score[movers], changes.when[movers], changes.q_value[movers] = [0.9, 0.5], [3, 2], [1e-9, 0.01]
    counts = farm_corpus.counts_of(words)
    return tv.TemporalVectors(
        words, farm_corpus.timeline, counts, farm_corpus.period_tokens, vectors, None, changes, sparse_paths=True
    )


@pytest.fixture(scope="session")
def topics():
    return {topic: set(words.split()) for topic, words in TOPICS.items()}


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def altered(farm_model):
    """Return a function that copies the model with some words renamed, or other parts replaced."""

    def alter(names=(), **parts):
        kept = ("timeline", "counts", "period_tokens", "word_vectors", "changes", "sparse_paths")
        words = [dict(names).get(word, word) for word in farm_model.words]
        return tv.TemporalVectors(words, **{name: getattr(farm_model, name) for name in kept} | parts)

    return alter


@pytest.fixture(scope="session")
def judged_model(altered, farm_model):
    """The farm's model with all five verdicts: "mouse" and "the" changed, "sail" slightly and "web" possibly; "ship"
    is steady, and the rest are unclear."""
    rows, n_words = farm_model.rows(["mouse", "web", "sail", "the", "ship"]), len(farm_model.words)

    def column(values, rest):
        found = np.full(n_words, rest, object if rest is None else type(rest))
        found[rows[: len(values)]] = values
        return found

    columns = {
        "when_low": column([3, 1, 5, 2], -1),
        "when_high": column([3, 4, 5, 2], -1),
        "kind": pd.Categorical(column(["sense", "sense", "name", "style"], None), KINDS),
        "evidence": column([None, None, "with a capital: 0% before, 61% after", "a common word"], None),
        "p_value": column([1e-12, 0.01, 1e-4, 1e-4], 0.5),
        "change_low": column([0.8, 0.3, 0.05, 0.5], 0.0),
        "change_high": column([1, 0.7, 0.2, 0.7, 0.05], 0.45),
    }
    sizes, q_value = column([0.9, 0.5, 0.1, 0.6], 0.02), column([1e-9, 0.2, 0.01, 0.01], 0.9)
    return altered(changes=Changes(sizes, column([3, 2, 5, 2], -1), q_value, columns))


@pytest.fixture
def run(capsys, monkeypatch, tmp_path, farm_model, texts):
    """Run a command in a folder that holds farm.model and texts.csv, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    farm_model.save("farm.model")
    texts.to_csv("texts.csv", index=False)

    def run(command, status=0):
        try:
            found = main(command.split())
        except SystemExit as stop:
            found = stop.code
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run
