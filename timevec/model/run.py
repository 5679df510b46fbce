"""One run of training: every check first, then the base, then the solver."""

import hashlib
import json
from dataclasses import replace
from typing import Any

import numpy as np

from timevec.contexts import find_design
from timevec.corpus import Corpus
from timevec.model.recipe import Recipe, SmoothingTable
from timevec.solvers.base import base_kind, starting_vectors, trained_vectors
from timevec.solvers.fit import Fit, count_sentences
from timevec.solvers.fused import FusedSolver
from timevec.solvers.own_base import train_own_base
from timevec.solvers.thesis.online import OnlineSolver
from timevec.solvers.thesis.sequential import train_sequential
from timevec.support.tasks import Runner
from timevec.training import Embedding, Monitor, train_static
from timevec.training.rounds import FIXED_LANES

_FINGERPRINT_VALUES = 2**16
_SHORTEST_MEAN_SENTENCE = 1.25  # tokens; 1-grams come a little above one, as the tokeniser splits a few


def require_corpus(corpus: object) -> Corpus:
    """Return ``corpus``, or refuse it if change cannot be looked for in it."""
    if not isinstance(corpus, Corpus):
        raise TypeError(
            f"corpus must be a timevec.Corpus, which gives each text a time, got {type(corpus).__name__}; "
            "make one with Corpus(pairs of time and text), Corpus.from_folder or Corpus.from_table"
        )
    _require_two_periods(corpus, corpus.period_tokens > 0, "text", "use a shorter period, or add texts of other times")
    if corpus.period_tokens.sum() < _SHORTEST_MEAN_SENTENCE * count_sentences(corpus):
        raise ValueError(
            "nearly every sentence of the corpus is a single token, so its words have no contexts; "
            "give running text or 5-grams, not 1-grams, and a tokenizer= if its script has no spaces"
        )
    return corpus


def _require_two_periods(corpus: Corpus, is_usable: np.ndarray, what: str, remedy: str) -> None:
    usable = np.flatnonzero(is_usable)
    if len(usable) < 2:
        found = f"only one period ({corpus.periods[usable[0]]}) has" if len(usable) else "no period has"
        raise ValueError(f"finding change takes two periods at least, but {found} {what}; {remedy}")


def first_period_vectors(corpus: Corpus, words: list[str], recipe: Recipe, monitor: Monitor) -> Embedding:
    """Train the base, and bring it to the first period with text."""
    base = starting_vectors(recipe.base, corpus, words, recipe.settings, monitor)
    if not recipe.fits_first:
        return base
    first = int(np.argmax(corpus.period_tokens > 0))
    return train_static(corpus, words, recipe.settings, periods=[first], start=base, monitor=monitor, name="first")


class Run:
    """Training that is ready to start: whatever can be refused has been, by the time this is made."""

    def __init__(self, corpus: Corpus, words: list[str], recipe: Recipe, runner: Runner) -> None:
        if callable(recipe.smoothing):
            recipe = replace(recipe, smoothing=SmoothingTable.of(recipe.smoothing, len(corpus.periods)))
        self.corpus, self.words, self.recipe, self._runner = corpus, words, recipe, runner
        uses = corpus.counts @ (corpus.rows_in(words) >= 0)
        _require_two_periods(corpus, uses > 0, "words of the vocabulary", "lower min_count or min_period_count")
        self.design = find_design(corpus, recipe.groups, recipe.control, runner)
        settings, shaping = recipe.settings, (recipe.penalty, recipe.smoothing)
        self._solver: FusedSolver | OnlineSolver
        if recipe.solver == "fused":
            self._solver = FusedSolver(corpus, words, self.design, runner, settings.vector_size, *shaping, recipe.fdr)
        else:
            self._solver = OnlineSolver(corpus, words, settings, *shaping, recipe.order, recipe.fits_first)

    def fit(self, monitor: Monitor) -> Fit:
        """Train the base, and the changes on top of it."""
        recipe, text = self.recipe, (self.corpus, self.words, self.recipe.settings)
        if recipe.solver == "fused" and base_kind(recipe.base) == "all":
            return self._solver.fit(train_own_base(*text, monitor, self._runner), monitor)
        base = starting_vectors(recipe.base, *text, monitor)
        if isinstance(self._solver, FusedSolver):
            base = train_static(*text, start=base, lanes=FIXED_LANES, monitor=monitor, name="settle")
            return self._solver.fit(base, monitor, recipe.base if isinstance(recipe.base, Corpus) else None)
        if recipe.is_sequential:
            vectors = train_sequential(
                self.corpus, self.words, base, recipe.settings, monitor, fit_first=recipe.fits_first
            )
            return Fit(*vectors, penalty=[0.0] * len(self.corpus.periods))
        return self._solver.fit(base, monitor)

    def identity(self) -> dict[str, Any]:
        """What a checkpoint must agree with for this run to go on from it."""
        base = self.recipe.base
        identity = self.recipe.to_json() | {
            "corpus": _corpus_fingerprint(self.corpus),
            "vocabulary": _digest(self.words),
        }
        if self.recipe.solver == "online":  # which tests nothing
            del identity["fdr"], identity["groups"], identity["control"]
        elif self.corpus.has_documents:
            columns = [name for name in ("id", self.recipe.groups, self.recipe.control) if name is not None]
            identity["set of document columns"] = _digest(*map(self.corpus.codes_of, columns))
        if isinstance(base, Corpus):
            identity["base"] = _corpus_fingerprint(base)
        elif not isinstance(base, str):
            words, embedding = trained_vectors(base)
            identity["base"] = _digest(words, *embedding)
        return identity


def _corpus_fingerprint(corpus: Corpus) -> str:
    """Every count, and a sample of the text: any edit shows but a reordering of words between the samples."""
    counts = hashlib.sha256(corpus.counts.data.tobytes() + corpus.counts.indices.astype(np.int32).tobytes())
    text = corpus.tokens, corpus.sentence_starts, corpus.document_starts, corpus.period_starts, corpus.sentence_counts
    return _digest(counts.hexdigest(), corpus.words, corpus.timeline.to_json(), *text)


def _digest(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(str(part.shape).encode() + part.ravel()[:: part.size // _FINGERPRINT_VALUES + 1].tobytes())
        else:
            digest.update(json.dumps(part).encode())
    return digest.hexdigest()
