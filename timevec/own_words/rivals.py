"""`shares`: how rival forms divide their uses between them, period by period."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.changes.groups import Column, Groups, check_corpus, column_named
from timevec.contexts import find_design
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses, outermost
from timevec.corpus.queries import Queries, look_up, named
from timevec.own_words.proportions import limit_links, measure
from timevec.support import checks


def shares(
    corpus: Corpus,
    queries: Queries,
    groups: Column = None,
    by: str | None = None,
    *,
    between: Any = None,
    level: float = 0.9,
) -> pd.DataFrame:
    """Return each rival form's share of the uses of all of them, in every period. No model is needed.

    Parameters
    ----------
    corpus : Corpus
    queries : list, or dict by name
        Two or more. Each is a word, a phrase, a pattern such as "reali*", or a list of these that counts as one word.
        A word within a rival's phrase counts for that phrase alone.
    groups : str, optional
        The column whose documents are one witness, such as the author. By default witnesses are guessed from the text.
    by : str, optional
        A kept column, each of whose values gets shares of its own.
    between : list, optional
        Which values of ``by``, or lists of them, and in what order. One alone is set against the rest.
    level : float
        How often an interval should hold the true share.

    Returns
    -------
    DataFrame by period and name; with ``by``, by group, period and name
        ``count``; ``share``, NaN where no rival is used; and its interval from ``low`` to ``high``, which is wider
        where a few witnesses each keep to one form.
    """
    check_corpus(None, corpus)
    members, level = named(queries), checks.number("level", level, 0.01, 0.9999)
    if len(members) < 2:
        raise ValueError(f"queries must hold two rivals at least, got {queries!r:.80}")
    compared, design = Groups.by(corpus, by, between), find_design(corpus, column_named("groups", groups))
    uses, rivals = _divided(look_up(corpus, members.values()), list(members))
    periods, cells = pd.Index(corpus.periods, tupleize_cols=False), compared.cells_of(uses)
    rows = pd.MultiIndex.from_product([compared.names, periods], names=["group", "period"])
    uses, rivals, cells = uses[cells >= 0], rivals[cells >= 0], cells[cells >= 0]
    if not len(uses):
        raise ValueError(f"there are no shares, since none of {', '.join(map(repr, members))} is used")
    witnesses = design.witnesses_of(uses)
    if corpus.has_documents and not design.are_given:
        witnesses = limit_links(witnesses, corpus.codes_of("id")[uses.documents], cells)
    measured = measure((np.arange(len(members))[:, None] == rivals).T, uses.copies, cells, witnesses, len(rows), level)
    table = measured.table(rows, pd.Index(list(members), name="name"), np.bincount(cells, uses.copies, len(rows)))
    table["count"] = table["count"].round().astype(np.int64)
    table.attrs = {"timeline": corpus.timeline.to_json(), "level": level}
    return table.droplevel("group") if by is None else table


def _divided(found: list[Uses], names: list[str]) -> tuple[Uses, np.ndarray]:
    """Return the uses of all rivals, and whose each is."""
    uses, rivals = Uses.joined(found), np.repeat(np.arange(len(found)), list(map(len, found)))
    kept = outermost(uses)
    # Of equal uses the first is kept, so the reverse order gives such a use to another rival.
    others = rivals[::-1][outermost(uses[::-1])]
    if len(shared := np.flatnonzero(rivals[kept] != others)):
        one, other = names[rivals[kept[shared[0]]]], names[others[shared[0]]]
        raise ValueError(f"rivals must not match the same uses, as {one!r} and {other!r} do")
    return uses[kept], rivals[kept]
