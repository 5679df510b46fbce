"""Which documents are one witness, judged by their words alone.

Chapters of a book, or speeches of one speaker, are alike. That matters only in so far as they also share a time, so
the most alike documents of each era are linked until the rest of its pairs are hardly more alike than documents of
neighbouring eras are. Documents that were dealt into periods one by one thus stay apart, whoever wrote them.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from timevec.corpus import Corpus
from timevec.detect import tuning
from timevec.detect.counting import count_words
from timevec.support.tasks import Cluster
from timevec.support.threads import map_in_threads, one_blas_thread
from timevec.training.blocks import Floats
from timevec.vectors import cosine

Labels = NDArray[np.int32]
Places = NDArray[np.intp]

_PARTS_AT_ONCE = 64  # whose profiles stay in the processor's cache


def divide(texts: Labels, eras: Labels) -> tuple[Labels, Places]:
    """Return each piece's part (-1 in era -1), and each era's first. A part is a text, or a run of many."""
    judged = np.flatnonzero(eras >= 0)
    _, firsts, places = np.unique(texts[judged], return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    sizes = np.unique(eras[judged[firsts]], return_counts=True)[1]
    n_parts = np.minimum(sizes, math.isqrt(tuning.PAIRS_OF_PARTS // len(sizes)))
    part_starts = np.append(0, np.cumsum(n_parts))
    of_text, parts = np.empty(len(order), np.int32), np.full(len(texts), -1, np.int32)
    runs = zip(part_starts, sizes, n_parts, strict=False)
    of_text[order] = np.concatenate([first + np.arange(size) * count // size for first, size, count in runs])
    parts[judged] = of_text[places]
    return parts, part_starts


def link_parts(
    corpus: Corpus,
    starts: NDArray[np.int64],
    parts: Labels,
    part_starts: Places,
    cluster: Cluster | None = None,
    workers: int = 1,
) -> Labels:
    """Return the witness of each part that `divide` made, and its source, one of a few in each era: (2, parts)."""
    n_parts = part_starts[-1]
    if n_parts <= tuning.FEWEST_WITNESSES or len(part_starts) < 3:
        return np.tile(np.arange(n_parts, dtype=np.int32), (2, 1))
    profiles = word_profiles(corpus, starts, parts, n_parts, cluster, workers)
    eras = list(pairwise(part_starts.tolist()))
    means = np.array([profiles[first:end].mean(axis=0) for first, end in eras], np.float64)
    between_eras = np.vecdot(means[1:], means[:-1]).mean()
    with one_blas_thread():
        trees = map_in_threads(lambda era: _tree(profiles, *era), eras, workers)
    ends, heights, likeness, pairs, links_above = map(np.concatenate, zip(*trees, strict=True))
    order = np.argsort(heights, kind="stable")
    n_links = _links_needed((likeness - pairs * between_eras)[order], pairs[order], n_parts)
    is_within_source = (links_above >= tuning.SOURCES_PER_ERA - 1) | np.isin(np.arange(len(order)), order[:n_links])
    return np.array([_joined(ends[order[:n_links]], n_parts), _joined(ends[is_within_source], n_parts)])


def _links_needed(excess: np.ndarray, pairs: np.ndarray, n_parts: int) -> int:
    """How many links to make, given in order with the ``pairs`` that each joins and their ``excess`` of likeness.

    Each pair of one era is under exactly one link, so the pairs still apart are those of the links not yet made.
    """
    within, pairs_within = (np.append(0, np.cumsum(values)) for values in (excess, pairs))
    apart, pairs_apart = within[-1] - within, pairs_within[-1] - pairs_within
    # This is the share by which the pairs still apart would raise the variance of an era's mean.
    is_enough = apart <= tuning.DEPENDENCE_LEFT * (n_parts + 2 * within)
    n_links = min(int(np.argmax(is_enough)), n_parts - tuning.FEWEST_WITNESSES)
    # A source that stands out clearly is not left in halves, which are as alike as the pairs within each.
    mean_within, mean_apart = (within / np.maximum(pairs_within, 1))[:-1], apart[:-1] / pairs_apart[:-1]
    joins_halves = excess / pairs >= np.maximum(tuning.HALVES_ALIKE * mean_within, tuning.STANDING_OUT * mean_apart)
    # Topics stand out too, but they recur in other eras, so joining them would explain more than there is to explain.
    joins_halves &= apart[1:] >= -tuning.DEPENDENCE_LEFT * within[1:]
    return n_links and n_links + int(np.argmin(np.append(joins_halves[n_links:], False)))


def word_profiles(
    corpus: Corpus,
    starts: NDArray[np.int64],
    parts: Labels,
    n_parts: int,
    cluster: Cluster | None = None,
    workers: int = 1,
) -> Floats:
    """How each part's use of words departs from the corpus's, as a unit vector. Rarer words share columns."""
    columns = (np.arange(len(corpus.words)) % tuning.PROFILE_COLUMNS).astype(np.int32)
    shape = n_parts, min(len(columns), tuning.PROFILE_COLUMNS)
    counts = count_words(corpus, starts, parts, columns, shape, cluster)
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    shares, blocks = totals / totals.sum(), [slice(at, at + _PARTS_AT_ONCE) for at in range(0, n_parts, _PARTS_AT_ONCE)]

    def depart(rows: slice) -> Floats:
        own, expected = counts[rows], np.outer(sizes[rows], shares)
        # Roots give a word that one text harps on no more say than several that it merely prefers.
        for matrix in own, expected:
            np.sqrt(np.add(matrix, 0.5, out=matrix), out=matrix)
        own -= expected
        own /= cosine.lengths(own)[:, None]
        return own.sum(axis=0)

    def centre(rows: slice) -> None:
        own = counts[rows]
        own -= mean
        own /= cosine.lengths(own)[:, None]

    mean = np.sum(map_in_threads(depart, blocks, workers), axis=0) / np.float32(n_parts)
    map_in_threads(centre, blocks, workers)
    return counts


def _tree(profiles: Floats, first: int, end: int) -> tuple[np.ndarray, ...]:
    """Cluster the parts of one era by Ward's method, which keeps the clusters of like size. Their profiles are used up.

    Returns
    -------
    For each link: its two ends and its own number, which comes after those of all parts; its height; the summed
    likeness of the pairs that it joins, and their number; and how many links of the era lie above it.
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
    return ends, tree[:, 2], np.array(likeness), pairs, np.arange(size - 1)[::-1]


def _joined(ends: Places, n_parts: int) -> Labels:
    """Number the parts so that those under these links share a number."""
    edges = np.ones(2 * len(ends)), (ends[:, :2].ravel(), np.repeat(ends[:, 2], 2))
    return connected_components(coo_array(edges, (2 * n_parts, 2 * n_parts)), directed=False)[1][:n_parts]


def is_one_story_each(corpus: Corpus, eras: Labels) -> bool:
    """Whether the eras are few, as short as a book or two, and have heroes: common words that no other era uses.

    News has its heroes too, but comes from many dates.
    """
    if eras[-1] >= tuning.FEWEST_TEXTS - 1:
        return False
    counts = csr_array((np.ones(len(eras)), (eras, np.arange(len(eras))))) @ corpus.counts
    shares = counts[:, : tuning.PROFILE_COLUMNS].toarray() / np.maximum(counts.sum(axis=1), 1)[:, None]
    is_hero = (shares >= tuning.HERO_SHARE) & (shares.sum(axis=0) - shares <= shares / 50)
    if is_hero.any(axis=1).sum() < 2 or counts.sum(axis=1).max() > tuning.LONGEST_STORY:
        return False
    return len(np.unique(corpus.document_days[:, 0])) < tuning.ENOUGH_TEXTS
