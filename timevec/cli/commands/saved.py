"""The commands that describe a saved file, or write it in another format."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

import timevec as tv
from timevec.cli.options import FLAG, Options, command, given, output
from timevec.cli.printing import print_facts, print_json, print_table, print_text, records
from timevec.support import saving

_EXPORT: Options = {"TIME": {"help": "any time in the period"}, "binary": {**FLAG, "help": "write the binary format"}}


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
