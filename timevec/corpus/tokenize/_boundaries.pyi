from collections.abc import Iterable

class Boundaries:
    def __init__(
        self,
        abbreviations: Iterable[str],
        before_numbers: Iterable[str],
        openers: Iterable[str],
        elisions: Iterable[str],
    ) -> None: ...
