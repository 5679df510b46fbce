"""How a corpus shows itself, in a terminal and in a notebook."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from timevec.corpus.contents import Contents

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 30


def as_frame(corpus: Contents) -> "pd.DataFrame":
    """Return the size of each period."""
    import pandas as pd

    return pd.DataFrame(_sizes(corpus), index=pd.Index(corpus.timeline.labels, name="period"))


def as_text(corpus: Contents) -> str:
    """Return the totals, the size of each period and what was skipped."""
    rows = _rows(corpus)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join([_headline(corpus), *lines, *_notes(corpus)])


def as_html(corpus: Contents) -> str:
    """Return what `as_text` does, as a table."""
    header, *rows = _rows(corpus)
    body = "".join(f"<tr>{_cells('td', row)}</tr>" for row in rows)
    return (
        f"<div><p><b>{escape(_headline(corpus))}</b></p>"
        f"<table><thead><tr>{_cells('th', header)}</tr></thead><tbody>{body}</tbody></table>"
        f"{''.join(f'<p>{escape(note)}</p>' for note in _notes(corpus))}</div>"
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
        [period, *(f"{size:,}" for size in row)]
        for period, *row in zip(corpus.timeline.descriptions, *sizes.values(), strict=True)
    ]
    if len(rows) > _MOST_ROWS:
        rows[10:-10] = [["..."] * len(rows[0])]
    return [["period", *sizes], *rows]


def _notes(corpus: Contents) -> list[str]:
    return [f"Skipped {what}: {count:,}" for what, count in corpus.skipped.items()]
