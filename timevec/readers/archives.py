"""Lists and opens the files inside zip and tar archives, without unpacking them into the user's folders."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

_TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_MOST_PACKED = 100  # times; prose packs to a third, and markup with a tag on every word to a thirtieth
_PACKED_FREELY = 1 << 24  # bytes


def is_archive(name: str) -> bool:
    """Tell whether a file's name is that of an archive."""
    return name.lower().endswith((".zip", *_TARS))


def is_hidden(name: str) -> bool:
    """Tell whether a file or folder is one that systems and editors leave beside the user's own."""
    return (name.startswith((".", "__MACOSX", "~$")) and name != "..") or name.endswith("~")


def check_packing(name: object, packed: int, unpacked: int) -> None:
    """Refuse a small file that would fill the memory, with one endless word, cell or run of spaces."""
    if unpacked > _PACKED_FREELY + _MOST_PACKED * packed:
        raise ValueError(
            f"{name} unpacks to over {_MOST_PACKED} times its size, which is the limit, and which no real text does;"
            " if it is meant to, unpack it first"
        )


class Archives(ExitStack):
    """Holds one archive open at a time. ``open_bytes`` opens a file that may be compressed."""

    def __init__(self, open_bytes: Callable[..., Any]) -> None:
        super().__init__()
        self._open_bytes, self._path = open_bytes, None
        self._openers: dict[str, Callable[[], IO[bytes] | None]] = {}

    def __del__(self) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the archives anew."""
        return Archives, (self._open_bytes,)

    def members(self, path: Any) -> list["Member"]:
        """Return the files in an archive that are not hidden, in order of name."""
        names = sorted(self.openers(path))
        return [Member(path, name, self) for name in names if not any(map(is_hidden, name.split("/")))]

    def openers(self, path: Any) -> dict[str, Callable[[], IO[bytes] | None]]:
        """Return what opens each file of an archive. A second file of one name is put in the folder ``(again)``."""
        if path != self._path:
            self.close()
            self._path, self._openers = None, {}
            try:
                for stored, opener in self._entries(path):
                    name = PurePosixPath(stored.replace("\\", "/")).as_posix().lstrip("/")
                    while name in self._openers:
                        name = f"(again)/{name}"
                    self._openers[name] = opener
            except (zipfile.BadZipFile, tarfile.TarError) as error:
                raise ValueError(f"{path} is cut short or damaged ({error}); fetch or make it again") from error
            self._path = path
        return self._openers

    def _entries(self, path: Any) -> list[tuple[str, Any]]:
        file = self.enter_context(path.open("rb"))
        if path.suffix.lower() == ".zip":
            zipped = self.enter_context(zipfile.ZipFile(file))
            entries = [entry for entry in zipped.infolist() if not entry.is_dir()]
            check_packing(path, sum(one.compress_size for one in entries), sum(one.file_size for one in entries))
            return [(entry.filename, partial(zipped.open, entry)) for entry in entries]
        if path.suffix.lower() != ".tar":  # it can only be read from its start, so it is decompressed once
            file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            with self._open_bytes(path) as unpacked:
                shutil.copyfileobj(unpacked, file)
            file.seek(0)
        tar = self.enter_context(tarfile.TarFile(fileobj=file))
        return [(one.name, partial(tar.extractfile, one)) for one in tar if one.isfile() or one.islnk() or one.issym()]


@dataclass(frozen=True)
class Member:
    """A file in an archive, with as much of a path's surface as the readers need."""

    archive: Path
    inner: str
    archives: Archives

    def __str__(self) -> str:
        return f"{self.archive}/{self.inner}"

    def __getattr__(self, name: str) -> Any:
        if name not in ("name", "suffix", "parts"):
            raise AttributeError(name)
        return getattr(PurePosixPath(str(self)), name)

    def open(self, mode: str) -> IO[bytes]:
        """Open the file, whose ``mode`` can only be ``"rb"``."""
        try:
            file = self.archives.openers(self.archive)[self.inner]()
        except (RuntimeError, KeyError) as error:  # a password, a rare compression, or a link to nothing
            raise ValueError(f"{self} cannot be taken out of its archive ({error}); unpack it first") from error
        if file is None:
            raise ValueError(f"{self} is a link to a folder; unpack the archive first")
        return file
