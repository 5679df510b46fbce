"""How the uses of each word vary between its strata, its folds and its periods. Uses come word after word."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

import numpy as np

from timevec.uses._sums cimport add_scaled, dot, weighted_sum

cdef enum:
    LAGS = 2  # each fold is compared with the next two


@cython.final
cdef class Pools:
    """The weighted mean of one word's uses with each label, in order of label."""

    cdef const float[:, ::1] vectors
    cdef const float[::1] use_weights
    cdef float[:, ::1] means
    cdef float[::1] shares
    cdef double[::1] weights, squares  # the latter of the means' lengths
    cdef int32_t[::1] latest, earlier, labels  # each label's uses are a chain, from the latest back to -1
    cdef unsigned char[::1] pointers
    cdef Py_ssize_t size, width
    cdef double weight

    def __init__(self, vectors, use_weights, Py_ssize_t most_uses, Py_ssize_t n_labels):
        self.vectors, self.use_weights, self.width = vectors, use_weights, vectors.shape[1]
        self.means = np.empty((min(most_uses, n_labels), self.width), np.float32)
        self.shares, self.pointers = np.empty(most_uses, np.float32), np.empty(most_uses * sizeof(float*), np.uint8)
        self.weights, self.squares = np.empty((2, most_uses))
        self.earlier, self.labels = np.empty((2, most_uses), np.int32)
        self.latest = np.full(n_labels, -1, np.int32)

    cdef void link(self, const int32_t *labels, Py_ssize_t n_uses) noexcept nogil:
        cdef Py_ssize_t use, at
        self.size = 0
        for use in range(n_uses):
            if self.latest[labels[use]] < 0:
                at = self.size
                while at and self.labels[at - 1] > labels[use]:
                    self.labels[at] = self.labels[at - 1]
                    at -= 1
                self.labels[at] = labels[use]
                self.size += 1
            self.earlier[use], self.latest[labels[use]] = self.latest[labels[use]], use

    cdef void fill(self, const int32_t *labels, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        cdef const float **rows = <const float**>&self.pointers[0]
        cdef Py_ssize_t pool, use, at
        cdef int count
        cdef double weight
        self.link(labels + first, end - first)
        self.weight = 0
        for pool in range(self.size):
            use, count, weight = self.latest[self.labels[pool]], 0, 0
            self.latest[self.labels[pool]] = -1
            while use >= 0:
                rows[count], self.shares[count] = &self.vectors[first + use, 0], self.use_weights[first + use]
                weight += self.shares[count]
                use, count = self.earlier[use], count + 1
            for at in range(count):
                self.shares[at] /= <float>weight
            weighted_sum(rows, &self.shares[0], count, self.width, &self.means[pool, 0])
            self.weights[pool] = weight
            self.weight += weight

    cdef void centre(self, float *uses, const int32_t *labels, Py_ssize_t n_uses, float *mean) noexcept nogil:
        """Take each use from its pool's mean, and each pool's mean from that of all, which is added to ``mean``."""
        cdef Py_ssize_t pool, use
        for pool in range(self.size):
            self.latest[self.labels[pool]] = pool
            add_scaled(mean, &self.means[pool, 0], self.weights[pool] / self.weight, self.width)
        for use in range(n_uses):
            add_scaled(uses + use * self.width, &self.means[self.latest[labels[use]], 0], -1, self.width)
        for pool in range(self.size):
            self.latest[self.labels[pool]] = -1
            add_scaled(&self.means[pool, 0], mean, -1, self.width)

    cdef void measure(self, double *spread) noexcept nogil:
        cdef Py_ssize_t pool
        spread[0] = self.size
        for pool in range(self.size):
            self.squares[pool] = dot(&self.means[pool, 0], &self.means[pool, 0], self.width)
            spread[1] += self.weights[pool] * self.squares[pool]
            spread[2] += self.weights[pool] * (1 - self.weights[pool] / self.weight)

    cdef double error(self) noexcept nogil:
        """The variance of the word's mean, by how far leaving out a pool moves it."""
        cdef Py_ssize_t pool
        cdef double share, total = 0
        for pool in range(self.size):
            share = self.weights[pool] / self.weight
            share /= max(1 - share, 1e-3)
            total += share * share * self.squares[pool]
        return total

    cdef void compare(self, double *squared_cosines, double *n_pairs) noexcept nogil:
        cdef Py_ssize_t lag, pool
        cdef double lengths, cosine
        for lag in range(1, LAGS + 1):
            for pool in range(lag, self.size):
                lengths = sqrt(self.squares[pool] * self.squares[pool - lag])
                cosine = dot(&self.means[pool, 0], &self.means[pool - lag, 0], self.width) / lengths if lengths else 0
                # Taking out their mean has set the pools against each other.
                cosine += 1.0 / (self.size - 1)
                squared_cosines[0] += cosine * cosine
                n_pairs[0] += 1


def sum_up(
    vectors,
    weights,
    const int64_t[::1] starts,
    const int32_t[::1] strata,
    const int32_t[::1] folds,
    const int32_t[::1] periods,
    Py_ssize_t folds_to_compare,
):
    cdef Py_ssize_t n_words = starts.shape[0] - 1, word, first, end
    n_labels = 1 + np.max([strata, folds, periods], initial=0)
    cdef Pools pools = Pools(vectors, weights, np.diff(starts).max(initial=1), n_labels)
    results = np.zeros((n_words, pools.width), np.float32), np.zeros((n_words, 3, 3)), np.zeros((n_words, 4))
    cdef float[:, ::1] uses = vectors, means = results[0]
    cdef double[:, :, ::1] spreads = results[1]
    cdef double[:, ::1] of_folds = results[2]
    with nogil:
        for word in range(n_words):
            first, end = starts[word], starts[word + 1]
            if first == end:
                continue
            pools.fill(&strata[0], first, end)
            pools.centre(&uses[first, 0], &strata[first], end - first, &means[word, 0])
            pools.measure(&spreads[word, 0, 0])
            pools.fill(&folds[0], first, end)
            pools.measure(&spreads[word, 1, 0])
            of_folds[word, 0], of_folds[word, 1] = pools.weight, pools.error()
            if pools.size >= folds_to_compare:
                pools.compare(&of_folds[word, 2], &of_folds[word, 3])
            pools.fill(&periods[0], first, end)
            pools.measure(&spreads[word, 2, 0])
    return results
