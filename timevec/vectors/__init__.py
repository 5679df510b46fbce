"""Word vectors that move through time, the questions they answer, and their file."""

from timevec.vectors.changes import DEFAULT_FDR, Changes
from timevec.vectors.holder import Model, result_of
from timevec.vectors.temporal_vectors import TemporalVectors
from timevec.vectors.trajectories import Trajectories

__all__ = ["DEFAULT_FDR", "Changes", "Model", "TemporalVectors", "Trajectories", "result_of"]
