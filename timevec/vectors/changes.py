"""Each word's largest lasting change: its size, its date and the evidence for it.

A method with no test dates it by fitting one step by least squares. The split with the largest distance between its
sides would too often be one noisy period at either end.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from timevec.support.text import encodable
from timevec.vectors import cosine
from timevec.vectors.trajectories import Trajectories

DEFAULT_FDR = 0.05
"""The false discovery rate up to which a change counts as found, unless a model was given another."""

KINDS = ("sense", "name", "phrase", "burst", "style", "spelling")
"""What can carry a change: meaning, use as a name, one phrase, few texts or a short time, grammar, or spelling."""

Column: TypeAlias = np.ndarray | pd.Categorical

_STANDARD_COLUMNS = {"score", "change", "when", "q_value", "count_before", "count_after", "verdict"}


@dataclass(frozen=True, eq=False)
class Changes:
    """Each word's largest lasting change. Every array has one entry for each word.

    Attributes
    ----------
    score : float32 array
        Its size; NaN for a word with too little data.
    when : int32 array
        The index of the period that it leads into; -1 if there is none.
    q_value : float64 array
        The false discovery rate at which it counts as real; NaN for a word that was not tested.
    columns : dict
        Whatever else is known of it, which is saved and shown beside the rest. A column holds numbers, or strings
        (kept as a ``Categorical``). One whose name starts with ``when_`` holds periods, as ``when`` does.
    tested : bool
        Whether the method has a test at all. One that has may still find too little text to test any word.
    from_paths : bool
        Whether all this follows from the vectors alone, and so can be worked out again for other attested periods.
    """

    score: np.ndarray
    when: np.ndarray
    q_value: np.ndarray
    columns: Mapping[str, Column] = field(default_factory=dict)
    _: KW_ONLY
    tested: bool = True
    from_paths: bool = False

    def checked(self, n_words: int, n_periods: int) -> Self:
        """Return these changes in the types that a file holds, or refuse them if they do not fit the model."""
        score, when = np.ascontiguousarray(self.score, np.float32), np.ascontiguousarray(self.when, np.int32)
        q_value = np.ascontiguousarray(self.q_value, np.float64)
        columns = {name: _as_column(name, values) for name, values in self.columns.items()}
        if any(array.shape != (n_words,) for array in (score, when, q_value, *columns.values())):
            raise ValueError(f"changes must have one entry for each of the {n_words} words")
        for periods in when, *(np.asarray(columns[name]) for name in columns if name.startswith("when_")):
            if periods.dtype.kind != "i" or not ((periods >= -1) & (periods < n_periods)).all():
                raise ValueError("each change must lead into one of the periods")
        return replace(self, score=score, when=when, q_value=q_value, columns=columns)


def explained_by_steps(squared_surplus: np.ndarray, attested: np.ndarray) -> np.ndarray:
    """Return the sum of squares that a step into each period but the first explains: (periods - 1, words).

    Parameters
    ----------
    squared_surplus : array of shape (periods - 1, words)
        The squared length of the running sum of a word's attested values, each less the mean of them all.
    attested : bool array of shape (periods, words)
        The periods that count. A step leads into one of them, from an earlier one; any other explains nothing.
    """
    seen = np.cumsum(attested, axis=0, dtype=squared_surplus.dtype)
    n_before, n_after = seen[:-1], seen[-1] - seen[:-1]
    return squared_surplus / np.maximum(n_before * n_after, 1) * seen[-1] * (attested[1:] & (n_before > 0))


def best_splits(
    vectors: Trajectories, rows: np.ndarray, attested: np.ndarray, centres: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit a step to the directions from ``centres`` of each of ``rows``, in its ``attested`` periods (periods, rows).

    Return the first attested period after the step, the cosine distance between the mean directions on its two sides,
    and the sum of squares that it explains. A word that holds still has -1, 0 and 0.
    """
    when, distance, most = np.empty(len(rows), np.int32), np.empty(len(rows)), np.empty(len(rows))
    for block, paths in vectors.in_blocks(rows):
        sums, known, columns = cosine.unit(paths - centres), attested[:, block], np.arange(paths.shape[1])
        # Measured from the first attested direction, a path that holds still sums to exactly zero.
        origin = sums[known.argmax(axis=0), columns]
        sums -= origin
        sums *= known[..., None]
        for period in range(1, len(sums)):
            sums[period] += sums[period - 1]
        seen = np.cumsum(known, axis=0, dtype=sums.dtype)
        surplus = sums[:-1] - (seen[:-1] / np.maximum(seen[-1], 1))[..., None] * sums[-1]
        explained = explained_by_steps(np.einsum("twd,twd->tw", surplus, surplus), known)
        best = explained.argmax(axis=0), columns
        before = origin + sums[best] / np.maximum(seen[best], 1)[:, None]
        after = origin + (sums[-1] - sums[best]) / np.maximum(seen[-1] - seen[best], 1)[:, None]
        when[block], distance[block], most[block] = best[0] + 1, cosine.distance(before, after), explained[best]
    return np.where(most > 0, when, -1), np.where(most > 0, distance, 0), most


def lasting_changes(trajectories: Trajectories, attested: np.ndarray) -> Changes:
    """Find every word's best split among its ``attested`` periods (bool, of shape (periods, words))."""
    comparable = attested.sum(axis=0) >= 2
    score, when = np.where(comparable, 0, np.nan).astype(np.float32), np.full(len(comparable), -1, np.int32)
    rows = np.flatnonzero(comparable & trajectories.moves)
    when[rows], score[rows], _ = best_splits(trajectories, rows, attested[:, rows])
    return Changes(score, when, np.full(len(score), np.nan), tested=False, from_paths=True)


def _as_column(name: str, values: Column) -> Column:
    if not name.isidentifier() or name in _STANDARD_COLUMNS:
        raise ValueError(f"a further column of changes needs a plain name of its own, got {name!r}")
    if not isinstance(values, pd.Categorical):
        if (numbers := np.asarray(values)).dtype.kind in "biuf":
            return numbers
        # pandas cannot hash a category with a lone surrogate.
        values = pd.Categorical(np.array([encodable(own) if isinstance(own, str) else own for own in values], object))
    if not all(isinstance(category, str) for category in values.categories):
        raise ValueError(f"the column {name!r} must hold either numbers or strings")
    return values
