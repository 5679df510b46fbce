"""Whether groups consist of authors whom nobody named, told by circles of like documents drawn without regard to sides.

If the sides were given to whole authors, the circles lean to one side or the other, and documents are linked within
each side as they are within a period. If they were given to single documents, the circles lean no more than by chance,
and each document counts, which finds more.
"""

from dataclasses import replace

import numpy as np

from timevec.contexts import Design
from timevec.contexts.design import ENOUGH_PIECES
from timevec.contexts.linking import divide, style_profiles
from timevec.corpus import Corpus
from timevec.stats.cells import Labels
from timevec.stats.clusters import spherical_clusters
from timevec.support.tasks import Runner

_CHANCE_LEANING = 1.5  # chi-squared over its degrees of freedom, which chance passes once in 150


def unlinked_if_mixed(corpus: Corpus, design: Design, eras: Labels) -> Design:
    """Return ``design`` as it is, or with single texts as witnesses. The corpus's two periods are the sides."""
    parts, part_starts = divide(design.texts, design.periods)
    firsts = np.unique(parts, return_index=True)[1]
    profiles, eras = style_profiles(corpus, design.starts, parts, part_starts[-1], Runner()), eras[firsts]
    # An author may outlast an era, so what all texts of the era share must not decide the circles.
    for era in np.unique(eras):
        profiles[eras == era] -= profiles[eras == era].mean(axis=0)
    circles = spherical_clusters(profiles, np.linspace(0, len(profiles) - 1, ENOUGH_PIECES).astype(int)).astype(
        np.int32
    )
    is_nested = _leaning(circles, design.periods[firsts]) > _CHANCE_LEANING
    return design if is_nested else replace(design, witnesses=design.texts, are_independent=True)


def _leaning(circles: Labels, sides: np.ndarray) -> float:
    """How unevenly the circles share the sides: about 1 by chance."""
    sizes, share = np.bincount(circles), sides.mean()
    squares = (np.bincount(circles, sides) - share * sizes) ** 2 / np.maximum(sizes * share * (1 - share), 1e-9)
    return float(squares.sum() / max(np.count_nonzero(sizes) - 1, 1))
