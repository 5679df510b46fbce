"""Many strings in two arrays, which can be mapped from a file."""

from dataclasses import dataclass

import numpy as np

from timevec.corpus import spool
from timevec.corpus.spool import Spool

_BYTES_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Strings:
    """UTF-8 strings end to end in one uint8 array, with int64 ``starts`` of shape (strings + 1,)."""

    data: np.ndarray
    starts: np.ndarray

    @classmethod
    def blank(cls, count: int) -> "Strings":
        """Return ``count`` empty strings."""
        return cls(np.zeros(0, np.uint8), spool.zeros(count + 1, np.int64))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, i: int) -> str:
        return self.between(self.starts[i], self.starts[i + 1])

    def between(self, start: int, end: int) -> str:
        """Return the text from one byte offset to another."""
        return self.data[start:end].tobytes().decode(errors="replace")

    def bytes_at(self, positions: np.ndarray) -> list[bytes]:
        """Return some of the strings, undecoded."""
        data, starts, ends = self.data.data, self.starts[positions].tolist(), self.starts[positions + 1].tolist()
        return [data[start:end].tobytes() for start, end in zip(starts, ends, strict=True)]

    def take(self, positions: np.ndarray) -> "Strings":
        """Return a copy of some of the strings, holding few of them in memory."""
        data, starts = Spool(np.uint8), Spool(np.int64, [0])
        for chunk in spool.chunks(len(positions)):
            some = positions[chunk]
            batches = np.cumsum(self.starts[some + 1] - self.starts[some]) // _BYTES_AT_ONCE
            for batch in np.split(some, np.flatnonzero(np.diff(batches)) + 1):
                extend(data, starts, self.bytes_at(batch))
        return Strings(data.finish(), starts.finish())


def extend(data: Spool, starts: Spool, strings: list[bytes]) -> None:
    """Add ``strings`` to the arrays of `Strings` that are still being written."""
    starts.append(np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings))), data.size)
    data.append(np.frombuffer(b"".join(strings), np.uint8))
