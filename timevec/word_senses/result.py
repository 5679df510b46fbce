"""A word's senses, as `timevec.senses` returns them."""

import copy
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from timevec.corpus import Corpus, concordance
from timevec.corpus.quoting import quote
from timevec.own_words.proportions import Shares, measure
from timevec.support import checks
from timevec.support.cautions import warn
from timevec.support.text import printable, table_cell
from timevec.time.periods import Timeline
from timevec.word_senses import checking, samples, typical
from timevec.word_senses.labelling import Labelling
from timevec.word_senses.labels import telling_words
from timevec.word_senses.rectifying import CheckedSample
from timevec.word_senses.rising import rising_sense
from timevec.word_senses.time_prior import is_isolated

_SURE = 0.95  # the probability from which a use may be called the first of its sense
_LUCK_OF_THE_FIRST = 7  # being first favours accidents: on known senses, a first use's odds are so many times too high
_FIRST_BATCH = 10_000


class Senses:
    """The senses of a word, numbered from the oldest or named by their seeds. Get one from `timevec.senses`.

    Attributes
    ----------
    word : str
    labels : Series by sense
        Its telling words, with commas between.
    shares, low, high : DataFrame, period by sense
        Each sense's share of the period's uses, and its interval; NaN where the word is not used.
    counts : Series by period
        The word's uses.
    rising : name or None
        The sense that the word's change is about: its share rises at the model's ``when``.
    kind : str or None
        The model's ``kind`` of change, but "subject" for a change of sense in which no sense rises.
    level : float
        The chance that an interval holds the true share.
    timeline : Timeline
    """

    def __init__(
        self,
        word: str,
        kind: str | None,
        timeline: Timeline,
        period_labels: pd.Index,
        found: Labelling,
        witnesses: np.ndarray,
        level: float,
    ) -> None:
        self.word, self.level, self.timeline = word, level, timeline
        self._kind, self._period_labels, self._found, self._witnesses = kind, period_labels, found, witnesses
        self._periods, places = pd.Index(timeline.labels, name="period", tupleize_cols=False), found.sample.numbers
        counts = np.bincount(found.periods, found.uses.copies, len(timeline))
        self.counts = pd.Series(counts.astype(np.int64), self._periods, name="uses")
        self._rates = samples.rates_over_time(found.uses.copies[places], found.periods[places])
        self._waits = checking.waiting_times(concordance.numbers_of(found.uses[places]), self._rates)
        self._measure(checking.Checks(found.names, np.arange(len(found.names)), np.full(len(found.uses), -1)))

    def _measure(self, checks: checking.Checks) -> None:
        """Work out all that follows from the uses' senses."""
        found, (places, weights), self._checks = self._found, self._found.sample, checks
        self._memberships, distinct = self._of(places), samples.without_reprints(found.wording)
        self._chances = checking.chances_of_drawn(self._waits, self._rates, checks.senses[places] >= 0)
        words = telling_words(found.words, found.space, found.uses[places[distinct]], self._memberships[distinct])
        self.labels = pd.Series(words, pd.Index(checks.names, name="sense", tupleize_cols=False), name="label")
        measured = self._shares_in(found.periods, len(self._periods))
        self.shares, self.low, self.high = (pd.DataFrame(own, self._periods, self.labels.index) for own in measured)
        totals = self.counts.to_numpy() @ np.nan_to_num(measured.value)
        self._overall = pd.Series(totals / totals.sum(), self.labels.index)
        rising = rising_sense(measured.value, weights, found.periods[places], found.when)
        self.rising = None if rising is None else checks.names[rising]
        self.kind = "subject" if self._kind == "sense" and rising is None else self._kind

    def _shares_in(self, groups: np.ndarray, n_groups: int) -> Shares:
        """Measure the shares in some groups, given each use's, or -1."""
        found, (numbers, weights) = self._found, self._found.sample
        groups = groups[numbers]
        if self._chances.any():
            guesses, senses = self._checks.merged(found.of(numbers)), self._checks.senses[numbers]
            sample = CheckedSample(guesses, senses, self._chances, found.uses[numbers].copies, weights)
            return sample.shares(groups, n_groups, self.level)
        # A checked use does not speak for its reprints, nor they for it.
        apart = (groups + 1) * (len(self.labels) + 1) + self._checks.senses[numbers] + 1
        kept, weights = samples.merged_reprints(found.wording, weights, apart)
        kept, weights = kept[groups[kept] >= 0], weights[groups[kept] >= 0]
        return measure(self._memberships[kept], weights, groups[kept], self._witnesses[kept], n_groups, self.level)

    @cached_property
    def uses(self) -> pd.DataFrame:
        """The concordance, with each use's likeliest ``sense`` and its ``probability``.

        With an encoder, those two are missing for the uses beyond ``max_uses``.
        """
        return self._concordance(np.arange(len(self._found.uses)))

    def first_uses(self, topn: int = 3, min_probability: float = _SURE, *, isolated: bool = False) -> pd.DataFrame:
        """Return the ``topn`` earliest uses of each sense that reach ``min_probability``, by sense and rank.

        A use that stands alone long before its sense sets in is usually an accident, and is listed only if you
        labelled it or ``isolated`` is true. The columns are those of `uses`, with ``use``, the number there, the
        ``sentence`` in one piece, and ``sure``: whether it still reaches that when the luck of coming first is allowed
        for. A sense with no use that reaches it at all lists the earliest that lean towards it.
        """
        topn, least = checks.whole_number("topn", topn, 1), checks.number("min_probability", min_probability, 0, 1)
        firsts, sure = first_places(self, topn, least, isolated)
        numbers, ranks = np.concatenate(firsts), np.concatenate([1 + np.arange(len(own)) for own in firsts])
        sentences = [own.sentence for own in quote(self._found.uses[numbers])]
        table = self._concordance(numbers).reset_index()
        return table.assign(rank=ranks, sentence=sentences, sure=np.concatenate(sure)).set_index(["sense", "rank"])

    def to_check(self, n: int = 100) -> pd.DataFrame:
        """Return ``n`` of the `uses`, drawn at random, with a column ``checked`` for the true sense of each.

        Thin periods get more than their share. The uses come in the order of the draw, so you may stop early, or ask
        for more and get the same ones first.
        """
        numbers = self._found.sample.numbers[np.argsort(self._waits)[: checks.whole_number("n", n, 1)]]
        table = self._concordance(numbers)
        filled = [None if sense < 0 else self._checks.names[sense] for sense in self._checks.senses[numbers]]
        table.insert(3, "checked", pd.Series(filled, table.index, object))
        return table

    def corrected(
        self, checked: pd.DataFrame | pd.Series | None = None, names: Mapping[Any, Hashable] | None = None
    ) -> Self:
        """Return these senses with some uses fixed and some senses renamed. Nothing is fitted again.

        Parameters
        ----------
        checked : DataFrame or Series by use, optional
            The column ``checked`` has a use's true sense, by its old name or its new one; any other name adds a sense.
            A sample from `to_check` also corrects the shares, whose intervals are then for the uses in this corpus.
        names : dict, optional
            New names for some senses. Those with one name are merged.
        """
        (labels, guesses), found = checking.read_checks(checked), self._found
        revised = self._checks.extended(labels, {} if names is None else names, found.names, found.numbers)
        places = checking.places_among(found.numbers, guesses.index)
        first, now = found.of(places).argmax(axis=1), self._of(places).argmax(axis=1)
        names_now = zip(first, now, revised.targets[first], strict=True)
        checking.refuse_other_guesses(
            labels, guesses, [(found.names[a], self._checks.names[b], revised.names[c]) for a, b, c in names_now]
        )
        senses = copy.copy(self)
        senses.__dict__.pop("uses", None)
        senses._measure(revised)
        drawn = revised.senses[found.sample.numbers[senses._chances > 0]]
        if len(drawn) and not np.isin(drawn, revised.targets).any():
            warn("no checked use has a sense that was found, so all yours are added; use names= (--names) to rename")
        return senses

    def examples(self, topn: int = 3) -> pd.DataFrame:
        """Return the ``topn`` most typical sentences of each sense, by sense and rank, as `timevec.examples` does."""
        chosen = typical_uses(self, checks.whole_number("topn", topn, 1))
        return typical.as_table(self._corpus, chosen, self.labels.index, self._period_labels)

    def shares_by(self, columns: str | Sequence[str]) -> pd.DataFrame:
        """Return each sense's ``count`` and ``share``, from ``low`` to ``high``, for each value of some kept columns.

        "period" is one too. Uses whose document has no value are left out.
        """
        columns, found = [columns] if isinstance(columns, str) else list(columns), self._found
        rows, groups = (self._periods, found.periods) if columns == ["period"] else self._groups(columns)
        counts = np.bincount(groups + 1, found.uses.copies, len(rows) + 1)[1:]
        return self._shares_in(groups, len(rows)).table(rows, self.labels.index, counts)

    def _groups(self, columns: list[str]) -> tuple[pd.Index, np.ndarray]:
        """Return the combinations of values that the uses have, and each use's place among those, or -1."""
        for column in columns or [""]:
            checks.one_of("columns", column, ("period", *self._corpus.columns))
        found, columns = self._found, list(dict.fromkeys(columns))
        table = self._corpus.documents[columns].take(found.uses.documents)
        if "period" in columns:
            table["period"] = pd.Categorical.from_codes(found.periods, self._periods)
        if table.isna().any(axis=1).all():
            raise ValueError(f"no document that uses {self.word!r} has a value for {' and '.join(map(repr, columns))}")
        groups = table.groupby(columns, observed=True)
        return groups.size().index, groups.ngroup().fillna(-1).to_numpy(np.int64)

    def summary(self) -> pd.DataFrame:
        """Return, by sense, its ``label``, its ``share`` of all uses, and the time of its ``first`` confident use."""
        documents = self._found.uses.documents
        firsts = [self._corpus.document_time(documents[own[0]]) if len(own) else None for own in self._firsts(1)]
        first = np.array([table_cell(time) for time in firsts], object)
        return pd.DataFrame({"label": self.labels, "share": self._overall}).assign(first=first)

    def shares_in_words(self) -> pd.DataFrame:
        """Return the uses and shares of the periods that have any, as text such as ``25% (18-33)``."""
        value, low, high = (
            table[self.counts > 0].map(lambda share: f"{100 * share:.0f}")
            for table in (self.shares, self.low, self.high)
        )
        table = value + "% (" + low + "-" + high + ")" if len(self.labels) > 1 else value + "%"
        table.insert(0, "uses", self.counts, allow_duplicates=True)
        return table.set_axis(pd.Index(self.timeline.descriptions, name="period")[self.counts > 0])

    def __repr__(self) -> str:
        lines = [f"  {name} ({self._overall[name]:.0%}): {label}" for name, label in self.labels.items()]
        return "\n".join(map(printable, [self._heading(), *lines, *self._remarks()]))

    def _repr_html_(self) -> str:
        table = self.summary().assign(share=lambda table: table["share"].map("{:.0%}".format))
        table["typical use"] = self.examples(1)["sentence"].droplevel("rank")
        with pd.option_context("display.max_colwidth", None):
            # These classes keep a notebook from reading dollar signs as a formula.
            tables = [
                part.to_html(na_rep="", justify="left", classes="tex2jax_ignore mathjax_ignore", max_rows=60)
                for part in (table, self.shares_in_words())
            ]
        intervals = f"<p>Shares, with {self.level:.0%} intervals</p>"
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks())
        return f"<p><b>{escape(self._heading())}</b></p>{remarks}{intervals.join(tables)}"

    def _remarks(self) -> Iterator[str]:
        if self.rising is not None:
            yield f"Sense {self.rising} rises with the change into {self.timeline.descriptions[self._found.when]}."
        elif self.kind == "subject":
            yield "No sense rises at the word's change: it is a shift of subject within one sense, unless n= finds one."
        for name in self.labels.index[~self._memberships.any(axis=0) & (self._overall.to_numpy() < 1e-9)]:
            yield f"Sense {name} was not found. If you know a use of it, add that to its seeds."
        if n_checked := np.count_nonzero(self._checks.senses >= 0):
            drawn = np.count_nonzero(self._chances)
            basis = f"the {drawn:,} drawn at random correct" if drawn else "they are no full draw, so do not correct"
            yield f"Checked uses: {n_checked:,}; {basis} the shares of the others."

    def _heading(self) -> str:
        n_senses, n_labelled = len(self.labels), len(self._found.sample.numbers)
        sampled = f" (shares from a sample of {n_labelled:,})" if n_labelled < len(self._found.uses) else ""
        return f"{self.word}: {n_senses} sense{'s' * (n_senses > 1)} in {self.counts.sum():,} uses{sampled}"

    def _firsts(self, topn: int, least: float = _SURE, isolated: bool = False) -> list[np.ndarray]:
        """Label ever more of the uses in order of time, until each sense has enough."""
        order = np.argsort(self._found.days_of(slice(None)), kind="stable")
        size = _FIRST_BATCH
        while True:
            numbers = order[:size][~np.isnan(self._found.of(order[:size])[:, 0])]
            memberships = self._of(numbers)
            is_listed = np.eye(len(self.labels), dtype=bool)[memberships.argmax(axis=1)] & (memberships >= least)
            if not isolated:
                is_alone = is_isolated(memberships.T, self._checks.merged(self._found.priors_of(numbers)).T).T
                is_listed &= ~is_alone | (np.maximum(self._checks.senses, self._found.labels)[numbers, None] >= 0)
            firsts = [self._said_once(numbers[own])[:topn] for own in is_listed.T]
            if min(map(len, firsts)) == topn or size >= len(order):
                return firsts
            size *= 2

    def _said_once(self, numbers: np.ndarray) -> np.ndarray:
        """Keep the first use of each wording: a reprint is no second attestation."""
        return numbers[np.sort(np.unique(samples.wordings(self._found.uses[numbers]), return_index=True)[1])]

    @property
    def _corpus(self) -> Corpus:
        return self._found.space.corpus

    def _of(self, numbers: np.ndarray) -> np.ndarray:
        return self._checks.fixed(self._found.of(numbers), numbers)

    def _concordance(self, numbers: np.ndarray) -> pd.DataFrame:
        memberships = self._of(numbers)
        table = concordance.as_frame(self._found.uses, numbers, self._corpus.documents)
        table.index = pd.Index(self._found.numbers[numbers], name="use")
        sense = pd.Series(self.labels.index[memberships.argmax(axis=1)], table.index)
        if (is_missing := np.isnan(memberships[:, 0])).any():
            sense = sense.convert_dtypes().mask(is_missing)
        period = self._periods[self._found.periods[numbers]]
        return table.assign(period=period, sense=sense, probability=memberships.max(axis=1))


def typical_uses(senses: Senses, topn: int) -> list[typical.Chosen]:
    """Return the uses that `Senses.examples` quotes."""
    found, likeliest, sides = senses._found, senses._memberships.argmax(axis=1), []
    for sense in range(len(senses.labels)):
        own = np.flatnonzero(likeliest == sense)
        own = own[:: len(own) // typical.USES_TO_CHOOSE_FROM + 1]
        weights = found.sample.weights[own] * senses._memberships[own, sense]
        sides.append(typical.Side(found.uses[found.sample.numbers[own]], found.vectors[own], weights))
    return typical.choose(found.space, sides, topn)


def first_places(
    senses: Senses, topn: int, least: float = _SURE, isolated: bool = False
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return where each sense's `Senses.first_uses` are among the word's uses, and whether each is sure."""
    likely = senses._firsts(topn, least, isolated)
    candidates = likely if all(map(len, likely)) else senses._firsts(topn, 0, isolated=True)
    firsts, sure = [own if len(own) else rest for own, rest in zip(likely, candidates, strict=True)], []
    for places, own in zip(firsts, likely, strict=True):
        chances = senses._of(places).max(axis=1)
        sure.append((chances / (chances + _LUCK_OF_THE_FIRST * (1 - chances)) >= least) & (len(own) > 0))
    return firsts, sure


def pooled_shares(senses: Senses, stretches: np.ndarray) -> Shares:
    """Return, for each period, the shares in its whole stretch. ``stretches`` numbers each period's stretch."""
    pooled = senses._shares_in(stretches[senses._found.periods], stretches.max() + 1)
    return Shares(*(values[stretches] for values in pooled))
