"""What stands for ``wv`` before there are vectors. Import this late, as it imports gensim."""

from typing import Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors

from timevec.model.gensim_surface import NotTrainedError, refuse_untrained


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
