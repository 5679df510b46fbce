"""The starting vectors that every solver builds on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from timevec.corpus import Corpus
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.training.rounds import FIXED_LANES
from timevec.training.static import untrained
from timevec.vectors import Model, TemporalVectors, result_of

_USES_TO_LEARN = 20  # a word goes on being learnt from later periods until it has been seen this often


def check_base(base: Any) -> None:
    """Refuse anything that `starting_vectors` cannot start from."""
    if isinstance(base, Model):
        if not hasattr(base, "context_vectors"):
            raise ValueError("base is a model that is not trained yet; train it first")
        if base.context_vectors is None:
            raise ValueError(
                f"base has no context vectors, as its method ({base.parameters['method']}) keeps none, and training "
                "cannot go on without them; give a TimeWord2Vec, a 'sequential' or 'compass' baseline, or a Corpus"
            )
    elif hasattr(base, "wv") or hasattr(base, "key_to_index"):
        if not np.any(getattr(base, "syn1neg", 0)):
            raise ValueError("base has no context vectors; it must be a Word2Vec that was trained with negative > 0")
    elif not (base in ("all", "first") if isinstance(base, str) else isinstance(base, Corpus)):
        raise ValueError(
            "base must be 'all', 'first', a Corpus, a trained gensim Word2Vec, or a model such as timevec.load "
            f"returns, got {base!r:.80}"
        )


def base_kind(base: Any) -> str:
    """Name a base for a model's file: "all", "first", "Corpus", "TemporalVectors" or "Word2Vec"."""
    if isinstance(base, str):
        return base
    return next((cls.__name__ for cls in (Corpus, TemporalVectors) if isinstance(base, cls)), "Word2Vec")


def trained_vectors(base: Any) -> tuple[list[str], Embedding]:
    """Return the words and vectors of a ``Word2Vec``, or of a model's last period, that `check_base` accepts."""
    if isinstance(base, Model) and (result := result_of(base)).context_vectors is not None:
        return result.words, Embedding(result.word_vectors.at(-1), result.context_vectors.at(-1))
    return base.wv.index_to_key, Embedding(base.wv.vectors, base.syn1neg)


def starting_vectors(
    base: Any, corpus: Corpus, words: Sequence[str], settings: Settings, monitor: Monitor
) -> Embedding:
    """Return vectors for ``words``, trained on ``base``. A word that it lacks is learnt where it is first used.

    That is "all" or "first" for that part of ``corpus``, another `Corpus`, a gensim ``Word2Vec``, or a model.
    """
    check_base(base)
    if base_kind(base) == "all":
        return train_static(corpus, words, settings, monitor=monitor)
    counts = corpus.counts_of(words)
    periods = np.flatnonzero(counts.any(axis=1)).tolist()
    if base_kind(base) == "first":
        first = periods.pop(0)
        embedding, uses = train_static(corpus, words, settings, periods=[first], monitor=monitor), counts[first]
    elif isinstance(base, Corpus):
        uses = _shared(base.sparse_counts_of(words).sum(axis=0))
        embedding = train_static(base, words, settings, monitor=monitor)
    else:
        theirs, trained = trained_vectors(base)
        if (size := trained.words.shape[1]) != settings.vector_size:
            raise ValueError(
                f"base has vectors of size {size} but vector_size is {settings.vector_size}; pass vector_size={size}"
            )
        row_of = {word: row for row, word in enumerate(theirs)}
        embedding, rows = untrained(len(words), settings), np.array([row_of.get(word, -1) for word in words])
        uses = _shared(rows >= 0) * _USES_TO_LEARN
        for matrix, known in zip(embedding, trained, strict=True):
            matrix[rows >= 0] = known[rows[rows >= 0]]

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


def _shared(uses: np.ndarray) -> np.ndarray:
    if not uses.any():
        raise ValueError("base has no word in common with the corpus; check that both are tokenised in the same way")
    return uses
