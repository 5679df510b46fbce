"""The model that users train."""

import math
import os
import time
from collections.abc import Iterable
from html import escape
from typing import Any, Self

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import RULE_DISCARD, RULE_KEEP

from timevec.corpus import Corpus
from timevec.model.gensim_surface import refuse_others
from timevec.model.recipe import Base, Recipe
from timevec.model.run import Run, first_period_vectors, require_corpus
from timevec.model.thesis import thesis_parameters
from timevec.model.vocabulary import TrimRule, Vocabulary
from timevec.solvers.options import Penalty, Smoothing
from timevec.solvers.thesis.change_vectors import bytes_needed
from timevec.support import array_file, checks
from timevec.support.array_file import FilePath
from timevec.support.machine import usable_cores
from timevec.support.tasks import as_executor, runner_of
from timevec.training import Monitor, Settings
from timevec.training.checkpoint import Checkpoint
from timevec.updates import UpdatableVectors, load
from timevec.updates.updating import update
from timevec.vectors import DEFAULT_FDR, TemporalVectors, model_file
from timevec.vectors.keyed import keyed_vectors

METHOD = "TimeWord2Vec"
VOCABULARY_LIMITS = ("min_count", "min_period_count", "max_final_vocab")


class TimeWord2Vec(Vocabulary):
    """Word vectors that change over time: a gensim ``Word2Vec`` with all the queries of `TemporalVectors`.

    Parameters
    ----------
    corpus : Corpus, optional
        Trained on at once. Without it, call `train`. gensim's name for it, ``sentences``, works too.
    groups : str, optional
        A kept column whose equal values, such as an author's name, mark one witness. By default related documents are
        found from their text.
    control : str, optional
        A kept column of strata, such as genres. Change is sought within each, so a shift in their mix is none.
    solver : {"fused", "online"}
        "fused" finds few, dated changes and gives each a q-value. "online" is the algorithm of Alburg's thesis.
    fdr : float
        The false discovery rate, up to which a q-value gives the verdict "changed" or "slight".
    penalty : "auto", float, or one float for each period
        Lambda, which holds words still; 0 is none. The fused solver takes it in units of each word's noise.
    smoothing : None, "full", int, or callable k(t, t')
        How a period's text bears on earlier change vectors. A number is the width of a triangle, in periods.
    order : {"random", "chronological"}
        The order in which the online solver reads the periods.
    base : "all", "first", Corpus, trained gensim Word2Vec, or model
        What the starting vectors are trained on. A word that it lacks is learnt where it is first used.
    epochs : int, optional
        Passes for the base, and for the online solver. By default 5. The default solver's own base takes larger
        steps, and gets 2, or up to 10 in a corpus of under seven million tokens.
    vector_size, window, negative, sample, ns_exponent, alpha, min_alpha, shrink_windows, seed
        As in gensim.
    workers : int, optional
        Threads; by default one for each core.
    min_count, max_final_vocab, trim_rule
        As in gensim, on the counts of all periods together. A word that the rule keeps passes every limit.
    min_period_count : int
        Keep only words that some one period uses this many times.
    callbacks, comment, compute_loss
        As in gensim, except that the loss is always kept.
    checkpoint : path, optional
        A folder to save training's state in. The same call goes on from it after a kill.
    checkpoint_seconds : float
        The time between such saves.
    executor : Dask Client or concurrent.futures.Executor, optional
        Where words are tested and measured, with the same findings. A trained model lets go of it.
    work_folder : path, optional
        A folder that all the executor's workers can reach, for temporary files. By default it is the temporary folder.
    progress : bool
        Whether to show progress bars, in a terminal or a notebook. A log file gets none.

    Attributes
    ----------
    words, periods : list
    losses : dict
        For each stage of training, each epoch's mean loss for a word and its context.
    stage : str or None
        The stage that is being trained, for callbacks to read.
    """

    def __init__(
        self,
        corpus: Corpus | None = None,
        *,
        groups: str | None = None,
        control: str | None = None,
        solver: str = "fused",
        fdr: float = DEFAULT_FDR,
        penalty: Penalty = "auto",
        smoothing: Smoothing = None,
        order: str = "random",
        base: Base = "all",
        vector_size: int = Settings.vector_size,
        window: int = Settings.window,
        negative: int = Settings.negative,
        sample: float = Settings.sample,
        ns_exponent: float = Settings.ns_exponent,
        alpha: float = Settings.alpha,
        min_alpha: float = Settings.min_alpha,
        epochs: int | None = None,
        shrink_windows: bool = Settings.shrink_windows,
        seed: int = Settings.seed,
        workers: int | None = None,
        min_count: int = 5,
        min_period_count: int = 0,
        max_final_vocab: int | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        comment: str | None = None,
        compute_loss: bool = True,
        checkpoint: FilePath | None = None,
        checkpoint_seconds: float = 300,
        executor: Any = None,
        work_folder: FilePath | None = None,
        progress: bool = True,
        **others: Any,
    ) -> None:
        corpus = others.pop("sentences", None) if corpus is None else corpus
        refuse_others(others)
        workers = usable_cores() if workers is None else workers
        settings = Recipe.of(locals(), None).settings  # a bad parameter is refused even if no corpus is given
        if not isinstance(comment, str | None):
            raise ValueError(f"comment must be a string, which the model's file can hold, got {comment!r}")
        self._set_words({})
        Word2Vec.__init__(self, sg=1, compute_loss=True, comment=comment)
        del self.running_training_loss  # `losses` takes its place
        del self.wv  # gensim has looked at it, with its own default size
        self.__dict__.update(vars(settings), layer1_size=settings.vector_size)
        self.epochs = None if epochs is None else settings.epochs
        self.solver, self.penalty, self.smoothing, self.order, self.base = solver, penalty, smoothing, order, base
        self.fdr, self.groups, self.control = fdr, groups, control
        self.min_count = checks.whole_number("min_count", min_count, 0)
        self.min_period_count = checks.whole_number("min_period_count", min_period_count, 0)
        if max_final_vocab is not None:
            self.max_final_vocab = checks.whole_number("max_final_vocab", max_final_vocab, 1)
        if not (trim_rule is None or callable(trim_rule)):
            raise ValueError(f"trim_rule must be a function of a word, its count and min_count, got {trim_rule!r}")
        self.trim_rule, self.callbacks = trim_rule, _checked_callbacks(callbacks)
        self.checkpoint, self.checkpoint_seconds, self.progress = checkpoint, checkpoint_seconds, bool(progress)
        self.executor, self.work_folder = as_executor(executor), work_folder
        self.stage: str | None = None
        if corpus is not None:
            self.train(corpus)

    @classmethod
    def thesis(cls, name: str, corpus: Corpus, **parameters: Any) -> Self:
        """Train one of the thesis's six models: "STM", "BASE", "FS", "10YS", "REG" or "SREG".

        ``parameters`` are those of the class, but for the ones that define the model. To compare several models, give
        them one ``base`` from `pretrain`.
        """
        return cls(corpus, **thesis_parameters(name, require_corpus(corpus).timeline, parameters))

    @classmethod
    def pretrain(cls, corpus: Corpus, base: Base = "all", **parameters: Any) -> Word2Vec:
        """Train only the first period's vectors, as a plain gensim ``Word2Vec`` for several models to start from.

        ``base`` and ``parameters`` are those of the class. After "all" or a `Corpus`, the first period's text is
        trained on last.
        """
        model = cls(base=base, **parameters)
        if model.checkpoint is not None or model.callbacks or model.executor is not None:
            raise ValueError("pretrain takes neither checkpoint nor callbacks nor executor")
        model.build_vocab(corpus)
        recipe = Recipe.of(vars(model), corpus)
        vectors = first_period_vectors(corpus, model.words, recipe, Monitor(model.progress))
        static = Word2Vec(sg=1, min_count=model.min_count, sorted_vocab=0, **vars(recipe.settings))
        static.wv = keyed_vectors(model.words, vectors.words, model._word_uses)
        # gensim builds its tables for subsampling and noise here, without which its own `train` never returns.
        # It is kept from sorting, which would reorder words of equal count.
        counts = dict(zip(model.words, model._word_uses.tolist(), strict=True))
        static.build_vocab_from_freq(counts, corpus_count=model.corpus_count, trim_rule=lambda *_: RULE_KEEP)
        static.wv.vectors, static.syn1neg = vectors
        static.wv.vectors_lockf = np.ones(1, np.float32)
        static.corpus_total_words, static.sorted_vocab = model.corpus_total_words, 1
        return static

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
        callbacks = self.callbacks if callbacks is None else _checked_callbacks(callbacks)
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
            record = {"method": METHOD, **run.recipe.to_json()} | {name: vars(self)[name] for name in VOCABULARY_LIMITS}
            losses = {name: [None if math.isnan(loss) else loss for loss in own] for name, own in self.losses.items()}
            record |= {"comment": self.comment, "rules": corpus.rules and corpus.rules.to_json()}
            record["training"] = {"losses": losses}
            self._hold(fit.as_model(UpdatableVectors, corpus, self.words, record, run.design, runner))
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

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None, n_periods: int | None = None
    ) -> dict[str, int]:
        """Return the bytes that the model's parts take in training. Before training, give ``n_periods``."""
        if n_periods is None and not self.is_trained:
            raise ValueError("the memory depends on the number of periods; give n_periods=len(corpus.periods)")
        n_periods, n_words = n_periods or len(self.periods), vocab_size or len(self.words)
        parts = {"counts": 8 * n_periods * n_words}
        if self.solver == "online":
            parts["deltas"] = 2 * bytes_needed(n_periods, n_words, self.vector_size)
        return Word2Vec.estimate_memory(self, n_words, (report or {}) | parts)

    @classmethod
    def load(cls, path: FilePath, mmap: str | None = None) -> Self:
        """Read a model that `save` wrote. Its arrays are read-only, and ``mmap`` is as in `timevec.load`."""
        result = load(path, mmap)
        saved = result.parameters
        if saved.get("method") != METHOD:
            raise ValueError(f"{path} holds vectors made by {saved.get('method')}; open it with timevec.load")
        with array_file.refusing_damage(path, model_file.KIND):
            return cls._holding(result)

    def update(
        self, corpus: Corpus, *, earlier: Corpus | None = None, workers: int | None = None, progress: bool | None = None
    ) -> Self:
        """Return a new model of the ``earlier`` text and the later ``corpus`` together; see `TemporalVectors.update`.

        ``workers`` and ``progress`` default to this model's, and its ``trim_rule`` applies to new words.
        """

        def admits(word: str, count: int) -> bool:
            return self.trim_rule is None or self.trim_rule(word, count, self.min_count) != RULE_DISCARD

        workers = self.workers if workers is None else workers
        progress = self.progress if progress is None else progress
        newer = self._holding(update(self.result, corpus, earlier, workers, progress, admits))
        newer.trim_rule, newer.progress = self.trim_rule, self.progress
        return newer

    @classmethod
    def _holding(cls, result: TemporalVectors) -> Self:
        """Return a trained model with the parameters that ``result`` records."""
        saved = result.parameters
        model = cls(**Recipe.arguments_from_json(saved), **{name: saved[name] for name in VOCABULARY_LIMITS})
        model._hold(result)
        training = saved["training"]
        model.base, model.comment, model.train_count = saved["base"], saved["comment"], 1
        model.corpus_count, model.corpus_total_words = training["sentences"], int(model.period_tokens.sum())
        for stage, losses in training["losses"].items():
            model.losses[stage] = [math.nan if loss is None else float(loss) for loss in losses]
        if result.context_vectors is None:
            raise ValueError("it has no context vectors")
        return model

    def __repr__(self) -> str:
        if self.is_trained:
            return repr(self.result).replace("TemporalVectors", type(self).__name__, 1)
        return f"<{type(self).__name__}: not trained, {len(self.words):,} words, vector_size={self.vector_size}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        table = self.result._repr_html_() if self.is_trained else escape(repr(self))
        return table.replace("TemporalVectors<", f"{type(self).__name__}<", 1)


def _checked_callbacks(callbacks: Iterable[CallbackAny2Vec]) -> tuple[CallbackAny2Vec, ...]:
    """Refuse now a callback that would fail only when training ends."""
    checked = tuple(callbacks) if isinstance(callbacks, Iterable) else (None,)
    events = ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end")
    if not all(hasattr(callback, event) and not isinstance(callback, type) for callback in checked for event in events):
        raise ValueError(f"callbacks must be a list of instances of gensim's CallbackAny2Vec, got {callbacks!r}")
    return checked
