"""The commands and their options. An option that is left out is None, and the library's default applies."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any, NoReturn

PLOTS = ("similarity", "self-similarity", "frequency", "path", "heatmap", "timeline")

_FLAG: dict[str, Any] = {"action": "store_true", "default": None}
_COUNT: dict[str, Any] = {"type": int, "metavar": "N"}


def _period(text: str) -> int | str | list[tuple[str, str]]:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if text in ("year", "quarter", "month", "week", "day"):
        return text
    spans = [re.fullmatch(r"(.+)\.\.(.+)|(\d{3,4})-(\d{3,4})", span.strip()) for span in text.split(",")]
    if not all(spans):
        raise ArgumentTypeError(
            f"must be a number of years, quarter, month, week, day, or spans such as 1956-1972,1988-2004, got {text!r}"
        )
    return [(span[1] or span[3], span[2] or span[4]) for span in spans if span]


def _number_or_name(text: str) -> float | str:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        return text


READING: dict[str, dict[str, Any]] = {
    "text": {"metavar": "COLUMN", "help": "a table's column of texts (default: the one named like 'text')"},
    "time": {
        "metavar": "COLUMN",
        "help": "its column of years or dates (default: the one named like 'year' or 'date')",
    },
    "id": {"metavar": "COLUMN", "help": "its column of document names, shown beside example sentences"},
    "count": {"metavar": "COLUMN", "help": "its column of how many times each text was used"},
    "time_format": {"metavar": "FORMAT", "help": "how dates are written, such as %%d/%%m/%%Y, or unix"},
    "encoding": {"help": "the files' encoding (default: utf-8)"},
    "files": {"metavar": "GLOB", "help": "read only these files of a folder, such as 'USA_*.txt'"},
    "pattern": {"metavar": "REGEX", "help": "where the date is in each file's path, such as '_(\\d{4})_'"},
    "skip_undated": {**_FLAG, "help": "leave out texts with no date, which are otherwise an error"},
    "sentence_per_line": {**_FLAG, "help": "take each line as one sentence"},
    "phrases": {"nargs": "+", "metavar": "PHRASE", "help": "runs of words to join into one, such as 'soviet union'"},
    "ngrams": {**_FLAG, "help": "the files hold n-grams, such as those of Google Books"},
    "per_period": {**_COUNT, "help": "draw this many n-grams from each period (default: all)"},
    "years": {"type": int, "nargs": 2, "metavar": ("FIRST", "LAST"), "help": "read only the n-grams of these years"},
    "work_folder": {"metavar": "FOLDER", "help": "where a scan of n-grams keeps finished shards, to resume from"},
}

TRAINING: dict[str, dict[str, Any]] = {
    "solver": {"choices": ["fused", "online"], "help": "fused (the default), or the thesis's online algorithm"},
    "penalty": {"type": _number_or_name, "help": "lambda, which holds words still: auto or a number"},
    "smoothing": {"type": _number_or_name, "help": "full, or the width of a triangle in periods"},
    "base": {"choices": ["all", "first"], "help": "the periods that the starting vectors are trained on"},
    "vector_size": {**_COUNT, "help": "dimensions of a vector"},
    "window": {**_COUNT, "help": "words of context on each side"},
    "negative": {**_COUNT, "help": "noise words for each example"},
    "sample": {"type": float, "metavar": "SHARE", "help": "the frequency above which words are thinned out"},
    "epochs": {**_COUNT, "help": "passes over the text"},
    "min_count": {**_COUNT, "help": "the uses that a word needs in the whole corpus"},
    "min_period_count": {**_COUNT, "help": "the uses that it needs in some one period"},
    "max_final_vocab": {**_COUNT, "help": "keep only this many of the most frequent words"},
    "workers": {**_COUNT, "help": "threads (default: one for each core)"},
    "seed": {**_COUNT, "help": "for the random numbers"},
    "checkpoint": {"metavar": "FOLDER", "help": "save training's state here; the same command resumes after a kill"},
}

_SHARED: dict[str, dict[str, Any]] = {
    "start": {"metavar": "TIME", "help": "compare this time ..."},
    "end": {"metavar": "TIME", "help": "... with this one (default: each word's largest change, anywhere)"},
    "topn": {**_COUNT, "help": "how many words"},
    "words": {"nargs": "+", "metavar": "WORD", "help": "only these words"},
    "min_count": {**_COUNT, "help": "the uses that a period needs for a word to count in it (default: 5)"},
    "json": {**_FLAG, "help": "print JSON"},
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"timevec: error: {message} (see {self.prog} --help)\n")


def _add(parser: Any, options: dict[str, dict[str, Any]]) -> None:
    for name, settings in options.items():
        parser.add_argument(f"--{name.replace('_', '-')}", **settings)


def build_parser() -> ArgumentParser:
    """Return the parser of the whole command line."""
    parser = _Parser(
        prog="timevec",
        description="Find which words changed meaning in dated texts, when, into what, and how sure that is.",
        epilog="Start with: timevec train texts.csv --period 10 -o my.model",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *shared: str, output: str = "", corpus: bool = False) -> ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name != "train":
            command.add_argument("model", metavar="MODEL", help="a file made by timevec train")
        if output:
            command.add_argument("-o", "--output", required=True, metavar="FILE", help=output)
        _add(command, {option: _SHARED[option] for option in shared})
        if corpus:
            command.add_argument("--corpus", nargs="+", metavar="INPUT", help="the texts, for example sentences")
            _add(command.add_argument_group("reading the corpus (default: as timevec train read it)"), READING)
        return command

    train = command("train", "train a model on dated texts", output="where to save the model")
    train.add_argument(
        "input", nargs="+", metavar="INPUT", help="a folder of dated files, tables, n-gram files or a saved corpus"
    )
    train.add_argument(
        "--period",
        type=_period,
        help="a number of years; quarter, month, week or day; or spans such as 1956-1972,1988-2004 (default: 1)",
    )
    train.add_argument("--save-corpus", metavar="FILE", help="also save the encoded texts, which are quicker to read")
    train.add_argument("-q", "--quiet", **_FLAG, help="show no progress")
    _add(train.add_argument_group("reading"), READING)
    training = train.add_argument_group("training")
    models = ["STM", "BASE", "FS", "10YS", "REG", "SREG"]
    training.add_argument("--thesis", type=str.upper, choices=models, help="train one of the thesis's six models")
    _add(training, TRAINING)

    changed = command("changed", "list the words that changed most", *_SHARED)
    changed.add_argument(
        "--max-q", type=float, metavar="Q", help="only changes with at most this q-value, such as 0.05"
    )
    changed.add_argument("--least", **_FLAG, help="list well-attested words that held still instead")

    word = command("word", "show one word's history", "start", "end", "topn", "min_count", "json", corpus=True)
    word.add_argument("word", metavar="WORD")

    analogy = command("analogy", "find what took a word's place at another time", "topn", "min_count", "json")
    analogy.add_argument("word", metavar="WORD")
    analogy.add_argument("source", metavar="SOURCE", help="the word's time")
    analogy.add_argument("target", metavar="TARGET", help="the time of the answers")

    plot = command("plot", "draw a figure", "min_count", output="the image: .png, .pdf or .svg")
    plot.add_argument("word", nargs="*", metavar="WORD", help="for similarity: the word, then any to compare it with")
    plot.add_argument("--kind", choices=PLOTS, help="(default: similarity if a word is given, else timeline)")

    purpose = "write a web page on the findings"
    report = command("report", purpose, "topn", "words", "min_count", output="the HTML file", corpus=True)
    report.add_argument("--title", help="the page's heading")

    export = command("export", "write one period's vectors in word2vec format", "min_count", output="the vectors' file")
    export.add_argument("time", metavar="TIME", help="any time in the period")
    export.add_argument("--binary", **_FLAG, help="write the binary format")

    command("info", "describe a saved model or corpus", "json")
    return parser
