"""The vectors of uses, and their means. Nothing here checks bounds. ``starts`` marks out each word's uses."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from timevec._sgd_inner cimport LINE_FLOATS, prefetch_floats
from timevec.measure._runs cimport addresses, total_of
from timevec.uses._sums cimport add_scaled, dot, weighted_sum

import numpy as np

cdef enum:
    BLOCK = 16  # uses that take each step together, so that none waits for its own last result


def widen(
    float[:, ::1] vectors,
    Py_ssize_t size,
    const int32_t[:, :] next_tokens,
    const int32_t[::1] rows,
    const float[:, ::1] next_table,
    const int32_t[::1] eras,
    const float[:, ::1] era_means,
    const float[::1] drift,
):
    """After the first ``size`` numbers of each vector, write the table's rows for its two next neighbours. Then take
    out the mean of its era, and ``drift`` times its product with that."""
    cdef Py_ssize_t n_uses = vectors.shape[0], width = vectors.shape[1], extra = next_table.shape[1]
    cdef Py_ssize_t block, first, last, use, side
    cdef const float *nexts[BLOCK][2]
    cdef const float *parts[3]
    cdef float factors[3]
    cdef float along[BLOCK]
    cdef const float[::1] means_along = np.dot(era_means, drift)
    cdef int32_t token
    factors[0], factors[1], parts[2] = 1, -1, &drift[0]
    with nogil:
        for block in range((n_uses + BLOCK - 1) // BLOCK):
            first, last = block * BLOCK, min((block + 1) * BLOCK, n_uses)
            for use in range(first, last):
                prefetch_floats(&vectors[use, 0], width)
                for side in range(2):
                    token, nexts[use - first][side] = next_tokens[use, side], NULL
                    if token >= 0 and rows[token] >= 0:
                        nexts[use - first][side] = &next_table[rows[token], 0]
                        prefetch_floats(nexts[use - first][side], extra + LINE_FLOATS)
            for use in range(first, last):
                for side in range(2):
                    if nexts[use - first][side] != NULL:
                        memcpy(&vectors[use, size + side * extra], nexts[use - first][side], extra * sizeof(float))
            for use in range(first, last):
                along[use - first] = dot(&vectors[use, 0], &drift[0], width) - means_along[eras[use]]
            for use in range(first, last):
                parts[0], parts[1], factors[2] = &vectors[use, 0], &era_means[eras[use], 0], -along[use - first]
                weighted_sum(parts, factors, 3, width, &vectors[use, 0])


def pool_runs(
    const float[:, ::1] vectors,
    const float[::1] weights,
    const Py_ssize_t[::1] firsts,
    const Py_ssize_t[::1] starts,
    float[:, ::1] departures,
):
    """Pool the runs of vectors that ``firsts`` marks out. Here ``starts`` marks out each word's runs.

    Writes each run's mean, less its word's, to ``departures``. Returns the runs' weights and the words' variances.
    """
    cdef Py_ssize_t width = vectors.shape[1], word, run, use, first, size
    results = np.empty(departures.shape[0]), np.empty(starts.shape[0] - 1)
    cdef double[::1] totals = results[0], variances = results[1]
    cdef Py_ssize_t[::1] room = np.empty(vectors.shape[0] + 1, np.intp)
    cdef const float **rows = addresses(vectors, room)
    cdef float[::1] centre = np.empty(width, np.float32)
    cdef const float *parts[2]
    cdef float factors[2]
    cdef double total, squares
    with nogil:
        for word in range(starts.shape[0] - 1):
            total = squares = 0
            centre[:] = 0
            for run in range(starts[word], starts[word + 1]):
                first, size = firsts[run], firsts[run + 1] - firsts[run]
                for use in range(first, first + size):
                    squares += weights[use] * dot(rows[use], rows[use], width)
                weighted_sum(rows + first, &weights[first], size, width, &departures[run, 0])
                add_scaled(&centre[0], &departures[run, 0], 1, width)
                totals[run] = total_of(&weights[first], size)
                total += totals[run]
            variances[word] = squares / total - dot(&centre[0], &centre[0], width) / total**2
            for run in range(starts[word], starts[word + 1]):
                parts[0], parts[1] = &departures[run, 0], &centre[0]
                factors[0], factors[1] = 1 / totals[run], -1 / total
                weighted_sum(parts, factors, 2, width, &departures[run, 0])
    return results
