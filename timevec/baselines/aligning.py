"""Methods that train each period by itself and then bring the periods into one space."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from timevec.baselines import mappings
from timevec.baselines.cooccurrence import count_cooccurrences, ppmi, singular_vectors
from timevec.baselines.job import Job, SeparateVectors, Snapshot, join
from timevec.corpus import Corpus
from timevec.support import checks
from timevec.support.threads import map_in_threads
from timevec.time.periods import Timeline
from timevec.training import Settings
from timevec.vectors import TemporalVectors, cosine
from timevec.vectors.parts import ATTESTED_USES

METHODS = ("procrustes", "linear", "local", None)
NEIGHBORS = 1000


def aligned(
    corpus: Corpus,
    method: str | None = "procrustes",
    embedding: str = "sgns",
    reference: Any = None,
    chained: bool = False,
    *,
    neighbors: int = NEIGHBORS,
    **options: Any,
) -> TemporalVectors:
    """Train each period by itself and align the results: `train_separately`, which takes ``options``, then `align`."""
    checks.one_of("method", method, METHODS)
    checks.whole_number("neighbors", neighbors, 1)
    if reference is not None and isinstance(corpus, Corpus):
        corpus.timeline.index(reference)  # a wrong one is refused before the training, not after
    separate = train_separately(corpus, embedding, **options)
    return align(separate, method, reference, chained, neighbors=neighbors, workers=options.get("workers"))


def train_separately(corpus: Corpus, embedding: str = "sgns", *, base: Any = None, **options: Any) -> SeparateVectors:
    """Train vectors for each period by itself, for the words attested in it.

    Parameters
    ----------
    corpus : Corpus
    embedding : {"sgns", "svd"}
        Skip-gram with negative sampling, or the singular vectors of the period's PPMI matrix.
    base : None, "all", "first", Corpus, gensim Word2Vec or model
        For "sgns", what every period's starting vectors are trained on. By default they are random.
    **options
        As in `sequential`. Of gensim's, "svd" uses ``vector_size``, ``window``, ``ns_exponent``, ``workers``, ``seed``.
    """
    checks.one_of("embedding", embedding, ("sgns", "svd"))
    least_uses = min(checks.whole_number("min_count", options.get("min_count", 5), 1), ATTESTED_USES)
    job = Job(corpus, options, min_period_count=least_uses)
    job.require_memory(least_uses)

    def factorise(period: int) -> Snapshot:
        rows, settings = np.flatnonzero(job.counts[period] >= least_uses), job.settings
        counts = count_cooccurrences(corpus, [job.words[row] for row in rows.tolist()], settings.window, period)
        return Snapshot(rows, singular_vectors(ppmi(counts, settings.ns_exponent), settings.vector_size, settings.seed))

    if embedding == "svd":
        unused = sorted(options.keys() & {"negative", "sample", "alpha", "min_alpha", "epochs", "shrink_windows"})
        if unused or base is not None:
            raise ValueError(f"{unused[0] if unused else 'base'} has no meaning for embedding='svd'; leave it out")
        snapshots = job.map_periods(factorise, "periods")
    else:
        snapshots = job.train_periods(least_uses, None if base is None else job.start_from(base))
    parameters = {"embedding": embedding, **job.parameters}
    return SeparateVectors(job.words, corpus.timeline, job.counts, corpus.period_tokens, snapshots, parameters)


def align(
    separate: SeparateVectors,
    method: str | None = "procrustes",
    reference: Any = None,
    chained: bool = False,
    *,
    neighbors: int = NEIGHBORS,
    workers: int | None = None,
) -> TemporalVectors:
    """Bring separately trained periods into the space of one of them.

    Parameters
    ----------
    separate : SeparateVectors
        From `train_separately`. It is not changed, so one training serves several alignments.
    method : {"procrustes", "linear", "local", None}
        A rotation of the normalised, centred vectors (Hamilton et al. 2016); linear regression (Szymanski 2017);
        a linear regression for each word, on its neighbours (Kulkarni et al. 2015); or nothing.
    reference : time, optional
        The period whose space is kept; by default the last that has words.
    chained : bool
        Align each period to the next one towards the reference, not to the reference itself.
    neighbors : int
        The number of words that each "local" regression is fitted on.
    workers : int, optional
        Threads; by default one for each core.

    Returns
    -------
    TemporalVectors
        In a period where a word has no vector, it keeps its last one.
    """
    checks.one_of("method", method, METHODS)
    if not isinstance(separate, SeparateVectors):
        raise TypeError(f"separate must come from train_separately, got {type(separate).__name__}")
    workers = (Settings() if workers is None else Settings(workers=workers)).workers
    snapshots, labels = list(separate.snapshots), separate.timeline.labels
    periods = [period for period, snapshot in enumerate(snapshots) if len(snapshot.rows)]
    if len(periods) < 2:
        raise ValueError(f"change needs two periods with attested words, got {len(periods)}; bring more text")
    home = periods[-1] if reference is None else separate.timeline.index(reference)
    if home not in periods:
        raise ValueError(f"reference must be a period that has words, such as {labels[periods[-1]]}, got {reference!r}")
    # With fewer anchors than this a map fits them (almost) exactly, and nothing would seem to change.
    fewest = snapshots[home].vectors.shape[1] * (1 if method == "procrustes" else 2) + 1
    mapping: Any = {"procrustes": mappings.procrustes, "linear": mappings.linear}.get(method or "")
    if method == "local":
        mapping = partial(mappings.local, neighbors=checks.whole_number("neighbors", neighbors, fewest))
    if method == "procrustes":
        snapshots = [Snapshot(rows, cosine.unit(vectors)) for rows, vectors in snapshots]
        snapshots[home].vectors[:] -= snapshots[home].vectors.mean(axis=0)

    def follow(path: list[int]) -> None:
        """Align each period of the path to the one before it, and the first to the reference."""
        for onto, period in zip([home, *path], path, strict=False):
            source, target = snapshots[period], snapshots[onto]
            _, anchors, places = np.intersect1d(source.rows, target.rows, assume_unique=True, return_indices=True)
            if len(anchors) < fewest:
                raise ValueError(
                    f"the periods {labels[period]} and {labels[onto]} share {len(anchors):,} attested words, and "
                    f"method={method!r} needs {fewest:,}; use longer periods or a smaller vector_size"
                )
            snapshots[period] = Snapshot(source.rows, mapping(source.vectors, anchors, target.vectors[places]))

    if mapping is not None:
        earlier, later = periods[: periods.index(home)], periods[periods.index(home) + 1 :]
        with threadpool_limits(1):
            map_in_threads(follow, [earlier[::-1], later] if chained else [[t] for t in earlier + later], workers)
    how: dict[str, Any] = {"method": method or "unaligned", "reference": str(labels[home]), "chained": bool(chained)}
    how |= {"neighbors": int(neighbors)} if method == "local" else {}
    parts = separate.words, separate.timeline, separate.counts, separate.period_tokens
    return TemporalVectors(*parts, join(snapshots, len(separate.words)), parameters=how | separate.parameters)


def from_keyed_vectors(
    models: Mapping[Any, Any],
    method: str | None = "procrustes",
    reference: Any = None,
    chained: bool = False,
    *,
    neighbors: int = NEIGHBORS,
    workers: int | None = None,
) -> TemporalVectors:
    """Align vectors that were trained elsewhere, one set for each period, whatever their vocabularies.

    Parameters
    ----------
    models : mapping
        From a year, date or label to gensim ``KeyedVectors``, or to a model that has them as ``wv``.
    method, reference, chained, neighbors, workers
        As in `align`. ``method=None`` suits vectors that are already aligned.

    Returns
    -------
    TemporalVectors
        Its counts are gensim's. A period without real counts (a word2vec text file has none) gives each of its words
        a count of 5, so that they are attested; ``parameters["counted"]`` is then False.
    """
    if not isinstance(models, Mapping) or len(models) < 2:
        raise ValueError("models must map two periods or more to gensim KeyedVectors, as in {1990: kv, 2000: kv}")
    timeline = Timeline.from_keys(models)
    keyed = [getattr(models[key], "wv", models[key]) for key in sorted(models, key=timeline.index)]
    for label, vectors in zip(timeline.labels, keyed, strict=True):
        if not hasattr(vectors, "key_to_index"):
            raise TypeError(f"models[{label!r}] must be gensim KeyedVectors or a model, got {type(vectors).__name__}")
        if vectors.vector_size != keyed[0].vector_size:
            raise ValueError(f"all vectors must have size {keyed[0].vector_size}; {label} has {vectors.vector_size}")
        if not np.isfinite(vectors.vectors).all():
            raise ValueError(f"the vectors of {label} hold NaN or infinite values")
        if not all(isinstance(key, str) for key in vectors.key_to_index):
            raise ValueError(f"the keys of {label} must all be strings")

    row_of = {word: row for row, word in enumerate(dict.fromkeys(word for kv in keyed for word in kv.key_to_index))}
    counts = np.zeros((len(keyed), len(row_of)), np.int64)
    snapshots, counted = [], True
    for period, vectors in enumerate(keyed):
        rows = np.array([row_of[word] for word in vectors.key_to_index], np.intp)
        places = np.fromiter(vectors.key_to_index.values(), np.intp)
        uses = vectors.expandos.get("count", [])
        uses = uses[places] if len(uses) >= len(places) > 0 else np.zeros(1)
        # For a file that has no counts, gensim makes them up by counting down its lines.
        is_real = bool(uses.all() and (np.diff(uses) != -1).any())
        counted &= is_real
        # Published sets, such as Hamilton et al.'s, give a vector of zeros to a word that a period lacks.
        present = np.flatnonzero(vectors.vectors.any(axis=1)[places])
        present = present[np.argsort(rows[present])]
        counts[period, rows[present]] = uses[present] if is_real else ATTESTED_USES
        snapshots.append(Snapshot(rows[present], np.asarray(vectors.vectors[places[present]], np.float32)))
    parameters = {"embedding": "keyed vectors", "counted": counted}
    separate = SeparateVectors(list(row_of), timeline, counts, counts.sum(axis=1), snapshots, parameters)
    return align(separate, method, reference, chained, neighbors=neighbors, workers=workers)
