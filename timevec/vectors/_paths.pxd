cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int32_t

from timevec._sgd_inner cimport LINE_FLOATS, variant


@cython.final
cdef class Paths:
    cdef:
        tuple arguments
        Py_ssize_t n_periods, size
        const float[:, ::1] base, vectors
        const Py_ssize_t[::1] starts, sources
        const int32_t[::1] word, first, last

    cdef void fetch(self, Py_ssize_t row, Py_ssize_t period) noexcept nogil
    cdef void locate(self, Py_ssize_t row, Py_ssize_t period, float *vector) noexcept nogil
    cdef bint advance(self, Py_ssize_t row, Py_ssize_t period, float *vector, Py_ssize_t *running) noexcept nogil


cdef inline float progress(Py_ssize_t first, Py_ssize_t last, Py_ssize_t period) noexcept nogil:
    """How much of a change that has begun lies behind ``period``."""
    return <float>(min(period, last) - first + 1) / <float>(last - first + 1)


cdef inline float product(const float *one, const float *other, Py_ssize_t size) noexcept nogil:
    """A model's rows are not padded to whole cache lines, as the vector code wants them."""
    cdef Py_ssize_t at, whole = size - size % LINE_FLOATS
    cdef float total = variant.dot(one, other, whole)
    for at in range(whole, size):
        total += one[at] * other[at]
    return total


cdef inline float inverse_length(const float *vector, Py_ssize_t size) noexcept nogil:
    """What scales a vector to length one; 0 for a zero vector."""
    cdef float square = product(vector, vector, size)
    return 1 / sqrtf(square) if square > 0 else 0
