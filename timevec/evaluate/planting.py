"""Changes planted in a corpus, so that the right answer is known."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.support import checks

DELETED_SHARE = 0.8


class Planted(NamedTuple):
    """A corpus and the truth about it.

    Attributes
    ----------
    corpus : Corpus
    truth : DataFrame
        One row for each word to be scored. ``kind`` is "sudden", "gradual", "frequency" (its meaning is unchanged)
        or "unchanged". ``start`` is the first period that differs, and ``when`` the first with half of the change
        or more. ``strength`` is the share of its uses that change in the end, ``partner`` the word (or topic) whose
        meaning it takes, and ``count`` its uses before anything was planted.
    """

    corpus: Corpus
    truth: pd.DataFrame


def plant_changes(
    corpus: Corpus,
    *,
    n_changes: int = 150,
    n_frequency_only: int = 150,
    gradual: bool = False,
    strengths: Sequence[float] = (0.25, 0.5, 1.0),
    min_count: int = 100,
    max_count: int = 10_000,
    seed: int = 1,
) -> Planted:
    """Plant changes of meaning by swapping pairs of words, and changes of frequency by deleting uses.

    Pass a corpus from `shuffle_periods`; otherwise its real changes count as false finds.

    Parameters
    ----------
    corpus : Corpus
    n_changes : int
        The number of targets. From a random period on, each use of a target or of its partner, a word of like
        frequency, becomes the other with some probability. Neither word's frequency changes.
    n_frequency_only : int
        The number of other words that lose 80% of their uses before a random period.
    gradual : bool
        Raise the probability evenly from the random period to the last, instead of at once.
    strengths : sequence of float
        The probabilities, shared equally among the targets.
    min_count, max_count : int
        Words with this many uses can be chosen. The truth lists every word with ``min_count`` uses but the partners.
    seed : int

    Returns
    -------
    Planted
    """
    n_changes = checks.whole_number("n_changes", n_changes, 1)
    n_frequency_only = checks.whole_number("n_frequency_only", n_frequency_only, 0)
    min_count = checks.whole_number("min_count", min_count, 1)
    max_count = checks.whole_number("max_count", max_count, min_count)
    if not len(strengths):
        raise ValueError("strengths must hold at least one probability, got none")
    strength = np.resize([checks.number("strengths", value, 0, 1) for value in strengths], n_changes)
    rng = np.random.default_rng(checks.whole_number("seed", seed, 0))

    eligible = np.flatnonzero((corpus.word_counts >= min_count) & (corpus.word_counts <= max_count))
    if len(eligible) < 2 * n_changes + n_frequency_only:
        raise ValueError(
            f"planting needs {2 * n_changes + n_frequency_only:,} words used {min_count:,} to {max_count:,} times, "
            f"and the corpus has {len(eligible):,}; lower n_changes, n_frequency_only or min_count"
        )
    # Words are numbered by frequency, so neighbours in this list are used about equally often.
    pairs = 2 * rng.choice(len(eligible) // 2, n_changes, replace=False)
    side = rng.integers(2, size=n_changes)
    targets, partners = eligible[pairs + side], eligible[pairs + 1 - side]
    thinned = rng.choice(np.setdiff1d(eligible, [targets, partners]), n_frequency_only, replace=False)
    if len(with_text := np.flatnonzero(corpus.period_tokens)) < 2:
        raise ValueError(f"planting needs two periods with text or more, got {len(with_text)}")
    # Where there is room, two periods on each side tell a lasting change from a blip.
    first = rng.choice(with_text[2:-1] if len(with_text) >= 5 else with_text[1:], n_changes + n_frequency_only)
    kinds = ["gradual" if gradual else "sudden"] * n_changes + ["frequency"] * n_frequency_only
    done = progress(corpus.period_tokens, first, kinds)
    swapped = strength[:, None] * done[:n_changes]
    chances = np.concatenate([swapped, swapped, DELETED_SHARE * (1 - done[n_changes:])])
    replacements = np.concatenate([partners, targets, np.full(n_frequency_only, -1)])
    planted = _rewrite(corpus, np.concatenate([targets, partners, thinned]), replacements, chances, rng)
    words, others = ([corpus.words[word] for word in own] for own in ([*targets, *thinned], partners))
    truth = truth_table(corpus, pd.Series(kinds, words), done, strength, others)
    return Planted(planted, truth[truth["count"] >= min_count].drop(index=others))


def progress(period_tokens: np.ndarray, first: np.ndarray, kinds: list[str]) -> np.ndarray:
    """Return how much of each change is done, (changes, periods). A gradual one runs to the last period with text."""
    durations = np.where(np.array(kinds, str) == "gradual", np.flatnonzero(period_tokens)[-1] - first + 1, 1)
    return np.clip((np.arange(len(period_tokens)) - first[:, None] + 1) / durations[:, None], 0, 1)


def truth_table(corpus: Corpus, kinds: pd.Series, done: np.ndarray, strengths: Any, partners: list) -> pd.DataFrame:
    """Build `Planted.truth`. The changes of meaning lead ``kinds``, and only they have a strength and a partner."""
    counts, changed = pd.Series(corpus.word_counts, pd.Index(corpus.words, name="word")), kinds.index[: len(partners)]
    columns = {"kind": kinds}
    for name, is_reached in {"start": done > 0, "when": done >= 0.5}.items():
        columns[name] = pd.Series([corpus.periods[period] for period in is_reached.argmax(axis=1)], kinds.index, object)
    columns |= {"strength": pd.Series(strengths, changed), "partner": pd.Series(partners, changed), "count": counts}
    return pd.DataFrame(columns, counts.index).fillna({"kind": "unchanged", "strength": 0.0})


def _rewrite(
    corpus: Corpus, words: np.ndarray, replacements: np.ndarray, chances: np.ndarray, rng: np.random.Generator
) -> Corpus:
    """Turn each use of ``words[i]`` in period t into ``replacements[i]`` (-1 deletes) with chance ``chances[i, t]``."""
    slot = np.full(len(corpus.words), -1, np.int32)
    slot[words] = np.arange(len(words))
    uses = np.flatnonzero((slot >= 0)[corpus.tokens])
    period_ends = corpus.sentence_starts[corpus.document_starts[corpus.period_starts[1:]]]
    periods = np.searchsorted(period_ends, uses, side="right")
    uses = uses[rng.random(len(uses)) < chances[slot[corpus.tokens[uses]], periods]]
    tokens = np.array(corpus.tokens)
    tokens[uses] = replacements[slot[tokens[uses]]]
    deleted = uses[tokens[uses] < 0]
    return corpus.with_tokens(
        np.delete(tokens, deleted), corpus.sentence_starts - np.searchsorted(deleted, corpus.sentence_starts)
    )
