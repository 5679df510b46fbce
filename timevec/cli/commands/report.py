"""Write a web page on the findings."""

from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, questions, reading
from timevec.cli.printing import tell


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_output(parser, "the HTML file")
    options.add_shared(parser, "topn", "words", "min_count")
    parser.add_argument("--title", help="the page's heading")
    parser.add_argument("--cite", nargs="*", metavar="COLUMN", help="the columns, or id, that name a sentence's source")
    reading.add_corpus(parser, "the texts, for senses and example sentences")


def run(arguments: Namespace) -> None:
    model = tv.load(arguments.model)
    chosen = options.given(arguments, ["topn", "words", "title", "min_count", "cite"])
    if arguments.corpus:
        questions.keep_columns(model, arguments, arguments.cite or [])
    tv.report(model, arguments.output, reading.corpus_of(model, arguments), **chosen)
    tell(f"Saved {arguments.output}")
