"""Warnings that point at the user's own line, however deep in the package they arise."""

import inspect
import os
import traceback
import warnings
from pathlib import Path

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"


def warn(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that first called into timevec."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe())]
    outermost = max(depth for depth, file in enumerate(files) if file.startswith(_PACKAGE))
    warnings.warn(message, category, stacklevel=outermost + 2)
