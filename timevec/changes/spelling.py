"""Words that gain or lose the uses of one spelt almost alike: "fame" those of "same", where long s is read as f."""

import numpy as np
from scipy.sparse import coo_array, csr_array

from timevec.changes.engine import Batch, Engine
from timevec.contexts.sampling import runs
from timevec.stats.cells import FEWEST_USES, Doubles, Labels, Places

_LONGEST = 24  # letters that are compared
_SHORTEST_SHARED = 2  # letters; with one, every short word would be like every other
_RISE = 1.25  # of the word's rate, at least
_ODDS = 2.0  # the least by which it gains on the other
_BALANCE = 2.0  # the most by which what the one gains differs from what the other loses, if they are to balance
_USES_READ = 256  # of the other
_LEFT = 0.5  # of the change, that the other's uses may leave unexplained where the slip is no rule
_VANISHED = 0.05  # of a form's rate
_NEW_FORMS, _NEW_SHARE = 8, 0.5  # of the forms that one slip makes, for it to be a rule


class Respellings:
    """Finds the word whose uses another took over.

    The two must be one slip apart, and the one must gain on the other in frequency. In a large vocabulary that happens
    by chance, as to "along" and "among". So either the same slip must make new forms of many words at that date, or the
    other must vanish, lose as many uses as the one gains, and explain half of its change.
    """

    def __init__(self, engine: Engine) -> None:
        corpus, self._engine = engine.corpus, engine
        n_words = np.count_nonzero(corpus.word_counts >= FEWEST_USES)
        self._slips = slips(corpus.words[:n_words])
        is_judged = np.isin(np.arange(len(corpus.periods)), engine.design.periods)
        self._counts = csr_array(corpus.counts[:, :n_words].T.multiply(is_judged))
        self._tokens = corpus.period_tokens * is_judged
        self._forms: dict[int, coo_array] = {}  # the counts of the words that each slip makes of others
        self._rules: dict[tuple[int, int], np.ndarray] = {}

    def sources(self, batch: Batch, when: Labels, words: Places, tokens: Labels) -> dict[int, tuple[int, int]]:
        """Return the token whose uses each of ``words`` has on one side of its date, if any, and that side.

        The keys are places in ``words``, whose ``tokens`` are given; -1 is for one that is not to be judged.
        """
        places = np.flatnonzero((tokens >= 0) & (tokens < self._slips.shape[0]))
        pairs = self._slips[tokens[places]].tocoo()
        places, others = places[pairs.row], pairs.col
        dates = when[words[places]]
        own, theirs = (self._rates(self._counts[each].tocoo(), dates) for each in (tokens[places], others))
        sides, at = own.argmax(axis=0), np.arange(len(places))
        high, low, left, whole = own[sides, at], own[1 - sides, at], theirs[sides, at], theirs[1 - sides, at]
        gains = (high >= _RISE * low) & (high * whole >= _ODDS * low * left) & (high - low <= _BALANCE**2 * whole)
        is_balanced = (high - low <= _BALANCE * (whole - left)) & (whole - left <= _BALANCE * (high - low))
        is_replaced = is_balanced & (left <= _VANISHED * whole)
        is_rule = np.zeros(len(places), bool)
        is_rule[gains] = list(map(self._is_rule, *(each[gains].tolist() for each in (pairs.data, dates, sides))))
        kept = np.flatnonzero(gains & (is_replaced | is_rule))
        if not len(kept):
            return {}
        places, others, sides, shares = places[kept], others[kept], sides[kept], 1 - low[kept] / high[kept]
        unexplained = self._unexplained(batch, when, words[places], others, sides, shares)
        is_source = unexplained <= np.where(is_rule[kept], 1, _LEFT)
        best = [at for at in np.argsort(-unexplained).tolist() if is_source[at]]  # of a word's sources, the last stays
        return {int(places[at]): (int(others[at]), int(sides[at])) for at in best}

    def _is_rule(self, slip: int, date: int, side: int) -> bool:
        """Whether many of the forms that ``slip`` makes of other words are confined to one ``side`` of ``date``."""
        if (slip, date) not in self._rules:
            if slip not in self._forms:
                rows = self._slips.indptr.searchsorted(np.flatnonzero(self._slips.data == slip), "right") - 1
                self._forms[slip] = self._counts[np.unique(rows)].tocoo()
            rates = self._rates(self._forms[slip], np.full(self._forms[slip].shape[0], date))
            # A form counts only if the shorter side is long enough to show that it is missing.
            is_common = rates * min(self._tokens[:date].sum(), self._tokens[date:].sum()) >= FEWEST_USES
            n_confined = np.count_nonzero(is_common & (rates[::-1] < _VANISHED * rates), axis=1)
            self._rules[slip, date] = n_confined >= np.maximum(_NEW_FORMS, _NEW_SHARE * is_common.sum(axis=1))
        return bool(self._rules[slip, date][side])

    def _rates(self, counts: coo_array, when: Labels) -> Doubles:
        """The share of the text that each word of ``counts`` has before its date, and after it: (2, words)."""
        before = np.append(0, self._tokens.cumsum())[when]
        uses = np.bincount((counts.col >= when[counts.row]) * len(when) + counts.row, counts.data, 2 * len(when))
        return uses.reshape(2, -1) / np.maximum([before, self._tokens.sum() - before], 1)

    def _unexplained(
        self, batch: Batch, when: Labels, words: Places, others: np.ndarray, sides: Places, shares: Doubles
    ) -> Doubles:
        """Return the part of each word's change that is left if, on one of its ``sides``, some ``shares`` of its uses
        are those of one of ``others``."""
        found = np.full(len(words), np.nan)
        uses, owners = self._engine.uses_of(others, _USES_READ)
        is_kept = ((uses.periods >= when[words[owners]]) != sides[owners]) & (self._tokens[uses.periods] > 0)
        if not is_kept.any():
            return found
        read, owners = np.unique(owners[is_kept], return_inverse=True)
        theirs, cells = self._engine.batch(uses[is_kept], owners), batch.centred
        words = words[read]
        sides = sides[read]
        shares = shares[read]
        weights = theirs.series.totals(theirs.series.weights)
        cell_sides = 2 * cells.owners + (cells.periods >= when[cells.owners])
        ends = 2 * words + np.array([sides, 1 - sides])
        (high, low), side_weights = cells.means(cell_sides)[ends], np.bincount(cell_sides, cells.weights)[ends]
        rest = high - low - shares[:, None] * (theirs.word_means - batch.word_means[words] - low)
        # Nothing counts as explained more closely than chance allows, or few uses would fit any word.
        errors = batch.noise[words] / side_weights
        by_chance = errors[0] + (1 - shares) ** 2 * errors[1] + shares**2 * theirs.noise / weights
        change = np.vecdot(high - low, high - low) - (1 - (1 - shares) ** 2) * errors[1]
        found[read] = np.maximum(np.vecdot(rest, rest), by_chance) / np.maximum(change, 1e-9)
        return found


def slips(words: list[str]) -> csr_array:
    """Return a number for each two ``words`` that differ by one letter, or by the order of two: (words, words).

    It is the same wherever the same letter stands for the same other, or for none. Case is ignored.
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
    numbers = 1 + (one * (longer >= 0)).astype(np.int64) * 2**32 + other * (longer <= 0)
    return csr_array((numbers[is_slip], (ones[is_slip], others[is_slip])), (len(words), len(words)))
