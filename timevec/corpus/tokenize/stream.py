"""The tokens, sentences and text of documents as they arrive. Text is encoded on a second thread, a batch behind."""

from threading import Thread

import numpy as np

from timevec.corpus.spool import Spool
from timevec.corpus.tokenize._encoder import Encoder, has_word
from timevec.corpus.vocabulary import check_word_count

_TEXT_HELD = 3 << 19  # bytes, which make about as many tokens as are held
_TOKEN_BYTES_HELD = 1 << 20


class TokenStream:
    """Runs an encoder and stores what it makes. Only the encoder's own code runs on the second thread.

    Attributes
    ----------
    text_size : int
        In bytes, whether the text is kept or not.
    finished : list of int64 arrays of shape (documents, 3)
        For the caller to take: the sentences, bytes of text and unspaced bytes up to the end of each document.
    failure : Exception or None
        What the encoder raised, in the document after the last that is finished.
    """

    def __init__(self, encoder: Encoder, sentence_per_line: bool | None, keep_text: bool) -> None:
        self.tokens, self.sentence_starts = Spool(np.int32), Spool(np.int64, [0])
        self.sentence_spans, self.texts = Spool(np.int64), Spool(np.uint8)
        self.text_size = 0
        self.finished: list[np.ndarray] = []
        self.failure: Exception | None = None
        self._encoder, self._sentence_per_line, self._keep_text = encoder, sentence_per_line, keep_text
        self._text = bytearray()
        self._ends: list[int] = []  # of the pieces that wait to be encoded, which are the last in the text
        self._continued: list[int] = []  # those that do not end their document
        self._start = 0  # of the first of them
        self._thread: Thread | None = None

    def queue(self, piece: bytes, is_last: bool = True) -> bool:
        """Add a document's text, or the next piece of it, and tell whether that has a word."""
        if len(self._text) > _TEXT_HELD:
            self.advance()
        if not self._ends:
            self._start = self.text_size
        if not is_last:
            self._continued.append(len(self._ends))
        self._text += piece
        self.text_size += len(piece)
        self._ends.append(self.text_size)
        return has_word(piece)

    def encoder(self) -> Encoder:
        """Return the encoder, with all that was queued behind it. It is the caller's until more is queued."""
        if self._ends or self._thread is not None:
            self._join()
            self._encode(*self._next_batch())
            self._join()
        return self._encoder

    def keep(self, text: bytes) -> int:
        """Store text that the caller encodes, and return where it starts."""
        self._text += text
        self.text_size += len(text)
        return self.text_size - len(text)

    def store_if_much(self) -> None:
        """Bound the memory, while the caller has the encoder."""
        if self._encoder.waiting_bytes > _TOKEN_BYTES_HELD or len(self._text) > _TEXT_HELD:
            self.advance()

    def advance(self) -> None:
        """Store all that has been encoded, and start on what is queued."""
        self._join()
        check_word_count(len(self._encoder.spellings))
        (tokens, ends, spans), documents = self._encoder.take(), self._encoder.take_documents()
        if self._ends:
            thread = Thread(target=self._encode, name="timevec-encoder", args=self._next_batch())
            thread.start()
            self._thread = thread
        text, self._text = self._text, bytearray()
        self.tokens.append(tokens)
        self.sentence_starts.append(ends)
        if self._keep_text:
            self.sentence_spans.append(spans)
            self.texts.append(np.frombuffer(text, np.uint8))
        if len(documents):
            self.finished.append(documents)

    def wait(self) -> None:
        """Let the second thread end, whatever it has found."""
        if self._thread is not None:
            self._thread.join()
            self._thread = None

    def _next_batch(self) -> tuple[bytearray, int, np.ndarray, np.ndarray]:
        bounds, is_last = np.array([self._start, *self._ends], np.int64), np.ones(len(self._ends), np.uint8)
        is_last[self._continued] = False
        self._ends, self._continued = [], []
        return self._text, self.text_size - len(self._text), bounds, is_last

    def _encode(self, text: bytearray, offset: int, bounds: np.ndarray, is_last: np.ndarray) -> None:
        try:
            self._encoder.add_pieces(text, offset, bounds, is_last, self._sentence_per_line)
        except Exception as error:
            self.failure = error

    def _join(self) -> None:
        self.wait()
        if self.failure is not None:
            self.finished.append(self._encoder.take_documents())
            raise self.failure
