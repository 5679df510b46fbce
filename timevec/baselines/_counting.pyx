"""Counts how often words occur near each other, a row at a time, so that nothing is sorted or hashed."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def count_pairs(
    const int32_t[::1] tokens,
    const int64_t[::1] sentence_starts,
    const int64_t[::1] sentence_counts,
    const int32_t[::1] rows,
    Py_ssize_t n_rows,
    Py_ssize_t window,
):
    """Return the CSR arrays (data, indices, indptr) of the counts, with each row's columns in no order."""
    cdef Py_ssize_t n_sentences = sentence_starts.shape[0] - 1
    cdef Py_ssize_t length = sentence_starts[n_sentences] - sentence_starts[0] + n_sentences + 1
    cdef bint weighted = sentence_counts is not None
    # The text without the words that have no row, and with -1 around each sentence.
    cdef int32_t[::1] text = np.empty(length, np.int32)
    cdef float[::1] weights = np.empty(length if weighted else 0, np.float32)
    cdef int64_t[::1] use_ends = np.zeros(n_rows + 1, np.int64)
    cdef Py_ssize_t sentence, position, use, near, end = 1, n_pairs = 0
    cdef int32_t row, column
    with nogil:
        text[0] = -1
        for sentence in range(n_sentences):
            for position in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
                row = rows[tokens[position]]
                if row >= 0:
                    text[end] = row
                    if weighted:
                        weights[end] = sentence_counts[sentence]
                    use_ends[row + 1] += 1
                    end += 1
            text[end] = -1
            end += 1

    # Pages of this bound that no pair reaches are never touched, and cost nothing.
    cdef Py_ssize_t most_pairs = np.minimum(np.asarray(use_ends) * 2 * window, n_rows).sum() + 1
    cdef float[::1] data = np.empty(most_pairs, np.float32)
    cdef int32_t[::1] indices = np.empty(most_pairs, np.int32)
    cdef int64_t[::1] indptr = np.zeros(n_rows + 1, np.int64)
    use_ends = np.cumsum(use_ends)
    cdef int64_t[::1] uses = np.empty(use_ends[n_rows], np.int64)
    cdef double[::1] sums = np.zeros(n_rows)
    cdef double weight = 1
    cdef int side
    with nogil:
        # Filling each row's uses moves its entry of use_ends from their start to their end.
        for position in range(end):
            row = text[position]
            if row >= 0:
                uses[use_ends[row]] = position
                use_ends[row] += 1
        for row in range(n_rows):
            for use in range(use_ends[row - 1] if row else 0, use_ends[row]):
                position = uses[use]
                if weighted:
                    weight = weights[position]
                for side in range(-1, 2, 2):
                    for near in range(1, window + 1):
                        column = text[position + side * near]
                        if column < 0:
                            break
                        # Written always and kept only if new, which spares a branch that cannot be predicted.
                        indices[n_pairs] = column
                        n_pairs += sums[column] == 0
                        sums[column] += weight
            for position in range(indptr[row], n_pairs):
                data[position] = sums[indices[position]]
                sums[indices[position]] = 0
            indptr[row + 1] = n_pairs
    return np.asarray(data)[:n_pairs], np.asarray(indices)[:n_pairs], np.asarray(indptr)
