"""A matrix as gensim ``KeyedVectors``. Import this late: queries on a saved model should not wait for gensim."""

import copy
import re
import warnings
from functools import wraps
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from timevec.support.text import spelt_apart, word_spelling

# The word2vec formats are UTF-8, and end a word at white space.
_UNWRITABLE = re.compile(r"[\s\ud800-\udfff]")


class RespellingKeyedVectors(KeyedVectors):
    """``KeyedVectors`` with words that the word2vec formats cannot hold as they are."""

    @wraps(KeyedVectors.save_word2vec_format)
    def save_word2vec_format(self, *args: Any, **kwargs: Any) -> None:
        spellings = _writable_spellings(self.index_to_key)
        if spellings:
            word, spelling = next(iter(spellings.items()))
            warnings.warn(
                f"the word2vec format cannot hold {len(spellings):,} of the words as they are, so they are respelt: "
                f"{word!r} as {spelling!r}, for one",
                stacklevel=2,
            )
        respelt = copy.copy(self)
        _set_words(respelt, [spellings.get(word, word) for word in self.index_to_key])
        KeyedVectors.save_word2vec_format(respelt, *args, **kwargs)


def keyed_vectors(words: list[str], vectors: np.ndarray, counts: np.ndarray) -> KeyedVectors:
    """Wrap ``vectors``, of shape (words, vector_size), without a copy."""
    # gensim's own class wherever it will do, so that its pickles open without timevec.
    text = "".join(words)
    is_plain = all(words) and ((text.isprintable() and " " not in text) or not _UNWRITABLE.search(text))
    keyed = (KeyedVectors if is_plain else RespellingKeyedVectors)(vectors.shape[1])
    keyed.vectors = vectors
    return with_vocabulary(keyed, words, counts)


def with_vocabulary(keyed: KeyedVectors, words: list[str], counts: np.ndarray) -> KeyedVectors:
    """Give ``keyed`` its words and their counts, and return it."""
    _set_words(keyed, words)
    keyed.expandos["count"] = np.array(counts)
    return keyed


def _set_words(keyed: KeyedVectors, words: list[str]) -> None:
    keyed.index_to_key = list(words)
    keyed.key_to_index = dict(zip(words, range(len(words)), strict=True))
    keyed.next_index = len(words)


def _writable_spellings(words: list[str]) -> dict[str, str]:
    """Respell the words that need it, each unlike any other word."""
    plain = [re.sub(r"\s", "_", word_spelling(word)) or "_" if isinstance(word, str) else word for word in words]
    return {word: new for word, new in zip(words, spelt_apart(words, plain), strict=True) if new != word}
