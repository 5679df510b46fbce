"""Unit vectors at one byte a number, each with its largest error, which rule out nearly all words of a search.

By the Cauchy-Schwarz inequality, a cosine lies within that error of the sketch's. The rest are scored exactly.
"""

from libc.math cimport INFINITY, NAN, isnan, sqrtf
from libc.stdint cimport int8_t, int32_t
from libc.string cimport memcpy, memset

from timevec._sgd_inner cimport LINE_FLOATS, variant
from timevec.vectors._best cimport Entry, clear, put_in_order, replace_worst
from timevec.vectors._paths cimport Paths, inverse_length, product

cdef enum:
    BLOCK = LINE_FLOATS
    AHEAD = 2 * BLOCK  # rows that are on their way into the cache

cdef float ROUNDING = 1e-4  # more than float32 can add to an error


ctypedef struct Tail:  # ends a sketch, so that both come in the same cache lines
    float scale
    float error

TAIL_BYTES, SPARE = sizeof(Tail), AHEAD + 2 * BLOCK


cdef inline Tail *tail_of(const int8_t *sketch, Py_ssize_t width) noexcept nogil:
    return <Tail *>(sketch + width) - 1


cdef inline float unless_known(float estimate, float known) noexcept nogil:
    cdef float[2] either = [known, estimate]
    return either[isnan(known) != 0]  # a branch here could not be predicted


cdef inline float round_off(const float *vector, Py_ssize_t size, int8_t *sketch) noexcept nogil:
    """Write a vector as whole numbers up to 127, and return what one of those is worth."""
    cdef Py_ssize_t at
    cdef int32_t bits, most = 0
    cdef float largest, factor
    for at in range(size):
        memcpy(&bits, vector + at, 4)  # sizes are in the order of their bits, whose maximum the compiler vectorises
        most = max(most, bits & <int32_t>0x7FFFFFFF)
    memcpy(&largest, &most, 4)
    factor = 127 / largest if largest > 0 else 0
    for at in range(size):
        sketch[at] = <int32_t>(vector[at] * factor + <float>128.5) - 128
    return largest / 127


def number(Paths paths, const Py_ssize_t[::1] rows, float likeness, int32_t[:, ::1] numbers, float[:, ::1] scratch):
    """Write which sketch stands for each of the moving ``rows`` in each period, and return how many there are.

    A word's first has the number of its row. It gets another when its cosine with that falls below ``likeness``.
    """
    cdef Py_ssize_t place, period, current = 0, running = 0, size = paths.size, n_sketches = paths.base.shape[0]
    cdef float *vector = &scratch[0, 0]
    cdef float *drawn = &scratch[1, 0]
    cdef float scale, drawn_scale = 1
    with nogil:
        for place in range(rows.shape[0]):
            paths.fetch(rows[min(place + 1, rows.shape[0] - 1)], paths.n_periods)
            for period in range(paths.n_periods):
                if paths.advance(rows[place], period, vector, &running):
                    scale = inverse_length(vector, size)
                    if period == 0 or product(vector, drawn, size) * scale * drawn_scale < likeness:
                        current, drawn_scale = n_sketches if period else rows[place], scale
                        n_sketches += period > 0
                        memcpy(drawn, vector, size * sizeof(float))
                numbers[period, place] = current
    return n_sketches


def draw(
    Paths paths, const Py_ssize_t[::1] slots, const int32_t[:, ::1] numbers, int8_t[:, ::1] out, float[:, ::1] scratch
):
    """Write every sketch. ``slots`` gives each word's column of ``numbers``, or -1 if it holds still."""
    cdef Py_ssize_t row, period, at, current, wanted, running = 0, size = paths.size
    cdef float *vector = &scratch[0, 0]
    cdef float *missed = &scratch[1, 0]
    cdef const int8_t *sketch = NULL
    cdef Tail *tail = NULL
    cdef float scale, worth
    with nogil:
        for row in range(slots.shape[0]):
            paths.fetch(row + 1, paths.n_periods)
            current = -1
            for period in range(paths.n_periods if slots[row] >= 0 else 1):
                if not paths.advance(row, period, vector, &running):
                    continue
                scale, wanted = inverse_length(vector, size), numbers[period, slots[row]] if period else row
                if wanted != current:
                    current, sketch = wanted, &out[wanted, 0]
                    tail = tail_of(sketch, out.shape[1])
                    tail[0] = Tail(scale * round_off(vector, size, &out[wanted, 0]), 0)
                worth = tail.scale
                for at in range(size):
                    missed[at] = scale * vector[at] - worth * sketch[at]
                tail.error = max(tail.error, sqrtf(product(missed, missed, size)) + ROUNDING)


cdef class Sketches:
    """Works on the tables of sketches.py, which also allocates every array that is written here."""

    cdef:
        Paths paths
        const Py_ssize_t[::1] slots
        const int32_t[:, ::1] numbers
        const int8_t[:, ::1] sketches

    def __init__(self, paths, slots, numbers, sketches):
        self.paths, self.slots, self.numbers, self.sketches = paths, slots, numbers, sketches

    def __reduce__(self):
        return Sketches, (self.paths, self.slots.base, self.numbers.base, self.sketches.base)

    def best(
        self, Py_ssize_t period, const float[::1] direction, const Py_ssize_t[::1] rows, Py_ssize_t without,
        const float[::1] known, const float[::1] bonus, Entry[::1] best, float[:, ::1] scratch,
    ):
        """Fill ``best`` with the best of the rising ``rows``, in order, and return how many there are.

        A row's score is its ``known`` cosine, or for NaN that with the unit vector ``direction``, plus its ``bonus``.
        Both rows of ``scratch`` have room for ``rows``, a vector and some SPARE.
        """
        cdef:
            const float *knowns = NULL if known is None else &known[0]
            const float *bonuses = NULL if bonus is None else &bonus[0]
            Py_ssize_t n_rows = rows.shape[0], size = self.paths.size, topn = best.shape[0], place, at, n_left = 0
            float *highest = &scratch[0, 0]
            float *vector = &scratch[0, n_rows + BLOCK]
            int32_t *places = <int32_t *>&scratch[1, 0]
            float score, floor
        with nogil:
            self.choose(period, &rows[0], n_rows, places)
            memcpy(vector, &direction[0], size * sizeof(float))
            memset(vector + size, 0, LINE_FLOATS * sizeof(float))
            floor = self.bound(vector, places, &rows[0], n_rows, without, knowns, bonuses, highest, &best[0], topn)
            for place in range(n_rows):
                if highest[place] >= floor and rows[place] != without:
                    self.paths.fetch(rows[place], period)
                    places[n_left] = place
                    n_left += 1
            clear(&best[0], topn)
            for at in range(n_left):
                place = places[at]
                score = knowns[place] if knowns else NAN
                if isnan(score):
                    self.paths.locate(rows[place], period, vector)
                    score = product(vector, &direction[0], size) * inverse_length(vector, size)
                score += bonuses[place] if bonuses else 0
                if score > best[0].score:
                    replace_worst(&best[0], topn, Entry(score, rows[place]))
            topn = put_in_order(&best[0], topn)
        return topn

    cdef void choose(self, Py_ssize_t period, const Py_ssize_t *rows, Py_ssize_t n_rows, int32_t *out) noexcept nogil:
        """Write the number of each row's sketch, and some zeros to look ahead to."""
        cdef const Py_ssize_t *slots = &self.slots[0]
        cdef const int32_t *numbers = &self.numbers[period, 0]
        cdef Py_ssize_t place, row
        for place in range(n_rows):
            row = rows[place]
            out[place] = row + (slots[row] >= 0) * (numbers[max(slots[row], 0)] - row)  # no branch to mispredict
        memset(out + n_rows, 0, (AHEAD + BLOCK) * sizeof(int32_t))

    cdef float bound(
        self, const float *direction, const int32_t *chosen, const Py_ssize_t *rows, Py_ssize_t n_rows,
        Py_ssize_t without, const float *known, const float *bonus, float *highest, Entry *heap, Py_ssize_t topn,
    ) noexcept nogil:
        """Write the ``highest`` score that each row can have, and return one that ``topn`` rows are sure to reach."""
        cdef:
            const int8_t *sketches = &self.sketches[0, 0]
            const int8_t *block[BLOCK]
            const int8_t *upcoming[BLOCK]
            float products[BLOCK]
            Py_ssize_t width = self.sketches.shape[1], start = 0, lane, place
            float score, error, floor = -INFINITY
        clear(heap, topn)
        while start < n_rows:
            for lane in range(BLOCK):
                block[lane] = sketches + width * chosen[start + lane]
                upcoming[lane] = sketches + width * chosen[start + lane + AHEAD]
            variant.byte_dots(block, upcoming, direction, self.paths.size, products)
            for lane in range(min(<Py_ssize_t>BLOCK, n_rows - start)):
                place, error = start + lane, tail_of(block[lane], width).error
                score = products[lane] * tail_of(block[lane], width).scale
                if known:
                    score = unless_known(score, known[place])
                if bonus:
                    score += bonus[place]
                highest[place] = score + error
                if score - error > floor and rows[place] != without:
                    replace_worst(heap, topn, Entry(score - error, place))
                    floor = heap[0].score
            start += BLOCK
        return floor
