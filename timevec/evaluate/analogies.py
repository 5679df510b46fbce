"""Temporal analogies as a test: does the word for a role at one time lead to the word for it at another?"""

from contextlib import suppress

import numpy as np
import pandas as pd

from timevec.evaluate.ratings import looked_up
from timevec.vectors import Model, TemporalVectors, result_of
from timevec.vectors.lookup import ATTESTED_USES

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
    outcomes = pd.DataFrame(
        {
            "answers": pd.Categorical(np.where(same, "unchanged", "changed"), ["changed", "unchanged"]),
            "role": analogies["role"].to_numpy(),
            "accuracy": np.where(np.isnan(ranks), np.nan, ranks == 1),
            "mrr": 1 / ranks,
            "asked": ~np.isnan(ranks),
            "skipped": np.isnan(ranks),
        }
    )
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
    rows = pd.Series(np.arange(len(model.words)), model.words)
    words, answers = (looked_up(rows, analogies[column]).fillna(-1).to_numpy(np.intp) for column in ("word", "answer"))
    sources, targets = (_periods(model, analogies[column]) for column in ("source", "target"))
    attested = model.attested(min_count=min_count)
    askable = (np.minimum.reduce([words, answers, sources, targets]) >= 0) & (sources != targets)
    askable &= attested[sources, words] & attested[targets, answers]
    ranks, labels = np.full(len(analogies), np.nan), np.array(model.periods, dtype=object)
    for target in np.unique(targets[askable]).tolist():
        questions = np.flatnonzero(askable & (targets == target))
        for start in range(0, len(questions), _BLOCK_QUERIES):
            block = questions[start : start + _BLOCK_QUERIES]
            queries = [model.words[row] for row in words[block]]
            scores = model.analogy_scores(
                queries, list(labels[sources[block]]), labels[target], min_count=min_count, succession=succession
            )
            right = scores[np.arange(len(block)), answers[block]]
            ranks[block] = (scores >= right[:, None]).sum(axis=1)
    return ranks


def _periods(model: TemporalVectors, times: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(times, use_na_sentinel=False)
    periods = np.full(len(distinct), -1)
    for code, time in enumerate(distinct):
        with suppress(ValueError):  # a time outside the model's periods; its questions are counted as skipped
            periods[code] = model.timeline.index(time)
    return periods[codes]
