"""Passes over the text and over the uses of words. Nothing here checks bounds.

Uses come word after word, and ``starts`` says where each word's begin.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

from timevec._sgd_inner cimport PREFETCH
from timevec.readers._hashing cimport mix

cdef enum:
    MOST_PLACES = 64  # in a window
    USES_AHEAD = 16  # uses lie scattered through the text, so each one's tokens are asked for before its turn


def count_words(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int64_t[::1] pieces,
    const int32_t[::1] labels,
    const int32_t[::1] columns,
    float[:, ::1] counts,
):
    cdef Py_ssize_t turn, at
    with nogil:
        for turn in range(pieces.shape[0]):
            for at in range(starts[pieces[turn]], starts[pieces[turn] + 1]):
                if columns[tokens[at]] >= 0:
                    counts[labels[turn], columns[tokens[at]]] += 1


def count_labels(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int64_t[::1] pieces,
    const int32_t[::1] labels,
    Py_ssize_t n_words,
):
    result = np.zeros(n_words, np.int32)
    cdef int32_t[::1] counts = result, latest = np.full(n_words, -1, np.int32)
    cdef Py_ssize_t turn, at
    with nogil:
        for turn in range(pieces.shape[0]):
            for at in range(starts[pieces[turn]], starts[pieces[turn] + 1]):
                counts[tokens[at]] += latest[tokens[at]] != labels[turn]
                latest[tokens[at]] = labels[turn]
    return result


def draw(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int64_t[::1] copies,
    Py_ssize_t first,
    Py_ssize_t last,
    const int32_t[::1] words,
    const double[::1] strides,
    const int64_t[::1] slots,
    const int64_t[::1] quotas,
    int32_t[::1] entry_of,
    int64_t[::1] positions,
    int64_t[::1] sentences,
):
    """Take one in every ``strides`` uses of each of ``words`` in the sentences from ``first`` up to ``last``.

    A word's ``quotas`` draws are written from its place in ``slots`` on. ``entry_of`` is scratch: -1 for every word.
    """
    cdef double[::1] to_skip = np.divide(strides, 2)
    cdef int64_t[::1] free = np.array(slots), ends = np.add(slots, quotas)
    cdef Py_ssize_t entry, sentence, at
    cdef double weight = 1
    cdef bint weighted = copies is not None
    with nogil:
        for entry in range(words.shape[0]):
            entry_of[words[entry]] = entry
        for sentence in range(first, last):
            if weighted:
                weight = copies[sentence]
            for at in range(starts[sentence], starts[sentence + 1]):
                entry = entry_of[tokens[at]]
                if entry < 0:
                    continue
                to_skip[entry] -= weight
                while to_skip[entry] < 0 and free[entry] < ends[entry]:
                    positions[free[entry]], sentences[free[entry]] = at, sentence
                    free[entry] += 1
                    to_skip[entry] += strides[entry]
        for entry in range(words.shape[0]):
            entry_of[words[entry]] = -1


def read_windows(
    const int32_t[::1] tokens,
    const int64_t[::1] sentence_starts,
    const int64_t[::1] positions,
    const int64_t[::1] sentences,
    Py_ssize_t length,
    Py_ssize_t reach,
):
    result = np.empty((positions.shape[0], 2 * reach), np.int32)
    cdef int32_t[:, ::1] windows = result
    cdef Py_ssize_t use, ahead, step, first, last, before, after
    with nogil:
        for use in range(positions.shape[0]):
            ahead = min(use + USES_AHEAD, positions.shape[0] - 1)
            PREFETCH(&sentence_starts[sentences[ahead]])
            PREFETCH(&tokens[max(positions[ahead] - reach, 0)])
            PREFETCH(&tokens[min(positions[ahead] + reach, tokens.shape[0] - 1)])
            first, last = positions[use], positions[use] + length - 1
            before, after = first - sentence_starts[sentences[use]], sentence_starts[sentences[use] + 1] - 1 - last
            # Whether the sentence ends cannot be foreseen, so a mask takes the place of a branch.
            for step in range(1, reach + 1):
                windows[use, reach - step] = tokens[first - min(step, before)] | -<int32_t>(step > before)
                windows[use, reach + step - 1] = tokens[last + min(step, after)] | -<int32_t>(step > after)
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
