"""What the texts add to a listed word's page: its senses, and whole sentences with their sources."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.corpus.concordance import places_of
from timevec.corpus.finding import Uses
from timevec.corpus.quoting import quote
from timevec.support import checks
from timevec.support.progress import progress_bar
from timevec.vectors import TemporalVectors
from timevec.vectors.lookup import Words, listed
from timevec.views import highlights
from timevec.views.examples import drawn_sides, examples_by
from timevec.views.report.vocabulary import numbers
from timevec.word_senses import SenseFinder
from timevec.word_senses.labels import telling_words
from timevec.word_senses.result import pooled_shares

_WINDOW = 120  # words on each side; a longer sentence is a text that was never split
_MOST_COLUMNS, _LONGEST_VALUE = 4, 160
_FEW_SENSES = 3  # a word with more gets fewer sentences for each, so that it still prints on two pages
_MOST_POINTS, _USES_IN_A_POINT = 24, 20  # of a chart of senses, before its periods are pooled
_FIRST_USES = 5


def cited_columns(model: TemporalVectors, corpus: Corpus | None, cite: Words | None) -> list[str]:
    """Return the columns that make up a source. One that served only the test may name people who are not to be."""
    columns = [*corpus.columns, "id"] if corpus is not None and corpus.has_documents else []
    if cite is None:
        shown = [name for name in columns[:-1] if name not in map(model.parameters.get, ("groups", "control"))]
        return shown[:_MOST_COLUMNS] + columns[-1:]
    for name in (cite := listed(cite)):
        if not columns:
            raise ValueError("cite= names columns of documents, so it needs a corpus that has documents")
        checks.one_of("each of cite", name, columns)
    return cite


def from_the_texts(model: TemporalVectors, corpus: Corpus, words: list[str], cited: list[str]) -> dict[str, dict]:
    """Return the ``senses``, and the ``contexts`` and ``examples`` on each side, of the ``words`` that are used."""
    finder, used = SenseFinder(model, corpus, words), set(corpus.words)
    if unused := [word for word in words if word not in used]:
        warnings.warn(
            f"the corpus never uses {len(unused):,} of the words, such as {unused[0]!r}, so they have no examples; "
            "read it as it was read for training",
            stacklevel=5,
        )
    with progress_bar("Senses", "words", [word for word in words if word in used], delay=2) as progress:
        return {word: {"senses": _senses(finder, word, cited), **_sides(finder, word, cited)} for word in progress}


def _sides(finder: SenseFinder, word: str, cited: list[str]) -> dict[str, Any]:
    """The contexts are counted on each side of the word's own date, so each does occur on the side that names it."""
    sides = drawn_sides(finder, word)
    uses = Uses.at(finder.corpus, np.concatenate([side.uses.positions for side in sides]))
    memberships = np.repeat(np.eye(2), [len(side.uses) for side in sides], axis=0)
    contexts = telling_words(finder.model, finder.features.space, uses, memberships)
    return {
        "contexts": dict(zip(("before", "after"), contexts, strict=True)),
        "examples": _typical(finder.corpus, examples_by(finder, sides), cited),
    }


def _senses(finder: SenseFinder, word: str, cited: list[str]) -> list[dict[str, Any]]:
    senses, corpus = finder.senses(word), finder.corpus
    topn = 2 if 1 < len(senses.labels) <= _FEW_SENSES else 1
    typical = _typical(corpus, senses.examples(topn), cited) if len(senses.labels) > 1 else {}
    firsts = senses.first_uses(_FIRST_USES).query("sure")
    uses = finder.uses_of(word)
    earliest = _grouped(firsts, _quotations(corpus, uses[places_of(uses, firsts["use"])], cited))
    counts = senses.counts.to_numpy()
    is_after = np.arange(len(counts)) >= finder.model.changes.when[finder.model.row(word)]
    stretches = _stretches(counts)
    pooled = pooled_shares(senses, stretches)._asdict()
    curves = {key: np.where(counts[:, None] > 0, values, np.nan) for key, values in pooled.items()}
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
            **{key: numbers(values[:, column].round(3)) for key, values in curves.items()},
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
    return (np.cumsum(counts) - counts) * n_stretches // counts.sum()


def _typical(corpus: Corpus, examples: pd.DataFrame, cited: list[str]) -> dict[Any, list[dict[str, Any]]]:
    quotations = _quotations(corpus, Uses.at(corpus, np.array(examples.attrs["positions"], np.int64)), cited)
    for quotation, share in zip(quotations, examples["share"], strict=True):
        if remark := highlights.phrase_remark(share):
            quotation["remark"] = remark
    return _grouped(examples, quotations)


def _grouped(table: pd.DataFrame, quotations: list[dict[str, Any]]) -> dict[Any, list[dict[str, Any]]]:
    groups: dict[Any, list[dict[str, Any]]] = {}
    for (name, _), quotation in zip(table.index, quotations, strict=True):
        groups.setdefault(name, []).append(quotation)
    return groups


def _quotations(corpus: Corpus, uses: Uses, cited: list[str]) -> list[dict[str, Any]]:
    return [
        {"text": ["…" * is_cut[0] + left, word, right + "…" * is_cut[1]], "source": _source(corpus, document, cited)}
        for (left, word, right, is_cut), document in zip(quote(uses, _WINDOW), uses.documents.tolist(), strict=True)
    ]


def _source(corpus: Corpus, document: int, cited: list[str]) -> str:
    parts = [highlights.spelt_time(corpus.document_time(document))]
    for column in cited:
        if column == "id":
            parts.append(highlights.spelt_id(corpus.document_id(document)))
        elif not pd.isna(value := corpus.documents[column].iat[document]):
            parts.append(f"{value!s:.{_LONGEST_VALUE}}")
    return ", ".join(dict.fromkeys(parts))
