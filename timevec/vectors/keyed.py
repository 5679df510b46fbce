"""A matrix as gensim ``KeyedVectors``. Import this late: queries on a saved model should not wait for gensim."""

import copy
import re
from functools import wraps
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from timevec.support.cautions import warn
from timevec.support.text import spelt_apart, word_spelling

# The word2vec formats are UTF-8, and end a word at white space.
_UNWRITABLE = re.compile(r"[\s\ud800-\udfff]")


class RespellingKeyedVectors(KeyedVectors):
    """``KeyedVectors`` with words that the word2vec formats cannot hold as they are."""

    @wraps(KeyedVectors.save_word2vec_format)
    def save_word2vec_format(self, *args: Any, **kwargs: Any) -> None:
        words = self.index_to_key
        plain = [re.sub(r"\s", "_", word_spelling(word)) or "_" if isinstance(word, str) else word for word in words]
        respelt = copy.copy(self)
        respelt.index_to_key = spelt_apart(words, plain)
        respelt.key_to_index = {word: row for row, word in enumerate(respelt.index_to_key)}
        if changed := [(word, new) for word, new in zip(words, respelt.index_to_key, strict=True) if new != word]:
            warn(
                f"the word2vec format cannot hold {len(changed):,} of the words as they are, so they are respelt: "
                f"{changed[0][0]!r} as {changed[0][1]!r}, for one",
            )
        KeyedVectors.save_word2vec_format(respelt, *args, **kwargs)


def keyed_vectors(words: list[str], vectors: np.ndarray, counts: np.ndarray, cls: type | None = None) -> KeyedVectors:
    """Wrap ``vectors``, of shape (words, vector_size), without a copy."""
    # gensim's own class wherever it will do, so that its pickles open without timevec.
    text = "".join(words)
    is_plain = all(words) and ((text.isprintable() and " " not in text) or not _UNWRITABLE.search(text))
    keyed = (cls or (KeyedVectors if is_plain else RespellingKeyedVectors))(vectors.shape[1])
    keyed.vectors, keyed.expandos["count"] = vectors, np.array(counts)
    keyed.index_to_key, keyed.next_index = list(words), len(words)
    keyed.key_to_index = dict(zip(words, range(len(words)), strict=True))
    return keyed
