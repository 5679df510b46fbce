"""What the reader of every format is given, and what it yields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from timevec.support import checks

NO_LEMMAS = "it has no lemmas, so it cannot be read with layer='lemma'"


@dataclass(frozen=True)
class Options:
    """How to read files and tables; the fields are arguments of `Corpus.from_folder`."""

    codec: str = "utf-8-sig"
    text: str | None = None
    time: str | None = None
    id: str | None = None
    count: str | None = None
    keep: Any = None
    skip_undated: bool = False
    layer: str = "form"
    unit: str | None = None
    has_tokenizer: bool = False  # the user's own, which may know of tags that the default would take for words

    def __post_init__(self) -> None:
        checks.one_of("layer", self.layer, ("form", "lemma"))
        if self.unit is not None and not isinstance(self.unit, str):
            raise ValueError(f"unit must be an XPath or the name of an element, such as 'chapter', got {self.unit!r}")


@dataclass(eq=False)
class Record:
    """One document of a file, and what the file says of it. Dates are given by the ``time=`` that picks each."""

    fields: dict[str, str] = field(default_factory=dict)
    is_part: bool = False  # of a file that holds several
    dates: dict[str, str] | None = None  # those with the best claim, unless they are to be found among the fields
    others: dict[str, str] = field(default_factory=dict)  # those of later editions, which a user may yet choose
    rivals: tuple[tuple[str, str], ...] = ()  # those too unsure to date the text, but which its date must agree with


class Sentence(NamedTuple):
    """A sentence that its makers have split: how it is written, and its forms or lemmas."""

    text: str
    tokens: list[str]


# A document's parts follow each other. Bytes are UTF-8, which the tokeniser takes as it is.
Parts = Iterator[tuple[Record, str | bytes | Sentence]]


class NotText(ValueError):
    """A file is in a format that is not read. The message names the format."""


class IsATable(NotText):
    """A file has a document in each row."""


class AboutTheCorpus(NotText):
    """A file describes the corpus, as a list of speakers or a schema does."""
