"""The options of reading, and turning the command line's INPUT into a Corpus."""

import inspect
import pkgutil
import re
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import timevec as tv
from timevec.cli.options import COUNT, FLAG, Input, Options, given, grouped, spelling

READING: Options = {
    "text": {"metavar": "COLUMN", "help": "a table's column of texts, or an XML element or XPath (default: 'text')"},
    "time": {"metavar": "COLUMN", "help": "its column of dates, or the files' field or XPath (default: year or date)"},
    "id": {"metavar": "COLUMN", "help": "its column of document names (of file names, in --table)"},
    "count": {"metavar": "COLUMN", "help": "its column of how many times each text was used"},
    "keep": {"nargs": "+", "metavar": "COLUMN", "help": "its other columns to keep, such as the author"},
    "table": {"type": Input, "metavar": "FILE", "help": "a table of metadata, with a row for each file of a folder"},
    "layer": {"choices": ("form", "lemma"), "help": "what to read from annotated files (default: form)"},
    "unit": {"metavar": "NAME", "help": "the element, type of division or XPath that is a document, such as chapter"},
    "tokenizer": {"metavar": "MODULE:FUNCTION", "help": "a function that splits text into words, such as jieba:lcut"},
    "time_format": {"metavar": "FORMAT", "help": "how dates are written, such as %%d/%%m/%%Y, or unix"},
    "encoding": {"help": "the files' encoding (default: utf-8)"},
    "files": {"metavar": "GLOB", "help": "read only these files of a folder, such as 'USA_*.txt'"},
    "pattern": {"metavar": "REGEX", "help": "where the date is in each file's path, such as '_(\\d{4})_'"},
    "skip_undated": {**FLAG, "help": "leave out texts with no date, which are otherwise an error"},
    "sentence_per_line": {**FLAG, "help": "take each line as one sentence"},
    "phrases": {"nargs": "+", "metavar": "PHRASE", "help": "runs of words to join into one, such as 'soviet union'"},
    "ngrams": {**FLAG, "help": "the files hold n-grams, such as those of Google Books"},
    "per_period": {**COUNT, "help": "draw this many n-grams from each period (default: all)"},
    "years": {"type": int, "nargs": 2, "metavar": ("FIRST", "LAST"), "help": "read only the n-grams of these years"},
    "work_folder": {"metavar": "FOLDER", "help": "a folder that the workers share; a scan of n-grams resumes from it"},
}
_PERIODS = "a number of years; quarter, month, week or day; or spans such as 1956-1972,1988-2004"


def texts(heading: str = "reading", default_period: str = "1") -> Options:
    """Return INPUT and the options that say how to read it."""
    kinds = "a folder or archive of texts, tables, n-gram files or a saved corpus"
    return {"INPUT": {"type": Input, "nargs": "+", "help": kinds}} | period(default_period) | grouped(heading, READING)


def corpus(purpose: str, required: bool = False) -> Options:
    """Return ``--corpus``, a model's texts, and the options that say how to read it. `corpus_of` reads it."""
    own = {"type": Input, "nargs": "+", "required": required, "metavar": "INPUT", "help": purpose}
    return {"corpus": own} | grouped("reading the corpus (default: as timevec train read it)", READING)


def period(default: str) -> Options:
    """Return ``--period``."""
    return {"period": {"type": _period, "help": f"{_PERIODS} (default: {default})"}}


def read_corpus(
    inputs: list[str], options: dict[str, Any], defaults: dict[str, Any], columns: Iterable[str | None] = ()
) -> "tv.Corpus":
    """Read ``inputs``, with these ``columns``. The ``options`` must apply to them; ``defaults`` are used if they do."""
    options = options | keeping(inputs, defaults | options, columns)
    if "period" in options and is_saved(inputs):
        period = options.pop("period")
        return read_corpus(inputs, options, defaults).with_period(period)
    reader, kind, source = _reader(inputs, defaults | options)
    accepted = inspect.signature(reader).parameters
    for name in options.keys() - accepted.keys() - {"ngrams"}:
        raise ValueError(f"{spelling(name)} does not apply to {inputs[0]}, which is read as {kind}")
    if "tokenizer" in options:
        options = options | {"tokenizer": imported_tokenizer(options["tokenizer"])}
    elif isinstance(defaults.get("tokenizer"), str) and "tokenizer" in accepted:
        # A model's file must never choose what code is run.
        raise ValueError(f"the model's texts were split by {defaults['tokenizer']!r}; give --tokenizer again")
    return reader(source, **{name: value for name, value in (defaults | options).items() if name in accepted})


def keeping(inputs: list[str], options: dict[str, Any], columns: Iterable[str | None]) -> dict[str, Any]:
    """Return the option ``keep`` with ``columns`` added; nothing if the texts have them without that."""
    kept = options.get("keep", [])
    present = {name.lower() for name in ("id", *kept, *re.findall(r"\(\?P<(\w+)>", options.get("pattern", "")))}
    missing = [name for name in dict.fromkeys(columns) if name and name.lower() not in present]
    if missing and "keep" in inspect.signature(_reader(inputs, options)[0]).parameters:
        return {"keep": [*kept, *missing]}
    return {}


def corpus_of(
    model: "tv.TemporalVectors", arguments: Namespace, columns: Iterable[str | None] = (), period: Any = None
) -> "tv.Corpus":
    """Read ``--corpus`` as `timevec train` read its input, and into the model's periods unless given others."""
    import numpy as np

    spans = [tuple(np.datetime64(day, "D") for day in span) for span in model.timeline.spans]
    defaults = model.parameters.get("reading", {}) | {"period": period or spans or None}
    return read_corpus(arguments.corpus, given(arguments, [*READING, "period"]), defaults, columns)


def optional_corpus(model: "tv.TemporalVectors", arguments: Namespace, kept: Iterable[str] = ()) -> "tv.Corpus | None":
    """Return `corpus_of`, if ``--corpus`` is given."""
    if arguments.corpus is not None:
        return corpus_of(model, arguments, kept)
    for name in given(arguments, READING):
        raise ValueError(f"{spelling(name)} says how to read --corpus, which is not given")
    return None


def is_saved(inputs: list[str]) -> bool:
    """Tell whether ``inputs`` are one file that timevec saved."""
    from timevec.support import array_file

    return len(inputs) == 1 and array_file.kind_of(inputs[0]) is not None


def _reader(inputs: list[str], options: dict[str, Any]) -> tuple[Callable[..., "tv.Corpus"], str, str | list[str]]:
    from timevec.readers.files import content_suffix, is_archive
    from timevec.readers.formats.choosing import TABLES, TEXTS

    if is_saved(inputs):
        return tv.Corpus.load, "a saved corpus", inputs[0]
    if options.get("ngrams"):
        return tv.Corpus.from_ngrams, "n-grams", inputs
    suffix = content_suffix(Path(inputs[0]))
    is_texts = len(inputs) == 1 and (suffix in TEXTS or (is_archive(inputs[0]) and suffix not in TABLES))
    if not (is_texts and Path(inputs[0]).is_file()) and not any(Path(name).is_dir() for name in inputs):
        return tv.Corpus.from_table, "a table", inputs
    if len(inputs) > 1:
        raise ValueError("give one folder, with all the texts in or below it")
    return tv.Corpus.from_folder, "a folder of texts", inputs[0]


def imported_tokenizer(name: str) -> Callable[[str], Any]:
    """Import ``module:function``. The working folder is searched too, though last."""
    if "" not in sys.path:
        sys.path.append("")
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise ValueError(f"cannot import --tokenizer {name} ({error}); give module:function") from error
    if not callable(function):
        raise ValueError(f"--tokenizer must be module:function, as in jieba:lcut, and {name} is not a function")
    return function  # type: ignore[no-any-return]


def span(text: str) -> tuple[str, str] | None:
    """Return the ends of a span such as 1956-1972 or 2019-01..2020-02, if ``text`` is one."""
    found = re.fullmatch(r"(.+)\.\.(.+)|(\d{3,4})-(\d{3,4})", text.strip())
    return None if found is None else (found[1] or found[3], found[2] or found[4])


def _period(text: str) -> int | str | list[Any]:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if text in ("year", "quarter", "month", "week", "day"):
        return text
    if not all(spans := list(map(span, text.split(",")))):
        raise ArgumentTypeError(f"must be {_PERIODS}, got {text!r}")
    return spans
