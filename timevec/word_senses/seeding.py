"""Fits senses to seeds. A few words or labels are too little to learn from, but enough to name the parts that are found
without them. So a sense starts from the parts that its seeds name, and from the uses that they mark.
"""

import numpy as np
from scipy.special import bdtr, bdtrc

from timevec.corpus.finding import Positions
from timevec.stats.cells import Floats
from timevec.support.cautions import warn
from timevec.word_senses.dividing import Contexts, divide
from timevec.word_senses.mixture import Mixture
from timevec.word_senses.seeds import Seeds
from timevec.word_senses.time_prior import posterior

_ROUNDS = 3  # more would let the senses drift to whatever divides the uses best
# In standard deviations of ordinary text: how near a sense's uses are to its seeds, and how much nearer than to others.
_NEAR, _NEARER = 0.4, 0.3
_STRIKING, _BY_CHANCE = 0.01, 0.001  # the share of ordinary text that is as near, and the level of the test for more
_LIFT = 2  # a seed word is near a use this many times as often as chance would have it, just by sharing its genre
_MISLABELLED, _AT_ODDS = 0.1, 0.15  # of the uses, even by the part that labels mean; and the level of the test for more
_LIKENESS = 3  # in naming a part, a standard deviation of likeness to a sense's labelled uses is worth so many of them
_LABEL_WEIGHT, _PARTS_WEIGHT = 0.1, 2  # what speaks for a fit and against it from the start, in labels foretold
_BY_LUCK = 0.1  # the chance above which labels may have been foretold by luck


def seeded(
    mixture: Mixture, contexts: Contexts, seeds: Seeds, places: Positions, ordinary: Floats
) -> tuple[np.ndarray, Positions]:
    """Return the memberships of the senses that are there, and which those are. One after the last fits no seed.

    Any uses can be cut in two, so a sense must show itself: by a label, by more of its words or more uses that are
    strikingly near to them than chance gives, or by a part that is near them. ``ordinary`` has topics of any words.
    """
    usual, directions = seeds.directions @ ordinary.T, seeds.directions
    mean, spread = usual.mean(axis=1, keepdims=True), np.maximum(usual.std(axis=1, keepdims=True), 1e-12)
    nearness, has_word = (directions @ contexts.topics.T - mean) / spread, seeds.has_word[:, places]
    is_striking = _leads(nearness) > np.quantile((usual - mean) / spread, 1 - _STRIKING, axis=1, keepdims=True)
    is_labelled = seeds.labels[places] == np.arange(len(directions))[:, None]
    is_shown = _exceeds(is_striking, _STRIKING) | _exceeds(has_word, _LIFT * seeds.rates) | is_labelled.any(axis=1)
    unasked = divide(mixture, contexts)
    parts = unasked if len(unasked) >= len(directions) else divide(mixture, contexts, min(len(directions), len(places)))
    is_kin = np.zeros(nearness.shape, bool)
    for own in unasked, parts:
        senses = own.argmax(axis=0)
        means, votes = _means(nearness, own), is_labelled @ np.eye(len(own), dtype=int)[senses]
        is_near = (means >= _NEAR) & (_leads(means) >= _NEARER)
        others = votes.sum(axis=0) - votes
        is_agreed = (_leads(votes) > 0) & (bdtrc(others - 1, others + votes, _MISLABELLED) > _AT_ODDS)
        is_named = np.where(is_near.any(axis=0), is_near, is_agreed)[:, senses]
        is_kin = np.where(is_named.any(axis=0), is_named, is_kin)
    is_shown |= is_kin.any(axis=1)
    is_other = ~is_kin.any(axis=0) & (_means(nearness, unasked).max(axis=0) < _NEAR)[unasked.argmax(axis=0)]
    is_other &= (len(unasked) > 1 and directions.any(axis=1).all()) or is_shown.sum() < 2
    marks = np.vstack([(is_kin + 20 * (is_striking | has_word)) * is_shown[:, None], is_other])
    present = np.flatnonzero(np.append(is_shown, is_other.any() or not is_shown.any()))
    if len(present) == 1:
        return np.ones((1, len(places))), present
    marks, evidence = marks[present], seeds.evidence(places)[present]
    start = posterior(np.where(marks.any(axis=0), marks, _likeness(mixture, np.log(evidence) + (marks > 0))), evidence)
    refitted = mixture.refine(start, 1 if marks.any(axis=0).all() else _ROUNDS, evidence)
    if directions.any() or present[-1] == len(directions):
        return refitted, present
    return posterior(_held_to_parts(mixture, refitted, parts, is_labelled), evidence), present


def _held_to_parts(mixture: Mixture, refitted: np.ndarray, parts: np.ndarray, is_labelled: np.ndarray) -> np.ndarray:
    """Blend the senses that were fitted to labels with the parts that the labels merely name.

    A fit follows the accidents of a few labels. It counts for more as they grow in number, and in so far as they
    foretell each other better than the parts foretell them.
    """
    known, sizes = is_labelled.any(axis=0), is_labelled.sum(axis=1, keepdims=True)
    leanings = mixture.held_out(is_labelled / sizes - (is_labelled / sizes).mean(axis=0))
    names = (is_labelled @ parts.T + _LIKENESS * _means(leanings / max(leanings.std(), 1e-12), parts)).argmax(axis=0)
    own, labels = mixture.directions[known], is_labelled[:, known]
    held_out = (labels @ own @ own.T - labels * (own**2).sum(axis=1)) / np.maximum(sizes - labels, 1)
    guesses = np.stack([names[parts.argmax(axis=0)[known]], held_out.argmax(axis=0)])
    by_parts, by_labels = (guesses != labels.argmax(axis=0)).sum(axis=1)
    if bdtr(min(by_parts, by_labels), len(own), 1 - 1 / len(sizes)) > _BY_LUCK:
        warn("the labelled uses are too few or too alike to tell their senses apart, which may be swapped; label more")
    lead = max(by_parts - by_labels, 0) + len(own) * _LABEL_WEIGHT
    trust = lead / (lead + by_labels + _PARTS_WEIGHT) if len(set(names)) == len(sizes) else 1
    return trust * refitted + (1 - trust) * np.eye(len(sizes), dtype=np.float32)[names].T @ parts


def _likeness(mixture: Mixture, marks: np.ndarray) -> np.ndarray:
    """Lean each use towards the senses whose marked uses it is like."""
    leanings = marks @ mixture.directions @ mixture.directions.T - marks
    return np.exp(2 * (leanings / np.maximum(leanings.std(axis=-1, keepdims=True), 1e-12)).clip(-10, 10))


def _exceeds(marks: np.ndarray, rates: np.ndarray | float) -> np.ndarray:
    """Whether each row has significantly more marks than its rate would give."""
    return bdtrc(marks.sum(axis=1) - 1, marks.shape[1], np.minimum(rates, 1)) < _BY_CHANCE


def _leads(values: np.ndarray) -> np.ndarray:
    """How much each row exceeds the largest of the others, and zero."""
    second, first = np.sort(np.pad(values, ((0, 1), (0, 0))), axis=0)[-2:]
    return values - np.where(values == first, second, first)


def _means(values: np.ndarray, parts: np.ndarray) -> np.ndarray:
    return values @ parts.T / np.maximum(parts.sum(axis=1), 1e-12)
