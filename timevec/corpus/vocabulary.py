"""Numbers the words of a corpus, and ranks them by frequency."""

from itertools import compress, count, repeat
from typing import Any

import numpy as np

from timevec.support.text import word_spellings

MAX_WORDS = 50_000_000
MAX_TOKENS = 10**18  # with counts honoured; int64 holds nine times as many


def check_word_count(n_words: int) -> None:
    """Refuse a vocabulary that no real language has."""
    if n_words > MAX_WORDS:
        raise ValueError(
            f"the text has more than {MAX_WORDS:,} distinct words, which is the limit;"
            " remove identifiers and encoded data from it, or read a sample"
        )


def check_token_count(n_tokens: float) -> None:
    """Refuse counts whose sum could overflow."""
    if n_tokens > MAX_TOKENS:
        raise ValueError(f"the counts add up to more than {MAX_TOKENS:.0e} tokens, which is the limit")


class Vocabulary:
    """The ``words`` of several lists, numbered together. One that a list repeats may be there more than once."""

    def __init__(self) -> None:
        self.words: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._n_known = 0  # the last list's words are put in the dict only if another list comes

    def add(self, words: list[Any]) -> np.ndarray:
        """Return the int32 number of each of ``words``."""
        self._numbers.update(zip(self.words[self._n_known :], count(self._n_known)))
        self._n_known = len(self.words)
        ids = np.fromiter(map(self._numbers.get, words, repeat(-1)), np.int32, len(words))
        self.words += compress(words, (ids < 0).tolist())
        ids[ids < 0] = np.arange(self._n_known, len(self.words))
        check_word_count(len(self.words))
        return ids


def ranked(words: list[str], uses: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the distinct words in use, most frequent first, and the int32 position among them of each of ``words``."""
    words, used = word_spellings(words), np.flatnonzero(uses).tolist()
    order = np.array(sorted(used, key=words.__getitem__))
    spellings = np.array(words, object)[order]
    firsts = np.flatnonzero(np.append(True, spellings[1:] != spellings[:-1]))
    by_count = np.argsort(-np.add.reduceat(uses[order], firsts), kind="stable")
    ranks = np.full(len(words), -1, np.int32)
    ranks[order] = np.repeat(np.argsort(by_count), np.diff(firsts, append=len(order)))
    return spellings[firsts[by_count]].tolist(), ranks
