"""The commands that draw a model's findings."""

from argparse import Namespace

import timevec as tv
from timevec.cli import reading
from timevec.cli.options import Options, command, given, output
from timevec.cli.printing import save_figure, tell

_KINDS = ("similarity", "self-similarity", "frequency", "path", "heatmap", "timeline")
_PAGE: Options = {
    "title": {"help": "the page's heading"},
    "cite": {"nargs": "*", "metavar": "COLUMN", "help": "the columns, or id, that name a sentence's source"},
    **reading.corpus("the texts, for senses and example sentences"),
}
_FIGURE: Options = {
    "WORD": {"nargs": "*", "help": "for similarity: the word, then any to compare it with"},
    "kind": {"choices": _KINDS, "help": "(default: similarity if a word is given, else timeline)"},
    **reading.corpus("the texts, for bands in the similarity plot"),
}


@command("MODEL", output("the HTML file"), "topn", "words", "min_count", _PAGE)
def report(arguments: Namespace) -> None:
    """Write a web page on the findings."""
    model, chosen = tv.load(arguments.model), given(arguments, ["topn", "words", "title", "min_count", "cite"])
    tv.report(model, arguments.output, reading.optional_corpus(model, arguments, arguments.cite or ()), **chosen)
    tell(f"Saved {arguments.output}")


@command("MODEL", output("the image: .png, .pdf or .svg"), "min_count", _FIGURE)
def plot(arguments: Namespace) -> None:
    """Draw a figure."""
    save_figure(lambda: _draw(arguments), arguments.output)


def _draw(arguments: Namespace) -> None:
    model, words, chosen = tv.load(arguments.model), arguments.word, given(arguments, ["min_count"])
    match arguments.kind or ("similarity" if words else "timeline"), words:
        case "similarity", [first, *others]:
            tv.plot.similarity(model, first, others or None, corpus=reading.optional_corpus(model, arguments), **chosen)
        case kind, _ if arguments.corpus and kind != "similarity":
            raise ValueError(f"--corpus gives bands to the similarity plot, and does not apply to --kind {kind}")
        case "self-similarity", [_, *_]:
            tv.plot.self_similarity(model, words, **chosen)
        case "frequency", [_, *_]:
            tv.plot.frequency(model, words)
        case "path", [only]:
            tv.plot.path(model, only, **chosen)
        case "heatmap", _:
            tv.plot.heatmap(model, words or None, **chosen)
        case "timeline", []:
            tv.plot.timeline(model, **chosen)
        case kind, _:
            needed = {"path": "one word", "timeline": "no word"}.get(kind, "one word or more")
            raise ValueError(f"--kind {kind} takes {needed}, got {len(words)}")
