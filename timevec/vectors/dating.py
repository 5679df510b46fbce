"""When a text was written, judged by the words that it uses."""

import numpy as np
import pandas as pd

from timevec.vectors import cosine
from timevec.vectors.clues import Calibration, Clues, Slots, damped
from timevec.vectors.parts import Parts, how_many, period_column, period_index, word_index
from timevec.vectors.reading import Splitting, Text, count_words

_LEVEL = 0.9
_DOUBT = 0.002  # spread over all periods, as the few hundred excerpts of a calibration cannot vouch for more


def date(model: Parts, text: Text, *, tokenizer: Splitting = None) -> pd.Series:
    """Return the probability that ``text`` is from each period, if it is from one and is of the corpus's kind.

    Parameters
    ----------
    text : str, or list of tokens
        A string is split as the corpus was.
    tokenizer : callable, optional
        Needed for a string only if the corpus was split by a function of your own, or came as tokens.

    Returns
    -------
    Series by period
        Its ``attrs`` hold ``likely``, the fewest periods that have 90% between them; ``words``, the first ten
        `date_clues`; and ``calibrated``, whether training tried the probabilities on witnesses that were held out.
    """
    chances, clues = _judge(model, text, tokenizer, 10)
    order = np.argsort(-chances.to_numpy(), kind="stable")
    likely = order[: 1 + np.count_nonzero(chances.to_numpy()[order].cumsum() < _LEVEL)]
    chances.attrs = {
        "likely": [model.periods[period] for period in sorted(likely)],
        "words": clues.index.tolist(),
        "calibrated": Calibration.saved_in(model.extras) is not None,
    }
    return chances


def date_clues(model: Parts, text: Text, topn: int | None = 10, *, tokenizer: Splitting = None) -> pd.DataFrame:
    """Return the words of ``text`` that speak most for the `date` that it is given. ``topn=None`` gives all.

    Returns
    -------
    DataFrame by word
        ``support``: what it adds to the log odds of the answer against a period taken at random, negative if it speaks
        for another time; ``points_to``: the period that it speaks for most; ``uses``: in the text.
    """
    return _judge(model, text, tokenizer, how_many(model, topn))[1]


def _judge(model: Parts, text: Text, tokenizer: Splitting, topn: int) -> tuple[pd.Series, pd.DataFrame]:
    """Return the periods' probabilities, and the first ``topn`` clues."""
    rows, uses = count_words(model, text, tokenizer)
    slots = Slots.of(model.timeline, model.period_tokens)
    calibration = Calibration.saved_in(model.extras) or Calibration.default()
    clues = Clues.of(slots.pool(model.counts[:, rows]).T, slots.pool(model.period_tokens), slots.positions)
    say = damped(uses)
    weights = clues.classes @ calibration.weights_for(say.sum()) * say[:, None]
    votes = np.einsum("ws,wst->wt", weights, clues.log_ratios)  # each word's part in each slot's log odds
    chances = np.exp(votes.sum(axis=0) - votes.sum(axis=0).max())
    chances = (1 - _DOUBT) * chances / chances.sum() + _DOUBT / len(chances)
    support = votes @ chances - votes.mean(axis=1)
    top, by_share = cosine.largest(support, topn), np.lexsort((-slots.shares, slots.of_period))
    largest = by_share[slots.of_period.searchsorted(votes[top].argmax(axis=1))]
    favourites = np.where(np.ptp(votes[top], axis=1) > 0, largest, -1)
    columns = {"support": support[top], "points_to": period_column(model)[favourites], "uses": uses[top]}
    by_period = pd.Series(chances[slots.of_period] * slots.shares, period_index(model).view(), name="probability")
    return by_period, pd.DataFrame(columns, index=word_index(model, rows[top]))
