"""Set phrases and templates that carry a change: without their uses, little of it is left."""

import numpy as np

from timevec.changes import _phrases
from timevec.changes.divided import DividedUses
from timevec.corpus import Corpus
from timevec.corpus.tokenize.tokenizer import NUMBER

_PHRASE_REACH = 2  # "rendezvous with destiny"
_TEMPLATE_FORMS = 2
_PHRASE_SHIFT = 0.2  # of the uses, that the phrase must gain or lose
_FUNCTION_WORD_SHARE = 1e-2  # a neighbour this common counts for half towards that
_EDGE_IN_PHRASE = 0.5  # and so does the edge of the sentence
_LEFT_WITHOUT_PHRASE = 0.6  # of the change, in the other uses; with more, the word itself changed
_OUTSIDE_PHRASE = 0.2  # of a side's uses; fewer say nothing of the word apart from the phrase


class PhraseFinder:
    """Finds the fixed neighbours that words gained or lost.

    The edge of a sentence is a neighbour too, since a template such as a column's title always stands first.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        shares = corpus.word_counts / corpus.word_counts.sum()
        # A new sense often brings a new preposition, which makes no set phrase.
        importance = np.append(_FUNCTION_WORD_SHARE / (_FUNCTION_WORD_SHARE + shares), [_EDGE_IN_PHRASE, 0])
        importance[np.flatnonzero(corpus.rows_in([NUMBER]) == 0)] = 1  # the open slot of a template, as in "Fall 2018"
        self._importance = importance.astype(np.float32)

    def carriers(self, sides: DividedUses, is_open: np.ndarray) -> dict[int, tuple[list[str], list[float]]]:
        """For each of the open words whose change a phrase carries, return it and its share of each side.

        A template may have two forms, as in "New York Today" and "California Today". Several free phrases that come
        and go together are a sense.
        """
        words, reach = np.flatnonzero(is_open), _PHRASE_REACH
        is_left, middle = np.ones(len(sides.shares), np.uint8), sides.windows.shape[1] // 2
        forms: dict[int, list[list[int]]] = {}
        found = {}
        for _ in range(_TEMPLATE_FORMS):
            words, usual, others, progress = _phrases.most_shifted(
                sides.bounds, sides.shares, sides.progress, sides.windows,
                reach, self._importance, _PHRASE_SHIFT, words, is_left,
            )  # fmt: skip
            progress /= np.maximum(others, 1e-9)
            left = progress[:, 1] - progress[:, 0]
            is_carried = (left < _LEFT_WITHOUT_PHRASE) | (others.min(axis=1) < _OUTSIDE_PHRASE)
            may_have_another = (usual[:, middle - reach : middle + reach] == -1).any(axis=1) & ~is_carried
            own = sides.tokens[words]
            usual = np.hstack([usual[:, :middle], own[:, None], usual[:, middle:]])
            for at in np.flatnonzero(is_carried | may_have_another).tolist():
                forms.setdefault(int(words[at]), []).append(usual[at].tolist())
            shares = np.maximum(1 - others[is_carried], 0).tolist()
            for word, own_shares in zip(words[is_carried].tolist(), shares, strict=True):
                found[word] = [self._wording(form, sides.headword(word)) for form in forms[word]], own_shares
            if not len(words := words[may_have_another]):
                break
        return found

    def _wording(self, tokens: list[int], headword: str) -> str:
        """Quote the run of usual ``tokens`` around the middle one, and say if it touches an edge."""
        start, stop = len(tokens) // 2 - _PHRASE_REACH, len(tokens) // 2 + _PHRASE_REACH + 1
        place = " (first)" if -1 in tokens[start : len(tokens) // 2] else " (last)" * (-1 in tokens[start:stop])
        while start > 0 and tokens[start - 1] >= 0 and tokens[start] >= 0:
            start -= 1
        while stop < len(tokens) and tokens[stop - 1] >= 0 and tokens[stop] >= 0:
            stop += 1
        words = [self._corpus.words[token] if token >= 0 else "…" for token in tokens]
        words[len(tokens) // 2] = headword
        text = " ".join(words[start:stop])
        return f'"{text.strip("… ")}"{place}'
