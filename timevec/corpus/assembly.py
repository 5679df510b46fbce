"""Puts encoded documents in their final order: words by frequency, documents by period."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus import _streams, spool
from timevec.corpus.contents import Contents, Draft
from timevec.corpus.spool import Spool
from timevec.support.text import word_spellings

MAX_WORDS = 50_000_000
MAX_TOKENS = 10**18  # with counts honoured; int64 holds nine times as many

_TOKENS_AT_ONCE = 1 << 19


def check_word_count(count: int) -> None:
    """Refuse a vocabulary that no real language has."""
    if count > MAX_WORDS:
        raise ValueError(
            f"the text has more than {MAX_WORDS:,} distinct words, which is the limit;"
            " remove identifiers and encoded data from it, or read a sample"
        )


def assemble(draft: Draft, ranking: tuple[list[str], np.ndarray] | None = None) -> Contents:
    """Sort the documents, drop empty sentences and unused words, and count. The draft is not modified.

    A draft that is part of a larger corpus is given that one's words, as a ``ranking`` like that of `rank_words`.
    """
    if ranking is None:
        uses = count_ids(draft.tokens, draft.sentence_starts, draft.sentence_counts, len(draft.words))
        ranking = rank_words(draft.words, uses, draft.skipped)
    words, new_ids = ranking
    documents, period_starts = group(draft.document_periods, len(draft.timeline))
    sentences = spool.zeros(len(draft.sentence_starts) - 1, np.int64)
    document_starts = spool.zeros(len(documents) + 1, np.int64)
    _streams.list_sentences(documents, draft.document_starts, draft.sentence_starts, sentences, document_starts)
    sentences = sentences[: document_starts[-1]]
    weights = None if draft.sentence_counts is None else spool.take(draft.sentence_counts, sentences)

    tokens, sentence_starts = Spool(np.int32), Spool(np.int64, [0])
    uses, rows = np.zeros(len(words), np.int64), []
    for first, after in pairwise(document_starts[period_starts]):
        n_before, piece = tokens.size, np.zeros(0, np.int32)
        for piece, starts in gathered(draft.tokens, draft.sentence_starts, sentences[first:after], new_ids):
            _count(uses, piece, starts, None if weights is None else weights[sentence_starts.size - 1 :])
            sentence_starts.append(starts[1:] + tokens.size)
            tokens.append(piece)
        # Where periods are many and short, none can afford to look through the vocabulary.
        is_short = len(piece) == tokens.size - n_before < len(words) // 50
        used = np.unique(piece) if is_short else np.flatnonzero(uses != 0).astype(np.int32)
        rows.append((used, uses[used]))
        uses[used] = 0
    columns, counts = zip(*rows, strict=True)
    row_starts = np.cumsum([0, *map(len, columns)])
    return Contents(
        words=words,
        timeline=draft.timeline,
        counts=csr_array((np.concatenate(counts), np.concatenate(columns), row_starts), (len(rows), len(words))),
        tokens=tokens.finish(),
        sentence_starts=sentence_starts.finish(),
        document_starts=document_starts,
        period_starts=period_starts,
        sentence_counts=None if weights is None or weights.max(initial=1) == 1 else weights,
        has_documents=draft.has_documents,
        skipped=draft.skipped,
        rules=draft.rules,
        document_sources=documents if draft.document_sources is None else spool.take(draft.document_sources, documents),
        sentence_spans=None if draft.sentence_spans is None else spool.take(draft.sentence_spans, sentences),
        originals=draft.originals,
        document_offsets=None if draft.document_offsets is None else spool.take(draft.document_offsets, documents),
    )


def group(groups: np.ndarray, n_groups: int, values: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Sort int64 ``values`` (by default their positions) by group, stably; also return each group's start."""
    sizes = np.zeros(n_groups + 1, np.int64)
    for chunk in spool.chunks(len(groups)):
        sizes += np.bincount(groups[chunk] + 1, minlength=n_groups + 1)
    starts = np.cumsum(sizes) - sizes[0]
    grouped, positions = spool.zeros(starts[-1], np.int64), starts.copy()
    for chunk in spool.chunks(len(groups)):
        part = np.arange(chunk.start, chunk.stop) if values is None else values[chunk]
        _streams.scatter(groups[chunk], part, positions, grouped)
    return grouped, starts


def gathered(
    tokens: np.ndarray, starts: np.ndarray, sentences: np.ndarray, new_ids: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the renumbered tokens of ``sentences`` a piece at a time, with where each sentence starts in the piece."""
    while len(sentences):
        piece, piece_starts = _streams.gather(tokens, starts, sentences, new_ids, _TOKENS_AT_ONCE)
        yield piece, piece_starts
        sentences = sentences[len(piece_starts) - 1 :]


def count_ids(tokens: np.ndarray, starts: np.ndarray, weights: np.ndarray | None, n_ids: int) -> np.ndarray:
    """Return how often each id is used, as int64 of shape (n_ids,)."""
    uses, total = np.zeros(n_ids, np.int64), 0.0
    for chunk in spool.chunks(len(starts) - 1):
        own = starts[chunk.start : chunk.stop + 1]
        if weights is not None:
            total += (np.diff(own) * weights[chunk].astype(np.float64)).sum()
            check_token_count(total)
        _count(uses, tokens[own[0] : own[-1]], own, None if weights is None else weights[chunk])
    return uses


def _count(uses: np.ndarray, tokens: np.ndarray, starts: np.ndarray, weights: np.ndarray | None) -> None:
    np.add.at(uses, tokens, 1 if weights is None else np.repeat(weights[: len(starts) - 1], np.diff(starts)))


def check_token_count(count: float) -> None:
    """Refuse counts whose sum could overflow."""
    if count > MAX_TOKENS:
        raise ValueError(f"the counts add up to more than {MAX_TOKENS:.0e} tokens, which is the limit")


def merge_repeats(words: list[str]) -> tuple[dict[str, int], np.ndarray]:
    """Number the distinct ``words``, and return the int32 number of each item."""
    numbers: dict[str, int] = {}
    return numbers, np.fromiter((numbers.setdefault(word, len(numbers)) for word in words), np.int32, len(words))


def rank_words(words: list[str], uses: np.ndarray, skipped: dict[str, int]) -> tuple[list[str], np.ndarray]:
    """Return the words in use, most frequent first, and the position among them of each of ``words``."""
    words = word_spellings(words)
    merged, examples = _streams.sort_strings("\0".join([*words, ""]).encode(), len(words))
    check_word_count(len(examples))
    counts = np.zeros(len(examples), np.int64)
    np.add.at(counts, merged, uses)
    if not counts.any():
        reasons = "; ".join(f"skipped {what}: {count:,}" for what, count in skipped.items())
        raise ValueError(f"the corpus is empty ({reasons or 'there are no documents with words in them'})")
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.full(len(counts), -1, np.int32)
    ranks[order] = np.arange(len(order))
    return list(map(words.__getitem__, examples[order].tolist())), ranks[merged]
