"""The vectors of uses, and their means. Nothing here checks bounds. ``starts`` marks out each word's uses."""

from libc.stdint cimport int32_t

from timevec._sgd_inner cimport LINE_FLOATS, prefetch_floats
from timevec.measure._runs cimport addresses, total_of
from timevec.uses._sums cimport add_scaled, dot, weighted_sum
from timevec.uses._uses cimport BLOCK, Surroundings

import numpy as np

from timevec.training.blocks import padded_matrix


def widened(
    Surroundings surroundings,
    Py_ssize_t size,
    const int32_t[:, :] next_tokens,
    const float[:, ::1] next_table,
    const int32_t[::1] eras,
    const float[:, ::1] era_means,
    const float[::1] drift,
):
    """Return each use's unit vector, of ``size`` numbers, followed by the table's rows for its two next neighbours,
    less the mean of its era, and less ``drift`` times its product with that."""
    cdef Py_ssize_t n_uses = eras.shape[0], width = drift.shape[0], extra = next_table.shape[1]
    result = padded_matrix(n_uses, width, zeros=False)
    cdef float[:, ::1] out = result, sums = padded_matrix(BLOCK, width)
    cdef const float[::1] means_along = np.dot(era_means, drift), nothing = np.zeros(extra, np.float32)
    cdef Py_ssize_t block, first, n_members, member, side, at
    cdef const float *nexts[BLOCK][2]
    cdef const float *parts[3]
    cdef float factors[3]
    cdef float lengths[BLOCK]
    cdef float along[BLOCK]
    cdef float length
    cdef int32_t token, row
    factors[1], parts[2] = -1, &drift[0]
    with nogil:
        for block in range((n_uses + BLOCK - 1) // BLOCK):
            first, n_members = block * BLOCK, min(BLOCK, n_uses - block * BLOCK)
            for member in range(n_members):
                prefetch_floats(&out[first + member, 0], width)
                for side in range(2):
                    token = next_tokens[first + member, side]
                    row = surroundings.rows[token] if token >= 0 else -1
                    nexts[member][side] = &next_table[row, 0] if row >= 0 else &nothing[0]
                    prefetch_floats(nexts[member][side], extra + LINE_FLOATS)
            surroundings.read(first, n_members, sums, lengths)
            # The next words take on the sum's length, so that one division serves the whole row.
            for member in range(n_members):
                lengths[member] = length = lengths[member] if lengths[member] > 0 else 1
                for side in range(2):
                    for at in range(extra):
                        sums[member, size + side * extra + at] = length * nexts[member][side][at]
            for member in range(n_members):
                along[member] = dot(&sums[member, 0], &drift[0], width) / lengths[member]
            for member in range(n_members):
                parts[0], parts[1] = &sums[member, 0], &era_means[eras[first + member], 0]
                factors[0], factors[2] = 1 / lengths[member], means_along[eras[first + member]] - along[member]
                weighted_sum(parts, factors, 3, width, &out[first + member, 0])
    return result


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
