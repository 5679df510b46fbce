"""How the original sentences write a word. Nothing here checks bounds."""

from libc.stdint cimport int8_t, int64_t, uint8_t
from libc.string cimport memchr, memcmp, strlen

from timevec._sgd_inner cimport PREFETCH
from timevec.corpus.tokenize._characters cimport DIGIT, LETTER, LOWER, MARK, UPPER, Character, Text, character, text_of

import numpy as np

cdef enum:
    LONG_WORD = 5  # letters; titles leave only shorter words in lower case
    IN_WORD = LETTER | DIGIT | MARK
    SENTENCES_AHEAD = 8


cdef bint is_prose(const Text *text) noexcept nogil:
    """Whether a long word starts in lower case. Where words end cannot be foreseen, so that takes no branch."""
    cdef Py_ssize_t at = 0
    cdef int n_letters = 0, was_in_word = False, is_in_word
    cdef Character current
    while at < text.size and n_letters < LONG_WORD:
        current = character(text, at)
        is_in_word = current.kind & IN_WORD != 0
        n_letters = -is_in_word & (n_letters + ((n_letters > 0) | (current.kind & LOWER != 0) & (was_in_word ^ 1)))
        at, was_in_word = at + current.size, is_in_word
    return n_letters >= LONG_WORD


cdef Py_ssize_t find(const Text *text, const uint8_t *word, Py_ssize_t at, Py_ssize_t end) noexcept nogil:
    """Where ``word`` first stands whole between ``at`` and ``end``, or else ``end``."""
    cdef Py_ssize_t size = strlen(<const char *>word), before
    cdef const uint8_t *found
    while at < end:
        found = <const uint8_t *>memchr(text.data + at, word[0], end - at)
        if found == NULL:
            break
        at = found - text.data
        if at + size <= text.size and not memcmp(found, word, size) and not character(text, at + size).kind & IN_WORD:
            before = at - 1
            while before > 0 and text.data[before] & 0xC0 == 0x80:
                before -= 1
            if not character(text, before).kind & IN_WORD:
                return at
        at += 1
    return end


cdef int8_t case_in(const Text *text, const uint8_t *spellings, Py_ssize_t width, bint only_capital) noexcept nogil:
    cdef Py_ssize_t first = 0, at
    while first < text.size and not character(text, first).kind & IN_WORD:
        first += character(text, first).size
    at = find(text, spellings + 2 * width, first + 1, find(text, spellings + width, first + 1, text.size))
    if at < text.size or not only_capital:
        at = find(text, spellings, first + 1, at)
    if not character(text, at).kind & (LOWER | UPPER) or not is_prose(text):
        return -1
    return not character(text, at).kind & LOWER


def cases(
    const uint8_t[::1] texts,
    const int64_t[:, ::1] spans,
    const Py_ssize_t[::1] owners,
    const uint8_t[:, :, ::1] spellings,
    bint until_capital,
):
    """Return 1 for each sentence in ``spans`` that writes its word with a capital, 0 if not, and -1 if it cannot tell.

    It cannot where the word comes first, or the sentence is a title or all capitals. Each word has three ``spellings``,
    which end with a zero: in lower case, with a capital, and all capitals. With ``until_capital``, only the first
    capital in a run of one word's sentences is sought.
    """
    result = np.full(owners.shape[0], -1, np.int8)
    cdef int8_t[::1] out = result
    cdef Py_ssize_t at, ahead, line, done = -1
    cdef Text text
    with nogil:
        for at in range(owners.shape[0]):
            ahead = min(at + SENTENCES_AHEAD, owners.shape[0] - 1)
            for line in range(spans[ahead, 0], min(spans[ahead, 1], spans[ahead, 0] + 192), 64):
                PREFETCH(&texts[line])
            if spans[at, 1] > spans[at, 0] and owners[at] != done:
                text = text_of(&texts[spans[at, 0]], spans[at, 1] - spans[at, 0])
                out[at] = case_in(&text, &spellings[owners[at], 0, 0], spellings.shape[2], until_capital)
                done = owners[at] if until_capital and out[at] > 0 else -1
    return result
