"""The uses of some words as vectors that can be compared across time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.detect.evidence import weigh_uses
from timevec.detect.witnesses import Labels, Witnesses, eras_of, texts_of
from timevec.measure import _contexts
from timevec.support.threads import map_in_threads
from timevec.training import Embedding
from timevec.uses import ContextSpace, Uses, UseSample
from timevec.uses.space import Floats, padded, second_moments
from timevec.vectors import cosine
from timevec.vectors._rows import add_rows

Places = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Contexts:
    """The uses of some words, word after word and in order of period. Every word has at least one."""

    rows: Places  # (words,)
    starts: NDArray[np.int64]  # (words + 1,): where each word's uses start
    uses: Uses
    vectors: Floats  # (uses, a little more than vector_size)
    weights: Floats  # (uses,): less than 1 for copies, and for further uses by one witness
    folds: Labels  # (uses,): of documents, or of the ids or groups that the user gave
    linked_folds: Labels  # (uses,): of witnesses, which also join the documents that were found to be alike
    periods: Labels  # (uses,)
    windows: NDArray[np.int32]  # (uses, an even number): the tokens on each side, or -1

    @cached_property
    def owners(self) -> Places:
        """Each use's word, counted from zero."""
        return np.repeat(np.arange(len(self.rows)), np.diff(self.starts))

    def means(self, targets: Places, n_targets: int) -> tuple[Floats, NDArray[np.float64]]:
        """Return the mean vector of the uses with each target, and their weight."""
        return means_of(self.vectors, self.weights, targets, n_targets)


def space_for_sizes(
    corpus: Corpus, words: list[str], base: Embedding, counts: np.ndarray, background: Corpus | None = None
) -> ContextSpace:
    """Return the space in which change is measured, given the vectors and ``counts`` of ``words``.

    Rare neighbours tell most about a use. Those that have no vector get their mean context in the ``background``.
    """
    vectors = cosine.unit(base.words)
    vectors += cosine.unit(base.contexts)
    if background is None:
        return ContextSpace(corpus, words, vectors, counts, tuning.SIZE_WHITENING)
    space = ContextSpace(background, words, vectors, counts, tuning.SIZE_WHITENING)
    rare = np.array(corpus.words, object)[corpus.rows_in(words) < 0]
    sample = UseSample(background, rare.tolist(), tuning.USES_FOR_A_RARE_WORD)
    sums, n_uses = space.add_up(*sample.of(np.arange(len(rare))), len(rare))
    means = cosine.unit(sums[n_uses > 0] - np.outer(n_uses[n_uses > 0], sums.sum(axis=0) / max(n_uses.sum(), 1)))
    words, counts = [*words, *rare[n_uses > 0]], np.pad(counts, (0, len(means)))
    return ContextSpace(corpus, words, np.vstack([space.directions, means]), counts, whitening=0)


class ContextReader:
    """Gives each use its vector in ``space``, with the word just before and just after it in places of their own.

    Those two tell a noun from a verb, which the words around it do not. The mean of the use's era is taken out, so
    that a change of style or spelling moves nobody. Some words feel such a drift more than others, so most of its
    direction is taken out too.
    """

    def __init__(self, space: ContextSpace, witnesses: Witnesses, workers: int = 1) -> None:
        self.space, self.witnesses, corpus = space, witnesses, space.corpus
        shares = space.shares * tuning.FUNCTION_WORD_SHARE / (tuning.FUNCTION_WORD_SHARE + space.shares)
        axes = np.linalg.eigh(second_moments(space.directions, shares))[1][:, -tuning.NEXT_WORD_AXES :]
        self._next_table = tuning.NEXT_WORD_WEIGHT * cosine.unit(space.directions @ axes.astype(np.float32))
        self._eras = eras_of(corpus.period_tokens, tuning.RATE_ERAS)
        width = space.vector_size + 2 * axes.shape[1]
        self._era_means = padded(np.zeros((self._eras[-1] + 1, width), np.float32))
        self._drift = self._era_means[0]
        self._era_means, self._drift = self._style(workers)
        self._texts = _unlinked(witnesses, corpus)

    def read(self, sample: UseSample, rows: Places) -> Contexts:
        """Return the contexts of the words in ``rows``, which must each have a use in a period that can be judged."""
        uses, starts, weights, pieces, folds, windows = weigh_uses(sample, rows, self._texts)
        periods, middle = self.witnesses.periods[pieces], windows.shape[1] // 2
        vectors = self._vectors(uses, windows[:, middle - 1 : middle + 1], periods)
        linked = folds if self._texts is self.witnesses else self.witnesses.labels[pieces] % tuning.FOLDS
        contexts = Contexts(rows, starts, uses, vectors, weights, folds, linked, periods, windows)
        if self.witnesses.strata.any():
            _even_out(contexts, self.witnesses.strata[pieces])
        return contexts

    def _vectors(self, uses: Uses, next_tokens: np.ndarray, periods: np.ndarray) -> Floats:
        style = self._eras[periods], self._era_means, self._drift
        return _contexts.widened(
            self.space.surroundings(uses), self.space.vector_size, next_tokens, self._next_table, *style
        )

    def _style(self, workers: int) -> tuple[Floats, Floats]:
        """Return the mean use of each era, and the main direction of their drift, as long as the part to take out."""
        space, witnesses, n_eras = self.space, self.witnesses, len(self._era_means)
        judged, corpus = np.flatnonzero(witnesses.periods >= 0), space.corpus
        bounds = self._eras[witnesses.periods[judged]].searchsorted(np.arange(n_eras + 1))
        starts, ends = witnesses.starts[judged[bounds[:-1]]], witnesses.starts[judged[bounds[1:] - 1] + 1]

        def read_era(era: int) -> tuple[Floats, Places, np.ndarray]:
            """The vectors of all eras would take far more memory than it takes time to read each twice."""
            size = min(tuning.USES_FOR_AN_ERA, ends[era] - starts[era])
            positions = np.linspace(starts[era], ends[era] - 1, size).astype(np.int64)
            uses = Uses.at(corpus, positions[space.rows[corpus.tokens[positions]] >= 0])
            rows = space.rows[corpus.tokens[uses.positions]].astype(np.intp)
            return self._vectors(uses, uses.tokens_at([-1, 1]), uses.periods), rows, uses.copies * space.weights[rows]

        def mean_of(era: int) -> Floats:
            vectors, _, weights = read_era(era)
            return (weights / max(weights.sum(), 1e-30)).astype(np.float32) @ vectors

        def along_axis(era: int) -> tuple[np.ndarray, ...]:
            vectors, rows, weights = read_era(era)
            return vectors @ axis, rows, weights, np.full(len(rows), era)

        means = np.array(map_in_threads(mean_of, range(n_eras), workers))
        axis = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][0]
        parts = map_in_threads(along_axis, range(n_eras), workers)
        along, rows, weights, eras = map(np.concatenate, zip(*parts, strict=True))
        # A new mix of subjects moves the means too. Only a drift in the uses of one and the same word is style.
        along -= np.bincount(rows, weights * along)[rows] / np.bincount(rows, weights)[rows]
        totals = np.maximum(np.bincount(eras, weights, n_eras), 1e-30)
        variance = np.var(np.bincount(eras, weights * along, n_eras) / totals)
        return means, axis * np.float32(np.sqrt(tuning.DRIFT_REMOVED * variance / (variance + tuning.LEAST_DRIFT)))


def means_of(
    vectors: Floats, weights: np.ndarray, targets: Places, n_targets: int
) -> tuple[Floats, NDArray[np.float64]]:
    """Return the weighted mean of the ``vectors`` with each target, zero if there are none, and their weight."""
    totals, means = np.bincount(targets, weights, n_targets), np.zeros((n_targets, vectors.shape[1]), np.float32)
    add_rows(means, targets, vectors, np.arange(len(targets)), weights / totals[targets])
    return means, np.asarray(totals, np.float64)


def _unlinked(witnesses: Witnesses, corpus: Corpus) -> Witnesses:
    """The witnesses without the links that were guessed from the text. Documents may be alike just because they use a
    word in one sense, and measuring only between unlike ones would hide that sense."""
    if witnesses.links is None:
        return witnesses
    is_cut = len(witnesses.labels) >= len(corpus.document_starts)
    return replace(witnesses, labels=np.arange(len(witnesses.labels), dtype=np.int32) if is_cut else texts_of(corpus))


def _even_out(contexts: Contexts, strata: Labels) -> None:
    """Give each word the same mean in all its strata, so that a shift in their mix is no change."""
    _, cells = np.unique(contexts.owners * (strata.max() + 1) + strata, return_inverse=True)
    everyone = np.arange(len(cells))
    (by_cell, _), (by_word, _) = (
        contexts.means(cells, cells.max() + 1),
        contexts.means(contexts.owners, len(contexts.rows)),
    )
    add_rows(contexts.vectors, everyone, by_cell, cells, np.full(len(cells), -1.0))
    add_rows(contexts.vectors, everyone, by_word, contexts.owners, np.ones(len(cells)))
