"""A small made-up corpus whose changes are known, for tests and first trials."""

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.evaluate.planting import DELETED_SHARE, Planted, progress, truth_table
from timevec.support import checks
from timevec.time.periods import Timeline

TOPICS = ("sea", "farm", "law", "war", "music", "trade", "faith", "health", "school", "sport", "food", "road")
FUNCTION_WORDS = ("the", "of", "and", "to", "in", "a")
WORDS_PER_TOPIC = 25
SENTENCE_LENGTH = 10
SENTENCES_PER_DOCUMENT = 20


def synthetic_corpus(
    n_periods: int = 6,
    tokens_per_period: int = 40_000,
    *,
    n_sudden: int = 4,
    n_gradual: int = 2,
    n_frequency_only: int = 2,
    seed: int = 1,
) -> Planted:
    """Generate a corpus in which a few words move from one topic to another.

    Each sentence mixes function words with the words of one of twelve topics, named ``sea0`` to ``sea24``, ``farm0``
    and so on. ``sudden0``, ``sudden1``, ... change topic in a random period, ``gradual0``, ... drift from the second
    period to the last, and ``frequency0``, ... keep their topic but become five times as frequent.

    A word that moves also leaves the contexts of its old topic's words and enters those of the new one's. So these
    "unchanged" words do change a little, and with enough text a test finds that, far below the planted words in size.

    Parameters
    ----------
    n_periods : int
        The periods are labelled 2000, 2001, ...
    tokens_per_period : int
        Rounded down to whole documents of 200 tokens.
    n_sudden, n_gradual, n_frequency_only : int
        The number of words of each kind.
    seed : int

    Returns
    -------
    Planted
        The ``partner`` column of its truth names the topic that a word moves to.
    """
    n_periods = checks.whole_number("n_periods", n_periods, 2)
    document_length = SENTENCE_LENGTH * SENTENCES_PER_DOCUMENT
    n_documents = checks.whole_number("tokens_per_period", tokens_per_period, document_length) // document_length
    sizes = {
        "sudden": checks.whole_number("n_sudden", n_sudden, 0),
        "gradual": checks.whole_number("n_gradual", n_gradual, 0),
        "frequency": checks.whole_number("n_frequency_only", n_frequency_only, 0),
    }
    rng = np.random.default_rng(checks.whole_number("seed", seed, 0))
    kinds = {f"{kind}{i}": kind for kind, size in sizes.items() for i in range(size)}
    words = [*FUNCTION_WORDS, *(f"{topic}{i}" for topic in TOPICS for i in range(WORDS_PER_TOPIC)), *kinds]
    first = np.where([kind == "gradual" for kind in kinds.values()], 1, rng.integers(1, n_periods, len(kinds)))
    done, old_topic = progress(np.ones(n_periods), first, list(kinds.values())), np.arange(len(kinds)) % len(TOPICS)
    new_topic = (old_topic[: n_sudden + n_gradual] + len(TOPICS) // 2) % len(TOPICS)
    tokens = np.empty((n_periods, n_documents * SENTENCES_PER_DOCUMENT, SENTENCE_LENGTH), np.int32)
    for sentences, now in zip(tokens, done.T, strict=True):
        # Drawing a topic in proportion to its total weight keeps the other words' frequencies alike when one moves.
        totals = (weights := _topic_weights(old_topic, new_topic, now)).sum(axis=1)
        topics = rng.choice(len(TOPICS), len(sentences), p=totals / totals.sum())
        for topic, chances in enumerate(weights / totals[:, None]):
            sentences[topics == topic] = rng.choice(len(words), sentences[topics == topic].shape, p=chances)
    corpus = Corpus.from_arrays(
        words,
        tokens.ravel(),
        np.arange(0, tokens.size + 1, SENTENCE_LENGTH),
        np.arange(n_periods * n_documents + 1) * SENTENCES_PER_DOCUMENT,
        np.repeat(np.arange(n_periods), n_documents),
        Timeline.from_keys(range(2000, 2000 + n_periods)),
    )
    return Planted(corpus, truth_table(corpus, pd.Series(kinds), done, 1.0, [TOPICS[topic] for topic in new_topic]))


def _topic_weights(old_topic: np.ndarray, new_topic: np.ndarray, done: np.ndarray) -> np.ndarray:
    """Return each topic's weight for each word in one period: (topics, words)."""
    zipf = 1 / np.arange(2, WORDS_PER_TOPIC + 2)
    special = np.zeros((len(TOPICS), len(old_topic)))
    moving, thinned = np.split(np.arange(len(old_topic)), [len(new_topic)])
    special[old_topic[moving], moving] = 1 - done[moving]
    special[new_topic, moving] = done[moving]
    special[old_topic[thinned], thinned] = 1 - DELETED_SHARE * (1 - done[thinned])
    function_words = np.full((len(TOPICS), len(FUNCTION_WORDS)), 0.15)
    return np.hstack([function_words, np.kron(np.eye(len(TOPICS)), zipf), 0.1 * special])
