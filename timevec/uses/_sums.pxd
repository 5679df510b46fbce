"""Sums over rows whose width is a whole number of cache lines, in the best vector code that the processor has."""

from timevec._sgd_inner cimport variant


cdef inline float dot(const float *one, const float *other, Py_ssize_t width) noexcept nogil:
    return variant.dot(one, other, width)


cdef inline void dots(const float **rows, int n_rows, const float *vector, Py_ssize_t width, float *out) noexcept nogil:
    """``out`` needs room for a whole number of cache lines, as ``values`` does in `sigmoids`."""
    variant.dots(rows, n_rows, vector, width, out)


cdef inline void sigmoids(float *values, int size) noexcept nogil:
    variant.sigmoids(values, size)


cdef inline void weighted_sum(
    const float **rows, const float *weights, int n_rows, Py_ssize_t width, float *out
) noexcept nogil:
    variant.weighted_sum(rows, weights, n_rows, width, out)


cdef inline void add_scaled(float *row, const float *other, float factor, Py_ssize_t width) noexcept nogil:
    variant.add_scaled(row, other, factor, width)
