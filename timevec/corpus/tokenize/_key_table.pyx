"""A hash table that numbers byte strings in the order they are first seen, and works without the GIL."""

cimport cython
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp

from timevec.readers._buffer cimport push, push64


cdef extern from "simd.h" nogil:
    void PREFETCH(const void* address)


@cython.final
cdef class KeyTable:
    def __cinit__(self, keys=()):
        cdef bytes key
        self.pool, self.starts = Buffer(), Buffer()
        push64(self.starts, 0)
        self.resize(256)
        for key in keys:
            self.add(key, len(key))

    def __dealloc__(self):
        free(self.slots)

    def __len__(self):
        return self.count

    def keys(self):
        """Return every key, in order of id."""
        cdef const int64_t* starts = <int64_t*>self.starts.data
        return [self.pool.data[starts[i]:starts[i + 1]] for i in range(self.count)]

    cdef inline Slot* slot_of(self, const Key* key) noexcept nogil:
        """Return the slot that holds ``key``, or the empty one where it belongs."""
        cdef const int64_t* starts = <int64_t*>self.starts.data
        cdef uint64_t position = key.hash
        cdef Slot* slot
        while True:
            slot = &self.slots[position & self.mask]
            if slot.number == 0:
                return slot
            if slot.head == key.head and slot.size == key.size:
                if key.size <= 8 or memcmp(self.pool.data + starts[slot.number - 1], key.data, key.size) == 0:
                    return slot
            position += 1

    cdef int32_t find(self, const unsigned char* key, Py_ssize_t size) noexcept nogil:
        """Return the id of ``key``, or -1."""
        cdef Key hashed = key_of(key, size)
        return self.slot_of(&hashed).number - 1

    cdef int32_t add(self, const unsigned char* key, Py_ssize_t size) except -1 nogil:
        """Return the id of ``key``, giving it the next one if it is new."""
        cdef Key hashed = key_of(key, size)
        return self.add_key(&hashed)

    cdef int add_all(self, const Key* keys, Py_ssize_t count, int32_t* ids) except -1 nogil:
        """Do the same for some dozens of keys, whose waits for memory then overlap."""
        cdef const int64_t* starts = <int64_t*>self.starts.data
        cdef Py_ssize_t i
        for i in range(count):
            PREFETCH(&self.slots[keys[i].hash & self.mask])
        for i in range(count):
            # Only a long key is compared with the pool.
            ids[i] = max(self.slots[keys[i].hash & self.mask].number - 1, 0) * (keys[i].size > 8)
            PREFETCH(starts + ids[i])
        for i in range(count):
            PREFETCH(self.pool.data + starts[ids[i]])
        for i in range(count):
            ids[i] = self.add_key(keys + i)
        return 0

    cdef inline int32_t add_key(self, const Key* key) except -1 nogil:
        cdef Slot* slot = self.slot_of(key)
        if slot.number:
            return slot.number - 1
        push(self.pool, key.data, key.size)
        push64(self.starts, self.pool.size)
        self.count += 1
        slot[0] = Slot(key.head, <int32_t>key.size, <int32_t>self.count)
        if <uint64_t>self.count * 2 > self.mask:
            self.resize(2 * (self.mask + 1))
        return <int32_t>self.count - 1

    cdef int resize(self, uint64_t capacity) except -1 nogil:
        cdef Slot* slots = <Slot*>calloc(capacity, sizeof(Slot))
        cdef const int64_t* starts = <int64_t*>self.starts.data
        cdef Key key
        cdef int64_t i
        if slots == NULL:
            with gil:
                raise MemoryError(f"no room for a table of {self.count:,} words")
        free(self.slots)
        self.slots, self.mask = slots, capacity - 1
        for i in range(self.count):
            key = key_of(self.pool.data + starts[i], starts[i + 1] - starts[i])
            self.slot_of(&key)[0] = Slot(key.head, <int32_t>key.size, <int32_t>i + 1)
        return 0
