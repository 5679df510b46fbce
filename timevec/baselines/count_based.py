"""Measures of change that need counts alone, and give scores but no vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from timevec.baselines.change_points import ROUNDING
from timevec.baselines.cooccurrence import count_cooccurrences, local_mutual_information, ppmi
from timevec.baselines.job import Job
from timevec.corpus import Corpus
from timevec.vectors.changes import explained_by_steps

_BLOCK_VALUES = 2**20
_FEWEST_ROWS = 32  # in a block, so that a huge vocabulary is not walked a word at a time


def ppmi_change(
    corpus: Corpus, start: Any = None, end: Any = None, *, window: int = 4, min_count: int = 5, **options: Any
) -> pd.Series:
    """Return the cosine distance between each word's rows of positive PMI (Hamilton et al. 2016).

    Parameters
    ----------
    corpus : Corpus
    start, end : time, optional
        With either, those two periods are compared; the other defaults to the first or last with text. With neither,
        each word is scored at its best split, as in `split_change`.
    window : int
        The places on each side of a word that count as its context.
    min_count : int
        The uses that a period needs for a word to be attested in it.
    **options
        ``max_words``, ``progress`` and ``workers``, as in `sequential`.

    Returns
    -------
    Series by word, most frequent first
        NaN for a word that is not attested on both sides.
    """
    return _row_change(corpus, ppmi, start, end, dict(options, window=window, min_count=min_count))


def cooccurrence_change(
    corpus: Corpus, start: Any = None, end: Any = None, *, window: int = 1, min_count: int = 5, **options: Any
) -> pd.Series:
    """Return the cosine distance between each word's rows of local mutual information (Gulordava and Baroni 2011).

    They worked on 2-grams, hence the default ``window``. The parameters and the result are those of `ppmi_change`.
    """
    return _row_change(corpus, local_mutual_information, start, end, dict(options, window=window, min_count=min_count))


def frequency_change(
    corpus: Corpus, start: Any = None, end: Any = None, *, min_count: int = 5, signed: bool = False
) -> pd.Series:
    """Return the log ratio of each word's relative frequencies, later over earlier (Gulordava and Baroni 2011).

    Parameters
    ----------
    corpus, start, end
        As in `ppmi_change`. The best split is the likeliest for counts that follow a Poisson distribution.
    min_count : int
        The uses that a word needs in the whole corpus. Half a use is added on each side, so an arrival has a score.
    signed : bool
        Keep the sign, so that a decline is negative. By default a decline is as much a change as a rise.
    """
    job = Job(corpus, {"min_count": min_count})
    periods = _compared_periods(corpus, start, end)
    uses, tokens = np.cumsum(job.counts[periods], axis=0), np.cumsum(corpus.period_tokens[periods])[:, None]
    sides = [(uses[:-1] + 0.5, tokens[:-1]), (uses[-1] - uses[:-1] + 0.5, tokens[-1] - tokens[:-1])]
    before, after = (np.log(count / length) for count, length in sides)
    split = (sides[0][0] * before + sides[1][0] * after).argmax(axis=0)
    ratio = np.where(uses[-1] > 0, (after - before)[split, np.arange(len(split))], np.nan)
    return _by_word(ratio if signed else np.abs(ratio), job.words)


def _compared_periods(corpus: Corpus, start: Any, end: Any) -> list[int]:
    with_text = np.flatnonzero(corpus.period_tokens).tolist()
    if start is None and end is None:
        return with_text
    first = with_text[0] if start is None else corpus.timeline.index(start)
    last = with_text[-1] if end is None else corpus.timeline.index(end)
    if first >= last or not {first, last} <= {*with_text}:
        raise ValueError(
            "start and end must lie in two periods with text, start in the earlier, "
            f"got {corpus.periods[first]} and {corpus.periods[last]}"
        )
    return [first, last]


def _row_change(corpus: Corpus, weigh: Callable, start: Any, end: Any, options: dict[str, Any]) -> pd.Series:
    if unknown := options.keys() - {"window", "min_count", "max_words", "progress", "workers"}:
        raise TypeError(f"the options are max_words, progress and workers, got {min(unknown)!r}")
    job, periods, min_count = Job(corpus, options), _compared_periods(corpus, start, end), options["min_count"]

    def unit_rows(period: int) -> csr_array | None:
        if period not in periods:
            return None
        rows = weigh(count_cooccurrences(corpus, job.words, job.settings.window, period))
        # Built anew because SciPy's own elementwise power would first sort every row.
        lengths = np.sqrt(csr_array((rows.data**2, rows.indices, rows.indptr), shape=rows.shape).sum(axis=1))
        rows.data *= np.repeat((job.counts[period] >= min_count) / np.maximum(lengths, 1e-30), np.diff(rows.indptr))
        rows.eliminate_zeros()
        return rows

    matrices = [rows for rows in job.map_periods(unit_rows, "counting") if rows is not None]
    attested = np.array([np.diff(rows.indptr) > 0 for rows in matrices])
    # The squared surplus is found from dot products alone, as sums of the rows would not stay sparse.
    with_earlier, with_all = _running_products(matrices)
    seen, squared_sums = np.cumsum(attested, axis=0), np.cumsum(attested + 2 * with_earlier, axis=0)
    share = seen[:-1] / np.maximum(seen[-1], 1)
    surplus = squared_sums[:-1] - 2 * share * np.cumsum(with_all, axis=0)[:-1] + share**2 * squared_sums[-1]
    explained = explained_by_steps(surplus, attested).max(axis=0)
    return _by_word(np.where(seen[-1] >= 2, np.where(explained > ROUNDING, explained, 0), np.nan), job.words)


def _running_products(matrices: list[csr_array]) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's dot product with the sum of its earlier rows, and of all its rows: each (periods, words)."""
    n_words = matrices[0].shape[0]
    with_earlier, with_all = np.zeros((2, len(matrices), n_words))
    block_size = max(_FEWEST_ROWS, _BLOCK_VALUES // n_words)
    sums = np.zeros(block_size * n_words, np.float32)
    for start in range(0, n_words, block_size):
        block, entries = slice(start, min(start + block_size, n_words)), []
        size = block.stop - start
        for period, matrix in enumerate(matrices):
            bounds = matrix.indptr[start : block.stop + 1]
            if bounds[0] < bounds[-1]:
                rows, values = np.repeat(np.arange(size), np.diff(bounds)), matrix.data[bounds[0] : bounds[-1]]
                cells = rows * n_words + matrix.indices[bounds[0] : bounds[-1]]
                so_far = sums[cells]
                with_earlier[period, block] = np.bincount(rows, so_far * values, size)
                sums[cells] = so_far + values
                entries.append((period, rows, cells, values))
        for period, rows, cells, values in entries:
            with_all[period, block] = np.bincount(rows, sums[cells] * values, size)
        for _, _, cells, _ in entries:
            sums[cells] = 0
    return with_earlier, with_all


def _by_word(scores: np.ndarray, words: list[str]) -> pd.Series:
    return pd.Series(scores, index=pd.Index(words, name="word"), name="change", dtype=float)
