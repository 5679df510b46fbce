"""The kind of a change, when only the uses after it are at hand."""

import numpy as np

from timevec.detect import tuning
from timevec.detect.evidence import gather_evidence, weigh_uses
from timevec.measure.contexts import Contexts
from timevec.measure.kinds import KindFinder, Reasons
from timevec.measure.sides import Sides
from timevec.solvers.update.watching import Finds

_UNKNOWN = -2  # in a window, for the tokens around the use that stands for all earlier ones; -1 would be an edge


class LaterKindFinder(KindFinder):
    """A `KindFinder` for which the earlier side of each change is one use, with the usual mean and no words."""

    def kinds_of(self, finds: Finds) -> tuple[np.ndarray, np.ndarray]:
        """Return the kind of each of the ``finds``, and the evidence in words; a sense has None."""
        sample, witnesses = finds.testimony.sample, finds.testimony.witnesses
        uses, starts, weights, _, folds, windows = weigh_uses(sample, finds.rows, witnesses)
        vectors = gather_evidence(sample, finds.rows, witnesses, finds.testimony.neighbors).vectors
        places = np.insert(np.arange(len(uses)), starts[:-1], starts[:-1])
        starts = starts + np.arange(len(starts))
        vectors, windows, folds, periods = (
            vectors[places],
            windows[places],
            folds[places],
            np.ones(len(places), np.int32),
        )
        vectors[starts[:-1]], windows[starts[:-1]], periods[starts[:-1]] = finds.before.mean, _UNKNOWN, 0
        contexts = Contexts(finds.rows, starts, uses[places], vectors, weights[places], folds, folds, periods, windows)
        kinds, evidence = self.kinds(contexts, np.ones(len(finds.rows), np.int32), lasting=False)
        is_burst = (kinds == "sense") & (finds.after.pairs < 1 - 1 / tuning.FEW_WITNESSES)
        kinds[is_burst], evidence[is_burst] = "burst", "few witnesses after"
        return kinds, evidence

    def _by_side(self, shares: list[float]) -> str:
        return super()._by_side([np.nan, shares[1]])

    def _few_witnesses(self, sides: Sides, is_open: np.ndarray) -> Reasons:
        """Left to `kinds_of`, as the witnesses may lie in several periods."""
        return {}
