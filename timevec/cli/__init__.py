"""The ``timevec`` command: a thin layer over the library."""

import io
import os
import re
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from timevec.cli.commands import changes, date, own_words, saved, senses, training
from timevec.cli.options import EXCLUSIVE, Command, Options, spelling
from timevec.cli.outputs import check_outputs
from timevec.cli.printing import tell

COMMANDS = {
    name.replace("_", "-"): command
    for module in (training, changes, own_words, senses, date, saved)
    for name, command in vars(module).items()
    if isinstance(command, Command)
}
_SHORT = {"output": ["-o"], "quiet": ["-q"]}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as shells report these two signals


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. Any failure that the user can mend is one line on stderr."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        check_outputs(arguments)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _complain("warning", message, arguments)
            arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's own last flush fails too
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        tell("timevec: interrupted")
        return _INTERRUPTED
    except OSError as error:
        _complain("error", f"{error.filename}: {error.strerror}" if error.filename else error, arguments)
        return 1
    except (ValueError, KeyError, MemoryError, ImportError, ArithmeticError, RuntimeError) as error:
        _complain("error", error, arguments)
        return 1
    return 0


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"timevec: error: {message} (see {self.prog} --help)")
        self.exit(2)


def _parser() -> ArgumentParser:
    """Return the parser. The ``run`` of the arguments that it gives is the chosen command's action."""
    parser = _Parser(
        prog="timevec",
        description="Find which words changed meaning in dated texts, when, into what, and how sure that is.",
        epilog="Start with: timevec train texts.csv --period 10 -o my.model",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (run, options) in COMMANDS.items():
        purpose = run.__doc__ or ""
        command = commands.add_parser(name, help=purpose[:1].lower() + purpose[1:-1], description=purpose)
        command.set_defaults(run=run)
        _add(command, options)
    return parser


def _add(parser: ArgumentParser, options: Options) -> None:
    groups: dict[str | None, Any] = {None: parser}
    for name, settings in options.items():
        if (heading := (own := dict(settings)).pop("group", None)) not in groups:
            is_exclusive = heading == EXCLUSIVE["group"]
            groups[heading] = (
                parser.add_mutually_exclusive_group() if is_exclusive else parser.add_argument_group(heading)
            )
        if name.isupper():
            groups[heading].add_argument(name.lower(), **{"metavar": name} | own)
        else:
            groups[heading].add_argument(*_SHORT.get(name, ()), spelling(name), **own)


def _complain(kind: str, message: object, arguments: Namespace) -> None:
    """Print a message of the library on one line, with its keyword arguments spelt as this command's options."""
    line = " ".join(str(message).split())
    for name in vars(arguments):
        option, start = spelling(name), r"(?<![^ (])"
        line = re.sub(rf"{start}{name}=\[('[^']*')]", rf"{option} \1", line)
        line = re.sub(rf"{start}{name}=(?!True)(?=[\w'\"(\[])", f"{option} ", line)
        # Without "=", only a name with an underscore or at the head of a rule is surely not an ordinary word.
        bare = rf"{start}{name}(?=[ ,;)]|$)" if "_" in name else rf"^{name}(?= must )"
        line = re.sub(rf"{start}{name}=(True)?|{bare}", option, line)
    tell(f"timevec: {kind}: {line}")
