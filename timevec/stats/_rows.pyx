"""Sums and products of rows where they lie. NumPy would first gather them, which may copy gigabytes."""

import numpy as np

from timevec._sgd_inner cimport variant


def add_rows(
    float[:, ::1] out,
    const Py_ssize_t[::1] targets,
    const float[:, ::1] vectors,
    const Py_ssize_t[::1] sources,
    const double[::1] weights,
):
    cdef Py_ssize_t index
    with nogil:
        for index in range(sources.shape[0]):
            variant.add_scaled(&out[targets[index], 0], &vectors[sources[index], 0], weights[index], out.shape[1])


def row_products(
    const float[:, ::1] left, const Py_ssize_t[::1] lefts, const float[:, ::1] right, const Py_ssize_t[::1] rights
):
    result = np.empty(lefts.shape[0])
    cdef double[::1] products = result
    cdef Py_ssize_t index
    with nogil:
        for index in range(lefts.shape[0]):
            products[index] = variant.dot(&left[lefts[index], 0], &right[rights[index], 0], left.shape[1])
    return result
