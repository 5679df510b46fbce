cimport cython

from timevec.corpus.tokenize._characters cimport Text
from timevec.corpus.tokenize._key_table cimport KeyTable


cdef struct Word:
    Py_ssize_t start, end
    int kind  # of its first character


@cython.final
cdef class Boundaries:
    cdef KeyTable abbreviations, before_numbers, openers, elisions

    cdef Py_ssize_t word_end(
        self, const Text* text, Py_ssize_t start, bint wrapped, Py_ssize_t* unspaced
    ) noexcept nogil
    cdef Py_ssize_t sentence_end(self, const Text* text, Word first, Word last, Word next, bint by_line) noexcept nogil
    cdef bint is_elision(self, const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t next) noexcept nogil
    cdef bint elides_apart(self, const Text* text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t after) noexcept nogil
    cdef bint dot_ends_sentence(self, const Text* text, Word first, Word last, Word next) noexcept nogil


cdef Py_ssize_t clitic_start(const Text* text, Py_ssize_t earliest, Word word) noexcept nogil
cdef bint is_only_lines(Text text) noexcept nogil
