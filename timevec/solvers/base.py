"""The starting vectors that every solver builds on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from timevec.corpus import Corpus
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.training.rounds import FIXED_LANES
from timevec.training.static import untrained

_USES_TO_LEARN = 20  # a word goes on being learnt from later periods until it has been seen this often


def check_base(base: Any) -> None:
    """Refuse anything that `starting_vectors` cannot start from."""
    if not (base in ("all", "first") if isinstance(base, str) else isinstance(base, Corpus) or hasattr(base, "wv")):
        raise ValueError(f"base must be 'all', 'first', a Corpus or a trained gensim Word2Vec, got {base!r:.80}")


def starting_vectors(
    base: Any, corpus: Corpus, words: Sequence[str], settings: Settings, monitor: Monitor
) -> Embedding:
    """Return vectors for ``words``, trained on ``base``. A word that it lacks is learnt where it is first used.

    Parameters
    ----------
    base
        ``"all"`` or ``"first"`` for that part of ``corpus``, another `Corpus`, or a trained gensim ``Word2Vec``.
    corpus, words, settings, monitor
    """
    check_base(base)
    if isinstance(base, str) and base == "all":
        return train_static(corpus, words, settings, monitor=monitor)
    counts = corpus.counts_of(words)
    periods = np.flatnonzero(counts.any(axis=1)).tolist()
    if isinstance(base, str) and base == "first":
        first = periods.pop(0)
        embedding, uses = train_static(corpus, words, settings, periods=[first], monitor=monitor), counts[first]
    elif isinstance(base, Corpus):
        uses = base.counts_of(words).sum(axis=0)
        _require_shared_words(uses)
        embedding = train_static(base, words, settings, monitor=monitor)
    else:
        embedding, known = _copy_from_gensim(base, words, settings)
        _require_shared_words(known)
        uses = known * _USES_TO_LEARN

    # These short runs are repeated after a kill rather than saved, as each would need a file of its own.
    unsaved = replace(monitor, checkpoint=None, progress=False, losses={})
    with monitor.bar("new words", len(periods), "periods") as bar:
        for period in periods:
            is_new = (uses < _USES_TO_LEARN) & (counts[period] > 0)
            if is_new.any():
                embedding = train_static(
                    corpus, words, settings, periods=[period], start=embedding, only=is_new,
                    lanes=FIXED_LANES, monitor=unsaved, name="new words",
                )  # fmt: skip
            uses = uses + counts[period]
            bar.update()
    return embedding


def _require_shared_words(uses: np.ndarray) -> None:
    if not uses.any():
        raise ValueError("base has no word in common with the corpus; check that both are tokenised in the same way")


def _copy_from_gensim(model: Any, words: Sequence[str], settings: Settings) -> tuple[Embedding, np.ndarray]:
    """Return the model's vectors in the order of ``words``, and which of those words it has."""
    if model.wv.vector_size != settings.vector_size:
        raise ValueError(
            f"base has vectors of size {model.wv.vector_size} but vector_size is {settings.vector_size}; "
            f"pass vector_size={model.wv.vector_size}"
        )
    if not np.any(getattr(model, "syn1neg", 0)):
        raise ValueError("base has no context vectors; it must be a Word2Vec that was trained with negative > 0")
    rows = np.array([model.wv.key_to_index.get(word, -1) for word in words])
    known = rows >= 0
    embedding = untrained(len(words), settings)
    embedding.words[known] = model.wv.vectors[rows[known]]
    embedding.contexts[known] = model.syn1neg[rows[known]]
    return embedding, known
