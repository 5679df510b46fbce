"""Show one word's history."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import timevec as tv
from timevec.cli import options, reading
from timevec.cli.printing import print_json, print_ranking, print_table, print_text, records

if TYPE_CHECKING:
    import pandas as pd


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("word", metavar="WORD")
    options.add_shared(parser, "start", "end", "topn", "min_count", "json")
    reading.add_corpus(parser, "the texts, for example sentences")


def run(arguments: Namespace) -> None:
    from timevec.views import stillness

    model, word = tv.load(arguments.model), arguments.word
    with stillness.said_in_the_view():
        tables = _tables(model, word, arguments)
    still = tables["neighbors"].attrs["held_still"]
    if arguments.json:
        held = [{"word": word, "verdict": verdict} for word, verdict in still.items()]
        print_json({name: records(table) for name, table in tables.items()} | {"held_still": held})
    else:
        _print_history(tables, [stillness.sentence(model, word) for word in still])


def _tables(model: "tv.TemporalVectors", word: str, arguments: Namespace) -> dict[str, "pd.DataFrame"]:
    from timevec.vectors.measured import min_count_for

    span, attested = options.given(arguments, ["start", "end"]), options.given(arguments, ["min_count"])
    topn = {"topn": 8} | options.given(arguments, ["topn"])
    row = model.row(word)
    neighbors = model.neighbors_over_time(word, **topn, **attested)
    tables = {
        "change": model.most_changed(words=word, **span, **attested),
        "change_points": model.change_points(word, **attested),
        "frequency": model.frequency_over_time(word)
        .set_axis(["per_million"], axis=1)
        .assign(uses=model.counts[:, row]),
        "neighbors": neighbors,
    }
    if span or model.attested(row, min_count_for(model, row, arguments.min_count)).sum() > 1:
        tables["neighbor_changes"] = model.neighbor_changes(word, **span, **topn, **attested)
    if (corpus := reading.corpus_of(model, arguments)) is not None:
        tables["examples"] = tv.examples(model, corpus, word, **span)
    return tables


def _print_history(tables: dict[str, "pd.DataFrame"], remarks: list[str]) -> None:
    from timevec.views import highlights

    if len(tables["change"]):
        print_ranking(tables["change"])
    for remark in remarks:
        print_text(remark)
    if (changes := tables.get("neighbor_changes")) is not None:
        lost, gained = highlights.lost_and_gained(changes)
        print()
        print_text(f"Lost since {changes.attrs['start']}: {', '.join(lost) or 'none'}")
        print_text(f"Gained by {changes.attrs['end']}: {', '.join(gained) or 'none'}")
    nearest = tables["neighbors"]["word"].groupby("period", sort=False).agg(", ".join).rename("neighbors")
    print()
    print_table(tables["frequency"][["uses"]].join([tables["change_points"], nearest]))
    for (side, rank), example in tables["examples"].iterrows() if "examples" in tables else ():
        print(f"\n{side.title()}:" if rank == 1 else "")
        print_text(
            f"{example.sentence} ({highlights.citation(example.time, example.document, example.share)})", indent=2
        )
