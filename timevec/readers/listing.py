"""Finds the files that the user means: in folders, in archives, and by globs."""

import fnmatch
import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from timevec.readers.documents import Skipped
from timevec.readers.files import Archives, Member, Source, content_suffix, is_archive, is_hidden
from timevec.readers.formats.choosing import NOT_READ

NOT_TEXT = "files that are not plain text"

_ABOUT_THE_FOLDER = re.compile(r"(read[-_ ]?me|licen[cs]e|copying|changelog|citation)(\.\w+)?", re.I)
# What Spark, Hive, Dask and Hugging Face leave beside the data that they write.
_BOOKKEEPING = re.compile(
    r"(?:^|/)_(?:SUCCESS|(?:common_)?metadata|(?:started|committed)_\w+|temporary|delta_log)(?:/|$)"
    r"|(?:^|/)(?:dataset_(?:infos?|dict)\.json|cache-[\da-f]{16}.*\.arrow)$"
)


def find_files(source: Any) -> list[Path]:
    """Return the files, in order of name, that a path, a glob, a folder or a list of those stands for."""
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, Iterable) or isinstance(source, bytes):
            raise TypeError(f"expected a path, a glob or a list of paths, got {source!r:.80}")
        found = {path.resolve(): path for item in source for path in find_files(item)}
        if not found:
            raise ValueError("the list of files is empty")
        return sorted(found.values())
    path = Path(source).expanduser()
    if path.is_file():
        return [path]
    matches = map(Path, glob.iglob(str(path), recursive=True))  # noqa: PTH207
    shown = (file for file in matches if file.is_file() and not any(map(is_hidden, {*file.parts} - {*path.parts})))
    files = list(_walk(path, set())) if path.is_dir() else sorted(shown)
    if not files:
        raise FileNotFoundError(f"there is no file {'in' if path.is_dir() else 'that matches'} {source}")
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Yield the files in and below ``folder`` that are not hidden, in order of name. Links are followed, once."""
    if (real := folder.resolve()) not in visited:
        visited.add(real)
        for entry in sorted((one for one in os.scandir(folder) if not is_hidden(one.name)), key=lambda one: one.name):
            if entry.is_dir():
                yield from _walk(folder / entry.name, visited)
            elif entry.is_file() or entry.is_symlink():
                yield folder / entry.name


def list_folder(root: Path, files: str | None, skipped: Skipped) -> dict[str, Source]:
    """Return the files to read in a folder or an archive, by their paths from it. Archives inside it are looked into.

    With the glob ``files``, the user has chosen, so none is passed over for its name.
    """
    if files is not None and (not isinstance(files, str) or not files):
        raise ValueError(f"files must be a glob such as '*.txt', got {files!r}")
    archives, found, depth = Archives(), {}, len(root.parts)
    steps = [] if files is None else ["**", *Path(files).parts]
    for path in _walk(root, set()) if root.is_dir() else [root]:
        name = "/".join(path.parts[depth:])
        inside: dict[str, Source] = {name or path.name: path}
        if is_packed := is_archive(name or path.name):
            inside = {f"{name}/{member.inner}".lstrip("/"): member for member in archives.members(path)}
            only = next(iter(inside.values())) if name and len(inside) == 1 else None
            if isinstance(only, Member) and not re.search(r"\d{4}", only.inner.replace(path.name.split(".")[0], "")):
                inside = {name: only}  # a zip of one file is that file, compressed
        is_chosen = is_packed and name and _matches(name.split("/"), steps)  # as a whole
        for inner, source in inside.items():
            if is_chosen or (_matches(inner.split("/"), steps) if steps else _is_wanted(inner, source, skipped)):
                found[inner] = source
    return found


def table_files(source: Any, skipped: Skipped) -> list[Source]:
    """Return the files of a table that is a path, a glob, a folder, an archive, or a list of those."""
    if isinstance(source, Member):
        return [source]
    paths = find_files(source)
    named = {Path(item).expanduser() for item in (source if isinstance(source, list | tuple) else [source])}
    archives, found = Archives(), []
    for path in paths:
        inside: Sequence[Source] = archives.members(path) if is_archive(path.name) else [path]
        is_chosen = len(inside) == 1 and path in named
        found += [file for file in inside if is_chosen or _is_wanted("/".join(file.parts), file, skipped)]
    return found


def _is_wanted(name: str, source: Source, skipped: Skipped) -> bool:
    is_state = name.endswith("state.json") and Path(str(source)).with_name("dataset_info.json").exists()
    if is_state or (("_" in name or "cache-" in name) and _BOOKKEEPING.search(name)):
        return False
    if _ABOUT_THE_FOLDER.fullmatch(source.name):
        skipped["README and licence files"] += 1
    elif (kind := NOT_READ.get(content_suffix(source))) and not re.match(r"tweet.*\.js\b", source.name):
        skipped.add(NOT_TEXT, (f"{name}, {kind}",))
    else:
        return True
    return False


def _matches(parts: Sequence[str], steps: Sequence[str]) -> bool:
    """Tell whether a path fits a glob, in which ``**`` is any number of folders."""
    if not steps or not parts:
        return not parts and all(step == "**" for step in steps)
    if steps[0] == "**":
        return _matches(parts, steps[1:]) or _matches(parts[1:], steps)
    return fnmatch.fnmatch(parts[0], steps[0]) and _matches(parts[1:], steps[1:])
