"""Merges encoded shards into one draft that depends only on the n-grams, not on how they were split into files."""

import hashlib
from collections import Counter
from pathlib import Path

import numpy as np

from timevec.corpus import _streams, spool
from timevec.corpus.assembly import assemble
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.ngrams.shards import read_output
from timevec.corpus.spool import Spool
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.corpus.vocabulary import Vocabulary, check_token_count

_ENTRIES_SORTED_AT_ONCE = 1 << 18
_NO_WORDS = "uses of n-grams with no words"
# Encoded n-grams; entries that each say how often one is used in one period; and uses that a sample may yet need.
_POOLED: dict[str, type] = {"tokens": np.int32, "ngram_starts": np.int64}
_POOLED |= {"entry_ngrams": np.int64, "entry_periods": np.int32, "entry_counts": np.int64}
_POOLED |= {"marginal_entries": np.int64, "marginal_keys": np.float64}


def merge(
    outputs: list[Path], n_periods: int, per_period: int | None, tokenizer: Tokenizer
) -> tuple[Draft, np.ndarray]:
    """Return each period's distinct n-grams with their counts as one document, and the documents' periods.

    They are in the order of a hash of their words. That is also a shuffle, which training needs: shards are sorted.
    """
    spellings = Vocabulary()
    pool = {name: Spool(dtype, [0] * (name == "ngram_starts")) for name, dtype in _POOLED.items()}
    skipped, sure_uses, n_uses = Counter[str](), np.zeros(n_periods, np.int64), 0.0
    for own_skipped, shard in map(read_output, outputs):
        skipped.update(own_skipped)
        check_token_count(n_uses := n_uses + shard["entry_counts"].sum())
        np.add.at(sure_uses, shard["entry_periods"], shard["entry_counts"])
        ids = spellings.add(shard["spellings"].tobytes().split(b"\n") if len(shard["spellings"]) else [])
        pool["marginal_entries"].append(shard["marginal_entries"], pool["entry_ngrams"].size)
        pool["entry_ngrams"].append(shard["entry_ngrams"], pool["ngram_starts"].size - 1)
        pool["ngram_starts"].append(shard["ngram_starts"][1:], pool["tokens"].size)
        for chunk in spool.chunks(len(shard["tokens"])):
            pool["tokens"].append(ids[shard["tokens"][chunk]])
        for name in "entry_periods", "entry_counts", "marginal_keys":
            pool[name].append(shard[name])
    tokens, starts, ngrams, periods, counts, marginal_entries, keys = map(Spool.finish, pool.values())
    # Each period is brought up to its size with the marginal uses that have the smallest keys.
    positions, edges = _streams.group(spool.take(periods, marginal_entries), n_periods)
    for period in np.flatnonzero(np.diff(edges)) if per_period else ():
        marginal = positions[edges[period] : edges[period + 1]]
        chosen = marginal[np.argsort(keys[marginal])[: max(per_period - sure_uses[period], 0)]]
        np.add.at(counts, marginal_entries[chosen], 1)
    words = tokenizer.words(spellings.words, np.ones(len(spellings.words), np.int64))
    return _added_up(Draft(words, tokens, starts, starts[:0], skipped=skipped), ngrams, periods, counts, n_periods)


def merged_again(contents: Contents) -> Contents:
    """Add up n-grams that have come to share a period, as `merge` would. Any other corpus stays as it is."""
    if contents.has_documents or np.diff(contents.period_starts).max() == 1:
        return contents
    size, periods, counts = len(contents.sentence_starts) - 1, contents.document_periods, contents.sentence_counts
    ngrams = spool.computed(size, np.int64, lambda chunk: np.arange(chunk.start, chunk.stop))
    own_periods = spool.computed(size, np.int32, lambda chunk: periods[spool.owners(contents.document_starts, chunk)])
    counts = Spool(np.int64, np.broadcast_to(1, size)).finish() if counts is None else counts
    return assemble(*_added_up(contents, ngrams, own_periods, counts, len(contents.timeline)), contents.timeline)


def _added_up(
    pool: Draft, ngrams: np.ndarray, periods: np.ndarray, counts: np.ndarray, n_periods: int
) -> tuple[Draft, np.ndarray]:
    """Add up entries, each of which is a sentence of the ``pool`` with a period and a count."""
    hashes, starts = _hash_ngrams(pool), pool.sentence_starts
    # A period is cut into ranges of hashes, each small enough to sort in memory.
    n_entries = sum(np.bincount(periods[chunk], minlength=n_periods) for chunk in spool.chunks(len(periods)))
    parts = int(np.max(n_entries)) // _ENTRIES_SORTED_AT_ONCE + 1

    def buckets(chunk: slice) -> np.ndarray:
        part = ((hashes[ngrams[chunk]] >> 32) * parts >> 32).astype(np.int32)
        return np.where(counts[chunk] > 0, periods[chunk] * parts + part, -1)

    bucket_of = spool.computed(len(ngrams), np.int32, buckets)
    (ngrams, edges), (counts, _) = (_streams.group(bucket_of, n_periods * parts, own) for own in (ngrams, counts))
    tokens, sentence_starts, sentence_counts = Spool(np.int32), Spool(np.int64, [0]), Spool(np.int64)
    sizes, same_ids = np.zeros(n_periods, np.int64), np.arange(len(pool.words), dtype=np.int32)
    skipped = Counter(pool.skipped)
    for bucket in np.flatnonzero(np.diff(edges)):
        # Among 20 million n-grams, two share a hash once in 100,000 periods.
        span = slice(*edges[bucket : bucket + 2])
        order = np.argsort(keys := hashes[ngrams[span]])
        firsts = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
        distinct, totals = ngrams[span][order[firsts]], np.add.reduceat(counts[span][order], firsts)
        has_words = starts[distinct + 1] > starts[distinct]
        skipped[_NO_WORDS] += int(totals[~has_words].sum())
        sizes[bucket // parts] += has_words.sum()
        sentence_counts.append(totals[has_words])
        for own, ends, _ in _streams.gathered(pool.tokens, starts, distinct[has_words], same_ids, 2 * spool.CHUNK):
            sentence_starts.append(ends, tokens.size)
            tokens.append(own)
    arrays = tokens.finish(), sentence_starts.finish(), np.cumsum([0, *sizes[sizes > 0]]), sentence_counts.finish()
    draft = Draft(pool.words, *arrays, has_documents=False, skipped=dict(+skipped), rules=pool.rules)
    return draft, np.flatnonzero(sizes).astype(np.int32)


def _hash_ngrams(pool: Draft) -> np.ndarray:
    digests = (hashlib.blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest() for word in pool.words)
    word_hashes, starts = np.frombuffer(b"".join(digests), "<u8"), pool.sentence_starts
    return spool.computed(
        len(starts) - 1,
        np.uint64,
        lambda chunk: _streams.hash_sentences(pool.tokens, starts[chunk.start : chunk.stop + 1], word_hashes),
    )
