"""Fits senses to seeds, which say what to look for but do not prove that it is there."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import bdtrc, softmax

from timevec.contexts.weighing import REACH
from timevec.corpus.finding import Positions
from timevec.stats.cells import Floats
from timevec.vectors import cosine
from timevec.word_senses.distinctness import Judge
from timevec.word_senses.dividing import divide
from timevec.word_senses.features import UseFeatures
from timevec.word_senses.mixture import Mixture
from timevec.word_senses.seeds import SEED_WORD_ODDS
from timevec.word_senses.time_prior import posterior

_ROUNDS = 3  # more would let the senses drift to whatever divides the uses best
# In standard deviations of ordinary text: how near a sense's uses are to its seeds, and how much nearer than to others.
_NEAR, _NEARER = 0.4, 0.3
_STRIKING, _BY_CHANCE = 0.01, 0.001  # the share of ordinary text that is as near, and the level of the test for more
_LIFT = 2  # a seed word is near a use this many times as often as chance would have it, just by sharing its genre
_MISLABELLED = 0.1  # of the uses, even by a division that is the one that the labels mean
_UNASKED = np.log(20)  # the odds, before any label is seen, that the labels mean the senses that are found unasked
_FOLDS = 5


def by_words(
    mixture: Mixture, judge: Judge, features: UseFeatures, topics: Floats, rows: list[Positions], evidence: np.ndarray
) -> tuple[np.ndarray, Positions]:
    """Return the memberships of the senses that are there, and which those are. One after the last fits no seed.

    ``rows`` has each sense's seed words, and ``evidence`` what the seeds say outright of each use.
    """
    directions = np.stack([cosine.unit(features.space.directions[own]).sum(axis=0) for own in rows])
    ordinary = features.ordinary_topics @ directions.T
    mean, spread = ordinary.mean(axis=0), np.maximum(ordinary.std(axis=0), 1e-12)
    nearness = (topics @ directions.T - mean) / spread
    unasked = divide(mixture, None, judge)
    is_striking = _leads(nearness) > np.quantile((ordinary - mean) / spread, 1 - _STRIKING, axis=0)
    # A sense too small to get a part of its own may still show: in more striking uses, or more of its words, than
    # chance gives, or in a part that is found without the seeds.
    has_word, rates = evidence == SEED_WORD_ODDS, [_LIFT * 2 * REACH * features.space.shares[own].sum() for own in rows]
    is_shown, anchors = _exceeds(is_striking, _STRIKING) | _exceeds(has_word, rates), is_striking | has_word
    for parts in unasked, divide(mixture, min(len(rows), len(topics)), judge):
        is_kin = (_margins(_means(parts, nearness)) >= 0)[parts.argmax(axis=1)] & (parts.shape[1] > 1)
        is_shown, anchors = is_shown | is_kin.any(axis=0), anchors | is_kin
    is_labelled, is_unseeded = evidence > SEED_WORD_ODDS, np.zeros(len(topics), bool)
    if all(map(len, rows)) and unasked.shape[1] > 1:
        fits = _means(unasked, nearness).max(axis=1) >= _NEAR
        fits[unasked.argmax(axis=1)[is_labelled.any(axis=1)]] = True
        is_unseeded = ~fits[unasked.argmax(axis=1)] & ~is_striking.any(axis=1)
    starts = np.column_stack([_start(mixture, evidence, nearness), 1e3 * is_unseeded])
    evidence = np.column_stack([evidence, np.ones(len(topics))])
    present, is_settled = np.flatnonzero(starts.any(axis=0)), np.append(is_labelled.any(axis=0), True)
    while len(present):
        memberships = posterior(starts[:, present], np.ones(1))
        if len(present) > 1:
            memberships = mixture.refine(memberships, evidence[:, present], _ROUNDS)
        # Any uses can be cut in two, so a sense must show that its part is the one that its seeds describe.
        margins = _margins(_means(memberships, np.pad(nearness, ((0, 0), (0, 1)))[:, present])).diagonal().copy()
        margins[is_settled[present]] = 0
        if margins.min() >= 0:
            return memberships, present
        worst = present[margins.argmin()]
        if not is_shown[worst]:
            present = present[present != worst]
            continue
        starts[:, worst], is_settled[worst] = 1e3 * anchors[:, worst], True
        if len(present) == 1:
            starts[:, -1], present = 1, np.append(present, len(rows))
    return np.ones((len(topics), 1)), np.array([len(rows)])


def by_labels(mixture: Mixture, judge: Judge, evidence: np.ndarray) -> np.ndarray:
    """Return the memberships of senses that only labelled uses define.

    A few labels, perhaps all of one decade, are too little to learn from, but enough to name the senses that are found
    unasked. So those and the senses learnt from the labels are blended, by how well each foretells the labels.
    """
    n_senses, labelled = evidence.shape[1], np.flatnonzero(evidence.max(axis=1) > 1)
    labels = evidence[labelled].argmax(axis=1)
    chances = _MISLABELLED / n_senses + (1 - _MISLABELLED) * np.eye(n_senses)

    def learnt(evidence: np.ndarray) -> np.ndarray:
        return mixture.refine(_start(mixture, evidence), evidence, _ROUNDS)

    candidates, scores = [learnt(evidence)], [0.0]
    folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
    for fold in np.unique(folds):
        held, rest = labelled[folds == fold], evidence.copy()
        rest[held] = 1
        scores[0] += np.log((learnt(rest)[held] * chances[labels[folds == fold]]).sum(axis=1)).sum()
    for parts in divide(mixture, n_senses, judge), divide(mixture, None, judge):
        fits = parts[labelled].T @ np.log(chances[labels])  # (parts, senses): as if all of the part had the sense
        leanings = fits + np.log(_means(parts, candidates[0]))
        naming, (matched, senses) = leanings.argmax(axis=1), linear_sum_assignment(leanings, maximize=True)
        naming[matched] = senses
        if len(matched) == n_senses:
            candidates.append(posterior(parts @ np.eye(n_senses)[naming], evidence))
            scores.append(fits[np.arange(len(fits)), naming].sum() - len(fits) * np.log(n_senses) + _UNASKED)
    return np.average(candidates, axis=0, weights=softmax(scores))


def _start(mixture: Mixture, evidence: np.ndarray, nearness: np.ndarray | None = None) -> np.ndarray:
    """Lean each use towards the senses whose seed words, or whose uses with ``evidence``, it is like."""
    by_uses = _standardised(mixture.similarities @ np.minimum(np.log(evidence), 2 * np.log(SEED_WORD_ODDS)))
    leanings = by_uses if nearness is None else _standardised(by_uses + _standardised(nearness))
    return posterior(np.exp(2 * leanings.clip(-10, 10)), evidence)


def _exceeds(marks: np.ndarray, rates: float | list[float]) -> np.ndarray:
    """Whether each column has significantly more marks than its rate would give."""
    return bdtrc(marks.sum(axis=0) - 1, len(marks), np.minimum(rates, 1)) < _BY_CHANCE


def _margins(nearness: np.ndarray) -> np.ndarray:
    """Zero or more where a part is near enough to a sense's seeds, and nearer than to the others."""
    return np.minimum(nearness - _NEAR, _leads(nearness) - _NEARER)


def _leads(nearness: np.ndarray) -> np.ndarray:
    """How much each column exceeds the largest of the others, and zero."""
    ranked = np.sort(np.pad(nearness, ((0, 0), (0, 1))), axis=1)
    return nearness - np.where(nearness == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])


def _means(memberships: np.ndarray, values: np.ndarray) -> np.ndarray:
    return memberships.T @ values / np.maximum(memberships.sum(axis=0), 1e-12)[:, None]


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-12)
