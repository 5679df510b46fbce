"""Many strings in two arrays, which can be mapped from a file."""

from collections.abc import Sequence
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


class StringSpool:
    """`Strings` that grow at their end."""

    def __init__(self) -> None:
        self._data, self._starts = Spool(np.uint8), Spool(np.int64, [0])

    def __len__(self) -> int:
        return self._starts.size - 1

    def extend(self, strings: Sequence[bytes]) -> None:
        """Add ``strings``."""
        self._starts.append(self._data.size + np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings))))
        self._data.append(np.frombuffer(b"".join(strings), np.uint8))

    def append(self, strings: Strings) -> None:
        """Add all of other ``strings``."""
        self._starts.append(self._data.size + strings.starts[1:])
        self._data.append(strings.data)

    def copy(self, strings: Strings, positions: np.ndarray) -> None:
        """Add some of other ``strings``, holding few of them in memory."""
        for chunk in spool.chunks(len(positions)):
            some = positions[chunk]
            batches = np.cumsum(strings.starts[some + 1] - strings.starts[some]) // _BYTES_AT_ONCE
            for batch in np.split(some, np.flatnonzero(np.diff(batches)) + 1):
                self.extend(strings.bytes_at(batch))

    def finish(self) -> Strings:
        """Return the strings, whose arrays are writable."""
        return Strings(self._data.finish(), self._starts.finish())
