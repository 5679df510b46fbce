"""Loops over the two sides of each word's change. Nothing here checks bounds.

``bounds``, ``shares`` and ``progress`` are as in `Sides`.
"""

from libc.math cimport NAN, fabs
from libc.stdint cimport int32_t, int64_t, uint8_t

from timevec.measure._runs cimport addresses, total_of
from timevec.uses._sums cimport dot, dots, weighted_sum

import numpy as np

cdef enum:
    USES_TO_WORD = 15  # a phrase is worded from this many of its uses
    NO_ONE_TOKEN = -2


def divide(
    const float[:, ::1] vectors,
    const float[::1] weights,
    const int32_t[::1] periods,
    const int64_t[::1] starts,
    const int32_t[::1] when,
):
    """Divide each word's uses, which ``starts`` marks out, at the period ``when``. Returns bounds, shares, progress."""
    cdef Py_ssize_t n_uses = vectors.shape[0], width = vectors.shape[1], word, side, use, first, last
    results = np.full(2 * when.shape[0] + 1, n_uses, np.intp), np.empty(n_uses), np.empty(n_uses + 16, np.float32)
    cdef Py_ssize_t[::1] bounds = results[0], room = np.empty(n_uses + 1, np.intp)
    cdef double[::1] shares = results[1]
    cdef float[::1] progress = results[2], change = np.empty(width, np.float32)
    cdef float[:, ::1] sums = np.empty((2, width), np.float32)
    cdef const float **rows = addresses(vectors, room)
    cdef const float **sides = [&sums[0, 0], &sums[1, 0]]
    cdef float factors[2]
    cdef float origin, scale
    cdef double total
    with nogil:
        for word in range(when.shape[0]):
            use = starts[word]
            while use < starts[word + 1] and periods[use] < when[word]:
                use += 1
            bounds[2 * word], bounds[2 * word + 1], bounds[2 * word + 2] = starts[word], use, starts[word + 1]
            for side in range(2):
                first, last = bounds[2 * word + side], bounds[2 * word + side + 1]
                total = total_of(&weights[0] + first, last - first)
                weighted_sum(rows + first, &weights[0] + first, last - first, width, &sums[side, 0])
                factors[side] = (2 * side - 1) / total if last > first else 0
                for use in range(first, last):
                    shares[use] = weights[use] / total
            weighted_sum(sides, factors, 2, width, &change[0])
            origin = -factors[0] * dot(sides[0], &change[0], width)
            scale = 1 / max(dot(&change[0], &change[0], width), 1e-12)
            dots(rows + starts[word], starts[word + 1] - starts[word], &change[0], width, &progress[starts[word]])
            for use in range(starts[word], starts[word + 1]):
                progress[use] = scale * (progress[use] - origin)
    return results[0], results[1], results[2][:n_uses]


def count_carriers(
    const Py_ssize_t[::1] bounds,
    const double[::1] shares,
    const float[::1] progress,
    const int32_t[::1] folds,
    Py_ssize_t n_folds,
):
    """Return how many folds of each side, in effect, do its differing from the other side: (words, 2)."""
    result = np.empty(bounds.shape[0] - 1)
    cdef double[::1] out = result, parts = np.zeros(n_folds)
    cdef Py_ssize_t side, use, fold
    cdef double total, squares, part
    with nogil:
        for side in range(out.shape[0]):
            for use in range(bounds[side], bounds[side + 1]):
                parts[folds[use]] += shares[use] * (progress[use] if side % 2 else 1 - progress[use])
            total = squares = 0
            for fold in range(n_folds):
                part, parts[fold] = (parts[fold] + fabs(parts[fold])) / 2, 0
                total, squares = total + part, squares + part * part
            out[side] = total * total / max(squares, 1e-30)
    return result.reshape(-1, 2)


def far_progress(
    const Py_ssize_t[::1] bounds,
    const float[::1] weights,
    const float[::1] progress,
    const int32_t[::1] periods,
    double least_weight,
):
    """Return the mean progress in the half of each side's time that is far from the date, or NaN: (words, 2)."""
    result = np.empty(bounds.shape[0] - 1)
    cdef double[::1] out = result
    cdef Py_ssize_t side, use, beyond
    cdef double total, reached
    with nogil:
        for side in range(out.shape[0]):
            total = reached = 0
            for use in range(bounds[side], bounds[side + 1]):
                beyond = 2 * periods[use] - periods[bounds[side]] - periods[bounds[side + 1] - 1]
                if beyond > 0 if side % 2 else beyond < 0:
                    total, reached = total + weights[use], reached + weights[use] * progress[use]
            out[side] = reached / total if total >= least_weight else NAN
    return result.reshape(-1, 2)


def most_shifted(
    const Py_ssize_t[::1] bounds,
    const double[::1] shares,
    const float[::1] progress,
    const int32_t[:, ::1] windows,
    Py_ssize_t reach,
    const float[::1] importance,
    double least_shift,
    const Py_ssize_t[::1] words,
    uint8_t[::1] is_left,
):
    """For each of ``words``, find the fixed neighbour whose share differs most between the sides, in the uses that
    are left, and take those that have it out of ``is_left``. A difference counts times the token's ``importance``,
    whose last two values are for the edge of the sentence and for nothing.

    Returns the words for which it reaches ``least_shift``; the window that is usual with the neighbour, where -1 is
    nothing and -2 no one token; and for each side the share of the uses that are then left, and their summed progress.
    """
    cdef Py_ssize_t n_words = words.shape[0], middle = windows.shape[1] // 2, n_found = 0
    results = (
        np.empty(n_words, np.intp), np.empty((n_words, 2 * middle), np.int32), *np.zeros((2, n_words, 2))
    )
    cdef Py_ssize_t[::1] found = results[0], typical = np.empty(shares.shape[0], np.intp)
    cdef int32_t[:, ::1] usual = results[1], near = np.empty((2 * reach, shares.shape[0]), np.int32)
    cdef double[:, ::1] others = results[2], others_progress = results[3]
    cdef double[::1] sums = np.zeros(importance.shape[0])
    cdef int32_t edge = importance.shape[0] - 2, token, best_token = 0
    cdef Py_ssize_t index, first, split, last, place, column, inner, use, side, n_typical, best_place = 0
    cdef double shift, best
    with nogil:
        for index in range(n_words):
            first, split, last = bounds[2 * words[index]], bounds[2 * words[index] + 1], bounds[2 * words[index] + 2]
            best = 0
            for place in range(2 * reach):
                column = middle - reach + place
                inner = column + 1 if place < reach - 1 else column - 1 if place > reach else -1
                for use in range(first, last):
                    token = windows[use, column]
                    if token < 0:
                        token = edge if token == -1 and (inner < 0 or windows[use, inner] >= 0) else edge + 1
                    near[place, use - first] = token = token if is_left[use] else edge + 1
                    sums[token] += shares[use] if use >= split else -shares[use]
                for use in range(last - first):
                    token = near[place, use]
                    shift, sums[token] = sums[token] * importance[token], 0
                    if fabs(shift) > fabs(best):
                        best, best_place, best_token = shift, place, token
            if fabs(best) < least_shift:
                continue
            n_typical = 0
            for use in range(first, last):
                side = use >= split
                if near[best_place, use - first] == best_token:
                    is_left[use], typical[n_typical] = False, use
                    n_typical += side == (best > 0)
                elif is_left[use]:
                    others[n_found, side] += shares[use]
                    others_progress[n_found, side] += shares[use] * progress[use]
            for column in range(2 * middle):
                usual[n_found, column] = usual_token(windows, column, &typical[0], n_typical)
            found[n_found] = words[index]
            n_found += 1
    return [array[:n_found] for array in results]


cdef int32_t usual_token(
    const int32_t[:, ::1] windows, Py_ssize_t column, const Py_ssize_t *uses, Py_ssize_t n_uses
) noexcept nogil:
    """The token that two thirds of some evenly spaced ``uses`` have in this column, by Boyer and Moore's vote."""
    cdef int32_t tokens[USES_TO_WORD]
    cdef int32_t leader = 0
    cdef int turn, lead = 0, votes = 0
    for turn in range(USES_TO_WORD):
        tokens[turn] = windows[uses[n_uses * turn // USES_TO_WORD], column]
        leader = leader if lead else tokens[turn]
        lead += 2 * (tokens[turn] == leader) - 1
    for turn in range(USES_TO_WORD):
        votes += tokens[turn] == leader
    return leader if 3 * votes >= 2 * USES_TO_WORD else NO_ONE_TOKEN
