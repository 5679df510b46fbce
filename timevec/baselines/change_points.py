"""Where one step fits a word's series best: for any method's vectors, and by Kulkarni et al.'s (2015) mean shift."""

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.vectors import Model, result_of
from timevec.vectors.changes import best_splits, explained_by_steps
from timevec.vectors.parts import ATTESTED_USES, period_column, period_labels, word_index

ROUNDING = 1e-10  # a step that explains no more than this is none
_NORMAL_IQR = 1.349
_BLOCK_VALUES = 2**16


def split_change(model: Model, *, adjusted: bool = False, min_count: int = ATTESTED_USES) -> pd.DataFrame:
    """Score each word by how much of its path one step explains.

    The score is the largest, over all splits, of ``n * m / (n + m)`` times the squared distance between the word's
    mean directions in the ``n`` attested periods before and the ``m`` after. With two periods it is their cosine
    distance. Unlike `change_scores`, it discounts a change that only a period or two bear out, so it ranks noisy
    vectors better, but it is not a size.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    adjusted : bool
        Centre each period's vectors first, and give each score as a z-score among words as frequent.
    min_count : int
        The uses that a period needs for a word to be attested in it.

    Returns
    -------
    DataFrame by word, largest first
        ``change``, and ``when``, the first period after the split. Words attested in one period only are left out.
    """
    model = result_of(model)
    attested = model.attested(min_count=min_count)
    rows = np.flatnonzero(attested.sum(axis=0) >= 2)
    centres = np.zeros((len(attested), 1, model.vector_size))
    if adjusted:
        for period in np.flatnonzero(attested.any(axis=1)).tolist():
            centres[period] = model.word_vectors.at(period)[attested[period]].mean(axis=0)
    when, _, score = best_splits(model.word_vectors, rows, attested[:, rows], centres)
    when[score <= ROUNDING], score[score <= ROUNDING] = -1, 0
    if adjusted:
        score = _z_scores(score, model.word_counts[rows])
    table = {"change": score, "when": period_column(model)[when]}
    return pd.DataFrame(table, index=word_index(model, rows)).sort_values("change", ascending=False, kind="stable")


def _z_scores(score: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Standardise distances within bands of frequency, by quartiles, which the real changes hardly move."""
    if not score.any():
        return score
    place, distance = np.log(counts + 1), np.sqrt(score)
    bands = np.array_split(np.argsort(place), max(1, round(len(place) ** 0.5 / 3)))
    middles = [np.median(place[band]) for band in bands]
    quartiles = np.array([np.quantile(distance[band], [0.25, 0.5, 0.75]) for band in bands])
    low, median, high = (np.interp(place, middles, quartile) for quartile in quartiles.T)
    # The floor serves a model in which most words hold quite still.
    return (distance - median) / np.maximum((high - low) / _NORMAL_IQR, 0.01 * distance.std() + 1e-12)


def mean_shift(
    series_by_period: pd.DataFrame | pd.Series,
    kind: str = "distance",
    *,
    threshold: float | None = 1.75,
    n_resamples: int = 1000,
    seed: int = 1,
) -> pd.DataFrame:
    """Find where each word's series shifts, and how seldom its values in random order shift as much there.

    Parameters
    ----------
    series_by_period : DataFrame by period with a column for each word, or one Series
        Missing values are passed over.
    kind : {"distance", "frequency"}
        "distance" is for ``1 - model.self_similarity(words)``. Each period is standardised over the words, so pass
        many, and only a rise counts. "frequency" is for ``model.frequency_over_time(words)``. Its logarithm is used,
        and a fall counts too.
    threshold : float or None
        For distances, the z-score that a period must exceed to be a change point. None lets every period be one.
    n_resamples : int
        The number of random orders.
    seed : int

    Returns
    -------
    DataFrame by word, surest first
        ``change``, the mean after the change point minus the mean before it (for frequencies, its size); ``when``,
        the first period after it; and ``p_value``, the smallest over the periods, uncorrected. A word with no
        candidate period has a change of 0 and a p-value of 1; one with fewer than two values has NaN.
    """
    checks.one_of("kind", kind, ("distance", "frequency"))
    threshold = -np.inf if threshold is None else checks.number("threshold", threshold, -np.inf)
    n_resamples = checks.whole_number("n_resamples", n_resamples, 1, 100_000)
    rng = np.random.default_rng(checks.whole_number("seed", seed, 0))
    table = pd.DataFrame(series_by_period, dtype=float)
    if len(table) < 2 or np.isinf(table.to_numpy()).any():
        raise ValueError("series_by_period must have a row for each of two periods or more, and no infinite value")
    is_distance = kind == "distance"
    values = _standardised(table) if is_distance else _logarithms(table)

    known = ~np.isnan(values)
    lengths, known_first = known.sum(axis=0), np.argsort(~known, axis=0, kind="stable")
    change, p_value = np.full((2, values.shape[1]), np.nan)
    when = np.full(values.shape[1], -1)
    for length in np.unique(lengths[lengths >= 2]).tolist():
        words = np.flatnonzero(lengths == length)
        periods = known_first[:length, words]
        series = values[periods, words]
        orders = rng.permuted(np.tile(np.arange(length), (n_resamples, 1)), axis=1)
        surplus, p_values = _test_splits(series, orders, two_sided=not is_distance)
        candidate = series[1:] > (threshold if is_distance else -np.inf)
        n_before = np.arange(1, length)[:, None]
        shifts = surplus * length / (n_before * (length - n_before))
        # A clear step has the smallest possible p-value at several splits; the one that fits best is its date.
        misfit = -np.sign(surplus) * explained_by_steps(surplus**2, np.ones(series.shape, bool))
        best = np.lexsort((misfit, p_values, ~candidate), axis=0)[0], np.arange(len(words))
        change[words] = np.where(candidate[best], shifts[best], 0)
        p_value[words] = np.where(candidate[best], p_values[best], 1)
        when[words] = np.where(candidate[best], periods[1:][best], -1)

    columns = {"change": change, "when": period_labels(table.index, when), "p_value": p_value}
    found = pd.DataFrame(columns, index=table.columns.rename("word"))
    return found.sort_values(["p_value", "change"], ascending=[True, False])


def _standardised(table: pd.DataFrame) -> np.ndarray:
    if table.shape[1] < 10:
        raise ValueError(
            f"distances are standardised over the words, which needs 10 or more, got {table.shape[1]}; "
            "pass 1 - model.self_similarity(model.words)"
        )
    # A word's distance from itself in its reference period is no observation.
    table = table.mask((table == 0) & (table.notna().cumsum() == 1))
    spread = table.std(axis=1)
    return table.sub(table.mean(axis=1), axis=0).div(spread.where(spread > 0, 1), axis=0).to_numpy()


def _logarithms(table: pd.DataFrame) -> np.ndarray:
    if (table < 0).any(axis=None):
        raise ValueError("frequencies must not be negative; pass them as they are, not their logarithms")
    # A word that is absent counts as half as frequent as the rarest use in the table.
    return np.log(np.maximum(table.to_numpy(), table[table > 0].min(axis=None) / 2))


def _test_splits(series: np.ndarray, orders: np.ndarray, two_sided: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each series (length, words) lies below its mean, summed up to each split, and its p-value."""
    length, n_words = series.shape
    # The shift at a split is a fixed multiple of the running sum of these, so the sums can be compared instead.
    deficits = series.mean(axis=0) - series
    observed = np.cumsum(deficits[:-1], axis=0)
    observed = np.abs(observed) if two_sided else observed
    # The same values in another order must count as a tie, whatever the rounding.
    bars = (observed - 1e-5 * np.abs(deficits).sum(axis=0)).astype(np.float32)
    as_large = np.empty(observed.shape)
    block_size = max(1, _BLOCK_VALUES // len(orders))
    for start in range(0, n_words, block_size):
        block = slice(start, start + block_size)
        part = deficits[:, block].astype(np.float32)
        sums = np.zeros((len(orders), part.shape[1]), np.float32)
        for split in range(length - 1):
            sums += part[orders[:, split]]
            reached = (np.abs(sums) if two_sided else sums) >= bars[split, block]
            as_large[split, block] = reached.sum(axis=0, dtype=np.int32)
    return observed, (1 + as_large) / (1 + len(orders))
