"""Writing a file so that, whatever happens, the user has either the old one or the whole new one."""

import io
import os
import platform
import re
import secrets
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from timevec.support.text import printable

if sys.platform != "win32":
    import fcntl

FilePath = str | os.PathLike[str]

_DRAFT = re.compile(r"\.timevec-[0-9a-f]{12}(\..*)?")
_THIS_HOST = f".{zlib.crc32(os.fsencode(platform.node())):08x}"
_DESCRIPTORS = Path("/proc/self/fd")
_MOMENT, _DAY = 10, 24 * 3600  # seconds
# The kind of each file that this process has read, by its `_identity`.
_kinds: dict[int, str] = {}


def _identity(status: os.stat_result) -> int:
    """Return a number for a file under any of its names. The size and time tell it from an heir to its inode."""
    return hash((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))


def protect(file: FilePath | int, kind: str = "texts") -> None:
    """Let nothing but another file of this ``kind`` be saved over a ``file``, given as a path or a descriptor."""
    _kinds[_identity(os.stat(file))] = kind  # noqa: PTH116


def check_destination(path: FilePath, kind: str | None = None) -> None:
    """Refuse a ``path`` that a file must not be saved at, so that long work need not be done to find that out.

    ``kind`` is that of the new file, if it is one that timevec reads, such as "model".
    """
    check_writable(path)
    target = Path(path)
    if target.exists() and (held := _kinds.get(_identity(target.stat()), kind)) != kind:
        raise FileExistsError(printable(f"cannot write {path}: it would replace your {held}; choose another name"))


def check_writable(path: FilePath) -> None:
    """Refuse a ``path`` that no file of any kind can be saved at."""
    target, refusal = Path(path).resolve(), printable(f"cannot write {path}")
    folder = printable(f"the folder {target.parent}")
    if not os.path.basename(path) or (target.exists() and not target.is_file()):  # noqa: PTH119
        raise OSError(f"{refusal}: it is a folder or a device; give the name of a file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{refusal}: {folder} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"{refusal}: {folder} is not writable")
    # Renaming over a file needs no right to the file itself, and root has every right, so the mode is read too.
    if target.exists() and not (target.stat().st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise PermissionError(f"{refusal}: it is read-only; choose another name, or make it writable")


@contextmanager
def replacing(path: FilePath, kind: str | None = None) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of ``path`` if the block ends without error. It may be closed early."""
    check_destination(path, kind)
    try:
        with _draft_of(Path(path).resolve()) as descriptor:
            raw = io.FileIO(descriptor, "w", closefd=False)
            raw.name = os.fspath(path)  # from which xopen chooses a compression
            with io.BufferedWriter(raw) as file:
                yield file
    except OSError as error:
        problem = printable(f"cannot write {path}: {error.strerror or error}")
        raise OSError(f"{problem}. Any earlier file of that name is unchanged") from error


@contextmanager
def _draft_of(target: Path) -> Iterator[int]:
    """Yield the descriptor of a new file, which replaces ``target`` once the block has ended and it is on the disk."""
    _clear_abandoned(target.parent)
    draft = target.with_name(f".timevec-{secrets.token_hex(6)}{_THIS_HOST}")
    old = target.stat() if target.exists() else None
    mode = 0o600 if old else 0o666
    nameless = _open_nameless(target.parent, mode)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(draft, flags, mode) if nameless is None else nameless
    try:
        with os.fdopen(descriptor, "wb") as file:
            if sys.platform != "win32":
                with suppress(OSError):  # not every file system has locks
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                if old:
                    _inherit_access(descriptor, old)
            yield descriptor
            os.fsync(descriptor)
            if nameless is not None:
                # Only with a folder's descriptor does Python call linkat, which can follow the link to the file.
                with _opened(_DESCRIPTORS) as descriptors:
                    os.link(str(descriptor), draft, src_dir_fd=descriptors, follow_symlinks=True)
            if sys.platform == "win32":  # which renames no open file
                os.utime(draft)
                file.close()
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    # So that the new name outlasts a power cut, where a folder can be flushed.
    with suppress(OSError), _opened(target.parent) as folder:
        os.fsync(folder)


def _open_nameless(folder: Path, mode: int) -> int | None:
    """Open a file that vanishes with this process unless it is given a name. Linux has those, on local disks."""
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


def _inherit_access(descriptor: int, old: os.stat_result) -> None:
    """Give the new file the group, owner and mode of the ``old`` one, as far as we may and the file system can."""
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    with suppress(OSError):
        os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def _clear_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208
            with suppress(OSError):
                if _is_abandoned(folder / name):
                    (folder / name).unlink()


def _is_abandoned(draft: Path) -> bool:
    """Tell whether the save that made ``draft`` has died. A living one locks its draft before it writes a byte."""
    status = draft.lstat()
    age = time.time() - status.st_mtime
    if not stat.S_ISREG(status.st_mode):
        return False
    if sys.platform == "win32":  # which deletes no open file; a draft is closed for a moment before it is renamed
        return age > _MOMENT
    with _opened(draft) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError) and age > _DAY
    # On a shared disk, another host's lock may not be seen from here.
    return (draft.suffix == _THIS_HOST and status.st_size > 0) or age > _DAY


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
