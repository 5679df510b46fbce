"""Find what took a word's place at another time."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options
from timevec.cli.printing import print_table, print_text


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("word", metavar="WORD")
    parser.add_argument("source", metavar="SOURCE", help="the word's time")
    parser.add_argument("target", metavar="TARGET", help="the time of the answers")
    options.add_shared(parser, "topn", "min_count", "json")


def run(arguments: Namespace) -> None:
    from timevec.views import stillness

    model, chosen = (
        tv.load(arguments.model),
        options.given(arguments, ["word", "source", "target", "topn", "min_count"]),
    )
    with stillness.said_in_the_view():
        table = model.temporal_analogy(**chosen)
    still = table.attrs["held_still"]
    print_table(table.assign(held_still=table.index.map(still)) if arguments.json else table, arguments.json)
    for word in () if arguments.json else still:
        print_text(stillness.sentence(model, word))
