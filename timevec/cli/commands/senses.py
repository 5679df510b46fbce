"""The commands that look at a word's uses one by one."""

import re
from argparse import ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any

import timevec as tv
from timevec.cli import printing, reading
from timevec.cli.options import COUNT, EXCLUSIVE, Input, Options, command, given, output

if TYPE_CHECKING:
    import pandas as pd

_ENCODER = {"metavar": "NAME", "help": "a pretrained model's Hugging Face name, or its folder", "type": Input}
_SHORTLIST = 100
_CODECS = ("utf-8-sig", "cp1252", "utf-16")
_FINDING: Options = {
    "n": {**COUNT, "help": "how many senses (default: as many as are clearly different)"},
    "encoder": _ENCODER,
    "groups": {"metavar": "COLUMN", "help": "the column whose documents are one witness (default: the model's)"},
    "level": {"type": float, "help": "the chance that an interval holds the true share (default: 0.9)"},
    "max_uses": {**COUNT, "help": "measure shares on this many uses (default: 10000; with an encoder, 600)"},
}


def _seed(text: str) -> tuple[str, list[str]]:
    name, _, words = text.partition("=")
    if not name or not words.strip(", "):
        raise ArgumentTypeError(f"must be a name and its words, such as clothing=wear,soldier, got {text!r}")
    return name, [word.strip() for word in words.split("," if "," in words else None) if word.strip()]


def _name(text: str) -> tuple[str, str]:
    old, _, new = text.partition("=")
    if not old.strip() or not new.strip():
        raise ArgumentTypeError(f"must be a sense and its new name, such as 1=rail, got {text!r}")
    return old, new.strip()


_SEEDS, _FILE = EXCLUSIVE | {"nargs": "+"}, {"type": Input, "metavar": "FILE"}
_OTHERS: Options = {
    "seeds": {**_SEEDS, "type": _seed, "metavar": "NAME=WORDS", "help": "such as clothing=wear,soldier"},
    "labelled": {**EXCLUSIVE, **_FILE, "help": "a table with columns 'use' and 'sense'"},
    "to_check": {**COUNT, "help": "write only so many random uses, with a column 'checked'"},
    "checked": {**_FILE, "help": "that table, filled in: corrects the senses"},
    "names": {"type": _name, "nargs": "+", "metavar": "OLD=NEW", "help": "such as 1=rail 2=other 3=other"},
    "by": {"nargs": "+", "metavar": "COLUMN", "help": "also give the shares by these kept columns"},
    **output("write every use, with its sense, to this CSV file", required=False),
}
_SCORING: Options = {
    "encoder": {**_ENCODER, "help": f"{_ENCODER['help']} (default: pierluigic/xl-lexeme, a download of about 2 GB)"},
    "max_uses": {**COUNT, "help": "encode this many uses of each word (default: 200)"},
}
_TOPN = {"topn": {**COUNT, "help": f"how many of the most changed words (default: {_SHORTLIST})"}}


@command("MODEL", "QUERY", _FINDING, _OTHERS, "plot", "json", reading.corpus("the texts", required=True))
def senses(arguments: Namespace) -> None:
    """Divide a word's uses into senses, and show their shares over time and their first uses."""
    if arguments.to_check is not None and not arguments.output:
        raise ValueError("--to-check needs a file for its table, such as -o sample.csv")
    model = tv.load(arguments.model)
    seeds: Any = arguments.labelled and _read_uses(arguments.labelled, "sense", "probability")
    checked = arguments.checked and _read_uses(arguments.checked, "checked", "sense")
    for name, words in arguments.seeds or ():
        seeds = (seeds or {}) | {name: [*(seeds or {}).get(name, ()), *words]}
    corpus = reading.corpus_of(model, arguments, arguments.by or ())
    senses = tv.senses(model, corpus, arguments.query, seeds=seeds, **given(arguments, _FINDING))
    if arguments.checked or arguments.names:
        senses = senses.corrected(checked, dict(arguments.names or ()))
    by = {"shares_by": senses.shares_by(arguments.by)} if arguments.by else {}
    if arguments.output:
        printing.write_csv(
            senses.uses if arguments.to_check is None else senses.to_check(arguments.to_check), arguments.output
        )
    if arguments.plot:
        printing.save_figure(lambda: tv.plot.senses(senses), arguments.plot)
    if arguments.json:
        tables = {name: printing.records(table) for name, table in (_tables(senses) | by).items()}
        printing.print_json(tables | {"rising": senses.rising, "kind": senses.kind})
    else:
        _print_senses(senses)
        for table in by.values():
            print()
            printing.print_table(table.round({"count": 1}))


def _tables(senses: "tv.Senses") -> dict[str, "pd.DataFrame"]:
    shares = senses.shares.stack().to_frame("share").assign(low=senses.low.stack(), high=senses.high.stack())
    return {
        "senses": senses.summary(),
        "shares": shares.join(senses.counts),
        "first_uses": senses.first_uses(),
        "examples": senses.examples(),
    }


def _print_senses(senses: "tv.Senses") -> None:
    from timevec.views.highlights import citation

    print(senses, end="\n\n")
    printing.print_table(senses.shares_in_words().rename(columns=str))
    # The shares are those of set phrases, so a kept column of that name must not pass for one.
    firsts, earliest = (senses.first_uses(2, isolated=isolated).assign(share=0) for isolated in (False, True))
    tables = {
        "First uses": firsts,
        "Doubtful earlier uses": earliest[~earliest["use"].isin(firsts["use"])].assign(sure=False),
        "Typical uses": senses.examples(2).assign(sure=True),
    }
    for title, table in tables.items():
        for name, own in table.groupby(level="sense", sort=False):
            print()
            printing.print_text(f"{title} of sense {name}:")
            for _, use in own.iterrows():
                source = citation(use.time, use.document, use.share) + ("" if use.sure else "; not sure")
                printing.print_text(f"{use.sentence} ({source})", indent=2)


def _read_uses(path: str, needed: str, optional: str) -> "pd.DataFrame":
    """Read two columns by ``use``, from a table as a spreadsheet may have saved it."""
    import pandas as pd

    from timevec.readers.columns import Columns
    from timevec.readers.documents import Skipped
    from timevec.readers.table import table_rows
    from timevec.time.times import is_missing

    # Excel saves plain CSV in a code page, and "Unicode text" in UTF-16.
    attempts = [(keep, codec) for codec in _CODECS for keep in (["use", needed, optional], ["use", needed])]
    errors = []
    for keep, codec in attempts:
        try:
            rows = list(table_rows(path, Columns(keep=keep), codec, Skipped()))
            break
        except ValueError as error:
            errors.append(error)
    else:
        raise errors[1]
    table = []
    for _, row, cells in rows:
        texts = [None if is_missing(cell) else str(cell).strip().removeprefix("'") for cell in cells or ()]
        if any(texts):
            if not (number := re.sub(r"[.,]0{1,2}$|[.,\s'](?=\d{3})", "", texts[0] or "")).isdecimal():
                raise ValueError(f"{path}, row {row}: 'use' must be a number from the concordance, got {texts[0]!r}")
            table.append([int(number), *texts[1:]])
    uses = pd.DataFrame(table, columns=keep, dtype=object).astype({"use": "int64"})
    return uses.replace({"probability": {",": "."}}, regex=True)


@command("MODEL", _TOPN, "words", "start", "end", "json", _SCORING, reading.corpus("the texts", required=True))
def rescore(arguments: Namespace) -> None:
    """Rank the most changed words again, by a pretrained contextual encoder."""
    if arguments.words and arguments.topn is not None:
        raise ValueError("give --words or --topn, not both")
    model, span = tv.load(arguments.model), given(arguments, ["start", "end"])
    words = arguments.words or model.most_changed(_SHORTLIST if arguments.topn is None else arguments.topn, **span)
    corpus = reading.corpus_of(model, arguments)
    printing.print_table(tv.rescore(model, corpus, words, **span, **given(arguments, _SCORING)), arguments.json)
