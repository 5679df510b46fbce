"""The default solver's base: skip-gram on all periods together, in few passes.

Plain skip-gram repeats its passes for the sake of rare words, which move little in each. Here their displacements
count several times over instead, and the kernel is steadied, so that the noise of negative sampling does not grow too.
"""

from collections.abc import Sequence

import numpy as np

from timevec.corpus import Corpus
from timevec.solvers.excerpts import excerpts
from timevec.support.tasks import Runner
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.training.blocks import Floats

_TOKENS_TO_LEARN_FROM = 40_000_000  # in plain passes; after fewer the vectors are still blurred
_USES_TO_LEARN_FROM = 5000  # for the average word; a small vocabulary needs less text
_MOST_PLAIN_PASSES = 20
_ORDINARY_USES = 300  # a word with this many needs the usual five plain passes, a rarer one more, a commoner one fewer
_RARITY_POWER = 0.3  # with one step size for all words, UN word similarity and analogies are 0.02 lower
_NEED_RANGE = 0.3, 1.6  # times those five
_MOST_REPEATS = 4.0  # plain passes that one can stand for; one pass for five costs 0.04 of word similarity


def passes_for(corpus: Corpus) -> int:
    """The default number of epochs."""
    return max(round(_plain_passes(corpus)), Settings.epochs) // 2


def repeats_for(plain_passes: np.ndarray, settings: Settings) -> Floats:
    """How many times each word's steps must count for ``settings.epochs`` to stand for its ``plain_passes``."""
    # A raised alpha makes the steps larger already, and both together overshoot.
    most = np.clip(_MOST_REPEATS * (Settings.alpha / settings.alpha), 1, _MOST_REPEATS)
    return np.minimum(plain_passes / settings.epochs, most).astype(np.float32)


def train_own_base(
    corpus: Corpus, words: Sequence[str], settings: Settings, monitor: Monitor, runner: Runner | None = None
) -> Embedding:
    """Train in ``settings.epochs`` passes what plain skip-gram learns in as many as each word needs."""
    corpus = excerpts(corpus, words, settings, runner or Runner())
    rarity = _ORDINARY_USES / np.maximum(corpus.sparse_counts_of(words).sum(axis=0), 1)
    needed = max(settings.epochs, Settings.epochs) * np.clip(rarity**_RARITY_POWER, *_NEED_RANGE)
    repeats = repeats_for(np.maximum(needed, _plain_passes(corpus)), settings)
    return train_static(corpus, words, settings, repeats=repeats, monitor=monitor)


def _plain_passes(corpus: Corpus) -> float:
    """How many passes of plain skip-gram even the common words need."""
    enough = min(_TOKENS_TO_LEARN_FROM, _USES_TO_LEARN_FROM * len(corpus.vocabulary()))
    return min(enough / int(corpus.period_tokens.sum()), _MOST_PLAIN_PASSES)
