"""Words that are spelt almost alike, and the slips that are a rule at some time, as f is for long s in early print."""

import sys
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from timevec.contexts.design import eras_of
from timevec.contexts.sampling import runs
from timevec.corpus import Corpus
from timevec.stats.cells import FEWEST_USES, Doubles, Labels, Places
from timevec.time.periods import judged_periods

VANISHED = 0.05  # of a form's rate
_LONGEST = 24  # letters that are compared
_SHORTEST_SHARED = 2  # letters; with one, every short word would be like every other
# A slip's number holds the letter before it, its own, and the one that it stands for.
_LETTERS = (sys.maxunicode + 1,) * 3
_ERAS = 64
TAKEN = 0.1, 3.0  # the least and the most of a new form's rate, over that which the other word has without it
_NEW_FORMS, _NEW_SHARE = 8, 0.5  # of the forms that one slip makes, for it to be a rule


class Variants:
    """The pairs of words in a corpus that are one slip apart, and how often each word is used before any date.

    A slip is a rule on one side of a date if many of the forms that it makes are confined to that side, and are about
    as common there as the words that they come from are on the other.

    Attributes
    ----------
    edges : array of shape (periods + 1,)
        The edge between eras that is nearest to the start of each period.
    standards : array of shape (len(corpus.words),)
        Among words that differ only by the rules, and replace each other, the commonest.
    """

    def __init__(self, corpus: Corpus) -> None:
        words = corpus.words[: np.count_nonzero(corpus.word_counts >= FEWEST_USES)]
        self._pairs = slips(words).tocoo()
        numbers, self._slips = np.unique(self._pairs.data, return_inverse=True)
        eras, is_judged = eras_of(corpus.period_tokens, _ERAS), judged_periods(corpus.period_tokens)
        adding = csr_array((is_judged.astype(np.int64), (eras + 1, np.arange(len(eras)))))
        self._uses = (adding @ corpus.counts[:, : len(words)]).toarray().cumsum(axis=0)
        self._tokens, before = (adding @ corpus.period_tokens).cumsum(), np.append(0, corpus.period_tokens * is_judged)
        self.edges = (self._tokens[1:] + self._tokens[:-1]).searchsorted(2 * before.cumsum())
        support = np.array([[*self._support_at(edge, len(numbers))] for edge in range(len(self._tokens))])
        self._is_rule, self.standards = support.max(axis=0).T > 0, np.arange(len(corpus.words))
        if len(rules := np.flatnonzero(self._is_rule.any(axis=1))):
            commonest = _commonest_alike(words, numbers[rules])
            for edge in np.unique(support[:, :, rules].sum(axis=1).argmax(axis=0)).tolist():
                rates = self.rates(slice(None), edge)
                odds = rates * rates[::-1, commonest]
                respelt = np.flatnonzero(odds.min(axis=0) <= VANISHED * odds.max(axis=0))
                self.standards[respelt] = commonest[respelt]
        self._respelt = np.flatnonzero(np.bincount(self.standards)[self.standards] > 1)

    def shared_rows(self, rows: Labels) -> Labels:
        """Give each word the row that its standard spelling has among ``rows``.

        As neighbours they are then one word, and no other word seems to change because they were respelt.
        """
        return np.where(rows[self.standards] >= 0, rows[self.standards], rows)

    def usual_spellings(self, tokens: Labels) -> Places:
        """For each standard spelling, the one that is commonest among ``tokens``, in which -1 is none."""
        spellings = np.arange(len(self.standards))
        if len(self._respelt):
            counts = np.bincount(tokens.ravel() + 1, minlength=len(spellings) + 1)[self._respelt + 1]
            falling = self._respelt[np.argsort(-counts, kind="stable")]
            standards, firsts = np.unique(self.standards[falling], return_index=True)
            spellings[standards] = falling[firsts]
        return spellings

    def alike(self, tokens: Labels) -> tuple[Places, Places, np.ndarray]:
        """Pair each of ``tokens`` with the words that are one slip from it, or that share its row.

        Returns its place, the other word, and whether a rule relates them before some date and after it: (pairs, 2).
        """
        starts, stops = self._pairs.row.searchsorted(np.array([tokens, tokens + 1]))
        places, pairs = np.repeat(np.arange(len(tokens)), stops - starts), runs(starts, stops - starts)
        respelt, kin = np.nonzero(self.standards[tokens, None] == self.standards[self._respelt])
        is_rule = np.vstack([self._is_rule[self._slips[pairs]], np.ones((len(kin), 2), bool)])
        return np.append(places, respelt), np.append(self._pairs.col[pairs], self._respelt[kin]), is_rule

    def rates(self, tokens: np.ndarray | slice, edges: Places | int) -> Doubles:
        """The share of the text that each of ``tokens`` has before one of ``edges``, and after it: (2, tokens)."""
        uses, before = self._uses[edges, tokens], self._tokens[edges]
        after = (self._uses[-1, tokens] - uses) / np.maximum(self._tokens[-1] - before, 1)
        return np.array([uses / np.maximum(before, 1), after])

    def _support_at(self, edge: int, n_slips: int) -> Iterator[Places]:
        """Yield for each side how many forms make each slip a rule there, or else zero."""
        rates, (forms, others) = self.rates(slice(None), edge), self._pairs.coords
        shorter = min(self._tokens[edge], self._tokens[-1] - self._tokens[edge])
        for here, there in rates, rates[::-1]:
            # A form counts only if the shorter side is long enough to show that it is missing.
            is_common = here * shorter >= FEWEST_USES
            new = np.flatnonzero((is_common & (there < VANISHED * here))[forms])
            own, theirs = here[forms[new]], there[others[new]]
            new = new[(own >= TAKEN[0] * theirs) & (own <= TAKEN[1] * theirs)]
            n_new, n_forms = (np.bincount(self._slips[some], minlength=n_slips) for some in (new, is_common[forms]))
            yield n_new * (n_new >= np.maximum(_NEW_FORMS, _NEW_SHARE * n_forms))


def _commonest_alike(words: Sequence[str], rules: np.ndarray) -> Places:
    """For each word, the first that is the same once the slips with these numbers are undone throughout."""
    text = "".join(["\0" + word.replace("\0", "") for word in words]).casefold()
    for before, *letters in np.transpose(np.unravel_index(rules - 1, _LETTERS)).tolist():
        kept, dropped = map(chr, sorted(letters))
        text = text.replace(chr(before) + dropped, chr(before)) if kept == "\0" else text.replace(dropped, kept)
    firsts: dict[str, int] = {}
    return np.array([firsts.setdefault(key, token) for token, key in enumerate(text.split("\0")[1:])])


def slips(words: Sequence[str]) -> csr_array:
    """Return a number for each two ``words`` that differ by one letter, or by the order of two: (words, words).

    It is the same wherever one letter stands for the same other, or is added or dropped after the same other. Case is
    ignored.
    """
    letters = np.array([word.casefold() for word in words], f"U{_LONGEST}").view(np.uint32).reshape(-1, _LONGEST)
    lengths = np.count_nonzero(letters, axis=1)
    keys = np.random.default_rng(0).integers(2**63, size=_LONGEST, dtype=np.uint64)
    # A hash of each word without each of its letters: those before it as they stand, and those after it moved up.
    stay, moved = letters * keys, np.pad(letters[:, 1:] * keys[:-1], [(0, 0), (0, 1)])
    hashes = stay.cumsum(axis=1) - stay + moved[:, ::-1].cumsum(axis=1)[:, ::-1]
    firsts = np.where(lengths > _SHORTEST_SHARED, 0, lengths)
    sizes = np.where((lengths >= _SHORTEST_SHARED) & (lengths < _LONGEST), lengths + 1 - firsts, 0)
    rows = np.repeat(np.arange(len(words)), sizes)
    columns = np.unique(hashes[rows, runs(firsts, sizes)], return_inverse=True)[1]
    forms = csr_array((np.ones(len(rows), bool), (rows, columns)), (len(words), len(rows) + 1))
    ones, others = (forms @ forms.T).nonzero()
    differs = letters[ones] != letters[others]
    first, n_differing, longer = differs.argmax(axis=1), differs.sum(axis=1), lengths[ones] - lengths[others]
    one, other, second = letters[ones, first], letters[others, first], np.minimum(first + 1, _LONGEST - 1)
    is_swap = (n_differing == 2) & (one == letters[others, second]) & (other == letters[ones, second])
    is_slip = (ones != others) & ((longer != 0) | (n_differing <= 1) | is_swap)
    before = letters[ones, first - 1] * (longer != 0)
    numbers = 1 + np.ravel_multi_index((before, one * (longer >= 0), other * (longer <= 0)), _LETTERS)
    return csr_array((numbers[is_slip], (ones[is_slip], others[is_slip])), (len(words), len(words)))
