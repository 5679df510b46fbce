"""Measures how much of a corpus is there more than once."""

from itertools import pairwise

import numpy as np

from timevec.corpus import _streams, spool
from timevec.corpus.contents import Contents
from timevec.corpus.pieces import group
from timevec.corpus.spool import Spool

# "Thank you very much, sir" is said again by people who never heard it; a longer sentence is mostly copied.
SHORTEST_COPY = 6

_SENTENCES_SORTED_AT_ONCE = 1 << 19


def repeated_share(contents: Contents) -> float:
    """Return the share of the tokens that are in the second or a later use of a sentence that is not short."""
    n_sentences = len(contents.sentence_starts) - 1
    n_buckets = n_sentences // _SENTENCES_SORTED_AT_ONCE + 1
    hashes, lengths, buckets, repeated = Spool(np.int64), Spool(np.int64), Spool(np.int32), 0
    for chunk in spool.chunks(n_sentences):
        starts = contents.sentence_starts[chunk.start : chunk.stop + 1]
        sizes = np.diff(starts)
        is_long = sizes >= SHORTEST_COPY
        repeated += int(
            (sizes if contents.sentence_counts is None else sizes * contents.sentence_counts[chunk])[is_long].sum()
        )
        # Copies inside the chunk go at once, so that no bucket fills up with one sentence.
        keys, firsts = np.unique(_streams.hash_sentences(contents.tokens, starts)[is_long], return_index=True)
        hashes.append(keys.view(np.int64))
        lengths.append(sizes[is_long][firsts])
        buckets.append((keys >> 32) * n_buckets >> 32)
    bucket_of = buckets.finish()
    keys, edges = group(bucket_of, n_buckets, hashes.finish())
    sizes, _ = group(bucket_of, n_buckets, lengths.finish())
    for first, after in pairwise(edges):
        repeated -= int(sizes[first:after][np.unique(keys[first:after], return_index=True)[1]].sum())
    return repeated / int(contents.counts.sum())
