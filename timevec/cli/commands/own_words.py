"""The commands that put a question of one's own to some texts, with a model of them or without."""

from argparse import Namespace
from typing import Any

import timevec as tv
from timevec.cli import reading
from timevec.cli.options import COUNT, QUERY, Options, command, given, output
from timevec.cli.printing import show, tell, write_csv
from timevec.support import checks

_TABLE = output("write the whole table to this CSV file", required=False)
_BETWEEN = {"nargs": "+", "metavar": "VALUE", "help": "only these values of --by; one is set against the rest"}
_SHOWN = 20
_ASKING: Options = {
    "groups": {"metavar": "COLUMN", "help": "its documents with one value are one witness (default: the model's)"},
    "control": {"metavar": "COLUMN", "help": "hold the mix of this column's values still (default: the model's)"},
    **reading.period("as for the model"),
    **_TABLE,
    **reading.corpus("the texts", required=True),
}
_SPAN: Options = {
    "start": {"metavar": "TIME", "help": "read only the periods from this one on"},
    "end": {"metavar": "TIME", "help": "only those up to this one, which is included"},
}
_COMPARING: Options = {
    "by": {"metavar": "COLUMN", "help": "compare the values of this column, within each period"},
    "between": {**_BETWEEN, "help": f"two spans such as 1990-2000 2002-01..2012-06; or {_BETWEEN['help']}"},
    "at": {"metavar": "TIME", "help": "compare the texts before this time with those from then on"},
    "min_count": {**COUNT, "help": "the uses that a word needs on each side (default: 10)"},
}
_TRACKING: Options = {
    "WORD": {"nargs": "+", "help": "each gets a line"},
    "pool": {"metavar": "NAME", "help": "pool the words into one line of this name"},
    "towards": {"nargs": "+", "metavar": "WORD", "help": "the words at the upper end of the axis"},
    "away": {"nargs": "+", "metavar": "WORD", "help": "those at its lower end"},
    "by": {"metavar": "COLUMN", "help": "a line for each of its values, and their gap"},
    "between": _BETWEEN,
    "level": {"type": float, "help": "how often a band should hold the true value (default: 0.9)"},
}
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
    "between": _BETWEEN,
    "level": {"type": float, "help": "how often an interval should hold the true share (default: 0.9)"},
}
_CHOOSING: Options = {
    "start": {"metavar": "TIME", "help": "only the uses from this time on"},
    "end": {"metavar": "TIME", "help": "only those up to this time, which is included"},
    "sample": {**COUNT, "help": "only this many, drawn at random"},
    "seed": {**COUNT, "help": "which sample to draw (default: 1)"},
    "window": {**COUNT, "help": "words of the sentence on each side, at most (default: 40)"},
}


@command("MODEL", {"QUERY": QUERY | {"nargs": "+"}}, _SPAN, "json", "plot", _ASKING)
def examine(arguments: Namespace) -> None:
    """Test words of your own choosing for a change, corrected over those alone."""
    model, corpus, chosen = _read(arguments, *_SPAN)
    table = tv.examine(model, corpus, arguments.query, **chosen)
    show(table, table, lambda: tv.plot.examine(table), arguments)


@command("MODEL", _COMPARING, "workers", "topn", "words", "max_q", "json", "plot", _ASKING)
def compare(arguments: Namespace) -> None:
    """List the words that two groups, or two times, use differently."""
    if (arguments.by is None and arguments.between is None) == (arguments.at is None):
        raise ValueError("say what to compare: either --by a column, --at a date, or --between two spans of time")
    topn = None if arguments.topn is None else checks.whole_number("topn", arguments.topn, 1)
    max_q = None if arguments.max_q is None else checks.number("max_q", arguments.max_q, 0, 1)
    model, corpus, chosen = _read(arguments, "between", "at", "workers", "min_count")
    words = [model.words[row] for row in model.rows(arguments.words or [])]
    if arguments.between and arguments.by is None:
        chosen["between"] = [reading.span(text) or text for text in arguments.between]
    table = tv.compare(model, corpus, **chosen)
    tell(f"{(table['q_value'] <= model.fdr).sum():,} of {len(table):,} words differ, at q <= {model.fdr:g}")
    if left_out := [word for word in words if word not in table.index]:
        tell(f"timevec: left out for too few uses on one side: {', '.join(left_out)}")
    table = table[table.index.isin(words)] if words else table
    table = (table if max_q is None else table[table["q_value"] <= max_q])[:topn]
    shown = table if topn or words else table[:_SHOWN]
    show(table, shown, lambda: tv.plot.compare(shown, min(max(len(shown), 1), 100)), arguments)


@command("MODEL", _TRACKING, "min_count", "json", "plot", _ASKING)
def track(arguments: Namespace) -> None:
    """Follow words along an axis of meaning, with bands."""
    if not (arguments.towards or arguments.away):
        raise ValueError("give the axis, with --towards, --away or both")
    model, corpus, chosen = _read(arguments, "towards", "away", "between", "level", "min_count")
    table = tv.track(model, corpus, {arguments.pool: arguments.word} if arguments.pool else arguments.word, **chosen)
    show(table, table, lambda: tv.plot.track(table), arguments)


def _read(arguments: Namespace, *names: str) -> tuple["tv.TemporalVectors", "tv.Corpus", dict[str, Any]]:
    """Return the model, its texts, and the arguments for the library: the ``names``, and those that name columns."""
    from timevec.vectors.dating import rules_of

    model, chosen = tv.load(arguments.model), given(arguments, ["by", "groups", "control"])
    columns = {name: model.parameters.get(name) for name in ("groups", "control")} | chosen
    # By the length of the model's periods, since their spans would leave out earlier and later texts.
    corpus = reading.corpus_of(model, arguments, columns.values(), rules_of(model).period)
    return model, corpus, {name: column or False for name, column in chosen.items()} | given(arguments, names)


@command(reading.texts(), "QUERY", _COUNTING, "json", _TABLE, "plot")
def collocates(arguments: Namespace) -> None:
    """List the words that stand near a word in each period, with counts and logDice."""
    topn = checks.whole_number("topn", arguments.topn, 1)
    table = tv.collocates(_texts(arguments), arguments.query, **given(arguments, _COUNTING.keys() - {"topn"}))
    show(table, table.groupby("period").head(topn), lambda: tv.plot.collocates(table), arguments)


@command(reading.texts(), _SHARING, "json", _TABLE, "plot")
def shares(arguments: Namespace) -> None:
    """Follow rival forms as shares of their uses, with intervals."""
    table = tv.shares(_texts(arguments), arguments.words, **given(arguments, _SHARING.keys() - {"words"}))
    show(table, table, lambda: tv.plot.shares(table), arguments)


@command(reading.texts(), "QUERY", _CHOOSING, output("a CSV file (default: standard output)", required=False))
def concordance(arguments: Namespace) -> None:
    """Write every use of a word or a phrase, with its context and its source, as CSV."""
    write_csv(_texts(arguments).concordance(arguments.query, **given(arguments, _CHOOSING)), arguments.output)


def _texts(arguments: Namespace) -> "tv.Corpus":
    chosen, columns = given(arguments, [*reading.READING, "period"]), given(arguments, ["groups", "by"]).values()
    return reading.read_corpus(arguments.input, chosen, {}, columns)
