"""The command ``date``."""

import sys
import warnings
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import timevec as tv
from timevec.cli import reading
from timevec.cli.options import Input, Options, command, given, output
from timevec.cli.printing import print_json, print_table, print_text, records, save_figure, tell

if TYPE_CHECKING:
    import pandas as pd

_TEXTS: Options = {
    "FILES": {"type": Input, "nargs": "*", "metavar": "FILE", "help": "plain text; - is standard input"},
    "text": {"help": "the text itself, in place of a file"},
    **{name: reading.READING[name] for name in ("encoding", "tokenizer")},
}


@command("MODEL", _TEXTS, "topn", "json", output("also draw the answer for one text: .png, .pdf or .svg", False))
def date(arguments: Namespace) -> None:
    """Say when a text was written."""
    if bool(arguments.files) == (arguments.text is not None):
        raise ValueError("give either files to date, or one text with --text")
    if arguments.output and len(arguments.files) > 1:
        raise ValueError(f"a figure shows one text, got {len(arguments.files)} files")
    model, answers = tv.load(arguments.model), []
    tokenizer = reading.imported_tokenizer(arguments.tokenizer) if arguments.tokenizer else None
    for name in arguments.files or ["text"]:
        text = _read(name, arguments.encoding or "utf-8") if arguments.files else arguments.text
        whose = f"{name}: " if arguments.files else ""
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as cautions:
            try:
                chances = model.date(text, tokenizer=tokenizer)
            except ValueError as error:
                raise ValueError(f"{whose}{error}") from error
            clues = model.date_clues(text, tokenizer=tokenizer, **given(arguments, ["topn"]))
            if arguments.output:
                save_figure(partial(tv.plot.date, model, text, tokenizer=tokenizer), arguments.output)
        for caution in dict.fromkeys(str(caution.message) for caution in cautions):
            warnings.warn(whose + caution, stacklevel=1)
        answers.append((name, chances, clues))
    if arguments.json:
        print_json([_as_json(*answer) for answer in answers])
    for answer in [] if arguments.json else answers:
        _print(model, *answer, in_full=len(answers) == 1)
    if not chances.attrs["calibrated"]:
        tell("timevec: this model's probabilities were not tried on held-out texts, so take them as rough")


def _read(name: str, encoding: str) -> str:
    from timevec.readers import files

    codec = files.text_codec(encoding)
    return sys.stdin.buffer.read().decode(codec) if name == "-" else "".join(files.read_pieces(Path(name), codec))


def _as_json(name: str, chances: "pd.Series", clues: "pd.DataFrame") -> dict[str, object]:
    return {
        "text": name,
        "period": chances.index.tolist()[chances.argmax()],
        "likely": chances.attrs["likely"],
        "calibrated": chances.attrs["calibrated"],
        "probabilities": records(chances.to_frame()),
        "clues": records(clues),
    }


def _print(model: "tv.TemporalVectors", name: str, chances: "pd.Series", clues: "pd.DataFrame", in_full: bool) -> None:
    from timevec.views import highlights

    names, likely = highlights.long_labels(model.timeline), chances[chances.index.isin(chances.attrs["likely"])]
    ends = list(map(highlights.ends_of, model.timeline.spans)) or [(own, own) for own in names]
    (first, _), (_, last) = (ends[model.periods.index(period)] for period in likely.index[[0, -1]])
    within = "" if len(likely) == 1 else f"; {likely.sum():.0%} in {len(likely)} periods from {first} to {last}"
    print_text(f"{name}: most likely {names[chances.argmax()]} ({chances.max():.0%}){within}")
    if not in_full:
        print_text(f"by {', '.join(clues.index)}", indent=2)
        return
    for table in likely.to_frame(), clues:
        print()
        print_table(table)
