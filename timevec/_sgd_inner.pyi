import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]

TILE_SIZE: int
ROW_ALIGNMENT: int
FROZEN_NOISE_REUSE: int

def variants() -> list[str]:
    """The instruction sets that this processor can run, slowest first."""

def current_variant() -> str:
    """The one in use: the fastest, unless the environment's TIMEVEC_KERNEL names another."""

def use_variant(name: str) -> None: ...
def train_tokens(
    text: _Ints,
    start: int,
    stop: int,
    radii: _Ints,
    noise: _Ints,
    words: _Floats,
    sinks: _Floats,
    rates: _Floats,
    contexts: _Floats,
    context_rows: _Ints,
    move_contexts: bool,
    width: int,
    negative: int,
    noise_share: float,
    usual_sigmoid: float,
) -> tuple[float, int]:
    """Take SGNS steps on ``text[:, start:stop]``, a tile of tokens at a time. Return the loss and the number of pairs.

    ``text`` holds each token and the bounds of its sentence. Each tile takes the next of ``radii`` for its windows,
    and its noise rows from ``noise``; if contexts do not move, the next tile starts only 1 / FROZEN_NOISE_REUSE
    of those rows further on. A token's vector is ``words[token]``, its step goes to ``sinks[token]`` with
    the learning rate ``rates[token]``, and its context vector is ``contexts[context_rows[token]]``. All matrices are
    padded with zeros from ``width`` columns to a multiple of ROW_ALIGNMENT.
    """

def copy_rows(matrix: _Floats, rows: _Ints, out: _Floats, copy: _Floats) -> None:
    """Write ``matrix[rows]`` into the first columns of both ``out`` and ``copy``."""

def sum_deltas(
    sums: _Floats, deltas: _Floats, spacing: int, period: int, rows: _Ints, out: _Floats, copy: _Floats
) -> None:
    """Write the period's vectors of ``rows`` into ``out`` and ``copy``, starting from the nearest partial sum."""

def add_displacement(
    matrix: _Floats, rows: _Ints, before: _Floats, after: _Floats, factors: _Floats, along: _Floats, direction: _Floats
) -> None:
    """``matrix[rows] += factors * step``, where ``step`` is ``after - before`` with its part along the unit vector
    ``direction`` scaled by ``1 + along``."""

def spread_and_shrink(
    sums: _Floats,
    deltas: _Floats,
    spacing: int,
    first_slot: int,
    slot_weights: _Floats,
    rows: _Ints,
    before: _Floats,
    after: _Floats,
    factors: _Floats,
    along: _Floats,
    direction: _Floats,
    exposures: _Floats,
) -> None:
    """Lines 14-22 of Algorithm 1, for a block; the partial sums are kept up to date.

    ``deltas[row, first_slot + i]`` gains ``slot_weights[0, i] * factor * step``, with the step of `add_displacement`,
    and is then shrunk by ``slot_weights[1, i] * factor * exposure``.
    """
