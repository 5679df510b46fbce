"""Readers whose files can be dealt out in parts, to be read on other machines."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from timevec.readers.documents import Document, Skipped
from timevec.readers.files import Archives, Member, Source
from timevec.readers.formats.records import Options
from timevec.support import saving

Tally = defaultdict[str, Counter[Any]]

_SMALLEST_PART = 2**24  # bytes
_MOST_PARTS = 1024  # the caller has to merge the vocabulary of each


class Reader(ABC):
    """Iterating yields all its documents. Or else each of its `parts` is read, and their tallies are absorbed in order.

    Attributes
    ----------
    sources, notes : list
        The files that it reads, and what is known of each beforehand, if anything.
    tally : dict of Counter
        What has been noticed so far that can be judged only of the whole input.
    first : int
        The position in the whole input of its first file, or of a DataFrame's first row.
    """

    notes: Sequence[Any] = ()
    first = 0

    def __init__(self, sources: list[Source], options: Options, skipped: Skipped) -> None:
        self.sources, self.options, self.skipped, self.tally = sources, options, skipped, Tally(Counter)

    def __iter__(self) -> Iterator[Document]:
        yield from self.documents()
        self.conclude()

    @abstractmethod
    def documents(self) -> Iterator[Document]:
        """Yield the documents."""

    @abstractmethod
    def conclude(self) -> None:
        """Refuse, or warn of, what the tally shows."""

    def parts(self) -> list[Self]:
        """Return readers of consecutive runs of whole files, which any machine can open."""
        files, here, parts = list(map(file_of, self.sources)), Path.cwd(), []
        shares = {file: file.stat().st_size / n_members for file, n_members in Counter(files).items()}
        for file in shares:
            saving.protect(file)  # which other processes will read
        edges, filled, size = [0], 0.0, part_size(sum(map(shares.__getitem__, files)))
        for at, file in enumerate(files):
            # A compressed tar would be decompressed from its start for every part.
            if filled >= size and (file != files[at - 1] or file.suffix.lower() in (".zip", ".tar")):
                edges, filled = [*edges, at], 0
            filled += shares[file]
        for start, stop in pairwise([*edges, len(files)]):
            own, run = Archives(), self.sources[start:stop]
            run = [Member(here / one.archive, one.inner, own) if isinstance(one, Member) else here / one for one in run]
            parts.append(self.part(start, sources=run, notes=self.notes[start:stop]))
        return parts

    def part(self, first: int, **own: Any) -> Self:
        """Return a reader like this one, with nothing skipped or tallied yet, and some attributes of its ``own``."""
        vars(part := copy(self)).update(own, first=first, skipped=Skipped(), tally=Tally(Counter))
        return part

    def absorb(self, skipped: Skipped, tally: Tally) -> None:
        """Take in what the next part left out and noticed."""
        self.skipped.absorb(skipped)
        for kind, counts in tally.items():
            self.tally[kind].update(counts)


def file_of(source: Source) -> Path:
    """Return the file itself, or the archive that it is in."""
    return source.archive if isinstance(source, Member) else source


def part_size(n_bytes: float) -> float:
    """Return about how many of the input's bytes a part should have."""
    return max(_SMALLEST_PART, n_bytes / _MOST_PARTS)
