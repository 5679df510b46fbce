"""Named arrays and their description in one safetensors file, written atomically and checked when it is read.

Models, corpora and checkpoints all use this container. Nothing in it is ever executed. docs/files.md describes it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from xxhash import xxh3_64

from timevec.support import machine, saving
from timevec.support.saving import FilePath
from timevec.support.text import printable

MOST_BYTES_IN_MEMORY = 2 * 10**9

_HEADER_KEY, _CHECKSUMS_KEY = "timevec", "timevec.xxh3"
_FIRST_VERSION_WITH_CHECKSUMS = 2
_HEADER_LENGTH_BYTES = 8
_PIECE = 2**19  # bytes that are hashed while they are still in the processor's cache
_DTYPES = {
    "BOOL": "?",
    **{f"F{bits}": f"<f{bits // 8}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"<i{bits // 8}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"<u{bits // 8}" for bits in (8, 16, 32, 64)},
}
_DTYPE_NAMES = {np.dtype(code): name for name, code in _DTYPES.items()}


def write(path: FilePath, kind: str, version: int, metadata: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Save ``arrays`` and JSON-able ``metadata`` as format ``version`` of a ``kind`` of file, such as "model"."""
    description = json.dumps({"kind": kind, "version": version, "metadata": metadata})
    header: dict[str, Any] = {}
    contents, checksums, end = [], {_HEADER_KEY: xxh3_64(description.encode()).hexdigest()}, 0
    # With the widest types first, every array is aligned.
    for name in sorted(arrays, key=lambda name: -arrays[name].itemsize):
        array = np.asarray(arrays[name], arrays[name].dtype.newbyteorder("<"), order="C")
        start, end = end, end + array.nbytes
        header[name] = {"dtype": _DTYPE_NAMES[array.dtype], "shape": list(array.shape), "data_offsets": [start, end]}
        contents.append(array.reshape(-1).view(np.uint8).data)
        checksum = _start_checksum(header[name])
        checksum.update(contents[-1])
        checksums[name] = checksum.hexdigest()
    text = json.dumps({"__metadata__": {_HEADER_KEY: description, _CHECKSUMS_KEY: json.dumps(checksums)}} | header)
    text += " " * (-len(text) % 8)
    # safetensors' own writers either copy everything or fill a temporary file of their own, which a kill would leave.
    with saving.replacing(path, kind) as file:
        file.writelines([len(text).to_bytes(_HEADER_LENGTH_BYTES, "little"), text.encode(), *contents])


def read(path: FilePath, kind: str, version: int, mmap: bool = False) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the metadata and the read-only arrays of a file made by `write`.

    The arrays are in memory, out of reach of whatever happens to the file, unless ``mmap`` is true, the file is larger
    than `MOST_BYTES_IN_MEMORY`, or it would take over half of the free memory. Then they are memory-mapped.

    Raises
    ------
    ValueError
        If the file is cut short or damaged, is of another kind, or has a format newer than ``version``.
    """
    with Path(path).open("rb") as file:
        header, description = _read_header(file, kind)
        if description["kind"] != kind:
            raise _refusal(path, f"is a timevec {description['kind']}, not a {kind}")
        if description["version"] > version:
            newer = f"is a {kind} in format {description['version']}, from a newer timevec"
            raise _refusal(path, f"{newer}; this one reads up to format {version}. Upgrade it")
        with refusing_damage(path, kind):
            notes = header.pop("__metadata__")
            arrays, checksums = _read_arrays(file, header, mmap)
            checksums[_HEADER_KEY] = xxh3_64(notes[_HEADER_KEY].encode()).hexdigest()
            if _CHECKSUMS_KEY in notes:
                if differing := checksums.items() ^ json.loads(notes[_CHECKSUMS_KEY]).items():
                    what = min(differing)[0].replace(_HEADER_KEY, "its description")
                    raise ValueError(f"{what} does not match its checksum")
            elif description["version"] >= _FIRST_VERSION_WITH_CHECKSUMS:
                raise ValueError("its checksums are missing")
        saving.protect(file.fileno(), kind)
    return description["metadata"], arrays


def kind_of(path: FilePath) -> str | None:
    """Return the kind of timevec file at ``path``, or None if it is anything else."""
    try:
        with Path(path).open("rb") as file:
            return _read_header(file, "file")[1]["kind"]
    except (OSError, ValueError):
        return None


@contextmanager
def refusing_damage(path: FilePath, kind: str) -> Iterator[None]:
    """Report an error met while interpreting the content of ``path`` as damage to that file."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        reason = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise _refusal(path, f"is a damaged timevec {kind} ({reason}); copy or make it again") from error


def pack_strings(strings: list[str]) -> np.ndarray:
    """Return any strings as one uint8 array: a JSON list in UTF-8."""
    text = json.dumps(strings, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), dtype=np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    """Undo `pack_strings`."""
    strings = json.loads(packed.tobytes().decode("utf-8", "surrogatepass"))
    if not isinstance(strings, list) or not set(map(type, strings)) <= {str}:
        raise ValueError("a list of strings holds something else")
    return strings


def _read_header(file: BufferedReader, kind: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and our description in it. safetensors checks that its arrays fill the rest exactly."""
    try:
        with safe_open(file.name, framework="numpy"):
            header = json.loads(file.read(int.from_bytes(file.read(_HEADER_LENGTH_BYTES), "little")))
    except (SafetensorError, ValueError) as error:
        raise _refusal(file.name, f"is not a timevec {kind}, or is cut short or damaged ({error})") from error
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        match json.loads(header["__metadata__"][_HEADER_KEY]):
            case {"kind": str(), "version": int(), "metadata": dict()} as description:
                return header, description
    raise _refusal(file.name, f"is not a timevec {kind}: it is a safetensors file from another program, or damaged")


def _read_arrays(
    file: BufferedReader, entries: dict[str, Any], mmap: bool
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """Return the arrays that follow the header, and the checksum that each has now."""
    data_start, size = file.tell(), os.fstat(file.fileno()).st_size
    mmap = mmap or size > min(MOST_BYTES_IN_MEMORY, machine.free_memory() / 2)
    data = np.asarray(np.memmap(file, np.uint8, "r"))[data_start:] if mmap else np.empty(size - data_start, np.uint8)
    # A mapped file is checked through this, or all of it would count as the process's memory.
    scratch = np.empty(_PIECE, np.uint8)
    arrays, checksums = {}, {}
    for name, entry in entries.items():
        (start, end), checksum = entry["data_offsets"], _start_checksum(entry)
        file.seek(data_start + start)
        for position in range(start, end, _PIECE):
            piece = (scratch if mmap else data[position:])[: min(_PIECE, end - position)].data
            if file.readinto(piece) < len(piece):
                raise ValueError("it was cut short while it was read")
            checksum.update(piece)
        checksums[name] = checksum.hexdigest()
        arrays[name] = data[start:end].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        arrays[name].flags.writeable = False
    data.flags.writeable = False
    return arrays, checksums


def _start_checksum(entry: dict[str, Any]) -> xxh3_64:
    """Start an array's checksum with its type and shape, which give its bytes their meaning."""
    return xxh3_64(f"{entry['dtype']}{entry['shape']}".encode())


def _refusal(path: FilePath, problem: str) -> ValueError:
    return ValueError(printable(f"{path} {problem}"))
