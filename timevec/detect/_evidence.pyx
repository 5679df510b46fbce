"""From the uses of words to their evidence. Uses come word after word, and ``starts`` says where each word's begin."""

from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np

from timevec._sgd_inner cimport LINE_FLOATS, PREFETCH
from timevec.uses._fetching cimport USES_AHEAD
from timevec.uses._sums cimport dots, sigmoids, weighted_sum

cdef enum:
    MOST_PLACES = 64
    NEIGHBORS_AHEAD = 48

cdef float LEAST_SAY = 1e-12  # a use with no neighbour left keeps its place, with a weight too small to matter


def count_words(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int32_t[::1] labels,
    const int32_t[::1] columns,
    float[:, ::1] counts,
):
    cdef Py_ssize_t piece, at
    with nogil:
        for piece in range(labels.shape[0]):
            if labels[piece] >= 0:
                for at in range(starts[piece], starts[piece + 1]):
                    if columns[tokens[at]] >= 0:
                        counts[labels[piece], columns[tokens[at]]] += 1


def list_neighbors(
    const int32_t[:, ::1] windows, const int64_t[::1] starts, const int64_t[::1] words, const int32_t[::1] rows
):
    cdef Py_ssize_t word, use, place, n_places = windows.shape[1]
    cdef uint32_t token, unknown = rows.shape[0]
    cdef int32_t row, entry, first, is_new, n_entries = 0
    arrays = [np.empty(n, np.int32) for n in (windows.size + 1, (len(windows), n_places), len(windows))]
    cdef int32_t[::1] listed = arrays[0], ends = arrays[2], entry_of = np.full(unknown + 1, -1, np.int32)
    cdef int32_t[:, ::1] entries = arrays[1]
    with nogil:
        for word in range(words.shape[0]):
            first = n_entries
            for use in range(starts[word], starts[word + 1]):
                # Whether a token is new cannot be foreseen, so a mask takes the place of a branch.
                for place in range(n_places):
                    token = min(<uint32_t>windows[use, place], unknown)
                    entry = entry_of[token]
                    is_new = (entry - first) >> 31
                    entry ^= (entry ^ n_entries) & is_new
                    entries[use, place], entry_of[token], listed[n_entries] = entry, entry, token
                    n_entries -= is_new
                ends[use] = n_entries
            for entry in range(first, n_entries):
                row = rows[listed[entry]] if <uint32_t>listed[entry] < unknown else -1
                listed[entry] = words[word] if row < 0 else row
    return arrays[0][:n_entries], arrays[1], arrays[2]


cdef void find_surprises(
    const float *word, const float *contexts, Py_ssize_t size, const int32_t *rows, int n_rows, float *surprises
) noexcept nogil:
    """One less the sigmoid of the word's score with each of up to `LINE_FLOATS` contexts."""
    cdef const float *some[LINE_FLOATS]
    cdef int index
    for index in range(n_rows):
        some[index] = contexts + rows[index] * size
    dots(some, n_rows, word, size, surprises)
    for index in range(LINE_FLOATS):
        surprises[index] = -surprises[index]
    sigmoids(surprises, n_rows)


def mean_contexts(
    const int32_t[::1] listed,
    const int32_t[:, ::1] entries,
    const int32_t[::1] ends,
    const int64_t[::1] starts,
    const int64_t[::1] words,
    const float[::1] weights,
    const int32_t[::1] folds,
    const int32_t[::1] eras,
    const int64_t[::1] pools,
    neighbors,
    const float[::1] by_place,
    int n_folds,
    float ratio,
    float[:, ::1] means,
):
    result = np.zeros(means.shape[0], np.float32)
    cdef:
        const float[:, ::1] directions = neighbors.directions, rates = neighbors.rates, styles = neighbors.styles
        const float[:, ::1] vectors = neighbors.base.words, contexts = neighbors.base.contexts
        const float[::1] changes = neighbors.changes
        bint is_held_still = changes is not None
        float[::1] pooled = result, surprises = np.zeros(listed.shape[0] + LINE_FLOATS, np.float32)
        Py_ssize_t n_places = min(entries.shape[1], MOST_PLACES), size = directions.shape[1]
        Py_ssize_t word, use, place, pool, own, row, entry, count, n_near, n_known = 0, n_fetched = 0, n_pools = 0
        const float *near[MOST_PLACES + 2]
        float says[MOST_PLACES + 2]
        const float *vector
        const float *by_fold
        const float *by_era
        float total, say, weight
    with nogil:
        for word in range(starts.shape[0] - 1):
            own, vector, pool = words[word], &vectors[words[word], 0], n_pools
            for use in range(starts[word], starts[word + 1]):
                # The vectors are too many for the cache, and are asked for at an even pace well before their turn.
                while n_fetched < min(ends[use] + NEIGHBORS_AHEAD, listed.shape[0]):
                    row = listed[n_fetched]
                    for place in range(size // LINE_FLOATS):
                        PREFETCH(&contexts[row, 0] + place * LINE_FLOATS)
                        PREFETCH(&directions[row, 0] + place * LINE_FLOATS)
                    n_fetched += 1
                for place in range(n_places if use + USES_AHEAD < entries.shape[0] else 0):
                    PREFETCH(&rates[listed[entries[use + USES_AHEAD, place]], folds[use + USES_AHEAD]])
                while n_known < ends[use]:
                    count = min(ends[starts[word + 1] - 1] - n_known, LINE_FLOATS)
                    find_surprises(vector, &contexts[0, 0], size, &listed[n_known], count, &surprises[n_known])
                    for entry in range(n_known, n_known + count):
                        surprises[entry] *= listed[entry] != own
                    for entry in range(n_known, n_known + count * is_held_still):
                        surprises[entry] *= changes[listed[entry]] <= ratio * changes[own]
                    n_known += count
                total, n_near, weight = 0, 0, weights[use]
                by_fold, by_era = &rates[0, folds[use]], &rates[0, n_folds + eras[use]]
                for place in range(n_places):
                    entry = entries[use, place]
                    row = listed[entry]
                    say = weight * by_place[place] * surprises[entry] * by_fold[row * rates.shape[1]]
                    if is_held_still:
                        say *= by_era[row * rates.shape[1]]
                    near[n_near], says[n_near] = &directions[row, 0], say
                    n_near += surprises[entry] > 0
                    total += say
                total = max(total, weight * LEAST_SAY)
                near[n_near], says[n_near] = &styles[eras[use] * n_folds + folds[use], 0], -total
                near[n_near + 1], says[n_near + 1] = &means[pools[use], 0], 1
                weighted_sum(near, says, n_near + 2, size, &means[pools[use], 0])
                pooled[pools[use]] += total
                n_pools = max(n_pools, pools[use] + 1)
            for pool in range(pool, n_pools):
                near[0], says[0] = &means[pool, 0], 1 / pooled[pool]
                weighted_sum(near, says, 1, size, &means[pool, 0])
    return result
