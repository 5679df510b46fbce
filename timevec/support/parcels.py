"""Objects that travel between machines as files on shared storage, so that only a path is sent."""

import hashlib
import os
import pickle
import secrets
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from xxhash import xxh3_64, xxh3_128

ALIGNMENT = 64  # the kernels need rows that start on cache lines

_SHARE_A_FOLDER = "pass a work_folder="
_STAMP_BYTES = 2**20  # a saved file's header, with its checksums, is within these
_BYTES_WORTH_A_FILE = 2**19


def require_visible(path: Path, remedy: str = _SHARE_A_FOLDER) -> None:
    """Refuse, on a worker, a path that only the caller can read."""
    if not os.access(path, os.R_OK):
        where = "on a file system that all workers share, and run them under your own account"
        raise FileNotFoundError(f"a worker cannot find {path}; {remedy} {where}")


class Parcel(NamedTuple):
    """The path of a packed object: its arrays, and from ``start`` on a pickle of the rest, which has ``digest``."""

    path: Path
    start: int
    digest: str

    def open(self, mmap: bool = True) -> Any:
        """Return the object. Its arrays are read-only maps of the files, or else copies."""
        mapped = cache(_map)
        record = mapped(self.path, None)[self.start :].tobytes()
        if hashlib.sha256(record).hexdigest() != self.digest:
            raise ValueError(f"{self.path} was changed while it was in use")
        data, places = pickle.loads(record)
        buffers = (mapped(path, stamp)[start : start + size] for path, stamp, start, size in places)
        return pickle.loads(data, buffers=buffers if mmap else map(np.array, buffers))


def pack(thing: object, folder: Path, reuse: bool = False) -> Parcel:
    """Write ``thing`` into ``folder``. An array that is mapped from a named file is not copied.

    With ``reuse``, each large array gets a file that is named after its bytes, so that it is written only once.
    """
    require_visible(folder)
    buffers: list[pickle.PickleBuffer] = []
    data = cloudpickle.dumps(thing, pickle.HIGHEST_PROTOCOL, buffers.append)
    path, places = folder / f"{secrets.token_hex(12)}.parcel", []
    with path.open("xb") as file:
        for raw in map(pickle.PickleBuffer.raw, buffers):
            place = _mapped_from(raw.obj)
            if place is None and reuse and len(raw) >= _BYTES_WORTH_A_FILE:
                place = _written_once(raw, folder), None, 0
            if place is None:
                file.write(bytes(-file.tell() % ALIGNMENT))
                place = path, None, file.tell()
                file.write(raw)
            places.append((*place, len(raw)))
        start, record = file.tell(), pickle.dumps((data, places))
        file.write(record)
    return Parcel(path, start, hashlib.sha256(record).hexdigest())


def _written_once(raw: memoryview, folder: Path) -> Path:
    path = folder / f"{xxh3_128(raw).hexdigest()}.array"
    if not path.exists():
        draft = folder / secrets.token_hex(12)
        draft.write_bytes(raw)
        draft.replace(path)
    return path


def _mapped_from(array: Any) -> tuple[Path, str | None, int] | None:
    """Return the file that an array maps, a stamp that tells it from any that replaces it, and the array's offset."""
    whole = array
    while isinstance(getattr(whole, "base", None), np.ndarray):
        whole = whole.base
    if not isinstance(whole, np.memmap) or whole.filename is None or whole.mode != "r" or whole.offset:
        return None
    return Path(whole.filename), _stamp(whole), array.ctypes.data - whole.ctypes.data


def _map(path: Path, stamp: str | None) -> np.ndarray:
    require_visible(path, _SHARE_A_FOLDER if stamp is None else "keep the corpus")
    whole = np.memmap(path, np.uint8, "r")
    if stamp is not None and stamp != _stamp(whole):
        raise ValueError(f"{path} is not the file that was loaded: it was replaced, or a worker has another")
    return whole


def _stamp(whole: np.ndarray) -> str:
    return f"{whole.nbytes}:{xxh3_64(whole.ravel('A').view(np.uint8)[:_STAMP_BYTES].data).hexdigest()}"
