"""Made-up speeches of two parties. The Blues fade and the Reds rise, so party and time are easily confused.

"bank" belongs to the sea for Blues and to trade for Reds. "mouse" leaves the farm for the school in 1985, for both.
"drift" moves slowly from war to music. "anchor" stays at sea, but Reds use it four times as often.
"""

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import timevec as tv

TOPICS = ("sea", "trade", "farm", "school", "war", "music", "law", "food")


def speech(rng, year, party):
    homes = {
        "bank": "sea" if party == "Blue" else "trade",
        "mouse": "farm" if year < 1985 else "school",
        "drift": "war" if rng.uniform(1960, 2000) > year else "music",
        "anchor": "sea" if party == "Red" or rng.random() < 0.25 else None,
    }
    sentences = []
    for topic in rng.choice(TOPICS, 40):
        words = [f"{topic}{letter}" for letter in rng.choice(list("abcdefghijklmnopqrstuvwxy"), 8)] + ["the", "of"]
        words += [word for word, home in homes.items() if home == topic and rng.random() < 0.3]
        sentences.append(" ".join(rng.permutation(words)).capitalize() + ".")
    return " ".join(sentences)


@pytest.fixture(scope="session")
def speeches():
    rng = np.random.default_rng(0)
    rows = []
    for year in np.repeat(np.arange(1960, 2000), 10).tolist():
        party = "Red" if rng.uniform(1950, 2010) < year else "Blue"
        author = f"{party} {year // 10} {rng.integers(8)}"
        rows.append(
            (f"{year}-{rng.integers(1, 13):02}-15", party, author, rng.choice(["x", "y"]), speech(rng, year, party))
        )
    return pd.DataFrame(rows, columns=["date", "party", "author", "coin", "text"])


@pytest.fixture(scope="session")
def read():
    def read(table, period=10):
        return tv.Corpus.from_table(table, time="date", period=period, keep=list(table.columns.drop(["date", "text"])))

    return read


@pytest.fixture(scope="session")
def party_corpus(speeches, read):
    return read(speeches)


@pytest.fixture(scope="session")
def party_model(party_corpus):
    return tv.TimeWord2Vec(party_corpus, vector_size=32, workers=1, progress=False)


@pytest.fixture(autouse=True)
def figures_off_screen():
    mpl.use("agg")
    yield
    pyplot.close("all")


@pytest.fixture
def command(capsys, monkeypatch, tmp_path, party_model, speeches):
    """Run a command in a folder that holds m.model and texts.csv, and return what it printed."""
    from timevec.cli import main

    monkeypatch.chdir(tmp_path)
    party_model.save("m.model")
    speeches.to_csv("texts.csv", index=False)

    def command(line, status=0):
        found, printed = main(line.split()), capsys.readouterr()
        assert found == status, printed.err
        return printed

    return command
