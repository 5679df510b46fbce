"""The share of each period's uses that each rival form or sense has, and how sure that is."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from timevec.corpus.finding import Positions
from timevec.stats.cells import grouped

_LEAST_INFORMATION = 0.1
_FEWEST_FOUND_WITNESSES = 8  # in a period
# Where uses are hard to tell apart, the border between senses may be drawn in the wrong place, and more text of the
# same kind does not help. On merged words, the error from that is about this much of a label's standard deviation.
_BORDER_ERROR = 0.9


class Shares(NamedTuple):
    """Arrays of shape (periods, senses), NaN where a period has no use."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def table(self, rows: pd.Index, names: pd.Index, counts: np.ndarray) -> pd.DataFrame:
        """Return ``count``, ``share``, ``low`` and ``high`` by row and name. ``counts`` has all uses of each row."""
        index = rows.repeat(len(names)).to_frame(index=False)
        index.insert(index.shape[1], names.name, names.take(np.tile(np.arange(len(names)), len(rows))), True)
        columns = {
            "count": np.nan_to_num(self.value) * counts[:, None],
            "share": self.value,
            "low": self.low,
            "high": self.high,
        }
        return pd.DataFrame({name: own.ravel() for name, own in columns.items()}, pd.MultiIndex.from_frame(index))


def limit_links(witnesses: Positions, ids: np.ndarray, periods: Positions) -> Positions:
    """Cut up a witness that was found by likeness if it has much of a period, keeping the uses of one id together.

    Likeness can link most of a period, such as a decade's speeches on one agenda, and such a crowd is no single voice.
    """
    cells = grouped(periods, witnesses)[1]
    n_parts = np.ceil(_FEWEST_FOUND_WITNESSES * np.bincount(cells)[cells] / np.bincount(periods)[periods])
    return witnesses * _FEWEST_FOUND_WITNESSES + ids % n_parts.astype(np.int64)


def measure(
    memberships: np.ndarray, weights: np.ndarray, periods: Positions, witnesses: Positions, n_periods: int, level: float
) -> Shares:
    """Return the mean membership in each period, in a Wilson interval for the number of uses that it is worth.

    Uses are worth less if they come from few ``witnesses`` who each keep to one sense, or are hard to label.
    """
    shares = Shares(*np.full((3, n_periods, memberships.shape[1]), np.nan))
    used, periods = np.unique(periods, return_inverse=True)
    members, cells = grouped(periods, witnesses)
    cell_periods = periods[members]
    parts = weights / np.bincount(periods, weights)[periods]
    by_use, by_witness = np.bincount(periods, parts**2), np.bincount(cell_periods, np.bincount(cells, parts) ** 2)
    # With few witnesses their agreement is itself uncertain. Three degrees of freedom stand for what is known of text.
    quantile = stdtrit(len(cell_periods) - len(used) + 3, (1 + level) / 2)
    for sense, own in enumerate(memberships.T):
        share, doubt = np.bincount(periods, parts * own).clip(0, 1), np.bincount(periods, parts * own * (1 - own))
        information = np.maximum(1 - doubt / np.maximum(share * (1 - share), 1e-3), _LEAST_INFORMATION)
        agreement = _agreement(own, periods, cells, cell_periods)
        spread = quantile**2 * (agreement * by_witness + (1 - agreement) * by_use / information)
        low, high = wilson(share, spread)
        border = stdtrit(np.inf, (1 + level) / 2) * _BORDER_ERROR * np.sqrt(doubt)
        shares.value[used, sense] = share
        shares.low[used, sense] = np.maximum(share - np.hypot(share - low, border), 0)
        shares.high[used, sense] = np.minimum(share + np.hypot(high - share, border), 1)
    if memberships.shape[1] == 1:
        shares.value[used] = shares.low[used] = shares.high[used] = 1
    return shares


def wilson(share: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Wilson's interval. ``spread`` is the squared quantile over the effective number of uses."""
    centre, radius = share + spread / 2, np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (centre - radius) / (1 + spread), (centre + radius) / (1 + spread)


def _agreement(values: np.ndarray, periods: Positions, cells: Positions, cell_periods: Positions) -> float:
    """The correlation between two uses by one witness in one period, by analysis of variance; a half if unknown."""
    sizes, totals = np.bincount(cells), np.bincount(periods)
    means, period_means = np.bincount(cells, values) / sizes, np.bincount(periods, values) / totals
    n_between, n_within = len(sizes) - len(totals), len(values) - len(sizes)
    if not n_between or not n_within:
        return 0.5
    within = ((values - means[cells]) ** 2).sum() / n_within
    usual_size = (len(values) - (sizes**2 / totals[cell_periods]).sum()) / n_between
    between = max(sizes @ (means - period_means[cell_periods]) ** 2 / n_between - within, 0) / usual_size
    return float((n_between * between / max(between + within, 1e-12) + 0.5) / (n_between + 1))
