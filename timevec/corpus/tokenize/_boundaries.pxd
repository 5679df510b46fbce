from timevec.corpus.tokenize._characters cimport Text
from timevec.corpus.tokenize._key_table cimport KeyTable


cdef struct Word:
    Py_ssize_t start, end
    int kind  # of its first character


cdef Py_ssize_t word_end(const Text* text, Py_ssize_t start, bint wrapped, Py_ssize_t* unspaced) noexcept nogil
cdef Py_ssize_t sentence_end(
    const Text* text, Word first, Word last, Word next, bint by_line, KeyTable abbreviations
) noexcept nogil
cdef Py_ssize_t clitic_start(const Text* text, Py_ssize_t earliest, Word word) noexcept nogil
cdef bint is_only_lines(Text text) noexcept nogil
