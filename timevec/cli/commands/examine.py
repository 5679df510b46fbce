"""Test words of your own choosing for a change, corrected over those alone."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, queries, questions

_SPAN: options.Options = {
    "start": {"metavar": "TIME", "help": "read only the periods from this one on"},
    "end": {"metavar": "TIME", "help": "only those up to this one, which is included"},
}


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("query", nargs="+", type=queries.query, metavar="QUERY", help=queries.HELP)
    options.add(parser, _SPAN)
    parser.set_defaults(by=None)
    questions.add_options(parser)


def run(arguments: Namespace) -> None:
    model, corpus, chosen = questions.read(arguments)
    table = tv.examine(model, corpus, arguments.query, **chosen, **options.given(arguments, _SPAN))
    questions.show(table, table, lambda: tv.plot.examine(table), arguments)
