"""Which uses are written as names: with a capital that neither their place nor the language's grammar explains."""

import numpy as np

from timevec.changes import _capitals
from timevec.changes.divided import Divided, both_sides
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.stats.cells import Doubles, Places

_USES_TO_LEARN_FROM = 100_000  # enough to know the articles and prepositions
_LONGEST = 64  # bytes in a word
_USES_READ = 6, 40  # on each side of a change: at first, and then if the word has any capital


class Capitals:
    """How a corpus uses capitals. One that kept no text, or whose script has none, tells nothing.

    German gives a capital to every noun. What sets its names apart is that the word before them, a verb or a
    preposition, does not announce a capital, as an article or an adjective does. So this learns how often each word
    is followed by one.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        positions = np.linspace(0, len(corpus.tokens) - 1, min(len(corpus.tokens), _USES_TO_LEARN_FROM))
        uses = Uses.at(corpus, positions.astype(np.int64))
        tokens, owners = np.unique(corpus.tokens[uses.positions], return_inverse=True)
        cases = self._cases(uses.sentences, owners, tokens)
        # Among titles few sentences can tell, so more must be read.
        self._telling_share = max(float(np.mean(cases >= 0)), 0.05)
        uses, cases, size = uses[cases >= 0], cases[cases >= 0], len(corpus.words) + 1
        own, before = uses.tokens_at([0, -1]).T % size
        usual = cases.sum() / max(len(cases), 1)
        announces = (np.bincount(before, cases, size) + 3 * usual) / (np.bincount(before, None, size) + 3)
        # After a title or a first name a capital is expected too, but not by grammar.
        is_lower_case = 2 * np.bincount(own, cases, size) < np.bincount(own, None, size)
        self._announces = np.where(is_lower_case, announces, np.nan)

    def shares(self, divided: Divided, words: Places) -> tuple[Places, Doubles, Doubles]:
        """Return those of ``words`` that have a capital at all, the share of their uses that do (NaN if too few can
        tell), and the share that the words before them lead one to expect: each (words, 2)."""
        uses, (few, many) = divided.batch.weighed.uses, (round(count / self._telling_share) for count in _USES_READ)
        read, places = divided.spread_over(both_sides(words), few)
        cases = self._cases(uses.sentences[read], places // 2, divided.tokens[words], until_capital=True)
        if not len(words := words[places[cases > 0] // 2]):
            return words, np.zeros((0, 2)), np.zeros((0, 2))
        both = both_sides(words)
        read, places = divided.spread_over(both, many)
        cases = self._cases(uses.sentences[read], places // 2, divided.tokens[words])
        known, capitals = np.bincount(places[cases >= 0], minlength=both.size), places[cases > 0]
        announced = self._announces[uses[read[cases > 0]].tokens_at([-1])[:, 0]]
        telling, announced = capitals[~np.isnan(announced)], announced[~np.isnan(announced)]
        shares = np.bincount(capitals, minlength=both.size) / np.where(known >= 2, known, np.nan)
        expected = np.bincount(telling, announced, both.size) / (np.bincount(telling, minlength=both.size) + 1)
        return words, shares.reshape(-1, 2), expected.reshape(-1, 2)

    def _cases(self, sentences: Places, owners: Places, tokens: np.ndarray, until_capital: bool = False) -> np.ndarray:
        """Return 1 for each sentence that gives its word a capital, 0 if it does not, and -1 if it cannot tell."""
        corpus, vocabulary = self._corpus, self._corpus.words
        if corpus.originals is None or corpus.sentence_spans is None or not len(sentences):
            return np.full(len(sentences), -1, np.int8)
        words = [vocabulary[token].replace("_", " ") for token in tokens.tolist()]
        forms = [form.encode() for word in words for form in (word.lower(), word.capitalize(), word.upper())]
        spellings = np.array(forms, f"S{_LONGEST}").view(np.uint8).reshape(-1, 3, _LONGEST)
        spellings[:, :, -1] = 0
        spans = np.ascontiguousarray(corpus.sentence_spans.take(sentences, axis=0), np.int64)
        return _capitals.cases(corpus.originals.texts.data, spans, owners, spellings, until_capital)
