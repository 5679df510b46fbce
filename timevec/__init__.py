"""Find which words changed meaning in dated texts, when, into what, and how sure that is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from timevec import baselines, evaluate, plot
    from timevec.changes.comparison import compare
    from timevec.changes.tracking import track
    from timevec.contexts.transformer import TransformerEncoder
    from timevec.corpus import Corpus, Tokenizer
    from timevec.model import TimeWord2Vec
    from timevec.own_words.collocation import collocates
    from timevec.own_words.examining import examine
    from timevec.own_words.rivals import shares
    from timevec.time.periods import Timeline
    from timevec.updates import load
    from timevec.vectors import TemporalVectors
    from timevec.views.examples import examples
    from timevec.views.report import report
    from timevec.word_senses import SenseFinder, Senses, rescore, senses

__version__ = "0.2.0.dev0"

__all__ = [
    "Corpus",
    "SenseFinder",
    "Senses",
    "TemporalVectors",
    "TimeWord2Vec",
    "Timeline",
    "Tokenizer",
    "TransformerEncoder",
    "baselines",
    "collocates",
    "compare",
    "evaluate",
    "examine",
    "examples",
    "load",
    "plot",
    "report",
    "rescore",
    "senses",
    "shares",
    "track",
]

# Names load on first use, so that a query on a saved model pays for neither gensim nor matplotlib.
_HOMES = {
    "Corpus": "corpus",
    "SenseFinder": "word_senses",
    "Senses": "word_senses",
    "TemporalVectors": "vectors",
    "TimeWord2Vec": "model",
    "Timeline": "time.periods",
    "Tokenizer": "corpus",
    "TransformerEncoder": "contexts.transformer",
    "collocates": "own_words.collocation",
    "compare": "changes.comparison",
    "examine": "own_words.examining",
    "examples": "views.examples",
    "load": "updates",
    "report": "views.report",
    "rescore": "word_senses",
    "senses": "word_senses",
    "shares": "own_words.rivals",
    "track": "changes.tracking",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"timevec.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"timevec.{name}")
    raise AttributeError(f"module 'timevec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
