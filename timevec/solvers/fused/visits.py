"""How often, how fast and in what order the refit visits uses. A cell is the uses of one word in one period."""

import numpy as np

from timevec.detect import tuning
from timevec.solvers.fused.knots import Places
from timevec.training.blocks import Floats, Rows

_GOLDEN_RATIO = 0.6180339887
_STRIDE = 2_654_435_761  # a prime, so that it visits every use of a cell
_SLICES = 64
_TICK_BITS = 8  # a slice is ordered this finely


def passes_and_rates(knots: Places, behind: Floats, n_uses: Places, most_passes: int) -> tuple[Places, Floats]:
    """Return how often to visit each cell's uses, and its first learning rate, given its place among the knots."""
    earlier = knots - (behind > 0)

    def summed_over_its_knots(values: np.ndarray) -> np.ndarray:
        totals = np.bincount(np.append(knots, earlier), np.append((1 - behind) * values, behind * values))
        return np.maximum(totals[[knots, earlier]], 1)

    passes = np.minimum(np.ceil(tuning.VISITS_FOR_A_KNOT / summed_over_its_knots(n_uses).min(axis=0)), most_passes)
    ahead, back = np.minimum(tuning.SUMMED_RATE / summed_over_its_knots(n_uses * passes), tuning.LARGEST_RATE)
    return passes.astype(np.intp), ((1 - behind) * ahead + behind * back).astype(np.float32)


def visiting_order(periods: Rows, n_uses: Places, passes: Places) -> tuple[Places, Rows]:
    """Return the use and the cell of each visit, where the uses are numbered cell after cell.

    Every cell's visits are spread evenly over the run, so that all meet every learning rate. Within a short slice of
    it they go by period, and then take turns, so that different words can share their noise.
    """
    cells = np.repeat(np.arange(len(n_uses), dtype=np.int32), n_uses)
    firsts, sizes, own_passes = (np.cumsum(n_uses) - n_uses)[cells], n_uses[cells], passes[cells]
    # Neighbouring uses come from one document, so a cell's are taken in strides.
    turns = (np.arange(len(cells)) - firsts) * _STRIDE % sizes
    moments = (turns + (firsts * _GOLDEN_RATIO) % 1) / sizes
    n_periods, bits, keys = periods.max() + 1, len(cells).bit_length(), []
    for number in range(passes.max()):
        uses = np.flatnonzero(own_passes > number)
        ticks = ((number + moments[uses]) * (_SLICES << _TICK_BITS) / own_passes[uses]).astype(np.int64)
        groups = (ticks >> _TICK_BITS) * n_periods + periods[cells[uses]]
        keys.append((groups << _TICK_BITS | ticks & (1 << _TICK_BITS) - 1) << bits | uses)
    order = np.sort(np.concatenate(keys)) & (1 << bits) - 1
    return order, cells[order]
