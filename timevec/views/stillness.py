"""Saying, where a word is shown, whether it is steady, or held still only for want of evidence."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from timevec.vectors import TemporalVectors
from timevec.vectors.verdicts import UnclearWordWarning

GLOSSES = {
    "possible": "evidence for this word alone",
    "steady": "a change that matters is ruled out",
    "unclear": "a change is neither shown nor ruled out",
}


@contextmanager
def said_in_the_view() -> Iterator[None]:
    """Keep the queries from warning of what a figure, a page or a command says itself."""
    with warnings.catch_warnings(action="ignore", category=UnclearWordWarning):
        yield


def remark(model: TemporalVectors, word: str) -> str:
    """Return the verdict on ``word`` with its meaning; nothing for a finding, or for a method without a test."""
    verdict = model.verdicts(word).iloc[0]
    return f"{verdict}: {GLOSSES[verdict]}" if verdict in GLOSSES else ""


def sentence(model: TemporalVectors, word: str) -> str:
    """Say that ``word`` is held still, and what is known of it."""
    return f"{word!r} is held still. Its verdict is {remark(model, word) or model.verdicts(word).iloc[0]}."
