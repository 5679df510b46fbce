"""Encoders: functions from texts, and the place of a word in each, to one vector for each use."""

import os
from collections.abc import Callable
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike

from timevec.contexts.transformer import TransformerEncoder
from timevec.corpus.finding import Uses
from timevec.corpus.quoting import quote
from timevec.stats.cells import Floats
from timevec.support.array_file import FilePath

Encoder = Callable[[list[str], list[tuple[int, int]]], ArrayLike]
AnyEncoder = Encoder | FilePath

_WINDOW = 14  # words on each side: time grows with it, and the scores hardly do
_COMMON_WORDS = 20_000
_WHOLE_SENTENCE = 64  # for a model that was trained to read all of it


def encoder_of(encoder: AnyEncoder) -> Encoder:
    """Return the function that an ``encoder=`` argument names."""
    if isinstance(encoder, str | os.PathLike):
        return TransformerEncoder(encoder)
    if not callable(encoder):
        raise ValueError(f"encoder must be a Hugging Face name, a folder or a function, got {encoder!r:.80}")
    return encoder


def encode(encoder: Encoder, uses: Uses) -> Floats:
    """Return the vectors of ``uses``, of shape (uses, dimensions), from the text around each as it was written."""
    quotes = quote(uses, _WHOLE_SENTENCE if getattr(encoder, "marked", False) else _WINDOW)
    if not quotes:
        return np.zeros((0, 1), np.float32)
    words = [own.word for own in quotes]
    if isinstance(encoder, TransformerEncoder) and any("_" in word for word in words):
        common = set(uses.corpus.words[:_COMMON_WORDS])
        words = [_as_in_prose(word, common) for word in words]
    texts = [own.left + word + own.right for own, word in zip(quotes, words, strict=True)]
    spans = [(len(own.left), len(own.left) + len(word)) for own, word in zip(quotes, words, strict=True)]
    vectors = np.asarray(encoder(texts, spans), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
        raise ValueError(
            f"the encoder must return one vector for each of {len(texts):,} texts, got shape {vectors.shape}"
        )
    if not np.isfinite(vectors).all():
        raise ValueError("the encoder returned vectors that hold NaN or infinity")
    return vectors


def _as_in_prose(word: str, common: set[str]) -> str:
    """Spell ``new_york`` as two words, and ``plane_nn`` without its tag: a pretrained model has seen neither."""
    first, *rest = word.split("_")
    return " ".join([first, *takewhile(lambda part: len(part) > 2 and part.lower() in common, rest)]) if first else word
