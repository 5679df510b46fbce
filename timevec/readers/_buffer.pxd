cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy


@cython.final
cdef class Buffer:
    cdef unsigned char* data
    cdef Py_ssize_t size, capacity

    cdef int grow(self, Py_ssize_t extra) except -1 nogil
    cdef object take(self, dtype)


cdef inline int push(Buffer buffer, const void* source, Py_ssize_t size) except -1 nogil:
    if buffer.size + size > buffer.capacity:
        buffer.grow(size)
    memcpy(buffer.data + buffer.size, source, size)
    buffer.size += size
    return 0


cdef inline int push32(Buffer buffer, int32_t value) except -1 nogil:
    return push(buffer, &value, 4)


cdef inline int push64(Buffer buffer, int64_t value) except -1 nogil:
    return push(buffer, &value, 8)
