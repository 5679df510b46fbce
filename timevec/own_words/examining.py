"""`examine`: the test, date, size and kind of change for some queries, and for no other word."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from timevec.changes.engine import Engine, Reference, base_of
from timevec.changes.fitting import judge
from timevec.changes.groups import Column, check_corpus, columns_for, design_for
from timevec.changes.paths import still
from timevec.changes.sides import days_of
from timevec.contexts import UseSample
from timevec.corpus import Corpus
from timevec.corpus.queries import Queries, look_up, named
from timevec.stats.cells import FEWEST_USES
from timevec.support.cautions import warn
from timevec.support.machine import usable_cores
from timevec.support.tasks import Runner
from timevec.time.periods import abridged
from timevec.training import Monitor
from timevec.vectors import Model, TemporalVectors, result_of
from timevec.vectors.measured import NULL_SCORES, SCORES, TRUST
from timevec.vectors.parts import Parts
from timevec.vectors.ranking import ranked_table


def examine(
    model: Model,
    corpus: Corpus,
    queries: Queries,
    start: Any = None,
    end: Any = None,
    *,
    groups: Column = None,
    control: Column = None,
) -> pd.DataFrame:
    """Test the words that you chose beforehand for a change, with ``q_value`` corrected over those alone.

    Parameters
    ----------
    model
        Supplies the vectors of the words around each use. It need not know the queries.
    corpus : Corpus
        The model's texts, in any periods, or others like them.
    queries : list, or dict by name
        Each is a word, a phrase, a pattern such as "reali*", or a list of these that counts as one word.
    start, end : time, optional
        Read only the periods from one to the other, both included. Either may lie beyond the corpus.
    groups, control : str or False, optional
        As in `TimeWord2Vec`. By default they are the model's; False means none.

    Returns
    -------
    DataFrame by word, in the order given
        The columns of `most_changed`. A query with too few uses to test has no ``change`` and is "unclear",
        and a warning names it.
    """
    model, members = result_of(model), named(queries)
    check_corpus(model, corpus)
    text = _between(corpus, start, end)
    found = look_up(text, members.values())
    engine = _engine(model, text, columns_for(model, groups, control), is_span=_is_own(model, corpus))
    sample = UseSample.among(found, engine.sample.most)
    judged = judge(replace(engine, sample=sample), model.fdr, None, Monitor())
    if judged.tests.tells_time_from_source:
        judged.sizes[:, is_thin := np.isnan(judged.tests.p_value)] = np.nan
        if thin := [repr(name) for name, uses in compress(zip(members, found, strict=True), is_thin) if uses]:
            need = f"{FEWEST_USES} uses, by several witnesses, on each side of some date"
            warn(f"{abridged(thin)} cannot be tested: that takes {need}")
    else:
        few = f"{engine.design.n_texts} texts are too few to tell time from source"
        warn(f"{few}, so nothing is tested")
    no_vectors = still(np.zeros((len(found), 1), np.float32), len(text.periods))
    answer = Parts(
        list(members), text.timeline, sample.counts.toarray(), text.period_tokens, no_vectors,
        changes=judged.changes(), parameters={"fdr": model.fdr},
    )  # fmt: skip
    table = ranked_table(answer, np.arange(len(found)), answer.changes, None, None)
    table.attrs |= {"timeline": text.timeline.to_json(), "fdr": model.fdr}
    return table


def _between(corpus: Corpus, start: Any, end: Any) -> Corpus:
    spans = np.array(corpus.timeline.spans or [(at, at) for at in range(len(corpus.periods))])
    is_within = spans[:, 1] >= (-np.inf if start is None else days_of(corpus, "start", start, start).first)
    is_within &= spans[:, 0] <= (np.inf if end is None else days_of(corpus, "end", end, end).last)
    if np.count_nonzero(corpus.period_tokens[is_within]) < 2:
        raise ValueError(
            f"a change takes two periods with text, in order, got start={start!r} and end={end!r}; the periods are"
            f" {abridged(corpus.timeline.descriptions)}"
        )
    return corpus if is_within.all() else corpus.select(np.repeat(is_within, np.diff(corpus.period_starts)))


def _is_own(model: TemporalVectors, corpus: Corpus) -> bool:
    return TRUST in model.extras and np.array_equal(model.period_tokens, corpus.period_tokens)


def _engine(model: TemporalVectors, corpus: Corpus, columns: tuple[str | None, str | None], is_span: bool) -> Engine:
    """Set the engine up from a few words, and from what training learnt of all words wherever that applies.

    ``is_span`` says that the corpus is the model's own, or some periods of that.
    """
    design, trust = design_for(model, corpus, columns), model.extras[TRUST] if is_span else None
    engine = Engine.of(
        corpus, model.words, base_of(model), design, Runner(usable_cores()), trust=trust, samples_all=False
    )
    if columns == columns_for(model, None, None) and _is_own(model, corpus):
        scores = np.array([model.extras[SCORES], model.extras[NULL_SCORES]])
        return replace(engine, reference=Reference(scores, model.word_counts))
    scores = np.full((2, len(model.words)), np.nan)
    if design.controls is not None or not design.are_independent:  # or else chance is as theory says
        for rows, own in engine.map(lambda _, batch: engine.scores(batch), engine.rows_used(FEWEST_USES, FEWEST_USES)):
            scores[:, rows] = own
    return replace(engine, reference=Reference(scores, engine.sample.counts.sum(axis=0)))
