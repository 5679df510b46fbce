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
    cdef int32_t[:, ::1] all_rows = result
    cdef Py_ssize_t use, place, n_places = windows.shape[1]
    cdef int32_t token, own_token, row
    cdef const int32_t *window
    cdef int32_t *rows
    with nogil:
        for use in range(windows.shape[0]):
            window, rows, own_token = &windows[use, 0], &all_rows[use, 0], own[use]
            for place in range(n_places):
                rows[place] = row_of[max(window[place], 0)]
            # Whether the sentence ends cannot be foreseen, so masks take the place of branches.
            for place in range(n_places):
                token = window[place]
                row = rows[place] | -<int32_t>(token == own_token) | token >> 31
                rows[place] = row + (row >> 31 & n_words + 2) + (token >> 31)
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


cdef inline float to_unit(float squared_length) noexcept nogil:
    return 1 / sqrtf(max(squared_length, <float>1e-30))


def encode(
    const int32_t[:, ::1] rows,
    const float[:, ::1] topics,
    const float[::1] by_place,
    float[:, ::1] out,
    const float[:, ::1] beside=None,
    const float[::1] by_side=None,
    const float[:, ::1] factors=None,
    const float[::1] weights=None,
    const Py_ssize_t[::1] entries=None,
    float[:, ::1] held_back=None,
):
    cdef Py_ssize_t n_words = topics.shape[0] - 2, n_places = min(rows.shape[1], MOST_PLACES), width = topics.shape[1]
    cdef Py_ssize_t n_sides = 0 if beside is None else 2, short = 0 if beside is None else beside.shape[1]
    cdef Py_ssize_t use, place, count, side, step, at
    cdef float[::1] ones = np.ones(n_places, np.float32), full_topic = np.empty(width, np.float32)
    cdef bint is_limited = factors is not None
    cdef const int32_t *own
    cdef const int32_t *ahead
    cdef const float *limits
    cdef const float *near[MOST_PLACES]
    cdef float limited[MOST_PLACES]
    cdef float full[MOST_PLACES]
    cdef float *vector
    cdef float *held = NULL
    cdef float scale, full_scale = 0
    with nogil:
        for use in range(rows.shape[0]):
            own, ahead, count = &rows[use, 0], &rows[min(use + USES_AHEAD, rows.shape[0] - 1), 0], 0
            vector, limits = &out[use, 0], &factors[use, 0] if is_limited else &ones[0]
            for place in range(n_places):
                prefetch_floats(&topics[ahead[place], 0], width)
                # A neighbour that does not count is written over by the next, which spares a branch.
                near[count], full[count] = &topics[own[place], 0], by_place[place]
                limited[count] = limits[place] * by_place[place]
                count += own[place] < n_words
            scale = to_unit(variant.weighted_sum(near, limited, count, width, vector))
            if is_limited:  # now, while the neighbours' vectors are in the nearest cache
                held = &held_back[entries[use], 0]
                full_scale = to_unit(variant.weighted_sum(near, full, count, width, &full_topic[0]))
            for side in range(n_sides):
                at = width + side * short
                for step in range(2):
                    place = n_places // 2 - 2 + 2 * side + step
                    prefetch_floats(&beside[ahead[place], 0], short)
                    # Only right beside the use does the edge of the sentence count.
                    near[step] = &beside[own[place] + ((own[place] == n_words) & (step == side)), 0]
                    limited[step] = limits[place] * by_side[2 * side + step]
                    full[step] = weights[use] * (by_side[2 * side + step] - limited[step]) if is_limited else 0
                variant.weighted_sum(near, limited, 2, short, vector + at)
                if is_limited:
                    near[2], full[2] = held + at, 1
                    variant.weighted_sum(near, full, 3, short, held + at)
            near[0], near[1], near[2] = vector, &full_topic[0], held
            if is_limited:
                full[0], full[1], full[2] = -weights[use] * scale, weights[use] * full_scale, 1
                variant.weighted_sum(near, full, 3, width, held)
            variant.weighted_sum(near, &scale, 1, width, vector)
