cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from timevec.readers._buffer cimport Buffer
from timevec.readers._hashing cimport hash_of, head_of


cdef struct Slot:
    uint64_t head  # most words fit in here, so that finding them touches no other memory
    int32_t size
    int32_t number  # the key's id plus one; zero in an empty slot


cdef struct Key:
    const unsigned char* data
    Py_ssize_t size
    uint64_t head, hash


cdef inline Key key_of(const unsigned char* data, Py_ssize_t size) noexcept nogil:
    return Key(data, size, head_of(data, size), hash_of(data, size))


@cython.final
cdef class KeyTable:
    cdef Slot* slots
    cdef uint64_t mask
    cdef int64_t count
    cdef Buffer pool, starts

    cdef Slot* slot_of(self, const Key* key) noexcept nogil
    cdef int32_t find(self, const unsigned char* key, Py_ssize_t size) noexcept nogil
    cdef int32_t add(self, const unsigned char* key, Py_ssize_t size) except -1 nogil
    cdef int add_all(self, const Key* keys, Py_ssize_t count, int32_t* ids) except -1 nogil
    cdef int32_t add_key(self, const Key* key) except -1 nogil
    cdef int resize(self, uint64_t capacity) except -1 nogil
