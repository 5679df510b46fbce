"""A few facts about a model, as they are shown to people."""

import numpy as np
import pandas as pd

from timevec.time.periods import abridged, judged_periods
from timevec.vectors.parts import Parts
from timevec.vectors.ranking import change_scores
from timevec.vectors.verdicts import verdicts

# Among a model's extras: the witnesses of each period, and the groups, ids or pieces of text that they were made of.
WITNESSES_BY_PERIOD, TEXTS_BY_PERIOD = "design.witnesses", "design.texts"
_MOST_LISTED = 24  # periods


def summary(model: Parts) -> dict[str, str]:
    """Return a few facts about the model, by name, as they are shown to people."""
    solver = f" ({model.parameters['solver']} solver)" if "solver" in model.parameters else ""
    facts = {
        "method": f"{model.parameters['method']}{solver}",
        "periods": f"{len(model.periods):,}, from {model.periods[0]} to {model.periods[-1]}",
        "tokens": f"{model.period_tokens.sum():,}",
        "words": f"{len(model.words):,}, in {model.vector_size} dimensions",
        "words that move": f"{model.word_vectors.moves.sum():,}",
    }
    small = np.flatnonzero(~judged_periods(model.period_tokens) & (model.period_tokens > 0)).tolist()
    if small:
        facts["too small to judge"] = abridged([str(model.periods[period]) for period in small])
    if WITNESSES_BY_PERIOD in model.extras:
        facts["witnesses by period"] = _witnesses(model)
    scores = change_scores(model)
    is_found = model.changes.q_value <= model.fdr if model.changes.tested else scores > 0
    if model.changes.tested:
        facts[f"changes with q ≤ {model.fdr:g}"] = f"{np.count_nonzero(is_found):,}"
    if "p_value" in model.changes.columns:
        facts["by verdict"] = _counted(verdicts(model))
    if advice := model.parameters.get("advice"):
        facts["why little is found"] = advice
    facts["most changed"] = ", ".join(scores[is_found].dropna().nlargest(5).index) or "none"
    if "kind" in model.changes.columns and is_found.any():
        kinds = pd.Series(model.changes.columns["kind"], scores.index)[is_found]
        facts["by kind"] = _counted(kinds)
        facts["most changed in sense"] = ", ".join(scores[kinds.index[kinds == "sense"]].nlargest(5).index) or "none"
    return facts


def are_witnesses_guessed(model: Parts) -> bool:
    """Whether texts were linked by their style, so that no number of witnesses is a fact."""
    return not np.array_equal(model.extras.get(WITNESSES_BY_PERIOD, 0), model.extras.get(TEXTS_BY_PERIOD, 0))


def _counted(values: pd.Series) -> str:
    return ", ".join(f"{count:,} {value}" for value, count in values.value_counts(sort=False).items())


def _witnesses(model: Parts) -> str:
    witnesses, texts = model.extras[WITNESSES_BY_PERIOD], model.extras[TEXTS_BY_PERIOD]
    own = witnesses[witnesses > 0]
    listed = " / ".join(f"{count:,}" for count in witnesses.tolist())
    if len(witnesses) > _MOST_LISTED:
        listed = f"from {own.min():,} to {own.max():,}, and {np.median(own):,.0f} in the typical period"
    if (groups := model.parameters.get("groups")) is not None:
        return f"{listed} (named by {groups!r})"
    if not are_witnesses_guessed(model):
        return f"{listed} (each text is taken for one; groups= names their authors)"
    return f"{listed} (a guess from the style of {texts.sum():,} texts; groups= names them)"
