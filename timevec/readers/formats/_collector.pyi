from collections.abc import Callable
from enum import IntEnum
from typing import Any

DOUBTFUL_BREAK: bytes
LOST: bytes

def check_layout(head: int = ...) -> None: ...

class Role(IntEnum):
    INLINE = 0
    BLOCK = 1
    BODY = 2
    VERSE = 3
    CELL = 4
    WORD = 5
    LINE_BREAK = 6
    PAGE_BREAK = 7
    DOCUMENT = 8
    SKIP = 9
    NOTE = 10
    OMISSION = 11
    JOIN = 12
    LOST_LETTERS = 13

class Collector:
    found_lemmas: bool
    def __init__(self, rule_of: Callable, marked: dict[Any, Role], hiding: dict, wants_lemmas: bool) -> None: ...
    def role_of(self, element: Any) -> Any: ...
    def parts_of(self, content: Any, is_text: bool) -> list[Any]: ...
