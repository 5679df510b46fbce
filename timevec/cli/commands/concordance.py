"""Write every use of a word or a phrase, with its context and its source, as CSV."""

from argparse import ArgumentParser, Namespace

from timevec.cli import options, printing, queries, reading

_CHOOSING: options.Options = {
    "start": {"metavar": "TIME", "help": "only the uses from this time on"},
    "end": {"metavar": "TIME", "help": "only those up to this time, which is included"},
    "sample": {**options.COUNT, "help": "only this many, drawn at random"},
    "seed": {**options.COUNT, "help": "which sample to draw (default: 1)"},
    "window": {**options.COUNT, "help": "words of the sentence on each side, at most (default: 40)"},
}


def add_options(parser: ArgumentParser) -> None:
    reading.add_input(parser)
    parser.add_argument("word", type=queries.query, metavar="QUERY", help=queries.HELP)
    reading.add_period(parser)
    options.add(parser, _CHOOSING)
    options.add_output(parser, "a CSV file (default: standard output)", required=False)


def run(arguments: Namespace) -> None:
    table = queries.read_texts(arguments).concordance(arguments.word, **options.given(arguments, _CHOOSING))
    printing.write_csv(table, arguments.output)
