"""The uses of some words on the two sides of each word's change, and how far along that change each use lies."""

from typing import NamedTuple, Self

import numpy as np

from timevec.changes.engine import Batch
from timevec.corpus.finding import Uses
from timevec.stats._rows import row_products
from timevec.stats.cells import Doubles, Floats, Labels, Places, ranks_within


class DividedUses(NamedTuple):
    """Word after word, with the uses before its change first. A side's number is twice its word's, plus one after."""

    uses: Uses
    sides: Places  # (uses,)
    bounds: Places  # (2 * words + 1,): where the uses of each side start
    weights: Floats  # (uses,)
    shares: Doubles  # (uses,): of its side's weight
    progress: Floats  # (uses,): along the change; the mean is 0 before it and 1 after
    pieces: Places  # (uses,): of the design
    windows: Labels  # (uses, an even number): the tokens on each side, or -1
    topics: Floats  # (words, 2, width): the mean of each side

    @classmethod
    def of(cls, batch: Batch, when: Labels, words: Places) -> Self:
        """Divide the uses of some ``words`` of the batch at each one's period ``when``."""
        weighed, cells = batch.weighed, batch.centred
        cell_sides = 2 * cells.owners + (cells.periods >= when[cells.owners])
        means = cells.means(cell_sides)
        change = means[1::2] - means[::2]
        # A use lies as far from its cell's mean as it did before the fixed effects were taken out of that.
        along = row_products(batch.vectors, np.arange(len(weighed.owners)), change, weighed.owners)
        excess = row_products(cells.sums, np.arange(len(cells.owners)), change, cells.owners)
        excess = excess / cells.weights - np.bincount(batch.cell_of_use, weighed.weights * along) / batch.cells.weights
        along += excess[batch.cell_of_use] - np.vecdot(means[::2], change)[weighed.owners]
        progress = (along / np.maximum(np.vecdot(change, change), 1e-12)[weighed.owners]).astype(np.float32)
        kept = np.flatnonzero(np.isin(weighed.owners, words))
        sides = 2 * words.searchsorted(weighed.owners[kept]) + cell_sides[batch.cell_of_use[kept]] % 2
        weights, bounds = weighed.weights[kept], sides.searchsorted(np.arange(2 * len(words) + 1))
        shares = weights / np.bincount(sides, weights)[sides]
        pieces, windows = weighed.pieces[kept], weighed.windows[kept]
        topics = (means.reshape(len(change), 2, -1) + batch.word_means[:, None])[words, :, : batch.topic_width]
        return cls(weighed.uses[kept], sides, bounds, weights, shares, progress[kept], pieces, windows, topics)

    @property
    def tokens(self) -> Labels:
        """Each word's token. For a query with several, it is the commonest with which a use starts."""
        return np.minimum.reduceat(self.uses.corpus.tokens[self.uses.positions], self.bounds[:-1:2])

    @property
    def is_word(self) -> np.ndarray:
        """Whether each is a single word, or a list of such, and has no phrase among its uses."""
        return np.maximum.reduceat(self.uses.lengths, self.bounds[:-1:2]) == 1

    def headword(self, word: int) -> str:
        """The words of one of a word's uses: the first that starts with the commonest token."""
        uses, corpus = self.uses[self.bounds[2 * word] : self.bounds[2 * word + 2]], self.uses.corpus
        at = corpus.tokens[uses.positions].argmin()
        return " ".join(corpus.words[token] for token in corpus.tokens[uses.positions[at] :][: uses.lengths[at]])

    def spread_over(self, sides: Places, most: int) -> tuple[Places, Places]:
        """Return up to ``most`` evenly spaced uses of each of ``sides``, and the place of each one's side in those."""
        sizes = self.bounds[sides + 1] - self.bounds[sides]
        taken = np.minimum(sizes, most)
        places = np.repeat(np.arange(len(sides)), taken)
        steps = np.ceil(ranks_within(places) * sizes[places] / taken[places]).astype(np.intp)
        return self.bounds[sides][places] + steps, places
