"""The tokens, sentences and text of documents as they arrive. Text is encoded on a second thread, a batch behind."""

from threading import Thread

import numpy as np

from timevec.corpus.spool import Spool
from timevec.corpus.tokenize._encoder import Encoder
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
    """

    def __init__(self, encoder: Encoder, sentence_per_line: bool | None, keep_text: bool) -> None:
        self.tokens, self.sentence_starts = Spool(np.int32), Spool(np.int64, [0])
        self.sentence_spans, self.texts = Spool(np.int64), Spool(np.uint8)
        self.text_size = 0
        self.finished: list[np.ndarray] = []
        self._failure: Exception | None = None
        self._encoder, self._sentence_per_line, self._keep_text = encoder, sentence_per_line, keep_text
        self._text = bytearray()
        self._n_queued = 0  # bytes that wait to be encoded, which are the last in the text
        self._ends: list[int] = []  # of the documents among them
        self._thread: Thread | None = None

    def queue(self, piece: bytes, is_last: bool = True) -> None:
        """Add a document's text, or the next piece of it."""
        if len(self._text) > _TEXT_HELD:
            self.advance()
        self._text += piece
        self._n_queued += len(piece)
        self.text_size += len(piece)
        if is_last:
            self._ends.append(self.text_size)

    def encoder(self) -> Encoder:
        """Return the encoder, with all that was queued behind it. It is the caller's until more is queued.

        Once it has failed, which was in the document after the last that is finished, this raises that error.
        """
        if self._ends or self._n_queued or self._thread or self._failure:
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
        if self._ends or self._n_queued:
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
