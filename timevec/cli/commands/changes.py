"""The commands that ask a model what changed."""

from argparse import Namespace
from typing import TYPE_CHECKING

import timevec as tv
from timevec.cli import reading
from timevec.cli.options import COUNT, EXCLUSIVE, FLAG, Options, command, given
from timevec.cli.printing import print_json, print_ranking, print_table, print_text, records, tell

if TYPE_CHECKING:
    import pandas as pd

_KINDS = ["sense", "name", "phrase", "burst", "style", "spelling"]
_WHICH: Options = {
    "kinds": {**EXCLUSIVE, "nargs": "+", "choices": _KINDS, "metavar": "KIND", "help": "only these: %(choices)s"},
    "least": {**EXCLUSIVE, **FLAG, "help": "list the words that are surest to have held still instead"},
}
_ARRIVING: Options = {
    "TIME": {"nargs": "?", "help": "only those that arrive then (default: at any time)"},
    "topn": {**COUNT, "help": "how many words for each period (default: all)"},
    "max_q": {"type": float, "metavar": "Q", "help": "the largest q-value (default: the model's fdr)"},
}
_TIMES: Options = {"SOURCE": {"help": "the word's time"}, "TARGET": {"help": "the time of the answers"}}


@command("MODEL", "start", "end", "topn", "words", "min_count", "max_q", "json", _WHICH)
def changed(arguments: Namespace) -> None:
    """List the words that changed most, changes of sense first."""
    model = tv.load(arguments.model)
    chosen = given(arguments, ["topn", "start", "end", "words", "max_q", "kinds", "min_count"])
    if arguments.words:
        chosen.setdefault("topn", None)
    table = (model.least_changed if arguments.least else model.most_changed)(**chosen)
    if not (arguments.json or arguments.least):
        table = table.iloc[(table["kind"] != "sense").argsort(kind="stable")]
    print_ranking(table, arguments.json)
    if arguments.words and not arguments.topn and len(table) and (left_out := set(arguments.words) - set(table.index)):
        others = ", or too large a q-value" * bool(arguments.max_q) + ", or their kind" * bool(arguments.kinds)
        tell(f"timevec: left out for too few uses on one side of the change{others}: {', '.join(sorted(left_out))}")


@command("MODEL", "WORD", "start", "end", "topn", "min_count", "json", reading.corpus("the texts, for examples"))
def word(arguments: Namespace) -> None:
    """Show one word's history."""
    from timevec.views import highlights, stillness

    model = tv.load(arguments.model)
    with stillness.said_in_the_view():
        tables = _history(model, arguments.word, arguments)
    still = tables["neighbors"].attrs["held_still"]
    if arguments.json:
        held = [{"word": word, "verdict": verdict} for word, verdict in still.items()]
        print_json({name: records(table) for name, table in tables.items()} | {"held_still": held})
        return
    if len(tables["change"]):
        print_ranking(tables["change"])
    for word in still:
        print_text(stillness.sentence(model, word))
    if (changes := tables.get("neighbor_changes")) is not None:
        lost, gained = highlights.lost_and_gained(changes)
        names = dict(zip(model.periods, highlights.short_labels(model.timeline), strict=True))
        print()
        print_text(f"Lost since {names[changes.attrs['start']]}: {', '.join(lost) or 'none'}")
        print_text(f"Gained by {names[changes.attrs['end']]}: {', '.join(gained) or 'none'}")
    nearest = tables["neighbors"]["word"].groupby("period", sort=False).agg(", ".join).rename("neighbors")
    print()
    print_table(tables["frequency"][["uses"]].join([tables["change_points"], nearest]))
    for (side, rank), use in tables["examples"].iterrows() if "examples" in tables else ():
        print(f"\n{side.title()}:" if rank == 1 else "")
        print_text(f"{use.sentence} ({highlights.citation(use.time, use.document, use.share)})", indent=2)


def _history(model: "tv.TemporalVectors", word: str, arguments: Namespace) -> dict[str, "pd.DataFrame"]:
    from timevec.vectors.measured import min_count_for

    span, attested = given(arguments, ["start", "end"]), given(arguments, ["min_count"])
    row, topn = model.row(word), {"topn": 8} | given(arguments, ["topn"])
    neighbors, frequency = model.neighbors_over_time(word, **topn, **attested), model.frequency_over_time(word)
    tables = {
        "change": model.most_changed(words=word, **span, **attested),
        "change_points": model.change_points(word, **attested),
        "frequency": frequency.set_axis(["per_million"], axis=1).assign(uses=model.counts[:, row]),
        "neighbors": neighbors,
    }
    if span or model.attested(row, min_count_for(model, row, arguments.min_count)).sum() > 1:
        tables["neighbor_changes"] = model.neighbor_changes(word, **span, **topn, **attested)
    if (corpus := reading.optional_corpus(model, arguments)) is not None:
        tables["examples"] = tv.examples(model, corpus, word, **span)
    return tables


@command("MODEL", _ARRIVING, "min_count", "json")
def new_words(arguments: Namespace) -> None:
    """List the words that come into use."""
    table = tv.load(arguments.model).new_words(**given(arguments, ["time", "topn", "max_q", "min_count"]))
    print_table(table, arguments.json)
    if table.empty:
        tell("timevec: no word qualifies")


@command("MODEL", "WORD", _TIMES, "topn", "min_count", "json")
def analogy(arguments: Namespace) -> None:
    """Find what took a word's place at another time."""
    from timevec.views import stillness

    model = tv.load(arguments.model)
    with stillness.said_in_the_view():
        table = model.temporal_analogy(**given(arguments, ["word", "source", "target", "topn", "min_count"]))
    still = table.attrs["held_still"]
    print_table(table.assign(held_still=table.index.map(still)) if arguments.json else table, arguments.json)
    for word in () if arguments.json else still:
        print_text(stillness.sentence(model, word))
