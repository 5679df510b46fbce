"""gensim's ways to choose a vocabulary, and its two matrices ``wv`` and ``syn1neg``."""

from collections.abc import Callable, Container, Mapping
from functools import cached_property

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

from timevec.corpus import Corpus
from timevec.model.gensim_surface import (
    RefusedMethods,
    UntrainedKeyedVectors,
    refuse_others,
    refuse_untrained,
    refuse_update,
)
from timevec.model.run import require_corpus
from timevec.solvers.fit import count_sentences
from timevec.support import checks
from timevec.vectors import TemporalVectors, Trajectories
from timevec.vectors.holder import ResultHolder
from timevec.vectors.keyed import keyed_vectors

TrimRule = Callable[[str, int, int], int]


class Vocabulary(ResultHolder, RefusedMethods):
    """A model's life before training, and the view of it that code written for gensim expects."""

    fdr: float
    context_vectors: Trajectories
    min_count: int
    min_period_count: int
    max_final_vocab: int | None
    trim_rule: TrimRule | None
    losses: dict[str, list[float]]
    _result: TemporalVectors | None = None

    @property
    def is_trained(self) -> bool:
        """Whether the model has vectors to answer queries with."""
        return self._result is not None

    @property
    def result(self) -> TemporalVectors:
        """What training found, which answers the model's queries. It is what `timevec.load` gives."""
        return refuse_untrained() if self._result is None else self._result

    def __contains__(self, word: object) -> bool:
        return word in (self.wv.key_to_index if self._result is None else self._result)

    @cached_property
    def wv(self) -> KeyedVectors:
        """Every word's vector in the last period, in the order of `words`, with its count in all periods.

        It is a copy, so changing it changes no query. Use `at` for any period, and to leave unattested words out.
        Until training ends it has only the words and their counts.
        """
        if self.is_trained:
            return keyed_vectors(self.words, self.word_vectors.at(-1), self.word_counts)
        return keyed_vectors(self.words, np.empty((0, self.vector_size)), self._word_uses, UntrainedKeyedVectors)

    @cached_property
    def syn1neg(self) -> np.ndarray:
        """A copy of the context vectors of the last period: (words, vector_size)."""
        return self.context_vectors.at(-1)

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
        return self.word_vectors.deltas()

    @cached_property
    def context_deltas(self) -> np.ndarray:
        """Like `word_deltas`, for the context vectors. All zero with the fused solver."""
        return self.context_vectors.deltas()

    @property
    def fitted_penalty(self) -> np.ndarray | None:
        """The lambda that the online solver used for each period, which "auto" chose; None with the fused solver."""
        penalty = self.parameters["training"]["penalty"]
        return None if penalty is None else np.array(penalty)

    def build_vocab(
        self,
        corpus_iterable: Corpus | None = None,
        corpus_file: None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
    ) -> None:
        """Choose `words` from a `Corpus`, by the model's limits on counts. Any trained vectors are discarded."""
        refuse_others({"corpus_file": corpus_file})
        refuse_update(update)
        corpus = require_corpus(corpus_iterable)
        frequent = corpus.vocabulary(self.min_count, self.min_period_count)
        # Most of a large corpus's words are rare, and only a rule can keep those.
        candidates = corpus.vocabulary(1) if trim_rule or self.trim_rule else frequent
        counts = corpus.word_counts[corpus.rows_in(candidates) >= 0]
        self._choose_words(dict(zip(candidates, counts.tolist(), strict=True)), trim_rule, set(frequent))
        self.raw_vocab = dict(zip(corpus.words, corpus.word_counts.tolist(), strict=True)) if keep_raw_vocab else None
        self._measure(corpus)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[str, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Choose `words` from a mapping of words to counts. Training still takes its counts from the corpus."""
        refuse_update(update)
        if self.min_period_count:
            raise ValueError("min_period_count needs each period's counts; call build_vocab with a Corpus")
        for word, count in word_freq.items():
            if not isinstance(word, str):
                raise TypeError(f"a word must be a string, got {word!r}")
            checks.whole_number(f"the count of {word!r}", count, 0)
        self._choose_words(dict(sorted(word_freq.items(), key=lambda item: (-item[1], item[0]))), trim_rule)
        self.raw_vocab = dict(word_freq) if keep_raw_vocab else None
        self.corpus_count = corpus_count or 0

    def reset_from(self, other_model: Word2Vec | TemporalVectors) -> None:
        """Take the vocabulary of a ``Word2Vec`` or of any model. Any trained vectors are discarded."""
        if isinstance(other_model, TemporalVectors):
            self._set_words(dict(zip(other_model.words, other_model.word_counts.tolist(), strict=True)))
            self.corpus_count, self.corpus_total_words = 0, int(other_model.period_tokens.sum())
        else:
            theirs = other_model.wv
            self._set_words({word: theirs.get_vecattr(word, "count") for word in theirs.index_to_key})
            self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def init_weights(self) -> None:
        """Discard the trained vectors and keep the vocabulary, so that `train` can start afresh."""
        self._hold(None)
        self.losses = {}

    def _hold(self, result: TemporalVectors | None) -> None:
        """Take a new result, or none, and drop the copies that were made of the last one."""
        self._result = result
        if result is not None:
            self.words, self._word_uses = result.words, result.word_counts
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def _choose_words(
        self, counts: dict[str, int], trim_rule: TrimRule | None, frequent: Container[str] | None = None
    ) -> None:
        """Apply the model's limits to ``counts``, most frequent first. As in gensim, a rule overrides them all."""
        rule, room = trim_rule or self.trim_rule, self.max_final_vocab or len(counts)
        kept: dict[str, int] = {}
        for word, count in counts.items():
            verdict = rule(word, count, self.min_count) if rule else RULE_DEFAULT
            passes = count >= self.min_count and (frequent is None or word in frequent) and len(kept) < room
            if verdict == RULE_KEEP or (passes and verdict != RULE_DISCARD):
                kept[word] = count
        if not kept:
            raise ValueError(
                f"no word passes min_count={self.min_count} and min_period_count={self.min_period_count}"
                f"{' and the trim_rule' if rule else ''}; lower them, or give more text"
            )
        self._set_words(kept)

    def _set_words(self, counts: dict[str, int]) -> None:
        self.init_weights()
        self.words, self._word_uses = list(counts), np.fromiter(counts.values(), np.int64)

    def _measure(self, corpus: Corpus) -> None:
        self.corpus_count, self.corpus_total_words = count_sentences(corpus), int(corpus.period_tokens.sum())
