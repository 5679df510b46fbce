# The public names. Type checkers read this file, and `__init__.py` imports each name from here on its first use.

from timevec import baselines as baselines
from timevec import evaluate as evaluate
from timevec import plot as plot
from timevec.changes.comparison import compare as compare
from timevec.changes.tracking import track as track
from timevec.contexts.transformer import TransformerEncoder as TransformerEncoder
from timevec.corpus import Corpus as Corpus
from timevec.corpus import Tokenizer as Tokenizer
from timevec.model import TimeWord2Vec as TimeWord2Vec
from timevec.own_words.collocation import collocates as collocates
from timevec.own_words.examining import examine as examine
from timevec.own_words.rivals import shares as shares
from timevec.time.periods import Timeline as Timeline
from timevec.updates import load as load
from timevec.vectors import TemporalVectors as TemporalVectors
from timevec.vectors.verdicts import UnclearWordWarning as UnclearWordWarning
from timevec.views.examples import examples as examples
from timevec.views.report import report as report
from timevec.word_senses import SenseFinder as SenseFinder
from timevec.word_senses import Senses as Senses
from timevec.word_senses import rescore as rescore
from timevec.word_senses import senses as senses

__version__: str
