"""Opens users' files, compressed or not."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from timevec.readers.archives import Archives, Member, check_packing
from timevec.support import saving

Source = Path | Member

COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
PIECE = 1 << 20

_LONGEST_LINE = 1 << 23  # a longer one is cut wherever that falls
_SELF_DESCRIBING = (".xml", ".html", ".htm", ".parquet", ".arrow", ".xlsx")
_DAMAGE = re.compile("EOFError|zlib|zstd|isal|lzma|zipfile|tarfile", re.I)  # each library has an error of its own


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
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            saving.protect(path.archive if isinstance(path, Member) else file.fileno())
            if suffix in COMPRESSED:
                if not (start := file.read(4)):
                    raise EOFError("it is empty")
                file.seek(0)
                suffix = "" if start == b"PAR1" else suffix  # to_parquet("a.parquet.gz") compresses inside the file
            if suffix == ".zip":
                members = stack.enter_context(Archives(open_bytes)).members(path)
                if len(members) != 1:
                    raise ValueError(f"{path} holds {len(members)} files, and one is wanted; unpack it first")
                file = stack.enter_context(members[0].open("rb"))
            elif suffix in COMPRESSED:
                unpacked = stack.enter_context(xopen(file, "rb", threads=0, format=suffix[1:]))  # type: ignore[call-overload]
                file = io.BufferedReader(_Unpacking(unpacked, file, path), 1 << 16)
            yield file
    except UnicodeError as error:
        raise undecodable(path, error) from error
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
    """Yield an open file in pieces that end at line ends."""
    while piece := file.read(PIECE):
        refuse_binary(piece, codec)
        yield piece + file.readline(_LONGEST_LINE)


def undecodable(path: Source, error: UnicodeError) -> Undecodable:
    """Return the error for a file that is not in the encoding it was read with."""
    return Undecodable(
        f"{path} is not {getattr(error, 'encoding', 'such')} text ({getattr(error, 'reason', error)}); say how it"
        " was saved with encoding=, such as 'cp1252' (older Windows and Excel) or 'utf-16'"
    )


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
