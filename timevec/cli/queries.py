"""What the commands that take a person's own words share: how a query is typed, and texts read without a model."""

import re
from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, questions, reading

HELP = 'a word, a "phrase" or a "pattern*"; join several as one,two to count them as one word'


def query(text: str) -> list[str]:
    """Return the members of a query as it was typed. A comma within a number parts nothing."""
    return [member.strip() for member in re.split(r"(?<!\d),|,(?!\d)", text) if member.strip()] or [text]


def add_texts(parser: ArgumentParser) -> None:
    """Add INPUT and the options for reading it and for the results."""
    reading.add_input(parser)
    reading.add_period(parser)
    questions.add_results(parser)


def read_texts(arguments: Namespace, *columns: str | None) -> "tv.Corpus":
    """Read INPUT, keeping those of the ``columns`` that are given."""
    chosen = options.given(arguments, [*reading.READING, "period"])
    return reading.read_corpus(
        arguments.input, reading.keeping(arguments.input, chosen, list(filter(None, columns))), {}
    )
