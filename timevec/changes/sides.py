"""The two sides of a comparison, laid out as a corpus in which one comes before the other.

Finding witnesses, sampling uses, testing and measuring then work as they do for change.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from timevec.changes.circles import design_of_sides
from timevec.contexts import Design, find_design
from timevec.contexts.design import eras_of
from timevec.corpus import Corpus
from timevec.stats.cells import Labels
from timevec.support.cautions import warn
from timevec.time.days import Days
from timevec.time.periods import Binning, Timeline, describe, judged_periods

_BEFORE_AND_AFTER = ("before", "after")
_STRETCHES_FOR_A_DATE = 20  # their boundaries are the placebo dates
_ERAS_OF_GROUPS = 6


class NothingToCompareError(ValueError):
    """Two sides that have too little text, or none in the same periods and strata."""


class Sides:
    """The documents whose ``sides`` are 0, set against those with 1. Those with -1 are left out.

    Sides that are not times are compared within each period.

    Attributes
    ----------
    corpus : Corpus
        Their documents. Each group is one period, and each time is cut into several.
    split : int
        The first period of the side that is stored second.
    stored : dict
        Where each of the ``names`` is stored, 0 or 1. That follows from the documents, never from the names.
    within : str
        What the strata are.
    unmatched : dict
        For each name, the share of its text that was left out, being in strata without the other.
    """

    def __init__(
        self, corpus: Corpus, names: tuple[str, str], sides: np.ndarray, control: str | None, are_times: bool
    ) -> None:
        periods = np.repeat(np.arange(len(corpus.periods)), np.diff(corpus.period_starts))
        strata = 0 * periods if control is None else corpus.codes_of(control).astype(np.int64) + 1
        self.within = " and ".join(["period"] * (not are_times) + [repr(control)] * (control is not None))
        strata = strata if are_times else periods + len(corpus.periods) * strata
        times, tokens = corpus.document_days[:, 0] if are_times else periods, corpus.documents["tokens"].to_numpy()
        is_shared = np.isin(strata, np.intersect1d(strata[sides == 0], strata[sides == 1]))
        if not len(documents := np.flatnonzero(is_shared & (sides >= 0))):
            raise NothingToCompareError(
                f"{names[0]} and {names[1]} are compared within each {self.within}, and none has documents of both"
                + ("" if are_times else "; use longer periods, as in corpus.with_period(20) or --period 20")
            )
        self.unmatched = {names[side]: np.average(~is_shared, weights=tokens * (sides == side)) for side in (0, 1)}
        first = int(sides[documents[times[documents].argmin()]])
        self.is_one_date = are_times and names == _BEFORE_AND_AFTER
        self.stored = dict(zip(names, (first, 1 - first), strict=True))
        tokens, times, is_second = tokens[documents], times[documents], sides[documents] != first
        stretches = _stretches_in_turn(times, tokens, is_second) if are_times else is_second.astype(np.int32)
        self.split, sizes = int(stretches[is_second].min()), np.bincount(stretches, tokens)
        for name, side in self.stored.items():
            if not judged_periods(sizes)[own := (np.arange(len(sizes)) >= self.split) == side].any():
                raise NothingToCompareError(
                    f"{name} has too little text beside the other side: {sizes[own].sum():,.0f} tokens"
                )
        order = np.argsort(stretches, kind="stable")
        self.corpus = corpus.regroup(documents[order], stretches[order], Timeline(names=tuple(range(len(sizes)))))
        # N-grams have no strata, and those of a stretch have become one document.
        self._strata = np.unique(strata[documents[order]], return_inverse=True)[1].astype(np.int32)
        self._eras = None if are_times else _stretches(times, tokens, _ERAS_OF_GROUPS)[order]

    def design(self, groups: str | None) -> Design:
        """Return the design of `corpus`, in these strata."""
        corpus, eras = self.corpus, self._eras
        found = design_of_sides(corpus, eras) if eras is not None and groups is None else find_design(corpus, groups)
        documents = corpus.sentence_starts[corpus.document_starts].searchsorted(found.starts[:-1], side="right") - 1
        return replace(found, strata=self._strata[documents])


def divide_in_time(corpus: Corpus, at: Any, between: Any) -> tuple[tuple[str, str], np.ndarray]:
    """Return the names of the two sides of a date, or of two spans, and the one that each document is in."""
    first, last = corpus.document_days.T
    if at is None:
        given = list(between) if isinstance(between, tuple | list) else []
        ends = [tuple(span) if isinstance(span, tuple | list) else (span, span) for span in given]
        if [len(pair) for pair in ends] != [2, 2]:
            raise ValueError(
                "between must be two times or two inclusive spans, such as ((1990, 2000), (2002, 2012)), unless by="
                f" names the column whose values it lists; got {between!r:.80}"
            )
        one, other = spans = [days_of(corpus, "between", *pair) for pair in ends]
        names = _name(corpus, one), _name(corpus, other)
        if one.first <= other.last and other.first <= one.last:
            raise ValueError(f"the spans in between include both ends and must not overlap, got {' and '.join(names)}")
    else:
        day = days_of(corpus, "at", at, at).first
        names, spans = _BEFORE_AND_AFTER, [Days(first.min(), day - 1), Days(day, last.max())]
    sides = np.select([(first >= span.first) & (last <= span.last) for span in spans], [0, 1], -1)
    if empty := [name for side, name in enumerate(names) if side not in sides]:
        earliest, latest = (
            _name(corpus, Days(int(first[own]), int(last[own]))) for own in (first.argmin(), last.argmax())
        )
        lack = (
            f"no document lies within {empty[0]}" if at is None else f"at must have documents on both sides, got {at!r}"
        )
        raise ValueError(f"{lack}; the first is dated {earliest} and the last {latest}")
    overlaps = np.any([(first <= span.last) & (last >= span.first) for span in spans], axis=0)
    if count := np.count_nonzero(overlaps & (sides < 0)):
        warn(f"{count:,} documents are dated too roughly to be placed on a side, and are left out")
    return names, sides


def days_of(corpus: Corpus, parameter: str, first: Any, last: Any) -> Days:
    """The days from one time to another; for plain labels, the positions of their periods."""
    timeline = corpus.timeline
    try:
        if timeline.spans:
            return Binning([(first, last)]).timeline().spans[0]
        if timeline.index(first) > timeline.index(last):
            raise ValueError("a span must give its first period before its last")
        return Days(timeline.index(first), timeline.index(last))
    except ValueError as error:
        given = first if first is last else (first, last)
        raise ValueError(f"{parameter} must name times of the corpus, got {given!r:.80} ({error})") from None


def _name(corpus: Corpus, span: Days) -> str:
    if corpus.timeline.spans:
        return describe(span)
    return " to ".join(dict.fromkeys(corpus.timeline.descriptions[period] for period in span))


def _stretches_in_turn(times: np.ndarray, tokens: np.ndarray, is_second: np.ndarray) -> Labels:
    """Cut each side into stretches of its own, all of like size."""
    most = _STRETCHES_FOR_A_DATE
    n_second = int(np.clip(round(most * tokens[is_second].sum() / tokens.sum()), 1, most - 1))
    stretches = np.empty(len(times), np.int32)
    stretches[~is_second] = earlier = _stretches(times[~is_second], tokens[~is_second], most - n_second)
    stretches[is_second] = earlier.max() + 1 + _stretches(times[is_second], tokens[is_second], n_second)
    return stretches


def _stretches(times: np.ndarray, tokens: np.ndarray, most: int) -> Labels:
    """Number some documents by at most ``most`` stretches of time, each with text enough to be judged."""
    places = np.unique(times, return_inverse=True)[1]
    return eras_of(np.bincount(places, tokens).astype(np.int64), most)[places]
