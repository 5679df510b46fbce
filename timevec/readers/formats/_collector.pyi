from enum import IntEnum
from typing import Any

DOUBTFUL_BREAK: bytes
LOST: bytes

def check_layout(head: int = ...) -> None: ...

class Role(IntEnum):
    INLINE = 0
    BLOCK = 1
    VERSE = 2
    CELL = 3
    WORD = 4
    LINE_BREAK = 5
    PAGE_BREAK = 6
    DOCUMENT = 7
    SKIP = 8
    NOTE = 9
    OMISSION = 10
    JOIN = 11
    LOST_LETTERS = 12

class Collector:
    found_lemmas: bool
    def __init__(self, by_name: dict, unknown: Any, marked: dict, hiding: dict, wants_lemmas: bool) -> None: ...
    def role_of(self, element: Any) -> Any: ...
    def parts_of(self, content: Any, is_text: bool) -> list[Any]: ...
