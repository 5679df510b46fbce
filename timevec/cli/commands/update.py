"""The command ``update``."""

from argparse import Namespace

import timevec as tv
from timevec.cli import printing, reading
from timevec.cli.options import FLAG, Options, command, given, output

_SHOWN = 10
_EARLIER = "the texts that the model has seen; repeat it for those of each earlier update"
_UPDATING: Options = {
    "corpus": reading.corpus(_EARLIER, required=True)["corpus"] | {"action": "append"},
    "quiet": {**FLAG, "help": "show no progress and no findings"},
    **reading.texts("reading (default: as the model's texts were read)", "the model's"),
}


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
    from timevec.support import array_file
    from timevec.vectors.dating import rules_of

    is_new, is_saved = inputs is arguments.input, len(inputs) == 1 and array_file.kind_of(inputs[0])
    how, rules = given(arguments, [*reading.READING, "period"]) if is_new or not is_saved else {}, rules_of(model)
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
