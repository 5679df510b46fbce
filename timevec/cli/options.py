"""How a command states its options, and those that commands share. One left out is None: the library's default."""

import re
from argparse import Namespace
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Options = dict[str, dict[str, Any]]
"""The arguments of ``add_argument``, and any ``group``, by the library's name for each. Capitals make it positional."""

FLAG: dict[str, Any] = {"action": "store_true", "default": None}
COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
EXCLUSIVE = {"group": "only one of these"}


class Input(str):
    """The ``type`` of every argument that names a file, folder or glob to read. No `Output` may replace it."""


class Output(str):
    """The ``type`` of every argument that names a file to write. It is checked before the command runs."""


class Command(NamedTuple):
    """A function whose name and docstring are those of the command, and its options."""

    run: Callable[[Namespace], None]
    options: Options


def _query(text: str) -> list[str]:
    """Return the members of a query as it was typed. A comma within a number parts nothing."""
    return [member.strip() for member in re.split(r"(?<!\d),|,(?!\d)", text) if member.strip()] or [text]


QUERY = {"type": _query, "help": 'a word, a "phrase" or a "pattern*"; join several as one,two to count them as one'}
_SHARED: Options = {
    "MODEL": {"type": Input, "help": "a file made by timevec train"},
    "WORD": {},
    "QUERY": QUERY,
    "start": {"metavar": "TIME", "help": "compare this time ..."},
    "end": {"metavar": "TIME", "help": "... with this one (default: each word's largest change, anywhere)"},
    "topn": {**COUNT, "help": "how many words"},
    "words": {"nargs": "+", "metavar": "WORD", "help": "only these words"},
    "min_count": {**COUNT, "help": "the uses that a word needs in a period (default: 5, but no finding is left out)"},
    "max_q": {"type": float, "metavar": "Q", "help": "only words with at most this q-value, such as 0.05"},
    "workers": {**COUNT, "help": "threads (default: one for each core)"},
    "json": {**FLAG, "help": "print JSON"},
    "plot": {"type": Output, "metavar": "FILE", "help": "draw it too: .png, .pdf or .svg"},
}


def command(*parts: str | Options) -> Callable[[Callable[[Namespace], None]], Command]:
    """Make a function a command. Each of the ``parts`` is some options, or the name of a shared one."""
    tables = [{part: _SHARED[part]} if isinstance(part, str) else part for part in parts]
    return lambda run: Command(run, {name: settings for table in tables for name, settings in table.items()})


def output(what: str, required: bool = True) -> Options:
    """Return the option ``-o``."""
    return {"output": {"type": Output, "required": required, "metavar": "FILE", "help": what}}


def grouped(heading: str, options: Options) -> Options:
    """Return ``options``, to be listed under a heading of their own."""
    return {name: settings | {"group": heading} for name, settings in options.items()}


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return those of the options ``names`` that the user set."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def spelling(name: str) -> str:
    """Return the option for the library's argument ``name``."""
    return f"--{name.replace('_', '-')}"
