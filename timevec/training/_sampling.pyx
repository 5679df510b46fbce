"""The random draws that feed the kernel: sentences by their counts, tokens by subsampling, and noise."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from timevec._sgd_inner cimport LINE_FLOATS, PREFETCH
from timevec.readers._hashing cimport mix
from timevec.training._draws cimport from_alias_table, is_kept

cdef enum:
    SENTENCES_AHEAD = 16  # how far ahead of their use scattered sentences are fetched


def expand_runs(
    const int64_t[::1] firsts, const int64_t[::1] skips, const int64_t[::1] lengths, const int64_t[::1] counts
):
    sentences = np.empty(np.sum(lengths), np.int64)
    cdef:
        int64_t[::1] out = sentences
        Py_ssize_t run, n_out = 0
        int64_t sentence, skip, _
    with nogil:
        for run in range(firsts.shape[0]):
            sentence, skip = firsts[run], skips[run]
            for _ in range(lengths[run]):
                if counts is None:
                    sentence, skip = sentence + skip, 0
                else:
                    while skip >= counts[sentence]:
                        skip -= counts[sentence]
                        sentence += 1
                out[n_out] = sentence
                n_out += 1
                skip += 1
    return sentences


def subsample(
    const int32_t[::1] tokens,
    const int64_t[::1] sentence_starts,
    const int64_t[::1] sentences,
    const uint32_t[:, ::1] lookup,
    Py_ssize_t n_rows,
    uint64_t seed,
):
    cdef:
        Py_ssize_t n_sentences = sentences.shape[0], index, at, n_read = 0, n_kept = 0, begin, n_found = 0
        uint64_t state = mix(seed)
        int32_t row, end
    with nogil:
        for index in range(n_sentences):
            n_read += sentence_starts[sentences[index] + 1] - sentence_starts[sentences[index]]
    if n_read >= 2**31:
        raise ValueError(f"a sentence of about {n_read:,} tokens is too long; the limit is two billion")
    text_array = np.empty((3, n_read + 1), np.int32)
    counts_array = np.zeros(n_rows, np.int32)
    found_array = np.empty((2, min(n_rows, n_read) + 1), np.int32)
    cdef:
        int32_t[:, ::1] text = text_array, found = found_array
        int32_t[::1] counts = counts_array
    # The loops count instead of branching, since whether a token is kept cannot be predicted.
    with nogil:
        for index in range(n_sentences):
            at = sentence_starts[sentences[min(index + SENTENCES_AHEAD, n_sentences - 1)]]
            PREFETCH(&tokens[at])
            PREFETCH(&tokens[min(at + LINE_FLOATS, tokens.shape[0] - 1)])
            begin = n_kept
            for at in range(sentence_starts[sentences[index]], sentence_starts[sentences[index] + 1]):
                text[0, n_kept] = lookup[tokens[at], 0]
                text[1, n_kept] = begin
                n_kept += is_kept(lookup[tokens[at], 1], &state)
            n_kept -= n_kept - begin == 1
        end = n_kept
        for at in range(n_kept - 1, -1, -1):
            counts[text[0, at]] += 1
            text[2, at] = end
            end = at if text[1, at] == at else end
        for row in range(n_rows):
            found[0, n_found] = row
            found[1, n_found] = counts[row]
            counts[row] = n_found
            n_found += found[1, n_found] > 0
        for at in range(n_kept):
            text[0, at] = counts[text[0, at]]
    return text_array, n_kept, found_array[0, :n_found], found_array[1, :n_found], n_read


def alias_table(const double[::1] weights, const int32_t[::1] outcomes):
    cdef Py_ssize_t size = weights.shape[0], index, n_light = 0, first_heavy = size, light, heavy
    table_array = np.empty((size, 3), np.uint32)
    cdef:
        uint32_t[:, ::1] table = table_array
        double[::1] shares = np.asarray(weights) * (size / np.sum(weights))
        int32_t[::1] queue = np.empty(size, np.int32)
    with nogil:
        for index in range(size):
            table[index, 0] = 0
            table[index, 1] = table[index, 2] = outcomes[index]
            if shares[index] < 1:
                queue[n_light] = index
                n_light += 1
            else:
                first_heavy -= 1
                queue[first_heavy] = index
        # The light outcomes lie just before the heavy ones, so a heavy one that turns light joins them in place.
        index = 0
        while index < first_heavy < size:
            light, heavy = queue[index], queue[first_heavy]
            table[light, 0] = <uint32_t>(max(shares[light], 0.0) * 4294967295.0)
            table[light, 2] = outcomes[heavy]
            shares[heavy] -= 1 - shares[light]
            first_heavy += shares[heavy] < 1
            index += 1
    return table_array


def draw_noise(const uint32_t[:, ::1] table, Py_ssize_t n_draws, uint64_t seed):
    drawn = np.empty(n_draws, np.int32)
    cdef:
        int32_t[::1] out = drawn
        uint64_t state = mix(seed)
        Py_ssize_t index
    with nogil:
        for index in range(n_draws):
            out[index] = from_alias_table(&table[0, 0], table.shape[0], &state)
    return drawn
