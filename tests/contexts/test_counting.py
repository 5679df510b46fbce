"""Counting by label, and the profiles made of the counts, against plain NumPy."""

import numpy as np
import pytest

from timevec import Corpus
from timevec.contexts import counting, find_design
from timevec.contexts.linking import style_profiles
from timevec.support.tasks import Runner
from timevec.vectors import cosine


@pytest.fixture(scope="module")
def corpus():
    rng = np.random.default_rng(0)
    authors = rng.dirichlet(np.ones(50), 30)
    words = [f"w{number}" for number in range(50)]
    return Corpus((2000 + at // 100, rng.choice(words, (2, 40), p=authors[at // 10]).tolist()) for at in range(300))


def counted(corpus, labels, columns, shape):
    counts = np.zeros((shape[0] + 1, shape[1] + 1))
    np.add.at(
        counts, (np.repeat(labels, np.diff(corpus.sentence_starts[corpus.document_starts])), columns[corpus.tokens]), 1
    )
    return counts[:-1, :-1]


@pytest.mark.parametrize("task_tokens", [50, 1000, 2**24])
def test_counts_do_not_depend_on_the_tasks(corpus, monkeypatch, task_tokens):
    monkeypatch.setattr(counting, "_TASK_TOKENS", task_tokens)
    rng = np.random.default_rng(1)
    labels, columns = rng.integers(-1, 7, 300, np.int32), rng.integers(-1, 20, 50, np.int32)
    found = counting.count_words(
        corpus, corpus.sentence_starts[corpus.document_starts], labels, columns, (8, 20), Runner(2)
    )
    np.testing.assert_array_equal(found, counted(corpus, labels, columns, (8, 20)))
    labels = np.maximum(labels, 0)
    spread = counting.count_labels(corpus, corpus.sentence_starts[corpus.document_starts], labels, Runner(2))
    np.testing.assert_array_equal(spread, np.count_nonzero(counted(corpus, labels, np.arange(50), (8, 50)), axis=0))


def test_profiles_match_numpy(corpus):
    parts = np.arange(300, dtype=np.int32)
    counts = counted(corpus, parts, np.arange(50), (300, 50))
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    departures = cosine.unit(np.sqrt(counts + 0.5) - np.sqrt(expected + 0.5))
    found = style_profiles(corpus, corpus.sentence_starts[corpus.document_starts], parts, 300, Runner(2))[:, :50]
    np.testing.assert_allclose(found, cosine.unit(departures - departures.mean(axis=0)), atol=1e-5)


def test_witnesses_do_not_depend_on_the_workers(corpus):
    one, three = (find_design(corpus, runner=Runner(workers)) for workers in (1, 3))
    assert one.n_witnesses < 300
    np.testing.assert_array_equal(one.links, three.links)
