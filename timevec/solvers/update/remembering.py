"""Summing up, at the end of training, how each word has been used since its last change."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from timevec.corpus import Corpus
from timevec.detect import Testimony, Witnesses
from timevec.detect import tuning as detection
from timevec.detect.evidence import Evidence
from timevec.detect.witnesses import eras_of
from timevec.solvers.update import _pooling, tuning
from timevec.solvers.update.cells import Doubles, Places, names_of_strata
from timevec.solvers.update.memory import Memory, Recent, Usual
from timevec.solvers.update.space import FixedSpace
from timevec.support.tasks import Cluster
from timevec.support.threads import one_blas_thread
from timevec.time.periods import judged_periods
from timevec.training.blocks import Floats
from timevec.uses import UseSample
from timevec.vectors import TemporalVectors


class _Spread(NamedTuple):
    """How each word's uses vary between pools of them: its strata, its folds or its periods."""

    n_pools: Doubles
    squares: Doubles
    divisor: Doubles

    def excess(self, noise: Doubles) -> tuple[Doubles, Doubles, Doubles]:
        """The analysis of variance: the excess over chance, its divisor, and the degrees of freedom."""
        freedom = np.maximum(self.n_pools - 1, 0)
        is_known = np.where((freedom > 0) & (noise > 1e-9), 1.0, 0.0)
        excess = self.squares / np.maximum(noise, 1e-9) - freedom
        return is_known * excess, is_known * self.divisor, is_known * freedom


def remember(
    model: TemporalVectors, corpus: Corpus, witnesses: Witnesses, workers: int, cluster: Cluster | None = None
) -> dict[str, np.ndarray]:
    """Return the extra arrays that let a ``model``, just trained on ``corpus``, be updated."""
    n_periods, n_words = model.counts.shape
    space, strata = FixedSpace(model, n_periods, n_words), names_of_strata(corpus, model.parameters["control"])
    sample = UseSample(
        corpus, model.words, 3 * tuning.USES_TO_REMEMBER // 2, workers, cluster, since=_first_periods(model)
    )
    neighbors = space.neighbors(corpus, model.words, eras_of(corpus.period_tokens, detection.RATE_ERAS))

    def sum_up(rows: Places, evidence: Evidence) -> tuple[Any, ...]:
        own_strata, periods = witnesses.strata[evidence.pieces], witnesses.periods[evidence.pieces]
        means, spreads, of_folds = _pooling.sum_up(
            evidence.vectors, evidence.weights, evidence.starts, own_strata, evidence.folds, periods,
            tuning.FOLDS_TO_COMPARE,
        )  # fmt: skip
        mix = None
        if len(strata):
            shares = evidence.weights / of_folds[evidence.owners, 0]
            mix = csr_array((shares, (evidence.owners, own_strata)), (len(rows), len(strata)))
        return means, spreads, of_folds, np.diff(evidence.starts), mix

    with one_blas_thread():
        testimony = Testimony(corpus, sample, witnesses, neighbors, workers, cluster)
        *figures, mixes = zip(*testimony.map(sum_up, np.arange(n_words)), strict=True)
    means, spreads, of_folds, n_uses = map(np.concatenate, figures)
    mix = vstack(mixes, "csr") if len(strata) else csr_array((n_words, 0), dtype=np.float32)
    usual, moved = _usual(means, spreads, of_folds, n_uses, model.word_counts), np.zeros(n_words, np.float32)
    return Memory(usual, Recent.none(*means.shape), moved, mix, strata, n_periods, n_words).as_extras()


def _usual(means: Floats, spreads: Doubles, of_folds: Doubles, n_uses: np.ndarray, counts: np.ndarray) -> Usual:
    """Steady each word's own figures, as `_pooling.sum_up` gives them, with those of all words."""
    by_stratum, by_fold, by_period = (_Spread(*spread) for spread in spreads.transpose(1, 2, 0))
    (weight, error, squared_cosines, n_pairs), n_folds = of_folds.T, by_fold.n_pools
    # Taking out the means of many small strata leaves less to vary.
    freedom = (n_folds - 1) * (n_uses - by_stratum.n_pools) / np.maximum(n_uses - 1, 1)
    own_noise = np.where(freedom > 0, by_fold.squares / np.maximum(freedom, 1e-9), 0)
    typical = squared_cosines.sum() / n_pairs.sum() if squared_cosines.any() else 1
    mean_square = squared_cosines + tuning.PAIRS_FOR_HALF_WEIGHT * typical
    mean_square /= n_pairs + tuning.PAIRS_FOR_HALF_WEIGHT
    typical = np.median(own_noise[own_noise > 0]) if own_noise.any() else 1
    noise = np.maximum((own_noise * np.maximum(n_folds - 1, 0) + typical) / np.maximum(n_folds, 1), 1e-6)
    excess, divisor, period_freedom = by_period.excess(own_noise)
    wander = _steadied(excess, divisor, period_freedom, mean_square, counts)
    between_strata = _steadied(*by_stratum.excess(own_noise), mean_square, counts)
    variance = np.maximum(weight * error / noise, 1) + weight * wander / (period_freedom + 1)
    columns = weight / variance, n_folds, n_uses, noise, mean_square, wander, between_strata
    return Usual(means, *np.array(columns, np.float32))


def _first_periods(model: TemporalVectors) -> Places:
    """Go back for each word until it has enough uses and periods, but not past the end of its last change."""
    since, uses, n_periods = np.zeros((3, len(model.words)), np.intp)
    for period in np.flatnonzero(judged_periods(model.period_tokens))[::-1].tolist():
        since[(uses < tuning.USES_TO_REMEMBER) | (n_periods < tuning.PERIODS_TO_REMEMBER)] = period
        uses += model.counts[period]
        n_periods += model.counts[period] > 0
    np.maximum.at(since, model.word_vectors.word, model.word_vectors.last)
    return since


def _steadied(excess: Doubles, divisor: Doubles, freedom: Doubles, mean_square: Doubles, counts: np.ndarray) -> Doubles:
    """Each word's own variance between cells, drawn towards that of words of like frequency as far as it is unsure."""
    usual = np.zeros(len(counts))
    for band in np.array_split(np.argsort(counts, kind="stable"), max(len(counts) // tuning.WORDS_PER_BAND, 1)):
        usual[band] = max(excess[band].sum(), 0) / max(divisor[band].sum(), 1e-9)
    spread, error = (usual * divisor) ** 2, 2 * mean_square * freedom
    own = np.maximum(excess, 0) / np.maximum(divisor, 1e-9)
    return usual + spread / np.maximum(spread + error, 1e-30) * (own - usual)
