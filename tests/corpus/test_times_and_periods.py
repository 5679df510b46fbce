import datetime as dt
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from corpus_checks import by_period, seeded
from hypothesis import given
from hypothesis import strategies as st

from timevec import Corpus
from timevec.time.days import calendar_date, day_number, years
from timevec.time.periods import MAX_PERIODS, Binning, Timeline, describe
from timevec.time.times import parse_time

SPELLINGS = {
    "1985": [1985, 1985.0, 1985.5, np.int16(1985), " 1985 ", "1985.0", "1985,0", "1,985", "c. 1985", "1985-00-00"],
    "-44": [-44, "-44", "44 BC", "44 B.C.E."],
    "1950-1959": ["1950s", "1950-1959"],
    "1985-03": ["1985-03", "03/1985", "March 1985", pd.Period("1985-03"), np.datetime64("1985-03")],
    "1985-04 to 1985-06": ["1985Q2", "Q2 1985", "1985 Apr-Jun", "avril-juin 1985", "1985 Apr-1985 Jun"],
    "1601-03-25": ["1601-03-25", "25 March 1601", "March 25th, 1601", "25.03.1601", "3/25/1601", dt.date(1601, 3, 25)],
    "1985-03-04": [
        "1985-03-04T23:30:00-05:00",
        "1985/3/4",
        19850304,
        "Mon, 04 Mar 1985 10:00:00 +0100",
        "Mon Mar 04 10:00:00 +0000 1985",
        "4-Mar-1985",
        "1985年3月4日",
        "Montag, 4. März 1985, 10:30 Uhr",
        "lundi 4 mars 1985",
        "mar, 4 de mar de 1985",
        "4 марта 1985 г.",
        "1985. március 4.",
        "4 मार्च 1985",
        pd.Timestamp("1985-03-04 23:00", tz="America/New_York"),
        np.datetime64("1985-03-04T23:59:59.999999999"),
    ],
}


@pytest.mark.parametrize(("expected", "time"), [(key, time) for key, times in SPELLINGS.items() for time in times])
def test_spellings_of_a_time(expected, time):
    assert {describe(days) for days in parse_time(time).readings} == {expected}


@pytest.mark.parametrize(
    ("time", "time_format", "expected"),
    [
        ("03/04/85", "%d/%m/%y", "1985-04-03"),
        ("03/04/1985 10:30", "%m/%d/%Y", "1985-03-04"),
        (198503, "%Y%m", "1985-03"),
        (478785600, "unix", "1985-03-04"),
        ("478785600000", "unix_ms", "1985-03-04"),
        (31110, "excel", "1985-03-04"),
    ],
)
def test_time_format(time, time_format, expected):
    assert describe(parse_time(time, time_format).readings[0]) == expected


@pytest.mark.parametrize(
    "time",
    [
        "3/4/85",
        "March 4",
        "4-Mar-85",
        "1985-02-30",
        "9 listopada 2015",
        "vor März 1850",
        "soon",
        478785600,
        True,
        [1985],
        1e999,
    ],
)
def test_a_time_that_would_need_a_guess_is_refused(time):
    with pytest.raises(ValueError, match=r"item 1: cannot read.*time_format="):
        Corpus([(1, "a b"), (time, "a b")])


@pytest.mark.parametrize("time", [None, "", " ", np.nan, pd.NaT, pd.NA, np.datetime64("NaT")])
def test_a_missing_time_is_refused(time):
    with pytest.raises(ValueError, match="item 0: the time is missing"):
        Corpus([(time, "a b")])


@seeded
@given(st.text("0123456789-/.: TQWMarch,s", max_size=14) | st.text(max_size=10) | st.floats() | st.integers())
def test_any_value_is_a_time_or_a_clear_error(value):
    try:
        readings = parse_time(value).readings
    except ValueError as error:
        assert "time" in str(error)
    else:
        assert readings and all(first <= last for first, last in readings)


@seeded
@given(st.integers(-4_000_000, 2_900_000))
def test_the_calendar_agrees_with_numpy(day):
    year, month, day_of_month = calendar_date(day)
    assert np.datetime64(day, "D") == np.datetime64(f"{year:05}-{month:02}-{day_of_month:02}")
    assert day_number(year, month, day_of_month) == day
    assert years(year, year) == (day_number(year), day_number(year, 12, 31))


@seeded
@given(st.dates(dt.date(1500, 1, 1), dt.date(2500, 1, 1)), st.sampled_from(["quarter", "month", "week", "day"]))
def test_short_periods_agree_with_pandas(date, unit):
    timeline = Corpus([(date, "a b")], period=unit, time_format="year").timeline
    assert timeline.labels == [pd.Period(date, unit[0].upper())]
    assert timeline.index(date) == timeline.index(timeline.labels[0]) == 0


def test_a_period_is_labelled_by_its_start_and_found_by_any_time_inside():
    timeline = Corpus([(1967, "a"), (-44, "b"), ("1950-01-01", "c")], period=10).timeline
    assert timeline.labels == [-50, 1950, 1960]
    assert timeline.years.tolist() == [-50, 1950, 1960]
    assert [timeline.index(time) for time in (-41, 1959, "1960-01-01", dt.date(1969, 12, 31))] == [0, 1, 2, 2]
    with pytest.raises(ValueError, match="1970 is in no period; the periods are -50 to -41, 1950-1959, 1960-1969"):
        timeline.index(1970)


def test_spans_may_be_empty_and_count_what_is_outside():
    corpus = Corpus([(1972, "a"), (1973, "b"), (1988, "c")], period=[(1988, 2004), (1900, 1910), (1956, 1972)])
    assert by_period(corpus) == {1900: [], 1956: [["a"]], 1988: [["c"]]}
    assert corpus.skipped == {"documents outside the spans of period=": 1}


def test_spans_of_dates():
    spans = [("2020-01-01", "2020-03-10"), ("2020-03-11", "2020-12-31")]
    corpus = Corpus([("2020-03-10", "before"), ("2020-03-11", "after")], period=spans)
    assert by_period(corpus) == {pd.Period("2020-01-01"): [["before"]], pd.Period("2020-03-11"): [["after"]]}


@pytest.mark.parametrize("period", [0, -5, 2.5, True, "decades", [], (1950, 1960), [(1960, 1950)], [(1, 5), (5, 9)]])
def test_a_bad_period_is_refused(period):
    with pytest.raises(ValueError, match=r"period|overlap"):
        Corpus([(1950, "a")], period=period)


def test_a_time_coarser_than_the_period_is_refused():
    with pytest.raises(ValueError, match="1985 does not fit in one period"):
        Corpus([(1985, "a")], period="month")


def test_day_and_month_are_never_guessed():
    unclear = [("01/02/2024", "a"), ("03/04/2024", "b")]
    assert Corpus(unclear).periods == [2024]
    with pytest.raises(ValueError, match=r"'01/02/2024' could be 2024-02-01 or 2024-01-02.*time_format='%d/%m/%Y'"):
        Corpus(unclear, period="month")

    def months(pairs, **options):
        return [period.month for period in Corpus(pairs, period="month", **options).periods]

    assert months(unclear, time_format="%d/%m/%Y") == [2, 4]
    assert months([*unclear, ("25/12/2024", "c")]) == [2, 4, 12]
    assert months([*unclear, ("12/25/2024", "c")]) == [1, 3, 12]
    with pytest.raises(ValueError, match="written both ways"):
        months([*unclear, ("25/12/2024", "c"), ("12/25/2024", "d")])
    with pytest.raises(ValueError, match="only one of which is in the spans"):
        Corpus(unclear, period=[("2024-01", "2024-01")])


@pytest.mark.parametrize(
    ("keys", "labels"),
    [
        ([2000, 1990], [1990, 2000]),
        (["late", "early"], ["late", "early"]),
        (["2020-02", "2020-01"], [pd.Period("2020-01"), pd.Period("2020-02")]),
        ([(1988, 2004), (1956, 1972)], [1956, 1988]),
        (list(pd.period_range("2020Q1", periods=2, freq="Q")), [pd.Period("2020Q1"), pd.Period("2020Q2")]),
    ],
)
def test_a_timeline_from_keys_survives_json(keys, labels):
    timeline = Timeline.from_json(json.loads(json.dumps(Timeline.from_keys(keys).to_json())))
    assert timeline.labels == labels
    assert sorted(map(timeline.index, keys)) == [0, 1]


def test_too_many_periods_are_refused_without_reading_on():
    days = iter(range(10 * MAX_PERIODS))
    with pytest.raises(ValueError, match="more than 20,000 periods"):
        Corpus(((dt.date.fromordinal(day + 1), "a") for day in days), period="day")
    assert next(days) == MAX_PERIODS + 1


def test_periods_is_light_to_import():
    code = "import sys, timevec.time.periods; print({'pandas', 'scipy', 'gensim'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("period", [None, 10, "quarter", "month", "week", "day"])
def test_a_period_can_be_asked_for_as_it_is_printed(period):
    binning = Binning(period)
    timeline = binning.timeline(binning.span_of(day) for day in (-1, 18_350))
    assert [timeline.index(str(label)) for label in timeline.labels] == [0, 1]
    assert [timeline.index(description) for description in timeline.descriptions] == [0, 1]
