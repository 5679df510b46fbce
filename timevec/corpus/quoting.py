"""Uses of a word as they were written, with the text on either side."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from timevec.corpus.alignment import LETTER, Span, token_spans
from timevec.corpus.finding import Uses
from timevec.support.text import word_spelling

WINDOW = 40
"""Words quoted on each side of a use, at most: enough for nearly every sentence."""

_LETTER = re.compile(LETTER)  # slow to compile, so no part of each word's pattern
_SEARCHES = 2  # phrases in one text; for more, aligning all its words is quicker than compiling a search for each
_LETTERS_A_WORD = 20  # bounds a window in text without spaces


class Quote(NamedTuple):
    """A use and the text around it. Joined, the three are the text with each run of white space as one space.

    Control codes are spelt out, since a quotation is made to be printed.
    """

    left: str
    word: str
    right: str
    is_cut: tuple[bool, bool]  # whether the sentence goes on beyond `left`, and beyond `right`

    @property
    def sentence(self) -> str:
        """The whole quotation, with an ellipsis where it is cut."""
        return "…" * self.is_cut[0] + self.left + self.word + self.right + "…" * self.is_cut[1]


def quote(uses: Uses, window: int = WINDOW) -> list[Quote]:
    """Quote each use's sentence, up to ``window`` words on each side. Where no text was kept, its tokens stand in."""
    corpus, order = uses.corpus, np.argsort(uses.positions, kind="stable")
    quotes: dict[int, Quote] = {}
    lengths = uses.lengths.tolist()
    places = zip(_passages(uses[order]).tolist(), order.tolist(), uses.positions[order].tolist(), strict=True)
    for (first, last, text_start, text_end), group in groupby(places, key=lambda place: place[0]):
        ids, numbers, offsets = corpus.tokens[first:last].tolist(), *zip(*(place[1:] for place in group), strict=True)
        words = [corpus.words[token] for token in ids]
        written = corpus.originals.texts.between(text_start, text_end) if corpus.originals is not None else ""
        text = written or " ".join(words)
        spans = _locate(words, text, [offset - first for offset in offsets], [lengths[number] for number in numbers])
        quotes.update((number, _cut(text, *span, window)) for number, span in zip(numbers, spans, strict=True))
    return [quotes[number] for number in range(len(uses))]


def _passages(uses: Uses) -> np.ndarray:
    """Return the ends in tokens, and in bytes of text, of the least passage around each use whose text is known.

    That is its sentence, unless a custom tokeniser split the document into sentences without saying where.
    """
    corpus, ends = uses.corpus, np.array([0, 1])
    tokens = corpus.sentence_starts[uses.sentences[:, None] + ends]
    if corpus.originals is None or corpus.sentence_spans is None:
        return np.hstack([tokens, np.zeros_like(tokens)])
    spans = corpus.sentence_spans[uses.sentences]
    whole = corpus.originals.texts.starts[corpus.document_sources[uses.documents][:, None] + ends]
    documents = np.hstack([corpus.sentence_starts[corpus.document_starts[uses.documents[:, None] + ends]], whole])
    is_lost = (spans[:, :1] == spans[:, 1:]) & (whole[:, :1] < whole[:, 1:])
    return np.where(is_lost, documents, np.hstack([tokens, spans]))


def _locate(words: list[str], text: str, offsets: list[int], lengths: list[int]) -> Iterator[Span]:
    """Yield where the runs of ``lengths`` words that start at ``offsets`` are written."""
    known: dict[tuple[str, ...], dict[int, Span]] = {}
    aligned: list[Span] = []
    for offset, length in zip(offsets, lengths, strict=True):
        phrase = tuple(words[offset : offset + length])
        if phrase not in known and len(known) < _SEARCHES:
            # Most words are written as they are spelt, and as often as they are counted: then a search is enough.
            starts = [i for i, word in enumerate(words) if word == phrase[0] and tuple(words[i : i + length]) == phrase]
            found = _search(phrase, text)
            known[phrase] = dict(zip(starts, found, strict=True)) if len(starts) == len(found) else {}
        if known.get(phrase):
            yield known[phrase][offset]
        else:
            aligned = aligned or token_spans(words, text)
            yield aligned[offset][0], aligned[offset + length - 1][1]


def _search(phrase: tuple[str, ...], text: str) -> list[Span]:
    spelling = r"\W+".join(re.escape(word).replace("_", r"[\s_]+") for word in phrase)
    spans = (match.span() for match in re.finditer(spelling, text, re.IGNORECASE))
    return [(at, end) for at, end in spans if not (at and _LETTER.match(text, at - 1)) and not _LETTER.match(text, end)]


def _cut(text: str, start: int, end: int, window: int) -> Quote:
    reach = _LETTERS_A_WORD * window
    before, after = text[max(start - reach, 0) : start], text[end : end + reach]
    lefts, rights = before.split(), after.split()
    left = " ".join(lefts[max(len(lefts) - window, 0) :]) + " " * (bool(lefts) and before[-1].isspace())
    right = " " * (bool(rights) and after[0].isspace()) + " ".join(rights[:window])
    is_cut = len(lefts) > window or start > reach, len(rights) > window or end + reach < len(text)
    return Quote(word_spelling(left), word_spelling(" ".join(text[start:end].split())), word_spelling(right), is_cut)
