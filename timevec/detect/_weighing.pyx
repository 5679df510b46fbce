"""How much each use of a word counts. Uses come word after word, and ``starts`` says where each word's begin.

Whether a token is missing or a key is new cannot be foreseen, so the loops choose by arithmetic and seldom branch.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

from timevec._sgd_inner cimport prefetch_floats
from timevec.readers._hashing cimport mix
from timevec.uses._fetching cimport USES_AHEAD, prefetch_use

cdef enum:
    MOST_PLACES = 64
    SEARCHES = 32  # that advance together, so that none waits for memory alone
    PIECES_FOR_A_USE = 32  # four cache lines, which take less time in order than one search out of it


def pieces_at(const int64_t[::1] piece_starts, const int64_t[::1] positions):
    result = np.zeros(positions.shape[0], np.int64)
    cdef int64_t[::1] pieces = result
    cdef Py_ssize_t first = 0, end, use, left, half
    with nogil:
        # Where the searches will meet most of the pieces anyway, those come into the cache much sooner in order.
        if piece_starts.shape[0] < PIECES_FOR_A_USE * positions.shape[0]:
            prefetch_floats(<const float *>&piece_starts[0], 2 * piece_starts.shape[0])
        while first < positions.shape[0]:
            left, end = piece_starts.shape[0] - 1, min(first + SEARCHES, positions.shape[0])
            while left > 1:
                half = left // 2
                for use in range(first, end):
                    pieces[use] += half & -<int64_t>(piece_starts[pieces[use] + half] <= positions[use])
                left -= half
            first = end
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
    cdef int64_t other, one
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
                other = earlier[at]
                later[n_suspects], earlier[n_suspects] = later[at], other
                n_suspects += other >= first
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
