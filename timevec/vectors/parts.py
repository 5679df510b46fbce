"""What a result consists of, and how queries find words and periods in it and label their answers by them."""

import difflib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from timevec.support import checks
from timevec.support.text import word_spelling, word_spellings
from timevec.time.periods import Timeline, judged_periods
from timevec.vectors.changes import DEFAULT_FDR, Changes, lasting_changes
from timevec.vectors.trajectories import Trajectories

Function = TypeVar("Function", bound=Callable[..., Any])
Words = str | Iterable[str]

ATTESTED_USES = 5
"""A word is attested in a period that uses it this many times, unless a query says otherwise."""


class UnknownWordError(KeyError):
    """A word that is not in the model's vocabulary."""

    def __str__(self) -> str:
        return str(self.args[0])


class Parts:
    """The data of a `TemporalVectors`, which describes them, checked against each other."""

    def __init__(
        self,
        words: list[str],
        timeline: Timeline,
        counts: np.ndarray,
        period_tokens: np.ndarray,
        word_vectors: Trajectories,
        context_vectors: Trajectories | None = None,
        changes: Changes | None = None,
        parameters: dict[str, Any] | None = None,
        *,
        sparse_paths: bool = False,
        extras: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.words = word_spellings(words)
        self.timeline = timeline
        self.counts = np.ascontiguousarray(counts, dtype=np.int64)
        self.period_tokens = np.ascontiguousarray(period_tokens, dtype=np.int64)
        self.word_vectors = word_vectors
        self.context_vectors = context_vectors
        self.vector_size: int = word_vectors.base.shape[1]
        self.parameters = {"method": "unknown", **(parameters or {})}
        self.sparse_paths = bool(sparse_paths)
        self.extras = {name: np.asarray(array) for name, array in (extras or {}).items()}
        self._rows = dict(zip(self.words, range(len(self.words)), strict=True))
        self._derived: dict[Hashable, Any] = {}

        shape = n_periods, n_words = len(self.timeline), len(self.words)
        if n_periods < 2 or not n_words:
            raise ValueError(f"a model needs two periods and a word at least, got {n_periods} and {n_words}")
        if len(self._rows) < n_words:
            raise ValueError("words must not repeat")
        if self.counts.shape != shape or self.period_tokens.shape != (n_periods,):
            raise ValueError(f"counts and period_tokens must cover {n_periods} periods and {n_words} words")
        for vectors in (self.word_vectors, self.context_vectors):
            if vectors is not None and (vectors.n_periods, *vectors.base.shape) != (*shape, self.vector_size):
                raise ValueError(f"vectors must cover {n_periods} periods and {n_words} words, and be equally wide")
        for name, array in self.extras.items():
            if array.dtype.kind not in "biuf":
                raise ValueError(f"the extra array {name!r} must hold numbers, got {array.dtype}")
        checks.number("fdr", self.fdr, 0, 1)
        changes = lasting_changes(word_vectors, self.attested()) if changes is None else changes
        self.changes = changes.checked(n_words, n_periods)

    @cached_property
    def periods(self) -> list[Any]:
        """The label of each period, in order."""
        return self.timeline.labels

    @cached_property
    def word_counts(self) -> np.ndarray:
        """Each word's uses in all periods together, of shape (words,)."""
        return self.counts.sum(axis=0)

    @property
    def fdr(self) -> float:
        """The ``q_value`` up to which a change counts as found, as it was chosen for training."""
        return self.parameters.get("fdr", DEFAULT_FDR)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word_spelling(word) in self._rows

    def row(self, word: str) -> int:
        """Return the position of ``word`` in `words`, or raise a KeyError that suggests near spellings."""
        if not isinstance(word, str):
            raise TypeError(f"a word must be a string, got {word!r}")
        if (word := word_spelling(word)) not in self._rows:
            raise UnknownWordError(f"{word!r} is not in the model's vocabulary; {_advice(word, self._rows)}")
        return self._rows[word]

    def rows(self, words: Words) -> np.ndarray:
        """Return the `row` of each of ``words``, without repeats."""
        return np.array([self.row(word) for word in listed(words)], dtype=np.intp)

    def attested(self, rows: Any = slice(None), min_count: int = ATTESTED_USES) -> np.ndarray:
        """Return whether each period uses each word in ``rows`` ``min_count`` times: bool, (periods, len(rows))."""
        return self.counts[:, rows] >= checks.whole_number("min_count", min_count, 0)


def or_default(min_count: int | None) -> int:
    """Return ``min_count``, checked, or the usual one."""
    return ATTESTED_USES if min_count is None else checks.whole_number("min_count", min_count, 0)


def listed(words: Words) -> list[str]:
    """Return one word or several as a list without repeats."""
    several = words if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    return list(dict.fromkeys(word_spelling(word) if isinstance(word, str) else word for word in several))


def _advice(word: str, vocabulary: Collection[str]) -> str:
    """Return near spellings of a word that ``vocabulary`` lacks, or else the likely reason."""
    folded = word.strip().lower()
    respelt = [form for form in (folded, "_".join(folded.split()), word.title(), word.upper()) if form in vocabulary]
    near = listed(respelt + difflib.get_close_matches(folded, vocabulary, n=3, cutoff=0.7))
    if near:
        return f"did you mean {' or '.join(map(repr, near[:3]))}?"
    if " " in folded:
        return "a phrase is only known if the corpus was read with phrases="
    return "the corpus does not use it, or too rarely"


def once_per_model(function: Function) -> Function:
    """Keep the answer of ``function(model, *arguments)`` with the model, until it is called with other arguments."""

    @wraps(function)
    def remembering(model: Parts, *arguments: Hashable) -> Any:
        key = function.__module__, function.__name__
        latest = model._derived.get(key)
        if latest is None or latest[0] != arguments:
            latest = model._derived[key] = arguments, function(model, *arguments)
        return latest[1]

    return cast(Function, remembering)


@once_per_model
def judged(model: Parts) -> np.ndarray:
    """Return the model's `judged_periods`, which must not be written to."""
    return judged_periods(model.period_tokens)


def how_many(model: Parts, topn: int | None) -> int:
    """Return ``topn``, checked, or for None the number of all words."""
    return len(model.words) if topn is None else checks.whole_number("topn", topn, 1)


def require_attested(model: Parts, row: int, period: int, min_count: int) -> None:
    """Refuse a period in which a word is not attested, and name the nearest in which it is."""
    if model.counts[period, row] < checks.whole_number("min_count", min_count, 0):
        attested, remedy = np.flatnonzero(model.attested(row, min_count)), "lower min_count"
        if len(attested):
            remedy += f", or try {model.periods[attested[np.abs(attested - period).argmin()]]}"
        raise ValueError(
            f"{model.words[row]!r} is used {model.counts[period, row]} times in {model.periods[period]}, "
            f"fewer than min_count={min_count}; {remedy}"
        )


def end_periods(model: Parts, start: Any, end: Any, usable: np.ndarray) -> tuple[int, int]:
    """Return the periods of two times, which default to the first and last ``usable`` period."""
    first = int(usable.argmax()) if start is None else model.timeline.index(start)
    last = len(usable) - 1 - int(usable[::-1].argmax()) if end is None else model.timeline.index(end)
    if first >= last:
        raise ValueError(
            f"start must lie in an earlier period than end, got {model.periods[first]} and {model.periods[last]}"
        )
    return first, last


@once_per_model
def vocabulary_index(model: Parts) -> pd.Index:
    """Return all words. An answer takes a view of this or of `period_index`, as its user may rename it."""
    return pd.Index(model.words, dtype=str, name="word")


def word_index(model: Parts, rows: np.ndarray) -> pd.Index:
    """Return the words in ``rows``."""
    return vocabulary_index(model).take(rows)


@once_per_model
def period_index(model: Parts) -> pd.Index:
    """Return the labels of all periods."""
    return pd.Index(model.periods, name="period", tupleize_cols=False)


def period_labels(labels: pd.Index, periods: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """Return the ``labels`` of some periods, missing where a period is -1, without turning years into floats."""
    return pd.Series(labels).convert_dtypes().array.take(periods, allow_fill=True)


@once_per_model
def period_column(model: Parts) -> Any:
    """Return the `period_labels` of all periods, then a missing one, which -1 picks."""
    labels = period_labels(period_index(model), np.append(np.arange(len(model.periods)), -1))
    return labels.to_numpy() if isinstance(labels, pd.arrays.NumpyExtensionArray) else labels
