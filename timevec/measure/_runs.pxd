"""The vector code takes its rows as a list of addresses, of which any run of uses is then a part."""


cdef inline const float **addresses(const float[:, ::1] matrix, Py_ssize_t[::1] room) noexcept nogil:
    """Write the address of each row of ``matrix`` into ``room``, and return that."""
    cdef const float **rows = <const float **>&room[0]
    cdef Py_ssize_t row
    for row in range(matrix.shape[0]):
        rows[row] = &matrix[row, 0]
    return rows


cdef inline double total_of(const float *weights, Py_ssize_t size) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t at
    for at in range(size):
        total += weights[at]
    return total
