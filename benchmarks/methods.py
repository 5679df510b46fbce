"""The methods of the quality benchmark, each with its default settings."""

import random
import tempfile
from collections.abc import Callable
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import gensim_recipe
import pandas as pd
from gensim.models import Word2Vec
from tasks import Task

from timevec import Corpus, TemporalVectors, TimeWord2Vec, baselines
from timevec.baselines.cooccurrence import count_cooccurrences, ppmi, singular_vectors
from timevec.baselines.job import SeparateVectors
from timevec.model.recipe import Recipe
from timevec.solvers.base import starting_vectors
from timevec.solvers.own_base import train_own_base
from timevec.training import Embedding, Monitor, Settings, train_static


class Run:
    """One task with one seed. What several methods share is trained once, by the first that needs it."""

    def __init__(self, task: Task, seed: int) -> None:
        self.corpus, self.base, self.seed = task.corpus, task.base, seed
        self.options = {"seed": seed, "progress": False}
        self.with_base = self.options | ({"base": task.base} if task.base else {})
        self.columns = task.options or {}

    @cached_property
    def start(self) -> Word2Vec:
        """Vectors trained on the task's base text if it has any, and on the whole corpus if not."""
        words, settings = self.corpus.vocabulary(), Settings(seed=self.seed)
        vectors = starting_vectors(self.base or "all", self.corpus, words, settings, Monitor())
        holder = Word2Vec(vector_size=settings.vector_size)
        holder.wv.add_vectors(words, vectors.words)
        holder.syn1neg = vectors.contexts
        return holder

    @cached_property
    def thesis_base(self) -> Word2Vec:
        return TimeWord2Vec.pretrain(self.corpus, **self.with_base)

    @cached_property
    def separate(self) -> SeparateVectors:
        return baselines.train_separately(self.corpus, base=self.start if self.base else None, **self.options)

    @cached_property
    def local(self) -> TemporalVectors:
        return baselines.align(self.separate, "local")


class Method(NamedTuple):
    """How to run a method, and which tasks it can take.

    Attributes
    ----------
    train
        Returns a model, or scores by word.
    has_vectors
        Only these take the analogies.
    has_test
        Only methods that claim significance take the null controls.
    needs_series
        These cannot take a task of two periods.
    embed
        Trains the static vectors that the method is built on. One method of each kind has this.
    """

    train: Callable[[Run], Any]
    has_vectors: bool = True
    has_test: bool = False
    needs_series: bool = False
    embed: Callable[[Run], pd.DataFrame] | None = None


def default_solver(run: Run) -> TimeWord2Vec:
    return TimeWord2Vec(run.corpus, **run.with_base, **run.columns)


def _own_base(run: Run) -> Embedding:
    settings = Recipe.of(vars(TimeWord2Vec(seed=run.seed)), run.corpus).settings
    return train_own_base(run.corpus, run.corpus.vocabulary(), settings, Monitor())


def thesis(name: str, run: Run) -> TimeWord2Vec:
    return TimeWord2Vec.thesis(name, run.corpus, base=run.thesis_base, **run.options)


def local_mean_shift(run: Run) -> pd.DataFrame:
    distances = 1 - run.local.self_similarity(run.local.words)
    # The threshold is part of the test. The ranking is better without it, so it is made without.
    table = baselines.mean_shift(distances, threshold=None, seed=run.seed)
    return table.assign(q_value=baselines.mean_shift(distances, seed=run.seed)["p_value"])


def frequency_mean_shift(run: Run) -> pd.DataFrame:
    corpus, words = run.corpus, run.corpus.vocabulary()
    frequencies = pd.DataFrame(corpus.counts_of(words) / corpus.period_tokens[:, None], corpus.periods, words)
    return baselines.mean_shift(frequencies, "frequency", seed=run.seed).rename(columns={"p_value": "q_value"})


def gensim_procrustes(run: Run) -> TemporalVectors:
    """The recipe on the very same tokens. Its aligned vectors are only wrapped, so that they are scored alike."""
    workers = Settings().workers
    with tempfile.TemporaryDirectory() as folder:
        base = run.base and gensim_recipe.train(_written(run.base, None, Path(folder, "base")), workers, run.seed)
        paths = [_written(run.corpus, period, Path(folder, str(period))) for period in run.corpus.periods]
        periods = gensim_recipe.procrustes(gensim_recipe.train_periods(paths, workers, run.seed, base))
    return baselines.from_keyed_vectors(dict(zip(run.corpus.periods, periods, strict=True)), method=None)


def embed_own_base(run: Run) -> pd.DataFrame:
    return pd.DataFrame(_own_base(run).words, index=run.corpus.vocabulary())


def embed_sgns(run: Run) -> pd.DataFrame:
    words = run.corpus.vocabulary()
    return pd.DataFrame(train_static(run.corpus, words, Settings(seed=run.seed)).words, index=words)


def embed_svd(run: Run) -> pd.DataFrame:
    words, settings = run.corpus.vocabulary(), Settings()
    matrix = ppmi(count_cooccurrences(run.corpus, words, settings.window))
    return pd.DataFrame(singular_vectors(matrix, settings.vector_size, run.seed), index=words)


def embed_gensim(run: Run) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        vectors = gensim_recipe.train(_written(run.corpus, None, Path(folder, "text")), Settings().workers, run.seed).wv
    return pd.DataFrame(vectors.vectors, index=vectors.index_to_key)


def _written(corpus: Corpus, period: Any, path: Path) -> Path:
    """Write a period, or all, with a sentence on each line as often as it counts."""
    first = 0 if period is None else corpus.document_starts[corpus.period_starts[corpus.timeline.index(period)]]
    counts = repeat(1) if corpus.sentence_counts is None else corpus.sentence_counts[first:].tolist()
    sentences = zip(corpus.sentences(period), counts, strict=False)
    lines = [line for words, count in sentences for line in [" ".join(words) + "\n"] * count]
    # gensim reads in order, and n-grams may be sorted; timevec's kernel also reads in a mixed order.
    random.Random(0).shuffle(lines)
    path.write_text("".join(lines), encoding="utf-8")
    return path


_COUNTED = partial(Method, has_vectors=False)
_SHIFTS = partial(Method, has_vectors=False, has_test=True, needs_series=True)

METHODS = {
    "timevec": Method(default_solver, has_test=True, embed=embed_own_base),
    **{name: Method(partial(thesis, name)) for name in ("STM", "BASE", "FS", "10YS", "REG", "SREG")},
    "sequential": Method(lambda run: baselines.sequential(run.corpus, base=run.start, **run.options)),
    "compass": Method(lambda run: baselines.compass(run.corpus, base=run.start, **run.options)),
    "procrustes": Method(lambda run: baselines.align(run.separate), embed=embed_sgns),
    "procrustes-chained": Method(lambda run: baselines.align(run.separate, chained=True), needs_series=True),
    "procrustes-gensim": Method(gensim_procrustes, embed=embed_gensim),
    "procrustes-svd": Method(
        lambda run: baselines.aligned(run.corpus, embedding="svd", **run.options), embed=embed_svd
    ),
    "linear": Method(lambda run: baselines.align(run.separate, "linear")),
    "linear-chained": Method(lambda run: baselines.align(run.separate, "linear", chained=True), needs_series=True),
    "local": Method(lambda run: run.local),
    "local-mean-shift": _SHIFTS(local_mean_shift),
    "frequency-mean-shift": _SHIFTS(frequency_mean_shift),
    "ppmi": _COUNTED(lambda run: baselines.ppmi_change(run.corpus, progress=False)),
    "cooccurrence": _COUNTED(lambda run: baselines.cooccurrence_change(run.corpus, progress=False)),
    "frequency": _COUNTED(lambda run: baselines.frequency_change(run.corpus)),
    "frequency-rise": _COUNTED(lambda run: baselines.frequency_change(run.corpus, signed=True)),
}
