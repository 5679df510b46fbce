"""Agreement with human ratings of change, and answers in the form that SemEval-2020 Task 1 asks for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from timevec.evaluate.planted_scores import pearson, spearman
from timevec.support import checks, saving
from timevec.support.cautions import warn
from timevec.support.saving import FilePath
from timevec.time.periods import abridged
from timevec.vectors import Model

Scores: TypeAlias = Model | pd.Series | Mapping[str, float]


class Agreement(NamedTuple):
    """How well change scores agree with ratings.

    Attributes
    ----------
    spearman, pearson : float
    spearman_interval, pearson_interval : (float, float)
        95% intervals, from resampling the words.
    n_words : int
        The rated words that have a score.
    missing : list of str
        Those that have none, and were left out.
    """

    spearman: float
    pearson: float
    spearman_interval: tuple[float, float]
    pearson_interval: tuple[float, float]
    n_words: int
    missing: list[str]


def score_ratings(
    scores: Scores, ratings: pd.Series | Mapping[str, float], *, n_resamples: int = 2000, seed: int = 1
) -> Agreement:
    """Correlate change scores with human ratings.

    Parameters
    ----------
    scores : model, Series or mapping
        Change by word, or a model whose `change_scores` to use.
    ratings : Series or mapping
        Rating by word, as from `read_ratings`. A word without a score is also looked for in lower case.
    n_resamples, seed : int
        For the bootstrap.
    """
    n_resamples = checks.whole_number("n_resamples", n_resamples, 1, 100_000)
    rng = np.random.default_rng(checks.whole_number("seed", seed, 0))
    ratings = pd.Series(ratings, dtype=float).dropna()
    ours = _scores_of(scores, ratings.index)
    known = ours.notna().to_numpy()
    missing = list(ratings.index[~known])
    if known.sum() < 3:
        raise ValueError(
            f"only {known.sum()} of the {len(ratings)} rated words have a score, and a correlation needs 3; "
            f"check that the corpus spells them alike: {', '.join(map(repr, missing[:5]))}"
        )
    pairs = np.stack([ours.to_numpy()[known], ratings.to_numpy()[known]])
    resampled = pairs[:, rng.integers(known.sum(), size=(n_resamples, known.sum()))]
    intervals = (tuple(pd.Series(measure(*resampled)).quantile([0.025, 0.975])) for measure in (spearman, pearson))
    return Agreement._make([float(spearman(*pairs)), float(pearson(*pairs)), *intervals, int(known.sum()), missing])


def write_semeval_answers(
    scores: Scores, targets: Iterable[str], folder: FilePath, language: str, *, threshold: float | None = None
) -> None:
    """Write ``task1/LANGUAGE.txt`` (changed or not) and ``task2/LANGUAGE.txt`` (how much) under ``folder``.

    Parameters
    ----------
    scores : model, Series or mapping
        As in `score_ratings`. Every target needs a score, but one that a model has too few uses to test gets 0.
    targets : list of str
    folder : path
        The task's scorer expects it to be called ``answer``.
    language : str
        Such as "english".
    threshold : float, optional
        A target changed if its score is above this. By default it changed if the model's ``verdict`` is "changed".
        Plain scores, and a model that gave no word a q-value, have no such verdict: there the threshold is the mean
        score of the targets.
    """
    if isinstance(targets, str | Path):
        raise TypeError(f"targets must be a list of words, got {targets!r}")
    if not language.isidentifier():
        raise ValueError(f"language must be one word, such as 'english', got {language!r}")
    graded = _scores_of(scores, targets)
    verdicts, is_scored = None, graded.notna()
    if isinstance(scores, Model) and not np.isnan(scores.changes.q_value).all():
        verdicts = looked_up(scores.verdicts(), graded.index)
    if verdicts is not None and (is_thin := ~is_scored & verdicts.notna()).any():
        warn(f"{abridged(list(map(repr, graded.index[is_thin])))}: too few uses on one side to test, so answered 0")
        graded[is_thin] = 0
    if graded.isna().any():
        raise ValueError(
            f"every target needs a score, but {', '.join(map(repr, graded.index[graded.isna()]))} have none; "
            "lower min_count, or fill them in"
        )
    if threshold is not None:
        has_changed = (graded > checks.number("threshold", threshold, -np.inf)) & is_scored
    else:
        has_changed = graded > graded.mean() if verdicts is None else verdicts == "changed"
    paths = [Path(folder, task, f"{language}.txt") for task in ("task1", "task2")]
    for path in filter(Path.exists, paths):  # if one is the task's truth, so is the other
        saving.check_destination(path)
    for path, answers in zip(paths, [has_changed.astype(int), graded], strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        with saving.replacing(path) as file:
            file.write("".join(f"{word}\t{answer}\n" for word, answer in answers.items()).encode())


def _scores_of(scores: Scores, words: Iterable[str]) -> pd.Series:
    return looked_up(scores.change_scores() if isinstance(scores, Model) else pd.Series(scores, dtype=float), words)


def looked_up(known: pd.Series, words: Iterable[str]) -> pd.Series:
    """Return what is ``known`` of each word, or else of its lower case."""
    given = pd.Index(list(words), dtype=object)
    return known.reindex(given.where(given.isin(known.index), given.str.lower())).set_axis(given)
