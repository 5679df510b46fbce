"""What the texts add to a listed word's page: its senses, and whole sentences with their sources."""

import re
import warnings
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.corpus.concordance import places_of
from timevec.corpus.finding import Uses
from timevec.corpus.quoting import quote
from timevec.support.progress import progress_bar
from timevec.vectors import TemporalVectors
from timevec.views import highlights
from timevec.views.examples import examples_by
from timevec.views.report.vocabulary import numbers
from timevec.word_senses import SenseFinder
from timevec.word_senses.result import pooled_shares

_WINDOW = 120  # words on each side; a longer sentence is a text that was never split
_MOST_COLUMNS, _LONGEST_VALUE = 4, 80
_FEW_SENSES = 3  # a word with more gets fewer sentences for each, so that it still prints on two pages
_MOST_POINTS, _USES_IN_A_POINT = 24, 20  # of a chart of senses, before its periods are pooled
_FILE_ENDING = re.compile(r"(\.[a-z][a-z0-9]{1,5}){1,2}$", re.IGNORECASE)


def from_the_texts(model: TemporalVectors, corpus: Corpus, words: list[str]) -> dict[str, dict[str, Any]]:
    """Return the ``senses`` and the ``examples`` before and after of each of ``words`` that the corpus uses."""
    finder, used = SenseFinder(model, corpus, words), set(corpus.words)
    if unused := [word for word in words if word not in used]:
        warnings.warn(
            f"the corpus never uses {len(unused):,} of the words, such as {unused[0]!r}, so they have no examples; "
            "read it as it was read for training",
            stacklevel=4,
        )
    with progress_bar("Senses", "words", [word for word in words if word in used], delay=2) as progress:
        return {
            word: {"senses": _senses(finder, word), "examples": _typical(corpus, examples_by(finder, word))}
            for word in progress
        }


def _senses(finder: SenseFinder, word: str) -> list[dict[str, Any]]:
    senses, corpus = finder.senses(word), finder.corpus
    topn = 2 if 1 < len(senses.labels) <= _FEW_SENSES else 1
    typical = _typical(corpus, senses.examples(topn)) if len(senses.labels) > 1 else {}
    firsts = senses.first_uses(topn)
    uses = finder.uses_of(word)
    earliest = _grouped(firsts, _quotations(corpus, uses[places_of(uses, firsts["use"])]))
    counts, is_after = senses.counts.to_numpy(), np.arange(len(senses.counts)) >= _when(finder.model, word)
    stretches = _stretches(counts)
    curves = pooled_shares(senses, stretches)
    found = []
    for column, (name, label) in enumerate(senses.labels.items()):
        uses = np.nan_to_num(senses.shares[name].to_numpy()) * counts
        sides = [
            uses[side].sum() / counts[side].sum() if counts[side].any() else np.nan for side in (~is_after, is_after)
        ]
        found.append({
            "label": label,
            "share": numbers([uses.sum() / counts.sum()])[0],
            "sides": numbers(sides),
            **{key: numbers(values[:, column].round(3)) for key, values in curves._asdict().items()},
            "isPooled": len(set(stretches)) < len(counts),
            "typical": typical.get(name, []),
            "first": earliest.get(name, []),
        })  # fmt: skip
    return found


def _stretches(counts: np.ndarray) -> np.ndarray:
    """Number the stretches in which to chart shares. Many periods with a use or two each would leap from 0 to 100%."""
    used = np.flatnonzero(counts)
    if len(counts) <= _MOST_POINTS or np.median(counts[used]) >= _USES_IN_A_POINT:
        return np.arange(len(counts))
    n_stretches = np.clip(counts.sum() // _USES_IN_A_POINT, 2, _MOST_POINTS)
    stretches = 1 + (np.cumsum(counts) - counts) * n_stretches // counts.sum()
    stretches[: used[0]] = 0  # these, and those after the last use, stay empty
    return stretches


def _when(model: TemporalVectors, word: str) -> int:
    return int(model.changes.when[model.row(word)])


def _typical(corpus: Corpus, examples: pd.DataFrame) -> dict[Any, list[dict[str, Any]]]:
    quotations = _quotations(corpus, Uses.at(corpus, np.array(examples.attrs["positions"], np.int64)))
    for quotation, share in zip(quotations, examples["share"], strict=True):
        if remark := highlights.phrase_remark(share):
            quotation["remark"] = remark
    return _grouped(examples, quotations)


def _grouped(table: pd.DataFrame, quotations: list[dict[str, Any]]) -> dict[Any, list[dict[str, Any]]]:
    groups: dict[Any, list[dict[str, Any]]] = {}
    for (name, _), quotation in zip(table.index, quotations, strict=True):
        groups.setdefault(name, []).append(quotation)
    return groups


def _quotations(corpus: Corpus, uses: Uses) -> list[dict[str, Any]]:
    return [
        {"text": ["…" * is_cut[0] + left, word, right + "…" * is_cut[1]], **_source(corpus, document)}
        for (left, word, right, is_cut), document in zip(quote(uses, _WINDOW), uses.documents.tolist(), strict=True)
    ]


def _source(corpus: Corpus, document: int) -> dict[str, str]:
    """Cite a document by its date, its kept columns and its name. If that is cut short, ``file`` has it whole."""
    time, name = highlights.spelt_time(corpus.document_time(document)), corpus.document_id(document)
    if not corpus.has_documents:
        return {"source": time}
    values = [corpus.documents[column].iat[document] for column in corpus.columns[:_MOST_COLUMNS]]
    described = [f"{value!s:.{_LONGEST_VALUE}}" for value in values if not pd.isna(value)]
    if isinstance(name, int) or corpus.has_ids or not _FILE_ENDING.search(name):
        return {"source": highlights.citation(", ".join([time, *described]), name)}
    parts = dict.fromkeys(filter(None, [time, *described, *_plain_path(name, time)]))
    return {"source": ", ".join(parts), "file": name}


def _plain_path(path: str, time: str) -> list[str]:
    """Leave out of a path its ending and whatever only repeats the date: "1946/1946-a-b.txt" is "a b"."""
    *folders, name = PurePosixPath(_FILE_ENDING.sub("", path)).parts or [path]
    name = re.sub(rf"^{re.escape(time)}(?:[-_ ]+(?=\D)|$)", "", name)
    is_slug = re.fullmatch(r"[^\W\d_]+(?:[-_][^\W_]+)+", name) and name.islower()
    return [*(folder for folder in folders if time[:4] not in folder), re.sub("[-_]", " ", name) if is_slug else name]
