"""Which documents are one witness, judged by their style: how often they use the commonest words.

Chapters of a book, or speeches of one speaker, are alike. That matters only in so far as they also share a time, so
the most alike documents of each era are linked until the rest of its pairs are hardly more alike than documents of
neighbouring eras are. Rarer words would link by topic, and a topic of its time is just what is looked for.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from timevec.contexts.counting import count_words
from timevec.corpus import Corpus
from timevec.stats.cells import Floats, Labels, Places
from timevec.support.tasks import Runner
from timevec.support.threads import map_in_threads, one_blas_thread
from timevec.vectors import cosine

_STYLE_WORDS = 120  # with 60, authors dealt whole lose 7 points of recall; with thousands, topics are linked
_PAIRS_OF_PARTS = 12_000_000  # compared in all, which takes under a second: 1,000 parts in each of 12 eras
_DEPENDENCE_LEFT = 0.15  # the share by which the pairs left apart may raise the variance of an era's mean
_FEWEST_WITNESSES = 44  # linking stops here: with fewer, hardly any order of them is rare enough to count
_HALVES_ALIKE = 0.75  # of the likeness within each; in real text, which shades off, it is seldom so high
_STANDING_OUT = 2.0  # times the likeness of the era's other pairs, so that an era of one kind of text stays divided
_BLOCKS, _BLOCK_SENTENCES = 100, 10  # in each of the samples that tell running text from shuffled sentences
_SAMPLES = 16
_SENTENCES_IN_A_LINE = 4  # at most; the tokeniser may see several where whoever made the file saw one
_RUNNING_TEXT = 0.06  # between neighbouring blocks: novels and speeches have 0.15, and shuffled lines up to 0.03


def are_shuffled(corpus: Corpus, may_be: NDArray[np.bool_]) -> bool:
    """Whether the text is mostly in long documents, of those that ``may_be``, which are lists of unrelated sentences.

    Those stand on lines of their own. In running text, a block of sentences is like the next one in style.
    """
    size, n_sentences = _BLOCKS * _BLOCK_SENTENCES, np.diff(corpus.document_starts)
    is_long = may_be & (n_sentences >= size)
    if 2 * n_sentences[is_long].sum() < n_sentences.sum():
        return False
    places = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * is_long.sum()
    documents, correlations = np.flatnonzero(is_long)[places.astype(np.intp)], []
    blocks = np.arange(size, dtype=np.int32) // _BLOCK_SENTENCES
    for first in corpus.document_starts[documents] + (places % 1 * (n_sentences[documents] - size)).astype(np.intp):
        if not _has_short_lines(corpus, first, first + size):
            return False
        profiles = style_profiles(corpus, corpus.sentence_starts[first : first + size + 1], blocks, _BLOCKS, Runner())
        # Centring makes any two blocks a little unlike.
        correlations.append(np.vecdot(profiles[1:], profiles[:-1]).mean() + 1 / (_BLOCKS - 1))
    return bool(np.mean(correlations) < _RUNNING_TEXT)


def _has_short_lines(corpus: Corpus, first: int, end: int) -> bool:
    """Whether these sentences of one document were written on lines of their own, or came with no text to say."""
    if corpus.originals is None or corpus.sentence_spans is None:
        return True
    text = corpus.originals.texts.data[corpus.sentence_spans[first, 0] : corpus.sentence_spans[end - 1, 1]]
    return not len(text) or _SENTENCES_IN_A_LINE * int(np.count_nonzero(text == ord("\n"))) >= end - first


def divide(texts: Labels, eras: Labels) -> tuple[Labels, Places]:
    """Return each piece's part (-1 in era -1), and each era's first. A part is a text, or a run of many."""
    judged = np.flatnonzero(eras >= 0)
    _, firsts, places = np.unique(texts[judged], return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    sizes = np.unique(eras[judged[firsts]], return_counts=True)[1]
    n_parts = np.minimum(sizes, math.isqrt(_PAIRS_OF_PARTS // len(sizes)))
    part_starts = np.append(0, np.cumsum(n_parts))
    of_text, parts = np.empty(len(order), np.int32), np.full(len(texts), -1, np.int32)
    runs = zip(part_starts, sizes, n_parts, strict=False)
    of_text[order] = np.concatenate([first + np.arange(size) * count // size for first, size, count in runs])
    parts[judged] = of_text[places]
    return parts, part_starts


def link_parts(corpus: Corpus, starts: NDArray[np.int64], parts: Labels, part_starts: Places, runner: Runner) -> Labels:
    """Return the witness of each part that `divide` made."""
    n_parts = part_starts[-1]
    fewest = max(_FEWEST_WITNESSES, math.isqrt(len(parts)))  # very many texts are not by a few dozen authors
    if n_parts <= fewest or len(part_starts) < 3:
        return np.arange(n_parts, dtype=np.int32)
    profiles, eras = style_profiles(corpus, starts, parts, n_parts, runner), list(pairwise(part_starts.tolist()))
    means = np.array([profiles[first:end].mean(axis=0) for first, end in eras], np.float64)
    between_eras = np.vecdot(means[1:], means[:-1]).mean()
    with one_blas_thread():
        trees = map_in_threads(lambda era: _tree(profiles, *era), eras, runner.workers)
    ends, heights, likeness, pairs = map(np.concatenate, zip(*trees, strict=True))
    order = np.argsort(heights, kind="stable")
    n_links = _links_needed((likeness - pairs * between_eras)[order], pairs[order], n_parts, fewest)
    return _joined(ends[order[:n_links]], n_parts)


def style_profiles(corpus: Corpus, starts: NDArray[np.int64], parts: Labels, n_parts: int, runner: Runner) -> Floats:
    """How each part's use of the commonest words departs from the corpus's, as a unit vector."""
    profiles = cosine.unit(_style_residuals(corpus, starts, parts, n_parts, runner))
    return cosine.unit(profiles - profiles.mean(axis=0))


def _style_residuals(corpus: Corpus, starts: NDArray[np.int64], parts: Labels, n_parts: int, runner: Runner) -> Floats:
    """Freeman and Tukey's residuals: with roots, a word that one text harps on has no more say than several others."""
    columns = np.minimum(np.arange(len(corpus.words)), _STYLE_WORDS).astype(np.int32)
    counts = count_words(corpus, starts, parts, columns, (n_parts, _STYLE_WORDS + 1), runner)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    return (np.sqrt(counts + 0.5) - np.sqrt(expected + 0.5))[:, :-1]


def _links_needed(excess: np.ndarray, pairs: np.ndarray, n_parts: int, fewest: int) -> int:
    """How many links to make, given in order with the ``pairs`` that each joins and their ``excess`` of likeness.

    Each pair of one era is under exactly one link, so the pairs still apart are those of the links not yet made.
    """
    within, pairs_within = (np.append(0, np.cumsum(values)) for values in (excess, pairs))
    apart, pairs_apart = within[-1] - within, pairs_within[-1] - pairs_within
    # This is the share by which the pairs still apart would raise the variance of an era's mean.
    is_enough = apart <= _DEPENDENCE_LEFT * (n_parts + 2 * within)
    n_links = min(int(np.argmax(is_enough)), n_parts - fewest)
    # A source that stands out clearly is not left in halves, which are as alike as the pairs within each.
    mean_within, mean_apart = (within / np.maximum(pairs_within, 1))[:-1], apart[:-1] / pairs_apart[:-1]
    joins_halves = excess / pairs >= np.maximum(_HALVES_ALIKE * mean_within, _STANDING_OUT * mean_apart)
    # Topics stand out too, but they recur in other eras, so joining them would explain more than there is to explain.
    joins_halves &= apart[1:] >= -_DEPENDENCE_LEFT * within[1:]
    return n_links and n_links + int(np.argmin(np.append(joins_halves[n_links:], False)))


def _tree(profiles: Floats, first: int, end: int) -> tuple[np.ndarray, ...]:
    """Cluster the parts of one era by Ward's method, which keeps the clusters of like size. Their profiles are used up.

    Returns
    -------
    For each link: its two ends and its own number, which comes after those of all parts; its height; the summed
    likeness of the pairs that it joins; and their number.
    """
    own, size = profiles[first:end], end - first
    distances = np.sqrt(np.maximum(1 - squareform(own @ own.T, checks=False), 0))
    tree = linkage(distances, "ward") if size > 1 else np.zeros((0, 4))
    ends = np.column_stack([tree[:, :2].astype(np.intp), size + np.arange(size - 1)])
    sums, likeness = list(own), []
    for one, other, _ in ends.tolist():
        likeness.append(sums[one] @ sums[other])
        sums.append(np.add(sums[one], sums[other], out=sums[one]))
    pairs = np.append(np.ones(size), tree[:, 3])[ends[:, :2]].prod(axis=1)
    ends += np.where(ends < size, first, len(profiles) + first - size)
    return ends, tree[:, 2], np.array(likeness), pairs


def _joined(ends: Places, n_parts: int) -> Labels:
    """Number the parts so that those under these links share a number."""
    edges = np.ones(2 * len(ends)), (ends[:, :2].ravel(), np.repeat(ends[:, 2], 2))
    return connected_components(coo_array(edges, (2 * n_parts, 2 * n_parts)), directed=False)[1][:n_parts]
