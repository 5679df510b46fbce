"""Decides how many senses there are, by splitting one in two for as long as the halves are different enough."""

from typing import NamedTuple

import numpy as np

from timevec.word_senses.distinctness import FIRST_OF_TWO, Judge
from timevec.word_senses.guesses import divisions
from timevec.word_senses.mixture import Mixture

MOST_SENSES = 6
"""How many senses may be found unasked."""

_FEWEST_USES, _LEAST_SHARE = 6, 0.03  # of a sense that is found unasked
_MERIT_SCALE = 0.1  # a division with this much less merit than another counts for 1 / e as much


class _Split(NamedTuple):
    merit: float
    members: np.ndarray  # the positions of the uses that are split
    memberships: np.ndarray  # (members, 2)


def divide(mixture: Mixture, n: int | None, judge: Judge) -> np.ndarray:
    """Return the memberships, (uses, senses), of ``n`` senses or of as many as the ``judge`` tells apart."""
    size = len(mixture.vectors)
    fewest = max(_FEWEST_USES, _LEAST_SHARE * size)
    memberships = np.ones((size, 1))
    splits: dict[int, _Split] = {}
    while memberships.shape[1] < (n or MOST_SENSES):
        senses = memberships.argmax(axis=1)
        for sense in set(range(memberships.shape[1])) - splits.keys():
            splits[sense] = _best_split(mixture, np.flatnonzero(senses == sense), judge, fewest)
        sense = max(splits, key=lambda sense: splits[sense].merit)
        if n is None and splits[sense].merit < judge.enough:
            if memberships.shape[1] > 1 or splits[0].merit < -1 or not judge.is_a_change(splits[0].memberships):
                break
            memberships = splits.pop(0).memberships
            continue
        finer = _after(splits[sense], sense, memberships)
        if memberships.shape[1] > 1 and _smallest(refined := mixture.refine(finer, rounds=4)) >= fewest:
            finer = refined
        if n is None and judge.least_merit(finer) < judge.enough:
            splits[sense] = splits[sense]._replace(merit=-np.inf)
        else:
            memberships = finer
            del splits[sense]
    return memberships


def _best_split(whole: Mixture, members: np.ndarray, judge: Judge, fewest: float) -> _Split:
    """Blend several divisions of some uses by their merit, so that uses on which they differ stay in doubt."""
    found = []
    if len(members) >= 4:
        part = whole
        if len(members) < len(whole.vectors):
            part, judge = Mixture(whole.vectors[members], whole.periods[members]), judge.of(members)
        found = list(divisions(part, judge))
    if not (large := [memberships for memberships in found if _smallest(memberships) >= fewest]):
        # Only a fixed number of senses calls for such a split. The largest sense is the best one to spoil.
        in_turn = np.eye(2)[(2 * np.arange(len(members)) >= len(members)).astype(int)]
        evenest = max((memberships for memberships in found if _smallest(memberships)), key=_smallest, default=in_turn)
        return _Split(-1 - 1 / max(len(members), 0.5), members, evenest)
    merits = np.concatenate([judge.preferences(memberships, FIRST_OF_TWO) for memberships in large])
    best = large[merits.argmax()][:, 0]
    aligned = [own if (best - best.mean()) @ own[:, 0] > 0 else own[:, ::-1] for own in large]
    weights = np.exp((merits - merits.max()) / _MERIT_SCALE)
    blend = np.average(aligned, axis=0, weights=weights)
    return _Split(judge.least_merit(blend), members, blend)


def _after(split: _Split, sense: int, memberships: np.ndarray) -> np.ndarray:
    finer = np.column_stack([memberships, np.zeros(len(memberships))])
    halves = np.tile(split.memberships.mean(axis=0), (len(finer), 1))
    halves[split.members] = split.memberships
    finer[:, [sense, -1]] = memberships[:, sense, None] * halves
    return finer


def _smallest(memberships: np.ndarray) -> int:
    return int(np.bincount(memberships.argmax(axis=1), minlength=memberships.shape[1]).min())
