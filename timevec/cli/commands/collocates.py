"""List the words that stand near a word in each period, with counts and logDice."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, queries, questions
from timevec.support import checks

_COUNTING: options.Options = {
    "window": {**options.COUNT, "help": "words on each side (default: 5)"},
    "side": {"choices": ["left", "right"], "help": "only the words before it, or only those after it"},
    "min_count": {**options.COUNT, "help": "list a collocate where it is counted this often (default: 1)"},
}


def add_options(parser: ArgumentParser) -> None:
    queries.add_texts(parser)
    parser.add_argument("query", type=queries.query, metavar="QUERY", help=queries.HELP)
    options.add(parser, _COUNTING)
    parser.add_argument("--topn", **options.COUNT, default=10, help="how many to print for each period (default: 10)")


def run(arguments: Namespace) -> None:
    topn = checks.whole_number("topn", arguments.topn, 1)
    table = tv.collocates(queries.read_texts(arguments), arguments.query, **options.given(arguments, _COUNTING))
    questions.show(table, table.groupby("period").head(topn), lambda: tv.plot.collocates(table), arguments)
