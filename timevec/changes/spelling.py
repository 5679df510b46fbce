"""Words that gain or lose the uses of one spelt almost alike: "fame" those of "same", where long s is read as f."""

from itertools import takewhile

import numpy as np
from scipy.sparse import csr_array

from timevec.changes.engine import Batch, Engine
from timevec.contexts.sampling import runs
from timevec.stats.cells import FEWEST_USES, Doubles, Labels, Places

_LONGEST = 24  # letters that are compared
_SHORTEST_SHARED = 2  # letters; with one, every short word would be like every other
_RISE = 1.25  # of the word's rate, at least
_ODDS = 2.0  # the least by which it gains on the other
_BALANCE = 2.0  # the most by which what the one gains differs from what the other loses, if they are to balance
_USES_READ = 256  # of the other
_LEFT, _LEFT_IN_BALANCE = 0.2, 0.5  # of the change, that the other's uses may leave unexplained
_VANISHED, _WIDELY_USED = 0.05, 10  # of the other's rate; and the weight of its uses, which one witness cannot reach


class Respellings:
    """Finds the word whose uses another took over.

    The two must be spelt almost alike, the one must gain on the other in frequency, and so many uses of the other must
    explain its change: nearly all of it; half, if the other loses as many; or any part, if that was widely used and
    vanishes. Two forms of one word, as "flow" and "flows", explain each other anyway, so their counts must balance.
    """

    def __init__(self, engine: Engine) -> None:
        corpus, self._engine = engine.corpus, engine
        n_words = np.count_nonzero(corpus.word_counts >= FEWEST_USES)
        self._alike = spelt_alike(corpus.words[:n_words])
        is_judged = np.isin(np.arange(len(corpus.periods)), engine.design.periods)
        self._counts = csr_array(corpus.counts[:, :n_words].T.multiply(is_judged))
        self._tokens = corpus.period_tokens * is_judged

    def sources(self, batch: Batch, when: Labels, words: Places, tokens: Labels) -> dict[int, tuple[int, int]]:
        """Return the token whose uses each of ``words`` has on one side of its date, if any, and that side.

        The keys are places in ``words``, whose ``tokens`` are given; -1 is for one that is not to be judged.
        """
        places = np.flatnonzero((tokens >= 0) & (tokens < self._alike.shape[0]))
        pairs = self._alike[tokens[places]].tocoo()
        places, others = places[pairs.row], pairs.col
        own, theirs = (self._rates(each, when[words[places]]) for each in (tokens[places], others))
        sides, at = own.argmax(axis=0), np.arange(len(places))
        high, low, left, whole = own[sides, at], own[1 - sides, at], theirs[sides, at], theirs[1 - sides, at]
        gains = (high >= _RISE * low) & (high * whole >= _ODDS * low * left) & (high - low <= _BALANCE**2 * whole)
        spelt = self._engine.corpus.words
        gains[gains] = [
            _is_one_slip(spelt[a], spelt[b]) for a, b in zip(tokens[places[gains]], others[gains], strict=True)
        ]
        if not gains.any():
            return {}
        places, others, sides, high, low, left, whole = (
            own[gains] for own in (places, others, sides, high, low, left, whole)
        )
        unexplained, weights = self._unexplained(batch, when, words[places], others, sides, 1 - low / high)
        is_balanced = (high - low <= _BALANCE * (whole - left)) & (whole - left <= _BALANCE * (high - low))
        is_replaced = is_balanced & (left <= _VANISHED * whole) & (weights >= _WIDELY_USED)
        is_ending = [
            len({spelt[a], spelt[a][:-1]} & {spelt[b], spelt[b][:-1]}) > 0
            for a, b in zip(tokens[places], others, strict=True)
        ]
        is_source = unexplained <= np.select([is_replaced, is_balanced, is_ending], [1, _LEFT_IN_BALANCE, 0], _LEFT)
        best = [at for at in np.argsort(-unexplained).tolist() if is_source[at]]  # of a word's sources, the last stays
        return {int(places[at]): (int(others[at]), int(sides[at])) for at in best}

    def _rates(self, tokens: np.ndarray, when: Labels) -> Doubles:
        """The share of the text that each of ``tokens`` has before its date, and after it: (2, tokens)."""
        counts, before = self._counts[tokens].tocoo(), np.append(0, self._tokens.cumsum())[when]
        uses = np.bincount((counts.col >= when[counts.row]) * len(when) + counts.row, counts.data, 2 * len(when))
        return uses.reshape(2, -1) / np.maximum([before, self._tokens.sum() - before], 1)

    def _unexplained(
        self, batch: Batch, when: Labels, words: Places, others: np.ndarray, sides: Places, shares: Doubles
    ) -> Doubles:
        """Return the part of each word's change that is left if, on one of its ``sides``, some ``shares`` of its uses
        are those of one of ``others``; and the weight of that one's uses on the opposite side: (2, words)."""
        found = np.full((2, len(words)), np.nan)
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
        found[:, read] = np.maximum(np.vecdot(rest, rest), by_chance) / np.maximum(change, 1e-9), weights
        return found


def _is_one_slip(one: str, other: str) -> bool:
    """Whether two words differ by one letter, or by the order of two."""
    one, other = one.casefold(), other.casefold()
    for _ in "start", "end":
        shared = sum(takewhile(bool, map(str.__eq__, one, other)))
        one, other = one[shared:][::-1], other[shared:][::-1]
    return max(len(one), len(other)) <= 1 or (len(one) == 2 and one == other[::-1])


def spelt_alike(words: list[str]) -> csr_array:
    """Return which ``words`` are the same, but for case, once each has dropped a letter or none: (words, words)."""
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
    return forms @ forms.T
