"""Each word's largest lasting change: its size, its date and the evidence for it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from timevec.support.text import encodable
from timevec.vectors.steps import best_splits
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
