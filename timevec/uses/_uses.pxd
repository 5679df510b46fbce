from libc.stdint cimport int32_t, int64_t

cdef enum:
    BLOCK = 8  # uses that take each step together, so that none waits for memory or for its own last result


cdef class Surroundings:
    cdef const int32_t[::1] tokens, rows
    cdef const int64_t[::1] starts, positions, sentences
    cdef const float[:, ::1] table
    cdef const float[::1] by_distance
    cdef Py_ssize_t length

    cdef void read(self, Py_ssize_t start, Py_ssize_t size, float[:, ::1] sums, float *lengths) noexcept nogil
