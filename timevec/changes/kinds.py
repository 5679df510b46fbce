"""What carries a change: spelling, style, a name, a set phrase, a few texts, a passing event, or else its sense."""

import math

import numpy as np

from timevec.changes.capitals import Capitals
from timevec.changes.divided import DividedUses
from timevec.changes.engine import Batch, Engine
from timevec.changes.phrases import PhraseFinder
from timevec.changes.spelling import Respellings
from timevec.corpus.tokenize.tokenizer import NUMBER
from timevec.stats.cells import FEWEST_USES, Labels, Places, grouped

Reasons = dict[int, str]  # by word, counted from zero

_COMMON_LETTER = 5e-3  # of the tokens; a letter this common is a word, as "a" and "y" are, and no initial
# A function word has at most so many letters, this share of the tokens, and so little in common between the topics of
# its uses. Pronouns lean to some topics, and a corpus's own subject, such as "government", goes with all of them.
_FUNCTION_WORDS = (3, 2e-3, 0.2), (4, 4e-4, 0.028), (math.inf, 4e-4, 0.015)
_STEADY_RATE = 2.0  # the most by which its rate differs between the earlier and the later half of the text
_NAME_SHARE = 0.5  # of the uses on either side
_ANNOUNCED_CAPITAL = 0.28  # in German novels names lie below 0.28 and nouns above 0.3; English names below 0.25
_FEW_TEXTS = 3.5  # in effect
_LASTING = 0.4  # of the change, that must remain in the far half of each side


class KindFinder:
    """Tells the kinds of change apart in one corpus."""

    def __init__(
        self,
        engine: Engine,
        side_names: tuple[str, str] = ("before", "after"),
        both_sides: str = "throughout",
    ) -> None:
        corpus, design, self._respellings = engine.corpus, engine.design, Respellings(engine)
        self._corpus, self._design, self._side_names, self._both_sides = corpus, design, side_names, both_sides
        self._capitals, self._phrase_finder = Capitals(corpus), PhraseFinder(corpus)
        self._shares, tokens = corpus.word_counts / corpus.period_tokens.sum(), corpus.period_tokens
        is_early = np.cumsum(tokens) - tokens / 2 < tokens.sum() / 2
        rates = np.array([(half / max(tokens @ half, 1)) @ corpus.counts for half in (is_early, ~is_early)])
        self._is_steady = rates.max(axis=0) <= _STEADY_RATE * rates.min(axis=0)

    def kinds(self, batch: Batch, when: Labels, words: Places) -> np.ndarray:
        """Return the kind of each word's change at ``when``, and the evidence for any but a sense: (2, all words).

        Only some ``words`` are judged.
        """
        found = np.full((2, len(when)), None, object)
        if not len(words):
            return found
        sides, is_open = DividedUses.of(batch, when, words), np.ones(len(words), bool)
        tests = (
            ("name", self._symbols),
            ("spelling", lambda sides, _: self._spellings(batch, when, words, sides)),
            ("style", self._function_words),
            ("name", self._names),
            ("phrase", self._phrases),
            ("burst", self._few_texts),
            ("burst", self._passing),
        )
        found[0, words] = "sense"
        for kind, test in tests:
            for word, reason in test(sides, is_open).items():
                if is_open[word]:
                    found[:, words[word]], is_open[word] = (kind, reason), False
        return found

    def _symbols(self, sides: DividedUses, is_open: np.ndarray) -> Reasons:
        words, is_common, is_word = self._corpus.words, self._shares[sides.tokens] >= _COMMON_LETTER, sides.is_word
        return {
            at: "a letter, number or symbol"
            for at, token in enumerate(sides.tokens.tolist())
            if is_word[at]
            and (len(words[token]) == 1 or not words[token].isalpha())
            and _is_scrap(words[token], is_common[at])
        }

    def _spellings(self, batch: Batch, when: Labels, words: Places, sides: DividedUses) -> Reasons:
        """A list of words is passed over, since it is what a person makes of several spellings."""
        tokens, last = sides.tokens, np.maximum.reduceat(self._corpus.tokens[sides.uses.positions], sides.bounds[:-1:2])
        sources = self._respellings.sources(batch, when, words, np.where(sides.is_word & (tokens == last), tokens, -1))
        return {
            word: f'also stands for "{self._corpus.words[token]}" {self._side_names[side]}'
            for word, (token, side) in sources.items()
        }

    def _function_words(self, sides: DividedUses, is_open: np.ndarray) -> Reasons:
        """Common words that go with any topic have no sense to change: what moves is how sentences are built."""
        likeness = np.vecdot(sides.topics, sides.topics).max(axis=1)
        shares, letters = self._shares[sides.tokens], np.array([len(self._corpus.words[own]) for own in sides.tokens])
        fits = [(letters <= most) & (shares >= least) & (likeness < loose) for most, least, loose in _FUNCTION_WORDS]
        words = np.flatnonzero(np.any(fits, axis=0) & self._is_steady[sides.tokens] & sides.is_word)
        return dict.fromkeys(words.tolist(), "a common word that goes with any topic")

    def _names(self, sides: DividedUses, is_open: np.ndarray) -> Reasons:
        words = np.flatnonzero(is_open)
        shares, expected = self._capitals.shares(sides, words)
        is_name = (shares >= _NAME_SHARE) & (expected < _ANNOUNCED_CAPITAL)
        found = (array[is_name.any(axis=1)].tolist() for array in (words, shares, is_name))
        return {word: self._as_a_name(own, sides_named) for word, own, sides_named in zip(*found, strict=True)}

    def _as_a_name(self, shares: list[float], is_name: list[bool]) -> str:
        """Where both sides have the capital, its shares would show no change."""
        if all(is_name):
            return f"a name {self._both_sides}"
        if all(share >= _NAME_SHARE for share in shares):
            return f"a name {self._side_names[is_name[1]]}, with a capital {self._both_sides}"
        return f"with a capital: {self._by_side(shares)}"

    def _by_side(self, shares: list[float]) -> str:
        named = zip(shares, self._side_names, strict=True)
        return ", ".join([f"{share:.0%} {side}" for share, side in named if not math.isnan(share)])

    def _phrases(self, sides: DividedUses, is_open: np.ndarray) -> Reasons:
        return {
            word: f"{', '.join(wordings)}: {self._by_side(shares)}"
            for word, (wordings, shares) in self._phrase_finder.carriers(sides, is_open).items()
        }

    def _few_texts(self, sides: DividedUses, is_open: np.ndarray) -> Reasons:
        """Words for which, on one side, a few texts do nearly all the differing from the other side.

        Links that were guessed play no part: they may join hundreds of authors.
        """
        design = self._design
        members, texts = grouped(
            sides.sides, sides.uses.sentences if design.by_sentence else design.texts[sides.pieces]
        )
        parts = np.bincount(texts, sides.shares * np.where(sides.sides % 2, sides.progress, 1 - sides.progress))
        totals, squares = (np.bincount(sides.sides[members], np.maximum(parts, 0) ** power) for power in (1, 2))
        n_carriers = (totals**2 / np.maximum(squares, 1e-30)).reshape(-1, 2)
        singular, plural = ("witness", "witnesses") if design.are_given else ("text", "texts")
        reasons = {}
        for word in np.flatnonzero(n_carriers.min(axis=1) < _FEW_TEXTS).tolist():
            count, side = max(round(n_carriers[word].min()), 1), self._side_names[n_carriers[word].argmin()]
            reasons[word] = f"about {count} {plural if count > 1 else singular} {side}"
        return reasons

    def _passing(self, sides: DividedUses, is_open: np.ndarray) -> Reasons:
        """Words that, far from the date, are used more as on the other side of it."""
        periods = self._design.periods[sides.pieces]
        beyond = 2 * periods - (periods[sides.bounds[:-1]] + periods[sides.bounds[1:] - 1])[sides.sides]
        weights = sides.weights * np.where(sides.sides % 2, beyond > 0, beyond < 0)
        totals = np.bincount(sides.sides, weights)
        progress = np.bincount(sides.sides, weights * sides.progress) / np.where(totals >= FEWEST_USES, totals, np.nan)
        is_undone, is_return = progress[1::2] < _LASTING, 1 - progress[::2] < _LASTING
        reasons = ("it ends a passing use", "it does not last")
        return {word: reasons[int(is_undone[word])] for word in np.flatnonzero(is_undone | is_return).tolist()}


def _is_scrap(word: str, is_common: bool) -> bool:
    """Initials, list marks and numbers. In a script without capitals, one character may well be a word."""
    letters = "".join(filter(str.isalpha, word))
    is_initial = (
        len(letters) == 1 == len(word.lstrip(".").rstrip(".'’"))
        and letters.lower() != letters.upper()
        and not is_common
    )
    return not letters or is_initial or word[0].isdigit() or word == NUMBER
