"""Refusing, before any work is done, an output that cannot be written or that would replace an input."""

import sys
import unicodedata
from argparse import Namespace
from itertools import combinations
from pathlib import Path

from timevec.cli.options import Input, Output
from timevec.cli.reading import is_saved
from timevec.support import saving

_RESULTS = (".csv", ".html", ".pdf", ".png", ".svg")


def check_outputs(arguments: Namespace) -> None:
    """Check each `Output` among the ``arguments`` against each `Input` and each other `Output`."""
    values = [item for value in vars(arguments).values() for item in (value if isinstance(value, list) else [value])]
    names = [value for value in values if isinstance(value, Output)]
    for name in names:
        saving.check_writable(name)
    outputs = list(map(Path, names))
    for first, second in combinations(outputs, 2):
        if _are_one_output(first, second):
            raise ValueError(f"{first} and {second} are one file; give each output a name of its own")
    for output in filter(Path.exists, outputs):
        # A result may be made again beside the texts. If it does get read as a text, saving refuses it.
        is_result = is_saved([str(output)]) if "input" in arguments else output.suffix.lower() in _RESULTS
        for source in (Path(value).expanduser() for value in values if isinstance(value, Input)):
            if not (is_result and source.is_dir()) and (replaced := _name_within(source, output)):
                raise ValueError(f"{output} would replace {replaced}, which is part of the input; use another name")


def _are_one_output(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    first, second = first.resolve(), second.resolve()
    names = {first.name, second.name}
    if sys.platform in ("darwin", "win32"):
        names = {unicodedata.normalize("NFC", name).casefold() for name in names}
    return len(names) == 1 and first.parent.samefile(second.parent)


def _name_within(source: Path, file: Path) -> Path | None:
    """Return the name that ``file`` has among those that a path, a glob or a folder stands for, if any."""
    from timevec.readers.listing import find_files

    try:
        found = find_files(source)
    except FileNotFoundError:  # which the command will report in its own words
        return None
    return next((other for other in found if other.exists() and other.samefile(file)), None)
