"""Whether a corpus is cut into a model's periods, and has text in them."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from timevec.time.periods import Timeline, abridged


class Dated(Protocol):
    """A corpus or a model."""

    @property
    def timeline(self) -> Timeline: ...

    @property
    def period_tokens(self) -> np.ndarray: ...


def periods_in_model(corpus: Dated, model: Dated, needed: Iterable[int] | None = None) -> np.ndarray:
    """Return the position in the ``model`` of each period of the ``corpus``, which may be cut more finely.

    Whatever reads a model's corpus again starts here.

    Raises
    ------
    ValueError
        If a period of the corpus lies in none of the model's, or if the corpus has no text in one of the model's
        periods that are ``needed``: by default, all in which the model had text.
    """
    if not hasattr(corpus, "sentence_starts"):
        raise TypeError(f"corpus must be a timevec Corpus, got {type(corpus).__name__}")
    ours, theirs, positions = corpus.timeline, model.timeline, None
    if ours.spans and theirs.spans:
        inner, outer = np.array(ours.spans), np.array(theirs.spans)
        around = np.searchsorted(outer[:, 0], inner[:, 0], side="right") - 1
        positions = around if ((around >= 0) & (inner[:, 1] <= outer[around, 1])).all() else None
    elif ours.names and set(ours.names) <= set(theirs.names):
        positions = np.array([theirs.index(name) for name in ours.names])
    if positions is None:
        raise ValueError(
            f"each period of the corpus must lie within one of the model's, but the corpus has {ours!r} and the model "
            f"{theirs!r}; read the corpus with the period= that the model was trained on"
        )
    wanted = np.flatnonzero(model.period_tokens) if needed is None else list(needed)
    if missing := np.setdiff1d(wanted, positions[corpus.period_tokens > 0]).tolist():
        names = theirs.descriptions
        raise ValueError(
            f"the corpus has no text in {len(missing):,} of the model's periods "
            f"({abridged([names[period] for period in missing])}); give all the texts that the model was trained on"
        )
    return positions
