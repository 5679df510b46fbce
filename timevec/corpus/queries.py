"""What a person asks for: a word, a phrase, a pattern with ``*``, or a list of these that counts as one word."""

import fnmatch
import glob
import re
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from timevec.corpus.contents import Contents
from timevec.corpus.finding import Positions, Uses, find_runs, merged
from timevec.corpus.tokenize.tokenizer import NUMBER, URL, Tokenizer
from timevec.support import cautions
from timevec.support.text import word_spelling
from timevec.time.periods import abridged

Query = str | Iterable[str]
Queries = str | Iterable[Query] | Mapping[str, Query]

_STAR = "qxqxq"  # letters that stand in for "*", which a tokeniser would drop
_LONGEST_JOINED = 6  # words in a phrase that the corpus may hold as one


class NoMatchWarning(UserWarning):
    """A query, or a member of its list, matches nothing in the corpus."""


def members_of(query: Any) -> list[str]:
    """Return the words, phrases and patterns of one query."""
    members = [query] if isinstance(query, str) or not isinstance(query, Iterable) else list(query)
    if not members or not all(isinstance(member, str) and member.strip() for member in members):
        raise ValueError(f"a query must be a word, a phrase, a pattern with * or a list of these, got {query!r:.80}")
    return list(dict.fromkeys(map(word_spelling, members)))


def named(queries: Queries) -> dict[str, list[str]]:
    """Return the members of each query by its name: its key in a dict, or else its members joined by "/"."""
    if isinstance(queries, Mapping):
        by_name = {str(name): members_of(query) for name, query in queries.items()}
    else:
        several = [queries] if isinstance(queries, str) or not isinstance(queries, Iterable) else queries
        by_name = {"/".join(members): members for members in map(members_of, several)}
    if not by_name:
        raise ValueError(f"there must be one query at least, got {queries!r:.80}")
    return by_name


def look_up(corpus: Contents, queries: Iterable[Query], warn: bool = True, strict: bool = True) -> list[Uses]:
    """Return the uses of each query, in corpus order and found in one pass, and warn of what matches nothing.

    What a person typed is tried first in its exact spelling, and then by the corpus's own rules. If those read it
    as just any number or address, that is an error; or, if not ``strict``, no match.
    """
    lists = list(map(members_of, queries))
    readings = {member: _readings(corpus, member) for member in dict.fromkeys(chain.from_iterable(lists))}
    runs = iter(find_runs(corpus, [[_matching(corpus, word) for word in own] for own in chain(*readings.values())]))
    found = {}
    for member, own in readings.items():
        tried = list(zip(own, islice(runs, len(own)), strict=True))
        words, found[member] = next((pair for pair in tried if len(pair[1])), ([], tried[0][1]))
        if stand_ins := [word for word in (NUMBER, URL) if word in words and word not in member]:
            found[member] = found[member][:0]
        if stand_ins and strict:
            raise ValueError(
                f"the corpus cannot tell {member!r} from others of its kind, which were all read as"
                f" {stand_ins[0]}; look that up instead, and choose among its uses by the column 'word'"
            )
    if warn and (missing := [f"{member!r:.80}" for member, uses in found.items() if not len(uses)]):
        cautions.warn(f"no use of {abridged(missing)} was found in the corpus", NoMatchWarning)
    return [merged([found[member] for member in members]) for members in lists]


def _readings(corpus: Contents, text: str) -> list[list[str]]:
    """The runs of words that ``text`` may stand for, likeliest first."""
    if corpus._ids_of([text])[0] >= 0:
        return [[text]]
    tokenizer = getattr(corpus.rules, "tokenizer", None)
    is_known = isinstance(tokenizer, Tokenizer)
    sentences = (tokenizer if isinstance(tokenizer, Tokenizer) else Tokenizer())(text.replace("*", _STAR))
    split = [word.replace(_STAR, "*") for word in chain.from_iterable(sentences)]
    ways: tuple[list[str], ...] = (split, text.split()) if is_known else (text.split(), split)
    ways = (text.split(), text.lower().split(), split) if "*" in text else ways
    runs = dict.fromkeys(tuple(run) for words in ways if words for run in (_with_phrases_joined(corpus, words), words))
    return list(map(list, runs))


def _with_phrases_joined(corpus: Contents, words: list[str]) -> list[str]:
    """Join the longest runs that the corpus holds as one word."""
    joined: list[str] = []
    while words:
        runs = ["_".join(words[:length]) for length in range(1, min(len(words), _LONGEST_JOINED) + 1)]
        longest = np.flatnonzero(corpus._ids_of(runs) >= 0).max(initial=0)
        joined, words = [*joined, runs[longest]], words[longest + 1 :]
    return joined


def _matching(corpus: Contents, word: str) -> Positions:
    """The corpus's words that one word of a query stands for."""
    if (ids := corpus._ids_of([word]))[0] >= 0 or "*" not in word:
        return ids[ids >= 0]
    parts = word.split("*")
    # Unlike a plain ".*" for each star, fnmatch's expression cannot take exponential time.
    matches, longest = re.compile(fnmatch.translate("*".join(map(glob.escape, parts)))).match, max(parts, key=len)
    return np.array([at for at, own in enumerate(corpus.words) if longest in own and matches(own)], np.int64)
