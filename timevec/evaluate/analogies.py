"""Temporal analogies as a test: does the word for a role at one time lead to the word for it at another?"""

from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from timevec.evaluate.ratings import looked_up
from timevec.vectors import Model, TemporalVectors, result_of
from timevec.vectors.parts import ATTESTED_USES

_BLOCK_QUERIES = 512


def score_analogies(
    model: Model,
    analogies: pd.DataFrame,
    *,
    min_count: int = ATTESTED_USES,
    by_role: bool = False,
    succession: bool = True,
) -> pd.DataFrame:
    """Score `temporal_analogy` on questions with known answers.

    The query word stays a candidate. Questions whose answer is the query itself are reported apart, because a model
    in which nothing moves gets them all right.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    analogies : DataFrame
        ``role``, ``word``, ``source``, ``answer`` and ``target``, as from `read_analogies`. A word that the model
        lacks is also looked for in lower case.
    min_count : int
        A question is skipped unless its times fall in two periods of the model that use its words this often.
    by_role : bool
        Give each role its own rows instead of averaging over the roles.
    succession : bool
        As in `temporal_analogy`.

    Returns
    -------
    DataFrame with the rows "changed" and "unchanged"
        ``accuracy`` (the answer comes first), ``mrr`` (mean reciprocal rank), and the number ``asked`` and ``skipped``.
    """
    model = result_of(model)
    ranks = _answer_ranks(model, analogies, min_count, succession)
    same = analogies["word"].str.lower() == analogies["answer"].str.lower()
    answers = pd.Categorical(np.where(same, "unchanged", "changed"), ["changed", "unchanged"])
    outcomes = pd.DataFrame({"answers": answers, "role": analogies["role"].to_numpy(), "skipped": np.isnan(ranks)})
    outcomes = outcomes.assign(accuracy=np.floor(1 / ranks), mrr=1 / ranks, asked=~outcomes["skipped"])
    if not outcomes["asked"].any():
        raise ValueError(
            f"none of the {len(analogies):,} analogies can be asked: each needs its times in two of the model's "
            f"periods ({model.periods[0]} to {model.periods[-1]}) and its words used {min_count} times there"
        )
    summary = {"accuracy": "mean", "mrr": "mean", "asked": "sum", "skipped": "sum"}
    roles = outcomes.groupby(["answers", "role"], observed=True).agg(summary)
    return roles if by_role else roles.groupby("answers", observed=False).agg(summary)


def _answer_ranks(model: TemporalVectors, analogies: pd.DataFrame, min_count: int, succession: bool) -> np.ndarray:
    """Return the rank of each answer, from 1; NaN for a question that cannot be asked."""

    @cache
    def period_of(time: Any) -> int:
        with suppress(ValueError):  # a time outside the model's periods; its questions are counted as skipped
            return model.timeline.index(time)
        return -1

    rows = pd.Series(np.arange(len(model.words)), model.words)
    words, answers = (looked_up(rows, analogies[column]).fillna(-1).to_numpy(np.intp) for column in ("word", "answer"))
    sources, targets = (analogies[column].map(period_of).to_numpy(np.intp) for column in ("source", "target"))
    attested = model.attested(min_count=min_count)
    askable = (np.minimum.reduce([words, answers, sources, targets]) >= 0) & (sources != targets)
    askable &= attested[sources, words] & attested[targets, answers]
    ranks, labels = np.full(len(analogies), np.nan), np.array(model.periods, dtype=object)
    for target in np.unique(targets[askable]).tolist():
        questions = np.flatnonzero(askable & (targets == target))
        for block in np.array_split(questions, 1 + len(questions) // _BLOCK_QUERIES):
            queries = [model.words[row] for row in words[block]], list(labels[sources[block]]), labels[target]
            scores = model.analogy_scores(*queries, min_count=min_count, succession=succession)
            ranks[block] = (scores >= scores[np.arange(len(block)), answers[block], None]).sum(axis=1)
    return ranks
