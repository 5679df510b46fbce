"""From the uses of words to their evidence. Uses come word after word, and ``starts`` says where each word's begin."""

from libc.math cimport expf
from libc.stdint cimport int32_t, int64_t

import numpy as np

from timevec._sgd_inner cimport PREFETCH, prefetch_floats
from timevec.uses._sums cimport dot, weighted_sum

cdef enum:
    MOST_PLACES = 64


def count_words(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int32_t[::1] labels,
    const int32_t[::1] columns,
    float[:, ::1] counts,
):
    cdef Py_ssize_t piece, at
    with nogil:
        for piece in range(labels.shape[0]):
            if labels[piece] >= 0:
                for at in range(starts[piece], starts[piece + 1]):
                    if columns[tokens[at]] >= 0:
                        counts[labels[piece], columns[tokens[at]]] += 1


def mean_contexts(
    const int32_t[:, ::1] windows,
    const int64_t[::1] starts,
    const int64_t[::1] words,
    const int32_t[::1] rows,
    const float[::1] by_place,
    const float[:, ::1] directions,
    const float[:, ::1] word_vectors,
    const float[:, ::1] context_vectors,
    const float[::1] precedence,
    float ratio,
    const float[:, ::1] rates,
    const int32_t[:, ::1] rate_columns,
    const float[:, ::1] styles,
    const int32_t[::1] style_rows,
):
    cdef Py_ssize_t n_places = min(windows.shape[1], MOST_PLACES), size = directions.shape[1]
    cdef Py_ssize_t word, use, place, column, row, own
    means_array, totals_array = np.empty((windows.shape[0], size), np.float32), np.empty(windows.shape[0], np.float32)
    cdef float[:, ::1] means = means_array
    cdef float[::1] totals = totals_array, surprises = np.empty(directions.shape[0], np.float32)
    cdef int32_t[::1] known_for = np.full(directions.shape[0], -1, np.int32)
    cdef const float *near[MOST_PLACES + 1]
    cdef float weights[MOST_PLACES + 1]
    cdef float total, log_odds, outranked_above
    cdef int n_near
    with nogil:
        for word in range(words.shape[0]):
            own = words[word]
            outranked_above = ratio * precedence[own]
            for use in range(starts[word], starts[word + 1]):
                total, n_near = 0, 0
                for place in range(n_places if use + 1 < starts[word + 1] else 0):
                    row = rows[windows[use + 1, place]] if windows[use + 1, place] >= 0 else -1
                    if row >= 0:
                        PREFETCH(&rates[row, rate_columns[use + 1, 0]])
                        if known_for[row] != word:
                            prefetch_floats(&context_vectors[row, 0], size)
                            prefetch_floats(&directions[row, 0], size)
                for place in range(n_places):
                    row = rows[windows[use, place]] if windows[use, place] >= 0 else -1
                    if row < 0 or row == own or precedence[row] > outranked_above:
                        continue
                    if known_for[row] != word:
                        known_for[row] = word
                        log_odds = dot(&word_vectors[own, 0], &context_vectors[row, 0], size)
                        surprises[row] = 1 / (1 + expf(min(log_odds, 30)))
                    near[n_near], weights[n_near] = &directions[row, 0], by_place[place] * surprises[row]
                    for column in range(rate_columns.shape[1]):
                        weights[n_near] *= rates[row, rate_columns[use, column]]
                    total += weights[n_near]
                    n_near += 1
                for place in range(n_near):
                    weights[place] /= max(total, 1e-30)
                near[n_near], weights[n_near] = &styles[style_rows[use], 0], -1
                weighted_sum(near, weights, n_near + 1, size, &means[use, 0])
                totals[use] = total
    return means_array, totals_array
