"""`track`: words along an axis of meaning, period by period."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.changes.axis import Axes, axis_between
from timevec.changes.groups import Column, Groups, check_corpus, columns_for, design_for
from timevec.contexts import design_of
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses, merged
from timevec.corpus.queries import Queries, look_up, named
from timevec.stats.bands import Estimate
from timevec.support import checks
from timevec.time.matching import periods_in_model
from timevec.vectors import Model, TemporalVectors, result_of
from timevec.vectors.parts import ATTESTED_USES, Words, listed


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
    model.rows(towards + away)
    check_corpus(model, corpus)
    compared = Groups.by(corpus, by, between)
    axes = Axes(model, corpus, design_for(model, corpus, columns_for(model, groups, control, compared)))
    members = listed(word for own in lines.values() for word in own)
    found = dict(zip(members, look_up(corpus, members), strict=True))
    for word in members:
        if not len(found[word]) and not set(word) & set(" *"):
            model.row(word)
    uses = {name: merged([found[word] for word in own]) for name, own in lines.items()}
    axis = axis_between(*np.split(axes.poles(towards + away), [len(towards)]))
    table = _table(axes, uses, axis, compared, level, min_count)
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
    axes, everyone = Axes(model, corpus, design_of(model, corpus)), Groups.by(corpus, None)
    uses = {own: look_up(corpus, [own])[0]}
    tables = [_table(axes, uses, pole, everyone, level, min_count).loc[own] for pole in axes.poles(others)]
    return [pd.concat([table[name] for table in tables], axis=1, keys=others) for name in ("value", "low", "high")]


def _table(
    axes: Axes, lines: dict[str, Uses], axis: np.ndarray, groups: Groups, level: float, min_count: int
) -> pd.DataFrame:
    """Return what `track` does: for each of the ``lines``, each group's values and then the gaps."""
    if not 0 < checks.number("level", level, 0, 1) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.9, got {level!r}")
    min_count, corpus = checks.whole_number("min_count", min_count, 0), axes.corpus
    zero, gaps, parts = Estimate.of(*axes.ordinary_sums(axis)), [" - ".join(own) for own, _ in groups.contrasts()], []
    for uses in lines.values():
        sums, cells = axes.sums(uses, axis, groups), groups.cells_of(uses)
        counts = np.bincount(cells[cells >= 0], uses.copies[cells >= 0], sums[0, ..., 0].size).reshape(sums.shape[1:3])
        own, total = [Estimate.of(*pair) for pair in zip(*sums, strict=True)], counts.sum(axis=0)
        # Each comes with its uses, and the fewest on which either of its ends rests.
        found = [(estimate.minus(zero), count, count) for estimate, count in zip(own, counts, strict=True)]
        for group in range(len(gaps)):
            rest = Estimate.of(*np.delete(sums, group, 1).sum(axis=1))
            found.append((own[group].minus(rest), total, np.minimum(counts[group], total - counts[group])))
        for estimate, count, fewest in found:
            parts.append([*np.where(fewest >= min_count, [estimate.value, *estimate.band(level)], np.nan), count])
    levels = [list(lines), groups.names + gaps, corpus.periods]
    # Coded in the order given, the rows count as sorted, and pandas looks one up without a warning.
    codes = np.indices(list(map(len, levels))).reshape(3, -1)
    index = pd.MultiIndex(levels, list(codes), names=["word", "group", "period"])
    table = pd.DataFrame(np.hstack(parts).T, index, ["value", "low", "high", "count"]).astype({"count": np.int64})
    table.attrs = {"timeline": corpus.timeline.to_json(), "level": float(level), "gaps": gaps}
    return table if gaps else table.droplevel("group")
