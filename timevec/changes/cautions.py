"""What users must be told when their texts cannot answer the question."""

import re

import numpy as np
from scipy.sparse import csr_array

from timevec.changes.engine import Tests
from timevec.contexts import Design
from timevec.contexts.design import ENOUGH_PIECES, SHORTEST_STRETCH
from timevec.corpus import Corpus
from timevec.stats.cells import grouped
from timevec.time.periods import abridged, judged_periods

ENOUGH_TEXTS = 24  # with fewer, finding nothing says little
_ENOUGH_ON_A_SIDE = ENOUGH_TEXTS // 2
_MANY_WITNESSES = 100  # with fewer, slow changes are mostly missed
_LITTLE_TEXT = 200_000  # tokens
_FEW_FINDS = 0.002  # of the words that were tested
_COSTLY_DEPENDENCE = 1.0  # the middle of the empirical null, at which half of the finds are lost
_AUTHOR = re.compile("author|writer|speaker|creator|user|account|president|country|source", re.IGNORECASE)
_MANY_RESPELT = 8, 0.01  # words, and their share of the finds; a few rival spellings are found in any large corpus


def cautions(corpus: Corpus, tests: Tests, advice: str | None, fdr: float) -> list[str]:
    """Return a warning for the periods that were left out, and the ``advice`` if nothing can be reported."""
    found = []
    small = np.flatnonzero(~judged_periods(corpus.period_tokens) & (corpus.period_tokens > 0)).tolist()
    if small:
        named = abridged([f"{corpus.periods[period]} ({corpus.period_tokens[period]:,} tokens)" for period in small])
        found.append(
            f"beside the others, these periods have too little text to judge, and no change is sought in them: {named}"
        )
    if advice and not tests.tells_time_from_source:
        found.append(advice)
    elif advice and not (tests.q_value <= fdr).any():
        found.append(f"no change is reported, but {advice}")
    return found


def why_little_was_found(corpus: Corpus, design: Design, tests: Tests, fdr: float) -> str | None:
    """Say what held the finds down and what would help, unless there are many or the texts are not to blame."""
    n_tokens, n_tested = corpus.period_tokens.sum(), np.count_nonzero(~np.isnan(tests.p_value))
    n_witnesses = min(design.n_texts, design.n_witnesses)
    if not tests.tells_time_from_source:
        return (
            f"{design.n_texts} texts are too few witnesses to tell time from source: most words differ between "
            "them, so no word gets a q_value, and the list shows how these texts differ. Add texts by other authors; "
            "if each file holds many texts, give each as a document of its own; if the documents are by many authors, "
            'name those with groups=, or pass groups="id"'
        )
    if np.count_nonzero(tests.q_value <= fdr) > _FEW_FINDS * n_tested:
        return None
    if _is_control_time_itself(design):
        return (
            "control= compares texts only within each of its values, and these lie mostly in one period each. Name a "
            "column whose values recur over time, such as a genre; authors go in groups="
        )
    if n_witnesses < ENOUGH_TEXTS and n_tokens >= ENOUGH_PIECES * SHORTEST_STRETCH:
        return (
            f"{n_witnesses} independent texts or groups are too few witnesses to tell most changes in time from "
            f"differences of source; that takes about {ENOUGH_TEXTS} or more"
        )
    if not design.by_sentence and (fewest := _witnesses_on_the_thinner_side(design)) < min(
        _ENOUGH_ON_A_SIDE, n_witnesses / 4
    ):
        return (
            f"at any date, one side has only {fewest} of the witnesses, too few to tell a change from their habits; "
            f"that takes about {_ENOUGH_ON_A_SIDE} or more"
        )
    if tests.dependence >= _COSTLY_DEPENDENCE or n_witnesses < min(_MANY_WITNESSES, design.n_texts // 2):
        column = _column_of_authors(corpus)
        return (
            f"the texts of each period are so alike that the {design.n_texts:,} documents may come from a few "
            "witnesses, whose habits cannot be told from change. Name their authors with "
            f'groups={"" if column is None else repr(column)}, or pass groups="id" if each document has its own'
        )
    if n_tokens < _LITTLE_TEXT or not n_tested:
        return (
            f"there is too little text to tell change from chance: {n_tokens:,} tokens, and {n_tested:,} words used "
            "often enough to test. Add text, or pass base="
        )
    if n_witnesses < _MANY_WITNESSES:
        return (
            f"{n_witnesses} independent texts or groups are few witnesses, so only large changes in common words can "
            "be found. Texts by more authors would help more than further text by the same ones"
        )
    return None


def _witnesses_on_the_thinner_side(design: Design) -> int:
    """At the most even split."""
    periods = design.periods[grouped(design.periods + 1, design.witnesses)[0]]
    before = np.bincount(periods[periods >= 0]).cumsum()
    return int(np.minimum(before, before[-1] - before).max())


def _column_of_authors(corpus: Corpus) -> str | None:
    """The kept column that looks most like an author's: by what it is called, and then by having fewest values."""
    sizes = {name: corpus.codes_of(name).max() + 1 for name in corpus.columns}
    names = [name for name, size in sizes.items() if ENOUGH_TEXTS <= size < corpus.period_starts[-1]]
    return max(names, key=lambda name: (bool(_AUTHOR.search(name)), -sizes[name]), default=None)


def _is_control_time_itself(design: Design) -> bool:
    """Whether the strata leave under half as much text outside their main periods as the corpus has outside its own."""
    is_judged = design.periods >= 0
    cells = design.strata[is_judged], design.periods[is_judged]
    tokens = csr_array((np.diff(design.starts)[is_judged], cells))
    return bool(tokens.sum() - tokens.max(axis=1).sum() < (tokens.sum() - tokens.sum(axis=0).max()) / 2)


def of_respelling(kinds: np.ndarray) -> list[str]:
    """Warn if the ``kinds`` of the changes that were found show that the text's spelling changes."""
    if (count := np.count_nonzero(kinds == "spelling")) < max(_MANY_RESPELT[0], _MANY_RESPELT[1] * len(kinds)):
        return []
    return [
        f"{count:,} words take over the uses of one spelt almost alike (see kinds=['spelling']). If the spelling or "
        "the OCR of the texts changes, words that stand near respelt ones seem to change too; make it uniform first"
    ]
