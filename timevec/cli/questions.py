"""What the commands that read a model's texts again to compare them share."""

from argparse import ArgumentParser, Namespace
from typing import Any

import timevec as tv
from timevec.cli import options, reading

_DESIGN: options.Options = {
    "groups": {"metavar": "COLUMN", "help": "its documents with one value are one witness (default: the model's)"},
    "control": {"metavar": "COLUMN", "help": "hold the mix of this column's values still (default: the model's)"},
}


def add_options(parser: ArgumentParser) -> None:
    """Add the options for the texts and for the results."""
    options.add(parser, _DESIGN)
    reading.add_period(parser, "as for the model")
    options.add_shared(parser, "json")
    options.add_output(parser, "write the whole table to this CSV file", required=False)
    parser.add_argument("--plot", type=options.Output, metavar="FILE", help="draw it too: .png, .pdf or .svg")
    reading.add_corpus(parser, "the texts", required=True)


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


def keep_columns(model: "tv.TemporalVectors", arguments: Namespace, columns: list[str]) -> None:
    """Have ``--corpus`` read with these ``columns`` too."""
    remembered = model.parameters.get("reading", {}) | options.given(arguments, reading.READING)
    if (kept := reading.keeping(arguments.corpus, remembered, columns)) != remembered:
        arguments.keep = kept["keep"]
