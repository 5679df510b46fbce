"""What carries a change: a name, one set phrase, a few witnesses or a passing event, or else the word's sense."""

import math

import numpy as np

from timevec.corpus import Corpus
from timevec.corpus.tokenize.tokenizer import NUMBER
from timevec.detect import tuning
from timevec.detect.witnesses import Labels
from timevec.measure import _sides
from timevec.measure.capitals import Capitals
from timevec.measure.contexts import Contexts, Places
from timevec.measure.phrases import PhraseFinder
from timevec.measure.sides import Sides

Reasons = dict[int, str]  # by word, counted from zero


class KindFinder:
    """Tells the kinds of change apart in one corpus."""

    def __init__(
        self, corpus: Corpus, side_names: tuple[str, str] = ("before", "after"), both_sides: str = "throughout"
    ) -> None:
        self._corpus, self._side_names, self._both_sides = corpus, side_names, both_sides
        self._capitals, self._phrase_finder = Capitals(corpus), PhraseFinder(corpus)
        self._common_count = tuning.COMMON_LETTER * corpus.period_tokens.sum()

    def kinds(self, contexts: Contexts, when: Labels, lasting: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """Return the kind of each word's change at ``when``, and the evidence in words; a sense has None.

        ``lasting`` is whether the periods are times, so that a change can be undone.
        """
        sides = Sides.of(contexts, when)
        kinds, evidence = np.full(len(when), "sense", object), np.full(len(when), None, object)
        tests = (
            ("name", self._symbols), ("name", self._names), ("phrase", self._phrases), ("burst", self._few_witnesses),
            ("burst", self._passing),
        )  # fmt: skip
        is_open = np.ones(len(when), bool)
        for kind, test in tests if lasting else tests[:-1]:
            if reasons := test(sides, is_open):
                words = np.array(list(reasons))
                kinds[words], evidence[words], is_open[words] = kind, np.array(list(reasons.values()), object), False
        return kinds, evidence

    def _symbols(self, sides: Sides, is_open: np.ndarray) -> Reasons:
        tokens = self._corpus.tokens[sides.contexts.uses.positions[sides.contexts.starts[:-1]]].tolist()
        words, is_common = self._corpus.words, self._corpus.word_counts[tokens] >= self._common_count
        return {
            at: "a letter, number or symbol"
            for at, token in enumerate(tokens)
            if (len(words[token]) == 1 or not words[token].isalpha()) and _is_scrap(words[token], is_common[at])
        }

    def _names(self, sides: Sides, is_open: np.ndarray) -> Reasons:
        words = np.flatnonzero(is_open)
        shares, expected = self._capitals.shares(sides, words)
        is_name = (shares >= tuning.NAME_SHARE) & (expected < tuning.ANNOUNCED_CAPITAL)
        found = (array[is_name.any(axis=1)].tolist() for array in (words, shares, is_name))
        return {word: self._as_a_name(own, sides_named) for word, own, sides_named in zip(*found, strict=True)}

    def _as_a_name(self, shares: list[float], is_name: list[bool]) -> str:
        """Where both sides have the capital, its shares would show no change."""
        if all(is_name):
            return f"a name {self._both_sides}"
        if all(share >= tuning.NAME_SHARE for share in shares):
            return f"a name {self._side_names[is_name[1]]}, with a capital {self._both_sides}"
        return f"with a capital: {self._by_side(shares)}"

    def _by_side(self, shares: list[float]) -> str:
        named = zip(shares, self._side_names, strict=True)
        return ", ".join([f"{share:.0%} {side}" for share, side in named if not math.isnan(share)])

    def _phrases(self, sides: Sides, is_open: np.ndarray) -> Reasons:
        return {
            word: f"{', '.join(wordings)}: {self._by_side(shares)}"
            for word, (wordings, shares) in self._phrase_finder.carriers(sides, is_open).items()
        }

    def _few_witnesses(self, sides: Sides, is_open: np.ndarray) -> Reasons:
        """Words for which, on one side, a few folds of witnesses do nearly all the differing from the other side."""
        n_carriers = _sides.count_carriers(
            sides.bounds, sides.shares, sides.progress, sides.contexts.linked_folds, tuning.FOLDS
        )
        words = np.flatnonzero(is_open & (n_carriers.min(axis=1) < tuning.FEW_WITNESSES))
        thinner = n_carriers[words].argmin(axis=1)
        counts = np.maximum(n_carriers[words, thinner].round(), 1).astype(int)
        found = words.tolist(), counts.tolist(), thinner.tolist(), self._leaders(sides, 2 * words + thinner)
        return {
            word: f"about {count} witness{'es' * (count > 1)} {self._side_names[side]}{leader}"
            for word, count, side, leader in zip(*found, strict=True)
        }

    def _leaders(self, sides: Sides, chosen: Places) -> list[str]:
        """Name the document with the most uses on each of the ``chosen`` sides."""
        if not self._corpus.has_documents or not len(chosen):
            return [""] * len(chosen)
        uses, places = sides.spread_over(chosen, len(sides.shares))
        n_documents = len(self._corpus.document_starts)
        cells, counts = np.unique(places * n_documents + sides.contexts.uses[uses].documents, return_counts=True)
        owners, documents = np.divmod(cells, n_documents)
        best = np.lexsort((-counts, owners))[owners.searchsorted(np.arange(len(chosen)))]
        leaders = documents[best].tolist()
        ids = {document: self._corpus.document_id(document) for document in set(leaders)}
        return [
            f", led by document {ids[document]} ({share:.0%} of uses)"
            for document, share in zip(leaders, (counts[best] / np.bincount(places)).tolist(), strict=True)
        ]

    def _passing(self, sides: Sides, is_open: np.ndarray) -> Reasons:
        """Words that, far from the date, are used more as on the other side of it."""
        weights, periods = sides.contexts.weights, sides.contexts.periods
        progress = _sides.far_progress(sides.bounds, weights, sides.progress, periods, tuning.FEWEST_USES)
        is_undone, is_return = progress[:, 1] < tuning.LASTING, 1 - progress[:, 0] < tuning.LASTING
        reasons = ("it ends a passing use", "it does not last")
        return {
            word: reasons[int(is_undone[word])] for word in np.flatnonzero(is_open & (is_undone | is_return)).tolist()
        }


def _is_scrap(word: str, is_common: bool) -> bool:
    """Initials, list marks and numbers. In a script without capitals, one character may well be a word."""
    letters = "".join(filter(str.isalpha, word))
    is_initial = len(letters) == 1 == len(word.strip(".'’")) and letters.lower() != letters.upper() and not is_common
    return not letters or is_initial or word[0].isdigit() or word == NUMBER
