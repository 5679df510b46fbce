"""`track`: words along an axis of meaning, period by period."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from timevec.changes.axis import Axes, axis_between
from timevec.changes.groups import Column, Groups, check_corpus, columns_for
from timevec.contexts import UseSample, design_of, find_design
from timevec.contexts.design import FOLDS
from timevec.contexts.weighing import weigh_uses
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses, merged
from timevec.corpus.queries import Queries, look_up, named
from timevec.stats.bands import Estimate
from timevec.stats.cells import Doubles, grouped
from timevec.support import checks
from timevec.time.matching import periods_in_model
from timevec.vectors import Model, TemporalVectors, result_of
from timevec.vectors.lookup import ATTESTED_USES, Words, listed

_MOST_USES = 50_000  # of one word; more would narrow no band that anyone could see


def track(
    model: Model,
    corpus: Corpus,
    words: Queries,
    towards: Words = (),
    away: Words = (),
    by: str | None = None,
    *,
    between: Any = None,
    groups: Column = None,
    control: Column = None,
    level: float = 0.9,
    min_count: int = ATTESTED_USES,
) -> pd.DataFrame:
    """Follow words along an axis of meaning, or towards a concept, through the periods of ``corpus``.

    Parameters
    ----------
    model
        Supplies the vectors of the words around each use.
    corpus : Corpus
        The model's texts, in any periods, or others like them.
    words : query, list of queries, or dict
        Each word, phrase or pattern gets a line. A dict such as ``{"crafts": ["smith", "weaver"]}``
        pools each list into one.
    towards, away : str or list of str
        The words at the two ends of the axis. One end is enough.
    by : str, optional
        A kept column. Each of its values gets a line, and so does their gap: with more than two, each one's gap to
        the rest.
    between : list, optional
        Which values of ``by``, or lists of them, and in what order. One alone is set against the rest.
    groups, control : str or False, optional
        As in `TimeWord2Vec`. By default they are the model's; False means none.
    level : float
        How often a band should hold the true value.
    min_count : int
        A period with fewer uses has no value.

    Returns
    -------
    DataFrame by word and period; with ``by``, by word, group and period
        ``value``: the mean cosine between the axis and the words around each use, less that of the period's ordinary
        words. ``low`` and ``high``: its band, NaN if no period has two witnesses. ``count``: the uses.
    """
    model = result_of(model)
    lines = named(words)
    towards, away = (listed(() if end is None else end) for end in (towards, away))
    if not (towards or away) or set(towards) == set(away):
        raise ValueError(f"towards and away must be different words, and one must be given, got {towards} and {away}")
    if by is None and between is not None:
        raise ValueError("between chooses among the values of by, which is not given")
    model.rows(towards + away)
    check_corpus(model, corpus)
    compared = None if by is None else Groups.by(corpus, by, between)
    tracker = Tracker(model, corpus, *columns_for(model, groups, control, compared))
    poles = tracker.poles(towards + away)
    axis = axis_between(poles[: len(towards)], poles[len(towards) :])
    table = tracker.table(lines, axis, compared, level, min_count)
    table.attrs |= {"towards": towards, "away": away}
    return table


def towards_each(
    model: TemporalVectors, corpus: Corpus, word: str, others: Words, level: float, min_count: int
) -> list[pd.DataFrame]:
    """Return the values, lows and highs of ``word`` towards each of ``others``, by the model's periods."""
    check_corpus(model, corpus)
    if corpus.timeline != model.timeline:
        periods = np.repeat(periods_in_model(corpus, model), np.diff(corpus.period_starts))
        corpus = corpus.regroup(np.arange(len(periods)), periods, model.timeline)
    others, own = listed(others), model.words[model.row(word)]
    if not others:
        raise ValueError("others must hold a word at least")
    tracker = Tracker(model, corpus, model.parameters.get("groups"), model.parameters.get("control"))
    tables = [tracker.table({own: [own]}, pole, None, level, min_count).loc[own] for pole in tracker.poles(others)]
    return [pd.concat([table[name] for table in tables], axis=1, keys=others) for name in ("value", "low", "high")]


class Tracker:
    """Follows words along axes in one corpus."""

    def __init__(self, model: TemporalVectors, corpus: Corpus, groups: str | None, control: str | None) -> None:
        self._model, self._corpus, self._axes = model, corpus, Axes(model, corpus)
        is_models = (groups, control) == (model.parameters.get("groups"), model.parameters.get("control"))
        self._design = design_of(model, corpus) if is_models else find_design(corpus, groups, control)

    def poles(self, words: list[str]) -> np.ndarray:
        """Return the direction that each of ``words`` stands for."""
        return self._axes.poles(words, np.array([self._model.row(word) for word in words]), self._design)

    def table(
        self, lines: dict[str, list[str]], axis: np.ndarray, groups: Groups | None, level: float, min_count: int
    ) -> pd.DataFrame:
        """Return what `track` does, for ``lines`` that each pool some words."""
        if not 0 < checks.number("level", level, 0, 1) < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.9, got {level!r}")
        min_count = checks.whole_number("min_count", min_count, 0)
        corpus, zero = self._corpus, self._zero(axis)
        words = listed(word for members in lines.values() for word in members)
        found = dict(zip(words, look_up(corpus, words), strict=True))
        for word in words:
            if not len(found[word]) and not set(word) & set(" *"):
                self._model.row(word)
        parts = []
        for members in lines.values():
            uses = merged([found[word] for word in members])
            sums, weights = self._sums(uses, axis, groups)
            for estimate, count, fewest in _lines(sums, weights, self._counts(uses, groups), zero):
                columns = np.where(fewest >= min_count, [estimate.value, *estimate.band(level)], np.nan)
                parts.append(np.vstack([columns, count]))
        names, gaps = ([], []) if groups is None else (groups.names, _gap_names(groups))
        levels: dict[str, list[Any]] = {"word": list(lines), "group": names + gaps, "period": corpus.periods}
        levels = {name: labels for name, labels in levels.items() if labels}
        # Coded in the order given, the rows count as sorted, and pandas looks one up without a warning.
        codes = np.indices([len(labels) for labels in levels.values()]).reshape(len(levels), -1)
        index = pd.MultiIndex(list(levels.values()), list(codes), names=list(levels))
        table = pd.DataFrame(np.hstack(parts).T, index, ["value", "low", "high", "count"]).astype({"count": np.int64})
        table.attrs = {"timeline": corpus.timeline.to_json(), "level": float(level), "gaps": gaps}
        return table

    def _zero(self, axis: np.ndarray) -> Estimate:
        """Where the ordinary words of each period lie, so that a change in the whole language moves no word."""
        axes, design = self._axes, self._design
        pieces = design.pieces_of(axes.ordinary)
        folds = design.witnesses_of(axes.ordinary, pieces) % design.n_folds
        scores, weights = axes.ordinary_vectors @ axis, axes.ordinary_weights
        sums, totals = self._by_fold(axes.ordinary, scores, weights, folds, design.strata[pieces], None)
        return Estimate.of(sums[0], totals[0])

    def _sums(self, found: Uses, axis: np.ndarray, groups: Groups | None) -> tuple[Doubles, Doubles]:
        """Each word or phrase among the uses is a stratum, so that a pool keeps its mix."""
        forms = grouped(*(self._corpus.tokens[found.positions + at] for at in (0, found.lengths - 1)))[1]
        parts = np.split(np.argsort(forms, kind="stable"), np.cumsum(np.bincount(forms))[:-1])
        sample, rows = UseSample.among([found[part] for part in parts], _MOST_USES), np.arange(len(parts))
        uses, owners, _, weights, pieces, folds, _ = weigh_uses(*sample.of(rows), len(rows), self._design)
        vectors = self._axes.encoder.topics(uses)
        strata = self._design.strata[pieces] * len(rows) + owners
        return self._by_fold(uses, vectors @ axis, weights * vectors.any(axis=1), folds, strata, groups)

    def _by_fold(
        self,
        uses: Uses,
        scores: np.ndarray,
        weights: np.ndarray,
        folds: np.ndarray,
        strata: np.ndarray,
        groups: Groups | None,
    ) -> tuple[Doubles, Doubles]:
        """Return the weighted sums of ``scores``, and the weights: both (groups, periods, folds)."""
        shape = 1 if groups is None else len(groups.names), len(self._corpus.periods), FOLDS
        cells = uses.periods if groups is None else groups.of_document[uses.documents] * shape[1] + uses.periods
        is_kept = (cells >= 0) & (weights > 0)
        cells, weights = cells[is_kept], weights[is_kept].astype(np.float64)
        weights = _evenly_mixed(weights, cells, strata[is_kept])
        slots, size = cells * FOLDS + folds[is_kept], int(np.prod(shape))
        sums, totals = (
            np.bincount(slots, values, size).astype(float).reshape(shape)
            for values in (weights * scores[is_kept], weights)
        )
        return sums, totals

    def _counts(self, uses: Uses, groups: Groups | None) -> np.ndarray:
        """Count the ``uses``, by group and period."""
        counts = np.zeros((2 if groups is None else len(groups.names) + 1, len(self._corpus.periods)), np.int64)
        np.add.at(
            counts,
            (0 * uses.periods if groups is None else groups.of_document[uses.documents], uses.periods),
            uses.copies,
        )
        return counts[:-1]


def _evenly_mixed(weights: Doubles, cells: np.ndarray, strata: np.ndarray) -> Doubles:
    """Weigh the uses again, so that the strata that a cell has are in the proportions of all the uses."""
    if not strata.any():
        return weights
    pairs = grouped(cells, strata)[1]
    mixed = weights * np.bincount(strata, weights)[strata] / np.bincount(pairs, weights)[pairs]
    return mixed * np.bincount(cells, weights)[cells] / np.bincount(cells, mixed)[cells]


def _lines(
    sums: Doubles, weights: Doubles, counts: np.ndarray, zero: Estimate
) -> Iterator[tuple[Estimate, np.ndarray, np.ndarray]]:
    """Yield each group's line and then the gaps, with their uses, and the fewest on which either end rests."""
    own = [Estimate.of(*pair) for pair in zip(sums, weights, strict=True)]
    yield from ((estimate.minus(zero), count, count) for estimate, count in zip(own, counts, strict=True))
    for group in range(len(own) if len(own) > 2 else len(own) - 1):
        rest_sums, rest_weights, rest_counts = (
            np.delete(each, group, 0).sum(axis=0) for each in (sums, weights, counts)
        )
        gap = own[group].minus(Estimate.of(rest_sums, rest_weights))
        yield gap, counts.sum(axis=0), np.minimum(counts[group], rest_counts)


def _gap_names(groups: Groups) -> list[str]:
    names = groups.names
    return [f"{names[0]} - {names[1]}"] if len(names) == 2 else [f"{name} - {groups.rest}" for name in names]
