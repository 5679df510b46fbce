"""Keeps the text of a long document on disk, so that its tree stays small until all its dates have been seen."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterator
from typing import Any

from timevec.readers.formats.records import Sentence

_PIECE = 1 << 16  # bytes that are handed over at once, at least


class Shelf:
    """Takes the parts that a collector made, and gives a ticket to stand in the text as a paragraph in their place."""

    def __init__(self) -> None:
        self._file, self.mark = tempfile.TemporaryFile(prefix="timevec-"), os.urandom(16).hex()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, parts: list[Any]) -> str:
        """Return the ticket for ``parts``."""
        start = self._file.seek(0, 2)
        pickle.dump(parts, self._file)
        return f"{self.mark}{start}{self.mark}" if parts else ""

    def redeemed(self, parts: list[Any]) -> Iterator[Any]:
        """Yield ``parts``, with what each ticket in them stands for."""
        for part in parts:
            if isinstance(part, Sentence) and self.mark in part.text:
                yield from self._take(part.text.split(self.mark)[1])
            elif isinstance(part, bytes):
                text = b""
                for at, run in enumerate(part.split(self.mark.encode())):
                    for piece in self._take(run) if at % 2 else [run]:
                        if len(text) > _PIECE:
                            yield text
                            text = b""
                        text += piece
                yield text
            else:
                yield part

    def _take(self, start: str | bytes) -> list[Any]:
        self._file.seek(int(start))
        return pickle.load(self._file)
