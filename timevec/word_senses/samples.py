"""Which of a word's uses stand for the rest, when there are too many or some are copies."""

from typing import NamedTuple

import numpy as np

from timevec.contexts import ContextEncoder
from timevec.corpus.finding import Positions, Uses, draw

_WORDING_REACH = 4
_HASH_FACTORS = np.uint64(0x9E3779B97F4A7C15) ** np.arange(2 * _WORDING_REACH, dtype=np.uint64)[::-1]
_PHRASE_ENDS = [1, 2, 0, 1, 2], [1, 2, 1, 2, 3]  # among the two words before a use and the two after it
_CONTENT_WORD_WEIGHT = 0.5
_SET_PHRASE_SHARE, _SET_PHRASE_USES = 0.05, 10  # a wording this common is a way of using the word, not a reprint


class Sample(NamedTuple):
    """Some uses, by their numbers in order, and how many uses each stands for."""

    numbers: Positions
    weights: np.ndarray


def rates_over_time(copies: np.ndarray, periods: Positions) -> np.ndarray:
    """Return rates for a draw that goes half by how many uses each period has, and half to all periods alike."""
    totals = np.bincount(periods, copies)
    return copies * (1 / totals.sum() + 1 / (np.count_nonzero(totals) * totals[periods]))


def spread_over_time(copies: np.ndarray, periods: Positions, size: int, wanted: np.ndarray | None = None) -> Sample:
    """Draw ``size`` uses by their `rates_over_time`, and add the ``wanted``."""
    numbers, drawn = draw(rates_over_time(copies, periods), size)
    chances = np.zeros(len(copies))
    chances[numbers] = drawn
    if wanted is not None:
        chances[wanted] = 1
    numbers = np.flatnonzero(chances)
    return Sample(numbers, copies[numbers] / chances[numbers])


def wordings(uses: Uses) -> Positions:
    """Number the uses so that those with the same four words on each side share a number."""
    tokens = uses.tokens_at(np.r_[-_WORDING_REACH:0, uses.length : uses.length + _WORDING_REACH])
    return np.unique(tokens.astype(np.uint64) @ _HASH_FACTORS, return_inverse=True)[1]


def without_reprints(wording: Positions) -> Positions:
    """Return the positions of one use of each wording, and of all uses of a set phrase.

    Copies would vouch for each other, whichever sense they were put in.
    """
    shuffled = np.random.default_rng(0).permutation(len(wording))
    return np.sort(shuffled[np.unique(_reprint_numbers(wording)[shuffled], return_index=True)[1]])


def merged_reprints(wording: Positions, weights: np.ndarray, periods: Positions) -> Sample:
    """Let one use stand for all its reprints in a period: they count towards a share, but do not make it surer."""
    keys = _reprint_numbers(wording) * (periods.max() + 1) + periods
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return Sample(firsts, np.bincount(places, weights))


def _reprint_numbers(wording: Positions) -> Positions:
    is_set_phrase = np.bincount(wording)[wording] >= max(_SET_PHRASE_SHARE * len(wording), _SET_PHRASE_USES)
    return np.where(is_set_phrase, len(wording) + np.arange(len(wording)), wording)


def set_phrases(space: ContextEncoder, uses: Uses, weights: np.ndarray) -> tuple[Positions, np.ndarray]:
    """Number the set phrases that each use could be part of, and give each one's share: both (uses, 6).

    One is the word with a content word beside it, or with any one or two words between it and an end of its sentence.
    """
    tokens = uses.tokens_at([-2, -1, uses.length, uses.length + 1]).astype(np.int64)
    rows = space.rows[tokens]
    is_telling = (tokens >= 0) & ((rows < 0) | (space.weights[rows] > _CONTENT_WORD_WEIGHT))
    is_telling[:, [0, 3]] |= (tokens[:, [0, 3]] >= 0) & (uses.tokens_at([-3, uses.length + 2]) < 0)
    first, last = (tokens[:, places] + 1 for places in _PHRASE_ENDS)
    is_phrase = is_telling[:, _PHRASE_ENDS].any(axis=1) | ((first == 0) != (last == 0))
    keys = np.where(is_phrase, first * (len(space.rows) + 1) + last, -1 - np.arange(len(uses))[:, None])
    phrases = np.unique(keys * keys.shape[1] + np.arange(keys.shape[1]), return_inverse=True)[1]
    numbers = np.column_stack([wordings(uses), len(uses) + phrases])
    return numbers, np.bincount(numbers.ravel(), np.repeat(weights, numbers.shape[1]))[numbers] / weights.sum()
