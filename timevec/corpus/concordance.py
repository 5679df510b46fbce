"""The concordance: the uses of a word or a phrase as a table, with their context and their source."""

from typing import TYPE_CHECKING, Any

import numpy as np

from timevec.corpus.contents import Contents
from timevec.corpus.document_table import days_of
from timevec.corpus.finding import Positions, Uses
from timevec.corpus.quoting import WINDOW, quote
from timevec.support import checks
from timevec.time.periods import Binning
from timevec.time.times import MAX_YEAR

if TYPE_CHECKING:
    import pandas as pd

_RESERVED = "left word right count sense probability use document rank sentence sure checked"


def numbers_of(uses: Uses) -> Positions:
    """Return the number by which a person refers to each use: how many tokens had been read before it.

    Other periods or a selection leave that as it is, and a number from another reading is seldom a use of the word.
    """
    firsts = uses.corpus.sentence_starts[uses.corpus.document_starts[uses.documents]]
    return uses.corpus._first_tokens[uses.documents] + uses.positions - firsts


def places_of(uses: Uses, numbers: Any) -> Positions:
    """Return where, among ``uses``, those with some of their `numbers_of` are."""
    known = numbers_of(uses)
    order = np.argsort(known, kind="stable")
    return order[np.searchsorted(known, numbers, sorter=order)]


def as_frame(uses: Uses, places: Positions, documents: "pd.DataFrame", window: int = WINDOW) -> "pd.DataFrame":
    """Return the concordance of the uses at these ``places``, given the corpus's table of ``documents``."""
    import pandas as pd

    chosen = uses[places]
    index = pd.Index(numbers_of(chosen), name="use")
    quotes = quote(chosen, checks.whole_number("window", window, 0))
    context = {name: [getattr(own, name).strip() for own in quotes] for name in ("left", "word", "right")}
    sources = documents.drop(columns="tokens").take(chosen.documents).set_axis(index)
    sources = sources.rename(columns={name: f"{name}_column" for name in _RESERVED.split()} | {"id": "document"})
    sources.insert(2, "document", sources.pop("document"))
    table = pd.concat([pd.DataFrame(context, index, dtype=str), sources], axis=1)
    return table if uses.corpus.sentence_counts is None else table.assign(count=chosen.copies)


def is_within(contents: Contents, start: Any, end: Any) -> np.ndarray:
    """Return whether each document's time, which may be finer than its period, overlaps the span."""
    timeline, days = contents.timeline, days_of(contents)
    if timeline.spans:
        ends = -MAX_YEAR if start is None else start, MAX_YEAR if end is None else end
        try:
            ((first, last),) = Binning([ends]).timeline().spans
        except ValueError as error:
            raise ValueError(f"start and end must be times in order, got {start!r} and {end!r} ({error})") from None
    else:
        first = 0 if start is None else timeline.index(start)
        last = len(timeline) if end is None else timeline.index(end)
        if first > last:
            raise ValueError(f"start and end must be periods in order, got {start!r} and {end!r}")
    return (days[:, 0] <= last) & (days[:, 1] >= first)
