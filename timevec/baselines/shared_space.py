"""Methods that train all periods in one space, and so need no alignment."""

from typing import Any

from timevec.baselines.job import Job, join
from timevec.corpus import Corpus
from timevec.solvers.thesis.sequential import train_sequential
from timevec.vectors import TemporalVectors, Trajectories


def sequential(
    corpus: Corpus,
    *,
    base: Any = "all",
    min_count: int = 5,
    max_words: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> TemporalVectors:
    """Train the periods in order, each starting from the one before (Kim et al. 2014; the thesis's STM).

    Parameters
    ----------
    corpus : Corpus
    base : "all", "first", Corpus, gensim Word2Vec or model
        What the vectors are trained on before the first period.
    min_count, max_words : int
        The vocabulary: words with this many uses in the whole corpus, and at most this many of them.
    progress : bool
        Whether to show progress bars.
    **settings
        ``vector_size``, ``window``, ``negative``, ``sample``, ``ns_exponent``, ``alpha``, ``min_alpha``, ``epochs``,
        ``shrink_windows``, ``workers`` and ``seed``, as in gensim.
    """
    job = Job(corpus, settings | {"min_count": min_count, "max_words": max_words, "progress": progress})
    start = job.start_from(base)
    return _model(job, "sequential", *train_sequential(corpus, job.words, start, job.settings, job.monitor))


def compass(corpus: Corpus, *, base: Any = "all", **options: Any) -> TemporalVectors:
    """Train each period's word vectors against one frozen matrix of context vectors (Di Carlo et al. 2019).

    That matrix, the compass, is trained on ``base``. ``options`` are the other parameters of `sequential`.
    """
    job = Job(corpus, options)
    job.require_memory(least_uses=1)
    start = job.start_from(base)
    word_vectors = join(job.train_periods(1, start, is_frozen=True), len(job.words))
    context_vectors = Trajectories(len(job.counts), start.contexts, [], [], [], start.contexts[:0])
    return _model(job, "compass", word_vectors, context_vectors)


def _model(job: Job, method: str, words: Trajectories, contexts: Trajectories) -> TemporalVectors:
    parts = job.words, job.corpus.timeline, job.counts, job.corpus.period_tokens, words, contexts
    return TemporalVectors(*parts, parameters={"method": method, **job.parameters})
