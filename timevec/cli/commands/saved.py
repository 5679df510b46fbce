"""The commands that put a saved model in another form: a web page, a figure, vectors or a description."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

import timevec as tv
from timevec.cli import reading
from timevec.cli.options import FLAG, Options, command, given, output
from timevec.cli.printing import print_facts, print_json, print_table, print_text, records, save_figure, tell
from timevec.support import saving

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
_EXPORT: Options = {"TIME": {"help": "any time in the period"}, "binary": {**FLAG, "help": "write the binary format"}}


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


@command("MODEL", _EXPORT, output("the vectors' file"), "min_count")
def export(arguments: Namespace) -> None:
    """Write one period's vectors in word2vec format."""
    from xopen import xopen

    vectors = tv.load(arguments.model).at(**given(arguments, ["time", "min_count"]))
    # Given a descriptor, gensim does not compress, as it would for a name such as vectors.txt.gz.
    with tempfile.TemporaryFile(dir=Path(arguments.output).resolve().parent) as plain:
        vectors.save_word2vec_format(plain.fileno(), binary=bool(arguments.binary))
        plain.seek(0)
        with saving.replacing(arguments.output) as file, xopen(file, "wb", threads=0) as compressed:
            shutil.copyfileobj(plain, compressed)


@command("MODEL", "json")
def info(arguments: Namespace) -> None:
    """Describe a saved model or corpus."""
    import pandas as pd

    from timevec.support import array_file

    if array_file.kind_of(arguments.model) == "corpus":
        print_table(tv.Corpus.load(arguments.model).summary(), arguments.json)
        return
    model = tv.load(arguments.model)
    sizes = {"span": model.timeline.descriptions, "tokens": model.period_tokens, "words": model.attested().sum(axis=1)}
    periods = pd.DataFrame(sizes, index=pd.Index(model.periods, name="period"))
    if arguments.json:
        print_json({"summary": model.summary(), "parameters": model.parameters, "periods": records(periods)})
        return
    print_facts(model.summary())
    print()
    print_text(
        ", ".join(f"{name}={own}" for name, own in model.parameters.items() if isinstance(own, int | float | str))
    )
    print()
    print_table(periods)
