"""Writes docs/api.md from the public signatures and docstrings. A test fails when that page is out of date."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import timevec as tv

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
INTRODUCTION = """\
# API reference

Every public name, after `import timevec as tv`. `help()` on any of them describes its parameters and results in full.
`tv.__version__` is the installed version, as a string.
`python tools/api_reference.py` writes this page from the code.
"""


def entry(name: str, thing: Any, is_method: bool = False) -> str:
    """One item of a list: how ``thing`` is called, and the first sentence of its docstring."""
    paragraph = (inspect.getdoc(thing) or "").split("\n\n")[0].replace("``", "`")
    summary = re.split(r"(?<=\.)\s+(?=[A-Z`])", paragraph)[0]
    if not summary:
        raise ValueError(f"{name} has no docstring")
    call = ""
    if callable(thing) and not (isinstance(thing, type) and issubclass(thing, Warning)):
        given = list(inspect.signature(thing).parameters.values())[is_method:]
        bare = [parameter.replace(annotation=parameter.empty) for parameter in given]
        call = re.sub(r"<function (\w+) at 0x\w+>", r"\1", str(inspect.Signature(bare)))
    text = f"- **`{name}`**{f'`{call}`' if call else ''}<br>{' '.join(summary.split())}"
    return textwrap.fill(text, 120, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def class_entries(name: str, cls: type, instance: str, known: type = object) -> Iterator[str]:
    """The class and its own public members, without those of ``known`` and those that are refused."""
    yield entry(name, cls)
    for member in sorted(dir(cls), key=lambda member: not inspect.ismethod(getattr(cls, member, None))):
        owner = next(base for base in cls.__mro__ if member in vars(base))
        kind = vars(owner)[member]
        is_ours = owner.__module__.startswith("timevec") and not owner.__module__.endswith(("gensim_surface", "holder"))
        if is_ours and not member.startswith("_") and not hasattr(known, member):
            if isinstance(kind, classmethod):
                yield entry(f"{name}.{member}", getattr(cls, member))
            elif callable(kind) or isinstance(kind, property | cached_property):
                yield entry(f"{instance}.{member}", kind, is_method=True)


def module_entries(name: str) -> Iterator[str]:
    module = getattr(tv, name)
    return (entry(f"tv.{name}.{member}", getattr(module, member)) for member in module.__all__)


def render() -> str:
    sections = {
        "Corpus": [
            *class_entries("tv.Corpus", tv.Corpus, "corpus"),
            entry("tv.Tokenizer", tv.Tokenizer),
            entry("tv.Timeline", tv.Timeline),
        ],
        "Training": class_entries("tv.TimeWord2Vec", tv.TimeWord2Vec, "model", known=tv.TemporalVectors),
        "Queries": [
            entry("tv.load", tv.load),
            *class_entries("tv.TemporalVectors", tv.TemporalVectors, "model"),
            entry("tv.UnclearWordWarning", tv.UnclearWordWarning),
        ],
        "Senses": [
            entry("tv.senses", tv.senses),
            *class_entries("tv.Senses", tv.Senses, "senses"),
            entry("tv.SenseFinder", tv.SenseFinder),
            entry("tv.rescore", tv.rescore),
            entry("tv.TransformerEncoder", tv.TransformerEncoder),
        ],
        "Examples and report": [entry("tv.examples", tv.examples), entry("tv.report", tv.report)],
        "Your own words": [entry(f"tv.{name}", getattr(tv, name)) for name in ("examine", "collocates", "shares")],
        "Groups and axes": [entry("tv.compare", tv.compare), entry("tv.track", tv.track)],
        "Plots": module_entries("plot"),
        "Baselines": module_entries("baselines"),
        "Evaluation": module_entries("evaluate"),
    }
    return INTRODUCTION + "".join(f"\n## {title}\n\n" + "\n".join(items) + "\n" for title, items in sections.items())


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
