"""The concordance: the uses of a word or a phrase as a table, with their context and their source."""

from typing import TYPE_CHECKING

from timevec.corpus.finding import Positions, Uses
from timevec.corpus.quoting import WINDOW, quote
from timevec.support import checks

if TYPE_CHECKING:
    import pandas as pd

_RESERVED = "left word right count sense probability use document rank sentence sure checked"


def numbers_of(uses: Uses) -> Positions:
    """Return the number by which a person refers to each use: how many tokens had been read before it.

    Other periods or a selection leave that as it is, and a number from another reading is seldom a use of the word.
    """
    firsts = uses.corpus.sentence_starts[uses.corpus.document_starts[uses.documents]]
    return uses.corpus._first_tokens[uses.documents] + uses.positions - firsts


def as_frame(uses: Uses, places: Positions, documents: "pd.DataFrame", window: int = WINDOW) -> "pd.DataFrame":
    """Return the concordance of the uses at these ``places``, given the corpus's table of ``documents``."""
    import pandas as pd

    chosen = uses[places]
    index = pd.Index(numbers_of(chosen), name="use")
    quotes = quote(chosen, checks.whole_number("window", window, 0))
    context = {name: [getattr(own, name).strip() for own in quotes] for name in ("left", "word", "right")}
    sources = documents.drop(columns="tokens").take(chosen.documents).set_axis(index)
    sources = sources.rename(columns={name: f"{name}_column" for name in _RESERVED.split()} | {"id": "document"})
    sources.insert(2, "document", sources.pop("document"))
    table = pd.concat([pd.DataFrame(context, index, dtype=str), sources], axis=1)
    return table if uses.corpus.sentence_counts is None else table.assign(count=chosen.copies)
