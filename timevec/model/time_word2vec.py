"""The model that users train."""

import math
from collections.abc import Iterable
from functools import cached_property
from html import escape
from typing import Any, Self

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.utils import RULE_DISCARD, RULE_KEEP

from timevec.corpus import Corpus
from timevec.model.gensim_surface import refuse_others
from timevec.model.recipe import Base, Recipe
from timevec.model.run import first_period_vectors, require_corpus
from timevec.model.thesis import thesis_parameters
from timevec.model.trainer import METHOD, VOCABULARY_LIMITS, Trainer, checked_callbacks
from timevec.model.vocabulary import TrimRule
from timevec.solvers.options import Penalty, Smoothing
from timevec.solvers.thesis.change_vectors import bytes_needed
from timevec.support import array_file, checks
from timevec.support.array_file import FilePath
from timevec.support.machine import usable_cores
from timevec.support.tasks import as_executor
from timevec.training import Monitor, Settings
from timevec.updates import load
from timevec.updates.updating import update
from timevec.vectors import DEFAULT_FDR, TemporalVectors, Trajectories, model_file
from timevec.vectors.keyed import keyed_vectors


class TimeWord2Vec(Trainer):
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
        settings = Settings(
            vector_size=vector_size, window=window, negative=negative, sample=sample, ns_exponent=ns_exponent,
            alpha=alpha, min_alpha=min_alpha, shrink_windows=shrink_windows, workers=workers, seed=seed,
            epochs=Settings.epochs if epochs is None else epochs,
        )  # fmt: skip
        # A bad parameter is refused even if no corpus is given.
        Recipe(settings, solver, penalty, smoothing, order, base, fdr, groups, control)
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
        self.trim_rule, self.callbacks = trim_rule, checked_callbacks(callbacks)
        self.checkpoint, self.checkpoint_seconds, self.progress = checkpoint, checkpoint_seconds, bool(progress)
        self.executor, self.work_folder, self.stage = as_executor(executor), work_folder, None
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

    @property
    def word_base(self) -> np.ndarray:
        """The word vectors of the first period: (words, vector_size)."""
        return self.word_vectors.base

    @property
    def context_base(self) -> np.ndarray:
        """The context vectors of the first period: (words, vector_size)."""
        return self.context_vectors.base

    @cached_property
    def word_deltas(self) -> np.ndarray:
        """The change into each later period, read-only: (periods - 1, words, vector_size). Built when first used."""
        return _dense_deltas(self.word_vectors)

    @cached_property
    def context_deltas(self) -> np.ndarray:
        """Like `word_deltas`, for the context vectors. All zero with the fused solver."""
        return _dense_deltas(self.context_vectors)

    @property
    def fitted_penalty(self) -> np.ndarray | None:
        """The lambda that the online solver used for each period, which "auto" chose; None with the fused solver."""
        penalty = self.parameters["training"]["penalty"]
        return None if penalty is None else np.array(penalty)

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


def _dense_deltas(trajectories: Trajectories) -> np.ndarray:
    deltas = trajectories.deltas()
    deltas.flags.writeable = False
    return deltas
