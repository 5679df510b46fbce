"""The report's prose: what the texts are, what the report lacks, and how it was made."""

from typing import Any

import numpy as np

from timevec import __version__
from timevec.corpus import Corpus
from timevec.time.days import Days, calendar_date, years
from timevec.time.periods import abridged, judged_periods
from timevec.vectors import TemporalVectors
from timevec.vectors.measured import is_measured
from timevec.views import highlights
from timevec.views.report.vocabulary import has_q_values, is_models_text

_NO_SETTINGS = {"method", "comment", "training", "advice"}
_OPEN_END = "the end of the texts"
_MOST_ITEMS = 12  # of a setting that is a list
_VECTORS = {
    **dict.fromkeys(("procrustes", "linear", "local"), "Word vectors were trained for each period and then aligned"),
    "sequential": "Word vectors were trained on each period in turn, starting from those of the period before",
    "compass": "Word vectors were trained for each period against context vectors shared by all periods",
    "TimeWord2Vec": "Skip-gram word vectors that may change from period to period were trained on all the texts",
}


def _years(model: TemporalVectors, corpus: Corpus | None) -> Days | None:
    """Return the years of the texts, if the corpus tells them and the periods are made of years."""
    if corpus is None or not corpus.has_documents or corpus.originals is None:
        return None
    if model.timeline.unit != "year" or not is_models_text(model, corpus):
        return None
    return years(*(calendar_date(int(day))[0] for day in (corpus.document_days.min(), corpus.document_days.max())))


def period_names(model: TemporalVectors, corpus: Corpus | None) -> tuple[list[str], list[tuple[str, str]]]:
    """Return each period's name, and what to call its start and end in naming a span of several.

    A decade may run past the last text, or into the future, and no change is to be dated there.
    """
    spans = list(model.timeline.spans)
    if not spans:
        return model.timeline.descriptions, [(name, name) for name in model.timeline.descriptions]
    if known := _years(model, corpus):
        for end in (0, -1):
            spans[end] = Days(max(known.first, spans[end].first), min(known.last, spans[end].last))
    ends = list(map(highlights.ends_of, spans))
    if model.timeline.unit == "year" and not known and len(set(ends[-1])) > 1:
        ends[-1] = ends[-1][0], _OPEN_END
    return list(map(highlights.name_of, spans)), ends


def texts(model: TemporalVectors, corpus: Corpus | None) -> str:
    """Say what was read."""
    what = "The texts have"
    if corpus is not None and is_models_text(model, corpus):
        what = "The texts are n-grams, short runs of words with their counts. They have"
        if corpus.has_documents:
            what = f"The texts are {len(corpus.document_order):,} documents with"
    names, ends = period_names(model, corpus)
    span = f"the first {names[0]} and the last {names[-1]}"
    if ends[-1][1] != _OPEN_END:
        span = f"from {ends[0][0]} to {ends[-1][1]}"
    size = model.period_tokens.sum()
    length = f"{size / 1e6:,.1f} million" if size >= 1e6 else f"{size:,}"
    return f"{what} {length} words in all, divided into {len(names):,} periods, {span}."


def limits(model: TemporalVectors, corpus: Corpus | None) -> list[str]:
    """Say what this report lacks, and why."""
    found = []
    if not model.changes.tested:
        found.append(
            "This method gives no q-values: it has no test against chance. Any of these changes may be noise, "
            "above all those of rare words."
        )
    elif not has_q_values(model):
        found.append(
            "There are no q-values, which test a change against chance: the texts are too few or too short to tell "
            "change in time from differences between sources. The list shows only how these texts differ."
        )
    if "kind" not in model.changes.columns:
        found.append("This model does not tell a change of sense from a new name or phrase, nor how sure a date is.")
    if has_q_values(model) and "change_high" not in model.changes.columns:
        found.append("This model has no intervals for its sizes, so it cannot show that any word was steady.")
    if corpus is None:
        found.append("This report was made without the texts, so it has no senses, first uses or quoted sentences.")
    elif corpus.originals is None or not corpus.originals.texts.starts[-1]:
        found.append("The text as it was written was not kept, so quotations show only the words that were counted.")
    if corpus is not None and not is_models_text(model, corpus):
        given, trained = corpus.period_tokens.sum(), model.period_tokens.sum()
        found.append(
            f"Senses and sentences come from texts of {given:,} words, but the changes were measured on {trained:,}."
        )
    (names, _), spans = period_names(model, corpus), model.timeline.spans
    if gaps := [Days(spans[after - 1].last + 1, spans[after].first - 1) for after in highlights.breaks(model.timeline)]:
        found.append(f"Long gaps with no text: {abridged(list(map(highlights.name_of, gaps)))}.")
    if small := [names[period] for period in np.flatnonzero(~judged_periods(model.period_tokens))]:
        found.append(f"Periods with too little text to judge: {abridged(small)}.")
    return found


def method(model: TemporalVectors, corpus: Corpus | None) -> str:
    """Describe the method in a paragraph that can go into a paper."""
    saved = model.parameters
    name = f"{saved['method']}, {saved['solver']} solver" if "solver" in saved else saved["method"]
    sentences = [
        f"Changes in the use of words were measured with timevec ({name}).",
        texts(model, corpus),
        f"The vocabulary has {len(model.words):,} words.",
        f"{_VECTORS.get(saved['method'], 'Each word has a vector in each period')} ({model.vector_size} dimensions).",
    ]
    has_intervals = "change_high" in model.changes.columns
    if updates := sum(saved.get("updates", [])):
        sentences.append(f"The last {updates:,} of the periods were added to the trained model by an update.")
    if has_q_values(model):
        test = "a difference between its contexts before and after some date, allowing for the search over dates"
        if has_intervals:
            test = "a change in its mean context, sudden or gradual, on which different sources agree"
        sentences.append(
            f"Each word with enough uses was tested for {test}. At a false discovery rate of {model.fdr:g}, "
            f"{np.count_nonzero(model.changes.q_value <= model.fdr):,} of the "
            f"{np.count_nonzero(~np.isnan(model.changes.q_value)):,} words tested changed."
        )
    else:
        sentences.append("No test of significance was made.")
    if saved.get("groups"):
        sentences.append(f"Documents with the same “{saved['groups']}” counted as one source.")
    if saved.get("control"):
        sentences.append(f"Change was sought within each value of “{saved['control']}”.")
    sentences.append(
        "The size of a change is the share of the likeness between a word's contexts that is lost across its date, "
        + ("shrunk by its uncertainty. Sizes and dates" if has_intervals else "reduced where evidence is weak. Dates")
        + " have 90% intervals."
        if is_measured(model)
        else "The size of a change is a distance between the word's vectors before and after its date."
    )
    sentences.append("Neighbours are the nearest words by the cosine of their vectors.")
    if corpus is not None:
        sentences.append("Senses were found by clustering a word's uses by their contexts; shares have 90% intervals.")
    return " ".join([*sentences, f"The report was made with timevec {__version__}."])


def settings(parameters: dict[str, Any]) -> list[str]:
    """Return each setting as ``name=value``, those of reading included."""
    found = []
    for name, value in parameters.items():
        if name in _NO_SETTINGS or value is None or value == []:
            continue
        if isinstance(value, dict) and name != "phrases":
            found += settings(value)
        elif isinstance(value, list | dict) and len(value) > _MOST_ITEMS:
            found.append(f"{name}=({len(value):,} values)")
        else:
            found.append(f"{name}={value}")
    return found
