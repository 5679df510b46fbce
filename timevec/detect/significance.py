"""Whether a word's use differs across some split: do independent folds of witnesses agree on how?

Each fold has a contrast between its uses before and after the split. The statistic sums the cosines of different
folds' contrasts, so no single witness can make it large. Its variance and skewness, had the witnesses fallen in another
order, follow from the word's own cosines; a chi-squared distribution with those moments supplies the tail.
Where a fold has few uses on one side, its contrast leans one way by chance alone, which is allowed for (`_cells.pxd`).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import binom, chdtrc, gammaln, ndtr, ndtri

from timevec.detect import _contrasts, tuning
from timevec.detect.evidence import Evidence
from timevec.detect.witnesses import Labels

Doubles = NDArray[np.float64]


class Contrasts(NamedTuple):
    """Each word's surest split. A word that has none to test has -1 and NaN."""

    split: Labels  # the first level after it
    score: Doubles  # how far the folds' agreement is beyond chance, as a standard normal variable
    tries: Doubles  # how many independent splits the search amounts to
    distance: Doubles  # between the mean contexts before and after, squared, with chance taken out
    freedom: Doubles  # the number of directions in which its folds vary, in effect

    def p_values(self) -> Doubles:
        """The chance of such a score at any of the splits that were tried."""
        return -np.expm1(self.tries * np.log1p(-np.clip(ndtr(-self.score), 1e-300, 1 - 1e-12)))


def surest_contrasts(evidence: Evidence, levels: Labels, strata: Labels) -> Contrasts:
    """Test each word for a split between the lower and the higher ``levels`` of its uses, within their ``strata``."""
    order = np.argsort(evidence.owners * (levels.max(initial=0) + 1) + levels, kind="stable")
    n_uses = np.ones(len(order), np.int64) if evidence.n_uses is None else evidence.n_uses
    split, verdicts, tried = _contrasts.best_contrasts(
        evidence.vectors, evidence.weights, n_uses, evidence.starts, order, levels, evidence.folds, strata,
        tuning.FEWEST_USES, tuning.FEWEST_FOLDS,
    )  # fmt: skip
    tested = split >= 0
    agreement, distance, n_folds, fewest, mean_square, skewness = verdicts[tested].T
    freedom = 8 / np.maximum(skewness, tuning.LEAST_SKEWNESS) ** 2
    chi_squared = np.maximum(freedom + agreement * np.sqrt(freedom / mean_square), 1e-9)
    rarest = 1 / binom(n_folds, np.minimum(fewest, n_folds // 2))  # no order of the folds is less likely than this
    score = -ndtri(np.clip(chdtrc(freedom, chi_squared), rarest, 1 - 1e-12))
    columns = np.full((4, len(tested)), np.nan)
    tries = _independent_splits(tried[tested], chi_squared, freedom)
    columns[:, tested] = score, tries, distance, 1 / mean_square
    return Contrasts(split, *columns)


def _independent_splits(log_odds: Doubles, chi_squared: Doubles, freedom: Doubles) -> Doubles:
    """How many independent tries the search over splits amounts to.

    Neighbouring splits share most of their text. In the log odds of the text before a split the statistic is a
    stationary process, and Siegmund's approximation gives the chance that a step of it starts a new excursion.
    """
    # Far out this is the usual excess over the mean; the hazard also holds for middling values.
    level = np.maximum(chi_squared, freedom)
    log_density = freedom / 2 * np.log(level / 2) - level / 2 - gammaln(freedom / 2) - np.log(level)
    excess = 2 * np.sqrt(level) * np.exp(log_density) / (chdtrc(freedom, level) + 1e-300)
    excess = np.maximum(excess, (level - freedom) / np.sqrt(level))
    words, steps = np.nonzero(~np.isnan(log_odds[:, 1:]))
    half = excess[words] * np.sqrt(log_odds[words, steps + 1] - log_odds[words, steps]) / 2
    density = np.exp(-(half**2) / 2) / np.sqrt(2 * np.pi)
    new_excursions = 2 * half * (ndtr(half) - 0.5) / (half * ndtr(half) + density)
    return 1 + np.bincount(words, new_excursions, len(log_odds)).astype(np.float64)


def q_values(p_values: Doubles, weights: Doubles | None = None) -> Doubles:
    """Benjamini and Hochberg's false discovery rate for each p-value; NaN stays NaN.

    ``weights`` that are fixed beforehand share the allowance of false finds unevenly, and the rate still holds
    (Genovese, Roeder and Wasserman 2006).
    """
    # Imported here, as it takes half a second that those who only want a corpus's witnesses would pay.
    from scipy.stats import false_discovery_control

    q, tested = p_values.copy(), ~np.isnan(p_values)
    if tested.any():
        shares = 1 if weights is None else weights[tested] / weights[tested].mean()
        q[tested] = false_discovery_control(np.minimum(p_values[tested] / shares, 1))
    return q
