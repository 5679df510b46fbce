"""Passes over the uses of words. Nothing here checks bounds: the callers validate whatever comes from outside."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t

import numpy as np

from timevec._sgd_inner cimport prefetch_floats
from timevec.uses._fetching cimport USES_AHEAD, prefetch_use
from timevec.uses._sums cimport add_scaled, dot, weighted_sum

cdef enum:
    MOST_REACH = 32
    BLOCK = 8  # uses that take each step together, so that none waits for memory or for its own last result


def draw(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int64_t[::1] copies,
    Py_ssize_t first,
    Py_ssize_t last,
    const int32_t[::1] words,
    const double[::1] strides,
    const int64_t[::1] slots,
    const int64_t[::1] quotas,
    int32_t[::1] entry_of,
    int64_t[::1] positions,
    int64_t[::1] sentences,
):
    """Take one in every ``strides`` uses of each of ``words`` in the sentences from ``first`` up to ``last``.

    A word's ``quotas`` draws are written from its place in ``slots`` on. ``entry_of`` is scratch: -1 for every word.
    """
    cdef double[::1] to_skip = np.divide(strides, 2)
    cdef int64_t[::1] free = np.array(slots), ends = np.add(slots, quotas)
    cdef Py_ssize_t entry, sentence, at
    cdef double weight = 1
    cdef bint weighted = copies is not None
    with nogil:
        for entry in range(words.shape[0]):
            entry_of[words[entry]] = entry
        for sentence in range(first, last):
            if weighted:
                weight = copies[sentence]
            for at in range(starts[sentence], starts[sentence + 1]):
                entry = entry_of[tokens[at]]
                if entry < 0:
                    continue
                to_skip[entry] -= weight
                while to_skip[entry] < 0 and free[entry] < ends[entry]:
                    positions[free[entry]], sentences[free[entry]] = at, sentence
                    free[entry] += 1
                    to_skip[entry] += strides[entry]
        for entry in range(words.shape[0]):
            entry_of[words[entry]] = -1


def add_vectors(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int32_t[::1] rows,
    const float[:, ::1] table,
    const float[::1] by_distance,
    const int64_t[::1] positions,
    const int64_t[::1] sentences,
    Py_ssize_t length,
    const int64_t[::1] targets,
    float[:, ::1] sums,
    float[::1] counts,
):
    """Add each use's unit vector to its row of ``sums``, and one to its count, unless it has no known neighbour.

    ``rows`` has each word's row in ``table``, or -1. A use is ``length`` tokens long. A target of -1 is passed over.
    """
    cdef Py_ssize_t n_uses = positions.shape[0], width = table.shape[1], reach = min(by_distance.shape[0], MOST_REACH)
    cdef float[:, ::1] vectors = np.empty((BLOCK, width), np.float32)
    cdef const float *near[BLOCK][2 * MOST_REACH]
    cdef float weights[BLOCK][2 * MOST_REACH]
    cdef float squares[BLOCK]
    cdef int n_near[BLOCK]
    cdef Py_ssize_t block, size, member, use, ahead, at, first, last, count
    cdef int32_t own, row
    with nogil:
        for block in range((n_uses + BLOCK - 1) // BLOCK):
            size = min(BLOCK, n_uses - block * BLOCK)
            for member in range(size):
                use = block * BLOCK + member
                ahead = min(use + USES_AHEAD, n_uses - 1)
                prefetch_use(&tokens[0], tokens.shape[0], positions[ahead], reach, &starts[sentences[ahead]])
                n_near[member] = count = 0
                if targets[use] < 0:
                    continue
                first, last = positions[use], positions[use] + length - 1
                own = tokens[first] if length == 1 else -1
                # A neighbour that does not count is written over by the next, which spares a branch.
                for at in range(max(first - reach, starts[sentences[use]]), first):
                    row = rows[tokens[at]]
                    near[member][count] = &table[0, 0] + row * width
                    weights[member][count] = by_distance[first - at - 1]
                    count += (tokens[at] != own) & (row >= 0)
                for at in range(last + 1, min(last + reach + 1, starts[sentences[use] + 1])):
                    row = rows[tokens[at]]
                    near[member][count] = &table[0, 0] + row * width
                    weights[member][count] = by_distance[at - last - 1]
                    count += (tokens[at] != own) & (row >= 0)
                n_near[member] = count
                for at in range(count):
                    prefetch_floats(near[member][at], width)
                prefetch_floats(&sums[targets[use], 0], sums.shape[1])
            for member in range(size):
                weighted_sum(near[member], weights[member], n_near[member], width, &vectors[member, 0])
            for member in range(size):
                squares[member] = dot(&vectors[member, 0], &vectors[member, 0], width)
            for member in range(size):
                if squares[member] > 0:
                    at = targets[block * BLOCK + member]
                    add_scaled(&sums[at, 0], &vectors[member, 0], 1 / sqrtf(squares[member]), min(width, sums.shape[1]))
                    counts[at] += 1
