"""Who is compared with whom: the groups that a column names, and the witnesses and strata that go with them."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from timevec.contexts import Design, design_of, find_design
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses
from timevec.readers.columns import column_key
from timevec.stats.cells import Labels, Places
from timevec.support.cautions import warn
from timevec.support.text import printable
from timevec.time.periods import abridged
from timevec.vectors import TemporalVectors

Column = str | Literal[False] | None

MOST_GROUPS = 20
_FEWEST_AUTHORS = 10  # on each side; fewer could show next to nothing
_MOST_CROSSING = 1.05  # sides for each author, on average
_LEAST_KNOWN = 0.5  # of a corpus's tokens; below it, the text is in another language or was split by other rules


class Groups(NamedTuple):
    """Some sets of documents, and each document's position among them: -1 if it is in none."""

    names: list[str]
    of_document: Labels
    column: str | None = None
    are_pooled: bool = False  # whether each set has several of the column's values, as a region has countries

    def contrasts(self) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
        """Set the first of two groups against the second, or each of more against the rest.

        Yields the two names, and each document's side: 0, 1, or -1 for neither.
        """
        other = self.names[1] if len(self.names) == 2 else _name_for_the_rest(self.names)
        for group, name in enumerate(self.names if len(self.names) > 2 else self.names[:-1]):
            yield (name, other), np.where(self.of_document < 0, -1, self.of_document != group)

    def cells_of(self, uses: Uses) -> Places:
        """Number each use by its group and period; below zero if it is in no group."""
        return self.of_document[uses.documents] * np.intp(len(uses.corpus.period_starts) - 1) + uses.periods

    @classmethod
    def by(cls, corpus: Corpus, column: str | None, between: Any = None) -> Self:
        """The values of a ``column`` in sorted order, or the sets of them that ``between`` lists, in its order.

        With no column, all documents are one group.
        """
        if column is None and between is not None:
            raise ValueError("between chooses among the values of by, which is not given")
        if column is None:
            return cls([""], np.zeros(corpus.period_starts[-1], np.int32))
        if not isinstance(column, str):
            raise TypeError(f"by must be the name of a kept column, got {column!r:.80}")
        if not corpus.has_documents:
            raise ValueError("by names a column of the documents, and n-grams have no documents")
        codes, table = corpus.codes_of(column), corpus.documents
        known, firsts = np.unique(codes, return_index=True)
        cells = next(table[name] for name in table if column_key(name) == column_key(column))
        values = dict(zip(known[known >= 0].tolist(), cells.iloc[firsts[known >= 0]], strict=True))
        order = sorted(values, key=lambda code: (isinstance(values[code], str), values[code]))
        sets: dict[str, list[int]] = {}
        for code in order:
            sets.setdefault(str(values[code]), []).append(code)
        if between is not None:
            sets = _chosen(column, sets, between)
        if not 2 <= len(sets) <= MOST_GROUPS:
            remedy = "; choose among them with between=" if len(sets) > 1 else ""
            raise ValueError(
                f"by must name a column with 2 to {MOST_GROUPS} values, but {column!r} has {len(sets):,}{remedy}"
            )
        if n_missing := np.count_nonzero(codes < 0):
            warn(f"{n_missing:,} of {len(codes):,} documents have no {column!r}, and are left out")
        positions = np.full(codes.max() + 2, -1, np.int32)
        for position, members in enumerate(sets.values()):
            positions[members] = position
        return cls(list(map(printable, sets)), positions[codes], column, min(map(len, sets.values())) > 1)


def _chosen(column: str, codes: dict[str, list[int]], between: Any) -> dict[str, list[int]]:
    """Return the codes of each set of values in ``between``. One set alone stands against all the other values."""
    sets = [[str(value) for value in _listed(entry)] for entry in _listed(between)]
    values = [value for own in sets for value in own]
    for value in values:
        if value not in codes:
            raise ValueError(
                f"no document has {value!r} as its {column!r}; the values are {abridged([*map(repr, codes)])}"
            )
    if not sets or not all(sets) or len(set(values)) < len(values):
        raise ValueError(f"between must list different values of {column!r}, or lists of them, got {between!r:.80}")
    names = ["+".join(own if len(own) <= 3 else [own[0], f"{len(own) - 1} more"]) for own in sets]
    chosen = {name: [code for value in own for code in codes[value]] for name, own in zip(names, sets, strict=True)}
    if len(chosen) == 1:
        others = [code for value, own in codes.items() if value not in values for code in own]
        if not others:
            raise ValueError(f"between must leave a value of {column!r} to compare with, got {between!r:.80}")
        chosen[_name_for_the_rest(chosen)] = others
    return chosen


def _name_for_the_rest(names: Iterable[str]) -> str:
    return "the others" if "rest" in names else "rest"


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def columns_for(
    model: TemporalVectors, groups: Column, control: Column, compared: Groups | None = None
) -> tuple[str | None, str | None]:
    """Return the columns of ``groups`` and ``control``: the one given, none for False, or else the model's.

    The column that is ``compared`` cannot be held still, and gives witnesses only if each side has several of its
    values. Where it cannot serve, the model's is passed over.
    """
    names = []
    for parameter, given in ("groups", groups), ("control", control):
        name = column_named(parameter, model.parameters.get(parameter) if given is None else given)
        by = None if compared is None or (parameter == "groups" and compared.are_pooled) else compared.column
        clashes = name and by and column_key(name) == column_key(by)
        if clashes and given:
            raise ValueError(f"{parameter} and by must name different columns, got {by!r} for both")
        names.append(None if clashes else name)
    return names[0], names[1]


def column_named(parameter: str, given: Column) -> str | None:
    """Return the column that was ``given``, if any."""
    if given is not None and given is not False and not isinstance(given, str):
        raise TypeError(f"{parameter} must be the name of a kept column, False or None, got {given!r:.80}")
    return given or None


def design_for(model: TemporalVectors, corpus: Corpus, columns: tuple[str | None, str | None]) -> Design:
    """The design by the ``columns`` of groups and control; at once if the model was trained with the same."""
    return design_of(model, corpus) if columns == columns_for(model, None, None) else find_design(corpus, *columns)


def column_of_authors(corpus: Corpus, compared: Groups) -> str | None:
    """Return the kept column, if any, to whose values the sides were evidently given, as parties are to presidents.

    It has several documents for each value, many values on each side, and next to none on two. Of several such
    columns, the coarsest is taken.
    """
    sizes = {}
    for name in corpus.columns:
        codes = corpus.codes_of(name)
        is_used = (codes >= 0) & (compared.of_document >= 0)
        values, sides = np.unique(np.vstack([codes, compared.of_document])[:, is_used], axis=1)
        n_values = len(np.unique(values))
        is_nested = len(values) <= _MOST_CROSSING * n_values and 2 * n_values <= is_used.sum()
        if is_nested and np.bincount(sides, minlength=len(compared.names)).min() >= _FEWEST_AUTHORS:
            sizes[name] = n_values + np.count_nonzero(codes < 0)
    return min(sizes, key=sizes.__getitem__, default=None)


def check_corpus(model: TemporalVectors | None, corpus: Corpus) -> None:
    """Refuse what is no corpus, or one that the model's vectors cannot read. Its periods need not be the model's."""
    if not isinstance(corpus, Corpus):
        raise TypeError(f"corpus must be a timevec Corpus, got {type(corpus).__name__}")
    if model is None:
        return
    known = corpus.word_counts[corpus.rows_in(model.words) >= 0].sum() / corpus.word_counts.sum()
    if known < _LEAST_KNOWN * model.word_counts.sum() / model.period_tokens.sum():
        raise ValueError(
            f"the model knows only {known:.0%} of the corpus's tokens; give the texts that it was trained on, or "
            "others like them that were split into words in the same way"
        )
