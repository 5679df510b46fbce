"""Users' text, made to stay text in a terminal, a figure or a spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from typing import Any

# Control characters, which start escape codes; line separators; the two marks that reverse what follows them; and
# halves of surrogate pairs, which no encoding can write.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e\ud800-\udfff\ufffe\uffff]")
_CODE = re.compile(f"(?![\t\n]){_UNPRINTABLE.pattern}")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell at each, and at each new line.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|["\x00])*[-=+@－＝＋＠])""")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def printable(text: object) -> str:
    """Return ``text`` on one line, with U+FFFD for each character that would give orders to a terminal or break it."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", str(text))


def spell_out_codes(text: str) -> str:
    """Return ``text`` with what is not `printable`, but for tabs and line feeds, spelt as Python spells it."""
    return _CODE.sub(lambda code: ascii(code[0])[1:-1], text)


@contextmanager
def printable_errors() -> Iterator[None]:
    """Spell out the codes in the message of any error from the block, and of its causes. They may name any file."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None:
            if len(cause.args) == 1 and isinstance(cause.args[0], str):
                cause.args = (spell_out_codes(cause.args[0]),)
            cause = cause.__cause__
        raise


def word_spelling(text: str) -> str:
    """Spell out what pandas would print raw or cannot store, as a vocabulary does. pandas escapes line ends itself."""
    return text if text.isprintable() else "\r".join(map(spell_out_codes, text.split("\r")))


def table_cell(value: Any) -> Any:
    """Return the `word_spelling` of text, and any other value as it is."""
    return word_spelling(value) if isinstance(value, str) else value


def word_spellings(words: Iterable[str]) -> list[str]:
    """Return the `word_spelling` of each of ``words``, quickly if none differs."""
    words = list(words)
    with suppress(TypeError):
        if "".join(words).isprintable():
            return words
    return list(map(table_cell, words))


def spelt_apart(words: list[str], spellings: list[str]) -> list[str]:
    """Return new ``spellings`` of distinct ``words``, with a number after any that another word has."""
    if spellings == words:
        return spellings
    apart, taken = [], set(words)
    for word, spelling in zip(words, spellings, strict=True):
        numbered = chain([spelling], (f"{spelling}_{number}" for number in count(2)))
        apart.append(word if spelling == word else next(free for free in numbered if free not in taken))
        taken.add(apart[-1])
    return apart


def encodable(text: str) -> str:
    """Return ``text`` with U+FFFD for each lone surrogate, so that it can be written as UTF-8."""
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)


def csv_cell(value: Any) -> Any:
    """Return ``value`` for a CSV writer, with an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    return _FORMULA_START.sub("'", encodable(value))
