"""List the words that changed most, changes of sense first."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options
from timevec.cli.printing import print_ranking, tell


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_shared(parser, "start", "end", "topn", "words", "min_count", "max_q", "json")
    which = parser.add_mutually_exclusive_group()
    kinds = ["sense", "name", "phrase", "burst", "style", "spelling"]
    which.add_argument("--kinds", nargs="+", choices=kinds, metavar="KIND", help=f"only these: {', '.join(kinds)}")
    which.add_argument("--least", **options.FLAG, help="list the words that are surest to have held still instead")


def run(arguments: Namespace) -> None:
    model = tv.load(arguments.model)
    chosen = options.given(arguments, ["topn", "start", "end", "words", "max_q", "kinds", "min_count"])
    if arguments.words:
        chosen.setdefault("topn", None)
    table = (model.least_changed if arguments.least else model.most_changed)(**chosen)
    if not (arguments.json or arguments.least):
        table = table.iloc[(table["kind"] != "sense").argsort(kind="stable")]
    print_ranking(table, arguments.json)
    if arguments.words and not arguments.topn and len(table) and (left_out := set(arguments.words) - set(table.index)):
        reason = "too few uses on one side of the change" + (", or too large a q-value" if arguments.max_q else "")
        tell(
            f"timevec: left out for {reason}{', or their kind' * bool(arguments.kinds)}: {', '.join(sorted(left_out))}"
        )
