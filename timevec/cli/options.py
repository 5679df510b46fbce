"""The options that commands share. One that is left out is None, and the library's default applies."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

Options = dict[str, dict[str, Any]]  # by the library's name for each: the arguments of ``add_argument``

FLAG: dict[str, Any] = {"action": "store_true", "default": None}
COUNT: dict[str, Any] = {"type": int, "metavar": "N"}

_SHARED: Options = {
    "start": {"metavar": "TIME", "help": "compare this time ..."},
    "end": {"metavar": "TIME", "help": "... with this one (default: each word's largest change, anywhere)"},
    "topn": {**COUNT, "help": "how many words"},
    "words": {"nargs": "+", "metavar": "WORD", "help": "only these words"},
    "min_count": {
        **COUNT,
        "help": "the uses that a period needs for a word to count in it (default: 5, but no finding is left out)",
    },
    "max_q": {"type": float, "metavar": "Q", "help": "only words with at most this q-value, such as 0.05"},
    "json": {**FLAG, "help": "print JSON"},
}


class Input(str):
    """The ``type`` of every argument that names a file, folder or glob to read. No `Output` may replace it."""


class Output(str):
    """The ``type`` of every argument that names a file to write. It is checked before the command runs."""


def add(parser: Any, options: Options) -> None:
    """Add ``options`` to a parser or to a group of its arguments."""
    for name, settings in options.items():
        parser.add_argument(spelling(name), **settings)


def add_shared(parser: ArgumentParser, *names: str) -> None:
    """Add those of the queries' common options that are named."""
    add(parser, {name: _SHARED[name] for name in names})


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Input, metavar="MODEL", help="a file made by timevec train")


def add_output(parser: ArgumentParser, what: str, required: bool = True) -> None:
    parser.add_argument("-o", "--output", type=Output, required=required, metavar="FILE", help=what)


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return those of the options ``names`` that the user set."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def spelling(name: str) -> str:
    """Return the option for the library's argument ``name``."""
    return f"--{name.replace('_', '-')}"
