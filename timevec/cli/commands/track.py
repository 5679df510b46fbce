"""Follow words along an axis of meaning, with bands."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, questions

_TRACKING: options.Options = {
    "towards": {"nargs": "+", "metavar": "WORD", "help": "the words at the upper end of the axis"},
    "away": {"nargs": "+", "metavar": "WORD", "help": "those at its lower end"},
    "between": {"nargs": "+", "metavar": "VALUE", "help": "only these values of --by; one is set against the rest"},
    "level": {"type": float, "help": "how often a band should hold the true value (default: 0.9)"},
}


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("word", nargs="+", metavar="WORD", help="each gets a line")
    parser.add_argument("--pool", metavar="NAME", help="pool the words into one line of this name")
    parser.add_argument("--by", metavar="COLUMN", help="a line for each of its values, and their gap")
    options.add(parser, _TRACKING)
    options.add_shared(parser, "min_count")
    questions.add_options(parser)


def run(arguments: Namespace) -> None:
    if not (arguments.towards or arguments.away):
        raise ValueError("give the axis, with --towards, --away or both")
    model, corpus, chosen = questions.read(arguments)
    words = arguments.word if arguments.pool is None else {arguments.pool: arguments.word}
    table = tv.track(model, corpus, words, **chosen, **options.given(arguments, [*_TRACKING, "min_count"]))
    questions.show(table, table, lambda: tv.plot.track(table), arguments)
