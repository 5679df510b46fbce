"""Passes over token streams. Nothing here checks bounds: the callers validate whatever comes from outside."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from timevec.corpus.tokenize._key_table cimport KeyTable
from timevec.readers._hashing cimport mix

import numpy as np

from timevec.corpus.spool import zeros


def group(const int32_t[::1] groups, Py_ssize_t n_groups, const int64_t[::1] values=None):
    """Sort ``values`` (by default their positions) by group, stably; also return each group's start. -1 is left out."""
    cdef int64_t[::1] next_free = np.zeros(n_groups + 1, np.int64), grouped
    cdef Py_ssize_t i
    for i in range(groups.shape[0]):
        next_free[groups[i] + 1] += groups[i] >= 0
    starts = np.cumsum(next_free)
    next_free = starts.copy()
    grouped = result = zeros(starts[n_groups], np.int64)
    for i in range(groups.shape[0]):
        if groups[i] >= 0:
            grouped[next_free[groups[i]]] = i if values is None else values[i]
            next_free[groups[i]] += 1
    return result, starts


def sentences_of(const int64_t[::1] documents, const int64_t[::1] document_starts, const int64_t[::1] starts):
    """List the sentences of ``documents`` that have tokens, and where each document starts in that list."""
    cdef Py_ssize_t i, sentence, most = 0, count = 0
    for i in range(documents.shape[0]):
        most += document_starts[documents[i] + 1] - document_starts[documents[i]]
    result = zeros(most, np.int64), zeros(documents.shape[0] + 1, np.int64)
    cdef int64_t[::1] sentences = result[0], new_starts = result[1]
    for i in range(documents.shape[0]):
        for sentence in range(document_starts[documents[i]], document_starts[documents[i] + 1]):
            sentences[count] = sentence
            count += starts[sentence + 1] > starts[sentence]
        new_starts[i + 1] = count
    return result


def gathered(tokens, starts, sentences, new_ids, budget):
    """Yield ``sentences``, about ``budget`` tokens at a time: the renumbered tokens, each one's end, and which."""
    while len(sentences):
        own, ends = gather(tokens, starts, sentences, new_ids, budget)
        yield own, ends, sentences[:len(ends)]
        sentences = sentences[len(ends):]


cdef tuple gather(
    const int32_t[::1] tokens, const int64_t[::1] starts, const int64_t[::1] chosen, const int32_t[::1] ids, int budget
):
    cdef Py_ssize_t count = 0, size = 0, i, at
    while count < chosen.shape[0] and size + count < budget:
        size += starts[chosen[count] + 1] - starts[chosen[count]]
        count += 1
    result = np.empty(size, np.int32), np.empty(count, np.int64)
    cdef int32_t[::1] out = result[0]
    cdef int64_t[::1] ends = result[1]
    with nogil:
        size = 0
        for i in range(count):
            for at in range(starts[chosen[i]], starts[chosen[i] + 1]):
                out[size] = ids[tokens[at]]
                size += 1
            ends[i] = size
    return result


def count_words(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int64_t[::1] weights,
    const int64_t[::1] sentences,
    int64_t[::1] uses,
    int32_t[::1] used,
):
    """Add the words of ``sentences`` to ``uses``, and list in ``used`` those that had none. ``weights`` may be None.

    Returns how many words that is, how many tokens there are, and their weight. It stops before that would overflow.
    """
    cdef Py_ssize_t i, at, n_used = 0, n_tokens = 0
    cdef int64_t weight = 1
    cdef double total = 0
    cdef bint is_weighted = weights is not None
    with nogil:
        for i in range(sentences.shape[0]):
            if is_weighted:
                weight = weights[sentences[i]]
            n_tokens += starts[sentences[i] + 1] - starts[sentences[i]]
            total += <double>weight * (starts[sentences[i] + 1] - starts[sentences[i]])
            if total > 9e18:
                break
            for at in range(starts[sentences[i]], starts[sentences[i] + 1]):
                if not uses[tokens[at]]:
                    used[n_used] = tokens[at]
                    n_used += 1
                uses[tokens[at]] += weight
    return n_used, n_tokens, total


def hash_sentences(const int32_t[::1] tokens, const int64_t[::1] starts, const uint64_t[::1] word_hashes=None):
    """Return a uint64 hash of each sentence. With ``word_hashes`` it does not depend on how words are numbered."""
    hashes = np.empty(starts.shape[0] - 1, np.uint64)
    cdef uint64_t[::1] out = hashes
    cdef uint64_t state
    cdef bint by_number = word_hashes is None
    cdef Py_ssize_t sentence, at
    with nogil:
        for sentence in range(out.shape[0]):
            state = 0
            for at in range(starts[sentence], starts[sentence + 1]):
                state = mix(state + (<uint64_t>tokens[at] + 1 if by_number else word_hashes[tokens[at]]))
            out[sentence] = state
    return hashes


def number_strings(const unsigned char[::1] data, const int64_t[::1] starts):
    """Return an int32 for each string, equal for those that are equal but for their first byte."""
    numbers = np.empty(starts.shape[0] - 1, np.int32)
    cdef int32_t[::1] out = numbers
    cdef KeyTable table = KeyTable()
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = table.add(&data[starts[i]] + 1, starts[i + 1] - starts[i] - 1)
    return numbers


def join_phrases(int32_t[::1] tokens, int64_t[::1] starts, const int32_t[::1] word_ids, dict phrases):
    """Renumber ``tokens`` by ``word_ids`` and replace phrases in place, leftmost and then longest first.

    ``phrases`` maps tuples of word ids to the id that takes their place. Returns how many tokens are left.
    """
    cdef KeyTable trie = KeyTable()  # numbers each pair of a node (-1 is the root) and the word that leads on from it
    cdef int32_t[::1] joined = np.full(sum(map(len, phrases)), -1, np.int32)
    cdef int32_t edge[2]
    cdef Py_ssize_t sentence, at = 0, ahead, end, size = 0
    cdef int32_t token
    for words, phrase in phrases.items():
        edge[0] = -1
        for word in words:
            edge[1] = word
            edge[0] = trie.add(<unsigned char*>edge, sizeof(edge))
        joined[edge[0]] = phrase
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            end = starts[sentence + 1]
            while at < end:
                token, edge[0], ahead = word_ids[tokens[at]], -1, at
                at += 1
                while ahead < end:
                    edge[1] = word_ids[tokens[ahead]]
                    edge[0] = trie.find(<unsigned char*>edge, sizeof(edge))
                    if edge[0] < 0:
                        break
                    ahead += 1
                    if joined[edge[0]] >= 0:
                        token, at = joined[edge[0]], ahead
                tokens[size] = token
                size += 1
            starts[sentence + 1] = size
    return size
