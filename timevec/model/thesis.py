"""The six models of the thesis's section 5.2, as parameters of `TimeWord2Vec`."""

from typing import Any

import numpy as np

from timevec.solvers.options import Smoothing
from timevec.support import checks
from timevec.support.cautions import warn
from timevec.time.periods import Timeline

SMOOTHING_YEARS = 10

# What defines each model. REG and SREG leave the penalty to be chosen, and 10YS and SREG the width in periods.
MODELS: dict[str, dict[str, Any]] = {
    "STM": {"order": "chronological", "penalty": 0, "smoothing": None},
    "BASE": {"order": "random", "penalty": 0, "smoothing": None},
    "FS": {"order": "random", "penalty": 0, "smoothing": "full"},
    "10YS": {"order": "random", "penalty": 0},
    "REG": {"order": "random", "smoothing": None},
    "SREG": {"order": "random"},
}


def thesis_parameters(name: str, timeline: Timeline, given: dict[str, Any]) -> dict[str, Any]:
    """Return the ``given`` parameters together with those that define the model ``name``."""
    name = name.upper() if isinstance(name, str) else name
    checks.one_of("name", name, MODELS)
    fixed = {"solver": "online", **MODELS[name]}
    for parameter, value in fixed.items():
        if not np.array_equal(given.get(parameter, value), value):
            raise ValueError(
                f"{parameter} must be {value!r} in {name}, got {given[parameter]!r}; "
                "for a model of your own, call TimeWord2Vec(corpus, solver='online', ...)"
            )
    parameters = given | fixed
    if "smoothing" not in parameters:
        parameters["smoothing"] = ten_year_triangle(timeline)
    return parameters


def ten_year_triangle(timeline: Timeline) -> Smoothing:
    """Equation 3.15, by the years between the periods' starts: a whole number, if one is equal to it."""
    years = timeline.years
    if years is None:
        raise ValueError("periods with plain labels have no years to smooth over; give smoothing= a number of periods")
    gaps = np.diff(years)
    if gaps.min() >= SMOOTHING_YEARS:
        warn(
            f"periods start {gaps.min():g} or more years apart, so {SMOOTHING_YEARS}-year smoothing changes "
            "nothing; use shorter periods, or give smoothing= a number of periods",
        )
        return None
    if np.ptp(gaps) == 0 and SMOOTHING_YEARS % gaps[0] == 0:
        return int(SMOOTHING_YEARS / gaps[0])
    return lambda period, earlier: max(SMOOTHING_YEARS - (years[period] - years[earlier]), 0)
