"""Passes over token streams. Nothing here checks bounds: the callers validate whatever comes from outside."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from timevec.corpus.tokenize._key_table cimport KeyTable
from timevec.readers._hashing cimport mix

import numpy as np


def scatter(const int32_t[::1] groups, const int64_t[::1] values, int64_t[::1] positions, int64_t[::1] grouped):
    """Write each value at its group's position in ``grouped``, and move that on. Group -1 is left out."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(groups.shape[0]):
            if groups[i] >= 0:
                grouped[positions[groups[i]]] = values[i]
                positions[groups[i]] += 1


def list_sentences(
    const int64_t[::1] documents,
    const int64_t[::1] document_starts,
    const int64_t[::1] sentence_starts,
    int64_t[::1] sentences,
    int64_t[::1] new_document_starts,
):
    """List the sentences of ``documents`` that have tokens, and where each document starts in that list."""
    cdef Py_ssize_t i, sentence, count = 0
    with nogil:
        new_document_starts[0] = 0
        for i in range(documents.shape[0]):
            for sentence in range(document_starts[documents[i]], document_starts[documents[i] + 1]):
                if sentence_starts[sentence + 1] > sentence_starts[sentence]:
                    sentences[count] = sentence
                    count += 1
            new_document_starts[i + 1] = count


def gather(
    const int32_t[::1] tokens,
    const int64_t[::1] starts,
    const int64_t[::1] sentences,
    const int32_t[::1] new_ids,
    Py_ssize_t budget,
):
    """Return the renumbered tokens of the first ``sentences``, about ``budget`` of them, and their starts."""
    cdef Py_ssize_t count = 0, size = 0, i, at
    while count < sentences.shape[0] and size + count < budget:
        size += starts[sentences[count] + 1] - starts[sentences[count]]
        count += 1
    gathered, gathered_starts = np.empty(size, np.int32), np.zeros(count + 1, np.int64)
    cdef int32_t[::1] out = gathered
    cdef int64_t[::1] out_starts = gathered_starts
    with nogil:
        size = 0
        for i in range(count):
            for at in range(starts[sentences[i]], starts[sentences[i] + 1]):
                out[size] = new_ids[tokens[at]]
                size += 1
            out_starts[i + 1] = size
    return gathered, gathered_starts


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


def number_strings(const unsigned char[::1] data, const int64_t[::1] starts, Py_ssize_t skipped):
    """Return an int32 for each string, equal for those that are equal but for their first ``skipped`` bytes."""
    numbers = np.empty(starts.shape[0] - 1, np.int32)
    cdef int32_t[::1] out = numbers
    cdef KeyTable table = KeyTable()
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = table.add(&data[starts[i]] + skipped, starts[i + 1] - starts[i] - skipped)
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
