"""The test's statistic and the moments of its null distribution, a word at a time so that its folds stay in cache."""

import numpy as np

from libc.math cimport sqrt
from libc.string cimport memset

from timevec._sgd_inner cimport LINE_FLOATS, TILE, variant

cdef enum:
    MOST_FOLDS = 128


cdef inline Py_ssize_t padded(Py_ssize_t size) noexcept nogil:
    return (size + LINE_FLOATS - 1) // LINE_FLOATS * LINE_FLOATS


cdef void add_products(
    const float *left, const float *right, Py_ssize_t n_rows, Py_ssize_t stride, Py_ssize_t width, float *out
) noexcept nogil:
    """Add row f of ``left`` times row g of ``right`` to ``out[f * MOST_FOLDS + g]``, at least wherever g <= f."""
    cdef const float *own[TILE]
    cdef const float *others[MOST_FOLDS]
    cdef float products[MOST_FOLDS * TILE]
    cdef Py_ssize_t tile, first, member, other
    for tile in range((n_rows + TILE - 1) // TILE):
        first = tile * TILE
        for member in range(TILE):
            own[member] = left + min(first + member, n_rows - 1) * stride
            others[first + member] = right + min(first + member, n_rows - 1) * stride
        variant.products(own, others, first + TILE, width, products)
        for member in range(TILE):
            for other in range(first + TILE):
                out[(first + member) * MOST_FOLDS + other] += products[other * TILE + member]


def moments(
    const float[:, ::1] sums,
    const double[:, ::1] trends,
    const Py_ssize_t[::1] folds,
    const Py_ssize_t[::1] cell_starts,
    const Py_ssize_t[::1] fold_starts,
    const float[:, :, ::1] biases,
    const double[::1] sizes,
    const double[::1] kept,
):
    if np.diff(fold_starts).max() > MOST_FOLDS:
        raise ValueError(f"a word may have at most {MOST_FOLDS} folds")
    cdef Py_ssize_t width = sums.shape[1], stride = padded(trends.shape[1] * width), n_biases = biases.shape[2]
    cdef Py_ssize_t word, cell, trend, first, n_folds, one, other
    result = np.zeros((4, cell_starts.shape[0] - 1))
    cdef double[:, ::1] out = result
    cdef float[:, ::1] scores = np.empty((MOST_FOLDS, stride), np.float32)
    cdef float[:, ::1] products = np.empty((MOST_FOLDS, MOST_FOLDS), np.float32), restored = np.empty_like(products)
    cdef double factors[MOST_FOLDS]
    cdef double restoring[MOST_FOLDS]
    cdef double squared_length, product, total, squares, cubes
    with nogil:
        for word in range(cell_starts.shape[0] - 1):
            first, n_folds = fold_starts[word], fold_starts[word + 1] - fold_starts[word]
            memset(&scores[0, 0], 0, n_folds * stride * sizeof(float))
            memset(&products[0, 0], 0, n_folds * MOST_FOLDS * sizeof(float))
            memset(&restored[0, 0], 0, n_folds * MOST_FOLDS * sizeof(float))
            for cell in range(cell_starts[word], cell_starts[word + 1]):
                for trend in range(trends.shape[1]):
                    one = folds[cell] - first
                    variant.add_scaled(&scores[one, trend * width], &sums[cell, 0], trends[cell, trend], width)
            add_products(&scores[0, 0], &scores[0, 0], n_folds, stride, stride, &products[0, 0])
            for one in range(n_folds):
                # Each fold gets the length that its weight leads one to expect, so that no eccentric witness rules.
                squared_length, factors[one] = products[one, one], 0
                if sizes[first + one] > 1e-9 and squared_length > 1e-9:
                    factors[one] = sqrt(sizes[first + one] * kept[first + one] / squared_length)
                    out[0, word] += 1
                # Centring takes a part of each fold's variance out of its products, but not out of their sum.
                restoring[one] = 1 / sqrt(kept[first + one])
            add_products(&biases[0, first, 0], &biases[1, first, 0], n_folds, n_biases, n_biases, &products[0, 0])

            total = squares = cubes = 0
            for one in range(n_folds):
                for other in range(one):
                    product = products[one, other] * factors[one] * factors[other]
                    total += product
                    product *= restoring[one] * restoring[other]
                    squares += product * product
                    restored[one, other] = restored[other, one] = product
            memset(&products[0, 0], 0, n_folds * MOST_FOLDS * sizeof(float))
            add_products(&restored[0, 0], &restored[0, 0], n_folds, MOST_FOLDS, padded(n_folds), &products[0, 0])
            for one in range(n_folds):
                for other in range(one):
                    cubes += products[one, other] * restored[one, other]
            out[1, word], out[2, word], out[3, word] = 2 * total, 4 * squares, 16 * cubes
    return result
