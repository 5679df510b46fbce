"""How a corpus shows itself, in a terminal and in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from timevec.corpus.contents import Contents
from timevec.corpus.dominance import dominant_groups
from timevec.corpus.repeats import SHORTEST_COPY, repeated_share
from timevec.support.text import printable

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 30
_MOST_GROUPS_NAMED = 4


def summary(corpus: Contents) -> "pd.DataFrame":
    """Return the documents, sentences, tokens and distinct words of each period."""
    import pandas as pd

    return pd.DataFrame(_sizes(corpus), index=pd.Index(corpus.timeline.labels, name="period"))


def as_text(corpus: Contents, notes: list[str]) -> str:
    """Return the totals, the size of each period and the ``notes``."""
    rows = _rows(corpus)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join([_headline(corpus), *lines, *notes])


def as_html(corpus: Contents, notes: list[str]) -> str:
    """Return what `as_text` does, as a table."""
    header, *rows = _rows(corpus)
    body = "".join(f"<tr>{_cells('td', row)}</tr>" for row in rows)
    return (
        f"<div><p><b>{escape(_headline(corpus))}</b></p>"
        f"<table><thead><tr>{_cells('th', header)}</tr></thead><tbody>{body}</tbody></table>"
        f"{''.join(f'<p>{escape(note)}</p>' for note in notes)}</div>"
    )


def _cells(tag: str, row: list[str]) -> str:
    return "".join(f'<{tag} style="text-align: right">{escape(cell)}</{tag}>' for cell in row)


def _sizes(corpus: Contents) -> dict[str, np.ndarray]:
    sentences = np.diff(corpus.document_starts[corpus.period_starts])
    units = {"documents": np.diff(corpus.period_starts), "sentences": sentences}
    sizes = {"tokens": corpus.counts.sum(axis=1), "words": np.diff(corpus.counts.indptr)}
    return (units if corpus.has_documents else {"n-grams": sentences}) | sizes


def _headline(corpus: Contents) -> str:
    unit, sizes = next(iter(_sizes(corpus).items()))
    return (
        f"Corpus of {_counted(sizes.sum(), unit)} in {_counted(len(corpus.timeline), 'periods')}:"
        f" {_counted(corpus.counts.sum(), 'tokens')}, {_counted(len(corpus.words), 'distinct words')}"
    )


def _counted(count: int, plural: str) -> str:
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def _rows(corpus: Contents) -> list[list[str]]:
    sizes = _sizes(corpus)
    rows = [
        [printable(period), *(f"{size:,}" for size in row)]
        for period, *row in zip(corpus.timeline.descriptions, *sizes.values(), strict=True)
    ]
    if len(rows) > _MOST_ROWS:
        rows[10:-10] = [["..."] * len(rows[0])]
    return [["period", *sizes], *rows]


def notes_on(corpus: Contents) -> list[str]:
    """Return what was skipped, how much text is repeated, and where one group has most of a period."""
    notes = [f"Skipped {what}: {count:,}" for what, count in corpus.skipped.items()]
    if corpus.columns:
        notes.append(f"Columns: {', '.join(corpus.columns)}")
    if corpus.has_documents:
        share = repeated_share(corpus)
        amount = "0%" if not share else "under 0.1%" if share < 0.001 else f"{share:.1%}"
        notes.append(
            f"Repeated text: {amount} of the tokens are in copies of sentences of {SHORTEST_COPY} words or more"
        )
    periods = corpus.timeline.descriptions
    for column, found in dominant_groups(corpus):
        largest = sorted(sorted(found, key=lambda group: -group.share)[:_MOST_GROUPS_NAMED])
        named = "; ".join(f"{group.value!s:.40} has {group.share:.0%} of {periods[group.period]}" for group in largest)
        more = "; ..." * (len(found) > len(largest))
        notes.append(f"One {column} dominates {len(found):,} of {_counted(len(periods), 'periods')}: {named}{more}")
    return list(map(printable, notes))
