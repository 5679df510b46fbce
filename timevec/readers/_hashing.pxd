# Hashes that are the same in every process and run, which samples and the order of n-grams rely on.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy


cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    """The finaliser of SplitMix64: every bit of the result depends on every bit of the input."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t head_of(const unsigned char* key, Py_ssize_t size) noexcept nogil:
    """Return 64 bits that, with the size, determine a key of up to 8 bytes. Nothing past the key is read."""
    cdef uint64_t head = 0
    cdef uint32_t low = 0, high = 0
    if size >= 8:
        memcpy(&head, key, 8)
    elif size >= 4:
        memcpy(&low, key, 4)
        memcpy(&high, key + size - 4, 4)
        head = <uint64_t>high << 32 | low
    elif size:
        head = key[0] << 16 | key[size >> 1] << 8 | key[size - 1]
    return head


cdef inline uint64_t hash_of(const unsigned char* key, Py_ssize_t size) noexcept nogil:
    cdef uint64_t state = head_of(key, size) + <uint64_t>size * 0x9E3779B97F4A7C15ULL
    cdef Py_ssize_t done = 8
    while done < size:
        state = mix(state) ^ head_of(key + min(done, size - 8), 8)
        done += 8
    return mix(state)
