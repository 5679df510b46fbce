"""The evidence in the text: real sentences that are typical of a word's use before and after its change."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.corpus.queries import Query, members_of
from timevec.support import checks
from timevec.time.matching import periods_in_model
from timevec.vectors import Model, result_of
from timevec.vectors.verdicts import held_still
from timevec.word_senses import SenseFinder, typical
from timevec.word_senses.sides import chosen_periods, sides_of


def examples(
    model: Model, corpus: Corpus, word: Query, start: Any = None, end: Any = None, topn: int = 3
) -> pd.DataFrame:
    """Return the sentences most typical of the use of ``word`` before its change, and after it.

    A use is described by the vectors of the words around it. It is typical if it is like the other uses on its side
    of the change and unlike those on the other side. Those of a readable length, from different documents, are
    preferred, but a set phrase that has a quarter of the uses gets its share of the places.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    corpus : Corpus
        The model's corpus, or other text cut into the same periods. One that lacks a period to quote is refused.
    word : str or list of str
        A word, a phrase, a pattern such as "reali*", or a list of these. `examine` dates what is no word of the model.
    start, end : time, optional
        Take the sentences from these two periods. By default they come from all periods before the word's largest
        change and all from then on; for a word that held still, from the earlier and the later half of its periods.
    topn : int
        Sentences for each side.

    Returns
    -------
    DataFrame by side ("before", then "after") and rank (from 1)
        ``period``, ``time`` and ``document`` say where the ``sentence`` is from. ``share`` is how many of the side's
        uses have the word in the same set phrase, from 0 to 1. ``attrs["held_still"]`` has the verdict on a word that
        held still.
    """
    model = result_of(model)
    name = "/".join(members_of(word))
    if name not in model and (start is None) != (end is None):
        used = np.flatnonzero(np.bincount(periods_in_model(corpus, model, []), corpus.counts_of([word])[:, 0]))
        first, last = (model.periods[period] for period in (used[[0, -1]] if len(used) else [0, -1]))
        start, end = first if start is None else start, last if end is None else end
    still = held_still(model, model.rows(name)) if name in model else {}
    finder = SenseFinder(model, corpus, periods=chosen_periods(model, [name], start, end))
    topn = checks.whole_number("topn", topn, 1)
    sides = [typical.Side.drawn(uses, finder.features) for uses in sides_of(finder, word, start, end)[0]]
    chosen = typical.choose(finder.features.space, sides, topn)
    table = typical.as_table(corpus, chosen, pd.Index(["before", "after"], name="side"), finder.period_labels)
    table.attrs["held_still"] = still
    return table
