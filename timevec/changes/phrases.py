"""Set phrases and templates that carry a change: without their uses, little of it is left."""

import numpy as np

from timevec.changes import _phrases
from timevec.changes.divided import Divided, both_sides
from timevec.corpus import Corpus
from timevec.corpus.tokenize.tokenizer import NUMBER
from timevec.stats.cells import Places

_PHRASE_REACH = 2  # as in the compiled search
_TEMPLATE_FORMS = 2
_USUAL, _NO_ONE_TOKEN = 2 / 3, -2  # of its uses, that must have a token for the phrase to be quoted with it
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
        importance = _FUNCTION_WORD_SHARE / (_FUNCTION_WORD_SHARE + shares)
        importance[corpus.rows_in([NUMBER]) == 0] = 1  # the open slot of a template, as in "Fall 2018"
        self._importance = np.append([0, _EDGE_IN_PHRASE], importance).astype(np.float32)

    def carriers(self, divided: Divided, words: Places) -> dict[int, tuple[list[str], list[float]]]:
        """For each of ``words`` whose change a phrase carries, return it and its share of each side.

        A template may have two forms, as in "New York Today" and "California Today". Several free phrases that come
        and go together are a sense.
        """
        weighed, found = divided.batch.weighed, {}
        is_left, middle = np.ones(len(weighed.weights), np.uint8), weighed.windows.shape[1] // 2
        data = divided.uses, divided.weights, weighed.weights, weighed.windows, self._importance, _PHRASE_SHIFT
        forms: dict[int, list[list[int]]] = {}
        for _ in range(_TEMPLATE_FORMS):
            words, examples = _phrases.most_shifted(*data, words, is_left)
            if not len(words):
                break
            uses, sides, shares, progress = divided.progress_of_uses(both_sides(words))
            shares *= is_left[uses]
            others = np.bincount(sides, shares).reshape(-1, 2)
            before, after = (np.bincount(sides, shares * progress).reshape(-1, 2) / np.maximum(others, 1e-9)).T
            is_carried = (after - before < _LEFT_WITHOUT_PHRASE) | (others.min(axis=1) < _OUTSIDE_PHRASE)
            # A token that is usual in its place is also the median there.
            windows = np.sort(weighed.windows[examples], axis=1)
            medians = windows[:, len(examples.T) // 2]
            usual = np.where((windows == medians[:, None]).mean(axis=1) >= _USUAL, medians, _NO_ONE_TOKEN)
            is_at_edge = (usual[:, middle - _PHRASE_REACH : middle + _PHRASE_REACH] == -1).any(axis=1)
            for at in np.flatnonzero(is_carried | is_at_edge).tolist():
                word = int(words[at])
                forms.setdefault(word, []).append(usual[at].tolist())
                if is_carried[at]:
                    head = divided.heads[word]
                    own = self._corpus.tokens[weighed.uses.positions[head] :][: weighed.uses.lengths[head]].tolist()
                    found[word] = [self._wording(form, own) for form in forms[word]], (1 - others[at]).clip(0).tolist()
            if not len(words := words[is_at_edge & ~is_carried]):
                break
        return found

    def _wording(self, usual: list[int], own: list[int]) -> str:
        """Quote the run of ``usual`` tokens around the word's ``own``, and say if it touches an edge."""
        middle = len(usual) // 2
        tokens = usual[:middle] + own + usual[middle:]
        start, stop = middle - _PHRASE_REACH, middle + len(own) + _PHRASE_REACH
        place = " (first)" if -1 in tokens[start:middle] else " (last)" * (-1 in tokens[start:stop])
        while start > 0 and tokens[start - 1] >= 0 and tokens[start] >= 0:
            start -= 1
        while stop < len(tokens) and tokens[stop - 1] >= 0 and tokens[stop] >= 0:
            stop += 1
        text = " ".join(self._corpus.words[token] if token >= 0 else "…" for token in tokens[start:stop])
        return f'"{text.strip("… ")}"{place}'
