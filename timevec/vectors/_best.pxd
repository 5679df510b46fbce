"""The best few of many scores, in a heap whose root is the worst. Rows come in order, and the earlier wins a tie."""

from libc.math cimport INFINITY


ctypedef struct Entry:
    double score
    Py_ssize_t row


cdef inline void clear(Entry *heap, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(size):
        heap[place] = Entry(-INFINITY, -1)


cdef inline bint is_worse(Entry one, Entry other) noexcept nogil:
    return (one.score < other.score) | ((one.score == other.score) & (one.row > other.row))


cdef inline void replace_worst(Entry *heap, Py_ssize_t size, Entry entry) noexcept nogil:
    cdef Py_ssize_t place = 0, child = 1
    while child < size:
        if child + 1 < size:
            child += is_worse(heap[child + 1], heap[child])
        if not is_worse(heap[child], entry):
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = entry


cdef inline Py_ssize_t put_in_order(Entry *heap, Py_ssize_t size) noexcept nogil:
    """Sort the heap, best first, and return how many entries it has been given."""
    cdef Py_ssize_t end, n_given = 0
    cdef Entry worst
    for end in range(size - 1, -1, -1):
        worst = heap[0]
        replace_worst(heap, end, heap[end])
        heap[end] = worst
        n_given += worst.row >= 0
    return n_given
