"""Words that gain or lose the uses of one spelt almost alike: "fame" those of "same", where long s is read as f."""

import numpy as np

from timevec.changes.divided import Divided
from timevec.changes.engine import Engine
from timevec.changes.variants import TAKEN, VANISHED, Variants
from timevec.stats.cells import Doubles, Places

_PART = 0.2  # of the word's uses on that side, and of its change, that must come from the other
_BALANCE = 2.0  # the most by which what the one gains differs from what the other loses, if they are to balance
_USES_READ = 256  # of the other
_LEFT = 0.5  # of the change, that the other's uses may leave unexplained where the slip is no rule


def sources(engine: Engine, variants: Variants, divided: Divided, words: Places) -> dict[int, tuple[int, int]]:
    """Return the token whose uses each of ``words`` has on one side of its date, if any, and that side.

    The two must be spelt almost alike, and their rates must fit. In a large vocabulary that happens by chance, as to
    "along" and "among". So either the slip must be a rule, or the other must vanish, lose as many uses as the one
    gains, and explain half of its change.
    """
    places, others, rules = variants.alike(divided.tokens[words])
    words, edges = words[places], variants.edges[divided.when[words[places]]]
    own, theirs = variants.rates(divided.tokens[words], edges), variants.rates(others, edges)
    sides = np.where(rules[:, 0] == rules[:, 1], own.argmax(axis=0), rules[:, 1])
    (high, low), (left, whole) = (np.where(sides, rates[::-1], rates) for rates in (own, theirs))
    gained, lost, is_rule = high - low, whole - left, rules.max(axis=1)
    is_replaced = (left <= VANISHED * whole) & (gained <= _BALANCE * lost) & (lost <= _BALANCE * gained)
    # Either rate also varies by chance, so under a rule the other's loss may stand in for the gain.
    gained = np.where(is_rule & (lost <= high), np.maximum(gained, lost), gained)
    fits = (gained > _PART * high) & (gained >= TAKEN[0] * whole) & (gained <= TAKEN[1] * whole)
    kept = np.flatnonzero(fits & (is_rule | is_replaced) & (others != divided.tokens[words]))
    if not len(kept):
        return {}
    words, others, sides = words[kept], others[kept], sides[kept]
    change, noise, rest, for_any = _fit(engine, divided, words, others, sides, gained[kept] / high[kept])
    is_plain = (rest <= _LEFT * change) & (rest < for_any)
    is_source = np.where(is_rule[kept], change - rest > _PART * (change - noise).clip(0), is_plain)
    order = np.argsort(rest - change)[::-1].tolist()  # of a word's sources, the last stays
    return {int(words[at]): (int(others[at]), int(sides[at])) for at in order if is_source[at]}


def _fit(engine: Engine, divided: Divided, words: Places, others: Places, sides: Places, shares: Doubles) -> Doubles:
    """Suppose that on one of its ``sides``, some ``shares`` of each word's uses are those of one of ``others``.

    Returns four squared lengths: the word's change, the part of it that is chance, what is then left of it, and what
    would be left with the average word for the other.
    """
    found, (uses, owners) = np.full((4, len(words)), np.nan), engine.uses_of(others, _USES_READ)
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
    noise = errors[0] + (1 - shares) ** 2 * errors[1]
    change = divided.lengths[words] ** 2 - errors.sum(axis=0) + noise
    left = np.maximum(np.vecdot(rest, rest), noise + shares**2 * their_error)
    found[:, read] = change, noise, left, np.vecdot(for_any_word, for_any_word)
    return found
