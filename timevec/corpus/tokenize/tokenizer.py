"""The default tokeniser: its options, its word lists, and how a spelling becomes a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from timevec.corpus.tokenize._characters import SOFT_HYPHENS
from timevec.corpus.tokenize._encoder import VERBATIM, WHOLE, Encoder
from timevec.support import checks

NUMBER = "<number>"
URL = "<url>"

# A dot after one of these, or after an initial, ends the sentence only if a word that often opens one comes next.
_ABBREVIATIONS = """
    mr mrs ms messrs dr prof rev hon st mt gen col lt capt sgt maj adm gov sen rep pres jr sr esq inc ltd corp co bros
    dept etc viz cf vs v mme mlle mm sra srta dra sig dott hr fr bzw vgl usw ca ул им проф
"""

_NUMERAL = re.compile(r"[\d.,:'_-]+")
_ADDRESS = re.compile(r"[^.:]*://|www\.")
_SOFT_BREAK = re.compile(rf"[{SOFT_HYPHENS}]\s*")
_LINE_BREAK = re.compile(r"[-=\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{DOUBLE OBLIQUE HYPHEN}][\s\N{ZERO WIDTH SPACE}]+")
_EXCEL_BREAK = re.compile(r"_x000[dD]_\r?\n?|_x000[abAB]_")
_TURKIC_SHARE = 0.05  # of the tokens that have a letter peculiar to Turkic; stray ones are far fewer
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"  # inside a Persian or Indic word these are spelling
_ODD_LETTERS = frozenset("İ\N{MODIFIER LETTER APOSTROPHE}\N{ARABIC TATWEEL}")
_PLAIN_FORMS = str.maketrans(
    dict.fromkeys("’‘\N{MODIFIER LETTER APOSTROPHE}", "'")
    | dict.fromkeys("\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{DOUBLE OBLIQUE HYPHEN}", "-")
    | dict.fromkeys("\N{ARABIC TATWEEL}\ufe0e\ufe0f\u20e3\u055b\u055c\u055e", "")
)


@dataclass(frozen=True)
class Tokenizer:
    """Splits text in any script that uses spaces into sentences and words.

    Pass one as ``tokenizer=`` to change an option, or call it to see what it makes of a text.

    Parameters
    ----------
    lowercase : bool
        Whether "Turkey" and "turkey" are one word.
    keep_numbers : bool
        Whether each numeral is a word of its own. By default all are the one word ``<number>``: years and serial
        numbers differ from period to period, and would make the words beside them seem to change.
    abbreviations : sequence of str
        More words whose dot does not end a sentence.

    Examples
    --------
    >>> Tokenizer()("Mr. Smith's well-known U.S. tour cost $1,200. It failed.")
    [['mr', 'smith', "'s", 'well-known', 'u.s.', 'tour', 'cost', '<number>'], ['it', 'failed']]
    """

    lowercase: bool = True
    keep_numbers: bool = False
    abbreviations: Sequence[str] = ()

    def __post_init__(self) -> None:
        checks.one_of("lowercase", self.lowercase, (True, False))
        checks.one_of("keep_numbers", self.keep_numbers, (True, False))
        if isinstance(self.abbreviations, str) or not all(isinstance(word, str) for word in self.abbreviations):
            raise ValueError(f"abbreviations must be a list of strings, got {self.abbreviations!r}")

    def __call__(self, text: str) -> list[list[str]]:
        """Return the sentences of ``text``, each a list of words."""
        encoder = self.encoder()
        encoder.add_text(with_line_breaks(text).encode("utf-8", "surrogatepass"), 0, None)
        tokens, ends, _ = encoder.take()
        words = self.words(encoder.spellings.keys(), np.bincount(tokens))
        return [[words[token] for token in tokens[start:end]] for start, end in pairwise([0, *ends])]

    def encoder(self) -> Encoder:
        """Return a new encoder that follows these rules."""
        abbreviations = _ABBREVIATIONS.split() + [word.removesuffix(".") for word in self.abbreviations]
        return Encoder(abbreviations + [word.capitalize() for word in abbreviations])

    def words(self, spellings: list[bytes], counts: np.ndarray) -> list[str]:
        """Return the word that each of an encoder's spellings stands for.

        Where the spelling alone does not tell, the ``counts`` of the other spellings do.
        """
        words = [
            self._word(spelling)
            if not spelling.replace(b"-", b"").isalpha()
            else (spelling.lower() if self.lowercase else spelling).decode()
            for spelling in spellings
        ]
        joined = "".join(words)
        broken = [i for i, word in enumerate(words if "\n" in joined else ()) if "\n" in word]
        broken = [i for i in broken if not spellings[i].startswith(VERBATIM)]
        has_dotless = self.lowercase and "ı" in joined
        if not broken and not has_dotless:
            return words
        counted: Iterable[int] = range(len(words))
        if not has_dotless:
            wanted = {form for i in broken for form in _forms_of(words[i])}
            counted = compress(counted, map(wanted.__contains__, words))
        uses: Counter[str] = Counter()
        for i in counted:
            uses[words[i]] += 0 if has_dotless and b"I" in spellings[i] else int(counts[i])
        for i in broken:
            words[i] = _mended(words[i], uses)
        is_turkic = has_dotless and _is_turkic(spellings, counts)
        for i, spelling in enumerate(spellings if has_dotless else ()):
            if b"I" in spelling and not spelling.startswith(VERBATIM):
                dotless = self._word(_composed(spelling).replace("I", "ı").encode(errors="surrogateescape"))
                if uses[dotless] >= max(uses[words[i]], 1 if is_turkic else counts[i] + 1):
                    words[i] = dotless
        return words

    def _word(self, spelling: bytes) -> str:
        """Return a spelling's word; one that was hyphenated at the end of a line keeps a line feed there."""
        if spelling.startswith(VERBATIM):
            return spelling[1:].decode("utf-8", "surrogatepass")
        word = written = spelling.decode(errors="ignore")
        if word.isalpha() and unicodedata.is_normalized("NFKC", word) and _ODD_LETTERS.isdisjoint(word):
            return word.lower() if self.lowercase else word
        if _ADDRESS.match(word):
            return URL
        is_whole = spelling.startswith(WHOLE)
        if is_whole:
            word = "_".join(word.split())
        elif not word.isalnum():
            word = _LINE_BREAK.sub("-\n", _SOFT_BREAK.sub("", word)).replace(" ", "")
        if not word.isascii():
            word = _in_plain_form(word) or written
        if _NUMERAL.fullmatch(word):
            return word if self.keep_numbers else NUMBER
        if "." in word and not is_whole and not any(map(str.isdigit, word)):
            word += "."  # the last dot of U.S. may also end the sentence, so the encoder left it out
        return word.replace("İ", "i").lower() if self.lowercase else word


def with_line_breaks(text: str) -> str:
    """Undo the ``_x000D_`` that stands for a line break in text that has been through Excel."""
    return _EXCEL_BREAK.sub("\n", text) if "_" in text else text


def _composed(spelling: bytes) -> str:
    return unicodedata.normalize("NFC", spelling.decode(errors="surrogateescape"))


def _is_turkic(spellings: list[bytes], counts: np.ndarray) -> bool:
    """Tell whether the text as a whole is in a language whose small I has no dot."""
    telling = [i for i, word in enumerate(spellings) if not word.isascii() and set(_composed(word)) & set("ıİğ")]
    return len(telling) > 1 and bool(counts[telling].sum() >= _TURKIC_SHARE * counts.sum())


def _in_plain_form(word: str) -> str:
    if not word.isprintable():
        word = "".join(char for char in word if char in _JOINERS or unicodedata.category(char) != "Cf").strip(_JOINERS)
    # The compatibility form also undoes the ligatures and long s of old print.
    return unicodedata.normalize("NFKC", word.translate(_PLAIN_FORMS)).replace(" ", "")


def _forms_of(broken: str) -> list[str]:
    """Return a word that was divided at the end of a line with its hyphen, without it, and then in its parts."""
    hyphenated = broken.replace("\n", "")
    return [hyphenated, broken.replace("-\n", ""), *hyphenated.split("-")]


def _mended(broken: str, uses: Counter[str]) -> str:
    """Join "govern-/ment" but keep the hyphen of "self-/determination", as the rest of the corpus does."""
    hyphenated, joined, *parts = _forms_of(broken)
    if uses[hyphenated] or uses[joined]:
        return hyphenated if uses[hyphenated] > uses[joined] else joined
    return hyphenated if all(uses[part] for part in parts) else joined
