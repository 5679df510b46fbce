"""Adding later text to a trained model, and `load`, as what it opens can be added to."""

from typing import TYPE_CHECKING, Self

from timevec.support.array_file import FilePath
from timevec.vectors import TemporalVectors, model_file

if TYPE_CHECKING:
    from timevec.corpus import Corpus


class UpdatableVectors(TemporalVectors):
    """The `TemporalVectors` that `TimeWord2Vec` and `load` give. They can train, and so lie above the solvers."""

    def update(
        self, corpus: "Corpus", *, earlier: "Corpus | None" = None, workers: int | None = None, progress: bool = True
    ) -> Self:
        from timevec.updates.updating import update  # with all of training, which queries need not wait for

        return update(self, corpus, earlier, workers, progress)


def load(path: FilePath, mmap: str | None = None) -> TemporalVectors:
    """Open any saved model for queries. Nothing in it is executed, and gensim is not imported.

    Parameters
    ----------
    path : path
    mmap : {None, "r"}
        By default a file of up to 2 GB is read into memory, and a larger one is mapped. "r" maps any file, so that
        processes share it. A mapped file must not be changed while the model is in use.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, or comes from a newer version.
    """
    return model_file.read(path, UpdatableVectors, mmap)
