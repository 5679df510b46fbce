"""The default solver's base: skip-gram on the whole corpus, in few passes.

Plain skip-gram repeats its passes for the sake of rare words, which move little in each, while common ones arrived long
before. Here a rare word's displacement counts several times over, and a common one's for less.
"""

from collections.abc import Sequence

import numpy as np

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.training import Embedding, Monitor, Settings, train_static


def passes_for(corpus: Corpus) -> int:
    """The default number of epochs."""
    return round(tuning.PASSES_MADE * _plain_passes(corpus))


def train_own_base(corpus: Corpus, words: Sequence[str], settings: Settings, monitor: Monitor) -> Embedding:
    """Train in ``settings.epochs`` passes what plain skip-gram learns in as many as this corpus needs."""
    rarity = tuning.ORDINARY_USES / np.maximum(corpus.counts_of(words).sum(axis=0), 1)
    learning = np.clip(rarity**tuning.RARITY_POWER, *tuning.LEARNING_RANGE)
    repeats = np.minimum(learning * max(_plain_passes(corpus) / settings.epochs, 1), tuning.MOST_REPEATS)
    return train_static(corpus, words, settings, repeats=repeats.astype(np.float32), monitor=monitor)


def _plain_passes(corpus: Corpus) -> int:
    enough = min(tuning.TOKENS_TO_LEARN_FROM, tuning.USES_TO_LEARN_FROM * len(corpus.vocabulary()))
    return min(max(round(enough / corpus.period_tokens.sum()), Settings.epochs), tuning.MOST_PLAIN_PASSES)
