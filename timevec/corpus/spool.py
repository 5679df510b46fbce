"""Arrays that are written piece by piece to a temporary file and then mapped, so that their size costs no memory."""

import mmap
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

# Each mapping holds a file open, so small arrays stay in memory.
_LARGEST_IN_MEMORY = 1 << 20
CHUNK = 1 << 18


class Spool:
    """An array that grows at its end. Its file has no name, so it goes when the array does, even after a kill."""

    def __init__(self, dtype: DTypeLike, first: ArrayLike = ()) -> None:
        self.size = 0
        self._dtype = np.dtype(dtype)
        self._unwritten = bytearray()
        self._file: IO[bytes] | None = None
        self.append(first)

    def append(self, values: ArrayLike) -> None:
        """Add ``values`` at the end."""
        array = np.ascontiguousarray(values, self._dtype).reshape(-1)
        self.size += len(array)
        if self._file is None and self.size * self._dtype.itemsize <= _LARGEST_IN_MEMORY:
            self._unwritten += array.data
            return
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="timevec-", buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            for data in (memoryview(self._unwritten), array.data.cast("B")):
                while data:
                    data = data[self._file.write(data) :]
        except OSError as error:
            raise OSError(
                f"cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}."
                " Free some space, or set TMPDIR to a folder on a larger disk"
            ) from error
        self._unwritten = bytearray()

    def finish(self) -> np.ndarray:
        """Return the array, which is writable."""
        if self._file is None:
            return np.frombuffer(self._unwritten, self._dtype)
        with self._file:
            return np.frombuffer(mmap.mmap(self._file.fileno(), 0), self._dtype)


def chunks(size: int) -> Iterator[slice]:
    """Cut ``range(size)`` into slices small enough to work on in memory."""
    return (slice(start, min(start + CHUNK, size)) for start in range(0, size, CHUNK))


def zeros(size: int, dtype: DTypeLike) -> np.ndarray:
    """Return a mapped array of zeros. They are really written: a full disk would crash a write to a sparse map."""
    spool = Spool(dtype)
    for chunk in chunks(size):
        spool.append(np.zeros(chunk.stop - chunk.start, dtype))
    return spool.finish()


def take(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return ``values[positions]`` as a mapped array."""
    spool = Spool(values.dtype)
    for chunk in chunks(len(positions)):
        spool.append(values.take(positions[chunk], axis=0))
    return spool.finish().reshape(-1, *values.shape[1:])
