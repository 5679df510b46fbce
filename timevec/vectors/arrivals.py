"""The words that come into use, and when."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.vectors.parts import ATTESTED_USES, Parts, how_many, judged, once_per_model, period_column, word_index
from timevec.vectors.search import ranks
from timevec.vectors.summary import are_witnesses_guessed

WITNESSES = "arrivals.witnesses"  # among the extras: how many use each word
_UNCOUNTED = "arrivals.uncounted"  # of format 2: the most uses that each word may have had before an update took it in

_RISE = 10  # a word that was a tenth as common before is not new, only more common
_LASTING_RISE = 4  # less, as a name that arrives may also fade
_FEWEST_WITNESSES = 3
_USES_BY_A_WITNESS = 3  # assumed where witnesses were not counted


def new_words(
    model: Parts,
    time: Any = None,
    topn: int | None = None,
    max_q: float | None = None,
    *,
    min_count: int = ATTESTED_USES,
) -> pd.DataFrame:
    """Return the words that arrive at ``time``, those that it uses most first.

    A word arrives in the first period that uses it ``min_count`` times and is followed by one that still uses it. It
    must be ten times as common then as before, stay commoner, and have so many witnesses that chance is ruled out.

    Parameters
    ----------
    time : optional
        By default, the arrivals of all periods are listed, in order of time.
    topn : int, optional
        How many words for each period; by default all.
    max_q : float, optional
        The largest ``q_value``; by default the model's ``fdr``.
    min_count : int

    Returns
    -------
    DataFrame by word
        ``when``; ``count``, its uses then; ``count_before`` and ``count_later``; ``witnesses``, how many use it at any
        time, unless they were guessed; ``q_value``.
    """
    when, before, q_value = _arrivals(model, checks.whole_number("min_count", min_count, 0))
    is_listed = (when >= 0) & (q_value <= (model.fdr if max_q is None else checks.number("max_q", max_q, 0, 1)))
    rows = np.flatnonzero(is_listed if time is None else is_listed & (when == model.timeline.index(time)))
    rows = rows[np.lexsort((-model.counts[when[rows], rows], when[rows]))]
    rows = rows[ranks(when[rows]) < how_many(model, topn)]
    counts, is_known = model.counts[when[rows], rows], WITNESSES in model.extras and not are_witnesses_guessed(model)
    columns = {
        "when": period_column(model)[when[rows]],
        "count": counts,
        "count_before": before[rows],
        "count_later": model.word_counts[rows] - before[rows] - counts,
        "witnesses": model.extras[WITNESSES][rows] if is_known else np.nan,
        "q_value": q_value[rows],
    }
    return pd.DataFrame(columns, index=word_index(model, rows))


@once_per_model
def _arrivals(model: Parts, min_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's period of arrival or -1, its uses before that, and its q-value."""
    from scipy.special import betainc
    from scipy.stats import false_discovery_control

    periods = np.flatnonzero(judged(model)).tolist()
    when = np.full(len(model.words), -1)
    is_kept_up = np.ones(len(when), bool)
    for period in reversed(periods):
        when[is_kept_up & (model.counts[period] >= max(min_count, 1))] = period
        is_kept_up = model.counts[period] > 0
    before = np.sum(model.counts, axis=0, where=np.arange(len(model.counts))[:, None] < when)
    earlier, later = before + model.extras.get(_UNCOUNTED, 0), model.word_counts - before
    tokens_before = (np.cumsum(model.period_tokens) - model.period_tokens)[when]
    tokens_later = model.period_tokens.sum() - tokens_before
    rate_then = model.counts[when, np.arange(len(when))] / np.maximum(model.period_tokens[when], 1)
    rise_then, rise_later = tokens_before / (earlier + 1) * [rate_then, later / np.maximum(tokens_later, 1)]
    witnesses = model.extras.get(WITNESSES, model.word_counts / _USES_BY_A_WITNESS)
    is_rise = (rise_then >= _RISE) & (rise_later >= _LASTING_RISE)
    is_rise &= (when > periods[0]) & (witnesses >= _FEWEST_WITNESSES)
    share_later = tokens_later / model.period_tokens.sum()
    # A binomial test of the uses, scaled down so that each witness counts once.
    worth = (witnesses / np.maximum(model.word_counts, 1))[is_rise]
    p_value = np.ones(len(when))
    p_value[is_rise] = betainc(worth * later[is_rise], worth * earlier[is_rise] + 1, share_later[is_rise])
    return np.where(is_rise, when, -1), before, false_discovery_control(p_value)
