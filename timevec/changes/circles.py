"""Whether groups consist of authors whom nobody named, told by circles of like documents drawn without regard to sides.

If the sides were given to whole authors, the circles lean to one side or the other, and documents are linked within
each side as they are within a period. If they were given to single documents, the circles lean no more than by chance,
and each document counts, which finds more.
"""

from dataclasses import replace

import numpy as np

from timevec.contexts import Design, find_design
from timevec.contexts.design import ENOUGH_PIECES, texts_of
from timevec.contexts.linking import divide, style_profiles
from timevec.corpus import Corpus
from timevec.stats.cells import Labels
from timevec.stats.clusters import spherical_clusters
from timevec.support.tasks import Runner

_CHANCE_LEANING = 1.5  # chi-squared over its degrees of freedom, which chance passes once in 150


def design_of_sides(corpus: Corpus, eras: Labels) -> Design:
    """Find the witnesses of a corpus whose two periods are the sides, and whose documents are of these ``eras``."""
    texts, sides = texts_of(corpus), np.repeat(np.arange(2, dtype=np.int32), np.diff(corpus.period_starts))
    if texts.max() < ENOUGH_PIECES:
        return find_design(corpus)
    (parts, part_starts), starts = divide(texts, sides), corpus.sentence_starts[corpus.document_starts]
    firsts = np.unique(parts, return_index=True)[1]
    profiles, eras = style_profiles(corpus, starts, parts, len(firsts), Runner()), eras[firsts]
    # An author may outlast an era, so what all texts of the era share must not decide the circles.
    for era in np.unique(eras):
        profiles[eras == era] -= profiles[eras == era].mean(axis=0)
    circles = spherical_clusters(profiles, np.linspace(0, len(profiles) - 1, ENOUGH_PIECES).astype(int))
    sizes, share = np.bincount(circles), sides[firsts].mean()
    squares = (np.bincount(circles, sides[firsts]) - share * sizes) ** 2 / np.maximum(sizes * share * (1 - share), 1e-9)
    if squares.sum() > _CHANCE_LEANING * max(len(np.unique(circles)) - 1, 1):
        return find_design(corpus)
    unlinked = find_design(corpus, links=np.arange(part_starts[-1], dtype=np.int32))
    return replace(unlinked, witnesses=unlinked.texts, are_independent=True)
