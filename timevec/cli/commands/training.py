"""The commands that make a model, or add texts to one."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import timevec as tv
from timevec.cli import printing, reading
from timevec.cli.options import COUNT, FLAG, Options, Output, command, given, grouped, output

_SHOWN = 10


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
_EARLIER = "the texts that the model has seen; repeat it for those of each earlier update"
_UPDATING: Options = {
    "corpus": reading.corpus(_EARLIER, required=True)["corpus"] | {"action": "append"},
    "quiet": {**FLAG, "help": "show no progress and no findings"},
    **reading.texts("reading (default: as the model's texts were read)", "the model's"),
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


@command("MODEL", output("where to save the new model"), "workers", _UPDATING)
def update(arguments: Namespace) -> None:
    """Add later texts to a model, keeping its space."""
    from timevec.vectors.temporal_vectors import require_updatable

    model = tv.load(arguments.model)
    require_updatable(model)
    later, *earlier = (_read(model, inputs, arguments) for inputs in (arguments.input, *arguments.corpus))
    earlier_text = tv.Corpus.concat(earlier) if len(earlier) > 1 else earlier[0]
    newer = model.update(later, earlier=earlier_text, workers=arguments.workers, progress=not arguments.quiet)
    newer.save(arguments.output)
    if not arguments.quiet:
        printing.tell(f"Saved {arguments.output}")
        printing.print_facts(_news(model, newer))


def _read(model: "tv.TemporalVectors", inputs: list[str], arguments: Namespace) -> "tv.Corpus":
    """Read the new texts, or earlier ones. A saved corpus is taken as it is."""
    from timevec.vectors.dating import rules_of

    is_new, rules = inputs is arguments.input, rules_of(model)
    how = given(arguments, [*reading.READING, "period"]) if is_new or not reading.is_saved(inputs) else {}
    # As the model's texts were read, in Python or by a command; but the old and the new have their own years.
    names = ["period", "time_format", "layer"]
    if model.parameters.get("rules") and rules.tokenizer is not None:
        names += ["tokenizer", "phrases", "sentence_per_line"]
    defaults = {name: getattr(rules, name) for name in names} | model.parameters.get("reading", {})
    (defaults if is_new else how).pop("years", None)
    columns = map(model.parameters.get, ("groups", "control"))
    return reading.read_corpus(inputs, how, defaults | {"progress": not arguments.quiet}, columns)


def _news(model: "tv.TemporalVectors", newer: "tv.TemporalVectors") -> dict[str, str]:
    from timevec.time.periods import abridged

    def first(words: list[str]) -> str:
        return f"{len(words):,}: {', '.join(words[:_SHOWN])}{', ...' * (len(words) > _SHOWN)}" if words else "none"

    n_earlier, arrivals = len(model.periods), newer.new_words()
    arrivals = arrivals[~arrivals.index.isin(model.new_words().index)].sort_values("count", ascending=False)
    was_found = model.verdicts().isin(["changed", "slight"]).reindex(newer.words, fill_value=False)
    changed = newer.change_scores()[(newer.verdicts() == "changed") & ~was_found].sort_values(ascending=False)
    return {
        "periods added": abridged(newer.timeline.descriptions[n_earlier:]) or "none",
        "words added": f"{len(newer.words) - len(model.words):,}",
        "words that arrive": first(list(arrivals.index)),
        "changes newly found": first(list(changed.index)),
    }
