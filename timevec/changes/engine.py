"""The one engine. A word's uses become cell sums once, and its test, date, size and path all come from those."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from timevec.changes.variants import Variants
from timevec.contexts import ContextEncoder, Design, UseSample
from timevec.contexts.design import FOLDS, eras_of
from timevec.contexts.sampling import ALL
from timevec.contexts.weighing import WeighedUses, weigh_uses
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses, find_each
from timevec.stats import EVIDENT, constancy
from timevec.stats.cells import FEWEST_USES, CellSums, Doubles, Floats, Labels, Places, Series, summed
from timevec.stats.dating import Dates, date_changes
from timevec.stats.empirical_null import EmpiricalNull
from timevec.stats.profiles import Profiles
from timevec.stats.size import share_of, split_scores
from timevec.support.tasks import Runner
from timevec.support.threads import Result, one_blas_thread
from timevec.training import Embedding, Monitor
from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.measured import usual_vectors

USES_PER_WORD = 1000  # more find little but slight changes, and the work stops growing with the corpus
_USES_OF_FEW_TEXTS = 2500  # where witnesses are few, further uses of each still add power, and cost little
TIME_BINS = 16  # for each word, in its test and in the profile that a model keeps: 400 bytes
FEWEST_TEXTS = 4  # with fewer that differ throughout, time cannot be told from source
_EVIDENT_DEPENDENCE = 0.25  # the middle of the empirical null; two novels give more than 1
_ACCIDENTAL = 0.5  # of how much periods differ: single sentences are independent unless the control differs so much
_WHITENING = 0.2
_TOPIC_AXES = 112  # of longer vectors, so that they cost no more; with 80, English usage graphs lose 0.05
_BESIDE_IN_SIZES = 0.25  # the weight of the words right beside a use, which tell more of grammar than of meaning
_STYLE_WORDS, _COMMON_WORDS = 400, 4000  # so many, spread over the commonest, show what all words have in common
_STYLE_ERAS = 32
_STYLE_PRIOR = 10.0  # uses with no style, so that a fold with next to no text in an era gets that of the era
_ORDINARY_VARIANCE = 3.0  # between a word's periods over that within; a word with more says less about style
_PILOT_USES = 128  # of each of the commonest words, which show a large change
_PILOT_SCORE = 4.0  # about the most that chance gives at a word's best date
_UNTRUSTED_SIZE, _LEAST_TRUST = 0.4, 0.05
_DATING_FREEDOM = 0.4  # of the directions; with all, noise along the change itself cuts a drift into steps
_BATCH_USES, _USES_FOR_A_WORD = 2**15, 8  # smaller batches lose time in Python; a word costs as much as some uses
_BATCHES_IN_A_TASK = 8


class Background(NamedTuple):
    """What the uses of all words in a corpus have in common."""

    eras: Labels  # (periods,)
    fixed_effects: Floats  # (eras * FOLDS, width): the mean context of the average word in each fold and era
    freedom: float  # the number of directions in which uses vary, in effect
    trust: Floats  # (the encoder's words,): as neighbours; near 0 for those that changed much themselves


@dataclass(frozen=True, eq=False)
class Batch:
    """The uses of some words and their cell sums, with all that follows from those.

    With a ``split``, only a change into that period is looked for.
    """

    weighed: WeighedUses
    vectors: Floats  # (uses, width)
    held_back: Floats  # (entries of `series`, width): see `ContextEncoder.encode`
    cell_of_use: Places
    cells: CellSums  # less the fixed effects, and their word's mean in their stratum
    word_means: Floats
    background: Background
    topic_width: int
    split: int | None = None

    @cached_property
    def series(self) -> Series:
        """The periods that use each word."""
        return Series.of(self.centred)

    @cached_property
    def _trends(self) -> Doubles:
        series = Series.of(self.cells)
        bins = series.time_bins(TIME_BINS) if self.split is None else (series.periods >= self.split).astype(np.intp)
        return constancy.trends_of(series, bins)

    @cached_property
    def scores(self) -> Doubles:
        """Each word's test of constancy, as a standard normal score."""
        return constancy.scores_of(self.cells, self._trends)

    def likely(self, fdr: float) -> Places:
        """The words that may prove to have evidence of a change. The empirical null can only take that away."""
        return np.flatnonzero(ndtr(-self.scores) <= max(EVIDENT, fdr))

    def control_scores(self) -> Doubles:
        """The same test in the negative control."""
        return constancy.scores_of(self.cells, constancy.control_trend(self.cells, self._trends))

    @cached_property
    def centred(self) -> CellSums:
        """The cells less their word's mean, as they would be with an even mix of strata."""
        return constancy.without_strata(self.cells, self._trends)

    @cached_property
    def departures(self) -> Floats:
        """How each entry of `series` departs from its word's mean."""
        return self.centred.means(self.series.of_cell)

    @cached_property
    def noise(self) -> Doubles:
        """The variance of one use of each word."""
        return self.series.noise(self.centred, self.centred.squares, self.departures)

    @property
    def dating_freedom(self) -> float:
        """The degrees of freedom of a step's fit."""
        return max(_DATING_FREEDOM * self.background.freedom, 1)

    def dates(self) -> Dates:
        """Date each word's change."""
        return date_changes(self.series, self.departures, self.noise, self.dating_freedom)

    def profiles(self, rows: Places, bins: Places, n_bins: int) -> Profiles:
        """Return the profiles of these words, which have these ``rows``, given the time bin of each entry."""
        scales = np.where(np.arange(self.vectors.shape[1]) < self.topic_width, 1, _BESIDE_IN_SIZES).astype(np.float32)
        cells, beside = self.centred, self.centred.sums[:, self.topic_width :]
        squares = cells.squares - (1 - _BESIDE_IN_SIZES**2) * np.vecdot(beside, beside)
        noise = self.series.noise(cells, squares, self.departures * scales)
        return Profiles.of(rows, cells, self.word_means, scales, self.series, bins, n_bins, noise)


class Tests(NamedTuple):
    """Each word's p-value and q-value; NaN if it could not be tested."""

    p_value: Doubles
    q_value: Doubles
    is_evident: np.ndarray  # whether the word has evidence of its own
    dependence: float  # the largest middle of the empirical null: 0 where witnesses are independent
    tells_time_from_source: bool  # if not, the texts are so few that the evidence only says how they differ


class Reference(NamedTuple):
    """Words that show what chance gives, where those that are tested are too few or were chosen."""

    scores: Doubles  # (2, words), as from `Engine.scores`
    n_uses: np.ndarray


@dataclass(frozen=True, eq=False)
class Engine:
    """Reads the uses of ``words`` in a corpus, a batch at a time."""

    corpus: Corpus
    design: Design
    encoder: ContextEncoder
    sample: UseSample
    runner: Runner
    background: Background
    variants: Variants
    rows: Labels  # of each token. Those of the encoder are shared among the spellings of a word
    reference: Reference | None = None  # if there is one, the sample's rows are queries, and not the encoder's words

    @classmethod
    @one_blas_thread()
    def of(
        cls,
        corpus: Corpus,
        words: Sequence[str],
        base: Embedding,
        design: Design,
        runner: Runner,
        base_text: Corpus | None = None,
        *,
        trust: Floats | None = None,
        samples_all: bool = True,
    ) -> Self:
        """Sample the uses of ``words``, whose vectors are ``base``, and learn what all of them have in common.

        Neighbours that have no vector get one from the ``base_text``, if there is any. The words' ``trust`` is learnt
        unless it is given. Without ``samples_all``, only the words that are learnt from are sampled.
        """
        by_period, vectors = corpus.sparse_counts_of(words), cosine.unit(base.words) + cosine.unit(base.contexts)
        counts = by_period.sum(axis=0)
        common = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
        common = common[_rows_used(by_period[:, common], design, FEWEST_USES, FEWEST_USES)]
        style_words = common[:: len(common) // _STYLE_WORDS + 1]
        only = None if samples_all else common if trust is None else style_words
        encoder = ContextEncoder(corpus, words, vectors, counts, _WHITENING, _TOPIC_AXES)
        if base_text is not None:
            encoder = encoder.with_rare_words(words, counts, base_text)
        most, variants, rows = uses_per_word(design), Variants(corpus), encoder.rows
        encoder.rows = variants.shared_rows(rows)
        sample, eras = UseSample(corpus, words, most, runner, only), eras_of(corpus.period_tokens, _STYLE_ERAS)
        fixed_effects = np.zeros(((eras[-1] + 1) * FOLDS, encoder.width), np.float32)
        trusted = np.ones(len(encoder.weights), np.float32) if trust is None else trust
        engine = cls(
            corpus, design, encoder, sample, runner, Background(eras, fixed_effects, 1, trusted), variants, rows
        )
        if trust is None:
            rough = replace(engine, background=engine._background(style_words, _PILOT_USES))
            engine = replace(engine, background=engine.background._replace(trust=rough._trust(common)))
        return replace(engine, background=engine._background(style_words))

    def rows_used(self, before: int, after: int) -> Places:
        """The rows of the words that have so many uses before some date and after it, in periods that are judged."""
        return _rows_used(self.sample.counts, self.design, before, after)

    def uses_of(self, tokens: np.ndarray, most: int) -> tuple[Uses, Places]:
        """Return up to ``most`` uses of each of ``tokens``, and their owners. One that has no vector may get none."""
        if self.reference is None:
            known = np.flatnonzero(((rows := self.rows[tokens]) >= 0) & (rows < len(self.sample.starts) - 1))
            uses, owners = self.sample.of(rows[known], most)
            return uses, known[owners]
        found = find_each(self.corpus, [self.corpus.words[token] for token in tokens.tolist()])
        return UseSample.among(found, self.sample.most).of(np.arange(len(found)), most)

    def batch(self, uses: Uses, owners: Places, split: int | None = None) -> Batch:
        """Read some ``uses``, in order of their ``owners`` and of period. Each must have one that can be judged."""
        weighed, background = weigh_uses(uses, owners, owners[-1] + 1, self.design), self.background
        vectors, held_back = self.encoder.encode(weighed, background.trust, self.design.periods[weighed.pieces])
        cells, cell_of_use = weighed.cells(vectors, self.design)
        cells.subtract(background.fixed_effects, _styles(cells, background.eras))
        means, topic_width = cells.make_residual(), self.encoder.topic_width
        return Batch(weighed, vectors, held_back, cell_of_use, cells, means, background, topic_width, split)

    def map(
        self,
        function: Callable[[Places, Batch], Result],
        rows: Places,
        monitor: Monitor | None = None,
        split: int | None = None,
        most: int = ALL,
    ) -> Iterator[tuple[Places, Result]]:
        """Yield some of ``rows`` at a time, with ``function`` of them and the batch of ``most`` uses of each."""
        # Words of like frequency waste least room beside each other.
        rows = rows[np.argsort(-np.diff(self.sample.starts)[rows], kind="stable")]
        batches = self.sample.batches(rows, _BATCH_USES, _USES_FOR_A_WORD, most)

        # Once a block this large has been freed, glibc keeps each batch's memory for the next (see mallopt(3)).
        np.empty(2**25 - 2**16, np.uint8)

        def read(own: Places) -> Result:
            return function(own, self.batch(*self.sample.of(own, most), split))

        with one_blas_thread(), (monitor or Monitor()).bar("changes", len(rows), "words") as bar:
            for own, result in zip(batches, self.runner.map(read, batches, _BATCHES_IN_A_TASK), strict=True):
                yield own, result
                bar.update(len(own))

    def scores(self, batch: Batch) -> Doubles:
        """Return the words' scores, and those that show what chance gives, for `tests`: (2, words)."""
        if self.design.controls is not None:
            return np.array([batch.scores, np.where(np.isnan(batch.scores), np.nan, batch.control_scores())])
        # With no negative control, most words must be taken to have held still.
        return np.array([batch.scores, batch.scores + (np.nan if self.design.are_independent else 0)])

    def tests(self, scores: Doubles, fdr: float, n_comparisons: int = 1) -> Tests:
        """Judge the `scores` of all words, allowing for so many comparisons of each."""
        n_uses = self.sample.counts.sum(axis=0)
        known, sizes = scores, n_uses
        if self.reference is not None:
            known, sizes = np.hstack([np.nan * scores, self.reference.scores]), np.append(n_uses, self.reference.n_uses)
        real, null = (EmpiricalNull.of(own, sizes) for own in known)
        if self.design.are_independent and null.middles.max() < _ACCIDENTAL * real.middles.max():
            null = EmpiricalNull.none(len(n_uses))
        dependence, null = float(null.middles.max()), EmpiricalNull(*(own[: len(n_uses)] for own in null))
        # Stretches of a few texts can vouch for them only if ordinary words do not differ between the texts.
        tells = self.design.n_texts >= FEWEST_TEXTS or dependence < _EVIDENT_DEPENDENCE
        p_value = ndtr(-(null.standardised(scores[0]) if tells else scores[0]))
        p_value, q_value = np.minimum(n_comparisons * np.array([p_value, constancy.q_values(p_value)]), 1)
        is_evident, shown = (p_value <= EVIDENT) | (q_value <= fdr), 1 if tells else np.nan
        return Tests(shown * p_value, shown * q_value, is_evident, dependence, tells)

    def _trust(self, rows: Places) -> Floats:
        """Look for large changes in a few uses of the words in ``rows``, so that those do not spill over."""

        def measure(own: Places, batch: Batch) -> Doubles:
            series = batch.series
            profiles = batch.profiles(own, (series.periods >= batch.dates().when[series.owners]).astype(np.intp), 2)
            likeness = profiles.likeness(*np.broadcast_to(np.eye(2, dtype=bool)[:, None], (2, len(own), 2)))
            return share_of(likeness) * np.nan_to_num(
                ndtr(split_scores(likeness, batch.background.freedom) - _PILOT_SCORE)
            )

        trust = self.background.trust.copy()
        for own, sizes in self.map(measure, rows, most=_PILOT_USES):
            trust[own] = np.clip(1 - (sizes / _UNTRUSTED_SIZE) ** 2, _LEAST_TRUST, 1)
        return trust

    def _background(self, rows: Places, most: int = ALL) -> Background:
        eras, effects = self.background[:2]

        def add_up(_: Places, batch: Batch) -> tuple[np.ndarray, ...]:
            cells, series = batch.cells, batch.series
            between = series.totals(series.weights * np.vecdot(batch.departures, batch.departures))
            ratios = between / np.maximum(np.diff(series.starts) - 1, 1) / batch.noise
            says = (1 / np.maximum(ratios / _ORDINARY_VARIANCE, 1))[cells.owners]
            styles, directions = _styles(cells, eras), cosine.unit(cells.sums)
            directions[np.bincount(cells.word_strata)[cells.word_strata] < 3] = 0  # these only mirror each other
            squares = np.append(np.vecdot(directions[1:], directions[:-1]) ** 2, 0)
            return (
                summed(cells.sums, styles, len(effects), says),
                np.bincount(styles, says * cells.weights, len(effects)),
                batch.word_means,
                np.bincount(cells.owners, squares) / np.maximum(np.bincount(cells.owners, squares > 1e-12), 1),
            )

        if not len(rows):
            return self.background
        sums, weights, means, squares = zip(*(part for _, part in self.map(add_up, rows, most=most)), strict=True)
        by_fold = np.sum(sums, axis=0).reshape(-1, FOLDS, effects.shape[1])
        totals = np.sum(weights, axis=0).reshape(-1, FOLDS, 1)
        by_era = by_fold.sum(axis=1, keepdims=True) / (totals.sum(axis=1, keepdims=True) + _STYLE_PRIOR)
        styles = ((by_fold + _STYLE_PRIOR * by_era) / (totals + _STYLE_PRIOR)).reshape(effects.shape)
        freedom = 1 / max(np.median(np.concatenate(squares)), 1 / effects.shape[1])
        effects = (np.vstack(means).mean(axis=0) + styles).astype(np.float32)
        return self.background._replace(fixed_effects=effects, freedom=float(freedom))


def base_of(model: TemporalVectors) -> Embedding:
    """Return the vectors that an engine reads a corpus with for this model."""
    vectors = usual_vectors(model)
    return Embedding(vectors, 0 * vectors if model.context_vectors is None else model.context_vectors.base)


def _rows_used(counts: csr_array, design: Design, before: int, after: int) -> Places:
    judged = counts[np.unique(design.periods[design.periods >= 0])].tocsc().sorted_indices()
    owners, reached = np.repeat(np.arange(judged.shape[1]), np.diff(judged.indptr)), np.append(0, judged.data.cumsum())
    ends = reached[judged.indptr]
    return np.unique(owners[(reached[1:] - ends[owners] >= before) & (ends[owners + 1] - reached[1:] >= after)])


def uses_per_word(design: Design) -> int:
    """About how many uses of one word are read, at most."""
    return USES_PER_WORD if design.n_texts > 2 * FOLDS else _USES_OF_FEW_TEXTS


def _styles(cells: CellSums, eras: Labels) -> Places:
    """Each cell's row among the fixed effects."""
    return eras[cells.periods].astype(np.intp) * FOLDS + cells.folds
