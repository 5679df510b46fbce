"""The documents as they were given: their text, ids, times and kept columns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from timevec.corpus import spool
from timevec.corpus.labels import Labels, LabelSpool, labels_of
from timevec.corpus.spool import Spool, Strings
from timevec.readers.columns import column_key


@dataclass(frozen=True)
class Originals:
    """Documents in the order they were given. Texts that were not kept are empty.

    A corpus made from another shares these with it, so there may be more of them than it has documents.
    """

    cells: dict[str, Labels]  # "id", "time", and then the kept columns, which never have those names
    ids_given: np.ndarray  # bool; a default id, such as a position or a path, is shared with no other document
    texts: Strings

    def take(self, sources: np.ndarray) -> "Originals":
        """Return a copy of some documents, with nothing of the others."""
        cells = {name: labels.take(sources) for name, labels in self.cells.items()}
        return Originals(cells, self.ids_given[sources], self.texts.take(sources))

    def with_cells(self, name: str, labels: Labels) -> Self:
        """Return the same documents with other ids, times or values of a column."""
        return replace(self, cells=self.cells | {name: labels})

    def without_texts(self) -> Self:
        """Return the same documents with empty texts."""
        return replace(self, texts=Strings.blank(len(self.texts)))

    def counting_from(self, first: int) -> Self:
        """Return the same documents, with the positions that stand in for missing ids counted from ``first``."""
        if not first or self.ids_given.all():
            return self
        ids = self.cells["id"]
        batches = (
            zip(ids.decoded(ids.positions[chunk].astype(np.int64)), self.ids_given[chunk].tolist(), strict=True)
            for chunk in spool.chunks(len(self.texts))
        )
        return self.with_cells("id", labels_of(id if given else id + first for own in batches for id, given in own))


class OriginalsSpool:
    """`Originals` that grow at their end, but for the texts. Fill each `column` first, and then ``ids_given``."""

    def __init__(self) -> None:
        self.ids_given = Spool(bool)
        self.names: dict[str, str] = {}  # by `column_key`
        self._cells: dict[str, LabelSpool] = {}

    def column(self, name: str) -> LabelSpool:
        """Return the column of this name in any letter case. Documents that did not fill it have no value."""
        if (name := self.names.setdefault(column_key(name), name)) not in self._cells:
            self._cells[name] = LabelSpool()
        self._cells[name].pad(self.ids_given.size)
        return self._cells[name]

    def append(self, originals: Originals) -> None:
        """Add all the documents of other ``originals``."""
        for name, labels in originals.cells.items():
            self.column(name).append(labels)
        self.ids_given.append(originals.ids_given)

    def finish(self, texts: Strings) -> Originals:
        """Return the originals."""
        return Originals({name: self.column(name).finish() for name in self._cells}, self.ids_given.finish(), texts)
