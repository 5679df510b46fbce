"""What the texts say of a word's change. All of it is measured across the one date, so that it tells one story."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.corpus.quoting import quote
from timevec.own_words.collocation import falling_and_rising, pairs_of
from timevec.support import checks
from timevec.support.cautions import warn
from timevec.time.matching import periods_in_model
from timevec.vectors import TemporalVectors
from timevec.vectors.parts import Words, listed
from timevec.views import highlights
from timevec.views.report.vocabulary import numbers
from timevec.word_senses import SenseFinder, Senses
from timevec.word_senses.labels import telling_words
from timevec.word_senses.result import first_places, pooled_shares, typical_uses
from timevec.word_senses.sides import sides_of
from timevec.word_senses.typical import Chosen, Side, choose

_LONGEST_SIDE = 120  # words of a quotation; a longer sentence is a text that was never split
_MOST_COLUMNS, _LONGEST_VALUE = 4, 160
_FEW_SENSES = 3  # a word with more gets fewer sentences for each, so that it still prints on two pages
_MOST_POINTS, _USES_IN_A_POINT = 24, 20  # of a chart of senses, before its periods are pooled
_FIRST_USES, _COLLOCATES, _EXAMPLES = 5, 6, 3
_LEAST_FACTOR = 1.5  # by which a word must be commoner near the uses of one side, to be said to go with it
_DOUBT = "not surely of this sense"
_NEAR = [*range(-5, 0), *range(1, 6)]  # the places of collocates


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


class Stories:
    """Tells the stories of some ``words``, whose uses are found in one pass. Sources give the ``cited`` columns."""

    def __init__(self, model: TemporalVectors, corpus: Corpus, words: list[str], cited: list[str]) -> None:
        self._finder, self._corpus, self._cited = SenseFinder(model, corpus, words), corpus, cited
        self._source = cache(self._source_of)
        self._periods, self._tokens = periods_in_model(corpus, model), {word: i for i, word in enumerate(corpus.words)}
        if unused := [word for word in words if word not in self._tokens]:
            warn(
                f"the corpus never uses {len(unused):,} of the words, such as {unused[0]!r}, so they have no examples; "
                "read it as it was read for training"
            )

    def of(self, word: str) -> dict[str, Any]:
        """Return a word's ``senses``, and what it has ``before`` and ``after`` the period ``split``."""
        if word not in self._tokens:
            return {}
        finder, corpus = self._finder, self._corpus
        uses, senses, (halves, split) = finder.uses_of(word), finder.senses(word), sides_of(finder, word)
        sides, sizes = [Side.drawn(own, finder.features) for own in halves], [int(own.copies.sum()) for own in halves]
        pairs, is_late = pairs_of(corpus, uses, _NEAR), self._periods >= split
        rates = np.array([
            np.bincount(pairs.tokens, pairs.counts * own[pairs.periods], len(corpus.words)) / max(size, 1)
            for own, size in zip((~is_late, is_late), sizes, strict=True)
        ])  # fmt: skip
        # Both lists are chosen by shares of all the words nearby, but a reader counts them for each use.
        is_telling = rates >= _LEAST_FACTOR * rates[::-1]
        contexts, collocates = self._contexts(sides, is_telling), falling_and_rising(pairs, is_late, 2 * _COLLOCATES)
        examples = choose(finder.features.space, sides, _EXAMPLES)
        story = {"split": split, "senses": self._senses(senses, uses, split)}
        for side, name in enumerate(("before", "after")):
            rows = collocates[side][is_telling[side, collocates[side][:, 0]]][:_COLLOCATES]
            story[name] = {
                "uses": sizes[side],
                "contexts": contexts[side],
                "collocates": [[corpus.words[token], *counts] for token, *counts in rows.tolist()],
                "examples": self._typical(examples[side]),
            }
        return story | ({"kind": "subject"} if senses.kind == "subject" else {})

    def _contexts(self, sides: list[Side], is_telling: np.ndarray) -> list[list[str]]:
        """Return the telling words of each side; if several documents put some near the word, only those."""
        model, space, found = self._finder.model, self._finder.features.space, []
        memberships = np.repeat(np.eye(2), [len(side.uses) for side in sides], axis=0)
        labels = telling_words(model.words, space, Uses.joined([side.uses for side in sides]), memberships)
        for label, (uses, _, _), is_own in zip(labels, sides, is_telling, strict=True):
            near, tokens = uses.tokens_at(_NEAR), self._tokens
            words = [word for word in label.split(", ") if word in tokens and is_own[tokens[word]]]
            found.append([word for word in words if len({*uses.documents[(near == tokens[word]).any(1)]}) > 1] or words)
        return found

    def _senses(self, senses: Senses, uses: Uses, split: int) -> list[dict[str, Any]]:
        n_senses, counts = len(senses.labels), senses.counts.to_numpy()
        typical = typical_uses(senses, 2 if n_senses <= _FEW_SENSES else 1) if n_senses > 1 else []
        firsts, sure = first_places(senses, _FIRST_USES)
        stretches, is_after = _stretches(counts), np.arange(len(counts)) >= split
        pooled = pooled_shares(senses, stretches)._asdict()
        curves = {key: np.where(counts[:, None] > 0, values.round(3), np.nan) for key, values in pooled.items()}
        weights = np.array([counts, counts * ~is_after, counts * is_after])
        with np.errstate(invalid="ignore"):
            shares = weights @ np.nan_to_num(senses.shares.to_numpy()) / weights.sum(axis=1, keepdims=True)
        return [
            {
                "label": label,
                "rises": bool(name == senses.rising),
                "shares": numbers(shares[:, column], 4),  # of all uses, of those before, and of those after
                **{key: numbers(values[:, column]) for key, values in curves.items()},
                "isLate": bool(self._finder.periods_of(uses[firsts[column]]).min(initial=len(counts)) > split),
                "isPooled": len(set(stretches)) < len(counts),
                "typical": self._typical(typical[column]) if typical else [],
                "first": self._quotations(uses[firsts[column]], np.where(sure[column], "", _DOUBT).tolist()),
            }
            for column, (name, label) in enumerate(senses.labels.items())
        ]

    def _typical(self, chosen: Chosen) -> list[dict[str, Any]]:
        return self._quotations(chosen.uses, list(map(highlights.phrase_remark, chosen.shares)))

    def _quotations(self, uses: Uses, remarks: list[str]) -> list[dict[str, Any]]:
        found, rows = [], zip(quote(uses, _LONGEST_SIDE), uses.documents.tolist(), remarks, strict=True)
        for (left, word, right, is_cut), document, remark in rows:
            text, source = ["…" * is_cut[0] + left, word, right + "…" * is_cut[1]], self._source(document)
            found.append({"text": text, "time": source[0], "source": ", ".join(source), "remark": remark})
        return found

    def _source_of(self, document: int) -> list[str]:
        parts = [highlights.spelt_time(self._corpus.document_time(document))]
        for column in self._cited:
            if column == "id":
                parts.append(highlights.spelt_id(self._corpus.document_id(document)))
            elif not pd.isna(value := self._corpus.documents[column].iat[document]):
                parts.append(f"{value!s:.{_LONGEST_VALUE}}")
        return list(dict.fromkeys(parts))


def _stretches(counts: np.ndarray) -> np.ndarray:
    """Number the stretches in which to chart shares. Many periods with a use or two each would leap from 0 to 100%."""
    if len(counts) <= _MOST_POINTS or np.median(counts[counts > 0]) >= _USES_IN_A_POINT:
        return np.arange(len(counts))
    n_stretches = np.clip(counts.sum() // _USES_IN_A_POINT, 2, _MOST_POINTS)
    return (np.cumsum(counts) - counts) * n_stretches // counts.sum()
