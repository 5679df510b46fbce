"""Being a subclass of gensim's ``Word2Vec`` without importing gensim, which can take longer than a small corpus does.

Training uses none of gensim's code. So a stand-in is the base class until a program imports gensim, which it must do
to name ``Word2Vec`` at all, and at that moment the real class takes its place.
"""

import sys
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_HOME = "gensim.models.word2vec"


class _StandIn:
    """Python cannot replace ``object`` as a base class."""


class Word2VecSubclass(_StandIn):
    """A subclass of ``Word2Vec`` in every program that has imported gensim, whether before timevec or after."""


def _inherit(module: ModuleType) -> None:
    Word2VecSubclass.__bases__ = (module.Word2Vec,)


class _AfterImport:
    """An import hook, which lets gensim's module load as usual, calls `_inherit`, and is gone."""

    def find_spec(self, name: str, *_: Any) -> Any:
        if name != _HOME:
            return None
        sys.meta_path.remove(self)
        spec: Any = find_spec(name)
        execute = spec.loader.exec_module

        def execute_and_inherit(module: ModuleType) -> None:
            execute(module)
            _inherit(module)

        spec.loader.exec_module = execute_and_inherit
        return spec


if _HOME in sys.modules:
    _inherit(sys.modules[_HOME])
else:
    sys.meta_path.insert(0, _AfterImport())
