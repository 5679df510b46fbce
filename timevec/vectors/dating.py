"""When a text was written, judged by the words that it uses."""

import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from timevec.support.cautions import warn
from timevec.vectors import cosine
from timevec.vectors.clues import Calibration, Slots, clues_of, damped
from timevec.vectors.parts import Parts, how_many, once_per_model, period_column, period_index, word_index

if TYPE_CHECKING:
    from timevec.corpus.rules import Rules

Text = str | Iterable[str] | Iterable[Iterable[str]]
Splitting = Callable[[str], Any] | None

_LEVEL = 0.9
_DOUBT = 0.002  # spread over all periods, as the few hundred excerpts of a calibration cannot vouch for more


def date(model: Parts, text: Text, *, tokenizer: Splitting = None) -> pd.Series:
    """Return the probability that ``text`` is from each period, if it is from one and is of the corpus's kind.

    Parameters
    ----------
    text : str, or list of tokens
        A string is split as the corpus was.
    tokenizer : callable, optional
        Needed for a string only if the corpus was split by a function of your own, or came as tokens.

    Returns
    -------
    Series by period
        Its ``attrs`` hold ``likely``, the fewest periods that have 90% between them; ``words``, the first ten
        `date_clues`; and ``calibrated``, whether training tried the probabilities on witnesses that were held out.
    """
    chances, clues = _judge(model, text, tokenizer, 10)
    order = np.argsort(-chances.to_numpy(), kind="stable")
    likely = order[: 1 + np.count_nonzero(chances.to_numpy()[order].cumsum() < _LEVEL)]
    chances.attrs = {
        "likely": [model.periods[period] for period in sorted(likely)],
        "words": clues.index.tolist(),
        "calibrated": Calibration.saved_in(model.extras) is not None,
    }
    return chances


def date_clues(model: Parts, text: Text, topn: int | None = 10, *, tokenizer: Splitting = None) -> pd.DataFrame:
    """Return the words of ``text`` that speak most for the `date` that it is given. ``topn=None`` gives all.

    Returns
    -------
    DataFrame by word
        ``support``: what it adds to the log odds of the answer against a period taken at random, negative if it speaks
        for another time; ``points_to``: the period that it speaks for most; ``uses``: in the text.
    """
    return _judge(model, text, tokenizer, how_many(model, topn))[1]


def _judge(model: Parts, text: Text, tokenizer: Splitting, topn: int) -> tuple[pd.Series, pd.DataFrame]:
    """Return the periods' probabilities, and the first ``topn`` clues."""
    rows, uses = _count_words(model, text, tokenizer)
    slots = Slots.of(model.timeline, model.period_tokens)
    calibration = Calibration.saved_in(model.extras) or Calibration.default()
    ratios, classes = clues_of(slots.pool(model.counts[:, rows]).T, slots.pool(model.period_tokens), slots.positions)
    say = damped(uses)
    weights = classes @ calibration.weights_for(say.sum()) * say[:, None]
    votes = np.einsum("ws,wst->wt", weights, ratios)  # each word's part in each slot's log odds
    chances = np.exp(votes.sum(axis=0) - votes.sum(axis=0).max())
    chances = (1 - _DOUBT) * chances / chances.sum() + _DOUBT / len(chances)
    support = votes @ chances - votes.mean(axis=1)
    top, by_share = cosine.largest(support, topn), np.lexsort((-slots.shares, slots.of_period))
    largest = by_share[slots.of_period.searchsorted(votes[top].argmax(axis=1))]
    favourites = np.where(np.ptp(votes[top], axis=1) > 0, largest, -1)
    columns = {"support": support[top], "points_to": period_column(model)[favourites], "uses": uses[top]}
    by_period = pd.Series(chances[slots.of_period] * slots.shares, period_index(model).view(), name="probability")
    return by_period, pd.DataFrame(columns, index=word_index(model, rows[top]))


@once_per_model
def rules_of(model: Parts) -> "Rules":
    """Return the rules that the model saved, or else as much of them as its vocabulary shows."""
    from timevec.corpus.rules import Rules
    from timevec.corpus.tokenize.tokenizer import NUMBER, Tokenizer

    if (saved := model.parameters.get("rules")) is not None:
        return Rules.from_json(saved)
    tokenizer = Tokenizer(
        lowercase=all(word == word.lower() for word in model.words),
        keep_numbers=NUMBER not in model and any(map(str.isdigit, model.words)),
    )
    phrases = [parts for word in model.words if len(parts := word.split("_")) > 1 and all(parts)]
    return Rules.of(tokenizer, phrases or None)


def _count_words(model: Parts, text: Text, tokenizer: Splitting) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of the model's words that ``text`` uses, and how often it uses each."""
    from timevec.corpus import Corpus

    if not isinstance(text, Iterable) or isinstance(text, bytes | dict):
        raise TypeError(f"text must be a string or a list of tokens, got {text!r:.80}")
    if not isinstance(text, str):
        text, tokenizer = list(text), tokenizer or str.split
        if any(isinstance(token, str) and len(token.split()) > 3 and token not in model for token in text):
            raise ValueError("a list is taken as the tokens of one text, but this one holds texts; give one at a time")
    elif tokenizer is None and rules_of(model).layer != "form":
        raise ValueError("the model knows lemmas; give a list of the text's lemmas, or a tokenizer= that makes them")
    options = rules_of(model).options(tokenizer)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "none of the phrases occurs|skipped documents with no words")
        # The second document keeps the corpus from being empty, and is in a period of its own.
        try:
            corpus = Corpus([(1, text), (2, ["."])], keep_text=False, **options)
        except ValueError as error:
            raise ValueError(str(error).removeprefix("item 0: ")) from error
    counts = corpus.counts.toarray()[:-1].sum(axis=0)
    is_known = (counts > 0) & np.array([word in model for word in corpus.words])
    if not is_known.any():
        raise ValueError("the text has no word that the model knows" if counts.any() else "the text has no words")
    if 2 * counts[is_known].sum() < counts.sum():
        warn(
            f"the model knows only {counts[is_known].sum():,} of the text's {counts.sum():,} words, so the text is "
            "unlike its corpus in language, spelling or subject, and the answer means little",
        )
    return model.rows(corpus.words[token] for token in np.flatnonzero(is_known)), counts[is_known]
