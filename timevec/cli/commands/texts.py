"""The commands that look for a person's own words in texts, and need no model."""

import re
from argparse import Namespace

import timevec as tv
from timevec.cli import reading
from timevec.cli.options import COUNT, Options, command, given, output
from timevec.cli.printing import show, write_csv


def _query(text: str) -> list[str]:
    """Return the members of a query as it was typed. A comma within a number parts nothing."""
    return [member.strip() for member in re.split(r"(?<!\d),|,(?!\d)", text) if member.strip()] or [text]


QUERY = {"type": _query, "help": 'a word, a "phrase" or a "pattern*"; join several as one,two to count them as one'}
TABLE = output("write the whole table to this CSV file", required=False)
BETWEEN = {"nargs": "+", "metavar": "VALUE", "help": "only these values of --by; one is set against the rest"}

_COUNTING: Options = {
    "window": {**COUNT, "help": "words on each side (default: 5)"},
    "side": {"choices": ["left", "right"], "help": "only the words before it, or only those after it"},
    "min_count": {**COUNT, "help": "list a collocate where it is counted this often (default: 1)"},
    "topn": {**COUNT, "default": 10, "help": "how many to print for each period (default: 10)"},
}
_SHARING: Options = {
    "words": {**QUERY, "nargs": "+", "required": True, "metavar": "QUERY"},
    "groups": {"metavar": "COLUMN", "help": "its documents with one value are one witness (default: guessed)"},
    "by": {"metavar": "COLUMN", "help": "shares for each of its values"},
    "between": BETWEEN,
    "level": {"type": float, "help": "how often an interval should hold the true share (default: 0.9)"},
}
_CHOOSING: Options = {
    "start": {"metavar": "TIME", "help": "only the uses from this time on"},
    "end": {"metavar": "TIME", "help": "only those up to this time, which is included"},
    "sample": {**COUNT, "help": "only this many, drawn at random"},
    "seed": {**COUNT, "help": "which sample to draw (default: 1)"},
    "window": {**COUNT, "help": "words of the sentence on each side, at most (default: 40)"},
}


@command(reading.texts(), {"QUERY": QUERY}, _COUNTING, "json", TABLE, "plot")
def collocates(arguments: Namespace) -> None:
    """List the words that stand near a word in each period, with counts and logDice."""
    from timevec.support import checks

    topn = checks.whole_number("topn", arguments.topn, 1)
    table = tv.collocates(_read(arguments), arguments.query, **given(arguments, _COUNTING.keys() - {"topn"}))
    show(table, table.groupby("period").head(topn), lambda: tv.plot.collocates(table), arguments)


@command(reading.texts(), _SHARING, "json", TABLE, "plot")
def shares(arguments: Namespace) -> None:
    """Follow rival forms as shares of their uses, with intervals."""
    table = tv.shares(_read(arguments), arguments.words, **given(arguments, _SHARING.keys() - {"words"}))
    show(table, table, lambda: tv.plot.shares(table), arguments)


@command(reading.texts(), {"QUERY": QUERY}, _CHOOSING, output("a CSV file (default: standard output)", required=False))
def concordance(arguments: Namespace) -> None:
    """Write every use of a word or a phrase, with its context and its source, as CSV."""
    write_csv(_read(arguments).concordance(arguments.query, **given(arguments, _CHOOSING)), arguments.output)


def _read(arguments: Namespace) -> "tv.Corpus":
    chosen, columns = given(arguments, [*reading.READING, "period"]), given(arguments, ["groups", "by"]).values()
    return reading.read_corpus(arguments.input, chosen, {}, columns)
