"""The chance that a word's step leads into each of its periods. Nothing here checks bounds."""

from libc.math cimport INFINITY, exp, log1p
from libc.string cimport memset

from timevec._sgd_inner cimport variant

import numpy as np


def chances(
    const float[:, ::1] departures,
    const double[::1] weights,
    const Py_ssize_t[::1] firsts,
    const Py_ssize_t[::1] starts,
    const double[::1] noise,
    double freedom,
    Py_ssize_t enough_uses,
    double second_step,
):
    """Return the probability that a word's step leads into each of its entries, given the fields of a `Series`.

    A step must have ``enough_uses`` on each side, or as many as any step has.
    """
    cdef Py_ssize_t width = departures.shape[1], most = np.diff(starts).max(initial=1)
    result = np.zeros(weights.shape[0])
    cdef double[::1] out = result, before = np.empty(most), balance = np.empty(most), squares = np.empty(most)
    cdef float[:, ::1] surplus = np.empty((most, width), np.float32)  # the weighted departures before each entry
    cdef Py_ssize_t[::1] thinner = np.empty(most, np.intp)
    cdef const float *parts[2]
    cdef float factors[2]
    cdef Py_ssize_t word, start, size, at, best, fewest
    cdef double total, side, part, with_best, left, second, doubt, strength, signal, largest
    cdef double *own
    with nogil:
        memset(&surplus[0, 0], 0, width * sizeof(float))
        before[0], factors[0] = 0, 1
        for word in range(starts.shape[0] - 1):
            start, size, own, fewest = starts[word], starts[word + 1] - starts[word], &out[starts[word]], 0
            if size < 2:
                own[0] = 1
                continue
            for at in range(1, size):
                parts[0], parts[1] = &surplus[at - 1, 0], &departures[start + at - 1, 0]
                factors[1], before[at] = weights[start + at - 1], before[at - 1] + weights[start + at - 1]
                variant.weighted_sum(parts, factors, 2, width, &surplus[at, 0])
                thinner[at] = min(firsts[start + at] - firsts[start], firsts[start + size] - firsts[start + at])
                fewest = max(fewest, min(thinner[at], enough_uses))
            total, best = before[size - 1] + weights[start + size - 1], 0
            for at in range(1, size):
                squares[at] = variant.dot(&surplus[at, 0], &surplus[at, 0], width)
                balance[at] = before[at] * (total - before[at]) / total
                if thinner[at] >= fewest and (best == 0 or squares[at] / balance[at] > squares[best] / balance[best]):
                    best = at

            # What a second step would explain shows how far the periods stray from one step, by chance or otherwise.
            second = 0
            for at in range(1, size):
                side = before[best] if at < best else total - before[best]
                part = (before[at] if at < best else total - before[at]) / side
                with_best = variant.dot(&surplus[at, 0], &surplus[best, 0], width)
                left = squares[at] - 2 * part * with_best + part * part * squares[best]
                second = max(second, left / (side * max(part * (1 - part), 1e-3)))
            doubt = max(second / second_step / noise[word], 1)

            # The likelihood of a step whose direction is unknown, and whose length is like that of the best one.
            strength, largest = max(squares[best] / balance[best] / noise[word] - 1, 0.1) / balance[best], -INFINITY
            for at in range(1, size):
                if thinner[at] >= fewest:
                    signal = strength * balance[at]
                    own[at] = strength / (1 + signal) * squares[at] / noise[word] - log1p(signal)
                    largest = max(largest, own[at])
            # Where the uses cannot tell, a change is more likely to have come with many of them than with a stray one.
            total = 0
            for at in range(1, size):
                if thinner[at] >= fewest:
                    own[at] = weights[start + at] * exp(freedom / 2 * (own[at] - largest) / doubt)
                    total += own[at]
            for at in range(1, size):
                own[at] /= total
    return result


cdef Py_ssize_t outermost(
    const double *chances, Py_ssize_t size, double level, Py_ssize_t at, Py_ssize_t step, Py_ssize_t best
) noexcept nogil:
    """Go from ``at`` towards ``best``, to the first entry that likelier ones leave short of ``level``."""
    cdef double likelier, too_small = (1 - level) / size
    cdef Py_ssize_t other
    while at != best:
        if chances[at] >= too_small:
            likelier = 0
            for other in range(at):
                likelier += chances[other] * (chances[other] >= chances[at])
            for other in range(at + 1, size):
                likelier += chances[other] * (chances[other] > chances[at])
            if likelier < level:
                break
            too_small = chances[at]
        at += step
    return at


def likeliest(const double[::1] chances, const Py_ssize_t[::1] starts, double level):
    """Return each word's likeliest entry, and the first and last of the fewest whose chances reach ``level``."""
    result = np.empty((3, starts.shape[0] - 1), np.intp)
    cdef Py_ssize_t[:, ::1] out = result
    cdef Py_ssize_t word, start, size, at, best
    with nogil:
        for word in range(starts.shape[0] - 1):
            start, size, best = starts[word], starts[word + 1] - starts[word], 0
            for at in range(size):
                if chances[start + at] > chances[start + best]:
                    best = at
            out[0, word] = start + best
            out[1, word] = start + outermost(&chances[start], size, level, 0, 1, best)
            out[2, word] = start + outermost(&chances[start], size, level, size - 1, -1, best)
    return result
