"""The command ``rescore``."""

from argparse import Namespace

import timevec as tv
from timevec.cli import options, printing, reading
from timevec.cli.commands.senses import ENCODER

_SHORTLIST = 100
_SCORING: options.Options = {
    "encoder": {**ENCODER, "help": f"{ENCODER['help']} (default: pierluigic/xl-lexeme, a download of about 2 GB)"},
    "max_uses": {**options.COUNT, "help": "encode this many uses of each word (default: 200)"},
}
_TOPN = {"topn": {**options.COUNT, "help": f"how many of the most changed words (default: {_SHORTLIST})"}}


@options.command("MODEL", _TOPN, "words", "start", "end", "json", _SCORING, reading.corpus("the texts", required=True))
def rescore(arguments: Namespace) -> None:
    """Rank the most changed words again, by a pretrained contextual encoder."""
    if arguments.words and arguments.topn is not None:
        raise ValueError("give --words or --topn, not both")
    model, span = tv.load(arguments.model), options.given(arguments, ["start", "end"])
    words = arguments.words or model.most_changed(_SHORTLIST if arguments.topn is None else arguments.topn, **span)
    corpus = reading.corpus_of(model, arguments)
    printing.print_table(tv.rescore(model, corpus, words, **span, **options.given(arguments, _SCORING)), arguments.json)
