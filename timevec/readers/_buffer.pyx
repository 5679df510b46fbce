"""A growing run of bytes that can be written without the GIL."""

cimport cython
from libc.stdlib cimport free, realloc

import numpy as np


@cython.final
cdef class Buffer:
    def __cinit__(self):
        self.grow(256)

    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, Py_ssize_t extra) except -1 nogil:
        cdef Py_ssize_t capacity = max(2 * self.capacity, self.size + extra)
        cdef void* data = realloc(self.data, capacity)
        if data == NULL:
            with gil:
                raise MemoryError(f"no room for {capacity:,} bytes of text or tokens")
        self.data = <unsigned char*>data
        self.capacity = capacity
        return 0

    cdef object take(self, dtype):
        """Return the content as an array, and start again empty."""
        content = self.data[:self.size]
        self.size = 0
        return np.frombuffer(content, dtype)
