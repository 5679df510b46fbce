"""Parses n-gram lines, and draws the sample as it goes.

The sample. Every single use of an n-gram gets a uniform random key, which depends only on the seed, the n-gram and the
year; a period's sample is the uses with the smallest keys. A row's keys are made in rising order, so those above the
cut are never made. The cut is known beforehand only to lie between two bounds: uses below the lower are just counted,
and the few between the bounds are listed with their keys, to be settled when all shards are in.
"""

cimport cython
from libc.math cimport expm1, log1p
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memchr, memcmp, strlen, strspn

from timevec.readers._buffer cimport Buffer, push, push32, push64
from timevec.readers._hashing cimport hash_of, mix

import numpy as np

cdef enum:
    YEARS = 10_000
    MOST_DIGITS = 15

N_YEARS = YEARS

ctypedef const unsigned char* Cursor

cdef const char* TAGS[15]
TAGS[:] = [
    b"NOUN", b"VERB", b"ADJ", b"ADV", b"PRON", b"DET", b"ADP", b"NUM", b"CONJ", b"PRT", b"X", b".",
    b"START", b"END", b"ROOT",
]


cdef bint is_tagged(Cursor start, Cursor end) noexcept nogil:
    """Tell whether an n-gram has a word with a tag (``to_PRT``) or a placeholder (``_NOUN_``, ``_START_``)."""
    cdef Cursor at = start, stop
    cdef Py_ssize_t size
    cdef int tag
    while True:
        at = <Cursor>memchr(at, c"_", end - at)
        if at == NULL:
            return False
        at += 1
        stop = at
        while stop < end and stop[0] != c" " and stop[0] != c"_":
            stop += 1
        size = stop - at
        if stop < end and stop[0] == c"_" and (at - 1 == start or (at - 2)[0] == c" "):
            stop += 1
        if size and (stop == end or stop[0] == c" "):
            for tag in range(15):
                if TAGS[tag][0] == at[0] and <Py_ssize_t>strlen(TAGS[tag]) == size and memcmp(TAGS[tag], at, size) == 0:
                    return True


cdef inline Cursor read_number(Cursor at, int64_t* value) noexcept nogil:
    """Return the end of the digits at ``at``, or NULL if there are none or too many. A line feed must lie ahead."""
    cdef Cursor start = at
    cdef uint64_t number = 0
    while <unsigned char>(at[0] - c"0") < 10:
        number = number * 10 + (at[0] - c"0")
        at += 1
    value[0] = <int64_t>number
    return at if <size_t>(at - start - 1) < MOST_DIGITS else NULL


@cython.final
cdef class NgramParser:
    """Reads the lines of one shard.

    Parameters
    ----------
    n_numbers : int
        How many numbers follow the n-gram: none, a count, or a year, a count and up to two more.
    grouped : bool
        Whether a line has many such groups, with commas inside them, as in the 2020 release.
    year : int
        The year of lines that give none.
    periods : int32 array of shape (N_YEARS,)
        Each year's period, or -1 to leave it out.
    bounds : float64 array of shape (periods, 2) or None
        Each period's lower and upper bound on the keys; 1 keeps every use. With None, uses are only totalled.
    seed : int
    """

    cdef int n_numbers
    cdef bint grouped
    cdef int64_t year
    cdef const int32_t[::1] periods
    cdef const double[:, ::1] bounds
    cdef bint keeps_rows
    cdef uint64_t seed
    cdef readonly object period_uses  # seen so far, sampled or not
    cdef double[::1] uses
    cdef Buffer text, entry_ngrams, entry_periods, entry_counts, marginal_entries, marginal_keys
    cdef int64_t n_ngrams, n_entries
    # The n-gram in hand
    cdef Cursor ngram
    cdef Py_ssize_t ngram_size
    cdef uint64_t ngram_hash
    cdef bint tagged, is_stored
    cdef int32_t last_period
    cdef readonly int64_t n_lines, n_tagged, n_outside

    def __init__(self, int n_numbers, bint grouped, int64_t year, periods, bounds, uint64_t seed):
        self.n_numbers, self.grouped, self.year = n_numbers, grouped, year
        self.periods, self.bounds, self.keeps_rows = periods, bounds, bounds is not None
        self.seed = mix(seed + 1)
        self.uses = self.period_uses = np.zeros(YEARS)
        self.text, self.marginal_entries, self.marginal_keys = Buffer(), Buffer(), Buffer()
        self.entry_ngrams, self.entry_periods, self.entry_counts = Buffer(), Buffer(), Buffer()

    def take_text(self):
        """Hand over the n-grams kept since the last call, one a line."""
        return self.text.take(np.uint8).tobytes()

    def take_entries(self):
        """Hand over the entries made since the last call: each is an n-gram's position, a period and a count."""
        return {
            "entry_ngrams": self.entry_ngrams.take(np.int64),
            "entry_periods": self.entry_periods.take(np.int32),
            "entry_counts": self.entry_counts.take(np.int64),
            "marginal_entries": self.marginal_entries.take(np.int64),
            "marginal_keys": self.marginal_keys.take(np.float64),
        }

    def parse(self, bytes lines not None):
        """Read whole lines, and return the offset of the first that is malformed, or -1."""
        if not lines.endswith(b"\n"):
            raise ValueError("the last line must end in a line feed")
        cdef Cursor start = lines
        cdef Cursor at = start, end = start + len(lines), line = start
        self.ngram_size = -1
        with nogil:
            while at != NULL and at < end:
                line = at
                self.n_lines += 1
                self.read_line(&at, end)
        return -1 if at != NULL else line - start

    cdef inline int read_line(self, Cursor* cursor, Cursor end) except -1 nogil:
        """Move ``cursor`` to the next line, or set it to NULL if this one is malformed."""
        cdef Cursor line = cursor[0], at = line + self.ngram_size
        cdef int64_t numbers[4]
        cdef int i
        cdef unsigned char separator = c"," if self.grouped else c"\t"
        cursor[0] = NULL
        # Google repeats an n-gram on one line for each year.
        if not (0 <= self.ngram_size < end - line and at[0] == c"\t" and memcmp(line, self.ngram, at - line) == 0):
            at = <Cursor>memchr(line, c"\n", end - line)
            if line[0] <= c" " and line + strspn(<const char*>line, " \t\r\f\v\x1a") == at:  # a blank line
                cursor[0] = at + 1
                return 0
            cursor[0] = <Cursor>memchr(line, c"\t", at - line)
            if cursor[0] != NULL:
                at, cursor[0] = cursor[0], NULL
            self.start_ngram(line, at)
        if self.tagged:
            self.n_tagged += 1
            line = <Cursor>memchr(at, c"\n", end - at) + 1
            if line < end:  # the last line is read even so, in case the shard was cut there
                cursor[0] = line
                return 0
        numbers[0] = 1
        while True:
            for i in range(self.n_numbers):
                if at[0] != (separator if i else c"\t"):
                    return 0
                at = read_number(at + 1, &numbers[i])
                if at == NULL:
                    return 0
            if self.n_numbers < 2:
                # Nothing stops such a file from repeating a line, and each repeat needs keys of its own.
                self.add_uses(self.year, numbers[0], self.n_lines * YEARS)
            elif numbers[0] < YEARS:
                self.add_uses(numbers[0], numbers[1], 0)
            else:
                return 0
            if not (self.grouped and at[0] == c"\t" and at[1] > c" "):
                break
        while at[0] == c"\r" or at[0] == c" " or at[0] == c"\t":
            at += 1
        if at[0] == c"\n":
            cursor[0] = at + 1
        return 0

    cdef inline void start_ngram(self, Cursor start, Cursor end) noexcept nogil:
        self.ngram, self.ngram_size = start, end - start
        while end > start and (end - 1)[0] == c"\r":
            end -= 1
        self.tagged, self.is_stored = is_tagged(start, end), False
        if self.keeps_rows and not self.tagged:
            self.ngram_hash = mix(hash_of(start, end - start) ^ self.seed)

    cdef inline int add_uses(self, int64_t year, int64_t count, uint64_t salt) except -1 nogil:
        cdef int32_t period = self.periods[year]
        cdef int64_t sure = 0
        cdef uint64_t state
        cdef double key = 0, uniform, lower, upper
        if period < 0 or self.tagged:
            self.n_outside += not self.tagged
            return 0
        self.uses[period] += count
        if not self.keeps_rows or count == 0:
            return 0
        lower, upper = self.bounds[period, 0], self.bounds[period, 1]
        if lower >= 1:
            return self.add_entry(period, count)
        state = mix(self.ngram_hash + salt + year)
        while count:
            state += 0x9E3779B97F4A7C15ULL
            uniform = <int64_t>(mix(state) >> 11) * (1.0 / 9007199254740992.0)
            if uniform > count * upper:  # the next key is at least uniform / count; most rows stop here
                break
            key -= (1 - key) * expm1(log1p(-uniform) / count)  # the least of `count` keys above the last
            if key > upper:
                break
            count -= 1
            if key < lower:
                sure += 1
            else:
                self.add_entry(period, 0)
                push64(self.marginal_entries, self.n_entries - 1)
                push(self.marginal_keys, &key, 8)
        return self.add_entry(period, sure) if sure else 0

    cdef inline int add_entry(self, int32_t period, int64_t count) except -1 nogil:
        if not self.is_stored:
            push(self.text, self.ngram, self.ngram_size)
            push(self.text, b"\n", 1)
            self.n_ngrams += 1
            self.is_stored, self.last_period = True, -1
        if period == self.last_period:
            (<int64_t*>(self.entry_counts.data + self.entry_counts.size - 8))[0] += count
            return 0
        push64(self.entry_ngrams, self.n_ngrams - 1)
        push32(self.entry_periods, period)
        push64(self.entry_counts, count)
        self.n_entries += 1
        self.last_period = period
        return 0
