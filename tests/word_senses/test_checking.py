import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.word_senses.rectifying import CheckedSample

NAMES = {1: "farm", 2: "office"}


@pytest.fixture(scope="module")
def mouse(sense_model, sense_corpus):
    return tv.senses(sense_model, sense_corpus, "mouse")


@pytest.fixture(scope="module")
def careless(sense_model, sense_corpus, mouse):
    """Senses that take every second mouse of the farm for one of the office."""
    labels = mouse.uses["sense"].mask(np.arange(390) % 2 == 0, 2)
    return tv.senses(sense_model, sense_corpus, "mouse", seeds=labels.sort_values()).corrected(names=NAMES)


def test_a_sample_grows_at_its_end_and_is_the_same_in_other_periods(mouse, sense_model, sense_corpus):
    sample = mouse.to_check(50)
    assert sample["checked"].isna().all()
    assert sample.drop(columns="checked").equals(mouse.uses.loc[sample.index])
    assert mouse.to_check(1000).index[:50].equals(sample.index)
    assert tv.senses(sense_model, sense_corpus.with_period(1), "mouse").to_check(50).index.equals(sample.index)
    assert mouse.corrected(sample).high.equals(mouse.high)


def test_names_rename_and_merge(sense_model, sense_corpus):
    bar = tv.senses(sense_model, sense_corpus, "bar")
    merged = bar.corrected(names={1: "sea", 2: "land", 3: "land"})
    np.testing.assert_allclose(merged.shares["land"], bar.shares[2] + bar.shares[3])
    assert (merged.uses["sense"] == bar.uses["sense"].map({1: "sea", 2: "land", 3: "land"})).all()
    assert list(merged.examples(1).index) == [("sea", 1), ("land", 1)]
    assert list(bar.labels.index) == [1, 2, 3]


def test_a_sample_in_new_names_alone_draws_a_warning(mouse):
    with pytest.warns(UserWarning, match="use names="):
        mouse.corrected(mouse.to_check(30).assign(checked=lambda table: table["topic"]))


def test_chosen_uses_are_fixed_but_speak_for_no_others(mouse):
    first, second, third = mouse.first_uses().loc[1, "use"]
    fixed = mouse.corrected(pd.Series({first: "2.0", second: " Office", third: "toy"}), NAMES)
    assert fixed.uses.loc[[first, second, third], "sense"].tolist() == ["office", "office", "toy"]
    assert fixed.first_uses().loc[("office", 1), "use"] == first
    np.testing.assert_allclose(fixed.shares.loc[1950], np.array([87, 2, 1]) / 90, atol=1e-3)
    assert "no full draw" in repr(fixed)
    assert fixed.corrected(pd.Series({third: 1})).uses.loc[[first, third], "sense"].tolist() == ["office", "farm"]


@pytest.mark.parametrize("max_uses", [None, 200])
def test_a_random_sample_corrects_the_shares(careless, mouse, sense_model, sense_corpus, max_uses):
    senses = careless if max_uses is None else tv.senses(sense_model, sense_corpus, "mouse", max_uses=max_uses)
    sample = senses.to_check(150).assign(checked=lambda table: table["topic"])
    fixed = senses.corrected(
        sample.drop(sample.index[5:100:10]).sort_values("time"), None if max_uses is None else NAMES
    )
    assert "140 drawn at random" in repr(fixed)
    assert (
        (fixed.shares["office"] - mouse.shares[2]).abs().mean()
        < 0.1
        < (careless.shares["office"] - mouse.shares[2]).mean()
    )
    np.testing.assert_allclose(fixed.shares.sum(axis=1), 1)
    assert fixed.shares_by("topic").loc[("farm", "farm"), "share"] > 0.9
    assert fixed.to_check(150)["checked"].count() == 140


def test_a_sense_that_the_sample_refutes_does_not_rise(mouse):
    assert mouse.corrected(mouse.to_check(60).assign(checked=1)).rising is None


def test_nothing_is_in_doubt_when_all_is_checked(careless):
    fixed = careless.corrected(careless.uses["topic"])
    for table in (fixed.low, fixed.shares, fixed.high):
        np.testing.assert_allclose(table["office"], [0, 0.1, 0.5, 0.8])


@pytest.mark.parametrize(("right", "most_width"), [(0.5, 1.05), (0.75, 0.97), (0.95, 0.65)])
@pytest.mark.parametrize("size", [240, 4000])
def test_corrected_intervals_hold_however_wrong_the_guesses(right, most_width, size):
    rng, groups, ones, held, widths = np.random.default_rng(0), np.arange(size) % 4, np.ones(size), [], []
    for _ in range(300):
        truth = 1 * (rng.random(size) < np.array([0.15, 0.3, 0.5, 0.8])[groups])
        guesses, is_drawn = np.eye(2)[truth ^ (rng.random(size) > right)], rng.permutation(size) < 100
        ours, alone = (
            CheckedSample(own, np.where(is_drawn, truth, -1), is_drawn * 100 / size, ones, ones).shares(groups, 4, 0.9)
            for own in (guesses, 0 * guesses)
        )
        true = np.bincount(groups, truth) * 4 / size
        held.append((ours.low[:, 1] <= true) & (true <= ours.high[:, 1]))
        widths.append([(own.high - own.low).mean() for own in (ours, alone)])
    assert 0.87 < np.mean(held) < 0.95
    assert np.divide(*np.mean(widths, axis=0)) < most_width


def test_bad_checks_are_refused(mouse):
    sample, use = mouse.to_check(20), mouse.uses.index[0]
    for arguments, message in [
        ((sample.drop(columns="checked"),), "a column 'checked'"),
        ((sample.assign(checked=1).reset_index(drop=True),), "not the number of a use"),
        ((pd.Series([1, 2], [use, use]),), "more than one sense"),
        ((None, {3: "x"}), r"some of \[1, 2\]"),
        ((None, {1: " "}), "new names"),
        ((sample.assign(checked=1, sense=3 - sample["sense"]),), "may mean others"),
        ((sample.assign(sense=sample["sense"].mask(sample.index == sample.index[3], "toy")),), "nothing in 'checked'"),
    ]:
        with pytest.raises(ValueError, match=message):
            mouse.corrected(*arguments)


def test_intervals_widen_where_the_errors_gather():
    rng, groups, ones, held = np.random.default_rng(0), np.arange(4000) % 4, np.ones(4000), []
    for _ in range(300):
        truth, is_drawn = 1 * (rng.random(4000) < 0.4), rng.permutation(4000) < 100
        guesses = np.eye(2)[truth ^ (rng.random(4000) < np.array([0.5, 0.02, 0.02, 0.02])[groups])]
        ours = CheckedSample(guesses, np.where(is_drawn, truth, -1), is_drawn / 40, ones, ones).shares(groups, 4, 0.9)
        held.append(ours.low[0, 1] <= truth[groups == 0].mean() <= ours.high[0, 1])
    assert np.mean(held) > 0.83


def test_the_ends_of_an_interval_are_whole_uses(careless):
    fixed = careless.corrected(careless.to_check(380).assign(checked=lambda table: table["topic"]))
    counts = fixed.low.mul(fixed.counts, axis=0)
    np.testing.assert_allclose(counts, counts.round(), atol=1e-6)


def test_a_thin_period_gets_more_than_its_share_of_the_checks(sense_texts, sense_model):
    is_thinned = (sense_texts["year"] > 1952) & (sense_texts["year"] < 1960)
    senses = tv.senses(sense_model, tv.Corpus.from_table(sense_texts[~is_thinned], period=10), "mouse")
    assert (senses.to_check(100)["period"] == 1950).mean() > 1.3 * senses.counts[1950] / senses.counts.sum()
