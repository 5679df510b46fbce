"""Finds senses unasked, by splitting one in two for as long as the halves are different enough.

Any word's uses fall into clusters, by topic or by set phrase, so a clear gap proves little. What sets two senses apart
is that their contexts have next to nothing in common, as with two different words; or that each use can be told from
the others to belong to one of them, and that their shares change. The constants were set on benchmarks/senses.py.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, entr

from timevec.corpus.finding import Positions
from timevec.stats.cells import Floats
from timevec.word_senses.mixture import Mixture, predict

_MOST_SENSES, _FEWEST_USES, _LEAST_SHARE = 6, 6, 0.03  # unless they are asked for
_GUESSES, _SMOOTHINGS, _REFINED, _ROUNDS = 64, 5, 6, 3
_LEAST_HALF, _SIZE_WEIGHT = 0.1, 0.15  # the smaller a half, the likelier it is to be a set phrase or an accident
_NEARLY_ALL = 0.8
_MERIT_SCALE = 0.05  # a split with this much less merit than another counts for 1 / e as much
_TIME_WEIGHT, _TIME_WEIGHT_TO_STAND = 2.5, 1.4  # the dates tell better where a border lies than whether there is one
_ENOUGH, _ENOUGH_BY_ENCODER = 1.0, 0.85  # an encoder's clusters were not chosen to differ in the model's own vectors
_CLEAR, _DATED = 1.08, 0.03
_BY_CHANCE, _BY_CHANCE_IF_CHANGED = 0.001, 0.05  # the word's own test has already shown that it changed


class Contexts(NamedTuple):
    """Some uses as the model's own vectors see them, whatever describes them in the mixture."""

    vectors: Floats
    topics: Floats  # judged apart as well, since one sense may stand in two different places of a sentence
    styles: Floats  # what was taken out of the vectors
    is_after: np.ndarray  # the word's own change


class _Split(NamedTuple):
    stands: bool
    merit: float
    members: Positions
    halves: np.ndarray  # (2, members)


def divide(mixture: Mixture, contexts: Contexts, n: int | None = None) -> np.ndarray:
    """Return the memberships, (senses, uses), of ``n`` senses or of as many as can be told apart."""
    size = len(mixture.vectors)
    fewest, memberships = max(_FEWEST_USES, _LEAST_SHARE * size), np.ones((1, size), np.float32)
    splits: dict[int, _Split] = {}
    while len(memberships) < (n or _MOST_SENSES):
        for sense in set(range(len(memberships))) - splits.keys():
            members = np.flatnonzero(memberships.argmax(axis=0) == sense)
            # Subjects come and go within any sense. So any date may part nearly all uses; but the later half only the
            # word's own, since that half may hold an old sense with the same grammar as the new one.
            is_after = contexts.is_after[members]
            is_later = len(memberships) == 2 and is_after.sum() > contexts.is_after.mean() * len(members)
            bins = mixture.time.bins[members] if len(members) > _NEARLY_ALL * size else is_after & is_later
            splits[sense] = _split(mixture, contexts, members, bins, fewest)
        sense = max(splits, key=lambda sense: splits[sense][:2])
        stands, _, members, halves = splits.pop(sense)
        if not n and not stands:
            break
        parts = np.tile(halves.mean(axis=1, keepdims=True), size)
        parts[:, members] = halves
        memberships = np.vstack([memberships, memberships[sense] * parts[1]])
        memberships[sense] *= parts[0]
        if len(memberships) > 2 and _smallest(refined := mixture.refine(memberships, _ROUNDS)) >= fewest:
            memberships = refined
    return memberships


def _split(mixture: Mixture, contexts: Contexts, members: Positions, bins: Positions, fewest: float) -> _Split:
    """Blend the best ways to halve some uses by their merit, so that uses on which they differ stay in doubt."""
    if len(members) < 4:
        return _Split(False, -9 + len(members), members, _halves(2 * np.arange(len(members)) >= len(members)))
    is_encoded = mixture.vectors is not contexts.vectors
    is_changed = len(members) == len(mixture.vectors) and 0 < contexts.is_after.mean() < 1
    if len(members) < len(mixture.vectors):
        mixture = Mixture(mixture.vectors[members], mixture.periods[members])
        contexts = Contexts(*(own[members] for own in contexts))
    views = [[contexts.vectors, contexts.topics]] + [[mixture.directions]] * is_encoded

    def merits(splits: np.ndarray, time_weight: float) -> np.ndarray:
        apart = np.max([_distinctness(own, splits[:, 1] > 0.5) for own in views], axis=0)
        return apart + time_weight * _dated(mixture.time.shares(splits[:, 1]), mixture.time.sizes)

    def preferences(splits: np.ndarray, least: float) -> np.ndarray:
        sizes = _smallest(splits)
        by_size = _SIZE_WEIGHT * np.log1p(sizes) - 9 * (sizes < least)
        return merits(splits, _TIME_WEIGHT) + _explained(contexts, splits[:, 1] > 0.5) + by_size

    # Noise that is passed from use to use settles along the gaps between them. The dates give guesses of their own.
    noise = np.random.default_rng(0).standard_normal((_GUESSES, len(members)), np.float32)
    for _ in range(_SMOOTHINGS):
        noise = predict(noise, mixture.votes)
    dates = np.vstack([contexts.is_after, mixture.periods > np.quantile(mixture.periods, [[0.25], [0.5], [0.75]])])
    later = predict(dates, mixture.votes)
    lopsided = later[0] - np.quantile(later[0], 1 - contexts.is_after.mean())
    by_noise, by_dates = _leaning(noise), _leaning(np.vstack([later, lopsided]))
    by_noise = by_noise[np.argsort(-preferences(by_noise, _LEAST_HALF * len(members)))[:_REFINED]]
    splits = mixture.refine(np.vstack([by_noise, mixture.refine(by_dates, _ROUNDS)]), _ROUNDS)
    scores = preferences(splits, fewest)
    best = splits[scores.argmax(), 1]
    aligned = np.where((splits[:, 1] @ (best - best.mean()) > 0)[:, None, None], splits, splits[:, ::-1])
    blend = np.average(aligned, axis=0, weights=np.exp((scores - scores.max()) / _MERIT_SCALE)).astype(np.float32)
    if _smallest(blend) >= fewest:
        merit, enough = merits(blend[None], _TIME_WEIGHT_TO_STAND).item(), _ENOUGH_BY_ENCODER if is_encoded else _ENOUGH
        stands = merit >= enough or _changes(mixture, contexts, blend[1] > 0.5, bins, is_changed)
        return _Split(stands, merit, members, blend)
    # Only a fixed number of senses calls for such a split. The largest sense is the best one to spoil.
    by_rank = _halves(2 * best.argsort(kind="stable").argsort() >= len(members))
    return _Split(False, -1 - 1 / len(members), members, blend if _smallest(blend) else by_rank)


def _changes(mixture: Mixture, contexts: Contexts, second: np.ndarray, bins: Positions, is_changed: bool) -> bool:
    """Whether held-out uses fall into the same two halves, and their shares differ in time.

    Senses of one genre have too much in common to stand by their merit.
    """
    _, bins, sizes = np.unique(bins, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return False
    level = _BY_CHANCE_IF_CHANGED if is_changed else _BY_CHANCE
    apart = _distinctness([contexts.vectors, contexts.topics], second[None]).item()
    # Taking out an era's style moves the uses that never had it, so the change must also show with it left in.
    for vectors in contexts.vectors, contexts.vectors + contexts.styles:
        scores = (mixture if vectors is mixture.vectors else Mixture(vectors, mixture.periods)).held_out(second)
        # The split was helped by the dates, so they are tested on what contexts alone say of it, by the G statistic.
        foretold, freedom = scores >= np.sort(scores)[-second.sum()], len(sizes) - 1
        nats = _entropy(foretold.mean()) * len(second)
        statistic = 2 * (nats - sizes @ _entropy(np.bincount(bins, foretold) / sizes))
        dated = (statistic - freedom) / max(2 * nats, 1)
        # The variance that the scores would explain if the halves were of one size.
        fit = max(np.corrcoef(scores, second)[0, 1], 0) ** 2
        fit /= fit + 4 * max(second.var(), _LEAST_HALF) * (1 - fit)
        if dated < _DATED or chdtrc(freedom, statistic) > level or fit + apart / 2 + 0.7 * dated < _CLEAR:
            return False
    return True


def _distinctness(views: list[Floats], is_second: np.ndarray) -> np.ndarray:
    """Return |a - b|^2 / (|a|^2 + |b|^2) for the means of each split's halves: 0 if they are alike, 1 if unrelated.

    Squared lengths come from products of different vectors, so a small half does not seem to lie further out.
    """
    halves, found = _halves(is_second), []
    sizes = halves.sum(axis=2)
    for vectors in views:
        sums = np.tensordot(halves, vectors, 1)
        within = (sums**2).sum(axis=2) - halves @ np.einsum("ud,ud->u", vectors, vectors)
        lengths = (within / np.maximum(sizes * (sizes - 1), 1)).sum(axis=1)
        across = (sums[:, 0] * sums[:, 1]).sum(axis=1) / np.maximum(sizes.prod(axis=1), 1)
        found.append((lengths > 1e-6) * (1 - 2 * across / np.maximum(lengths, 1e-6)))
    return np.mean(found, axis=0)


def _dated(shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the part of the doubt about a use's half that its date removes: Theil's uncertainty coefficient.

    A split counts as no more lopsided than one to three, or else any burst would make a sense.
    """
    doubt = _entropy(shares @ sizes / sizes.sum())
    return (doubt - _entropy(shares) @ sizes / sizes.sum()) / np.maximum(doubt, _entropy(0.25))


def _explained(contexts: Contexts, is_second: np.ndarray) -> np.ndarray:
    """Return the part of the word's own change that each split's shift in shares makes up."""
    sides = (contexts.is_after - contexts.is_after.mean()).astype(np.float32)
    change = sides @ contexts.vectors
    along, halves = contexts.vectors @ change / max(change @ change, 1e-12), is_second.astype(np.float32)
    return halves @ (along - along.mean()) / np.maximum(len(sides) * halves.var(axis=1), 1e-9) * (halves @ sides)


def _leaning(scores: Floats) -> Floats:
    return _halves((1 + np.tanh(3 * scores / (scores.std(axis=1, keepdims=True) + 1e-30))) / 2)


def _halves(second: np.ndarray) -> Floats:
    return np.stack([1 - second, second], axis=-2, dtype=np.float32)


def _smallest(memberships: np.ndarray) -> np.ndarray:
    """The uses of the smallest sense."""
    return (memberships > 0.5).sum(axis=-1).min(axis=-1)


def _entropy(share: np.ndarray | float) -> np.ndarray:
    return entr(share) + entr(np.maximum(1 - share, 0))
