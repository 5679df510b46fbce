"""The two sides of a comparison, laid out as a corpus in which one comes before the other.

Finding witnesses, sampling uses, testing and measuring then work as they do for change.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from timevec.changes.circles import unlinked_if_mixed
from timevec.contexts import Design, find_design
from timevec.contexts.design import ENOUGH_PIECES, eras_of
from timevec.corpus import Corpus
from timevec.stats.cells import Labels
from timevec.time.days import Days
from timevec.time.periods import Binning, Timeline, describe, judged_periods

BEFORE_AND_AFTER = ("before", "after")
_STRETCHES_FOR_A_DATE = 20  # their boundaries are the placebo dates
_ERAS_OF_GROUPS = 6


class NothingToCompareError(ValueError):
    """Two sides that have too little text, or none in the same periods and strata."""


class Sides(NamedTuple):
    """Two sets of documents.

    Attributes
    ----------
    names : the two, in the order in which they are reported
    corpus : Corpus
        Their documents. Each group is one period, and each time is cut into several.
    split : int
        The first period of the side that is stored second.
    is_turned : bool
        Whether that side is reported first. How they are stored follows from the documents, never from their names.
    strata : int32 array of shape (documents,)
    eras : int32 array of shape (documents,), or None if the sides are times
        Roughly when each document of a group was written.
    unmatched : list of float
        For each of the names, the share of its text that was left out, being in strata without the other.
    """

    names: tuple[str, str]
    corpus: Corpus
    split: int
    is_turned: bool
    strata: Labels
    eras: Labels | None
    unmatched: list[float]

    @property
    def is_dated(self) -> bool:
        """Whether the sides are times."""
        return self.eras is None

    @property
    def order(self) -> list[int]:
        """Where each of the `names` is stored."""
        return [1, 0] if self.is_turned else [0, 1]

    def design(self, groups: str | None) -> Design:
        """Return the design of `corpus`, in these strata."""
        found, starts = find_design(self.corpus, groups), self.corpus.sentence_starts[self.corpus.document_starts]
        documents = starts.searchsorted(found.starts[:-1], side="right") - 1
        if self.eras is not None and groups is None and found.n_texts > ENOUGH_PIECES:
            found = unlinked_if_mixed(self.corpus, found, self.eras[documents])
        return replace(found, strata=self.strata[documents])


def sides_of_groups(corpus: Corpus, names: tuple[str, str], sides: np.ndarray, control: str | None) -> Sides:
    """Set the documents whose ``sides`` are 0 against those with 1, within each period. Those with -1 are left out."""
    periods = np.repeat(np.arange(len(corpus.periods)), np.diff(corpus.period_starts))
    strata = periods + len(corpus.periods) * _strata(corpus, control)
    return _laid_out(corpus, names, sides, strata, strata_in_words(control), periods, is_dated=False)


def strata_in_words(control: str | None) -> str:
    """Say what groups are compared within."""
    return "period" if control is None else f"period and {control!r}"


def sides_in_time(corpus: Corpus, names: tuple[str, str], sides: np.ndarray, control: str | None) -> Sides:
    """Set the documents of one time against those of another."""
    times = corpus.document_days[:, 0]
    return _laid_out(corpus, names, sides, _strata(corpus, control), repr(control), times, is_dated=True)


def divide_at(corpus: Corpus, at: Any) -> tuple[np.ndarray, int]:
    """Return each document's side of a date, and how many are dated too roughly to have one."""
    first, last = corpus.document_days.T
    day = _days(corpus, "at", at, at).first
    sides = np.select([last < day, first >= day], [0, 1], -1)
    if not ((sides == 0).any() and (sides == 1).any()):
        raise ValueError(f"at must have documents on both sides, got {at!r}; {_extent(corpus)}")
    return sides, int(np.count_nonzero(sides < 0))


def divide_between(corpus: Corpus, between: Any) -> tuple[tuple[str, str], np.ndarray, int]:
    """Return the names of two spans, the one that each document is in, and how many are dated too roughly to tell."""
    given = list(between) if isinstance(between, tuple | list) else []
    ends = [tuple(span) if isinstance(span, tuple | list) else (span, span) for span in given]
    if [len(pair) for pair in ends] != [2, 2]:
        raise ValueError(
            "between must be two times or two inclusive spans, such as ((1990, 2000), (2002, 2012)), unless by= names"
            f" the column whose values it lists; got {between!r:.80}"
        )
    one, other = spans = [_days(corpus, "between", *pair) for pair in ends]
    names = _name(corpus, one), _name(corpus, other)
    if one.first <= other.last and other.first <= one.last:
        raise ValueError(f"the spans in between include both ends and must not overlap, got {' and '.join(names)}")
    first, last = corpus.document_days.T
    sides = np.select([(first >= span.first) & (last <= span.last) for span in spans], [0, 1], -1)
    for side, name in enumerate(names):
        if side not in sides:
            raise ValueError(f"no document lies within {name}; {_extent(corpus)}")
    overlaps = np.any([(first <= span.last) & (last >= span.first) for span in spans], axis=0)
    return names, sides, int(np.count_nonzero(overlaps & (sides < 0)))


def _days(corpus: Corpus, parameter: str, first: Any, last: Any) -> Days:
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


def _extent(corpus: Corpus) -> str:
    days = corpus.document_days
    first, last = (_name(corpus, Days(*days[place].tolist())) for place in (days[:, 0].argmin(), days[:, 1].argmax()))
    return f"the first is dated {first} and the last {last}"


def _strata(corpus: Corpus, control: str | None) -> np.ndarray:
    if control is None:
        return np.zeros(corpus.period_starts[-1], np.int64)
    return corpus.codes_of(control).astype(np.int64) + 1


def _laid_out(
    corpus: Corpus,
    names: tuple[str, str],
    sides: np.ndarray,
    strata: np.ndarray,
    within: str,
    times: np.ndarray,
    is_dated: bool,
) -> Sides:
    tokens = corpus.documents["tokens"].to_numpy()
    is_shared = np.isin(strata, np.intersect1d(strata[sides == 0], strata[sides == 1]))
    documents = np.flatnonzero(is_shared & (sides >= 0))
    if not len(documents):
        raise NothingToCompareError(
            f"{names[0]} and {names[1]} are compared within each {within}, and none has documents of both"
            + ("" if is_dated else "; use longer periods, as in corpus.with_period(20) or --period 20")
        )
    unmatched = [float(np.average(~is_shared, weights=tokens * (sides == side))) for side in (0, 1)]
    is_turned = bool(sides[documents[times[documents].argmin()]])
    tokens, times, is_second = tokens[documents], times[documents], sides[documents] != is_turned
    stretches = _stretches_in_turn(times, tokens, is_second) if is_dated else is_second.astype(np.int32)
    split = int(stretches[is_second].min())
    sizes = np.bincount(stretches, tokens)
    is_judged = judged_periods(sizes)
    for name, own in zip(names[:: -1 if is_turned else 1], (slice(split), slice(split, None)), strict=True):
        if not is_judged[own].any():
            raise NothingToCompareError(
                f"{name} has too little text beside the other side: {sizes[own].sum():,.0f} tokens"
            )
    order = np.argsort(stretches, kind="stable")
    laid_out = corpus.regroup(documents[order], stretches[order], Timeline(names=tuple(range(len(sizes)))))
    own_strata = np.unique(strata[documents[order]], return_inverse=True)[1].astype(np.int32)
    if not corpus.has_documents:
        own_strata = np.zeros(len(sizes), np.int32)  # the n-grams of a stretch have become one document
    eras = None if is_dated else _stretches(times, tokens, _ERAS_OF_GROUPS)[order]
    return Sides(names, laid_out, split, is_turned, own_strata, eras, unmatched)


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
