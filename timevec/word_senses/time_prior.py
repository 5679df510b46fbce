"""What a use's date says of its sense. Arrays have the shape (senses, uses), or several of those stacked."""

import numpy as np

_MOST_BINS = 64
_REACH = 25  # in uses: a time bin borrows from its neighbours in so far as it has fewer than some times this
_PULL = 5  # uses' worth of the overall shares in every bin's, so that none can feed on itself down to zero
# A context that seems to favour a sense strongly misleads more often than its odds say, so they count at this power.
# Lower, and more true first uses are passed over; higher, and more accidents are kept.
_TRUST = 0.8
_LEAST_BEGUN = 1e-3
_ROUNDS = 10


class TimePrior:
    """Smooths memberships over the ``times`` of their uses. Only the proportions of ``weights`` in a bin matter."""

    def __init__(self, times: np.ndarray, weights: np.ndarray | None = None) -> None:
        self._firsts = np.unique(times)
        if len(self._firsts) > _MOST_BINS:
            self._firsts = np.unique(np.sort(times)[np.arange(_MOST_BINS) * len(times) // _MOST_BINS])
        self.bins = self.bins_of(times)
        self.sizes = np.bincount(self.bins)
        middles = np.cumsum(self.sizes) - self.sizes / 2
        blend = (np.exp(-np.abs(middles - middles[:, None]) / _REACH) + _PULL / len(times))[self.bins]
        if weights is not None:
            blend *= (weights * (self.sizes / np.bincount(self.bins, weights))[self.bins])[:, None]
        self._blend = (blend / blend.sum(axis=0)).astype(np.float32)

    def bins_of(self, times: np.ndarray) -> np.ndarray:
        """The bin of each time; for one that had no use, that of the last before it."""
        return np.maximum(self._firsts.searchsorted(times, side="right") - 1, 0)

    def shares(self, memberships: np.ndarray) -> np.ndarray:
        """Return the smoothed shares, of shape (senses, bins)."""
        return np.tensordot(memberships, self._blend, 1)

    def fit(self, likelihoods: np.ndarray) -> np.ndarray:
        """Return the shares that best explain the uses' ``likelihoods``, times the chance that each sense has begun.

        Smoothing alone would lend a sense some share of every earlier time, and with it confidence in accidents.
        """
        priors = self.shares(posterior(likelihoods, 1))
        for _ in range(_ROUNDS):
            priors = self.shares(posterior(likelihoods, priors[:, self.bins]))
        own = priors[:, self.bins]
        gains = np.stack([np.bincount(self.bins, row) for row in _log_ratios(posterior(likelihoods, own), own)[1]])
        from_then = gains[:, ::-1].cumsum(axis=1)[:, ::-1]
        from_then[:, 0] += np.log(max(len(self.sizes) - 1, 1))  # even odds that the sense was always there
        begun = np.logaddexp.accumulate(from_then, axis=1)
        return posterior(np.maximum(np.exp(begun - begun[:, -1:]), _LEAST_BEGUN), priors)


def posterior(likelihoods: np.ndarray, priors: np.ndarray | float) -> np.ndarray:
    """Return the probability of each sense for each use, by Bayes's rule."""
    joint = likelihoods * priors + 1e-12
    return joint / joint.sum(axis=-2, keepdims=True)


def is_isolated(memberships: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Return whether each sense probably began after each of the earliest uses, which are in order of time.

    Among hundreds of uses from before a sense began, a few look like it by accident. What gives them away is the run
    after them in which it does not come back. So each use is weighed as the first: none before it has the sense, and
    those after it have it at the ``priors`` of their date.
    """
    as_sense, as_any = _log_ratios(memberships, priors)
    as_first = as_sense + as_any.sum(axis=1, keepdims=True) - as_any.cumsum(axis=1)
    begun = np.logaddexp.accumulate(np.pad(as_first, ((0, 0), (0, 1))), axis=1)
    has_rival = (priors > 0).sum(axis=0) > 1  # a seeded sense may be absent, and then the other has none
    return (begun[:, :-1] < begun[:, -1:] - np.log(2)) & has_rival


def _log_ratios(memberships: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each context's log likelihood as the sense, and as any, against there being no such sense."""
    memberships, priors = (np.clip(own, 1e-9, 1 - 1e-9, dtype=float) for own in (memberships, priors))
    as_sense = priors * (memberships / (1 - memberships) * (1 - priors) / priors) ** _TRUST
    return np.log(as_sense), np.log(1 - priors + as_sense)
