"""Opens users' files: plain, compressed, or inside zip and tar archives, which are not unpacked into their folders."""

import codecs
import io
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from xopen import xopen

from timevec.support import saving

_TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_MOST_PACKED = 100  # times; prose packs to a third, and markup with a tag on every word to a thirtieth
_PACKED_FREELY = 1 << 24  # bytes
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
PIECE = 1 << 20

_LONGEST_LINE = 1 << 23  # a longer one is cut wherever that falls
_SELF_DESCRIBING = (".xml", ".html", ".htm", ".parquet", ".arrow", ".xlsx")
_DAMAGE = re.compile("EOFError|zlib|zstd|isal|lzma|zipfile|tarfile", re.I)  # each library has an error of its own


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
    """Holds one archive open at a time."""

    _path = None

    def __del__(self) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the archives anew."""
        return Archives, ()

    def members(self, path: Any) -> list["Member"]:
        """Return the files in an archive that are not hidden, in order of name."""
        names = sorted(self.openers(path))
        return [Member(path, name, self) for name in names if not any(map(is_hidden, name.split("/")))]

    def openers(self, path: Any) -> dict[str, Callable[[], IO[bytes] | None]]:
        """Return what opens each file of an archive. A second file of one name is put in the folder ``(again)``."""
        if path != self._path:
            self.close()
            self._path, self._openers = None, dict[str, Any]()
            for stored, opener in self._entries(path):
                name = PurePosixPath(stored.replace("\\", "/")).as_posix().lstrip("/")
                while name in self._openers:
                    name = f"(again)/{name}"
                self._openers[name] = opener
            self._path = path
        return self._openers

    def _entries(self, path: Any) -> list[tuple[str, Any]]:
        file = self.enter_context(path.open("rb"))
        with naming(path):
            if path.suffix.lower() == ".zip":
                zipped = self.enter_context(zipfile.ZipFile(file))
                entries = [entry for entry in zipped.infolist() if not entry.is_dir()]
                check_packing(path, sum(one.compress_size for one in entries), sum(one.file_size for one in entries))
                return [(entry.filename, partial(zipped.open, entry)) for entry in entries]
            if path.suffix.lower() != ".tar":  # it can only be read from its start, so it is decompressed once
                with open_bytes(path) as unpacked:
                    shutil.copyfileobj(unpacked, file := self.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
                file.seek(0)
            tar = self.enter_context(tarfile.TarFile(fileobj=file))
            members = (one for one in tar if one.isfile() or one.islnk() or one.issym())
            return [(one.name, partial(tar.extractfile, one)) for one in members]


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


Source = Path | Member


class Undecodable(ValueError):
    """A file is not in the encoding that it was read with."""


def content_suffix(path: Source) -> str:
    """Return a file's suffix in lower case, looking past that of its compression: ``.csv`` for ``a.CSV.gz``."""
    suffix = path.suffix.lower()
    return Path(path.name[: -len(suffix)]).suffix.lower() if suffix in COMPRESSED else suffix


def text_codec(encoding: str) -> str:
    """Return the codec that reads files saved in ``encoding``, which for UTF-8 passes over a byte-order mark."""
    try:
        name = io.TextIOWrapper(io.BytesIO(), codecs.lookup(encoding).name).encoding
    except (LookupError, TypeError):
        raise ValueError(f"encoding must be a name such as 'utf-8' or 'cp1252', got {encoding!r}") from None
    return "utf-8-sig" if name == "utf-8" else name


@contextmanager
def open_bytes(path: Source) -> Iterator[IO[bytes]]:
    """Open a file, decompressing it if its suffix says so. A failure to read or decode it names the file."""
    suffix = path.suffix.lower().replace(".tgz", ".gz")
    with naming(path), ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        saving.protect(path.archive if isinstance(path, Member) else file.fileno())
        if suffix in COMPRESSED:
            if not (start := file.read(4)):
                raise EOFError("it is empty")
            file.seek(0)
            suffix = "" if start == b"PAR1" else suffix  # to_parquet("a.parquet.gz") compresses inside the file
        if suffix == ".zip":
            if len(members := stack.enter_context(Archives()).members(path)) != 1:
                raise ValueError(f"{path} holds {len(members)} files, and one is wanted; unpack it first")
            file = stack.enter_context(members[0].open("rb"))
        elif suffix in COMPRESSED:
            unpacked = stack.enter_context(xopen(file, "rb", threads=0, format=suffix[1:]))  # type: ignore[call-overload]
            file = io.BufferedReader(_Unpacking(unpacked, file, path), 1 << 16)
        yield file


@contextmanager
def naming(path: Source) -> Iterator[None]:
    """Name a file in any failure to unpack or decode it."""
    try:
        yield
    except UnicodeError as error:
        raise Undecodable(
            f"{path} is not {getattr(error, 'encoding', 'such')} text ({getattr(error, 'reason', error)}); say how it"
            " was saved with encoding=, such as 'cp1252' (older Windows and Excel) or 'utf-16'"
        ) from error
    except Exception as error:
        if not (error.errno is None if isinstance(error, OSError) else _DAMAGE.search(str(type(error)))):
            raise
        raise ValueError(f"{path} is cut short or damaged ({error}); fetch or make it again") from error


class _Unpacking(io.RawIOBase):
    """Refuses a compressed file as soon as too much has come out of it."""

    def __init__(self, unpacked: Any, packed: IO[bytes], path: Source) -> None:
        self._unpacked, self._packed, self._path = unpacked, packed, path
        self.seek, self.tell = unpacked.seek, unpacked.tell  # type: ignore[method-assign]
        self.readable = self.seekable = lambda: True  # type: ignore[method-assign]

    def readinto(self, buffer: Any) -> int:
        size: int = self._unpacked.readinto(buffer)
        check_packing(self._path, self._packed.tell(), self.tell())
        return size


@contextmanager
def open_text(path: Source, codec: str) -> Iterator[IO[str]]:
    """Open a file as text, with every kind of line end read as a line feed."""
    with open_bytes(path) as file, io.TextIOWrapper(file, codec) as text:
        yield text


def read_pieces(path: Source, codec: str) -> Iterator[str]:
    """Yield a text file in pieces that end at line ends."""
    with open_text(path, codec) as file:
        yield from pieces_of(file, codec)


def pieces_of(file: IO[str], codec: str) -> Iterator[str]:
    """Yield an open file from its start, in pieces that end at line ends."""
    file.seek(0)
    while piece := file.read(PIECE):
        refuse_binary(piece, codec)
        yield piece + file.readline(_LONGEST_LINE)


def refuse_mixed_encodings(sources: Iterable[Source], codec: str) -> None:
    """Say so if only some files are `Undecodable`. No ``encoding=`` would do then: it would garble the others."""
    odd, n_sure = [], 0
    for source in (source for source in sources if content_suffix(source) not in _SELF_DESCRIBING):
        try:
            n_sure += not all(map(str.isascii, read_pieces(source, codec)))
        except ValueError as error:
            odd += [str(source)] * isinstance(error, Undecodable)
    if odd and n_sure:
        raise ValueError(
            f"only some of the files are not {(name := codec.removesuffix('-sig'))} text: {len(odd):,}"
            f" ({'; '.join(odd[:20])}{'; ...' * (len(odd) > 20)}). Convert those to {name}, as iconv does; reading"
            f" all in another encoding would garble the {n_sure:,} that are"
        ) from None


def refuse_binary(text: str, codec: str) -> None:
    """Refuse text full of zero bytes, which decode without error but mean UTF-16 or no text at all."""
    if "\0" in text and text.count("\0") * 10 > len(text):
        raise UnicodeDecodeError(codec.removesuffix("-sig"), b"", 0, 0, "it is full of zero bytes")
