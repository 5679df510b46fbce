"""Words and periods as the indexes and columns of the tables that queries return."""

from typing import Any

import numpy as np
import pandas as pd

from timevec.vectors.parts import Parts, once_per_model


@once_per_model
def vocabulary_index(model: Parts) -> pd.Index:
    """Return all words. An answer takes a view of this or of `period_index`, as its user may rename it."""
    return pd.Index(model.words, dtype=str, name="word")


def word_index(model: Parts, rows: np.ndarray) -> pd.Index:
    """Return the words in ``rows``."""
    return vocabulary_index(model).take(rows)


@once_per_model
def period_index(model: Parts) -> pd.Index:
    """Return the labels of all periods."""
    return pd.Index(model.periods, name="period", tupleize_cols=False)


def period_labels(labels: pd.Index, periods: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """Return the ``labels`` of some periods, missing where a period is -1, without turning years into floats."""
    return pd.Series(labels).convert_dtypes().array.take(periods, allow_fill=True)


@once_per_model
def period_column(model: Parts) -> Any:
    """Return the `period_labels` of all periods, then a missing one, which -1 picks."""
    labels = period_labels(period_index(model), np.append(np.arange(len(model.periods)), -1))
    return labels.to_numpy() if isinstance(labels, pd.arrays.NumpyExtensionArray) else labels
