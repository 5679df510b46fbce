"""`TimeWord2Vec`: its parameters, a run of training, and what it keeps of gensim's interface."""

from timevec.model.gensim_surface import NotTrainedError
from timevec.model.time_word2vec import TimeWord2Vec

__all__ = ["NotTrainedError", "TimeWord2Vec"]
