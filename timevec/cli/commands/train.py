"""The command ``train``."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import timevec as tv
from timevec.cli import printing, reading
from timevec.cli.options import COUNT, FLAG, Options, Output, command, given, grouped, output


def _number_or_name(text: str) -> float | str:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        return text


_TRAINING: Options = {
    "groups": {"metavar": "COLUMN", "help": "documents with the same value, such as an author, are one witness"},
    "control": {"metavar": "COLUMN", "help": "seek change within each value, such as a genre, not in their mix"},
    "fdr": {"type": float, "metavar": "RATE", "help": "the false discovery rate up to which words move (default 0.05)"},
    "solver": {"choices": ["fused", "online"], "help": "fused (the default), or the thesis's online algorithm"},
    "penalty": {"type": _number_or_name, "help": "lambda, which holds words still: auto or a number"},
    "smoothing": {"type": _number_or_name, "help": "full, or the width of a triangle in periods"},
    "base": {"choices": ["all", "first"], "help": "the periods that the starting vectors are trained on"},
    "vector_size": {**COUNT, "help": "dimensions of a vector"},
    "window": {**COUNT, "help": "words of context on each side"},
    "negative": {**COUNT, "help": "noise words for each example"},
    "sample": {"type": float, "metavar": "SHARE", "help": "the frequency above which words are thinned out"},
    "epochs": {**COUNT, "help": "passes over the text"},
    "min_count": {**COUNT, "help": "the uses that a word needs in the whole corpus"},
    "min_period_count": {**COUNT, "help": "the uses that it needs in some one period"},
    "max_final_vocab": {**COUNT, "help": "keep only this many of the most frequent words"},
    "workers": {**COUNT, "help": "threads (default: one for each core)"},
    "seed": {**COUNT, "help": "for the random numbers"},
    "checkpoint": {"metavar": "FOLDER", "help": "save training's state here; the same command resumes after a kill"},
}
_RUNNING: Options = {
    "thesis": {"type": str.upper, "choices": ["STM", "BASE", "FS", "10YS", "REG", "SREG"], "help": "as in the thesis"},
    "save_corpus": {"type": Output, "metavar": "FILE", "help": "also save the encoded texts: quicker to read"},
    "quiet": {**FLAG, "help": "show no progress"},
    "scheduler": {"metavar": "ADDRESS", "help": "spread the work over this Dask cluster"},
}


@command(output("where to save the model"), reading.texts(), _RUNNING, grouped("training", _TRAINING))
def train(arguments: Namespace) -> None:
    """Train a model on dated texts."""
    with nullcontext() if arguments.scheduler is None else _client_of(arguments.scheduler) as client:
        if client is not None and not client.nthreads():
            printing.tell("The scheduler has no workers yet; waiting for them")
        _train(arguments, client)


def _client_of(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("--scheduler needs Dask; install it with: pip install 'timeword2vec[dask]'") from error
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError("the address is empty")
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        problem = f"cannot reach a Dask scheduler at {address!r} ({error})"
        raise ValueError(f"{problem}; give its address, such as tcp://host:8786") from error


def _train(arguments: Namespace, client: Any) -> None:
    from timevec.support import array_file

    parameters, how = given(arguments, _TRAINING), given(arguments, reading.READING)
    parameters["progress"] = not arguments.quiet
    if not arguments.thesis:
        tv.TimeWord2Vec(**parameters)  # refuses a bad option before the texts are read
    how |= reading.keeping(arguments.input, how, [arguments.groups, arguments.control])
    defaults = given(arguments, ["seed"]) | {"progress": not arguments.quiet}
    if client is not None:
        cluster = {"executor": client, "work_folder": how.pop("work_folder", None)}
        defaults |= cluster
        if not arguments.thesis and parameters.get("solver") != "online":  # whose texts can still be read there
            parameters |= cluster
    if arguments.period is not None and array_file.kind_of(arguments.input[0]):
        corpus = reading.read_corpus(arguments.input, how, defaults).with_period(arguments.period)
    else:
        corpus = reading.read_corpus(arguments.input, how | given(arguments, ["period"]), defaults)
    for line in [] if arguments.quiet else str(corpus).split("\n"):
        printing.tell(line)
    if arguments.save_corpus:
        corpus.save(arguments.save_corpus)
    if arguments.thesis:
        model = tv.TimeWord2Vec.thesis(arguments.thesis, corpus, **parameters)
    else:
        model = tv.TimeWord2Vec(corpus, **parameters)
    # So that --corpus needs none of these options again. This machine's folders have no place in a shared file.
    how.pop("work_folder", None)
    if "table" in how:
        table, folder = Path(how["table"]).resolve(), Path(arguments.input[0]).resolve()
        how["table"] = table.relative_to(folder).as_posix() if table.is_relative_to(folder) else table.name
    model.parameters["reading"] = how
    model.save(arguments.output)
    if not arguments.quiet:
        printing.tell(f"Saved {arguments.output}")
        printing.print_facts(model.summary())
