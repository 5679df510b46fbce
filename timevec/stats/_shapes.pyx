"""Backward elimination among a word's changes, each of which may move, and widen from a step into a ramp.

A ramp from time a to time b is the difference of two hinge functions, max(t - a, 0) - max(t - b, 0), so its
least-squares gain comes from four entries of the hinges' Gram matrices, whatever the size of the vectors.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

import numpy as np

cimport cython


def openings(const Py_ssize_t[::1] counts, const Py_ssize_t[::1] starts, Py_ssize_t fewest):
    result = np.zeros(counts.shape[0], bool)
    cdef uint8_t[::1] opens = result.view(np.uint8)
    cdef Py_ssize_t word, entry, latest, uses
    with nogil:
        for word in range(starts.shape[0] - 1):
            uses, latest = 0, starts[word]
            for entry in range(starts[word + 1] - 1, starts[word] - 1, -1):
                uses += counts[entry]
                if uses >= fewest:
                    opens[entry], uses, latest = True, 0, entry
            # Too few uses at the start join the bin that follows them.
            opens[latest] = False
            opens[starts[word]] = True
    return result


@cython.final
cdef class Hinges:
    """One word's hinges, at ``size`` knots. ``design`` is their weighted Gram matrix, and ``signal`` that of their
    products with the data. The matrices that are ``left`` are the same, without some changes."""

    cdef Py_ssize_t size
    cdef double[:, ::1] signal, design, signal_left, design_left, values, products, sums
    cdef double[::1] weights, times, slopes, shared

    def __init__(self, most, width):
        self.signal, self.design, self.signal_left, self.design_left, self.values = np.zeros((5, most, most))
        self.products, self.sums = np.empty((2, most, width))
        self.weights, self.times, self.slopes, self.shared = np.empty((4, most))

    cdef void fit(
        self, const double[:, ::1] means, const double *weights, const int32_t *periods, Py_ssize_t *knots, int size
    ) noexcept nogil:
        """Pool the entries from each of ``knots`` to the next, and set the Gram matrices."""
        cdef Py_ssize_t width = means.shape[1], one, other, entry, at
        cdef double total = 0, mean, signal, design, value
        self.size = size
        for one in range(size):
            self.weights[one] = self.times[one] = 0
            for at in range(width):
                self.sums[one, at] = self.products[one, at] = 0
            for entry in range(knots[one], knots[one + 1]):
                self.weights[one] += weights[entry]
                self.times[one] += weights[entry] * periods[entry]
                for at in range(width):
                    self.sums[one, at] += weights[entry] * means[entry, at]
            self.times[one] /= self.weights[one]
            total += self.weights[one]
        for one in range(size):
            mean = 0
            for other in range(one + 1, size):
                mean += (self.times[other] - self.times[one]) * self.weights[other] / total
            for other in range(size):
                self.values[one, other] = value = max(self.times[other] - self.times[one], 0) - mean
                for at in range(width):
                    self.products[one, at] += value * self.sums[other, at]
            for other in range(one + 1):
                signal = design = 0
                for at in range(width):
                    signal += self.products[one, at] * self.products[other, at]
                for at in range(size):
                    design += self.weights[at] * self.values[one, at] * self.values[other, at]
                self.signal[one, other] = self.signal[other, one] = signal
                self.design[one, other] = self.design[other, one] = design

    cdef void take_out(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Replace every hinge that is left by its residual from the ramp between ``start`` and ``end``."""
        cdef Py_ssize_t row, column
        cdef double own_design = spread(self.design_left, start, end), own_signal = spread(self.signal_left, start, end)
        cdef double *slopes = &self.slopes[0]
        cdef double *shared = &self.shared[0]
        if own_design <= 0:
            return
        for row in range(self.size):
            slopes[row] = (self.design_left[start, row] - self.design_left[end, row]) / own_design
            shared[row] = self.signal_left[start, row] - self.signal_left[end, row] - slopes[row] * own_signal / 2
        for row in range(self.size):
            for column in range(self.size):
                self.signal_left[row, column] -= slopes[row] * shared[column] + shared[row] * slopes[column]
                self.design_left[row, column] -= slopes[row] * slopes[column] * own_design

    cdef Py_ssize_t refine(
        self, Py_ssize_t[:, ::1] changes, Py_ssize_t n_changes, double least_gain, double ramp_cost
    ) noexcept nogil:
        """Move each of ``changes`` (its start and end among the knots) to its best place, and drop those that gain too
        little, but never the last one. Return how many are left; they are at the front of ``changes``."""
        cdef Py_ssize_t n_bytes = self.size * self.signal.strides[0], change, other, start, end, weakest
        cdef double gain, best, smallest, design
        cdef int settled_sweeps = 0
        # The last sweep only checks the one before, whose gains were found while other changes were still moving.
        while settled_sweeps < min(2, n_changes):
            smallest, weakest = least_gain, -1
            for change in range(n_changes):
                memcpy(&self.signal_left[0, 0], &self.signal[0, 0], n_bytes)
                memcpy(&self.design_left[0, 0], &self.design[0, 0], n_bytes)
                for other in range(n_changes):
                    if other != change:
                        self.take_out(changes[other, 0], changes[other, 1])
                best = -ramp_cost - 1
                for start in range(self.size):
                    for end in range(start + 1, self.size):
                        design = spread(self.design_left, start, end)
                        if design > 1e-6 * spread(self.design, start, end):
                            gain = spread(self.signal_left, start, end) / design - (ramp_cost if end > start + 1 else 0)
                            if gain > best:
                                best, changes[change, 0], changes[change, 1] = gain, start, end
                if best < smallest:
                    smallest, weakest = best, change
            settled_sweeps += 1
            if weakest >= 0 and n_changes > 1:
                n_changes -= 1
                changes[weakest, 0], changes[weakest, 1] = changes[n_changes, 0], changes[n_changes, 1]
                settled_sweeps = 0
        return n_changes


cdef inline double spread(const double[:, ::1] gram, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    return gram[start, start] + gram[end, end] - 2 * gram[start, end]


def refined(
    const double[:, ::1] means,
    const double[::1] weights,
    const int32_t[::1] periods,
    const Py_ssize_t[::1] starts,
    const double[::1] merits,
    Py_ssize_t most_changes,
    Py_ssize_t grid,
    double least_gain,
    double ramp_cost,
):
    result = np.empty((periods.shape[0], 3), np.intp)
    cdef Py_ssize_t[:, ::1] out = result, changes = np.empty((most_changes, 2), np.intp)
    cdef Py_ssize_t[::1] knots = np.empty(grid + most_changes + 1, np.intp), steps = np.empty(most_changes, np.intp)
    cdef uint8_t[::1] is_knot = np.zeros(periods.shape[0], np.uint8)
    cdef Hinges hinges = Hinges(grid + most_changes, means.shape[1])
    cdef Py_ssize_t word, first, last, entry, best, size, n_changes, change, knot, opened, n_spans = 0
    cdef bint is_end, is_covered
    with nogil:
        for word in range(starts.shape[0] - 1):
            first, last, n_changes, size = starts[word], starts[word + 1], 0, 0
            while n_changes < most_changes:
                best = -1
                for entry in range(first + 1, last):
                    if not is_knot[entry] and merits[entry] > (merits[best] if best >= 0 else 0):
                        best = entry
                if best < 0:
                    break
                steps[n_changes], is_knot[best], n_changes = best, True, n_changes + 1
            for knot in range(grid):
                is_knot[first + knot * (last - first) // grid] = True
            for entry in range(first, last):
                for change in range(n_changes):
                    if steps[change] == entry:
                        changes[change, 0], changes[change, 1] = size - 1, size
                knots[size] = entry
                size += is_knot[entry]
            knots[size] = last
            hinges.fit(means, &weights[0], &periods[0], &knots[0], size)
            n_changes = hinges.refine(changes, n_changes, least_gain, ramp_cost)

            # Changes that overlap are cut at each other's ends, so that a word is in at most one at any time.
            opened = -1
            for knot in range(size):
                is_end = is_covered = False
                for change in range(n_changes):
                    is_end |= knot == changes[change, 0] or knot == changes[change, 1]
                    is_covered |= changes[change, 0] <= knot < changes[change, 1]
                if is_end and opened >= 0:
                    out[n_spans, 0], out[n_spans, 1] = word, periods[knots[opened + 1]]
                    out[n_spans, 2] = periods[knots[knot]]
                    n_spans += 1
                if is_end:
                    opened = knot if is_covered else -1
    return result[:n_spans]
