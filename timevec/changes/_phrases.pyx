"""The fixed neighbour that differs most between the two sides of each word's change. Nothing here checks bounds."""

from libc.math cimport fabsf
from libc.stdint cimport int32_t, uint8_t

import numpy as np

cdef enum:
    PLACES = 4  # two on each side: "rendezvous with destiny"
    NOTHING = -2  # as a neighbour, where -1 is the edge of the sentence
    USES_TO_WORD = 15  # a phrase is worded from this many of its uses


cdef inline int32_t neighbor(const int32_t *near, Py_ssize_t place) noexcept nogil:
    """The edge is only the first place outside the sentence. Where that is cannot be foreseen, so takes no branch."""
    if place == 0 or place == PLACES - 1:
        return near[place] + (near[1 if place == 0 else PLACES - 2] >> 31)
    return near[place]


def most_shifted(
    const Py_ssize_t[:, ::1] bounds,
    const double[::1] totals,
    const float[::1] weights,
    const int32_t[:, ::1] windows,
    const float[::1] importance,
    float least_shift,
    const Py_ssize_t[::1] words,
    uint8_t[::1] is_left,
):
    """For each of ``words``, find the fixed neighbour whose share differs most between the sides, in the uses that
    are left, and take those that have it out of ``is_left``. Each side has the ``bounds`` of its uses, and ``totals``
    of their ``weights``. A difference counts times the token's ``importance``, which starts with those of -2 and -1.

    Returns the words for which it reaches ``least_shift``, and some evenly spaced uses that have the neighbour.
    """
    cdef Py_ssize_t column = (windows.shape[1] - PLACES) // 2, n_found = 0
    results = np.empty(words.shape[0], np.intp), np.empty((words.shape[0], USES_TO_WORD), np.intp)
    cdef Py_ssize_t[::1] found = results[0], typical = np.empty(weights.shape[0], np.intp)
    cdef Py_ssize_t[:, ::1] examples = results[1]
    cdef float[:, ::1] sums = np.zeros((importance.shape[0], PLACES), np.float32)
    cdef Py_ssize_t index, before, side, place, use, row, n_typical, best_place = 0, best_row = 0
    cdef float scale, shift, best
    with nogil:
        for index in range(words.shape[0]):
            before, best, n_typical = 2 * words[index], 0, 0
            for side in range(2):
                scale = (2 * side - 1) / totals[before + side]
                for use in range(bounds[before + side, 0], bounds[before + side, 1]):
                    shift = scale * weights[use] * is_left[use]
                    for place in range(PLACES):
                        sums[neighbor(&windows[use, column], place) - NOTHING, place] += shift
            for use in range(bounds[before, 0], bounds[before + 1, 1]):
                for place in range(PLACES):
                    row = neighbor(&windows[use, column], place) - NOTHING
                    shift, sums[row, place] = sums[row, place] * importance[row], 0
                    if fabsf(shift) > fabsf(best):
                        best, best_place, best_row = shift, place, row
            if fabsf(best) < least_shift:
                continue
            for use in range(bounds[before, 0], bounds[before + 1, 1]):
                if is_left[use] and neighbor(&windows[use, column], best_place) - NOTHING == best_row:
                    is_left[use], typical[n_typical] = False, use
                    n_typical += (use >= bounds[before, 1]) == (best > 0)
            for place in range(USES_TO_WORD):
                examples[n_found, place] = typical[n_typical * place // USES_TO_WORD]
            found[n_found] = words[index]
            n_found += 1
    return [array[:n_found] for array in results]
