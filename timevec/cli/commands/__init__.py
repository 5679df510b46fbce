"""The commands. ``--help`` imports them all, so they reach the library through ``tv``, or import it in a function."""

from timevec.cli.commands import changes, date, figures, questions, rescore, saved, senses, texts, train, update
from timevec.cli.options import Command

COMMANDS = {
    name.replace("_", "-"): command
    for module in (train, update, changes, figures, questions, texts, senses, rescore, date, saved)
    for name, command in vars(module).items()
    if isinstance(command, Command)
}
