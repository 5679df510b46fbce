"""The report: a model's findings, a style sheet and a script, in one self-contained web page."""

import base64
import hashlib
import json
from html import escape
from importlib import resources
from string import Template

from timevec.corpus import Corpus
from timevec.support import saving
from timevec.support.saving import FilePath
from timevec.support.text import encodable
from timevec.vectors import Model, result_of
from timevec.vectors.parts import Words
from timevec.views.report.findings import findings

_SCRIPTS = ("vocabulary", "charts", "saving", "wording", "word", "list", "opening", "report")


def report(
    model: Model,
    path: FilePath,
    corpus: Corpus | None = None,
    *,
    topn: int = 200,
    words: Words | None = None,
    title: str = "Words that changed",
    min_count: int | None = None,
    cite: Words | None = None,
) -> None:
    """Write one web page, which works offline, on the words that changed.

    It opens with the main findings, and has a timeline, a list, and a page for each word. A search answers for any
    word, so the file holds the model's whole vocabulary.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    path : path
    corpus : Corpus, optional
        Adds the listed words' senses and sentences. Anyone who gets the page can read those, with their sources.
    topn : int
        How many words to list, at most 2,000. Where the method has q-values, only findings are listed.
    words : list of str, optional
        List these instead.
    title : str
    min_count : int
        The uses that a period needs for a word to be attested in it.
    cite : list of str, optional
        The kept columns, or "id", that follow a sentence's date as its source. By default, the first four that are not
        the model's ``groups`` or ``control``, and the id.
    """
    model = result_of(model)
    saving.check_destination(path)
    content = findings(model, corpus, topn, words, min_count, cite)
    data = json.dumps(content, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    style, script = _asset("report.css"), "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    page = Template(_asset("report.html")).substitute(
        title=escape(title),
        # Only these two run or apply, and nothing is fetched, whatever the corpus holds.
        policy=f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=style,
        script=script,
        data=data.replace("<", r"\u003c"),  # so that no text can close the element that holds it
    )
    with saving.replacing(path) as file:
        file.write(encodable(page).encode())


def _asset(name: str) -> str:
    return resources.files("timevec.views.report").joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
