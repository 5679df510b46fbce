"""Backward elimination among a word's changes, each of which may move, and widen from a step into a ramp.

A ramp from time a to time b is the difference of two hinge functions, max(t - a, 0) - max(t - b, 0), so its
least-squares gain comes from four entries of the hinges' Gram matrices, whatever the size of the vectors.
"""

import numpy as np


cdef void take_out(
    double[:, ::1] signal, double[:, ::1] design, Py_ssize_t start, Py_ssize_t end, double[:, ::1] scratch
) noexcept nogil:
    """Replace every hinge by its residual from the ramp between `start` and `end`."""
    cdef:
        Py_ssize_t size = signal.shape[0], row, column
        double own_design = spread(design, start, end), own_signal = spread(signal, start, end)
        double *slopes = &scratch[0, 0]
        double *shared = &scratch[1, 0]
    if own_design <= 0:
        return
    for row in range(size):
        slopes[row] = (design[start, row] - design[end, row]) / own_design
        shared[row] = signal[start, row] - signal[end, row] - slopes[row] * own_signal / 2
    for row in range(size):
        for column in range(size):
            signal[row, column] -= slopes[row] * shared[column] + shared[row] * slopes[column]
            design[row, column] -= slopes[row] * slopes[column] * own_design


cdef inline double spread(const double[:, ::1] gram, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    return gram[start, start] + gram[end, end] - 2 * gram[start, end]


def refine_changes(
    const double[:, ::1] signal,
    const double[:, ::1] design,
    Py_ssize_t[:, ::1] changes,
    double least_gain,
    double ramp_cost,
):
    cdef:
        Py_ssize_t size = signal.shape[0], n_changes = changes.shape[0], change, other, start, end, weakest
        double[:, ::1] signal_left = np.empty((size, size)), design_left = np.empty((size, size))
        double[:, ::1] scratch = np.empty((2, size))
        double gain, best, smallest
        int settled_sweeps = 0
    with nogil:
        # The last sweep only checks the one before, whose gains were found while other changes were still moving.
        while settled_sweeps < min(2, n_changes):
            smallest, weakest = least_gain, -1
            for change in range(n_changes):
                signal_left[...] = signal
                design_left[...] = design
                for other in range(n_changes):
                    if other != change:
                        take_out(signal_left, design_left, changes[other, 0], changes[other, 1], scratch)
                best = -ramp_cost - 1
                for start in range(size):
                    for end in range(start + 1, size):
                        if spread(design_left, start, end) > 1e-6 * spread(design, start, end):
                            gain = spread(signal_left, start, end) / spread(design_left, start, end)
                            gain -= ramp_cost if end > start + 1 else 0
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
