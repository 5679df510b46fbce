"""Arrays in one file on shared storage, of which each of many workers writes its own stretches."""

import math
import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from timevec.corpus import spool
from timevec.support.parcels import ALIGNMENT


class SharedArrays:
    """Arrays of zeros in a new file in ``folder``, given the shape and type of each."""

    def __init__(self, folder: Path, layout: dict[str, tuple[tuple[int, ...], type]]) -> None:
        self._path, self._layout, self._offsets, size = folder / "arrays", layout, {}, 0
        for name, (shape, dtype) in layout.items():
            self._offsets[name] = size
            size += -(-math.prod(shape) * np.dtype(dtype).itemsize // ALIGNMENT) * ALIGNMENT
        self._path.touch(0o600, exist_ok=False)  # it will leave the private folder
        os.truncate(self._path, size)

    @contextmanager
    def writing(self) -> Iterator[Callable[[str, int, np.ndarray, int], None]]:
        """Yield a function that writes values, plus a shift, into an array from some row on, if there is such an array.

        Nothing is mapped for this: machines that change one mapped page would undo each other's work.
        """
        with self._path.open("r+b") as file:

            def write(name: str, row: int, values: np.ndarray, shift: int) -> None:
                if name not in self._layout:
                    return
                shape, dtype = self._layout[name]
                file.seek(self._offsets[name] + int(row) * math.prod(shape[1:]) * np.dtype(dtype).itemsize)
                for chunk in spool.chunks(len(values)):
                    file.write(np.ascontiguousarray(values[chunk] + shift, dtype).reshape(-1).data)

            yield write

    def finish(self) -> dict[str, np.ndarray]:
        """Return the arrays, read-only. Their file moves out beside the folder, and goes when they all have."""
        path = self._path.rename(self._path.parent.with_suffix(".arrays"))
        whole = np.memmap(path, np.uint8, "r")
        weakref.finalize(whole, _remove, path, os.getpid())
        return {
            name: np.asarray(whole)[self._offsets[name] :].view(dtype)[: math.prod(shape)].reshape(shape)
            for name, (shape, dtype) in self._layout.items()
        }


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked worker has a copy of the arrays, but the file is not its own
        with suppress(OSError):
            path.unlink()
