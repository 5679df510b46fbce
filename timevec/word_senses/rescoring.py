"""A second opinion on a shortlist of words, from a contextual encoder."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.contexts.pretrained import AnyEncoder, encode, encoder_of
from timevec.corpus import Corpus
from timevec.corpus.finding import Uses, draw
from timevec.stats.cells import Floats
from timevec.support import checks
from timevec.support.cautions import warn
from timevec.support.threads import one_blas_thread
from timevec.vectors import Model, cosine, result_of
from timevec.vectors.parts import Words, listed
from timevec.word_senses import samples
from timevec.word_senses.finder import SenseFinder
from timevec.word_senses.sides import chosen_periods, sides_of

_DEFAULT_ENCODER = "pierluigic/xl-lexeme"
_PARTS = ["pairwise", "centroid", "nearest"]
_NEIGHBORS = 3
_MOST_CANDIDATES = 5000  # uses of one side that are searched for reprints


def rescore(
    model: Model,
    corpus: Corpus,
    words: Words | pd.DataFrame,
    encoder: AnyEncoder = _DEFAULT_ENCODER,
    start: Any = None,
    end: Any = None,
    *,
    max_uses: int = 200,
) -> pd.DataFrame:
    """Rank a shortlist by how differently a pretrained encoder sees each word's uses before and after its change.

    Parameters
    ----------
    model : TemporalVectors or TimeWord2Vec
    corpus : Corpus
    words : list of str, or a table by word such as ``model.most_changed(100)``
    encoder : str, path or callable
        A Hugging Face name, a folder, or a function from texts and the word's (start, end) in each to vectors.
    start, end : time, optional
        Compare these two periods. By default, all those before each word's largest change with all from then on.
    max_uses : int
        How many uses of each word to encode, half on each side.

    Returns
    -------
    DataFrame by word, most changed first
        ``change`` is the sum of three cosine distances: ``pairwise``, the mean between a use before and one after;
        ``centroid``, between the two sides' means; and ``nearest``, how much further a use's nearest uses are on the
        other side than on its own. ``when`` is the first period of the later side, and ``uses_before`` and
        ``uses_after`` count the uses encoded. A word that lacks two on a side has NaN.
    """
    model, most = result_of(model), checks.whole_number("max_uses", max_uses, 4, 2 * _MOST_CANDIDATES)
    words = listed(words.index if isinstance(words, pd.DataFrame) else words)
    model.rows(words)
    finder = SenseFinder(model, corpus, words, periods=chosen_periods(model, words, start, end))
    function, sides, whens = encoder_of(encoder), [], []
    for word in words:
        own, when = sides_of(finder, word, start, end)
        sides += [_sample(uses, most // 2) for uses in own]
        whens.append(model.periods[when])
    sizes = np.array([len(side) for side in sides], np.int64)
    vectors = encode(
        function, Uses.at(corpus, np.concatenate([np.zeros(0, np.int64), *(side.positions for side in sides)]))
    )
    if words and not getattr(function, "marked", False):
        vectors = _standardised(vectors, len(words))
    parts = np.split(cosine.unit(vectors), np.cumsum(sizes))
    table = pd.DataFrame(
        [_distances(*parts[2 * i : 2 * i + 2]) for i in range(len(words))],
        pd.Index(words, dtype=str, name="word"),
        _PARTS,
        dtype=float,
    ).assign(when=whens, uses_before=sizes[::2], uses_after=sizes[1::2])
    table.insert(0, "change", table[_PARTS].sum(axis=1, skipna=False))
    if len(unscored := table.index[table["change"].isna()]):
        warn(f"{len(unscored):,} of the words, such as {unscored[0]!r}, lack two uses on a side and have no score")
    return table.sort_values("change", ascending=False, kind="stable")


def _sample(uses: Uses, size: int) -> Uses:
    uses = uses[draw(uses.copies, _MOST_CANDIDATES)[0]]
    if len(distinct := samples.without_reprints(samples.wordings(uses))) > 1:
        uses = uses[distinct]
    return uses[draw(uses.copies, size)[0]]


def _standardised(vectors: Floats, n_words: int) -> Floats:
    """Give all dimensions one scale, as a few would otherwise rule the cosine, and take out what all words share.

    The mean of a short list is mostly its words' own meaning, so less of it is taken out.
    """
    shared = vectors.mean(axis=0) * (n_words - 1) / (n_words + 1)
    spread = np.sqrt(((vectors - shared) ** 2).mean(axis=0))
    # An encoder's nearly constant dimension must not be blown up into noise.
    return (vectors - shared) / np.maximum(spread, max(spread.mean() / 2, 1e-30))


@one_blas_thread()
def _distances(before: Floats, after: Floats) -> tuple[float, float, float]:
    """No use is compared with itself, so that having few uses does not look like change."""
    if (fewest := min(len(before), len(after))) < 2:
        return np.nan, np.nan, np.nan
    across = before @ after.T
    within = [(side @ side.T)[~np.eye(len(side), dtype=bool)].reshape(len(side), -1) for side in (before, after)]
    scale = np.sqrt(np.prod([max(own.mean(), 0) for own in within]))
    nearness = [np.sort(own)[:, -min(_NEIGHBORS, fewest - 1) :].mean() for own in (*within, across, across.T)]
    return (
        max(1 - across.mean(), 0),
        np.clip(1 - across.mean() / scale, 0, 2) if scale > 0 else 0,
        max((sum(nearness[:2]) - sum(nearness[2:])) / 2, 0),
    )
