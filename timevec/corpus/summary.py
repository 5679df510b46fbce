"""How a corpus shows itself, in a terminal and in a notebook."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from timevec.corpus import _streams, spool
from timevec.corpus.contents import Contents
from timevec.corpus.document_table import document_tokens, with_originals
from timevec.corpus.labels import Labels
from timevec.corpus.spool import Spool
from timevec.support.text import printable

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 30
_MOST_GROUPS_NAMED = 4
# Of two groups one always has half, so a lead counts only if it is large, or much less in the other periods.
_LARGE_SHARE, _MUCH_LESS = 0.75, 0.5
# "Thank you very much, sir" is said again by people who never heard it; a longer sentence is mostly copied.
_SHORTEST_COPY = 6
_LONGEST_COPY = 2**20 - 1  # a sentence's length takes the place of the lowest bits of its hash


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
    import pandas as pd

    header, *rows = _rows(corpus)
    table = pd.DataFrame(rows, columns=header).to_html(index=False, border=0)
    paragraphs = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f"<div><p><b>{escape(_headline(corpus))}</b></p>{table}{paragraphs}</div>"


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
        copies = f"copies of sentences of {_SHORTEST_COPY} words or more"
        notes.append(f"Repeated text: {amount} of the tokens are in {copies}")
    for column in corpus.columns:
        if found := dict(_dominant_groups(corpus, with_originals(corpus)[0].cells[column])):
            largest = set(sorted(found, key=lambda said: -found[said])[:_MOST_GROUPS_NAMED])
            named = "; ".join(said for said in found if said in largest) + "; ..." * (len(found) > len(largest))
            periods = _counted(len(corpus.timeline), "periods")
            notes.append(f"One {column} dominates {len(found):,} of {periods}: {named}")
    return list(map(printable, notes))


def _dominant_groups(corpus: Contents, labels: Labels) -> Iterator[tuple[str, float]]:
    """Describe each period that is mostly one author, paper or genre, which will pass for change; give the share."""
    (codes, positions), tokens = labels.codes(corpus.document_sources), document_tokens(corpus)
    totals, n_tokens = np.bincount(codes + 1, tokens)[1:], tokens.sum()
    for period, (first, after) in zip(corpus.timeline.descriptions, pairwise(corpus.period_starts), strict=True):
        present, local = np.unique(codes[first:after], return_inverse=True)
        sizes, size = np.bincount(local, tokens[first:after]) * (present >= 0), tokens[first:after].sum()
        if len(positions) > 1 and size and 2 * sizes.max() > size:
            code, share = present[sizes.argmax()], sizes.max() / size
            elsewhere = (totals[code] - sizes.max()) / (n_tokens - size) if size < n_tokens else share
            if share >= _LARGE_SHARE or elsewhere <= _MUCH_LESS * share:
                yield f"{labels.decoded(positions[code : code + 1])[0]!s:.40} has {share:.0%} of {period}", share


def repeated_share(corpus: Contents) -> float:
    """Return the share of the tokens that are in the second or a later use of a sentence that is not short."""
    keys, repeated = Spool(np.uint64), 0
    for chunk in spool.chunks(len(corpus.sentence_starts) - 1):
        starts = corpus.sentence_starts[chunk.start : chunk.stop + 1]
        sizes = np.where(np.diff(starts) < _SHORTEST_COPY, 0, np.diff(starts).clip(max=_LONGEST_COPY))
        repeated += int(sizes.sum() if corpus.sentence_counts is None else sizes @ corpus.sentence_counts[chunk])
        keys.append(_streams.hash_sentences(corpus.tokens, starts) * (_LONGEST_COPY + 1) + sizes.astype(np.uint64))
    (ordered := keys.finish()).sort()  # in its file
    for chunk in spool.chunks(len(ordered)):
        is_first = np.diff(ordered[chunk], prepend=ordered[chunk.start - 1] if chunk.start else np.uint64(0)) > 0
        repeated -= int((ordered[chunk][is_first] & _LONGEST_COPY).sum())
    return repeated / int(corpus.counts.sum())
