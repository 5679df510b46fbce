"""The uses of all words at once, with those of common words thinned out."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from timevec.contexts import _uses
from timevec.contexts.counting import task_tokens
from timevec.corpus import Corpus, spool
from timevec.corpus.finding import Positions, Uses
from timevec.stats.cells import grouped, ranks_within
from timevec.support.tasks import Runner
from timevec.support.threads import stop_if_cancelled

ALL = 2**62  # as a limit on a word's uses
_MOST_IN_MEMORY = 2**23  # uses; more are kept in a temporary file


class UseSample:
    """An evenly spaced sample of each word's uses, found in one pass. It involves no chance.

    Half of a word's allowance is shared among the periods that use it equally, and half by how much they do, so a
    period with few uses keeps them all. Within a period all drawn uses stand for equally many: a sentence with a
    count is drawn once for each time that its turn comes.

    Parameters
    ----------
    corpus
    words : list of str
    most : int
        About how many uses of one word to keep, at most.
    runner : Runner, optional
    only : array, optional
        The rows of the words to sample. The others then count as unused.

    Attributes
    ----------
    counts : sparse array of shape (periods, words)
        All uses, drawn or not.
    starts : int64 array of shape (words + 1,)
        Where each word's uses start in ``uses``.
    uses : Uses
        By word, and within a word in corpus order.
    """

    def __init__(
        self,
        corpus: Corpus,
        words: Sequence[str],
        most: int,
        runner: Runner | None = None,
        only: Positions | None = None,
    ) -> None:
        counts, rows = corpus.counts, corpus.rows_in(words)[corpus.counts.indices]
        wanted = np.flatnonzero(rows >= 0 if only is None else np.isin(rows, only))
        rows, ids, uses = rows[wanted], counts.indices[wanted].astype(np.int32), counts.data[wanted]
        bounds = wanted.searchsorted(counts.indptr)
        quotas = _quotas(rows, uses, most)
        by_word = csr_array((np.arange(len(rows)), rows, bounds), (len(bounds) - 1, len(words))).tocsc()
        ends = np.append(0, np.cumsum(quotas[by_word.data]))
        slots = np.empty(len(rows), np.int64)
        slots[by_word.data] = ends[:-1]
        self.most, self.counts = most, csr_array((uses, rows, bounds), by_word.shape, copy=True)
        self.starts: Positions = ends[by_word.indptr]
        zeros: Callable[..., np.ndarray] = np.zeros if ends[-1] < _MOST_IN_MEMORY else spool.zeros
        self.uses = Uses(corpus, zeros(ends[-1], np.int64), zeros(ends[-1], np.int64))
        edges, strides = corpus.document_starts[corpus.period_starts], uses / quotas
        text, n_ids = (corpus.tokens, corpus.sentence_starts, corpus.sentence_counts), len(corpus.words)

        def draw(periods: Positions) -> np.ndarray:
            """The positions and sentences of the uses in some periods, by period and word."""
            firsts = np.append(0, np.cumsum(quotas[bounds[periods[0]] : bounds[periods[-1] + 1]]))
            drawn, scratch = np.zeros((2, firsts[-1]), np.int64), np.full(n_ids, -1, np.int32)
            for period in periods[bounds[periods] < bounds[periods + 1]].tolist():
                stop_if_cancelled()
                own = slice(bounds[period], bounds[period + 1])
                own_slots = firsts[own.start - bounds[periods[0]] :][: own.stop - own.start]
                entries = ids[own], strides[own], own_slots, quotas[own]
                _uses.draw(*text, edges[period], edges[period + 1], *entries, scratch, *drawn)
            return drawn

        tasks = corpus.sentence_starts[edges[:-1]] // task_tokens(corpus)
        groups = np.split(np.arange(len(tasks)), 1 + np.flatnonzero(np.diff(tasks)))
        for periods, drawn in zip(groups, (runner or Runner()).map(draw, groups), strict=True):
            own = slice(bounds[periods[0]], bounds[periods[-1] + 1])
            places = runs(slots[own], quotas[own])
            self.uses.positions[places], self.uses.sentences[places] = drawn

    @classmethod
    def among(cls, found: Sequence[Uses], most: int) -> Self:
        """Thin out the uses that were ``found`` for some queries, just as those of so many words would be."""
        sample, uses, n_words = cls.__new__(cls), Uses.joined(found), len(found)
        owners = np.repeat(np.arange(n_words), list(map(len, found)))
        members, entries = grouped(owners, uses.periods)
        rows, totals = owners[members], np.bincount(entries, uses.copies).astype(np.int64)
        quotas, n_entries = _quotas(rows, totals, most), len(members)
        ends = np.append(0, np.cumsum(quotas))
        # Each use stands as a sentence of one token, which is its entry.
        text = (entries.astype(np.int32), np.arange(len(uses) + 1), uses.copies)
        drawn = np.zeros((2, ends[-1]), np.int64)
        wanted = np.arange(n_entries, dtype=np.int32), totals / quotas, ends[:-1], quotas
        _uses.draw(*text, 0, len(uses), *wanted, np.full(n_entries, -1, np.int32), *drawn)
        sample.counts = csr_array(
            (totals, (uses.periods[members], rows)), (len(uses.corpus.period_starts) - 1, n_words)
        )
        sample.most, sample.starts, sample.uses = most, ends[rows.searchsorted(np.arange(n_words + 1))], uses[drawn[0]]
        return sample

    def __getitem__(self, row: int) -> Uses:
        return self.uses[self.starts[row] : self.starts[row + 1]]

    def batches(self, rows: Positions, n_uses: int, overhead: int, most: int = ALL) -> list[Positions]:
        """Split ``rows`` into runs of about ``n_uses`` uses, in which each word counts for ``overhead`` more."""
        reached = np.cumsum(np.diff(self.starts)[rows].clip(0, most) + overhead) // n_uses
        return np.split(rows, 1 + np.flatnonzero(np.diff(reached))) if len(rows) else []

    def of(self, rows: Positions, most: int = ALL) -> tuple[Uses, Positions]:
        """Return up to ``most`` uses of each word in ``rows``, word after word, and each use's position in ``rows``."""
        sizes = self.starts[rows + 1] - self.starts[rows]
        taken = sizes.clip(0, most)
        owners = np.repeat(np.arange(len(rows)), taken)
        steps = ranks_within(owners) * (sizes - 1)[owners] // np.maximum(taken - 1, 1)[owners]
        return self.uses[self.starts[rows][owners] + steps], owners


def runs(starts: Positions, sizes: Positions) -> Positions:
    """The numbers from each of ``starts`` on, ``sizes`` of them, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def _quotas(rows: np.ndarray, uses: Positions, most: int) -> Positions:
    """How many to draw of each word's ``uses`` in each period."""
    totals, n_periods = np.bincount(rows, uses)[rows], np.bincount(rows)[rows]
    allowed = np.where(totals <= most, uses, np.ceil(most * (uses / totals + 1 / n_periods) / 2))
    return np.minimum(uses, allowed.astype(np.int64))
