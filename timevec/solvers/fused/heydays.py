"""Which words have heydays, and when."""

import numpy as np
from scipy.sparse import csr_array

from timevec.detect import tuning
from timevec.solvers.fused.refit import Refit
from timevec.support.tasks import Cluster
from timevec.training import Monitor
from timevec.training.blocks import Rows
from timevec.vectors.heydays import Heydays
from timevec.vectors.lookup import ATTESTED_USES


def find_heydays(counts: csr_array) -> tuple[Rows, Rows]:
    """Return the periods and the rows, sorted in that order, in which words whose use peaks have more than their share.

    A word's thin years are left to its path, which pools them: an old sense may have only a few uses in each.
    There are at most as many heydays as words, those of the sharpest peaks.
    """
    entries, totals = counts.tocoo(), counts.sum(axis=0)
    periods, rows, uses = (each[entries.data >= ATTESTED_USES] for each in (entries.row, entries.col, entries.data))
    surplus = np.maximum(np.log(uses / totals[rows] / (counts.sum(axis=1) / totals.sum())[periods]), 0)
    sharpness = np.bincount(rows, surplus * uses / totals[rows])[rows]
    chosen = np.flatnonzero((surplus > 0) & (sharpness > tuning.HEYDAY_SHARPNESS))
    chosen = np.sort(chosen[np.argsort(-sharpness[chosen], kind="stable")[: len(totals)]])
    return periods[chosen].astype(np.int32), rows[chosen].astype(np.int32)


def fit_heydays(refit: Refit, monitor: Monitor, cluster: Cluster | None = None) -> Heydays | None:
    """Give each heyday a vector of its own."""
    periods, rows = find_heydays(refit.counts)
    word, step = np.unique([np.tile(rows, 2), np.append(periods, periods + 1)], axis=1)
    changes = np.array([word, step, step], np.int32)[:, (step > 0) & (step < len(refit.runs))]
    if not changes.size:
        return None
    paths = refit.paths(changes, monitor, cluster, "heydays", tuning.HEYDAY_PASSES)
    vectors = [paths.at(period, rows[periods == period]) for period in np.unique(periods).tolist()]
    return Heydays(periods, rows, np.concatenate(vectors, dtype=np.float16), refit.runs)
