"""Turns documents into one stream of tokens, whichever form they have and whoever's tokeniser splits them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, filterfalse, groupby
from threading import Thread
from typing import Any

import numpy as np

from timevec.corpus.spool import Spool
from timevec.corpus.tokenize._characters import STOPS
from timevec.corpus.tokenize._encoder import Encoder
from timevec.corpus.tokenize.tokenizer import Tokenizer, with_line_breaks
from timevec.corpus.vocabulary import check_word_count
from timevec.readers.documents import LongText
from timevec.readers.formats.records import Sentence
from timevec.support import checks
from timevec.time.times import is_missing

AnyTokenizer = Tokenizer | Callable[[str], Iterable[str] | Iterable[Iterable[str]]] | None

_TEXT_HELD = 3 << 19  # bytes, which make about as many tokens as are held
_TOKEN_BYTES_HELD = 1 << 20
_WORDS_IN_NO_TOKEN = 10
# Not emoticons, emoji or symbols, which a tokeniser of tweets keeps on purpose.
_MARKS = re.compile(rf"""[{STOPS}"'`«»\u2010-\u201f、-〃〈-】،؛¿¡-]+|[,;:()\[\]{{}}，；：（）·]""")


class TokenStream:
    """Runs an encoder and stores what it makes. Plain text is encoded on a second thread, a batch behind.

    Attributes
    ----------
    text_size : int
        In bytes, whether the text is kept or not.
    finished : list of int64 arrays of shape (documents, 3)
        For the caller to take: the sentences, bytes of text and unspaced bytes up to the end of each document.
    """

    def __init__(self, tokenizer: AnyTokenizer, sentence_per_line: bool | None, keep_text: bool) -> None:
        if tokenizer is not None and (not callable(tokenizer) or tokenizer is Tokenizer):
            raise ValueError(f"tokenizer must be a Tokenizer() or a function from text to tokens, got {tokenizer!r}")
        checks.one_of("sentence_per_line", sentence_per_line, (None, True, False))
        checks.one_of("keep_text", keep_text, (True, False))
        self.tokenizer = tokenizer if isinstance(tokenizer, Tokenizer) else Tokenizer()
        self._custom = None if isinstance(tokenizer, Tokenizer) else tokenizer
        self._encoder, self._sentence_per_line, self.keep_text = self.tokenizer.encoder(), sentence_per_line, keep_text
        self._has_paragraphs = False
        self.tokens, self.sentence_starts = Spool(np.int32), Spool(np.int64, [0])
        self.sentence_spans, self.texts = Spool(np.int64), Spool(np.uint8)
        self.text_size = 0
        self.finished: list[np.ndarray] = []
        self._failure: Exception | None = None
        self._text = bytearray()
        self._n_queued = 0  # bytes that wait to be encoded, which are the last in the text
        self._ends: list[int] = []  # of the documents among them
        self._thread: Thread | None = None

    def split(self, text: str) -> list[Iterable[str]]:
        """Return the sentences of a short text without adding it.

        Unless the user's tokeniser finds the sentences itself, its punctuation marks end them, and are dropped.
        """
        if self._custom is None:
            return list(self.tokenizer(text))
        items = _listed(self._custom(text))
        if not items or not isinstance(items[0], str):
            return items
        try:
            marks = set(filter(_MARKS.fullmatch, set(filterfalse(str.isalnum, items))))
        except TypeError:
            return [items]  # the encoder names the item that is no string
        stops = set() if self._sentence_per_line else {mark for mark in marks if not set(mark).isdisjoint(STOPS)}
        runs = (run for is_stop, run in groupby(items, stops.__contains__) if not is_stop) if stops else [items]
        return [list(filterfalse(marks.__contains__, run)) for run in runs] if marks else [items]

    def add(self, content: Any) -> None:
        """Add a string, a long text, a list of tokens or a list of sentences."""
        if self._custom is None and isinstance(content, str):
            return self._queue((with_line_breaks(content) if "_" in content else content).encode("utf-8", "replace"))
        if isinstance(content, LongText):
            pieces = chain([first := next(content.pieces, "")], content.pieces)
            if self._custom is None and not isinstance(first, Sentence):
                for piece in pieces:
                    self._queue(_as_utf8(piece), is_last=False)
                return self._queue(b"")
            self._add_pieces(self.encoder(), pieces)
        else:
            self._add_now(self.encoder(), content)
        self._encoder.end_document(self.text_size)
        self._store_if_much()

    def _add_now(self, encoder: Encoder, content: Any) -> None:
        """Add what needs Python to split it. A missing value adds nothing."""
        if isinstance(content, str) and self._custom is not None:
            self._add_custom(encoder, with_line_breaks(content))
        elif isinstance(content, str):
            data = with_line_breaks(content).encode("utf-8", "replace")
            encoder.add_text(data, self._keep(data), self._sentence_per_line)
        elif type(content) is list and content and type(content[0]) is str and not self._is_text(content):
            encoder.add_tokens(content)
        elif not is_missing(content):
            for sentence in _sentences(content):
                tokens = sentence if type(sentence) is list else list(sentence)
                if self._is_text(tokens):
                    self._add_now(encoder, "\n\n".join(tokens) + "\n")
                else:
                    encoder.add_tokens(tokens)
                self._store_if_much()

    def _is_text(self, items: list[Any]) -> bool:
        """Where other documents are lists of paragraphs, so are ``["Applause."]`` and ``["Thank you"]``."""
        if _is_running_text(items):
            self._has_paragraphs = True
            return True
        is_strings = self._has_paragraphs and bool(items) and all(isinstance(item, str) for item in items)
        return is_strings and (len(items) == 1 or 2 * sum(" " in item for item in items) >= len(items))

    def _add_pieces(self, encoder: Encoder, pieces: Iterator[Any]) -> None:
        """Add the sentences of an annotated file, or text for the user's tokeniser, which is given it whole."""
        texts = []
        for piece in pieces:
            if isinstance(piece, Sentence):
                start, tokens = self._keep(f"{piece.text}\n".encode()), piece.tokens
                if self._custom is not None:
                    tokens = list(chain.from_iterable(_sentences(self._custom(" ".join(tokens)))))
                encoder.add_tokens(tokens, start, self.text_size, self._custom is not None)
            elif self._sentence_per_line:
                self._add_custom(encoder, _as_utf8(piece).decode())
            else:
                texts.append(_as_utf8(piece))
            self._store_if_much()
        if texts:
            self._add_custom(encoder, b"".join(texts).decode())

    def _add_custom(self, encoder: Encoder, text: str) -> None:
        for part in text.splitlines(keepends=True) if self._sentence_per_line else [text]:
            start = self._keep(part.encode("utf-8", "replace"))
            sentences = self.split(part.rstrip("\r\n") if self._sentence_per_line else part)
            for sentence in sentences:
                encoder.add_tokens(sentence, start, self.text_size if len(sentences) == 1 else start)

    def _queue(self, piece: bytes, is_last: bool = True) -> None:
        """Add a document's text, or the next piece of it."""
        if len(self._text) > _TEXT_HELD:
            self.advance()
        self._text += piece
        self._n_queued += len(piece)
        self.text_size += len(piece)
        if is_last:
            self._ends.append(self.text_size)

    def encoder(self) -> Encoder:
        """Return the encoder, with all that was queued behind it.

        Once it has failed, which was in the document after the last that is finished, this raises that error.
        """
        if self._ends or self._n_queued or self._thread or self._failure:
            self._join()
            self._encode(*self._next_batch())
            self._join()
        return self._encoder

    def _keep(self, text: bytes) -> int:
        """Store text that is encoded here and now, and return where it starts."""
        self._text += text
        self.text_size += len(text)
        return self.text_size - len(text)

    def _store_if_much(self) -> None:
        if self._encoder.waiting_bytes > _TOKEN_BYTES_HELD or len(self._text) > _TEXT_HELD:
            self.advance()

    def advance(self) -> None:
        """Store all that has been encoded, and start on what is queued."""
        self._join()
        check_word_count(len(self._encoder.spellings))
        (tokens, ends, spans), documents = self._encoder.take(), self._encoder.take_documents()
        if self._ends or self._n_queued:
            thread = Thread(target=self._encode, name="timevec-encoder", args=self._next_batch())
            thread.start()
            self._thread = thread
        self.tokens.append(tokens)
        self.sentence_starts.append(ends)
        if self.keep_text:
            self.sentence_spans.append(spans)
            self.texts.append(np.frombuffer(self._text, np.uint8))
        self._text = bytearray()
        if len(documents):
            self.finished.append(documents)

    def _next_batch(self) -> tuple[bytearray, int, np.ndarray]:
        batch = self._text[len(self._text) - self._n_queued :], self.text_size, np.array(self._ends, np.int64)
        self._ends, self._n_queued = [], 0
        return batch

    def _encode(self, text: bytearray, end: int, ends: np.ndarray) -> None:
        try:
            self._encoder.add_documents(text, end, ends, self._sentence_per_line)
        except Exception as error:
            self._failure = error

    def _join(self) -> None:
        if self._thread is not None:
            self._thread.join()
            self._thread = None
        if self._failure is not None:
            self.finished.append(self._encoder.take_documents())
            raise self._failure


def _as_utf8(piece: str | bytes) -> bytes:
    if isinstance(piece, str):
        return with_line_breaks(piece).encode()
    return with_line_breaks(piece.decode()).encode() if b"_" in piece else piece


def _listed(content: Any) -> list[Any]:
    """Return tokens, or sentences of them, as a list. spaCy's ``Doc`` has sentences only if its pipeline finds them."""
    if type(content) is list and content and type(content[0]) is str:
        return content
    if hasattr(content, "has_annotation") and content.has_annotation("SENT_START"):
        return [[token.text for token in sentence if not token.is_punct] for sentence in content.sents]
    if not _is_sequence(content):
        advice = "; decode it first" if isinstance(content, bytes) else ""
        raise TypeError(f"expected a list of tokens or a list of token lists, got {content!r:.80}{advice}")
    items = [token.text for token in content] if hasattr(content, "has_annotation") else list(content)
    for item in filterfalse(_is_sequence, items) if items and not isinstance(items[0], str) else ():
        raise TypeError(f"expected a list of strings or a list of such lists, but it holds {item!r:.80}")
    return items


def _sentences(content: Any) -> list[Iterable[str]]:
    items = _listed(content)
    return [items] if items and isinstance(items[0], str) else items


def _is_running_text(items: list[Any]) -> bool:
    """Tell a list of sentences or paragraphs from a list of tokens, a few of which may be like "New York"."""
    try:
        joined = "".join(items)
    except TypeError:
        return False  # the encoder names the item that is no string
    if " " not in joined and "。" not in joined:
        return False
    sizes = [len(item.split()) for item in items]
    has_sentence = any(
        (size > 1 and item.rstrip("\"'”’» \n")[-1:] in ".!?") or (len(item) > 2 and "。" in item)
        for size, item in zip(sizes, items, strict=True)
    )
    is_mostly_runs = 2 * sum(size > 1 for size in sizes) >= len(items) or " " not in joined
    is_long = max(sizes) >= _WORDS_IN_NO_TOKEN or sum(sizes) >= 3 * len(items)
    return is_long or (has_sentence and is_mostly_runs) or (len(items) > 2 and min(sizes) > 1)


def _is_sequence(value: Any) -> bool:
    return type(value) is list or (isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping))
