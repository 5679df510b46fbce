"""`compare`: the words that two sets of documents use differently."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from timevec.changes.cautions import ENOUGH_TEXTS
from timevec.changes.differences import find_differences
from timevec.changes.engine import Engine, base_of
from timevec.changes.groups import Column, Groups, check_corpus, column_of_authors, columns_for
from timevec.changes.sides import (
    BEFORE_AND_AFTER,
    NothingToCompareError,
    Sides,
    divide_at,
    divide_between,
    sides_in_time,
    sides_of_groups,
    strata_in_words,
)
from timevec.corpus import Corpus
from timevec.stats.constancy import FEWEST_FOLDS
from timevec.support import checks
from timevec.support.machine import usable_cores
from timevec.support.tasks import Runner
from timevec.training import Monitor
from timevec.vectors import Model, TemporalVectors, result_of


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
    compared = None if by is None else Groups.by(corpus, by, between)
    may_choose = groups is None
    groups, control = columns_for(model, groups, control, compared)
    if may_choose and groups is None and compared is not None:
        groups = column_of_authors(corpus, compared)
    workers = usable_cores() if workers is None else checks.whole_number("workers", workers, 1)
    job = _Job(model, groups, checks.whole_number("min_count", min_count, 1), workers, Monitor(progress), [])
    if compared is None:
        table = job.compare(_in_time(corpus, at, between, control, job.notes))
    else:
        table = _by_groups(job, corpus, compared, control)
    for note in job.notes:
        warnings.warn(note, stacklevel=2)
    table.attrs = {"fdr": model.fdr, "groups": groups, "control": control}
    return table.sort_values("difference", ascending=False, kind="stable")


@dataclass(frozen=True)
class _Job:
    model: TemporalVectors
    groups: str | None
    min_count: int
    workers: int
    monitor: Monitor
    notes: list[str]  # what the user must be told

    def compare(self, sides: Sides, n_comparisons: int = 1) -> pd.DataFrame:
        """Test and measure every word, allowing for ``n_comparisons`` in all."""
        model, design = self.model, sides.design(self.groups)
        engine = Engine.of(sides.corpus, model.words, base_of(model), design, Runner(self.workers))
        table, tests = find_differences(engine, model, sides, self.min_count, n_comparisons, self.monitor)
        names = " and ".join(sides.names)
        if table.empty:
            self.notes.append(f"no word has {self.min_count} uses in both {names} that can be compared")
        elif not tests.tells_time_from_source:
            self.notes.append(
                f"{names} have {design.n_texts} texts, too few witnesses to tell a side from a source: no word gets "
                "a q_value, and the list shows how these texts differ"
            )
        elif not (table["q_value"] <= model.fdr).any() and not design.by_sentence:
            stored = np.where(design.periods >= 0, design.periods >= sides.split, -1)
            one, other = (len(np.unique(design.witnesses[stored == side])) for side in sides.order)
            if min(one, other) < FEWEST_FOLDS or design.n_witnesses < ENOUGH_TEXTS:
                self.notes.append(
                    f"{names} have {one} and {other} witnesses, too few to tell a difference from chance; it takes "
                    f"about {ENOUGH_TEXTS // 2} on each side to find one"
                )
        return table


def _in_time(corpus: Corpus, at: Any, between: Any, control: str | None, notes: list[str]) -> Sides:
    if at is None:
        names, of_document, n_unclear = divide_between(corpus, between)
    else:
        names, (of_document, n_unclear) = BEFORE_AND_AFTER, divide_at(corpus, at)
    if n_unclear:
        notes.append(f"{n_unclear:,} documents are dated too roughly to be placed on a side, and are left out")
    sides = sides_in_time(corpus, names, of_document, control)
    _note_unmatched(dict(zip(names, sides.unmatched, strict=True)), repr(control), notes)
    return sides


def _by_groups(job: _Job, corpus: Corpus, groups: Groups, control: str | None) -> pd.DataFrame:
    def one_against(group: int, other: str) -> Sides:
        of_document = np.where(groups.of_document < 0, -1, groups.of_document != group)
        return sides_of_groups(corpus, (groups.names[group], other), of_document, control)

    if len(groups.names) == 2:
        sides = one_against(0, groups.names[1])
        _note_unmatched(dict(zip(groups.names, sides.unmatched, strict=True)), strata_in_words(control), job.notes)
        return job.compare(sides)
    tables, unmatched = {}, {}
    for group, name in enumerate(groups.names):
        try:
            sides = one_against(group, groups.rest)
        except NothingToCompareError as error:
            job.notes.append(str(error))
            continue
        renamed = {f"count_{name}": "count_group", f"contexts_{name}": "contexts_group"}
        tables[name] = job.compare(sides, len(groups.names)).rename(columns=renamed)
        unmatched[name] = sides.unmatched[0]
    if not tables:
        raise NothingToCompareError(job.notes[0])
    _note_unmatched(unmatched, strata_in_words(control), job.notes)
    table = pd.concat(tables, names=["group"]).reset_index("group")
    table = table.sort_values("difference", ascending=False, kind="stable")
    return table[~table.index.duplicated()]


def _note_unmatched(shares: dict[str, float], stratum: str, notes: list[str]) -> None:
    lost = [
        f"{share:.0%} of {name}" if share >= 0.01 else f"under 1% of {name}" for name, share in shares.items() if share
    ]
    if lost:
        notes.append(
            f"sides are compared within each {stratum}, and text with no counterpart is left out: {', '.join(lost)}"
        )
