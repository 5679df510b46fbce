"""The corpus file."""

import json
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from timevec.corpus.arrays import check_range, check_starts
from timevec.corpus.assembly import MAX_TOKENS
from timevec.corpus.contents import Contents, Originals
from timevec.corpus.labels import MISSING, READERS, Labels
from timevec.corpus.originals import without_leftovers
from timevec.corpus.rules import Rules
from timevec.corpus.strings import Strings
from timevec.support import array_file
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
    """Write ``contents`` to one file, atomically. Nothing is written of documents that were left out."""
    contents = without_leftovers(contents)
    arrays = {name: array for name in _STREAMS + _OPTIONAL if (array := getattr(contents, name)) is not None}
    arrays["words"] = array_file.pack_strings(contents.words)
    arrays["counts"] = contents.counts.data
    arrays["counts_words"] = contents.counts.indices.astype(np.int32, copy=False)
    arrays["counts_starts"] = contents.counts.indptr.astype(np.int64, copy=False)
    if contents.rules is not None:  # a long list of phrases would not fit in the header
        arrays["rules"] = np.frombuffer(json.dumps(contents.rules.to_json()).encode(), np.uint8)
    if (originals := contents.originals) is not None:
        arrays |= {
            "ids_given": originals.ids_given,
            "texts": originals.texts.data,
            "texts_starts": originals.texts.starts,
        }
        columns = {f"column_{i}": labels for i, labels in enumerate(originals.columns.values())}
        for name, labels in {"ids": originals.ids, "times": originals.times, **columns}.items():
            arrays[name], arrays[f"{name}_starts"] = labels.values.data, labels.values.starts
            arrays[f"{name}_positions"] = labels.positions
    metadata = {
        "timeline": contents.timeline.to_json(),
        "has_documents": contents.has_documents,
        "skipped": contents.skipped,
        "columns": list(contents.columns),
    }
    array_file.write(path, KIND, VERSION, metadata, arrays)


def load(path: FilePath, mmap: bool = False) -> Contents:
    """Open a file that `save` wrote, having checked every id and offset in it."""
    metadata, arrays = array_file.read(path, KIND, VERSION, mmap)
    with array_file.refusing_damage(path, KIND):
        if "columns" not in metadata:
            metadata, arrays = _from_format_1(metadata, arrays)
        words = array_file.unpack_strings(_typed(arrays, "words", np.uint8))
        timeline = Timeline.from_json(metadata["timeline"])
        _check_streams(arrays, len(words), len(timeline))
        if len(set(words)) < len(words):
            raise ValueError("a word is listed twice")
        counts = (arrays["counts"], arrays["counts_words"], arrays["counts_starts"])
        return Contents(
            words=spelt_apart(words, word_spellings(words)),
            timeline=timeline,
            counts=csr_array(counts, (len(timeline), len(words)), copy=True),
            has_documents=bool(metadata["has_documents"]),
            skipped={what: int(count) for what, count in metadata["skipped"].items()},
            rules=Rules.from_json(json.loads(arrays["rules"].tobytes())) if "rules" in arrays else None,
            originals=_originals(arrays, metadata["columns"]),
            **{name: arrays.get(name) for name in _STREAMS + _OPTIONAL},  # type: ignore[arg-type]
        )


def _from_format_1(metadata: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """Format 1 had no columns or rules, and listed an id and a time for every document.

    It did not say whether the ids were given. Default ones never repeat, so they count as given if any does.
    """
    if "ids" in arrays:
        each = np.arange(len(arrays["ids_starts"]) - 1, dtype=np.int32)
        arrays = arrays | {"ids_positions": each, "times_positions": each}
        ids = _labels(arrays, "ids", len(each), 0)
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
    texts = Strings(_typed(arrays, "texts", np.uint8), _typed(arrays, "texts_starts", np.int64))
    check_starts("texts_starts", texts.starts, len(texts.data), size=size + 1)
    return Originals(
        _labels(arrays, "ids", size, 0),
        _typed(arrays, "ids_given", np.bool_),
        _labels(arrays, "times", size, 0),
        texts,
        {str(name): _labels(arrays, f"column_{i}", size, MISSING) for i, name in enumerate(names)},
    )


def _labels(arrays: Arrays, name: str, size: int, lowest: int) -> Labels:
    values = Strings(_typed(arrays, name, np.uint8), _typed(arrays, f"{name}_starts", np.int64))
    check_starts(f"{name}_starts", values.starts, len(values.data), least_step=1)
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
