"""Adding later text to a model: its space is kept, new words are learnt, and the engine reads all the text again."""

import copy
from collections.abc import Callable
from dataclasses import fields, replace

import numpy as np
from scipy.sparse import csr_array

from timevec.contexts import UseSample, find_design
from timevec.contexts.sampling import runs
from timevec.corpus import Corpus
from timevec.solvers.fit import Kind
from timevec.solvers.fused import FusedSolver
from timevec.solvers.own_base import repeats_for
from timevec.support.cautions import warn
from timevec.support.machine import usable_cores
from timevec.support.tasks import Runner
from timevec.time.periods import Timeline
from timevec.training import Embedding, Monitor, Settings, train_static
from timevec.training.rounds import FIXED_LANES
from timevec.training.static import untrained
from timevec.updates.joining import joined_text
from timevec.vectors.measured import usual_vectors
from timevec.vectors.parts import Parts

_SURGE = 1.5  # a word is learnt again if its share of all the text has grown so many times
_USES_TO_LEARN_FROM = 200  # of each such word
_ORDINARY_SENTENCES = 10_000  # read with theirs, so that the negative samples are not of their topics alone


def update(
    model: Kind,
    later: Corpus,
    earlier: Corpus | None,
    workers: int | None = None,
    progress: bool = True,
    admits: Callable[[str, int], bool] = lambda word, count: True,
) -> Kind:
    """Return a model of the ``earlier`` and the ``later`` text. A new word is taken in only if it ``admits`` it."""
    corpus, saved = joined_text(model, later, earlier), model.parameters
    settings = Settings(**{field.name: saved[field.name] for field in fields(Settings)})
    settings = replace(settings, workers=usable_cores() if workers is None else workers)
    frequent = corpus.vocabulary(saved["min_count"], saved["min_period_count"], saved["max_final_vocab"])
    counted = zip(frequent, corpus.word_counts[corpus.rows_in(frequent) >= 0].tolist(), strict=True)
    words = model.words + [word for word, count in counted if word not in model and admits(word, count)]
    runner, monitor = Runner(settings.workers), Monitor(progress)
    parameters, n_added = copy.deepcopy(saved), len(corpus.periods) - len(model.periods)
    parameters["updates"] = [*parameters.get("updates", []), n_added]
    parameters.get("reading", {}).pop("years", None)  # or commands would read the corpus without the new periods
    if isinstance(parameters["penalty"], list):
        parameters["penalty"] += parameters["penalty"][-1:] * n_added
    if isinstance(parameters["smoothing"], list):
        parameters["smoothing"] = None
        warn("a function given as smoothing= is not kept, so the new model is not smoothed")
    design = find_design(corpus, saved["groups"], saved["control"], runner)
    shaping = parameters["penalty"], parameters["smoothing"]
    solver = FusedSolver(corpus, words, design, runner, model.vector_size, *shaping, model.fdr)

    counts = corpus.sparse_counts_of(words).toarray()
    known = np.pad(model.counts, [(0, more) for more in np.subtract(counts.shape, model.counts.shape)])
    is_learnt = counts.sum(axis=0) > _SURGE * known.sum(axis=0) * corpus.period_tokens.sum() / model.period_tokens.sum()
    base = _learnt(model, corpus, words, is_learnt, settings, monitor)
    fit = solver.fit(base, monitor, learnt_from=csr_array(np.where(is_learnt, counts, known)))
    return fit.as_model(type(model), corpus, words, parameters, design, runner)


def _learnt(
    model: Parts, corpus: Corpus, words: list[str], is_learnt: np.ndarray, settings: Settings, monitor: Monitor
) -> Embedding:
    """Return the model's base, with the words that ``is_learnt`` marks trained on their own sentences."""
    assert model.context_vectors is not None
    known = usual_vectors(model), model.context_vectors.base
    base = Embedding(*map(np.vstack, zip(known, untrained(len(words) - len(model.words), settings), strict=True)))
    if not is_learnt.any():
        return base
    sample = UseSample(corpus, [words[row] for row in np.flatnonzero(is_learnt).tolist()], _USES_TO_LEARN_FROM)
    ordinary = np.linspace(0, len(corpus.sentence_starts) - 2, _ORDINARY_SENTENCES).astype(np.int64)
    sentences = np.union1d(sample.uses.sentences, ordinary)
    lengths = corpus.sentence_starts[sentences + 1] - corpus.sentence_starts[sentences]
    tokens, starts = corpus.tokens[runs(corpus.sentence_starts[sentences], lengths)], np.append(0, np.cumsum(lengths))
    text = Corpus.from_arrays(corpus.words, tokens, starts, [0, len(sentences)], [0], Timeline(names=("all",)))
    # Each of the default base's few passes stands for about two plain ones.
    plain_passes = np.full(len(words), max(2 * settings.epochs, Settings.epochs))
    repeats = repeats_for(plain_passes, settings) if model.parameters["base"] == "all" else None
    learnt = train_static(
        text, words, settings, start=base, only=is_learnt, lanes=FIXED_LANES, repeats=repeats, monitor=monitor,
        name="new words",
    )  # fmt: skip
    return Embedding(*(np.where(is_learnt[:, None], new, old) for new, old in zip(learnt, base, strict=True)))
