"""Hamilton et al.'s (2016) two laws: frequent words change less (conformity), polysemous ones more (innovation)."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from timevec.baselines import aligned
from timevec.baselines.cooccurrence import count_cooccurrences, ppmi
from timevec.corpus import Corpus
from timevec.evaluate.shuffling import shuffle_periods
from timevec.support import checks
from timevec.vectors import Model, TemporalVectors, cosine, result_of
from timevec.vectors.parts import ATTESTED_USES

_MAX_WORDS = 20_000
_WINDOW = 4


def laws_of_change(
    corpus: Corpus,
    train: Callable[[Corpus], Model] | None = None,
    *,
    max_words: int = 5000,
    min_count: int = ATTESTED_USES,
    seed: int = 1,
) -> pd.DataFrame:
    """Regress the rate of change on frequency and polysemy, in a corpus and in its shuffled control.

    What the control shows too comes from the method, not from the language (Dubossarsky et al. 2017).

    Parameters
    ----------
    corpus : Corpus
    train : callable, optional
        Makes a model of a corpus; it is called twice. By default, Procrustes on SGNS, as in the paper.
    max_words : int
        The most frequent words to study.
    min_count : int
        The uses that a word needs in two consecutive periods for its change between them to count.
    seed : int
        For the shuffle, and for the default training.

    Returns
    -------
    DataFrame with the rows "frequency" and "polysemy"
        ``real`` and ``shuffled``: by how many standard deviations change rises with one standard deviation of that
        predictor, the other and the period held fixed. ``real_error`` and ``shuffled_error``: their standard errors,
        which allow for each word being measured many times.
    """
    max_words = checks.whole_number("max_words", max_words, 10, _MAX_WORDS)
    columns = {}
    for name, text in {"real": corpus, "shuffled": shuffle_periods(corpus, seed=seed)}.items():
        model = aligned(text, seed=seed) if train is None else result_of(train(text))
        words = [model.words[row] for row in cosine.largest(model.word_counts, max_words)]
        columns[name], columns[f"{name}_error"] = _fit_laws(model, polysemy(text, words), min_count)
    return pd.DataFrame(columns, index=pd.Index(["frequency", "polysemy"], name="law"))


def polysemy(corpus: Corpus, words: list[str]) -> pd.Series:
    """Return how seldom each word's contexts occur with each other: minus its local clustering coefficient.

    The network links two of ``words`` (at most 20,000) if their PMI in the whole corpus is positive. The result runs
    from -1 to 0, and is NaN for a word with fewer than two links.
    """
    checks.whole_number("the number of words", len(words), 1, _MAX_WORDS)
    links = ppmi(count_cooccurrences(corpus, words, _WINDOW), smoothing=1).toarray()
    np.fill_diagonal(links, 0)
    np.sign(links, out=links)
    degrees = links.sum(axis=1, dtype=float)
    closed = np.einsum("ij,ij->i", links @ links.T, links, dtype=float)
    clustering = closed / np.where(degrees > 1, degrees * (degrees - 1), np.nan)
    return pd.Series(-clustering, index=pd.Index(words, name="word"), name="polysemy")


def _fit_laws(model: TemporalVectors, polysemies: pd.Series, min_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the two coefficients and their standard errors, clustered by word."""
    polysemies = polysemies.dropna()
    rows, periods = model.rows(polysemies.index), np.flatnonzero(model.period_tokens)
    attested, paths = model.attested(rows, min_count)[periods], model.word_vectors.of(rows)
    rates = np.array([cosine.distance(paths[early], paths[late]) for early, late in pairwise(periods)])
    step, word = np.nonzero(attested[:-1] & attested[1:])
    if len(set(word)) < 10:
        raise ValueError(f"the laws need 10 words that are attested in two consecutive periods, got {len(set(word))}")
    frequencies = model.counts[periods[step], rows[word]] / model.period_tokens[periods[step]]
    measured = np.column_stack([rates[step, word], frequencies, polysemies.to_numpy()[word]])
    # Normal scores stand in for the paper's standardised logarithms, which a change of exactly zero does not have.
    scores = pd.DataFrame(ndtri(rankdata(measured, axis=0) / (len(measured) + 1)))
    change, predictors = np.split((scores - scores.groupby(step).transform("mean")).to_numpy(), [1], axis=1)
    inverse = np.linalg.pinv(predictors.T @ predictors)
    coefficients = inverse @ predictors.T @ change
    influence = pd.DataFrame(predictors * (change - predictors @ coefficients)).groupby(word).sum().to_numpy() @ inverse
    return coefficients[:, 0], np.linalg.norm(influence, axis=0)
