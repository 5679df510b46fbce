"""Dated texts, encoded once as a stream of word ids."""

from timevec.corpus.corpus import Corpus
from timevec.corpus.rules import Rules
from timevec.corpus.tokenize.tokenizer import Tokenizer

__all__ = ["Corpus", "Rules", "Tokenizer"]
