"""List the words that two groups, or two times, use differently."""

import re
from argparse import ArgumentParser, Namespace

import timevec as tv
from timevec.cli import options, questions
from timevec.cli.commands.plot import save_figure
from timevec.cli.printing import print_ranking, tell, write_csv

_COMPARING: options.Options = {
    "at": {"metavar": "TIME", "help": "compare the texts before this time with those from then on"},
    "workers": {**options.COUNT, "help": "threads (default: one for each core)"},
    "min_count": {**options.COUNT, "help": "the uses that a word needs on each side (default: 10)"},
}
_SPAN = re.compile(r"(.+)\.\.(.+)|(\d{3,4})-(\d{3,4})")
_SHOWN = 20


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--by", metavar="COLUMN", help="compare the values of this column, within each period")
    parser.add_argument(
        "--between",
        nargs="+",
        metavar="SIDE",
        help="two spans such as 1990-2000 2002-01..2012-06; or the values of --by to compare, or one against the rest",
    )
    options.add(parser, _COMPARING)
    options.add_shared(parser, "topn", "words", "max_q")
    questions.add_options(parser)


def run(arguments: Namespace) -> None:
    from timevec.support import checks

    if (arguments.by is None and arguments.between is None) == (arguments.at is None):
        raise ValueError("say what to compare: either --by a column, --at a date, or --between two spans of time")
    topn = None if arguments.topn is None else checks.whole_number("topn", arguments.topn, 1)
    max_q = None if arguments.max_q is None else checks.number("max_q", arguments.max_q, 0, 1)
    model, corpus, chosen = questions.read(arguments)
    words = [model.words[row] for row in model.rows(arguments.words or [])]
    between = arguments.between
    if between is not None and arguments.by is None:
        spans = zip(between, map(_SPAN.fullmatch, between), strict=True)
        between = [(span[1] or span[3], span[2] or span[4]) if span else text for text, span in spans]
    table = tv.compare(model, corpus, between=between, **chosen, **options.given(arguments, _COMPARING))
    tell(f"{(table['q_value'] <= model.fdr).sum():,} of {len(table):,} words differ, at q <= {model.fdr:g}")
    if left_out := [word for word in words if word not in table.index]:
        tell(f"timevec: left out for too few uses on one side: {', '.join(left_out)}")
    table = table[table.index.isin(words)] if words else table
    table = (table if max_q is None else table[table["q_value"] <= max_q])[:topn]
    shown = table if topn or words else table[:_SHOWN]
    if arguments.output is not None:
        write_csv(table, arguments.output)
    if arguments.output is None or arguments.json:
        print_ranking(shown, arguments.json)
    if arguments.plot is not None:
        save_figure(lambda: tv.plot.compare(shown, min(max(len(shown), 1), 100)), arguments.plot)
