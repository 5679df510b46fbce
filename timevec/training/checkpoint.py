"""Saved states of training, from which a killed run goes on as if it had never stopped."""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from timevec import array_file

_KIND = "checkpoint"
_VERSION = 1


class Checkpoint:
    """A folder with one file for each stage of a run. Every random draw follows from the seed and the round,
    so a stage's arrays and its position are all that it needs to go on.

    Parameters
    ----------
    folder
        Made if it is missing.
    run
        What identifies the run, as JSON values: its parameters and its corpus.
    interval
        Seconds between saves inside a stage. A stage is also saved when it ends.
    """

    def __init__(self, folder: str | os.PathLike[str], run: dict[str, Any], interval: float = 300) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._run = run
        self._interval = interval
        self._saved_at = time.monotonic()

    def _path(self, stage: str) -> Path:
        return self._folder / f"{stage}.timevec-checkpoint"

    def restore(self, stage: str, arrays: list[np.ndarray]) -> dict[str, Any]:
        """Fill ``arrays`` from the stage's saved state, and return its position: empty if it has none."""
        if not self._path(stage).exists():
            return {}
        metadata, saved = array_file.read(self._path(stage), _KIND, _VERSION)
        differing = [name for name in self._run if metadata["run"].get(name) != self._run[name]]
        if differing:
            raise ValueError(
                f"the checkpoint in {self._folder} is of a run with another {', '.join(differing)}; "
                "repeat that run, or give checkpoint= another folder"
            )
        for number, array in enumerate(arrays):
            array[...] = saved[str(number)]
        return metadata["position"]

    def is_due(self) -> bool:
        """Whether the interval has passed since the last save."""
        return time.monotonic() - self._saved_at >= self._interval

    def save(self, stage: str, arrays: list[np.ndarray], position: dict[str, Any]) -> None:
        """Replace the stage's saved state."""
        named = {str(number): array for number, array in enumerate(arrays)}
        array_file.write(self._path(stage), _KIND, _VERSION, {"run": self._run, "position": position}, named)
        self._saved_at = time.monotonic()

    def remove(self) -> None:
        """Delete the saved states, with any that a kill left half written, and the folder if it holds nothing else."""
        for path in self._folder.glob("*.timevec-checkpoint*"):
            path.unlink()
        if not any(self._folder.iterdir()):
            self._folder.rmdir()
