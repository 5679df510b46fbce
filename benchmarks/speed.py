"""What the training benchmarks share: one timing each for gensim and the default solver."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from timevec import Corpus, TimeWord2Vec


class GensimText:
    """A corpus as gensim's fastest mode reads it. With ``n_tokens``, only an even sample of its sentences is
    written, but the model still has the whole corpus's vocabulary and counts."""

    def __init__(self, corpus: Corpus, n_tokens: int | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._path = Path(self._folder.name, "text")
        self._counts = dict(zip(corpus.words, corpus.word_counts.tolist(), strict=True))
        words, starts = np.array(corpus.words, object), np.asarray(corpus.sentence_starts)
        step = max(1, len(corpus.tokens) // n_tokens) if n_tokens else 1
        sentences = np.arange(0, len(starts) - 1, step)
        if corpus.sentence_counts is not None:
            sentences = np.random.default_rng(1).permutation(np.repeat(sentences, corpus.sentence_counts[sentences]))
        tokens = np.asarray(corpus.tokens)
        with self._path.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words[tokens[starts[at] : starts[at + 1]]]) + "\n" for at in sentences.tolist())
        self._n_tokens = int(np.diff(starts)[sentences].sum())

    def words_per_second(self, **parameters: float) -> float:
        """Time one pass. Building the vocabulary is left out."""
        model = Word2Vec(sg=1, **parameters)
        model.build_vocab_from_freq(self._counts)
        model.syn1neg[:] = 0  # touches the memory, which a longer run would do only once
        start = time.perf_counter()
        model.train(corpus_file=str(self._path), total_words=self._n_tokens, epochs=1)
        return self._n_tokens / (time.perf_counter() - start)


class EpochClock(CallbackAny2Vec):
    """Keeps the seconds that each epoch took."""

    def __init__(self) -> None:
        self.seconds: list[float] = []

    def on_epoch_begin(self, model: Word2Vec) -> None:
        self._start = time.perf_counter()

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.seconds.append(time.perf_counter() - self._start)


class DefaultRun(NamedTuple):
    """A timed run of the default solver."""

    model: TimeWord2Vec
    seconds: float
    per_pass: float  # words a second in the passes of its base, which may read only excerpts
    per_epoch: float  # its whole time, credited with those passes only


def time_default(corpus: Corpus, **parameters: float) -> DefaultRun:
    start, clock = time.perf_counter(), EpochClock()
    model = TimeWord2Vec(progress=False, callbacks=[clock], **parameters)
    model.build_vocab(corpus)
    _, n_read = model.train(corpus)
    seconds = time.perf_counter() - start
    return DefaultRun(model, seconds, n_read / sum(clock.seconds[: model.epochs]), n_read / seconds)
