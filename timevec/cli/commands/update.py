"""Add later texts to a model, keeping its space."""

from argparse import ArgumentParser, Namespace
from typing import Any

import timevec as tv
from timevec.cli import options, printing, reading
from timevec.cli.training import TRAINING

_SHOWN = 10


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_output(parser, "where to save the new model")
    reading.add_input(parser, "reading (default: as the model's texts were read)")
    reading.add_period(parser, "the model's")
    parser.add_argument(
        "--corpus", type=options.Input, nargs="+", action="append", required=True, metavar="INPUT",
        help="the texts that the model has seen; repeat it for those of each earlier update",
    )  # fmt: skip
    options.add(parser, {"workers": TRAINING["workers"]})
    parser.add_argument("-q", "--quiet", **options.FLAG, help="show no progress and no findings")


def run(arguments: Namespace) -> None:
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
    from timevec.support import array_file

    is_new, is_saved = inputs is arguments.input, len(inputs) == 1 and array_file.kind_of(inputs[0])
    how = options.given(arguments, [*reading.READING, "period"]) if is_new or not is_saved else {}
    defaults = _as_before(model) | {"progress": not arguments.quiet}
    if not is_new:
        how.pop("years", None)
        defaults |= _years_of(model)
    columns = [model.parameters[name] for name in ("groups", "control") if model.parameters[name] is not None]
    if (kept := reading.keeping(inputs, defaults | how, columns).get("keep")) is not None:
        (how if "keep" in how else defaults)["keep"] = kept
    return reading.read_corpus(inputs, how, defaults)


def _years_of(model: "tv.TemporalVectors") -> dict[str, Any]:
    return {name: value for name, value in model.parameters.get("reading", {}).items() if name == "years"}


def _as_before(model: "tv.TemporalVectors") -> dict[str, Any]:
    """How the model's texts were read, by a command or in Python, but for the years that were chosen."""
    from timevec.vectors.reading import rules_of

    rules = rules_of(model)
    defaults = {name: getattr(rules, name) for name in ("period", "time_format", "layer")}
    if model.parameters.get("rules") and rules.tokenizer is not None:
        defaults |= {name: getattr(rules, name) for name in ("tokenizer", "phrases", "sentence_per_line")}
    return defaults | {name: value for name, value in model.parameters.get("reading", {}).items() if name != "years"}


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
