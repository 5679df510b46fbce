"""Find which words changed meaning in dated texts, when, into what, and how sure that is."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.2.0.dev0"

# Names load on first use, so that a query on a saved model pays for neither gensim nor matplotlib.
_IMPORTS = re.findall(r"^from (\S+) import (\w+)", Path(__file__).with_suffix(".pyi").read_text("utf-8"), re.MULTILINE)
_HOMES = {name: home for home, name in _IMPORTS}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'timevec' has no attribute {name!r}")
    return import_module(f"timevec.{name}") if _HOMES[name] == "timevec" else getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
