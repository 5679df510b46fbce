"""Word vectors that move through time, the questions they answer, and their file."""

from timevec.vectors.changes import Changes
from timevec.vectors.temporal_vectors import TemporalVectors, load
from timevec.vectors.trajectories import Trajectories

__all__ = ["Changes", "TemporalVectors", "Trajectories", "load"]
