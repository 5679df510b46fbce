"""How well a method finds planted changes, and how much it finds where there are none."""

import warnings
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from timevec.support import checks
from timevec.vectors import DEFAULT_FDR, Model, result_of
from timevec.vectors.ranking import EmptyAnswerWarning

Result: TypeAlias = Model | pd.DataFrame | pd.Series


class PlantedScores(NamedTuple):
    """The scores of one method on one planted corpus; NaN where the method lacks what a score needs.

    Attributes
    ----------
    average_precision : float
        Of the ranking by change, with the changes of meaning as the words to find.
    frequency_bias : float
        Spearman's correlation of change with frequency, among unchanged words.
    dated : float
        The share of the changes found whose ``when`` is exactly right. Found means a q-value up to ``max_q`` or,
        without q-values, a rank no worse than the number of planted changes.
    periods_off : float
        By how many periods the changes found are misdated, on average. It needs a model.
    still : float
        The share of unchanged words whose change vectors are all zero. It needs a model.
    false_share : float
        The share of the words with a q-value up to ``max_q`` whose meaning did not change; 0 if there are none.
    recall : float
        The share of the changes of meaning that have such a q-value.
    frequency_only_flagged : float
        The share of the words changed in frequency alone that have such a q-value.
    interval_holds : float
        The share of the changes found whose date lies from ``when_low`` to ``when_high``. It needs a model.
    """

    average_precision: float
    frequency_bias: float
    dated: float
    periods_off: float
    still: float
    false_share: float
    recall: float
    frequency_only_flagged: float
    interval_holds: float


def score_planted(result: Result, truth: pd.DataFrame, max_q: float | None = None) -> PlantedScores:
    """Score a method against the truth of `plant_changes` or `synthetic_corpus`.

    Parameters
    ----------
    result : model, DataFrame or Series
        A trained model; a table by word with ``change`` and perhaps ``when`` and ``q_value``; or only the changes.
        A word that it leaves out ranks last.
    truth : DataFrame
    max_q : float, optional
        The q-value up to which a word counts as a discovery: by default the model's ``fdr``, or 0.05 for a table.
    """
    table = _as_table(result, max_q).reindex(truth.index)
    changed, unchanged = truth["kind"].isin(["sudden", "gradual"]), truth["kind"] == "unchanged"
    significant, has_q = table["is_found"].eq(True), table["q_value"].notna().any()
    found = changed & (significant if has_q else table["change"].rank(ascending=False) <= changed.sum())
    dates = list(zip(table["when"][found], truth["when"][found], strict=True))
    periods_off = still = interval_holds = np.nan
    if isinstance(result, Model):
        model = result_of(result)
        position = {label: index for index, label in enumerate(model.periods)}
        periods_off = _mean([abs(position[when] - position[right]) for when, right in dates if pd.notna(when)])
        ends = table.loc[found, ["when_low", "when_high"]].dropna().map(position.get)
        right = truth["when"][ends.index].map(position)
        interval_holds = _mean(right.between(ends["when_low"], ends["when_high"]))
        still = _mean(~truth.index[unchanged].isin(pd.Index(model.words)[model.word_vectors.moves]))
    scored = unchanged & table["change"].notna()
    return PlantedScores(
        average_precision(table["change"].to_numpy(float), changed.to_numpy()),
        float(spearman(table["change"][scored].to_numpy(float), truth["count"][scored].to_numpy(float))),
        _mean([pd.notna(when) and when == right for when, right in dates]) if table["when"].notna().any() else np.nan,
        periods_off,
        still,
        float((significant & ~changed).sum() / max(significant.sum(), 1)) if has_q else np.nan,
        _mean(significant[changed]) if has_q else np.nan,
        _mean(significant[truth["kind"] == "frequency"]) if has_q else np.nan,
        interval_holds,
    )


def discovery_share(result: Result, max_q: float | None = None) -> float:
    """Return the share of the words with a q-value for which it is at most ``max_q``; NaN if no word has one.

    On a corpus from `shuffle_periods`, every one of them is false. ``max_q`` is as in `score_planted`.
    """
    return _mean(_as_table(result, max_q).dropna(subset="q_value")["is_found"])


def average_precision(scores: np.ndarray, relevant: np.ndarray) -> float:
    """Return the mean precision at each ``relevant`` item. Ties share their worst rank, and NaN ranks last."""
    keys = np.where(np.isnan(scores), np.inf, -scores)
    return _mean(rankdata(keys[relevant], "max") / rankdata(keys, "max")[relevant])


def pearson(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the correlation along the last axis; NaN, with no warning, where either side is constant."""
    if first.shape[-1] < 2:
        return np.full(first.shape[:-1], np.nan)
    varies = (np.ptp(first, axis=-1) > 0) & (np.ptp(second, axis=-1) > 0)
    first, second = (side - side.mean(axis=-1, keepdims=True) for side in (first, second))
    spread = np.sqrt(np.vecdot(first, first) * np.vecdot(second, second))
    return np.vecdot(first, second) / np.where(varies, spread, np.nan)


def spearman(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the `pearson` correlation of the ranks."""
    return pearson(rankdata(first, axis=-1), rankdata(second, axis=-1))


def _as_table(result: Result, max_q: float | None) -> pd.DataFrame:
    fdr = result_of(result).fdr if isinstance(result, Model) else DEFAULT_FDR
    if isinstance(result, Model):
        with warnings.catch_warnings(action="ignore", category=EmptyAnswerWarning):
            result = result.most_changed(None)
    elif isinstance(result, pd.Series):
        result = result.to_frame("change")
    if not isinstance(result, pd.DataFrame) or "change" not in result:
        raise TypeError("result must be a model, a Series of changes by word, or a DataFrame with a 'change' column")
    table = result.reindex(columns=["change", "when", "q_value", "when_low", "when_high"])
    return table.assign(is_found=table["q_value"] <= checks.number("max_q", fdr if max_q is None else max_q, 0, 1))


def _mean(values: np.ndarray | pd.Series | list) -> float:
    return float(np.mean(values)) if len(values) else np.nan
