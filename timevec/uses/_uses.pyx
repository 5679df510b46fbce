"""Passes over the uses of words. Nothing here checks bounds: the callers validate whatever comes from outside."""

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t

import numpy as np

from timevec.training.blocks import padded_matrix

from timevec._sgd_inner cimport prefetch_floats
from timevec.uses._fetching cimport USES_AHEAD, prefetch_use
from timevec.uses._sums cimport add_scaled, dot, weighted_sum

cdef enum:
    MOST_REACH = 32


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


cdef class Surroundings:
    """The words around some uses, each ``length`` tokens long. ``rows`` has each word's row in ``table``, or -1."""

    def __init__(self, tokens, starts, rows, table, by_distance, positions, sentences, length):
        self.tokens, self.starts, self.rows, self.table, self.by_distance = tokens, starts, rows, table, by_distance
        self.positions, self.sentences, self.length = positions, sentences, length

    cdef void read(self, Py_ssize_t start, Py_ssize_t size, float[:, ::1] sums, float *lengths) noexcept nogil:
        """Write the weighted sum of the known neighbours of up to BLOCK uses from ``start`` on, and its length."""
        cdef Py_ssize_t width = self.table.shape[1], reach = min(self.by_distance.shape[0], MOST_REACH)
        cdef const int32_t *tokens = &self.tokens[0]
        cdef const int32_t *rows = &self.rows[0]
        cdef const float *table = &self.table[0, 0]
        cdef const float *by_distance = &self.by_distance[0]
        cdef const float *near[BLOCK][2 * MOST_REACH]
        cdef float weights[BLOCK][2 * MOST_REACH]
        cdef int n_near[BLOCK]
        cdef Py_ssize_t member, ahead, sentence, at, first, last, count
        cdef int32_t own, row
        for member in range(size):
            ahead = min(start + member + USES_AHEAD, self.positions.shape[0] - 1)
            sentence = self.sentences[ahead]
            prefetch_use(tokens, self.tokens.shape[0], self.positions[ahead], reach, &self.starts[sentence])
            first, sentence, count = self.positions[start + member], self.sentences[start + member], 0
            last, own = first + self.length - 1, tokens[first] if self.length == 1 else -1
            # A neighbour that does not count is written over by the next, which spares a branch.
            for at in range(max(first - reach, self.starts[sentence]), first):
                row = rows[tokens[at]]
                near[member][count], weights[member][count] = table + row * width, by_distance[first - at - 1]
                count += (tokens[at] != own) & (row >= 0)
            for at in range(last + 1, min(last + reach + 1, self.starts[sentence + 1])):
                row = rows[tokens[at]]
                near[member][count], weights[member][count] = table + row * width, by_distance[at - last - 1]
                count += (tokens[at] != own) & (row >= 0)
            n_near[member] = count
            for at in range(count):
                prefetch_floats(near[member][at], width)
        for member in range(size):
            weighted_sum(near[member], weights[member], n_near[member], width, &sums[member, 0])
        for member in range(size):
            lengths[member] = sqrtf(dot(&sums[member, 0], &sums[member, 0], width))

    def add_up(self, const int64_t[::1] targets, float[:, ::1] sums, float[::1] counts):
        """Add each use's unit vector to its row of ``sums``, and one to its count, unless it has no known neighbour.

        A target of -1 is passed over.
        """
        cdef float[:, ::1] vectors = padded_matrix(BLOCK, self.table.shape[1])
        cdef float lengths[BLOCK]
        cdef Py_ssize_t block, size, member, target
        with nogil:
            for block in range((targets.shape[0] + BLOCK - 1) // BLOCK):
                size = min(BLOCK, targets.shape[0] - block * BLOCK)
                self.read(block * BLOCK, size, vectors, lengths)
                for member in range(size):
                    target = targets[block * BLOCK + member]
                    if target >= 0 and lengths[member] > 0:
                        add_scaled(&sums[target, 0], &vectors[member, 0], 1 / lengths[member], sums.shape[1])
                        counts[target] += 1
