"""Joins the words of a phrase into one token: "soviet union" becomes ``soviet_union``."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from timevec.corpus import _streams
from timevec.corpus.contents import Draft
from timevec.corpus.spool import Spool


class PhraseJoiner:
    """What a ``phrases=`` argument asks for.

    Parameters
    ----------
    phrases : iterable of (str or sequence of str), or LearntPhrases
    split : callable
        Splits a phrase into sentences of tokens, as the corpus's text is split.
    """

    def __init__(self, phrases: Any, split: Callable[[str], Iterable[Iterable[str]]]) -> None:
        self._model = phrases if hasattr(phrases, "phrasegrams") else None
        self._listed: list[tuple[str, ...]] = []
        for phrase in () if self._model else phrases:
            if isinstance(phrase, str):
                # The second reading is for documents given as tokens, which no tokeniser has touched.
                readings = [tuple(chain.from_iterable(split(phrase))), tuple(phrase.split())]
            else:
                readings = [tuple(phrase)] if isinstance(phrase, Iterable) else [()]
            readings = [words for words in readings if len(words) > 1 and all(isinstance(word, str) for word in words)]
            if not readings:
                raise ValueError(f"each of phrases must have two words or more, with spaces between, got {phrase!r}")
            self._listed += readings

    def join(self, draft: Draft) -> None:
        """Rewrite the draft's words and tokens."""
        if not draft.tokens.flags.writeable:
            draft.tokens = Spool(np.int32, draft.tokens).finish()
            draft.sentence_starts = Spool(np.int64, draft.sentence_starts).finish()
        numbers: dict[str, int] = {}
        word_ids = np.array([numbers.setdefault(word, len(numbers)) for word in draft.words], np.int32)
        found = [
            (words, joined) for words, joined in self._candidates(numbers) if all(word in numbers for word in words)
        ]
        phrase_ids = {tuple(numbers[word] for word in words): len(numbers) + i for i, (words, _) in enumerate(found)}
        size = _streams.join_phrases(draft.tokens, draft.sentence_starts, word_ids, phrase_ids)
        draft.words, draft.tokens = [*numbers, *(joined for _, joined in found)], draft.tokens[:size]

    def _candidates(self, known: dict[str, int]) -> Iterator[tuple[tuple[str, ...], str]]:
        yield from ((words, "_".join(words)) for words in self._listed)
        if model := self._model:
            for joined in model.phrasegrams:
                for words in _splits(joined.split(model.delimiter), model.delimiter, known):
                    # gensim joins two words that have nothing but connectors, such as "of the", between them.
                    if [word in model.connector_words for word in words] == [False, *[True] * (len(words) - 2), False]:
                        yield words, joined


def _splits(parts: list[str], delimiter: str, known: dict[str, int]) -> Iterator[tuple[str, ...]]:
    """Yield each way to read ``parts`` as known words, since a word may hold the delimiter itself."""
    if not parts:
        yield ()
    for size in range(1, len(parts) + 1):
        if (word := delimiter.join(parts[:size])) in known:
            yield from ((word, *rest) for rest in _splits(parts[size:], delimiter, known))
