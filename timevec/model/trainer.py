"""gensim's ``train``, replaced whole: its callbacks and its return value, around a `Run`."""

import math
import os
import time
from collections.abc import Iterable
from typing import Any

from gensim.models.callbacks import CallbackAny2Vec

from timevec.corpus import Corpus
from timevec.model.gensim_surface import refuse_others
from timevec.model.recipe import Recipe
from timevec.model.run import Run, require_corpus
from timevec.model.vocabulary import Vocabulary
from timevec.support import checks
from timevec.support.array_file import FilePath
from timevec.support.tasks import runner_of
from timevec.training import Monitor
from timevec.training.checkpoint import Checkpoint
from timevec.updates import UpdatableVectors

METHOD = "TimeWord2Vec"
VOCABULARY_LIMITS = ("min_count", "min_period_count", "max_final_vocab")


class Trainer(Vocabulary):
    """Training, and the record that it leaves."""

    alpha: float
    min_alpha: float
    epochs: int | None
    callbacks: tuple[CallbackAny2Vec, ...]
    checkpoint: FilePath | None
    checkpoint_seconds: float
    executor: Any
    work_folder: FilePath | None
    progress: bool
    stage: str | None

    def train(
        self,
        corpus_iterable: Corpus | None = None,
        corpus_file: None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        *,
        compute_loss: bool = True,
        callbacks: Iterable[CallbackAny2Vec] | None = None,
        **others: Any,
    ) -> tuple[int, int]:
        """Train on a `Corpus`, whose vocabulary is built first if the model has none.

        Parameters
        ----------
        corpus_iterable : Corpus
            Or ``corpus``, as in the constructor.
        total_examples, total_words, compute_loss
            Not needed: a `Corpus` knows its size, and the loss is always kept.
        epochs, start_alpha, end_alpha, callbacks
            In place of the model's ``epochs``, ``alpha``, ``min_alpha`` and ``callbacks``.

        Returns
        -------
        tuple of int
            The tokens trained on and the tokens read, summed over all passes of all stages.
        """
        corpus_iterable = others.pop("corpus", corpus_iterable)
        refuse_others({"corpus_file": corpus_file, **others})
        corpus = require_corpus(corpus_iterable)
        if self.is_trained:
            raise RuntimeError(
                "the model is trained already, and its changes cannot be trained further; "
                "call init_weights() to start afresh, or add later periods with update(later, earlier=corpus)"
            )
        replaced = {"epochs": epochs, "alpha": start_alpha, "min_alpha": end_alpha}
        replaced = {name: value for name, value in replaced.items() if value is not None}
        recipe = Recipe.of(vars(self) | replaced, corpus)
        callbacks = self.callbacks if callbacks is None else checked_callbacks(callbacks)
        if not self.words:
            self.build_vocab(corpus)
        if self.executor is not None and recipe.solver != "fused":
            raise ValueError("executor= is for the default solver; the online solver trains on one machine")
        with runner_of(recipe.settings.workers, self.executor, self.work_folder) as runner:
            run = Run(corpus, self.words, recipe, runner)
            monitor = self._monitor(run, callbacks)
            self.__dict__.update(replaced, epochs=recipe.settings.epochs)
            self._measure(corpus)
            self.losses = monitor.losses

            for callback in callbacks:
                callback.on_train_begin(self)
            started = time.perf_counter()
            fit = run.fit(monitor)
            if not monitor.tokens_trained:
                raise ValueError(
                    f"no sentence kept two words to train on; raise sample={recipe.settings.sample:g} "
                    "(0 keeps every token) or lower min_count"
                )
            self._hold(fit.as_model(UpdatableVectors, corpus, self.words, self._record(run), run.design, runner))
        self.stage = self.executor = self.work_folder = None  # a trained model must outlive its cluster
        self.train_count += 1
        self.total_train_time += time.perf_counter() - started
        for callback in callbacks:
            callback.on_train_end(self)
        if monitor.checkpoint:
            monitor.checkpoint.remove()
        return monitor.tokens_trained, monitor.tokens_read

    def get_latest_training_loss(self) -> float:
        """Return the sum of `losses` so far. As in gensim, what it gains in an epoch is that epoch's loss."""
        return sum(loss for stage in self.losses.values() for loss in stage if not math.isnan(loss))

    def _monitor(self, run: Run, callbacks: tuple[CallbackAny2Vec, ...]) -> Monitor:
        def announce(event: str, stage: str) -> None:
            self.stage = stage
            # The short runs that learn the words a base lacks keep no losses, and are not epochs to a user.
            if stage in self.losses:
                for callback in callbacks:
                    getattr(callback, event)(self)

        if not isinstance(self.checkpoint, str | os.PathLike | None):
            raise ValueError(f"checkpoint must be the path of a folder, got {self.checkpoint!r}")
        interval = checks.number("checkpoint_seconds", self.checkpoint_seconds, 0)
        return Monitor(
            progress=self.progress,
            checkpoint=None if self.checkpoint is None else Checkpoint(self.checkpoint, run.identity(), interval),
            on_epoch_begin=lambda stage: announce("on_epoch_begin", stage),
            on_epoch_end=lambda stage: announce("on_epoch_end", stage),
        )

    def _record(self, run: Run) -> dict[str, Any]:
        """How the model was made, for its file."""
        losses = {stage: [None if math.isnan(loss) else loss for loss in all_] for stage, all_ in self.losses.items()}
        return {
            "method": METHOD,
            **run.recipe.to_json(),
            **{name: getattr(self, name) for name in VOCABULARY_LIMITS},
            "comment": self.comment,
            "rules": run.corpus.rules and run.corpus.rules.to_json(),
            "training": {"losses": losses},
        }


def checked_callbacks(callbacks: Iterable[CallbackAny2Vec]) -> tuple[CallbackAny2Vec, ...]:
    """Refuse now a callback that would fail only when training ends."""
    checked = tuple(callbacks) if isinstance(callbacks, Iterable) else (None,)
    events = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")
    if not all(hasattr(callback, event) and not isinstance(callback, type) for callback in checked for event in events):
        raise ValueError(f"callbacks must be a list of instances of gensim's CallbackAny2Vec, got {callbacks!r}")
    return checked
