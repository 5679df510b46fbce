"""The uses of some words on the two sides of each word's change, and how far along that change each use lies."""

from typing import NamedTuple, Self

import numpy as np

from timevec.detect.witnesses import Labels
from timevec.measure import _sides
from timevec.measure.contexts import Contexts, Places
from timevec.measure.series import Doubles
from timevec.uses.space import Floats


class Sides(NamedTuple):
    """Within a word, the uses before its change come first."""

    contexts: Contexts
    bounds: Places  # (2 * words + 1,): where the uses of each side start
    shares: Doubles  # (uses,): of its side's weight
    progress: Floats  # (uses,): along the change; the mean is 0 before it and 1 after

    @classmethod
    def of(cls, contexts: Contexts, when: Labels) -> Self:
        """Divide each word's uses at the period ``when``."""
        divided = _sides.divide(contexts.vectors, contexts.weights, contexts.periods, contexts.starts, when)
        return cls(contexts, *divided)

    def spread_over(self, sides: Places, most: int) -> tuple[Places, Places]:
        """Return up to ``most`` evenly spaced uses of each of ``sides``, and the place of each one's side in those.

        A side's number is twice its word's, and one more after the change.
        """
        sizes = self.bounds[sides + 1] - self.bounds[sides]
        taken = np.minimum(sizes, most)
        places = np.repeat(np.arange(len(sides)), taken)
        turns = np.arange(len(places)) - (np.cumsum(taken) - taken)[places]
        return self.bounds[sides][places] + np.ceil(turns * sizes[places] / taken[places]).astype(np.intp), places
