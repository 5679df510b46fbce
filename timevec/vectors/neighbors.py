"""The company that a word keeps, and how that changed."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.vectors import cosine, search
from timevec.vectors.changes import best_splits
from timevec.vectors.measured import min_count_for
from timevec.vectors.parts import (
    Parts,
    Words,
    end_periods,
    judged,
    period_index,
    require_attested,
    vocabulary_index,
    word_index,
)
from timevec.vectors.verdicts import noting_stillness

_NEIGHBORHOOD_FACTOR = 5
_SMALLEST_SHIFT = 0.03  # in cosine; less than this is no gain or loss to speak of
_RELIABLE_USES = 50
_FEWEST_CANDIDATES = 2000


def neighbors_over_time(
    model: Parts, word: str, topn: int = 10, *, min_count: int | None = None, min_total: int | None = None
) -> pd.DataFrame:
    """Return the nearest neighbours of ``word`` in each period that it is attested in.

    Parameters
    ----------
    word : str
    topn : int
        Neighbours for each period.
    min_count : int, optional
        The uses that a period needs for a word to be attested in it. Only attested words are neighbours. It is
        5, or less for a word that the default solver ranks but that no period on one side uses so often.
    min_total : int, optional
        The uses that a neighbour needs in the whole corpus. Vectors learnt from a handful of uses huddle together
        and would swamp the list, so the default is 50, lowered as far as needed to leave 2,000 candidates.
        With ``min_count=0`` the default is 0.

    Returns
    -------
    DataFrame by period and rank (from 1)
        ``word`` and ``similarity``.
    """
    row, topn = model.row(word), checks.whole_number("topn", topn, 1)
    min_count = min_count_for(model, row, min_count)
    attested = np.flatnonzero(model.attested(row, min_count))
    periods, rows, near = search.nearest(model, row, attested, topn, min_count, _min_total(model, min_count, min_total))
    ranks = search.ranks(periods)
    levels = [period_index(model), pd.RangeIndex(1, ranks.max(initial=-1) + 2)]
    index = pd.MultiIndex(levels, [periods, ranks], names=["period", "rank"], verify_integrity=False)
    words = vocabulary_index(model).array.take(rows)
    table = pd.DataFrame({"word": words, "similarity": near.astype(float)}, index, copy=False)
    return noting_stillness(table, model, [row])


def neighbor_changes(
    model: Parts,
    word: str,
    start: Any = None,
    end: Any = None,
    topn: int = 10,
    *,
    min_count: int | None = None,
    min_total: int | None = None,
) -> pd.DataFrame:
    """Return the ``topn`` neighbours that ``word`` most gained, then the ``topn`` that it most lost.

    A gained neighbour is near at ``end`` and was much less so at ``start``; a lost one is the reverse. One that is
    attested at only one of the times counts only if ``word`` itself moved towards it or away from it.

    Parameters
    ----------
    word : str
    start, end : time, optional
        As in `before_and_after`.
    topn, min_count, min_total
        As in `neighbors_over_time`.

    Returns
    -------
    DataFrame by word
        ``before`` and ``after``: the cosine with ``word`` at each time, NaN where the neighbour is not attested.
        The two periods are in ``attrs["start"]`` and ``attrs["end"]``.
    """
    row, topn = model.row(word), checks.whole_number("topn", topn, 1)
    return noting_stillness(_neighbor_changes(model, row, start, end, topn, min_count, min_total), model, [row])


def _neighbor_changes(
    model: Parts, row: int, start: Any, end: Any, topn: int, min_count: int | None, min_total: int | None
) -> pd.DataFrame:
    min_count = min_count_for(model, row, min_count)
    first, last = periods = _sides(model, row, start, end, min_count)
    directions, means = cosine.unit(model.word_vectors.of([row])[periods, 0]), search.lengths_and_means(model)[1]
    candidates = search.cosines(model, periods, directions, min_count, _min_total(model, min_count, min_total))
    found = []
    for here, there in (1, 0), (0, 1):  # the gained, then the lost
        rows, near = search.best(*candidates[here], _NEIGHBORHOOD_FACTOR * topn, without=row)
        # In a small vocabulary, that many words reach out to ones that are no nearer than any other.
        typical = float(directions[here] @ means[periods[here]])
        is_near = near >= typical + (near.max(initial=typical) - typical) / 3
        # Where a neighbour is hardly used its vector means little. It is held where it is known, so that it counts
        # only if the word itself moved.
        is_known = model.counts[periods[there], rows] >= min_count
        vectors = np.where(is_known[:, None], *(model.word_vectors.at(periods[side], rows) for side in (there, here)))
        far = (cosine.unit(vectors) @ directions[there]).astype(float)
        new = np.flatnonzero(is_near & (near - far > _SMALLEST_SHIFT))
        # The gain alone would favour words that came from very far and are still not close.
        new = new[(far - 2 * near)[new].argsort(kind="stable")[:topn]]
        cosines = {here: near[new], there: np.where(is_known, far, np.nan)[new]}
        found.append((rows[new], cosines[0], cosines[1]))
    rows, before, after = map(np.concatenate, zip(*found, strict=True))
    changes = pd.DataFrame({"before": before, "after": after}, word_index(model, rows))
    changes.attrs = {"start": model.periods[first], "end": model.periods[last]}
    return changes


def neighbor_changes_of(
    model: Parts,
    words: Words,
    start: Any = None,
    end: Any = None,
    topn: int = 10,
    *,
    min_count: int | None = None,
    min_total: int | None = None,
) -> dict[str, pd.DataFrame]:
    """Return the `neighbor_changes` of each of ``words``."""
    rows, topn = model.rows(words), checks.whole_number("topn", topn, 1)
    tables = {model.words[row]: _neighbor_changes(model, row, start, end, topn, min_count, min_total) for row in rows}
    still = noting_stillness(pd.Series(), model, rows).attrs["held_still"]  # one warning for them all
    for word, changes in tables.items():
        changes.attrs["held_still"] = {word: still[word]} if word in still else {}
    return tables


def before_and_after(
    model: Parts, word: str, start: Any = None, end: Any = None, *, min_count: int | None = None
) -> tuple[Any, Any]:
    """Return the two periods that show the change of ``word`` best.

    On each side of its largest change, that is a period in which it is much used and far from its use on the
    other side. For a word that held still they are its first and last attested periods, which are also the
    defaults if only one of ``start`` and ``end`` is given. If it chose both for a word that is "unclear", it warns.
    """
    first, last = _sides(model, model.row(word), start, end, min_count)
    if start is None and end is None:
        noting_stillness(pd.Series(), model, [model.row(word)])
    return model.periods[first], model.periods[last]


def _sides(model: Parts, row: int, start: Any, end: Any, min_count: int | None) -> tuple[int, int]:
    min_count = min_count_for(model, row, min_count)
    attested = model.attested(row, min_count) & judged(model)
    if (start is None or end is None) and attested.sum() < 2:
        raise ValueError(
            f"{model.words[row]!r} is used {min_count} times or more in fewer than two periods, "
            "so it has no before and after; lower min_count, or train with longer periods"
        )
    ends = end_periods(model, start, end, attested)
    for period in ends:
        require_attested(model, row, period, min_count)
    is_chosen = start is None and end is None and model.word_vectors.moves[row]
    if not is_chosen or (split := best_splits(model.word_vectors, np.array([row]), attested[:, None])[0][0]) < 0:
        return ends
    when = model.changes.when[row] if ends[0] < model.changes.when[row] <= ends[1] else split
    periods = np.flatnonzero(attested)
    earlier, later = periods[periods < when], periods[periods >= when]
    directions, weights = cosine.unit(model.word_vectors.of([row])[:, 0]), np.sqrt(model.counts[:, row] + 1)

    def clearest(side: np.ndarray, other: np.ndarray) -> int:
        return int(side[np.argmax(weights[side] * cosine.distance(directions[side], directions[other].mean(0)))])

    return clearest(earlier, later), clearest(later, earlier)


def _min_total(model: Parts, min_count: int, min_total: int | None) -> int:
    if min_total is not None:
        return checks.whole_number("min_total", min_total, 0)
    if not min_count or np.count_nonzero(model.word_counts >= _RELIABLE_USES) >= _FEWEST_CANDIDATES:
        return _RELIABLE_USES if min_count else 0
    return min(_RELIABLE_USES, int(np.sort(model.word_counts)[-_FEWEST_CANDIDATES:][0]))
