"""What a person found on reading some uses: their true senses, and better names."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from timevec.corpus.finding import Positions
from timevec.support.text import table_cell

# A draw may have gaps, where the reader could not tell. With more, the checked uses were chosen and not drawn.
_MOST_GAPS, _FEWEST_DRAWN = 0.2, 10
_MOST_CHANGED = 0.1  # of a table's guesses; with more, its numbers stand for the senses of another fit


class Checks(NamedTuple):
    """Corrections to the senses that were found."""

    names: list[Hashable]
    targets: Positions  # (senses that were found,): the place of each in the names
    senses: Positions  # (uses,): the place of each use's checked sense in the names, or -1

    def merged(self, memberships: np.ndarray) -> np.ndarray:
        """Return the memberships of the senses that were found as those of the named ones."""
        return memberships @ np.eye(len(self.names))[self.targets]

    def fixed(self, memberships: np.ndarray, places: Positions) -> np.ndarray:
        """Return the `merged` memberships of some uses, with the checked ones certain."""
        senses = self.senses[places]
        return np.where(senses[:, None] >= 0, np.eye(len(self.names))[senses], self.merged(memberships))

    def extended(
        self, labels: pd.Series, names: Mapping[Any, Hashable], found: list[Hashable], numbers: Positions
    ) -> Self:
        """Add ``labels`` by use number, and new ``names``. A label may also give a sense's name as it was ``found``."""
        places = _places(self.names)
        if not isinstance(names, Mapping) or any(
            key_of(old) not in places or not key_of(new) for old, new in names.items()
        ):
            raise ValueError(f"names must be a dict from some of {self.names} to their new names, got {names!r:.80}")
        renamed = list(self.names)
        for old, new in names.items():
            renamed[places[key_of(old)]] = table_cell(new)
        distinct = [renamed[place] for place in sorted(_places(renamed).values())]
        moves = np.array([_places(distinct)[key_of(name)] for name in renamed])
        known = _places(distinct) | {key: moves[self.targets[place]] for key, place in _places(found).items()}
        known |= {key: moves[place] for key, place in places.items()}
        for label in labels:
            if known.setdefault(key_of(label), len(distinct)) == len(distinct):
                distinct.append(table_cell(label.strip()) if isinstance(label, str) else label)
        given = np.array([known[key_of(label)] for label in labels], np.int64)
        senses, rows = np.append(moves, -1)[self.senses], places_among(numbers, labels.index)
        senses[rows] = given
        if (is_at_odds := senses[rows] != given).any():
            raise ValueError(f"use {labels.index[is_at_odds][0]} is checked as more than one sense")
        return type(self)(distinct, moves[self.targets], senses)


def read_checks(checked: pd.DataFrame | pd.Series | None) -> tuple[pd.Series, pd.Series]:
    """Return the senses that were filled in, and the guesses that stood beside them, both by use."""
    table = checked.to_frame("checked") if isinstance(checked, pd.Series) else checked
    table = pd.DataFrame({"checked": []}) if table is None else table
    if not isinstance(table, pd.DataFrame) or "checked" not in table:
        raise ValueError(
            f"checked must be a table of uses with a column 'checked', as from to_check, got {checked!r:.80}"
        )
    table = (table.set_index("use") if "use" in table else table).reindex(columns=["checked", "sense"]).astype(object)
    labels, guesses = (own[[bool(key_of(name)) for name in own]] for _, own in table.items())
    return labels, guesses


def refuse_other_guesses(labels: pd.Series, guesses: pd.Series, now: Iterable[Iterable[Hashable]]) -> None:
    """Refuse a table whose ``guesses`` are not what their uses are called ``now``, where that leaves a doubt."""
    changed = guesses.index[[key_of(guess) not in map(key_of, own) for guess, own in zip(guesses, now, strict=True)]]
    if any(key_of(label).isdecimal() for label in labels) and len(changed) > _MOST_CHANGED * len(guesses):
        raise ValueError(
            f"the table's column 'sense' differs from these senses in {len(changed)} of {len(guesses)} rows, so its"
            " numbers may mean others; find the senses with the options that it was drawn with, or drop that column"
        )
    if len(edited := changed.difference(labels.index)):
        raise ValueError(
            f"use {edited[0]} has another 'sense' in the table than here, but nothing in 'checked', the only column"
            " that is read; write corrections there, or drop 'sense' if the table was drawn from other senses"
        )


def places_among(known: Positions, numbers: pd.Index) -> Positions:
    """Return where some ``numbers`` of uses are among the ``known`` ones, or refuse one that is not."""
    if ((places := pd.Index(known).get_indexer(numbers)) < 0).any():
        raise ValueError(
            f"{numbers[places < 0].tolist()[0]!r} is not the number of a use of this word; keep the table's 'use' as it"
            " was, and read the corpus as it was read for the table"
        )
    return places


def waiting_times(numbers: Positions, rates: np.ndarray) -> np.ndarray:
    """Return when each use is drawn for checking: at random by its rate, but fixed by its number.

    So a table needs no mark to show that it is a random sample, however it was sorted or saved.
    """
    mixed = pd.util.hash_array(pd.util.hash_array(numbers + 1))
    return -np.log(((mixed >> np.uint64(11)) + 0.5) / 2**53) / rates


def chances_of_drawn(times: np.ndarray, rates: np.ndarray, is_checked: np.ndarray) -> np.ndarray:
    """Return the chance with which each checked use was drawn at random, and 0 for all others."""
    order, sizes = np.argsort(times), 1 + np.arange(len(times))
    is_end = is_checked[order] & (is_checked[order].cumsum() >= (1 - _MOST_GAPS) * sizes)
    size = sizes[is_end & (sizes >= min(_FEWEST_DRAWN, len(times)))].max(initial=0)
    limit = np.append(times[order], np.inf)[size]
    return (is_checked & (times < limit)) * -np.expm1(-rates * limit)


def _places(names: list[Hashable]) -> dict[str, int]:
    return {key_of(name): place for place, name in reversed(list(enumerate(names)))}


def key_of(name: Any) -> str:
    """A name less what a spreadsheet adds: ".0" to a number, a capital or an apostrophe to text. "?" is blank."""
    text = "" if name is None or pd.isna(name) is True else str(table_cell(name)).strip().lstrip("'")
    return text.removesuffix(".0") if text[:-2].isdecimal() else text.casefold() if text.strip("?") else ""
