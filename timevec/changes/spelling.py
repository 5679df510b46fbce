"""Words that gain or lose the uses of one spelt almost alike: "fame" those of "same", where long s is read as f."""

import numpy as np

from timevec.changes.divided import Divided
from timevec.changes.engine import Engine
from timevec.changes.variants import VANISHED, Variants
from timevec.stats.cells import Doubles, Places

_RISE = 1.25  # of the word's rate, at least
_BALANCE = 2.0  # the most by which what the one gains differs from what the other loses, if they are to balance
_USES_READ = 256  # of the other
_LEFT = 0.5  # of the change, that the other's uses may leave unexplained where the slip is no rule


def sources(engine: Engine, variants: Variants, divided: Divided, words: Places) -> dict[int, tuple[int, int]]:
    """Return the token whose uses each of ``words`` has on one side of its date, if any, and that side.

    The two must be spelt almost alike, and the one must be commoner on that side. In a large vocabulary that happens
    by chance, as to "along" and "among". So either the slip must be a rule at that date, or the other must vanish, lose
    as many uses as the one gains, and explain half of its change.
    """
    places, others, is_rule = variants.alike(divided.tokens[words], variants.edges[divided.when[words]])
    words, edges = words[places], variants.edges[divided.when[words[places]]]
    own, theirs = variants.rates(divided.tokens[words], edges), variants.rates(others, edges)
    sides = own.argmax(axis=0)
    (high, low), (left, whole) = (np.where(sides, rates[::-1], rates) for rates in (own, theirs))
    gains = (high >= _RISE * low) & (high > 0) & (high - low <= _BALANCE**2 * whole)
    is_balanced = (high - low <= _BALANCE * (whole - left)) & (whole - left <= _BALANCE * (high - low))
    is_rule = is_rule[np.arange(len(sides)), sides]
    kept = np.flatnonzero(gains & (is_rule | is_balanced & (left <= VANISHED * whole)))
    if not len(kept):
        return {}
    words, others, sides = words[kept], others[kept], sides[kept]
    unexplained, lead = _unexplained(engine, divided, words, others, sides, 1 - low[kept] / high[kept])
    is_source = np.where(is_rule[kept], unexplained <= 1, (unexplained <= _LEFT) & (lead > 0))
    best = [at for at in np.argsort(-unexplained).tolist() if is_source[at]]  # of a word's sources, the last stays
    return {int(words[at]): (int(others[at]), int(sides[at])) for at in best}


def _unexplained(
    engine: Engine, divided: Divided, words: Places, others: Places, sides: Places, shares: Doubles
) -> Doubles:
    """Return the part of each word's change that is left if, on one of its ``sides``, some ``shares`` of its uses are
    those of one of ``others``; and how much less that is than for the average word: (2, words)."""
    found, (uses, owners) = np.full((2, len(words)), np.nan), engine.uses_of(others, _USES_READ)
    periods = engine.design.periods[engine.design.pieces_of(uses)]
    is_kept = ((periods >= divided.when[words[owners]]) != sides[owners]) & (periods >= 0)
    if not is_kept.any():
        return found
    read, owners = np.unique(owners[is_kept], return_inverse=True)
    ours, theirs = divided.batch, engine.batch(uses[is_kept], owners)
    words, shares, ends = words[read], shares[read], np.array([sides[read], 1 - sides[read]])
    (high, low), places = divided.means[words, ends], divided.words[words]
    for_any_word = high - low + shares[:, None] * (ours.word_means[places] + low)
    rest = for_any_word - shares[:, None] * theirs.word_means
    # Nothing counts as explained more closely than chance allows, or few uses would fit any word.
    errors = ours.noise[places] / divided.weights[2 * words + ends]
    their_error = theirs.noise / theirs.series.totals(theirs.series.weights)
    by_chance = errors[0] + (1 - shares) ** 2 * errors[1] + shares**2 * their_error
    change = divided.lengths[words] ** 2 - (1 - (1 - shares) ** 2) * errors[1]
    left = np.maximum(np.vecdot(rest, rest), by_chance)
    found[:, read] = left / np.maximum(change, 1e-9), np.vecdot(for_any_word, for_any_word) - left
    return found
