"""Dependence that guessed witnesses did not capture, measured across words and taken out of every score.

It is read from a negative control: a contrast in which a lasting change does not show, but whatever some texts share
by accident counts as much as in the real one. The scores that words get there are an empirical null (Efron 2004).
"""

from typing import NamedTuple, Self

import numpy as np

from timevec.stats.cells import Doubles

_NORMAL_QUARTILE = 0.6745
_ERROR_OF_QUARTILES = 1.2  # of their middle and their spread, times the root of the sample's size
_FEWEST_WORDS = 40
_BAND_WORDS, _BAND_GROWTH = 400, 1.5  # in the commonest band of frequency, and from one band to the next
_TAIL = 0.5  # some words are far more tied to their sources than others, which makes the null's tail heavy


class EmpiricalNull(NamedTuple):
    """The middle and the spread of chance's scores for each word. They are never below 0 and 1."""

    middles: Doubles
    spreads: Doubles

    @classmethod
    def none(cls, n_words: int) -> Self:
        """The null of independent witnesses."""
        return cls(np.zeros(n_words), np.ones(n_words))

    @classmethod
    def of(cls, scores: Doubles, n_uses: np.ndarray) -> Self:
        """Read it from the ``scores``, some NaN, that words with about as many uses get in a negative control."""
        known, sizes = np.flatnonzero(~np.isnan(scores)), np.log(np.maximum(n_uses, 1))
        if len(known) < _FEWEST_WORDS:
            return cls.none(len(sizes))
        ends = np.cumsum(_BAND_WORDS * _BAND_GROWTH ** np.arange(40)).astype(np.intp)
        bands = np.split(known[np.argsort(-sizes[known], kind="stable")], ends[ends <= len(known) - _BAND_WORDS])[::-1]
        low, middle, high = np.transpose([np.quantile(scores[band], [0.25, 0.5, 0.75]) for band in bands])
        # Only what stands out from the error of these estimates is charged, or independent documents would pay too.
        error = _ERROR_OF_QUARTILES / np.sqrt([len(band) for band in bands])
        middles, spreads = np.maximum(middle - error, 0), np.maximum((high - low) / (2 * _NORMAL_QUARTILE) - error, 1)
        places = [np.median(sizes[band]) for band in bands]
        return cls(np.interp(sizes, places, middles), np.interp(sizes, places, spreads))

    def standardised(self, scores: Doubles) -> Doubles:
        """The words' ``scores`` on a scale where chance is standard normal again. The null is a shifted lognormal."""
        excess, skew = (scores - self.middles) / self.spreads, _TAIL * self.middles**2 / (1 + self.middles**2) + 1e-9
        return np.minimum(excess, np.log1p(skew * np.maximum(excess, 0)) / skew)
