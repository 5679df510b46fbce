"""How much each use of a word counts. Uses come word after word, and ``starts`` says where each word's begin.

Whether a token is missing or a key is new cannot be foreseen, so the loops choose by arithmetic and seldom branch.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

from timevec._sgd_inner cimport PREFETCH
from timevec.readers._hashing cimport mix
from timevec.uses._fetching cimport USES_AHEAD, prefetch_use

cdef enum:
    MOST_PLACES = 64
    SEARCHES = 16


def pieces_at(
    const int64_t[::1] positions, const int64_t[::1] piece_starts, const int32_t[::1] firsts, int shift, Py_ssize_t most
):
    result = np.empty(positions.shape[0], np.int64)
    cdef int64_t[::1] pieces = result
    cdef Py_ssize_t first = 0, use, left, half, last = piece_starts.shape[0] - 1
    with nogil:
        for use in range(positions.shape[0]):
            pieces[use] = firsts[positions[use] >> shift]
        # Some binary searches advance together while the next are fetched, so that none waits for memory alone.
        while first < positions.shape[0]:
            for use in range(first + SEARCHES, min(first + 2 * SEARCHES, positions.shape[0])):
                PREFETCH(&piece_starts[pieces[use]])
                PREFETCH(&piece_starts[min(pieces[use] + most // 2, last)])
            left = most
            while left > 1:
                half = left // 2
                for use in range(first, min(first + SEARCHES, positions.shape[0])):
                    pieces[use] += half & -<int64_t>(piece_starts[min(pieces[use] + half, last)] <= positions[use])
                left -= half
            first += SEARCHES
    return result


def read_windows(
    const int32_t[::1] tokens,
    const int64_t[::1] sentence_starts,
    const int64_t[::1] positions,
    const int64_t[::1] sentences,
    Py_ssize_t reach,
):
    result = np.empty((positions.shape[0], 2 * reach), np.int32)
    cdef int32_t[:, ::1] windows = result
    cdef Py_ssize_t use, ahead, step, at, before, after
    cdef int32_t *middle
    with nogil:
        for use in range(positions.shape[0]):
            ahead = use + 2 * USES_AHEAD
            if ahead < positions.shape[0]:
                prefetch_use(&tokens[0], tokens.shape[0], positions[ahead], reach, &sentence_starts[sentences[ahead]])
                PREFETCH(&sentence_starts[sentences[ahead] + 1])  # one time in eight it is in the next cache line
            at, middle = positions[use], &windows[use, reach]
            before, after = at - sentence_starts[sentences[use]], sentence_starts[sentences[use] + 1] - 1 - at
            for step in range(1, reach + 1):
                middle[-step] = tokens[at - min(step, before)] | -<int32_t>(step > before)
                middle[step - 1] = tokens[at + min(step, after)] | -<int32_t>(step > after)
    return result


cdef Py_ssize_t table_size(Py_ssize_t n_keys) noexcept nogil:
    cdef Py_ssize_t size = 16
    while size < 4 * n_keys:
        size *= 2
    return size


cdef inline int64_t original(int64_t *links, int64_t use) noexcept nogil:
    while links[use] != use:
        links[use] = links[links[use]]
        use = links[use]
    return use


cdef inline bint are_copies(const int32_t *one, const int32_t *other, Py_ssize_t n_places) noexcept nogil:
    cdef int32_t counts = 0  # of the places where both have a token, and above those, of the ones that agree
    cdef Py_ssize_t place
    for place in range(n_places):
        counts += (1 + 256 * (one[place] == other[place])) & ~((one[place] | other[place]) >> 31)
    return (counts >> 8 >= 2) & (2 * (counts >> 8) > counts & 255)


def first_copies(const int32_t[:, ::1] windows, const int64_t[::1] starts):
    cdef Py_ssize_t n_places = windows.shape[1], most = np.diff(starts).max(initial=0) * n_places
    cdef Py_ssize_t word, use, first, place, size, slot, at, n_pairs, n_suspects
    cdef int64_t other, one, previous = -1
    result = np.arange(windows.shape[0], dtype=np.int64)
    cdef int64_t[::1] links = result
    # The latest use with each pair of neighbouring tokens is the only one compared: near copies share several pairs.
    cdef int32_t[::1] latest = np.full(table_size(most), -1, np.int32)
    cdef int32_t[::1] later = np.empty(most, np.int32), earlier = np.empty(most, np.int32)
    cdef const int32_t *window
    cdef uint64_t pair
    with nogil:
        for word in range(starts.shape[0] - 1):
            first, n_pairs, n_suspects = starts[word], 0, 0
            size = table_size((starts[word + 1] - first) * n_places)
            # Three short loops, since in one each step would wait for the memory that the last one read.
            for use in range(first, starts[word + 1]):
                window = &windows[use, 0]
                for place in range(n_places - 1):
                    pair = (<uint64_t><uint32_t>window[place] << 32 | <uint32_t>window[place + 1]) * MOST_PLACES
                    later[n_pairs], earlier[n_pairs] = use, mix(pair + place) & (size - 1)
                    n_pairs += (window[place] | window[place + 1]) >= 0
            for at in range(n_pairs):
                slot = earlier[at]
                earlier[at], latest[slot] = latest[slot], later[at]
            for at in range(n_pairs):
                use, other = later[at], earlier[at]
                later[n_suspects], earlier[n_suspects] = use, other
                n_suspects += (other >= first) & ((use << 32 | other) != previous)
                previous = use << 32 | other
            for at in range(n_suspects):
                if are_copies(&windows[later[at], 0], &windows[earlier[at], 0], n_places):
                    one, other = original(&links[0], later[at]), original(&links[0], earlier[at])
                    links[max(one, other)] = min(one, other)
        for use in range(windows.shape[0]):
            links[use] = links[links[use]]
    return result


def group_by_key(const int64_t[::1] keys, const int64_t[::1] starts):
    cdef Py_ssize_t word, use, size, slot, first, group, n_groups = 0
    cdef int64_t is_new
    cdef int32_t[::1] holders = np.full(table_size(np.diff(starts).max(initial=0)), -1, np.int32)
    cdef int64_t[::1] held = np.zeros(holders.shape[0], np.int64)
    result = np.empty(keys.shape[0], np.int64), np.zeros(starts.shape[0], np.int64)
    cdef int64_t[::1] groups = result[0], group_starts = result[1]
    with nogil:
        for word in range(starts.shape[0] - 1):
            first, size = n_groups, table_size(starts[word + 1] - starts[word])
            for use in range(starts[word], starts[word + 1]):
                slot = mix(keys[use]) & (size - 1)
                while ((first - 1 - holders[slot]) >> 63) & (held[slot] ^ keys[use]):
                    slot = (slot + 1) & (size - 1)
                is_new = holders[slot] < first
                group = holders[slot] + ((n_groups - holders[slot]) & -is_new)
                groups[use], holders[slot], held[slot] = group, group, keys[use]
                n_groups += is_new
            group_starts[word + 1] = n_groups
    return result


def discount(float[::1] weights, const int64_t[::1] groups, float likeness):
    cdef float[::1] totals = np.zeros(weights.shape[0], np.float32)
    cdef Py_ssize_t use
    with nogil:
        for use in range(weights.shape[0]):
            totals[groups[use]] += weights[use]
        for use in range(weights.shape[0]):
            weights[use] /= 1 + likeness * (totals[groups[use]] - 1)
