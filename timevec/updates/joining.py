"""Whether a model can be updated with some text, and all of its text joined."""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np

from timevec.corpus import Corpus
from timevec.corpus.rules import Rules, common_rules
from timevec.support.cautions import warn
from timevec.time.periods import Binning, Timeline, abridged, describe
from timevec.vectors.parts import Parts
from timevec.vectors.temporal_vectors import require_updatable

_TRAIN_AGAIN = "train on all the texts, which Corpus.concat can join"
_REPRINTED = 0.2  # of a period's text, that may well recur in what is added to it
_RECOUNTED = 0.01  # of a period's tokens, by which another release may read the same files differently


def joined_text(model: Parts, later: Corpus, earlier: Corpus | None) -> Corpus:
    """Return both corpora as one, whose first periods are the model's, or refuse them if they do not fit it."""
    require_updatable(model)
    if earlier is None:
        raise ValueError(
            "update tests every word on all the text, so it needs the text that the model has seen too: call "
            "model.update(later, earlier=corpus), or give --corpus on the command line"
        )
    for name, corpus in {"corpus": later, "earlier": earlier}.items():
        if not isinstance(corpus, Corpus):
            raise TypeError(f"{name} must be a timevec.Corpus, got {type(corpus).__name__}")
    if not later.period_tokens.all():  # as listed spans may leave it
        later = later.select(np.ones(later.period_starts[-1], bool))
    rules = None if (saved := model.parameters.get("rules")) is None else Rules.from_json(saved)
    _require_later(model.timeline, later.timeline, rules and rules.period)
    if len({own and own.fingerprint for own in (rules, earlier.rules, later.rules)} - {None}) > 1:
        raise ValueError("the texts were split by different functions; read them all with the model's tokenizer=")
    _require_same_reading(model, rules, later, "the new corpus")
    _require_same_reading(model, rules, earlier, "earlier")
    _require_same_text(model, earlier)
    _require_no_repeat(model, earlier, later)
    return Corpus.concat([earlier, later])


def _require_no_repeat(model: Parts, earlier: Corpus, later: Corpus) -> None:
    """Refuse to fill up the last period with text that it has already, which would be counted twice."""
    if (name := model.timeline.descriptions[-1]) not in later.timeline.descriptions:
        return

    def texts(corpus: Corpus) -> list[bytes]:
        period = corpus.timeline.descriptions.index(name)
        documents = corpus.document_starts[corpus.period_starts[period] : corpus.period_starts[period + 1] + 1]
        rows, starts = corpus.rows_in(model.words), corpus.sentence_starts[documents].tolist()
        return [rows[corpus.tokens[start:end]].tobytes() for start, end in pairwise(starts)]

    seen, added = texts(earlier), texts(later)
    repeated = sum(map(len, set(seen) & set(added)))
    if repeated > _REPRINTED * min(sum(map(len, own)) for own in (seen, added)):
        raise ValueError(f"the new corpus repeats texts that the model has in {name}; give only those that are new")


def _require_same_text(model: Parts, earlier: Corpus) -> None:
    remedy = "give all the text that the model has seen, that of any updates too: use Corpus.concat, or repeat --corpus"
    if earlier.timeline != model.timeline:
        raise ValueError(
            f"earlier has the periods {abridged(earlier.timeline.descriptions)}, and the model "
            f"{abridged(model.timeline.descriptions)}; {remedy}"
        )
    gaps = np.abs(earlier.period_tokens - model.period_tokens) / np.maximum(model.period_tokens, 1)
    if gaps[worst := int(gaps.argmax())]:
        message = (
            f"earlier has {earlier.period_tokens[worst]:,} tokens in {model.timeline.descriptions[worst]}, where the "
            f"model had {model.period_tokens[worst]:,}"
        )
        if gaps[worst] > _RECOUNTED:
            raise ValueError(f"{message}; {remedy}")
        warn(f"{message}; the new model counts what it is given")


def _require_same_reading(model: Parts, rules: Rules | None, corpus: Corpus, name: str) -> None:
    """Refuse a corpus that spells the same text as other words, or lacks a column that the test needs."""
    try:
        with warnings.catch_warnings(action="ignore"):  # joining the corpora says what is in doubt
            common_rules([rules, corpus.rules])
    except ValueError as error:
        raise ValueError(f"{name} was not read as the model's text was: {error}") from None
    for parameter in ("groups", "control"):
        if (column := model.parameters.get(parameter)) is not None:
            try:
                corpus.codes_of(column)
            except (KeyError, ValueError):
                raise ValueError(
                    f"the model was trained with {parameter}={column!r}, so {name} needs that column too; "
                    f"read it with keep=[{column!r}]"
                ) from None
    if (known := corpus.word_counts[corpus.rows_in(model.words) >= 0].sum() / corpus.word_counts.sum()) < 0.5:
        raise ValueError(
            f"the model knows only {known:.0%} of the tokens of {name}, so it is in another language or was split "
            f"in another way; if that is meant, {_TRAIN_AGAIN}"
        )


def _require_later(ours: Timeline, later: Timeline, period: Any) -> None:
    """Refuse periods that come before the model's last, or that are cut in another way."""
    if (ours.unit is None) != (later.unit is None):
        raise ValueError(
            f"periods must all be times or all be plain labels, but the model has {ours!r} and the new corpus {later!r}"
        )
    if ours.unit is None:
        early = [name for name in later.descriptions if name in ours.descriptions[:-1]]
    else:
        early = [describe(span) for span in later.spans if span.last < ours.spans[-1].first]
    if early:
        raise ValueError(
            f"an update adds text from the model's last period on, which is {ours.descriptions[-1]}, but the new "
            f"corpus has {abridged(early)}; leave those texts out, or {_TRAIN_AGAIN}"
        )
    fits = (
        later.unit == ours.unit
        if period is None
        else all(Binning(period).span_of(span.first) == span for span in later.spans)
    )
    if not fits or any(span.first <= ours.spans[-1].last and span != ours.spans[-1] for span in later.spans):
        remedy = f"period={period!r}" if period is not None else "a period= like the model's"
        raise ValueError(
            f"the new corpus's periods ({abridged(later.descriptions)}) are not cut like the model's, whose last is "
            f"{ours.descriptions[-1]}; read it with {remedy}"
        )
