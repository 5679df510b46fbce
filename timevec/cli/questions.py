"""What the commands that read a model's texts again to compare them share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import timevec as tv
from timevec.cli import options, printing, reading
from timevec.cli.commands.plot import save_figure

if TYPE_CHECKING:
    import pandas as pd

_DESIGN: options.Options = {
    "groups": {"metavar": "COLUMN", "help": "its documents with one value are one witness (default: the model's)"},
    "control": {"metavar": "COLUMN", "help": "hold the mix of this column's values still (default: the model's)"},
}


def add_options(parser: ArgumentParser) -> None:
    """Add the options for the texts and for the results."""
    options.add(parser, _DESIGN)
    reading.add_period(parser, "as for the model")
    add_results(parser)
    reading.add_corpus(parser, "the texts", required=True)


def add_results(parser: ArgumentParser) -> None:
    """Add the options that `show` reads, and ``--plot``."""
    options.add_shared(parser, "json")
    options.add_output(parser, "write the whole table to this CSV file", required=False)
    parser.add_argument("--plot", type=options.Output, metavar="FILE", help="draw it too: .png, .pdf or .svg")


def read(arguments: Namespace) -> tuple["tv.TemporalVectors", "tv.Corpus", dict[str, Any]]:
    """Return the model, its texts with the columns that the question names, and the arguments that name them."""
    from timevec.vectors.reading import rules_of

    model, chosen = tv.load(arguments.model), options.given(arguments, ["by", *_DESIGN])
    columns = {key: model.parameters.get(key) for key in _DESIGN} | chosen
    keep_columns(model, arguments, list(filter(None, columns.values())))
    # By the length of the model's periods, since their spans would leave out earlier and later texts.
    corpus = reading.corpus_of(model, arguments, arguments.period or rules_of(model).period)
    assert corpus is not None
    if arguments.period is not None:  # a saved corpus has its own
        corpus = corpus.with_period(arguments.period)
    return model, corpus, {name: column or False for name, column in chosen.items()}


def show(table: "pd.DataFrame", shown: "pd.DataFrame", plot: Callable[[], Any], arguments: Namespace) -> None:
    """Write ``table`` to the file that was asked for, or else print the part that is ``shown``; and ``plot`` it."""
    if arguments.output is not None:
        printing.write_csv(table, arguments.output)
    if arguments.output is None or arguments.json:
        (printing.print_ranking if "verdict" in shown else printing.print_table)(shown, arguments.json)
    if arguments.plot is not None:
        save_figure(plot, arguments.plot)


def keep_columns(model: "tv.TemporalVectors", arguments: Namespace, columns: list[str]) -> None:
    """Have ``--corpus`` read with these ``columns`` too."""
    remembered = model.parameters.get("reading", {}) | options.given(arguments, reading.READING)
    if (kept := reading.keeping(arguments.corpus, remembered, columns)) != remembered:
        arguments.keep = kept["keep"]
