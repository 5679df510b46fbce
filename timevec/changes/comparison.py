"""`compare`: the words that two sets of documents use differently."""

from typing import Any

import pandas as pd

from timevec.changes.differences import find_differences
from timevec.changes.groups import Column, Groups, check_corpus, column_of_authors, columns_for
from timevec.changes.sides import NothingToCompareError, Sides, divide_in_time
from timevec.corpus import Corpus
from timevec.support import checks
from timevec.support.cautions import warn
from timevec.support.machine import usable_cores
from timevec.support.tasks import Runner
from timevec.training import Monitor
from timevec.vectors import Model, result_of


def compare(
    model: Model,
    corpus: Corpus,
    by: str | None = None,
    *,
    at: Any = None,
    between: Any = None,
    groups: Column = None,
    control: Column = None,
    min_count: int = 10,
    workers: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return the words that two sets of documents use differently, most different first. Nothing is trained.

    Parameters
    ----------
    model
        Supplies the vectors of the words around each use.
    corpus : Corpus
        The model's texts, in any periods, or others like them.
    by : str, optional
        A kept column, whose values are compared within each period of ``corpus``. With more than two, each is set
        against the rest, and a word is listed for the one that it sets apart most.
    at : time, optional
        Compare the documents before this time with those from its start on.
    between : pair, optional
        Two inclusive spans of time, such as ``((1990, 2000), (2002, 2012))``. With ``by``, it lists which values to
        compare, or lists of them; one alone is set against the rest.
    groups, control : str or False, optional
        As in `TimeWord2Vec`. By default they are the model's; False means none. If the model has no ``groups``, a kept
        column is taken whose values each keep to one side, as authors do. The table's ``attrs`` name those used.
    min_count : int
        The uses that a word needs on each side.
    workers : int, optional
        Threads; by default one for each core. They do not affect the result.
    progress : bool
        Whether a long comparison shows progress bars.

    Returns
    -------
    DataFrame by word
        ``difference``, ``q_value``, ``kind`` and ``evidence``: as ``change`` and the others in `most_changed`.
        ``count_NAME`` and ``contexts_NAME``: each side's uses, and the neighbours that set them apart. With ``at``,
        ``placebo_rank``: the date's place among ``placebo_dates`` dates, itself included, by the word's difference
        across each. With more than two values, ``group``: the one that the row is about. ``p_value``,
        ``difference_low``, ``difference_high`` and ``verdict``: again as in `most_changed`.
    """
    model = result_of(model)
    if (by is None and between is None) == (at is None):
        raise ValueError("say what to compare: either by= a column, at= a date, or between= two spans of time")
    check_corpus(model, corpus)
    runner = Runner(usable_cores() if workers is None else checks.whole_number("workers", workers, 1))
    min_count, compared = (
        checks.whole_number("min_count", min_count, 1),
        Groups.by(corpus, by, None if by is None else between),
    )
    witnesses, strata = columns_for(model, groups, control, compared)
    if by is not None and groups is None:
        witnesses = witnesses or column_of_authors(corpus, compared)
    pairs = dict([divide_in_time(corpus, at, between)] if by is None else compared.contrasts())
    tables, failures, unmatched = {}, [], dict[str, float]()
    for names, of_document in pairs.items():
        try:
            sides = Sides(corpus, names, of_document, strata, by is None)
        except NothingToCompareError as error:
            failures.append(error)
            continue
        tables[names[0]] = find_differences(model, sides, witnesses, min_count, len(pairs), runner, Monitor(progress))
        unmatched |= sides.unmatched if len(pairs) == 1 else {names[0]: sides.unmatched[names[0]]}
    if not tables:
        raise failures[0]
    for failure in failures:
        warn(str(failure))
    if lost := [
        f"{f'{share:.0%}' if share >= 0.01 else 'under 1%'} of {name}" for name, share in unmatched.items() if share
    ]:
        note = f"sides are compared within each {sides.within}, and text with no counterpart is left out"
        warn(f"{note}: {', '.join(lost)}")
    table = _by_group(tables) if len(pairs) > 1 else tables[names[0]]
    table = table.sort_values("difference", ascending=False, kind="stable")
    table.attrs = {"fdr": model.fdr, "groups": witnesses, "control": strata}
    return table[~table.index.duplicated()]


def _by_group(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Join the tables of each group against the rest."""
    renamed = {
        name: table.rename(columns={f"count_{name}": "count_group", f"contexts_{name}": "contexts_group"})
        for name, table in tables.items()
    }
    return pd.concat(renamed, names=["group"]).reset_index("group")
