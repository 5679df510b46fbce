"""The corpus file."""

import json
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus.arrays import check_range, check_starts
from timevec.corpus.contents import AnyCorpus, Contents
from timevec.corpus.labels import MISSING, READERS, Labels
from timevec.corpus.originals import Originals
from timevec.corpus.regrouping import without_leftovers
from timevec.corpus.rules import Rules
from timevec.corpus.spool import Strings
from timevec.corpus.vocabulary import MAX_TOKENS
from timevec.support import array_file, checks
from timevec.support.array_file import FilePath
from timevec.support.text import spelt_apart, word_spellings
from timevec.time.periods import Timeline

KIND = "corpus"
VERSION = 3

Arrays = dict[str, np.ndarray]

_STREAMS = ("tokens", "sentence_starts", "document_starts", "period_starts", "document_sources")
_OPTIONAL = ("sentence_counts", "sentence_spans", "document_offsets")
_BLANK_IDS_OF_FORMAT_1 = {"", "None", "nan", "<NA>"}


def save(contents: Contents, path: FilePath) -> None:
    """Write the corpus to one file. If that fails, an earlier file of the same name stays whole."""
    contents = without_leftovers(contents)
    arrays = {name: array for name in _STREAMS + _OPTIONAL if (array := getattr(contents, name)) is not None}
    arrays["words"] = array_file.pack_strings(contents.words)
    arrays["counts"] = contents.counts.data
    arrays["counts_words"] = contents.counts.indices.astype(np.int32, copy=False)
    arrays["counts_starts"] = contents.counts.indptr.astype(np.int64, copy=False)
    if contents.rules is not None:  # a long list of phrases would not fit in the header
        arrays["rules"] = np.frombuffer(json.dumps(contents.rules.to_json()).encode(), np.uint8)
    if (originals := contents.originals) is not None:
        arrays["ids_given"] = originals.ids_given
        arrays["texts"], arrays["texts_starts"] = originals.texts.data, originals.texts.starts
        for name, labels in zip(_stored_names(contents.columns), originals.cells.values(), strict=True):
            arrays[name], arrays[f"{name}_starts"] = labels.values.data, labels.values.starts
            arrays[f"{name}_positions"] = labels.positions
    metadata = {
        "timeline": contents.timeline.to_json(),
        "has_documents": contents.has_documents,
        "skipped": contents.skipped,
        "columns": contents.columns,
    }
    array_file.write(path, KIND, VERSION, metadata, arrays)


def load(cls: type[AnyCorpus], path: FilePath, mmap: str | None = None) -> AnyCorpus:
    """Open a file made by `save`. It is read into memory up to 2 GB, and mapped above that or with ``mmap="r"``."""
    checks.one_of("mmap", mmap, ["r", None])
    metadata, arrays = array_file.read(path, KIND, VERSION, mmap == "r")
    with array_file.refusing_damage(path, KIND):
        if "columns" not in metadata:
            metadata, arrays = _from_format_1(metadata, arrays)
        words = array_file.unpack_strings(_typed(arrays, "words", np.uint8))
        timeline = Timeline.from_json(metadata["timeline"])
        _check_streams(arrays, len(words), len(timeline))
        if len(set(words)) < len(words):
            raise ValueError("a word is listed twice")
        counts = (arrays["counts"], arrays["counts_words"], arrays["counts_starts"])
        contents = Contents(
            words=spelt_apart(words, word_spellings(words)),
            timeline=timeline,
            counts=csr_array(counts, (len(timeline), len(words)), copy=True),
            has_documents=bool(metadata["has_documents"]),
            skipped={what: int(count) for what, count in metadata["skipped"].items()},
            rules=Rules.from_json(json.loads(arrays["rules"].tobytes())) if "rules" in arrays else None,
            originals=_originals(arrays, metadata["columns"]),
            **{name: arrays.get(name) for name in _STREAMS + _OPTIONAL},  # type: ignore[arg-type]
        )
    return cls._holding(contents)


def _stored_names(columns: list[str]) -> list[str]:
    return ["ids", "times", *(f"column_{i}" for i in range(len(columns)))]


def _from_format_1(metadata: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Format 1 had no columns or rules, and listed an id and a time for every document.

    It did not say whether the ids were given. Default ones never repeat, so they count as given if any does.
    """
    if "ids" in arrays:
        each = np.arange(len(arrays["ids_starts"]) - 1, dtype=np.int32)
        arrays = arrays | {"ids_positions": each, "times_positions": each}
        ids = _labels(arrays, "ids", len(each))
        codes, positions = ids.codes(each)
        repeated = np.flatnonzero(np.bincount(codes) > 1)
        is_blank = np.zeros(len(positions), bool)
        is_blank[repeated] = [str(id).strip() in _BLANK_IDS_OF_FORMAT_1 for id in ids.decoded(positions[repeated])]
        arrays["ids_given"] = ~is_blank[codes] & (len(repeated) > is_blank.sum())
    return metadata | {"columns": []}, arrays


def _originals(arrays: Arrays, names: list[str]) -> Originals | None:
    n_sentences, n_documents = len(arrays["sentence_starts"]) - 1, len(arrays["document_starts"]) - 1
    size = len(arrays["ids_given"]) if "ids" in arrays else 2**62
    check_range("document_sources", arrays["document_sources"], 0, size - 1, n_documents)
    if "sentence_spans" in arrays:
        if arrays["sentence_spans"].shape != (n_sentences, 2) or "ids" not in arrays:
            raise ValueError("sentence_spans does not fit the text")
        check_range("sentence_spans", arrays["sentence_spans"].reshape(-1), 0, len(arrays["texts"]))
    if "ids" not in arrays:
        return None
    stored = zip(["id", "time", *map(str, names)], _stored_names(names), strict=True)
    cells = {name: _labels(arrays, stored_name, size) for name, stored_name in stored}
    return Originals(cells, _typed(arrays, "ids_given", np.bool_), _strings(arrays, "texts", size=size + 1))


def _strings(arrays: Arrays, name: str, **limits: int) -> Strings:
    strings = Strings(_typed(arrays, name, np.uint8), _typed(arrays, f"{name}_starts", np.int64))
    check_starts(f"{name}_starts", strings.starts, len(strings.data), **limits)
    return strings


def _labels(arrays: Arrays, name: str, size: int) -> Labels:
    values, lowest = _strings(arrays, name, least_step=1), 0 if name in ("ids", "times") else MISSING
    if not np.isin(values.data[values.starts[:-1]], list(READERS)).all():
        raise ValueError(f"{name} holds a value of no known type")
    positions = _typed(arrays, f"{name}_positions", np.int32)
    check_range(f"{name}_positions", positions, lowest, len(values) - 1, size)
    return Labels(positions, values)


def _typed(arrays: Arrays, name: str, dtype: type) -> np.ndarray:
    if arrays[name].dtype != dtype or arrays[name].ndim != 1 + (name == "sentence_spans"):
        raise ValueError(f"{name} holds {arrays[name].dtype} of shape {arrays[name].shape}")
    return arrays[name]


def _check_streams(arrays: Arrays, n_words: int, n_periods: int) -> None:
    for name in (*_STREAMS, *filter(arrays.__contains__, _OPTIONAL), "counts", "counts_words", "counts_starts"):
        _typed(arrays, name, np.int32 if name in ("tokens", "counts_words") else np.int64)
    n_sentences, n_documents = len(arrays["sentence_starts"]) - 1, len(arrays["document_starts"]) - 1
    if n_sentences < 1:
        raise ValueError("it has no sentences")
    check_range("tokens", arrays["tokens"], 0, n_words - 1)
    check_starts("sentence_starts", arrays["sentence_starts"], len(arrays["tokens"]), least_step=1)
    check_starts("document_starts", arrays["document_starts"], n_sentences)
    check_starts("period_starts", arrays["period_starts"], n_documents, size=n_periods + 1)
    check_range("counts", arrays["counts"], 1, MAX_TOKENS)
    check_range("counts_words", arrays["counts_words"], 0, n_words - 1, len(arrays["counts"]))
    check_starts("counts_starts", arrays["counts_starts"], len(arrays["counts"]), size=n_periods + 1)
    if "document_offsets" in arrays:
        check_range("document_offsets", arrays["document_offsets"], 0, MAX_TOKENS, n_documents)
    if "sentence_counts" in arrays:
        check_range("sentence_counts", arrays["sentence_counts"], 1, MAX_TOKENS, n_sentences)
