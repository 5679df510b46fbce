"""Follow rival forms as shares of their uses, with intervals."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, queries, questions

_SHARING: options.Options = {
    "groups": {"metavar": "COLUMN", "help": "its documents with one value are one witness (default: guessed)"},
    "by": {"metavar": "COLUMN", "help": "shares for each of its values"},
    "between": {"nargs": "+", "metavar": "VALUE", "help": "only these values of --by; one is set against the rest"},
    "level": {"type": float, "help": "how often an interval should hold the true share (default: 0.9)"},
}


def add_options(parser: ArgumentParser) -> None:
    queries.add_texts(parser)
    parser.add_argument("--words", nargs="+", required=True, type=queries.query, metavar="QUERY", help=queries.HELP)
    options.add(parser, _SHARING)


def run(arguments: Namespace) -> None:
    corpus = queries.read_texts(arguments, arguments.groups, arguments.by)
    table = tv.shares(corpus, arguments.words, **options.given(arguments, _SHARING))
    questions.show(table, table, lambda: tv.plot.shares(table), arguments)
