"""The fixed neighbour that differs most between the two sides of each word's change. Nothing here checks bounds.

``bounds``, ``shares`` and ``progress`` are as in `DividedUses`.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, uint8_t

import numpy as np

cdef enum:
    USES_TO_WORD = 15  # a phrase is worded from this many of its uses
    NO_ONE_TOKEN = -2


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
