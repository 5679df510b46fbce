"""Some words of a batch, each divided at the date of its change, and how far along that change their uses lie."""

import numpy as np

from timevec.changes.engine import Batch
from timevec.contexts.sampling import runs
from timevec.stats._rows import row_products
from timevec.stats.cells import Doubles, Labels, Places, ranks_within, summed


class Divided:
    """Word after word, with the time before its change first. A side's number is twice its word's, plus one after.

    All that is kept comes from the words' means in each period, since reading single uses again is dear.

    Attributes
    ----------
    batch, words, when : the batch, the places of these words in it, and their dates
    uses : (sides, 2), where each side's uses start and stop in the batch
    entries, entry_sides : the entries of `Batch.series` that the words have, and the side of each
    weights : (sides,), of their uses
    means : (words, 2, width), how each side departs from its word's mean
    lengths : (words,), of the change
    heads : (words,), a use of each. For a query it is the first that starts with the commonest token
    tokens : (words,), the first token of that
    is_word, is_one_word : (words,), whether it has no phrase among its uses, and whether it is no list either
    """

    def __init__(self, batch: Batch, when: Labels, words: Places, are_queries: bool) -> None:
        self.batch, self.words, self.when = batch, words, when[words]
        series, uses = batch.series, batch.weighed.uses
        splits = series.at(words, self.when)
        entries = np.array([series.starts[words], splits, splits, series.starts[words + 1]]).T.reshape(-1, 2)
        self.uses = np.append(0, series.counts.cumsum())[entries]
        self._cells = series.of_cell.searchsorted(entries)
        self.weights = np.diff(np.append(0, batch.cells.weights.cumsum())[self._cells])[:, 0]
        self.entries, self.entry_sides = _members(entries)
        weights = series.weights[self.entries]
        shares = weights / np.bincount(self.entry_sides, weights)[self.entry_sides]
        means = summed(batch.departures[self.entries], self.entry_sides, len(self.weights), shares)
        self.means, change = means.reshape(len(words), 2, -1), means[1::2] - means[::2]
        self.lengths = np.sqrt(np.vecdot(change, change))
        self._axes = change / np.maximum(self.lengths**2, 1e-12)[:, None]
        self._origins = np.vecdot(means[::2], self._axes)
        self.heads, (self.is_word, self.is_one_word) = self.uses[::2, 0].copy(), np.ones((2, len(words)), bool)
        for word, (start, stop) in enumerate(self.uses.reshape(-1, 4)[:, ::3].tolist() if are_queries else ()):
            tokens = uses.corpus.tokens[uses.positions[start:stop]]
            self.heads[word] += tokens.argmin()
            self.is_word[word] = uses.lengths[start:stop].max() == 1
            self.is_one_word[word] = self.is_word[word] and tokens.min() == tokens.max()
        self.tokens = uses.corpus.tokens[uses.positions[self.heads]]

    def progress_of_entries(self) -> Doubles:
        """How far along its word's change each of `entries` lies: the mean is 0 before it and 1 after."""
        words = self.entry_sides // 2
        return row_products(self.batch.departures, self.entries, self._axes, words) - self._origins[words]

    def progress_of_uses(self, sides: Places) -> tuple[Places, Places, Doubles, Doubles]:
        """Return the uses of some ``sides``, their places in those, their shares of the weight, and their progress."""
        batch, words = self.batch, sides // 2
        uses, places = _members(self.uses[sides])
        cells, cell_places = _members(self._cells[sides])
        weights, cell_of_use = batch.weighed.weights[uses], batch.cell_of_use[uses]
        along = row_products(batch.vectors, uses, self._axes, words[places])
        # A use lies as far from its cell's mean as it did before the fixed effects were taken out of that.
        effects = np.bincount(cell_of_use, weights * along, len(batch.cells.weights)) / batch.cells.weights
        centred = row_products(batch.centred.sums, cells, self._axes, words[cell_places])
        effects[cells] -= centred / batch.centred.weights[cells]
        along -= effects[cell_of_use] + self._origins[words][places]
        return uses, places, weights / self.weights[sides][places], along

    def spread_over(self, sides: Places, most: int) -> tuple[Places, Places]:
        """Return up to ``most`` evenly spaced uses of each of ``sides``, and the place of each one's side in those."""
        starts, stops = self.uses[sides].T
        taken = np.minimum(stops - starts, most)
        places = np.repeat(np.arange(len(sides)), taken)
        steps = np.ceil(ranks_within(places) * (stops - starts)[places] / taken[places]).astype(np.intp)
        return starts[places] + steps, places


def both_sides(words: Places) -> Places:
    """The numbers of the sides of some ``words``."""
    return (2 * words[:, None] + np.arange(2)).ravel()


def _members(bounds: Places) -> tuple[Places, Places]:
    """Return the numbers within each pair of ``bounds``, end to end, and the pair of each."""
    sizes = bounds[:, 1] - bounds[:, 0]
    return runs(bounds[:, 0], sizes), np.repeat(np.arange(len(sizes)), sizes)
