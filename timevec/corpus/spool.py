"""Arrays that are written piece by piece to a temporary file and then mapped, so that their size costs no memory."""

import io
import mmap
import os
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

# Each mapping holds a file open, so small arrays stay in memory.
_LARGEST_IN_MEMORY = 1 << 20
_STRING_BYTES_AT_ONCE = 1 << 22
CHUNK = 1 << 18


class Spool:
    """A flat array that grows as it is written. Its file has no name, so it goes with the array, even after a kill."""

    def __init__(self, dtype: DTypeLike, first: ArrayLike = ()) -> None:
        self.size = 0
        self._dtype = np.dtype(dtype)
        self._file: IO[bytes] = io.BytesIO()
        self.append(first)

    def append(self, values: ArrayLike, shift: int = 0) -> None:
        """Add ``values``, plus ``shift``, at the end."""
        self.write(self.size, values, shift)

    def write(self, at: int, values: ArrayLike, shift: int = 0) -> None:
        """Put ``values``, plus ``shift``, from position ``at`` on. What is passed over is zero."""
        values = np.asarray(values)
        self.size = max(self.size, at + values.size)
        try:
            if isinstance(self._file, io.BytesIO) and self.size * self._dtype.itemsize > _LARGEST_IN_MEMORY:
                held = self._file.getvalue()
                self._use(tempfile.TemporaryFile(prefix="timevec-", buffering=0))  # noqa: SIM115
                self._write(memoryview(held))
            self._file.seek(at * self._dtype.itemsize)
            for chunk in chunks(len(values)):
                part = np.ascontiguousarray(values[chunk] + shift if shift else values[chunk], self._dtype)
                self._write(part.data.cast("B"))
        except OSError as error:
            raise OSError(self._no_room(error.strerror)) from error

    def finish(self) -> np.ndarray:
        """Return the array, which is writable."""
        with self._file as file:
            data = bytearray(file.getvalue()) if isinstance(file, io.BytesIO) else mmap.mmap(file.fileno(), 0)
        return np.frombuffer(data, self._dtype)

    def _use(self, file: IO[bytes]) -> None:
        self._file = file
        weakref.finalize(self, file.close)

    def _write(self, data: memoryview) -> None:
        while data:
            data = data[self._file.write(data) :]

    def _no_room(self, reason: str | None) -> str:
        remedy = "Free some space, or set TMPDIR to a folder on a larger disk"
        return f"cannot write a temporary file in {tempfile.gettempdir()}: {reason}. {remedy}"


class SharedSpool(Spool):
    """An array in a file on shared storage. Each worker that is sent it writes its own stretches.

    Nothing is mapped for that: machines that change one mapped page would undo each other's work.
    """

    def __init__(self, path: Path, dtype: DTypeLike) -> None:
        super().__init__(dtype)
        path.touch()
        self._path = path
        self._use(path.open("r+b", buffering=0))

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedSpool, (self._path, self._dtype)

    def finish(self) -> np.ndarray:
        """Return the array, read-only. Its file moves to a private folder beside its own, and goes with the array."""
        self._file.close()
        (folder := self._path.parent.with_suffix(".arrays")).mkdir(0o700, exist_ok=True)
        array = np.memmap(path := self._path.rename(folder / self._path.name), self._dtype, "r")
        weakref.finalize(array, _remove, path, os.getpid())
        return np.asarray(array)

    def _no_room(self, reason: str | None) -> str:
        return f"cannot write {self._path}: {reason}. Free some space, or pass a work_folder= on a larger disk"


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker has a copy of the array, but the file is not its own
        with suppress(OSError):
            path.unlink()
            path.parent.rmdir()


@dataclass(frozen=True)
class Strings:
    """UTF-8 strings end to end in one uint8 array, with int64 ``starts`` of shape (strings + 1,)."""

    data: np.ndarray
    starts: np.ndarray

    @classmethod
    def blank(cls, count: int) -> "Strings":
        """Return ``count`` empty strings."""
        return cls(np.zeros(0, np.uint8), zeros(count + 1, np.int64))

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
        for chunk in chunks(len(positions)):
            some = positions[chunk]
            batches = np.cumsum(self.starts[some + 1] - self.starts[some]) // _STRING_BYTES_AT_ONCE
            for batch in np.split(some, np.flatnonzero(np.diff(batches)) + 1):
                append_strings(data, starts, self.bytes_at(batch))
        return Strings(data.finish(), starts.finish())


def append_strings(data: Spool, starts: Spool, strings: list[bytes]) -> None:
    """Add ``strings`` to the arrays of `Strings` that are still being written."""
    starts.append(np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings))), data.size)
    data.append(np.frombuffer(b"".join(strings), np.uint8))


def chunks(size: int) -> Iterator[slice]:
    """Cut ``range(size)`` into slices small enough to work on in memory."""
    return (slice(start, min(start + CHUNK, size)) for start in range(0, size, CHUNK))


def computed(size: int, dtype: DTypeLike, function: Callable[[slice], ArrayLike]) -> np.ndarray:
    """Return a flat mapped array of what ``function`` gives for each of the `chunks` of ``size``."""
    spool = Spool(dtype)
    for chunk in chunks(size):
        spool.append(function(chunk))
    return spool.finish()


def zeros(size: int, dtype: DTypeLike) -> np.ndarray:
    """Return a mapped array of zeros. They are really written: a full disk would crash a write to a sparse map."""
    return Spool(dtype, np.broadcast_to(np.zeros((), dtype), size)).finish()


def take(values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return ``values[positions]`` as a mapped array."""
    return computed(len(positions), values.dtype, lambda chunk: values[positions[chunk]])


def owners(starts: np.ndarray, chunk: slice) -> np.ndarray:
    """Return the run that each position of ``chunk`` is in, such as each sentence's document."""
    return np.searchsorted(starts, np.arange(chunk.start, chunk.stop), side="right") - 1
