"""Finds the periods that are mostly one author, paper or genre, where change of source will pass for change in time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from timevec.corpus.contents import Contents
from timevec.corpus.document_table import document_tokens

# Of two groups one always has half, so a lead counts only if it is large, or much less in the other periods.
_LARGE_SHARE = 0.75
_MUCH_LESS = 0.5


class Dominance(NamedTuple):
    """A value of a kept column that has most of a period's tokens."""

    period: int
    value: Any
    share: float


def dominant_groups(contents: Contents) -> Iterator[tuple[str, list[Dominance]]]:
    """Yield each kept column that has such periods, with them in order of time."""
    if contents.originals is None or not contents.columns:
        return
    tokens = document_tokens(contents)
    for name in contents.columns:
        labels = contents.originals.cells[name]
        codes, positions = labels.codes(contents.document_sources)
        if len(positions) < 2:
            continue
        totals, found = np.bincount(codes + 1, tokens)[1:], []
        n_tokens = tokens.sum()
        for period, (first, after) in enumerate(pairwise(contents.period_starts)):
            present, local = np.unique(codes[first:after], return_inverse=True)
            sizes, size = np.bincount(local, tokens[first:after]) * (present >= 0), tokens[first:after].sum()
            if not size or 2 * sizes.max() <= size:
                continue
            code, share = present[sizes.argmax()], sizes.max() / size
            elsewhere = (totals[code] - sizes.max()) / (n_tokens - size) if size < n_tokens else share
            if share >= _LARGE_SHARE or elsewhere <= _MUCH_LESS * share:
                found.append(Dominance(period, labels.decoded(positions[code : code + 1])[0], share))
        if found:
            yield name, found
