"""The model file: a model's parts as named arrays. docs/files.md describes the format."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd

from timevec.support import array_file, checks
from timevec.support.array_file import FilePath
from timevec.support.text import spelt_apart, word_spellings
from timevec.time.periods import Timeline
from timevec.vectors.changes import Changes
from timevec.vectors.parts import Parts
from timevec.vectors.trajectories import Trajectories

KIND = "model"
VERSION = 3

Arrays = dict[str, np.ndarray]
Opened = TypeVar("Opened", bound=Parts)

_TRAJECTORY_ARRAYS = ("base", "word", "first", "last", "vectors")
_CHANGE_ARRAYS = ("score", "when", "q_value")
_FORMAT_1_FDR = 0.05


def write(path: FilePath, model: Parts) -> None:
    """Save the parts of ``model``."""
    changes = model.changes
    arrays = {
        "words": array_file.pack_strings(model.words),
        **_packed(model.counts),
        "period_tokens": model.period_tokens,
        **{f"changes.{name}": getattr(changes, name) for name in _CHANGE_ARRAYS},
        **{f"extras.{name}": array for name, array in model.extras.items()},
    }
    for name, column in changes.columns.items():
        if isinstance(column, pd.Categorical):
            arrays[f"changes.{name}.categories"] = array_file.pack_strings(column.categories.tolist())
        arrays[f"changes.{name}"] = column.codes if isinstance(column, pd.Categorical) else column
    for role, trajectories in {"word_vectors": model.word_vectors, "context_vectors": model.context_vectors}.items():
        if trajectories is not None:
            arrays |= {f"{role}.{name}": getattr(trajectories, name) for name in _TRAJECTORY_ARRAYS}
    metadata = {
        "timeline": model.timeline.to_json(),
        "parameters": model.parameters,
        "changes": {"columns": list(changes.columns), "tested": changes.tested, "from_paths": changes.from_paths},
        "sparse_paths": model.sparse_paths,
    }
    array_file.write(path, KIND, VERSION, metadata, arrays)


def read(path: FilePath, cls: type[Opened], mmap: str | None) -> Opened:
    """Open a saved model, of this format or an earlier one, as a ``cls``."""
    checks.one_of("mmap", mmap, ["r", None])
    metadata, arrays = array_file.read(path, KIND, VERSION, mmap == "r")
    with array_file.refusing_damage(path, KIND):
        how, parameters = metadata.get("changes", {}), dict(metadata["parameters"])
        if "scored_in_training" in metadata:  # format 1: one flag marked the default solver, and ``fdr`` was fixed
            metadata["sparse_paths"] = is_fused = bool(metadata["scored_in_training"])
            how = {"columns": [], "tested": is_fused, "from_paths": not is_fused}
            parameters |= {"fdr": _FORMAT_1_FDR, "groups": None, "control": None} if "solver" in parameters else {}
        timeline, words = Timeline.from_json(metadata["timeline"]), array_file.unpack_strings(arrays["words"])

        def paths(role: str) -> Trajectories:
            parts = (arrays[f"{role}.{name}"] for name in _TRAJECTORY_ARRAYS)
            return Trajectories(len(timeline), *parts, drop_zeros=False)

        def column(name: str) -> Any:
            values, categories = arrays[f"changes.{name}"], arrays.get(f"changes.{name}.categories")
            if categories is None:
                return values
            return pd.Categorical.from_codes(values, array_file.unpack_strings(categories))

        flags = {name: bool(how[name]) for name in ("tested", "from_paths")}
        score, when, q_value = map(column, _CHANGE_ARRAYS)
        return cls(
            spelt_apart(words, word_spellings(words)),
            timeline,
            _counts(arrays, len(timeline)),
            arrays["period_tokens"],
            paths("word_vectors"),
            paths("context_vectors") if any(name.startswith("context_vectors.") for name in arrays) else None,
            Changes(score, when, q_value, {name: column(name) for name in how["columns"]}, **flags),
            parameters,
            sparse_paths=metadata["sparse_paths"],
            extras={name.removeprefix("extras."): own for name, own in arrays.items() if name.startswith("extras.")},
        )


def _packed(counts: np.ndarray) -> Arrays:
    """With many periods most counts are zero, and would make up most of the file."""
    places = np.flatnonzero(counts)
    if 2 * len(places) > counts.size:
        return {"counts": counts}
    columns = {"counts.gaps": np.diff(places, prepend=0), "counts.values": counts.ravel()[places]}
    return {name: column.astype(np.min_scalar_type(column.max(initial=0))) for name, column in columns.items()}


def _counts(arrays: Arrays, n_periods: int) -> np.ndarray:
    if "counts" in arrays:
        return arrays["counts"]
    shape = n_periods, len(arrays["word_vectors.base"])
    checks.fits_in_memory("the model's table of counts", 8 * shape[0] * shape[1], "open it on a larger machine")
    counts = np.zeros(shape, np.int64)
    counts.ravel()[np.cumsum(arrays["counts.gaps"], dtype=np.int64)] = arrays["counts.values"]
    return counts
