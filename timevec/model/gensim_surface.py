"""The parts of gensim's ``Word2Vec`` that have no meaning here, each refused with its reason."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

_SKIP_GRAM = "only skip-gram with negative sampling is trained"

# Parameters of gensim's constructor and its `train`, each with the one value that is accepted.
FIXED_PARAMETERS: dict[str, tuple[Any, str]] = {
    "sg": (1, _SKIP_GRAM),
    "hs": (0, _SKIP_GRAM),
    "cbow_mean": (1, _SKIP_GRAM),
    "corpus_file": (None, "such a file holds no times; read dated files with Corpus.from_folder or Corpus.from_table"),
    "max_vocab_size": (None, "a Corpus has counted every word already; cap the vocabulary with max_final_vocab"),
    "sorted_vocab": (1, "words are always ordered by frequency"),
    "null_word": (0, "no padding word is needed"),
    "hashfxn": (hash, "starting vectors depend on seed alone"),
    "batch_words": (10_000, "the size of a block of text follows from the corpus and the number of workers"),
    "word_count": (0, "a run always starts from its first token, or from its checkpoint"),
    "queue_factor": (2, "workers read the corpus directly, with no queue"),
    "report_delay": (1.0, "progress is shown as a bar; see progress="),
}


class NotTrainedError(RuntimeError, AttributeError):
    """A model was asked for something that only training gives."""


def refuse_untrained() -> NoReturn:
    """Say that a model has no vectors yet."""
    raise NotTrainedError(
        "the model is not trained yet; give TimeWord2Vec a corpus, or call train(corpus). "
        "A callback finds the vectors from on_train_end on"
    )


class UntrainedKeyedVectors(KeyedVectors):
    """The ``wv`` of a model until training ends: words and counts, and an error in place of made-up vectors."""

    @property
    def vectors(self) -> np.ndarray:
        """Refused."""
        refuse_untrained()

    @vectors.setter
    def vectors(self, vectors: np.ndarray) -> None:
        if len(vectors):  # gensim's constructor sets an empty matrix
            raise NotTrainedError("training would ignore vectors that are put into wv; give them as base=")

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refused before a file is opened, as the one that it would replace may have vectors."""
        refuse_untrained()

    save_word2vec_format = save


def refuse_others(given: dict[str, Any]) -> None:
    """Refuse keyword arguments that are unknown, or that ask for what gensim does and timevec does not."""
    for name, value in given.items():
        if name not in FIXED_PARAMETERS:
            raise TypeError(f"TimeWord2Vec got an unexpected keyword argument {name!r}")
        accepted, reason = FIXED_PARAMETERS[name]
        if value != accepted:
            raise ValueError(f"{name} must be {accepted!r}, got {value!r}: {reason}")


def refuse_update(update: bool) -> None:
    """Refuse to add words to a model, which gensim's ``update=True`` does."""
    if update:
        raise NotImplementedError(
            "update=True is not supported, as a trained model is never changed; "
            "model.update(later, earlier=corpus) returns a model with later periods and their new words added"
        )


def _refused(name: str, reason: str) -> Callable[..., NoReturn]:
    def method(self: Word2Vec, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"TimeWord2Vec does not support {name}: {reason}")

    method.__name__, method.__doc__ = name, f"Refused: {reason}."
    return method


class RefusedMethods(Word2Vec):
    """``Word2Vec`` without the methods that would silently do the wrong thing to a model of many periods."""

    add_null_word = _refused("add_null_word", FIXED_PARAMETERS["null_word"][1])
    create_binary_tree = _refused("create_binary_tree", f"it serves hierarchical softmax, and {_SKIP_GRAM}")
    score = _refused("score", f"it needs hierarchical softmax, and {_SKIP_GRAM}")
    make_cum_table = _refused("make_cum_table", "noise is drawn from each period's own counts, in training")
    scan_vocab = _refused("scan_vocab", "a Corpus has counted its words already; call build_vocab")
    prepare_vocab = _refused("prepare_vocab", "call build_vocab, or Corpus.vocabulary to try out a min_count")
    prepare_weights = _refused("prepare_weights", "train makes the vectors; init_weights discards them")
    update_weights = _refused("update_weights", "call update to add later periods and their new words")
