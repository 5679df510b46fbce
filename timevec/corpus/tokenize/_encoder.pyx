"""Turns text into a stream of ids, one for each distinct spelling.

Spellings are kept exactly as written. Case and Unicode forms are settled later, once for each spelling and not once
for each token.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memchr, memmove

from timevec.corpus.tokenize._boundaries cimport Word, clitic_start, is_only_lines, sentence_end, word_end
from timevec.corpus.tokenize._characters cimport DIGIT, LETTER, NEWLINE, STOP, Character, Text, character, text_of
from timevec.corpus.tokenize._key_table cimport Key, KeyTable, key_of
from timevec.readers._buffer cimport Buffer, push, push32, push64

import numpy as np

cdef enum:
    LONGEST_TOKEN = 10_000
    WORDS_AT_ONCE = 128
    HEAD = 1 << 21  # the bytes of a document that show whether its lines are its sentences

MAX_TOKEN_BYTES = LONGEST_TOKEN
VERBATIM = b"\xff"  # starts the spelling of a token that the user made; UTF-8 never has this byte
WHOLE = b"\xfe"  # starts one that a corpus's makers split off, which is still to be put in its plain form


cdef int refuse_long_token(const unsigned char* token, Py_ssize_t size) except -1 with gil:
    raise ValueError(
        f"the token that starts {token[:40].decode(errors='ignore')!r} has {size:,} bytes, and the limit is"
        f" {LONGEST_TOKEN:,}; remove it, or pass a tokenizer= that splits it"
    )


@cython.final
cdef class Encoder:
    """Collects tokens and sentences until they are taken. Offsets count from the first ever added."""

    cdef KeyTable abbreviations
    cdef Buffer tokens, sentence_ends, sentence_spans, documents
    cdef Buffer pending  # the text whose sentences have not been added yet
    cdef Py_ssize_t left_over  # the bytes of it that have been scanned
    cdef bint by_line
    cdef Key words[WORDS_AT_ONCE]  # found, and not yet among the tokens
    cdef Py_ssize_t n_words
    cdef dict verbatim_ids, whole_ids
    cdef int64_t tokens_taken
    cdef readonly KeyTable spellings
    cdef int64_t n_sentences
    cdef Py_ssize_t unspaced_bytes

    def __init__(self, abbreviations):
        self.abbreviations = KeyTable([word.encode().lower() for word in abbreviations])
        self.tokens, self.sentence_ends, self.sentence_spans = Buffer(), Buffer(), Buffer()
        self.documents, self.pending = Buffer(), Buffer()
        self.spellings = KeyTable()
        self.verbatim_ids, self.whole_ids = {}, {}

    @property
    def waiting_bytes(self):
        return self.tokens.size

    def take(self):
        """Hand over the tokens, the sentences' ends among them, and each sentence's start and end in the text."""
        self.tokens_taken += self.tokens.size // 4
        return self.tokens.take(np.int32), self.sentence_ends.take(np.int64), self.sentence_spans.take(np.int64)

    def take_documents(self):
        """Hand over, for each document that has ended, the sentences, text and unspaced bytes up to its end."""
        return self.documents.take(np.int64).reshape(-1, 3)

    def add_text(self, bytes data not None, int64_t offset, by_line):
        """Add the sentences of UTF-8 text that is kept at ``offset``. If ``by_line`` is None, the text shows it."""
        cdef Text text = text_of(data, len(data))
        cdef bint is_by_line = is_only_lines(text) if by_line is None else by_line
        with nogil:
            self.add_sentences(text, offset, is_by_line, True)

    def add_documents(self, const unsigned char[::1] data, int64_t end, const int64_t[::1] ends, by_line):
        """Add the text up to offset ``end``, in which documents stop at ``ends``. A later call continues the rest."""
        cdef bint is_known = by_line is not None, is_whole
        cdef Py_ssize_t i, size, done = 0
        cdef Text text
        if is_known:
            self.by_line = by_line
        with nogil:
            if data.shape[0]:
                push(self.pending, &data[0], data.shape[0])
            for i in range(ends.shape[0] + 1):
                is_whole = i < ends.shape[0]
                size = self.pending.size - done - (end - ends[i] if is_whole else 0)
                # A sentence that runs through many calls is not scanned again for each.
                if not is_whole and size <= max(2 * self.left_over, 0 if is_known else HEAD):
                    break
                text = text_of(self.pending.data + done, min(size, HEAD))
                if not is_known and not self.left_over:
                    self.by_line = memchr(text.data, c"\n", text.size) != NULL and is_only_lines(text)
                text.size = size
                self.left_over = size - self.add_sentences(text, end - self.pending.size + done, self.by_line, is_whole)
                done += size - self.left_over
                if is_whole:
                    self.end_document(ends[i])
            self.pending.size -= done
            memmove(self.pending.data, self.pending.data + done, self.pending.size)

    cdef Py_ssize_t add_sentences(self, Text text, int64_t offset, bint by_line, bint is_whole) except -1 nogil:
        """Return how many bytes were used. Unless the text ``is_whole``, its last sentence is left."""
        cdef Py_ssize_t start = 0, end, tokens_before = self.tokens.size
        cdef Word first = Word(-1, 0, 0), last = first, word = first
        cdef int gap
        while self.find_word(&text, last.end, not by_line, &word, &gap):
            if first.start < 0:
                first = word
            elif gap & (STOP | NEWLINE):
                end = sentence_end(&text, first, last, word, by_line, self.abbreviations)
                if end >= 0:
                    self.end_sentence(offset + start, offset + end)
                    first, start, tokens_before = word, end, self.tokens.size + 4 * self.n_words
            self.add_word(&text, last.end, word)
            last = word
        self.number_words()
        if not is_whole:
            self.tokens.size = tokens_before
            return start
        if first.start >= 0:
            self.end_sentence(offset + start, offset + text.size)
        return text.size

    def add_lines(self, bytes data not None):
        """Add one sentence, even an empty one, for each line that ends in a line feed."""
        cdef const unsigned char* line = data
        cdef const unsigned char* end = line + <Py_ssize_t>data.rfind(b"\n") + 1
        cdef Text text
        cdef Word word = Word(0, 0, 0)
        cdef Py_ssize_t at
        cdef int gap
        with nogil:
            while line < end:
                text, at = text_of(line, <const unsigned char*>memchr(line, c"\n", end - line) - line), 0
                while self.find_word(&text, at, False, &word, &gap):
                    self.add_word(&text, at, word)
                    at = word.end
                self.end_sentence(0, 0)
                line += text.size + 1
            self.number_words()

    def add_tokens(self, tokens, int64_t start=0, int64_t end=0, bint verbatim=True):
        """Add a sentence of tokens, bar blank ones. Its text is kept from ``start`` to ``end``.

        Unless they are ``verbatim``, punctuation is dropped and each is treated like a word found in text.
        """
        cdef dict ids = self.verbatim_ids if verbatim else self.whole_ids
        cdef Py_ssize_t tokens_before = self.tokens.size
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(f"a token must be a string, got {token!r:.80}")
            known = ids.get(token)
            if known is None:
                known = ids[token] = self.add_spelling(token, verbatim)
            if <int32_t>known >= 0:
                push32(self.tokens, known)
        if self.tokens.size > tokens_before:
            self.end_sentence(start, end)

    cdef object add_spelling(self, token, bint verbatim):
        cdef bytes spelling = (VERBATIM if verbatim else WHOLE) + token.encode("utf-8", "surrogatepass")
        if len(spelling) - 1 > LONGEST_TOKEN:
            refuse_long_token(spelling, len(spelling) - 1)
        is_word = token.strip() if verbatim else any(map(str.isalnum, token))
        return self.spellings.add(spelling, len(spelling)) if is_word else -1

    cdef inline bint find_word(
        self, const Text* text, Py_ssize_t at, bint wrapped, Word* word, int* gap
    ) noexcept nogil:
        """Find the first word from ``at`` on, and the kinds of character in the gap before it."""
        cdef Character here
        gap[0] = 0
        while at < text.size:
            here = character(text, at)
            if here.kind & (LETTER | DIGIT):
                word[0] = Word(at, word_end(text, at, wrapped, &self.unspaced_bytes), here.kind)
                return True
            gap[0] |= here.kind
            at += here.size
        return False

    cdef inline int add_word(self, const Text* text, Py_ssize_t earliest, Word word) except -1 nogil:
        if word.end - word.start <= 2:
            word.start = clitic_start(text, earliest, word)
        elif word.end - word.start > LONGEST_TOKEN:
            self.n_words = 0  # their text will be gone
            refuse_long_token(text.data + word.start, word.end - word.start)
        self.words[self.n_words] = key_of(text.data + word.start, word.end - word.start)
        self.n_words += 1
        return self.number_words() if self.n_words == WORDS_AT_ONCE else 0

    cdef int number_words(self) except -1 nogil:
        cdef int32_t ids[WORDS_AT_ONCE]
        cdef Py_ssize_t count = self.n_words
        self.n_words = 0
        self.spellings.add_all(self.words, count, ids)
        return push(self.tokens, ids, 4 * count)

    cdef int end_sentence(self, int64_t start, int64_t end) except -1 nogil:
        push64(self.sentence_ends, self.tokens_taken + self.tokens.size // 4 + self.n_words)
        push64(self.sentence_spans, start)
        push64(self.sentence_spans, end)
        self.n_sentences += 1
        return 0

    cpdef int end_document(self, int64_t text_size) except -1 nogil:
        push64(self.documents, self.n_sentences)
        push64(self.documents, text_size)
        return push64(self.documents, self.unspaced_bytes)
