"""When a sense sets in, and which of its uses stand alone long before that.

Among hundreds of uses from before a sense began, a few look like it by accident, and they would be its first uses.
What gives them away is the run of uses after them in which the sense does not come back.
"""

import numpy as np

from timevec.word_senses.mixture import DOUBT
from timevec.word_senses.time_prior import TimePrior, posterior

# A context that seems to favour a sense strongly misleads more often than its odds say, so they count at this power.
# Lower, and more true first uses are passed over; higher, and more accidents are kept.
_TRUST = 0.8
_LABELLED = 100 / DOUBT  # odds that no context or seed word can give
_LEAST_BEGUN = 1e-3
_ROUNDS = 10
_LEAST_RISE, _LEAST_SCORE = 0.1, 2.0  # of a rising sense: in its share, and in standard errors
_AGREEMENT = 0.7  # its score at the word's date over that at its own best date: half the variance explained


def fit_priors(likelihoods: np.ndarray, time: TimePrior) -> np.ndarray:
    """Return the shares, (stretches, senses), that best explain the uses' ``likelihoods``.

    Each is multiplied by the chance that its sense has begun, which is one half before any use is seen. Smoothing alone
    would lend a sense some share of every earlier period, and with it confidence in accidents.
    """
    priors = time.shares(posterior(likelihoods, np.ones(1)))
    for _ in range(_ROUNDS):
        priors = time.shares(posterior(likelihoods, priors[time.stretches]))
    if priors.shape[1] == 1:
        return priors
    own = priors[time.stretches]
    as_any = _weighed(posterior(likelihoods, own), own)[2]
    gains = np.column_stack([np.bincount(time.stretches, column) for column in as_any.T])
    from_then = gains[::-1].cumsum(axis=0)[::-1]
    from_then[0] += np.log(max(len(priors) - 1, 1))
    begun = np.logaddexp.accumulate(from_then, axis=0)
    return posterior(np.maximum(np.exp(begun - begun[-1]), _LEAST_BEGUN), priors)


def is_isolated(memberships: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Return, for each use and sense, whether the sense probably began later and the use is not labelled.

    Each use is weighed as the sense's first: none before it has the sense, and those after it have it at the share of
    their date. So is the chance that the sense has not begun by the last.

    Parameters
    ----------
    memberships, priors : arrays of shape (uses, senses)
        Each sense's probability, and its share at the use's date, for the earliest uses in order of time.
    """
    if memberships.shape[1] == 1:
        return np.zeros(memberships.shape, bool)
    odds, as_sense, as_any = _weighed(memberships, priors)
    as_first = as_sense + as_any.sum(axis=0) - as_any.cumsum(axis=0)
    begun = np.logaddexp.accumulate(np.pad(as_first, ((0, 1), (0, 0))), axis=0)
    return (begun[:-1] < begun[-1] - np.log(2)) & (odds < _LABELLED)


def rising_sense(memberships: np.ndarray, weights: np.ndarray, periods: np.ndarray, when: int) -> int | None:
    """Return the sense whose share rises most into the period ``when``, if that is a real rise, and about then."""
    used, periods = np.unique(periods, return_inverse=True)
    if not 0 < (split := int(used.searchsorted(when))) < len(used):
        return None
    sums = np.column_stack([np.bincount(periods, weights * own) for own in memberships.T]).cumsum(axis=0)
    totals, squares = sums.sum(axis=1, keepdims=True), np.bincount(periods, weights**2).cumsum()[:, None]
    later, share = totals[-1] - totals[:-1], sums[-1] / totals[-1]
    rises = (sums[-1] - sums[:-1]) / later - sums[:-1] / totals[:-1]  # (dates, senses)
    scarcity = squares[:-1] / totals[:-1] ** 2 + (squares[-1] - squares[:-1]) / later**2
    scores = rises / np.sqrt(np.maximum(share * (1 - share) * scarcity, 1e-12))
    own = scores[split - 1]
    is_rising = (
        (rises[split - 1] >= _LEAST_RISE) & (own >= _LEAST_SCORE) & (own >= _AGREEMENT * abs(scores).max(axis=0))
    )
    return int(np.where(is_rising, own, 0).argmax()) if is_rising.any() else None


def _weighed(memberships: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each context's odds, and its log likelihood as the sense and as any, against there being no such sense."""
    memberships, priors = memberships.clip(1e-15, 1 - 1e-15), priors.clip(1e-9, 1 - 1e-9)
    odds = memberships / (1 - memberships) * (1 - priors) / priors
    as_sense = priors * odds**_TRUST
    return odds, np.log(as_sense), np.log(1 - priors + as_sense)
