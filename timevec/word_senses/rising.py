"""Which sense a word's change is about."""

import numpy as np

from timevec.corpus.finding import Positions

_LEAST_RISE, _LEAST_SCORE = 0.1, 2.0  # of a rising sense: in its share, and in standard errors
_AGREEMENT = 0.6  # its score at the word's date over that at its own best date, which a slow rise leaves vague


def rising_sense(shares: np.ndarray, weights: np.ndarray, periods: Positions, when: int) -> int | None:
    """Return the sense whose ``shares`` rise most into the period ``when``, if that is a real rise, and about then.

    A clearer change at another date lends a rise to all dates, or hides one. So the time beyond it is left out.
    """
    used, periods = np.unique(periods, return_inverse=True)
    if not 0 < (split := int(used.searchsorted(when))) < len(used):
        return None
    sizes, squares, found = np.bincount(periods, weights), np.bincount(periods, weights**2), {}
    for sense, own in enumerate(shares[used].T):
        rises, scores = _rises(own, sizes, squares)
        best, date = int(abs(scores).argmax()) + 1, split - 1
        if not (is_clearest := scores[date] >= _AGREEMENT * abs(scores).max()) and best != split:
            side, date = (slice(best), date) if best > split else (slice(best, None), date - best)
            rises, scores = _rises(own[side], sizes[side], squares[side])
        if rises[date] >= _LEAST_RISE and scores[date] >= _LEAST_SCORE:
            found[sense] = is_clearest, scores[date]
    return max(found, key=found.__getitem__, default=None)


def _rises(shares: np.ndarray, sizes: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how much higher a share is after each date than before: as it is, and in standard errors."""
    sums, totals, squares = (shares * sizes).cumsum(), sizes.cumsum(), squares.cumsum()
    later, share = totals[-1] - totals[:-1], sums[-1] / totals[-1]
    rises = (sums[-1] - sums[:-1]) / later - sums[:-1] / totals[:-1]
    scarcity = squares[:-1] / totals[:-1] ** 2 + (squares[-1] - squares[:-1]) / later**2
    return rises, rises / np.sqrt(np.maximum(share * (1 - share) * scarcity, 1e-12))
