"""Made-up texts whose words have known senses, and a model of them built by hand."""

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.vectors import Changes, Trajectories

TOPICS = {
    "farm": "cat barn grain owl field straw trap cheese tail meadow",
    "office": "screen cable keyboard click printer laptop desk button pointer software",
    "sea": "ship sail harbour wave anchor sailor storm deck mast tide",
    "music": "song drum choir tune violin chord opera piano singer band",
    "law": "court judge trial jury appeal verdict lawyer witness statute clerk",
}
DECADES = (1950, 1960, 1970, 1980)
# Each word's uses in every topic and decade, in documents of five. "bank" keeps its shares, and "oat" has one sense.
USES = {
    "mouse": {"farm": (90, 90, 50, 20), "office": (0, 10, 50, 80)},
    "bank": {"sea": (30, 30, 30, 30), "law": (20, 20, 20, 20)},
    "bar": {"sea": (30, 20, 10, 10), "music": (10, 20, 20, 10), "law": (0, 10, 20, 30)},
    "oat": {"farm": (40, 40, 0, 40)},
    "": dict.fromkeys(TOPICS, (400,) * 4),
}


@pytest.fixture(scope="session")
def sense_texts():
    rng, rows = np.random.default_rng(0), []
    for word, topics in USES.items():
        for topic, counts in topics.items():
            for decade, count in zip(DECADES, counts, strict=True):
                for _ in range(count // 5):
                    halves = rng.choice(TOPICS[topic].split(), (5, 2, 4))
                    text = " ".join(f"The {' '.join(left)} {word} {' '.join(right)}." for left, right in halves)
                    rows.append((decade + rng.integers(10), text, topic, f"writer {rng.integers(200)}"))
    return pd.DataFrame(rows, columns=["year", "text", "topic", "writer"]).sample(frac=1, random_state=0)


@pytest.fixture(scope="session")
def sense_corpus(sense_texts):
    return tv.Corpus.from_table(sense_texts, period=10, keep=["topic", "writer"])


@pytest.fixture(scope="session")
def model_of():
    """Return a function that gives a corpus a model with one direction for each topic, where all change in 1970."""

    def build(corpus, columns=None, **parameters):
        words, rng = corpus.words, np.random.default_rng(0)
        axes = {word: axis for axis, text in enumerate(TOPICS.values()) for word in text.split()}
        base = np.eye(24)[[axes.get(word, 23) for word in words]] + rng.normal(0, 0.08, (len(words), 24))
        vectors = Trajectories(len(corpus.periods), base, [], [], [], np.zeros((0, 24)))
        changes = Changes(
            np.linspace(0.1, 1, len(words)), np.full(len(words), 2), np.full(len(words), 0.01), columns or {}
        )
        counts = corpus.counts_of(words)
        return tv.TemporalVectors(
            words, corpus.timeline, counts, corpus.period_tokens, vectors, None, changes, parameters
        )

    return build


@pytest.fixture(scope="session")
def sense_model(sense_corpus, model_of):
    return model_of(sense_corpus)


@pytest.fixture(scope="session")
def vocabularies():
    return {topic: set(words.split()) for topic, words in TOPICS.items()}
