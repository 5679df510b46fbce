"""How the original sentences write a word. Nothing here checks bounds."""

from libc.stdint cimport int8_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from timevec._sgd_inner cimport PREFETCH
from timevec.corpus.tokenize._characters cimport DIGIT, LETTER, LOWER, MARK, UPPER, Character, Text, character, text_of

import numpy as np

cdef enum:
    LONG_WORD = 5  # letters; titles leave only shorter words in lower case
    IN_WORD = LETTER | DIGIT | MARK
    SENTENCES_AHEAD = 8


cdef struct Word:
    const uint8_t *spellings
    const int64_t *bounds  # of its three spellings
    uint64_t mask  # the bits of the first eight bytes on which they agree
    uint64_t bits


cdef Word word_of(const uint8_t *spellings, const int64_t *bounds) noexcept nogil:
    cdef Word word = Word(spellings, bounds, 0, 0)
    cdef Py_ssize_t at
    cdef uint8_t first, differing
    for at in range(min(8, bounds[1] - bounds[0], bounds[2] - bounds[1], bounds[3] - bounds[2])):
        first = spellings[bounds[0] + at]
        differing = (first ^ spellings[bounds[1] + at]) | (first ^ spellings[bounds[2] + at])
        (<uint8_t *>&word.mask)[at], (<uint8_t *>&word.bits)[at] = ~differing, first & ~differing
    return word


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


cdef bint stands_at(const Text *text, Py_ssize_t at, const Word *word) noexcept nogil:
    cdef Py_ssize_t spelling, size, before = at - 1
    while before > 0 and text.data[before] & 0xC0 == 0x80:
        before -= 1
    if character(text, before).kind & IN_WORD:
        return False
    for spelling in range(3):
        size = word.bounds[spelling + 1] - word.bounds[spelling]
        if at + size <= text.size and not memcmp(text.data + at, word.spellings + word.bounds[spelling], size):
            if not character(text, at + size).kind & IN_WORD:
                return True
    return False


cdef int8_t case_in(const Text *text, const Word *word, Py_ssize_t readable) noexcept nogil:
    """``readable`` bytes may be read from the start of ``text``."""
    cdef Py_ssize_t first = 0, at
    cdef uint64_t ahead
    cdef int kind
    if not is_prose(text):
        return -1
    while not character(text, first).kind & IN_WORD:
        first += character(text, first).size
    for at in range(first + 1, text.size):
        if at + 8 <= readable:
            memcpy(&ahead, text.data + at, 8)
            if ahead & word.mask != word.bits:
                continue
        if stands_at(text, at, word):
            kind = character(text, at).kind
            if kind & IN_WORD and kind & (LOWER | UPPER):
                return not kind & LOWER
    return -1


def cases(
    const uint8_t[::1] texts,
    const int64_t[:, ::1] spans,
    const Py_ssize_t[::1] owners,
    const uint8_t[::1] spellings,
    const int64_t[::1] bounds,
    bint until_capital,
):
    """Return 1 for each sentence in ``spans`` that writes its word with a capital, 0 if not, and -1 if it cannot tell.

    It cannot where the word comes first, or the sentence is a title or all capitals. ``bounds`` marks out three
    ``spellings`` for each word: in lower case, with a capital, and all capitals. With ``until_capital``, the rest of
    a run of one word's sentences is passed over once a capital is found.
    """
    result = np.full(owners.shape[0], -1, np.int8)
    cdef int8_t[::1] out = result
    cdef Py_ssize_t at, ahead, line
    cdef bint is_done = False
    cdef Text text
    cdef Word word
    with nogil:
        for at in range(owners.shape[0]):
            ahead = min(at + SENTENCES_AHEAD, owners.shape[0] - 1)
            if spans[ahead, 1] > spans[ahead, 0]:
                for line in range(3):
                    PREFETCH(&texts[min(spans[ahead, 0] + 64 * line, spans[ahead, 1] - 1)])
            if at == 0 or owners[at] != owners[at - 1]:
                word, is_done = word_of(&spellings[0], &bounds[3 * owners[at]]), False
            if spans[at, 1] > spans[at, 0] and not is_done:
                text = text_of(&texts[spans[at, 0]], spans[at, 1] - spans[at, 0])
                out[at] = case_in(&text, &word, texts.shape[0] - spans[at, 0])
                is_done = until_capital and out[at] > 0
    return result
