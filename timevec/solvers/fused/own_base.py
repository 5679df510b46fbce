"""The default solver's base: skip-gram on the whole corpus, in few passes.

Plain skip-gram repeats its passes for the sake of rare words, which move little in each. Here their displacements
count several times over instead, and the kernel is steadied, so that the noise of negative sampling does not grow too.
"""

from collections.abc import Sequence

import numpy as np

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.training import Embedding, Monitor, Settings, train_static


def passes_for(corpus: Corpus) -> int:
    """The default number of epochs."""
    return _plain_passes(corpus) // 2


def train_own_base(corpus: Corpus, words: Sequence[str], settings: Settings, monitor: Monitor) -> Embedding:
    """Train in ``settings.epochs`` passes what plain skip-gram learns in as many as this corpus needs."""
    most = min(max(_plain_passes(corpus) / settings.epochs, 1), tuning.MOST_REPEATS)
    visits = settings.epochs * np.maximum(corpus.counts_of(words).sum(axis=0), 1)
    repeats = np.clip(tuning.VISITS_TO_ARRIVE / visits, 1, most).astype(np.float32)
    return train_static(corpus, words, settings, repeats=repeats, monitor=monitor)


def _plain_passes(corpus: Corpus) -> int:
    enough = min(tuning.TOKENS_TO_LEARN_FROM, tuning.USES_TO_LEARN_FROM * len(corpus.vocabulary()))
    return min(max(round(enough / corpus.period_tokens.sum()), Settings.epochs), tuning.MOST_PLAIN_PASSES)
