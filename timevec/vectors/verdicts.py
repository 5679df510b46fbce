"""What is known of each word's change, in one word, and saying so where an answer shows a word held still."""

from typing import TypeVar

import numpy as np
import pandas as pd

from timevec.stats import EVIDENT
from timevec.support.cautions import warn
from timevec.time.periods import abridged
from timevec.vectors.changes import Changes
from timevec.vectors.parts import Parts, Words, once_per_model, word_index

Answer = TypeVar("Answer", pd.DataFrame, pd.Series)

MATTERS = 0.15
"""The size from which a change shows in a word's sentences. docs/changes.md has examples on both sides of it."""

MEANINGS = {
    "changed": "a change that holds up in a search of all words, and is large enough to matter",
    "slight": "a change that holds up in a search of all words, but is small or of uncertain size",
    "possible": "evidence of a change for someone who asked about this word, though not in a search of all words",
    "steady": "no evidence of a change, and one that matters is ruled out",
    "unclear": "too little evidence to tell whether it changed",
}
"""Each verdict, and what it says."""
_VERDICTS = pd.CategoricalDtype(list(MEANINGS))
_COLUMNS = "p_value", "change_low", "change_high"


class UnclearWordWarning(UserWarning):
    """An answer shows a word held still for want of evidence, not because it is known to be steady."""


def verdicts_of(changes: Changes, fdr: float) -> pd.Categorical:
    """Return the verdict on each of ``changes``; all are missing if the method has no test."""
    p_value, low, high = (np.asarray(changes.columns.get(name, np.nan)) for name in _COLUMNS)
    is_found = changes.q_value <= fdr
    is_small = (changes.score < MATTERS) & ("kind" in changes.columns)  # the scores of format 1 are on another scale
    conditions = np.broadcast_arrays(is_found & ~is_small, is_found, (p_value <= EVIDENT) | (low > 0), high < MATTERS)
    codes = np.select(conditions, range(4), 4) if changes.tested else np.full(len(is_found), -1)
    return pd.Categorical.from_codes(codes, dtype=_VERDICTS, validate=False)


def verdicts(model: Parts, words: Words | None = None) -> pd.Series:
    """Return the ``verdict`` of `most_changed` for ``words``, or all. A word with too few uses to rank is "unclear".

    Returns
    -------
    Series by word
        "changed", "slight", "possible", "steady" or "unclear"; missing for a method that has no test.
    """
    rows = np.arange(len(model.words)) if words is None else model.rows(words)
    return pd.Series(_of_all_words(model)[rows], word_index(model, rows), name="verdict")


@once_per_model
def _of_all_words(model: Parts) -> pd.Categorical:
    return verdicts_of(model.changes, model.fdr)


def held_still(model: Parts, rows: np.ndarray) -> dict[str, str]:
    """Return the verdict on each of the words in ``rows`` that a tested model holds still."""
    rows = rows[~model.word_vectors.moves[rows] & model.changes.tested]
    return {model.words[row]: _of_all_words(model)[row] for row in rows.tolist()}


def noting_stillness(answer: Answer, model: Parts, rows: np.ndarray | list[int]) -> Answer:
    """Put `held_still` into the ``attrs`` of an answer about ``rows``, and warn of the words that are unclear."""
    answer.attrs["held_still"] = still = held_still(model, np.asarray(rows, np.intp))
    unclear = [repr(word) for word, verdict in still.items() if verdict == "unclear"]
    if unclear and "change_high" in model.changes.columns:  # without it, no word could be anything else
        message = f"the verdict on {abridged(unclear)} is unclear: a word is held still where evidence is lacking"
        warn(f"{message}, so this answer does not show that it was steady", UnclearWordWarning)
    return answer
