"""What carries a change: style, a name, spelling, a set phrase, a few texts, a passing event, or else its sense."""

import math

import numpy as np

from timevec.changes.capitals import Capitals
from timevec.changes.divided import Divided, both_sides
from timevec.changes.engine import Batch, Engine
from timevec.changes.phrases import PhraseFinder
from timevec.changes.spelling import sources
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
_HEAVY_SIDE = 50  # uses. A witness weighs 5 at most, so in a heavier side chance alone outweighs a few texts
_LASTING = 0.4  # of the change, that must remain in the far half of each side


class KindFinder:
    """Tells the kinds of change apart in one corpus."""

    def __init__(self, engine: Engine, names: tuple[str, str] = ("before", "after"), both: str = "throughout") -> None:
        self._engine, self._side_names, self._both_sides = engine, names, both
        corpus = engine.corpus
        self._capitals, self._phrase_finder = Capitals(corpus), PhraseFinder(corpus)
        self._shares, tokens = corpus.word_counts / corpus.period_tokens.sum(), corpus.period_tokens
        is_early = np.cumsum(tokens) - tokens / 2 < tokens.sum() / 2
        rates = np.array([(half / max(tokens @ half, 1)) @ corpus.counts for half in (is_early, ~is_early)])
        is_common = self._shares >= min(least for _, least, _ in _FUNCTION_WORDS)
        self._is_steady_and_common = is_common & (rates.max(axis=0) <= _STEADY_RATE * rates.min(axis=0))

    def kinds(self, batch: Batch, when: Labels, words: Places) -> np.ndarray:
        """Return the kind of each word's change at ``when``, and the evidence for any but a sense: (2, all words).

        Only some ``words`` are judged.
        """
        found = np.full((2, len(when)), None, object)
        if not len(words):
            return found
        divided, is_open = Divided(batch, when, words, self._engine.reference is not None), np.ones(len(words), bool)
        tests = (
            ("name", self._symbols),
            ("style", self._function_words),
            ("name", self._names),
            ("spelling", self._spellings),
            ("phrase", self._phrases),
            ("burst", self._few_texts),
            ("burst", self._passing),
        )
        found[0, words] = "sense"
        for kind, test in tests:
            if reasons := test(divided, np.flatnonzero(is_open)):
                told = list(reasons)
                found[0, words[told]], found[1, words[told]], is_open[told] = kind, list(reasons.values()), False
        return found

    def _symbols(self, divided: Divided, words: Places) -> Reasons:
        words, vocabulary = words[divided.is_word[words]], self._engine.corpus.words
        return {
            word: "a letter, number or symbol"
            for word, token in zip(words.tolist(), divided.tokens[words].tolist(), strict=True)
            if (len(vocabulary[token]) == 1 or not vocabulary[token].isalpha())
            and _is_scrap(vocabulary[token], self._shares[token] >= _COMMON_LETTER)
        }

    def _function_words(self, divided: Divided, words: Places) -> Reasons:
        """Common words that go with any topic have no sense to change: what moves is how sentences are built."""
        batch, reasons = divided.batch, {}
        for word in words[self._is_steady_and_common[divided.tokens[words]] & divided.is_word[words]].tolist():
            topics = (divided.means[word] + batch.word_means[divided.words[word]])[:, : batch.topic_width]
            likeness, token = np.vecdot(topics, topics).max(), divided.tokens[word]
            share, letters = self._shares[token], len(self._engine.corpus.words[token])
            if any(letters <= most and share >= least and likeness < loose for most, least, loose in _FUNCTION_WORDS):
                reasons[word] = "a common word that goes with any topic"
        return reasons

    def _names(self, divided: Divided, words: Places) -> Reasons:
        words, shares, expected = self._capitals.shares(divided, words)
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

    def _spellings(self, divided: Divided, words: Places) -> Reasons:
        """A list of words is passed over, since it is what a person makes of several spellings."""
        found = sources(self._engine, self._engine.variants, divided, words[divided.is_one_word[words]])
        return {
            word: f'also stands for "{self._engine.corpus.words[token]}" {self._side_names[side]}'
            for word, (token, side) in found.items()
        }

    def _phrases(self, divided: Divided, words: Places) -> Reasons:
        return {
            word: f"{', '.join(wordings)}: {self._by_side(shares)}"
            for word, (wordings, shares) in self._phrase_finder.carriers(divided, words).items()
        }

    def _few_texts(self, divided: Divided, words: Places) -> Reasons:
        """Words for which, on one side, a few texts do nearly all the differing from the other side.

        Links that were guessed play no part: they may join hundreds of authors.
        """
        design, weighed, sides = self._engine.design, divided.batch.weighed, both_sides(words)
        sides = sides[divided.weights[sides] < _HEAVY_SIDE]
        if not len(sides):
            return {}
        uses, places, shares, progress = divided.progress_of_uses(sides)
        texts = weighed.uses.sentences[uses] if design.by_sentence else design.texts[weighed.pieces[uses]]
        members, texts = grouped(places, texts)
        parts = np.bincount(texts, shares * np.where(sides[places] % 2, progress, 1 - progress)).clip(0)
        totals, squares = (np.bincount(places[members], values) for values in (parts, parts**2))
        n_carriers = np.full((len(divided.words), 2), np.inf)
        n_carriers.flat[sides] = totals**2 / np.maximum(squares, 1e-30)
        singular, plural = ("witness", "witnesses") if design.are_given else ("text", "texts")
        reasons = {}
        for word in np.flatnonzero(n_carriers.min(axis=1) < _FEW_TEXTS).tolist():
            count, side = max(round(n_carriers[word].min()), 1), self._side_names[n_carriers[word].argmin()]
            reasons[word] = f"about {count} {plural if count > 1 else singular} {side}"
        return reasons

    def _passing(self, divided: Divided, words: Places) -> Reasons:
        """Words that, far from the date, are used more as on the other side of it."""
        series, sides = divided.batch.series, divided.entry_sides
        periods, bounds = series.periods[divided.entries], sides.searchsorted(np.arange(len(divided.weights) + 1))
        beyond = 2 * periods - (periods[bounds[:-1]] + periods[bounds[1:] - 1])[sides]
        weights = series.weights[divided.entries] * np.where(sides % 2, beyond > 0, beyond < 0)
        totals, sums = (np.bincount(sides, values) for values in (weights, weights * divided.progress_of_entries()))
        progress = sums / np.where(totals >= FEWEST_USES, totals, np.nan)
        is_undone, is_return = progress[1::2] < _LASTING, 1 - progress[::2] < _LASTING
        reasons = ("it ends a passing use", "it does not last")
        return {word: reasons[int(is_undone[word])] for word in words[(is_undone | is_return)[words]].tolist()}


def _is_scrap(word: str, is_common: bool) -> bool:
    """Initials, list marks and numbers. In a script without capitals, one character may well be a word."""
    letters = "".join(filter(str.isalpha, word))
    is_letter = len(letters) == 1 == len(word.lstrip(".").rstrip(".'’")) and letters.lower() != letters.upper()
    return not letters or (is_letter and not is_common) or word[0].isdigit() or word == NUMBER
