"""A matrix as gensim ``KeyedVectors``."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def keyed_vectors(words: list[str], vectors: np.ndarray, counts: np.ndarray) -> "KeyedVectors":
    """Wrap ``vectors``, of shape (words, vector_size), without a copy."""
    # Imported here so that queries on a saved model do not wait for gensim.
    from gensim.models import KeyedVectors

    keyed = KeyedVectors(vectors.shape[1])
    keyed.vectors = vectors
    keyed.index_to_key = list(words)
    keyed.key_to_index = {word: position for position, word in enumerate(words)}
    keyed.next_index = len(words)
    keyed.expandos["count"] = np.array(counts)
    return keyed
