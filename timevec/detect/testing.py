"""The whole test of change: every word once, chance's own scores, and then the likely finds once more."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.detect.evidence import Evidence, Kinds, Neighbors, gather_evidence, kinds_of
from timevec.detect.inflation import Inflation
from timevec.detect.significance import Contrasts, Doubles, q_values, surest_contrasts
from timevec.detect.witnesses import Labels, Witnesses, eras_of
from timevec.support.tasks import Cluster, run_tasks
from timevec.support.threads import map_in_threads
from timevec.training import Embedding, Monitor
from timevec.uses import UseSample
from timevec.uses.space import padded

Rows = NDArray[np.intp]
Result = TypeVar("Result")

_BATCH_USES = 2**14  # their vectors stay in the processor's cache
_STEP_USES = 2**21  # a checkpoint can be saved after each such step
_BATCHES_IN_A_TASK = 32
_USES_FOR_A_WORD = 100  # what a word's folds cost in time and memory, whatever its uses
_USES_FOR_A_TESTED_WORD = 10  # less, as the test holds the folds of one word at a time
# Which words the placebo needs is known only after the test. With this many uses, it is cheaper to try every word
# while its evidence is at hand than to gather it again for those that are drawn.
_USES_FOR_AN_EARLY_PLACEBO = 400


@dataclass(frozen=True, eq=False)
class Testimony:
    """All that the evidence of any word is gathered from."""

    corpus: Corpus
    sample: UseSample
    witnesses: Witnesses
    neighbors: Neighbors
    workers: int = 1
    cluster: Cluster | None = None

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        words: list[str],
        base: Embedding,
        witnesses: Witnesses,
        workers: int = 1,
        most: int = tuning.USES_PER_WORD,
        cluster: Cluster | None = None,
    ) -> Self:
        """Sample up to ``most`` uses of each of ``words``, whose vectors are ``base``."""
        parts: list[Callable[[], Any]] = [
            partial(UseSample, corpus, words, most, workers, cluster=cluster),
            partial(Neighbors.of, corpus, words, base, witnesses, cluster),
        ]
        # Much of either takes only one thread, so they run side by side.
        sample, neighbors = map_in_threads(call, parts, workers if cluster is None else 1)
        plain = cls(corpus, sample, witnesses, neighbors, workers, cluster)
        return plain._with_styles(plain._common_words())

    @property
    def n_uses(self) -> NDArray[np.int64]:
        """How many uses of each word were sampled."""
        return np.diff(self.sample.starts)

    @property
    def allowances(self) -> Doubles:
        """Each word's weight in `q_values`. Rare words are most of the vocabulary and can seldom be found."""
        return self.n_uses / (self.n_uses + tuning.USES_FOR_HALF_WEIGHT)

    def held_still(self, changes: Doubles) -> Self:
        """The same, with neighbours at even rates over time, and without those whose ``changes`` are much greater.

        Styles come from the words that changed least, or through them a few great changes would reach all others.
        """
        neighbors = replace(self.neighbors, changes=changes.astype(np.float32), styles=0 * self.neighbors.styles)
        common = self._common_words()
        return replace(self, neighbors=neighbors)._with_styles(common[changes[common] <= np.median(changes[common])])

    def _common_words(self) -> Rows:
        common = np.argsort(-self.n_uses, kind="stable")[: 4 * tuning.STYLE_WORDS]
        return common[:: -(-len(common) // tuning.STYLE_WORDS)]

    def _with_styles(self, rows: Rows) -> Self:
        """Measure on the words in ``rows`` what the uses in each era and fold have in common."""
        witnesses, neighbors = self.witnesses, self.neighbors

        def add_up(_: Rows, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
            eras, folds = neighbors.cells_of(witnesses, evidence.pieces)
            centred = evidence.centred(witnesses.strata[evidence.pieces])
            return centred.sums(eras * tuning.FOLDS + folds, len(neighbors.styles))

        kinds = kinds_of(witnesses.strata, *neighbors.cells_of(witnesses, np.arange(len(witnesses.labels))))
        sums, weights = map(sum, zip(*self.map(add_up, rows, kinds), strict=True))
        styles = padded(sums / np.add(weights, tuning.STYLE_PRIOR)[:, None])
        return replace(self, neighbors=replace(neighbors, styles=styles))

    def map(self, function: Callable[[Rows, Evidence], Result], rows: Rows, kinds: Kinds | None = None) -> list[Result]:
        """Return ``function`` of each batch of ``rows`` and its evidence, pooled if the pieces' ``kinds`` are given.

        The batches depend on ``rows`` alone.
        """
        return list(self._each(function, self.sample.batches(rows, _BATCH_USES, _USES_FOR_A_WORD), kinds))

    def _each(
        self, function: Callable[[Rows, Evidence], Result], batches: list[Rows], kinds: Kinds | None
    ) -> Iterator[Result]:
        def on_batch(batch: Rows) -> Result:
            return function(batch, gather_evidence(self.sample, batch, self.witnesses, self.neighbors, kinds))

        return run_tasks(on_batch, batches, self.workers, self.cluster, _BATCHES_IN_A_TASK)

    def contrasts(self, rows: Rows, levels: Labels, monitor: Monitor, stage: str) -> Contrasts:
        """Test the words in ``rows`` for a split among the ``levels`` of the pieces. Others are left untested."""
        return self.contrasts_and_placebo(rows, levels, None, monitor, stage)[0]

    def contrasts_and_placebo(
        self, rows: Rows, levels: Labels, placebo: Labels | None, monitor: Monitor, stage: str
    ) -> tuple[Contrasts, Doubles]:
        """Also return the scores that common words get among the levels of ``placebo``, and NaN for other words."""
        n_words, strata = len(self.sample.starts) - 1, self.witnesses.strata
        found = Contrasts(np.full(n_words, -1, np.int32), *np.full((len(Contrasts._fields) - 1, n_words), np.nan))
        chance = np.full(n_words, np.nan)
        columns: list[Any] = list(found) if placebo is None else [*found, chance]
        kinds = kinds_of(strata, levels) if placebo is None else kinds_of(strata, levels, placebo)

        def test(batch: Rows, evidence: Evidence) -> list[np.ndarray]:
            pieces, n_uses = evidence.pieces, self.sample.starts[batch + 1] - self.sample.starts[batch]
            own: list[np.ndarray] = list(surest_contrasts(evidence, levels[pieces], strata[pieces]))
            if placebo is not None and n_uses.mean() >= _USES_FOR_AN_EARLY_PLACEBO:
                own.append(surest_contrasts(evidence, placebo[pieces], strata[pieces]).score)
            return own

        steps = [
            self.sample.batches(step, _BATCH_USES, _USES_FOR_A_TESTED_WORD)
            for step in self.sample.batches(rows, _STEP_USES, _USES_FOR_A_WORD)
        ]
        with monitor.bar(stage, len(rows), "words") as bar:
            results = None
            for step in monitor.resumed(stage, columns, len(steps)):
                # All the steps that are left start at once, so that no worker of a cluster waits for the end of one.
                results = results or self._each(test, [batch for later in steps[step:] for batch in later], kinds)
                for batch, own in zip(steps[step], results, strict=False):
                    for column, values in zip(columns, own, strict=False):
                        column[batch] = values
                    bar.update(len(batch))
        return found, chance


class Tests(NamedTuple):
    """Each word's test. One that could not be tested has -1 and NaN."""

    q_value: Doubles
    p_value: Doubles
    split: Labels  # the first period after its surest split
    distance: Doubles  # see `Contrasts`
    freedom: Doubles
    tells_time_from_source: bool  # if not, the texts are so few that all this only says how they differ


def detect_changes(
    testimony: Testimony,
    fdr: float,
    monitor: Monitor,
    levels: Labels | None = None,
    placebo: Labels | None = None,
    rows: Rows | None = None,
) -> Tests:
    """Test the words in ``rows``, or all, for a difference of use between the pieces of lower and higher ``levels``.

    By default the levels are the periods. Unless the groups were given, scores are judged against those that ordinary
    words get between the pieces with a ``placebo`` of 0 and of 1, by default alternate eras. A word is found only if
    it also passes with its neighbours held still, so that neither their changes of meaning nor their changes of
    frequency are taken for its own.
    """
    witnesses, weights = testimony.witnesses, testimony.allowances
    rows = np.flatnonzero(testimony.n_uses >= 2 * tuning.FEWEST_USES) if rows is None else rows
    coarse = levels
    if levels is None or coarse is None:
        levels, coarse = witnesses.periods, eras_of(testimony.corpus.period_tokens, tuning.MOST_ERAS)[witnesses.periods]
    first, inflation = _test_with_chance(testimony, rows, levels, coarse, placebo, monitor)
    # Stretches of a few texts can vouch for them only if ordinary words do not differ between the texts.
    tells = witnesses.n_texts >= tuning.FEWEST_TEXTS or inflation.middles.max() < tuning.EVIDENT_INFLATION
    if not tells:
        inflation = Inflation.none(len(weights))
    p_value = first._replace(score=inflation.deflated(first.score)).p_values()
    q_value = q_values(p_value, weights)
    if len(likely := np.flatnonzero(q_value <= max(tuning.CONFIRM_UP_TO, fdr))):
        still = testimony.held_still(np.where(q_value <= tuning.CONFIRM_UP_TO, np.maximum(first.distance, 0), 0))
        second = still.contrasts(likely, levels, monitor, "confirmation")
        p_value = np.fmax(p_value, first._replace(score=inflation.deflated(second.score)).p_values())
        tells |= np.median(np.nan_to_num(second.score[likely])) < 1  # they differed only through a few neighbours
    return Tests(q_values(p_value, weights), p_value, first.split, first.distance, first.freedom, bool(tells))


def _test_with_chance(
    testimony: Testimony, rows: Rows, levels: Labels, eras: Labels, placebo: Labels | None, monitor: Monitor
) -> tuple[Contrasts, Inflation]:
    """Test ``rows``, and measure what chance gives. With few ``eras``, alternate ones differ by real change as much as
    by chance, so that is charged only as far as the sources within each era bear it out."""
    witnesses, n_uses = testimony.witnesses, testimony.n_uses
    if witnesses.are_given:
        return testimony.contrasts(rows, levels, monitor, "test"), Inflation.none(len(n_uses))
    is_judged = witnesses.periods >= 0
    n_eras = np.count_nonzero(np.bincount(eras[is_judged]))
    sides = eras % 2 if placebo is None and n_eras != 2 else placebo
    real, scores = testimony.contrasts_and_placebo(rows, levels, sides, monitor, "test")
    # Common words are few, and dependence tells most on them, so they are drawn more often.
    tested = np.flatnonzero(real.split >= 0)
    places = (np.linspace(0, 1, tuning.PLACEBO_WORDS, endpoint=False) ** 2 * len(tested)).astype(int)
    drawn = tested[np.isin(np.arange(len(tested)), places)]
    if sides is None:
        scores = real.score
    else:
        scores = np.fmax(scores, testimony.contrasts(drawn[np.isnan(scores[drawn])], sides, monitor, "placebo").score)
    inflation = Inflation.of(np.where(np.isin(np.arange(len(n_uses)), drawn), scores, np.nan), n_uses)
    is_slight = inflation.middles.max() <= tuning.SLIGHT_MIDDLE and inflation.spreads.max() <= tuning.SLIGHT_SPREAD
    if placebo is not None or n_eras > 3 or is_slight:
        return real, inflation
    if witnesses.sources is None:
        return real, inflation.tempered(Inflation.none(len(n_uses)))
    if len(np.unique(witnesses.sources[is_judged])) < 2 * n_eras:
        return real, inflation
    within = replace(testimony, witnesses=replace(witnesses, strata=witnesses.strata * (eras.max() + 1) + eras))
    scores = within.contrasts(drawn, witnesses.sources % 2, monitor, "chance within eras").score
    return real, inflation.tempered(Inflation.of(scores, n_uses))
