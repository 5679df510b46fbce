"""From the words around each use to its vector. Nothing here checks bounds, and tables fill whole cache lines."""

import numpy as np

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t

from timevec._sgd_inner cimport prefetch_floats, variant

cdef enum:
    MOST_PLACES = 64  # in a window
    USES_AHEAD = 2  # how early a use's neighbours are asked for


def rows_of(const int32_t[:, ::1] windows, const int32_t[::1] own, const int32_t[::1] row_of, int32_t n_words):
    result = np.empty((windows.shape[0], windows.shape[1]), np.int32)
    cdef int32_t[:, ::1] rows = result
    cdef Py_ssize_t use, place
    cdef int32_t token, row
    with nogil:
        for use in range(windows.shape[0]):
            for place in range(windows.shape[1]):
                token = windows[use, place]
                # Whether the sentence ends cannot be foreseen, so masks take the place of branches.
                row = row_of[token & ~(token >> 31)] | -<int32_t>(token == own[use]) | token >> 31
                rows[use, place] = row + (row >> 31 & n_words + 2) + (token >> 31)
    return result


def limit_collocates(
    const int32_t[:, ::1] rows,
    const int64_t[::1] starts,
    const float[::1] weights,
    const float[::1] by_place,
    const float[::1] by_chance,
    const float[::1] trust,
    float limit,
):
    result = np.empty((rows.shape[0], rows.shape[1]), np.float32)
    cdef float[:, ::1] factors = result
    cdef float[::1] tallies = np.zeros(by_chance.shape[0], np.float32)
    cdef Py_ssize_t word, use, place, row, n_places = min(rows.shape[1], MOST_PLACES)
    cdef float total, scale, weight
    cdef float excess[MOST_PLACES]
    cdef float *own
    with nogil:
        for word in range(starts.shape[0] - 1):
            total = 0
            for use in range(starts[word], starts[word + 1]):
                weight = weights[use]
                total += weight
                for place in range(n_places):
                    tallies[rows[use, place]] += weight * by_place[place]
            scale = 1 / (total * limit)
            for use in range(starts[word], starts[word + 1]):
                own, weight = &factors[use, 0], weights[use]
                for place in range(n_places):
                    row = rows[use, place]
                    own[place], excess[place] = trust[row], tallies[row] - total * by_chance[row]
                # Apart, so that the compiler can take several places at once.
                for place in range(n_places):
                    excess[place] = max((excess[place] - weight * by_place[place]) * scale, <float>0)
                for place in range(n_places):
                    own[place] /= sqrtf(1 + excess[place] * excess[place])
            for use in range(starts[word], starts[word + 1]):
                for place in range(n_places):
                    tallies[rows[use, place]] = 0
    return result


cdef class Sums:
    cdef const float[:, ::1] topics, beside
    cdef const float[::1] by_place, by_side
    cdef bint has_beside

    def __init__(self, topics, by_place, beside=None, by_side=None):
        self.topics, self.by_place, self.beside, self.by_side = topics, by_place, beside, by_side
        self.has_beside = beside is not None

    cdef void sum_into(self, const int32_t *rows, const float *factors, float *out) noexcept nogil:
        cdef Py_ssize_t n_words = self.topics.shape[0] - 2, width = self.topics.shape[1], count = 0, place, side, row
        cdef const float *near[MOST_PLACES]
        cdef float weights[MOST_PLACES]
        for place in range(self.by_place.shape[0]):
            # A neighbour that does not count is written over by the next, which spares a branch.
            near[count], weights[count] = &self.topics[rows[place], 0], factors[place] * self.by_place[place]
            count += rows[place] < n_words
        variant.weighted_sum(near, weights, count, width, out)
        near[0], weights[0] = out, 1 / sqrtf(max(variant.dot(out, out, width), <float>1e-30))
        variant.weighted_sum(near, weights, 1, width, out)
        if self.has_beside:
            for side in range(4):
                place = self.by_place.shape[0] // 2 - 2 + side
                # Only right beside the use does the edge of the sentence count.
                row = rows[place] + ((rows[place] == n_words) & (side % 3 == 0))
                near[side], weights[side] = &self.beside[row, 0], factors[place] * self.by_side[side]
            variant.weighted_sum(near, weights, 2, self.beside.shape[1], out + width)
            variant.weighted_sum(near + 2, weights + 2, 2, self.beside.shape[1], out + width + self.beside.shape[1])

    def encode(
        self,
        const int32_t[:, ::1] rows,
        float[:, ::1] out,
        const float[:, ::1] factors=None,
        const float[::1] weights=None,
        const Py_ssize_t[::1] entries=None,
        float[:, ::1] held_back=None,
    ):
        cdef Py_ssize_t use, place, width = out.shape[1], middle = rows.shape[1] // 2
        cdef float[::1] ones = np.ones(rows.shape[1], np.float32), in_full = np.empty(width, np.float32)
        cdef bint is_limited = factors is not None
        cdef const int32_t *ahead
        cdef const float *terms[3]
        cdef float signs[3]
        with nogil:
            for use in range(rows.shape[0]):
                ahead = &rows[min(use + USES_AHEAD, rows.shape[0] - 1), 0]
                for place in range(rows.shape[1]):
                    prefetch_floats(&self.topics[ahead[place], 0], self.topics.shape[1])
                for place in range(middle - 2, middle + 2 if self.has_beside else 0):
                    prefetch_floats(&self.beside[ahead[place], 0], self.beside.shape[1])
                self.sum_into(&rows[use, 0], &factors[use, 0] if is_limited else &ones[0], &out[use, 0])
                if is_limited:
                    # Now, while the neighbours' vectors are in the nearest cache.
                    self.sum_into(&rows[use, 0], &ones[0], &in_full[0])
                    terms[0], terms[1], terms[2] = &held_back[entries[use], 0], &in_full[0], &out[use, 0]
                    signs[0], signs[1], signs[2] = 1, weights[use], -weights[use]
                    variant.weighted_sum(terms, signs, 3, width, &held_back[entries[use], 0])
