"""The parser of the whole command line, put together from the commands."""

from argparse import ArgumentParser
from typing import Any, NoReturn

from timevec.cli.commands import COMMANDS
from timevec.cli.options import EXCLUSIVE, Options, spelling
from timevec.support.text import printable

_SHORT = {"output": ["-o"], "quiet": ["-q"]}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"timevec: error: {printable(message)} (see {self.prog} --help)\n")


def build_parser() -> ArgumentParser:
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
