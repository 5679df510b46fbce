"""The rules by which a corpus was read, as plain data, so that more text can be read in the same way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from numbers import Integral
from typing import Any

from timevec.corpus.fingerprints import fingerprint
from timevec.corpus.tokenize.tokenizer import Tokenizer
from timevec.support.cautions import warn
from timevec.time.periods import Binning, Timeline


@dataclass(frozen=True)
class LearntPhrases:
    """All that is needed of a gensim ``Phrases``, under gensim's names."""

    phrasegrams: tuple[str, ...]
    delimiter: str
    connector_words: frozenset[str]


@dataclass(frozen=True)
class Rules:
    """How texts became words, and times periods.

    Attributes
    ----------
    tokenizer : Tokenizer, str or None
        The default tokeniser with its options; or the name of the user's own, which is never saved or imported; or
        None if every document came as tokens.
    phrases : tuple, LearntPhrases or None
    sentence_per_line : bool or None
    period : int, str or None
        The length of a period. None if the periods are listed spans or plain labels, and follow no rule.
    time_format : str or None
    layer : {"form", "lemma"}
    fingerprint : str or None
        A digest of the user's tokeniser, which tells it from others of its name. Older files have none.
    """

    tokenizer: Tokenizer | str | None
    phrases: tuple[str | tuple[str, ...], ...] | LearntPhrases | None = None
    sentence_per_line: bool | None = None
    period: int | str | None = None
    time_format: str | None = None
    layer: str = "form"
    fingerprint: str | None = None

    @classmethod
    def of(cls, tokenizer: Any, phrases: Any, **others: Any) -> "Rules":
        """Return the rules of a ``tokenizer=`` and a ``phrases=`` argument, with some ``others`` as they are."""
        if not isinstance(tokenizer := Tokenizer() if tokenizer is None else tokenizer, Tokenizer):
            name = getattr(tokenizer, "__qualname__", type(tokenizer).__qualname__)
            return cls(name, _plain_phrases(phrases), fingerprint=fingerprint(tokenizer), **others)
        abbreviations = tuple(sorted(set(tokenizer.abbreviations)))
        return cls(replace(tokenizer, abbreviations=abbreviations), _plain_phrases(phrases), **others)

    def options(self, tokenizer: Callable[[str], Any] | None = None) -> dict[str, Any]:
        """Return the arguments that make `Corpus` split other text in this way; the user's ``tokenizer`` is needed."""
        if tokenizer is None and not isinstance(self.tokenizer, Tokenizer):
            how = "given as tokens" if self.tokenizer is None else f"split by {self.tokenizer}"
            raise ValueError(f"the corpus was {how}; pass the function that splits text in that way as tokenizer=")
        return {
            "tokenizer": self.tokenizer if tokenizer is None else tokenizer,
            "phrases": self.phrases,
            "sentence_per_line": self.sentence_per_line,
        }

    def with_period(self, period: Any, timeline: Timeline) -> "Rules":
        """Return these rules with ``period``, if that is a length which every period of ``timeline`` has."""
        if period is None or (isinstance(period, str) and period == "year"):
            period = 1
        if not isinstance(period, str | Integral) or not timeline.spans:
            return replace(self, period=None)
        binning = Binning(period := period if isinstance(period, str) else int(period))
        fits = all(binning.span_of(span.first) == span for span in timeline.spans)
        return replace(self, period=period if fits else None)

    def to_json(self) -> dict[str, Any]:
        """Return plain lists and dicts, fit for ``json.dumps``."""
        saved = asdict(self)
        if isinstance(self.phrases, LearntPhrases):
            saved["phrases"]["connector_words"] = sorted(self.phrases.connector_words)
        return saved

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Rules":
        """Rebuild the rules that `to_json` described."""
        tokenizer, phrases = saved["tokenizer"], saved["phrases"]
        if isinstance(tokenizer, dict):
            tokenizer = cls.of(Tokenizer(**tokenizer), None).tokenizer
        if isinstance(phrases, dict):
            phrases = LearntPhrases(
                tuple(phrases["phrasegrams"]), phrases["delimiter"], frozenset(phrases["connector_words"])
            )
        return cls(**saved | {"tokenizer": tokenizer, "phrases": _plain_phrases(phrases)})


def _plain_phrases(phrases: Any) -> Any:
    if phrases is None:
        return None
    model = phrases.freeze() if hasattr(phrases, "freeze") else phrases
    if hasattr(model, "phrasegrams"):
        return LearntPhrases(tuple(sorted(model.phrasegrams)), model.delimiter, frozenset(model.connector_words))
    if isinstance(phrases, str) or not isinstance(phrases, Iterable):
        raise ValueError(f"phrases must be a list such as ['soviet union'] or a gensim Phrases, got {phrases!r}")
    return tuple(tuple(item) if isinstance(item, Iterable) and not isinstance(item, str) else item for item in phrases)


def common_rules(parts: Sequence[Rules | None]) -> Rules | None:
    """Return the rules of several corpora together, or refuse them if they spell the same text as different words.

    Such words would all seem to come or go where one corpus ends and the next begins.
    """
    known = [rules for rules in parts if rules is not None]
    if not known:
        return None
    first = next((rules for rules in known if rules.tokenizer is not None), known[0])
    is_sure = len(known) == len(parts)
    for rules in known:
        if _as_set(rules.phrases) != _as_set(first.phrases):
            raise ValueError("the corpora were read with different phrases=; read them again with the same")
        if rules.layer != first.layer:
            raise ValueError("one corpus holds forms and another lemmas; read them again with the same layer=")
        if rules.tokenizer != first.tokenizer:
            if rules.tokenizer is not None and not all(isinstance(one.tokenizer, str) for one in (rules, first)):
                raise ValueError(
                    f"the corpora were split into words differently, by {first.tokenizer} and by {rules.tokenizer},"
                    " which would look like change; read them again with the same tokenizer="
                )
            is_sure = False
    is_different = len({rules.fingerprint for rules in known} - {None}) > 1
    if is_different or not is_sure:
        warn(
            f"there is no telling whether the corpora{', which were split by different functions,' * is_different} have"
            " the same words for the same text; if not, that will look like change. Read them with the same tokenizer="
        )
    optional = ("sentence_per_line", "period", "time_format")
    mixed: dict[str, Any] = {name: None for name in optional if len({getattr(rules, name) for rules in known}) > 1}
    return replace(first, **mixed) if len(known) == len(parts) else None


def _as_set(phrases: Any) -> Any:
    return phrases if isinstance(phrases, LearntPhrases) else frozenset(phrases or ())
