"""Each word's stretches of time, and its folds within them. Nothing here checks bounds.

As in a `Series`, ``starts`` marks out each word's entries, and ``firsts`` each entry's uses.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memset

from timevec.measure._runs cimport addresses, total_of
from timevec.uses._sums cimport add_scaled, dot, dots, weighted_sum

import numpy as np

cimport cython

cdef enum:
    MARKS = 32  # a word's time is halved five times


def openings(const double[::1] weights, const Py_ssize_t[::1] starts, const double[::1] priority, Py_ssize_t most):
    """Choose the entries that start a stretch: those with ``priority``, then at the half, the quarters and so on.

    Returns them in order, of shape (words, most + 1). Places that are left over hold the end of the word's entries.
    """
    result = np.repeat(np.asarray(starts[1:])[:, None], most + 1, axis=1)
    cdef Py_ssize_t[:, ::1] chosen = result
    cdef double[::1] merits = np.empty(most + 1)
    cdef Py_ssize_t word, entry, place, n_chosen, mark, last_mark = 0
    cdef double total, reached, step, merit
    with nogil:
        for word in range(starts.shape[0] - 1):
            total, reached, n_chosen = 0, 0, 0
            for entry in range(starts[word], starts[word + 1]):
                total += weights[entry]
            for entry in range(starts[word], starts[word + 1]):
                # Half by uses and half by periods, so that a sudden surge does not take all the stretches.
                step = (weights[entry] / total + 1.0 / (starts[word + 1] - starts[word])) / 2
                mark = <Py_ssize_t>(MARKS * (reached + step / 2) + 1e-9)  # rounding must not decide a tie
                merit = MARKS * priority[entry] + (mark ^ last_mark) if n_chosen else INFINITY
                reached, last_mark, place = reached + step, mark, n_chosen
                while place > 0 and merits[place - 1] < merit:
                    merits[place], chosen[word, place] = merits[place - 1], chosen[word, place - 1]
                    place -= 1
                merits[place], chosen[word, place], n_chosen = merit, entry, min(n_chosen + 1, most)
            chosen[word, most] = starts[word + 1]
    result.sort(axis=1)
    return result


@cython.final
cdef class ByFold:
    """Puts a run of uses in order of fold, and within a fold in their own order."""

    cdef const float[:, ::1] vectors
    cdef const float[::1] weights
    cdef const int32_t[::1] folds
    cdef Py_ssize_t[::1] ends, uses, room  # ends: of each fold's part of the others
    cdef float[::1] sorted_weights

    def __init__(self, vectors, weights, folds, n_folds):
        self.vectors, self.weights, self.folds = vectors, weights, folds
        self.ends, self.sorted_weights = np.empty(n_folds + 1, np.intp), np.empty_like(weights)
        self.uses, self.room = np.empty((2, len(weights)), np.intp)

    cdef void sort(self, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        cdef Py_ssize_t use, fold, place
        memset(&self.ends[0], 0, self.ends.shape[0] * sizeof(Py_ssize_t))
        for use in range(first, last):
            self.ends[self.folds[use] + 1] += 1
        for fold in range(1, self.ends.shape[0]):
            self.ends[fold] += self.ends[fold - 1]
        for use in range(first, last):
            place = self.ends[self.folds[use]]
            self.ends[self.folds[use]] += 1
            self.uses[place], self.sorted_weights[place] = use, self.weights[use]
            self.room[place] = <Py_ssize_t>&self.vectors[use, 0]

    cdef double add_up(self, Py_ssize_t first, Py_ssize_t last, float *out) noexcept nogil:
        """Sum the uses at these places in the new order, and return their weight."""
        cdef const float *weights = &self.sorted_weights[first]
        weighted_sum(<const float **>&self.room[first], weights, last - first, self.vectors.shape[1], out)
        return total_of(weights, last - first)


def likenesses(
    const float[:, ::1] vectors,
    const float[::1] weights,
    const int32_t[::1] folds,
    Py_ssize_t n_folds,
    const Py_ssize_t[:, ::1] bounds,
):
    """Return the ``weights``, ``own_pairs`` and ``products`` of `Profiles`. ``bounds`` marks out each word's stretches
    of uses. Two stretches with next to no pairs of uses from different folds get the word's usual likeness."""
    cdef Py_ssize_t n_words = bounds.shape[0], size = bounds.shape[1] - 1, width = vectors.shape[1]
    results = tuple(np.zeros((n_words, columns), np.float32) for columns in (size, size, size * (size + 1) // 2))
    cdef float[:, ::1] stretch_weights = results[0], own_pairs = results[1], out = results[2]
    cdef float[:, ::1] sums = np.empty((size, width), np.float32)
    cdef float[::1] found = np.empty(size + 16, np.float32)
    cdef double[:, ::1] products = np.empty((size, size)), pairs = np.empty((size, size))
    cdef double[::1] totals = np.empty(size), cell_totals = np.empty(size)
    cdef Py_ssize_t[::1] room = np.empty(vectors.shape[0] + size, np.intp), stretches = np.empty(size, np.intp)
    cdef const float **rows = addresses(vectors, room)
    cdef const float **cells = addresses(sums, room[vectors.shape[0]:])
    cdef ByFold by_fold = ByFold(vectors, weights, folds, n_folds)
    cdef Py_ssize_t word, n_used, n_cells, fold, first, last, one, other, at
    cdef double all_products, all_pairs
    with nogil:
        for word in range(n_words):
            n_used = 0
            while n_used < size and bounds[word, n_used] < bounds[word, size]:
                first, last = bounds[word, n_used], bounds[word, n_used + 1]
                weighted_sum(rows + first, &weights[first], last - first, width, &sums[n_used, 0])
                totals[n_used] = total_of(&weights[first], last - first)
                n_used += 1
            for one in range(n_used):
                dots(cells + one, n_used - one, cells[one], width, &found[0])
                for other in range(one, n_used):
                    products[one, other], pairs[one, other] = found[other - one], totals[one] * totals[other]

            by_fold.sort(bounds[word, 0], bounds[word, size])
            last = 0
            for fold in range(n_folds):
                n_cells = one = 0
                while last < by_fold.ends[fold]:
                    first = last
                    while bounds[word, one + 1] <= by_fold.uses[first]:
                        one += 1
                    while last < by_fold.ends[fold] and by_fold.uses[last] < bounds[word, one + 1]:
                        last += 1
                    stretches[n_cells], cell_totals[n_cells] = one, by_fold.add_up(first, last, &sums[n_cells, 0])
                    n_cells += 1
                for one in range(n_cells):
                    dots(cells + one, n_cells - one, cells[one], width, &found[0])
                    for other in range(one, n_cells):
                        products[stretches[one], stretches[other]] -= found[other - one]
                        pairs[stretches[one], stretches[other]] -= cell_totals[one] * cell_totals[other]

            all_products = all_pairs = 0
            for one in range(n_used):
                for other in range(one, n_used):
                    if pairs[one, other] > 1e-3 * totals[one] * totals[other]:
                        all_products += products[one, other] * (1 + (one != other))
                        all_pairs += pairs[one, other] * (1 + (one != other))
                    else:
                        pairs[one, other] = 0
                stretch_weights[word, one], own_pairs[word, one] = totals[one], pairs[one, one] / totals[one] ** 2
            at = 0
            for one in range(size):
                for other in range(one, size):
                    if other < n_used and pairs[one, other] > 0:
                        out[word, at] = products[one, other] / pairs[one, other]
                    elif all_pairs > 0:
                        out[word, at] = all_products / all_pairs
                    at += 1
    return results


def noise_of_folds(
    const float[:, ::1] vectors,
    const float[::1] weights,
    const int32_t[::1] folds,
    Py_ssize_t n_folds,
    const Py_ssize_t[::1] firsts,
    const Py_ssize_t[::1] starts,
    const Py_ssize_t[::1] words,
):
    """Return the variance of one use of each of ``words``, from the differences of its folds' means, each from the
    next. They are taken entry by entry, so few of those differences span a change."""
    cdef Py_ssize_t width = vectors.shape[1], index, entry, fold, first, n_cells
    result = np.zeros(words.shape[0])
    cdef double[::1] noise = result
    cdef float[:, ::1] sums = np.empty((2, width), np.float32)
    cdef ByFold by_fold = ByFold(vectors, weights, folds, n_folds)
    cdef float *earlier = &sums[0, 0]
    cdef float *later = &sums[1, 0]
    cdef double weight, last_weight = 1
    with nogil:
        for index in range(words.shape[0]):
            n_cells = 0
            for entry in range(starts[words[index]], starts[words[index] + 1]):
                by_fold.sort(firsts[entry], firsts[entry + 1])
                first = 0
                for fold in range(n_folds):
                    if by_fold.ends[fold] == first:
                        continue
                    weight = by_fold.add_up(first, by_fold.ends[fold], later)
                    if n_cells:
                        add_scaled(earlier, later, -last_weight / weight, width)
                        noise[index] += dot(earlier, earlier, width) * weight / (last_weight * (weight + last_weight))
                    earlier, later, last_weight = later, earlier, weight
                    first, n_cells = by_fold.ends[fold], n_cells + 1
            noise[index] /= max(n_cells - 1, 1)
    return result
