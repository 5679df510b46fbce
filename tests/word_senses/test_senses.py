import pickle

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec.own_words.proportions import measure
from timevec.word_senses.dividing import Contexts, divide
from timevec.word_senses.mixture import Mixture
from timevec.word_senses.rising import rising_sense
from timevec.word_senses.time_prior import is_isolated, posterior

OFFICE_SHARES = [0, 0.1, 0.5, 0.8]


@pytest.fixture(scope="module")
def mouse(sense_model, sense_corpus):
    return tv.senses(sense_model, sense_corpus, "mouse")


def test_senses_are_labelled_and_numbered_from_the_oldest(mouse, sense_corpus, vocabularies):
    assert list(mouse.labels.index) == [1, 2]
    assert set(mouse.labels[1].split(", ")) <= vocabularies["farm"]
    assert set(mouse.labels[2].split(", ")) <= vocabularies["office"]
    assert mouse.uses.drop(columns=["sense", "probability"]).equals(sense_corpus.concordance("mouse"))
    assert (mouse.uses["sense"] == mouse.uses["topic"].map({"farm": 1, "office": 2})).all()
    assert list(mouse.examples().index) == [(sense, rank) for sense in (1, 2) for rank in (1, 2, 3)]
    assert all(set(text.split()) & vocabularies["office"] for text in mouse.examples().loc[2, "sentence"])


def test_shares_are_measured_and_a_small_sense_survives(mouse):
    assert list(mouse.shares.index) == [1950, 1960, 1970, 1980]
    np.testing.assert_allclose(mouse.shares[2], OFFICE_SHARES, atol=0.01)
    np.testing.assert_allclose(mouse.shares.sum(axis=1), 1)
    assert ((mouse.low <= mouse.shares) & (mouse.shares <= mouse.high)).all(axis=None)
    assert list(mouse.counts) == [90, 100, 100, 100]


def test_first_uses_go_by_the_documents_own_times(mouse):
    office = mouse.uses[mouse.uses["topic"] == "office"]
    assert list(mouse.first_uses(7).loc[2, "time"]) == sorted(office["time"])[:7]
    assert list(mouse.summary()["first"]) == [1950, office["time"].min()]


def test_a_use_alone_long_before_its_sense_is_not_first():
    priors = np.repeat([[0.96, 0.04], [0.5, 0.5]], [300, 100], axis=0).T
    odds = np.r_[np.full(300, 1e-3), np.tile([1e3, 1e-3], 50)]
    odds[20] = 1e3
    memberships = posterior(np.stack([np.ones(400), odds]), priors)
    is_listed = (memberships > 0.95) & ~is_isolated(memberships, priors)
    assert list(np.flatnonzero(is_listed[1])[:2]) == [300, 302]
    assert is_listed[0, 0]


@pytest.mark.parametrize("batch", [10_000, 64])
def test_first_uses_pass_over_an_accident_unless_asked(sense_model, sense_corpus, mouse, monkeypatch, batch):
    senses, accident = tv.senses(sense_model, sense_corpus, "mouse"), mouse.first_uses(1).loc[(1, 1), "use"]
    found, place = senses._found, mouse.uses.index.get_loc(accident)
    found._priors[:, found._time.bins_of(found.days_of(found.periods == 0))] = [[0.9], [0.1]]
    found._known[place] = posterior(np.array([[1], [300]]), found.priors_of(np.array([place])).T).T
    monkeypatch.setattr("timevec.word_senses.result._FIRST_BATCH", batch)
    assert senses.first_uses(isolated=True).loc[(2, 1), "use"] == accident
    assert senses.first_uses().loc[2].equals(mouse.first_uses().loc[2])
    assert senses.summary().loc[2, "first"] == mouse.summary().loc[2, "first"]


def test_a_labelled_use_is_first_however_alone_it_stands(sense_model, sense_corpus, mouse):
    early = mouse.first_uses(1).loc[(1, 1), "use"]
    senses = tv.senses(sense_model, sense_corpus, "mouse", seeds={"old": ["cat"], "new": ["desk", early]})
    assert senses.first_uses().loc[("new", 1), "use"] == early


def test_a_blank_label_is_no_sense_and_spaces_and_capitals_do_not_count(sense_model, sense_corpus):
    table = sense_corpus.concordance("mouse").assign(sense="")
    table.loc[table.groupby("topic").head(2).index, "sense"] = table["topic"]
    table.loc[table.index[table["sense"] == "farm"][0], "sense"] = "farm "
    table.loc[table.index[table["sense"] == "office"][1], "sense"] = "Office"
    table.loc[table.index[table["sense"] == ""][0], "sense"] = "?"
    uses = tv.senses(sense_model, sense_corpus, "mouse", seeds=table).uses
    assert (uses["sense"] == uses["topic"]).all()


@pytest.mark.parametrize(("word", "count"), [("oat", 1), ("bank", 2), ("bar", 3)])
def test_the_number_of_senses_is_found(sense_model, sense_corpus, word, count):
    uses = tv.senses(sense_model, sense_corpus, word).uses
    assert uses["sense"].nunique() == len(uses[["sense", "topic"]].drop_duplicates()) == count


def test_one_sense_has_all_uses_and_an_unused_period_no_share(sense_model, sense_corpus):
    oat = tv.senses(sense_model, sense_corpus, "oat")
    for table in (oat.shares, oat.low, oat.high):
        np.testing.assert_array_equal(table[1], [1, 1, np.nan, 1])


@pytest.mark.parametrize(("word", "n"), [("mouse", 1), ("oat", 2), ("bar", 2), ("bank", 7), ("oat cat", 3)])
def test_n_fixes_the_number(sense_model, sense_corpus, word, n):
    senses = tv.senses(sense_model, sense_corpus, word, n=n)
    assert list(senses.labels.index) == list(senses.shares) == list(range(1, n + 1))
    np.testing.assert_allclose(senses.shares.dropna().sum(axis=1), 1)


def test_seeds_define_senses_by_words_or_by_labelled_uses(sense_model, sense_corpus):
    table = sense_corpus.concordance("bar")
    labelled = table.groupby("topic").head(2).assign(sense=table["topic"])
    by_words = {"law": ["judge"], "sea": ["ship", "tide"], "music": "drum"}
    mixed = by_words | {"sea": list(labelled.index[labelled["sense"] == "sea"])}
    for seeds in (
        by_words,
        mixed,
        labelled,
        labelled["sense"],
        labelled.reset_index(),
        dict(list(labelled.groupby("sense"))),
    ):
        uses = tv.senses(sense_model, sense_corpus, "bar", seeds=seeds).uses
        assert (uses["sense"] == uses["topic"]).all()


def test_seeds_overrule_the_clearest_division_and_labels_are_kept(sense_model, sense_corpus):
    table = sense_corpus.concordance("bar")
    odd = table.index[table["topic"] == "law"][0]
    uses = tv.senses(
        sense_model, sense_corpus, "bar", seeds={"a": ["song", "tune", odd], "b": ["ship", "judge", "tide", "jury"]}
    ).uses
    assert uses.loc[odd, "sense"] == "a"
    assert ((uses["sense"] == "a") == (uses["topic"] == "music")).drop(odd).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"word": "mouze"}, KeyError, "did you mean 'mouse'"),
        ({"word": "mouse mouse"}, ValueError, "never uses"),
        ({"n": 0}, ValueError, "n must be a whole number"),
        ({"n": 5, "max_uses": 4}, ValueError, "at most the number of uses"),
        ({"level": 90}, ValueError, "level must be"),
        ({"groups": "party"}, ValueError, "no column 'party'"),
        ({"seeds": {"a": ["cat"]}}, ValueError, "two senses or more"),
        ({"seeds": {"a": ["cat"], "b": []}}, ValueError, "a word or a use"),
        ({"seeds": {"a": ["cat"], "b": ["desks"]}}, KeyError, "did you mean 'desk'"),
        ({"seeds": {"a": ["cat"], "b": [10**9]}}, ValueError, "from the index of the word's concordance"),
        ({"seeds": {"a": ["cat"], "b": ["desk"]}, "n": 3}, ValueError, "leave n out"),
    ],
)
def test_bad_arguments_are_refused(sense_model, sense_corpus, options, error, message):
    with pytest.raises(error, match=message):
        tv.senses(sense_model, sense_corpus, **{"word": "mouse"} | options)


@pytest.mark.filterwarnings("ignore:the labelled uses are too few")
def test_labels_stay_on_their_uses_or_are_refused(sense_model, sense_corpus, mouse):
    first, last = mouse.uses.index[[0, -1]]
    with pytest.raises(ValueError, match=f"use {last} to more than one sense"):
        tv.senses(sense_model, sense_corpus, "mouse", seeds={"a": [last], "b": [last]})
    n_documents, periods = len(sense_corpus.documents), np.diff(sense_corpus.period_starts)
    backwards = np.arange(n_documents)[::-1], np.repeat(np.arange(len(periods)), periods)[::-1]
    other = sense_corpus.regroup(*backwards, sense_corpus.timeline)
    uses = tv.senses(sense_model, other, "mouse", seeds={"b": [last], "a": [first]}).uses
    assert uses.loc[[first, last], "sense"].tolist() == ["a", "b"]
    assert uses.loc[[first, last], "left"].equals(mouse.uses.loc[[first, last], "left"])
    fewer = sense_corpus.select(sense_corpus.documents["id"] != mouse.uses.loc[first, "document"])
    with pytest.raises(ValueError, match=f"got .*{first}"):
        tv.senses(sense_model, fewer, "mouse", seeds={"b": [last], "a": [first]})


def test_intervals_respect_groups_and_the_level(mouse, sense_model, sense_corpus, model_of):
    def width(senses):
        return (senses.high - senses.low).loc[1970, 1]

    by_topic = tv.senses(model_of(sense_corpus, groups="topic"), sense_corpus, "mouse")
    assert by_topic.shares.equals(mouse.shares)
    assert width(by_topic) > 1.5 * width(mouse)
    assert width(tv.senses(sense_model, sense_corpus, "mouse", groups="topic")) == width(by_topic)
    assert width(tv.senses(sense_model, sense_corpus, "mouse", level=0.5)) < width(mouse) / 2


@pytest.mark.parametrize("harping", [0.01, 0.5, 5])
def test_intervals_hold_the_true_share_however_witnesses_keep_to_a_sense(harping):
    rng, held = np.random.default_rng(0), []
    for _ in range(150):
        witnesses = np.repeat(np.arange(36), rng.integers(1, 30, 36))
        second = rng.random(len(witnesses)) < rng.beta(0.3 / harping, 0.7 / harping, 36)[witnesses]
        shares = measure(np.eye(2)[second * 1], np.ones(len(second)), witnesses // 12, witnesses, 3, 0.9)
        held += list((shares.low[:, 1] <= 0.3) & (shares.high[:, 1] >= 0.3))
    assert 0.86 < np.mean(held) < 0.97


def test_reprints_count_in_a_share_but_make_no_sense_and_no_certainty(mouse, sense_texts, model_of):
    copied = pd.concat([sense_texts] + [sense_texts[sense_texts["text"].str.contains("mouse|oat")]] * 7)
    corpus = tv.Corpus.from_table(copied, period=10, keep=["writer"])
    model = model_of(corpus)
    assert len(tv.senses(model, corpus, "oat").labels) == 1
    senses = tv.senses(model, corpus, "mouse")
    assert senses.counts.equals(8 * mouse.counts)
    assert senses.first_uses()["sentence"].is_unique
    np.testing.assert_allclose(senses.shares[2], OFFICE_SHARES, atol=0.01)
    assert (senses.high - senses.low).loc[1970, 1] > 0.15


def test_a_sample_gives_the_shares_and_every_use_still_gets_a_sense(sense_model, sense_corpus, mouse):
    sampled = tv.senses(sense_model, sense_corpus, "mouse", max_uses=160)
    assert "from a sample of 160" in repr(sampled)
    assert sampled.uses["sense"].equals(mouse.uses["sense"])
    assert ((sampled.low <= mouse.shares + 0.01) & (mouse.shares - 0.01 <= sampled.high)).all(axis=None)


def test_counts_weigh_in_the_shares(sense_texts, model_of):
    corpus = tv.Corpus.from_table(
        sense_texts.assign(n=1 + 3 * (sense_texts["topic"] == "office")), count="n", period=10
    )
    senses = tv.senses(model_of(corpus), corpus, "mouse")
    np.testing.assert_allclose(senses.shares[2], [0, 40 / 130, 0.8, 320 / 340], atol=0.02)


@pytest.mark.parametrize("texts", [["mouse"], ["mouse"] * 30, ["cat mouse", "desk mouse", "mouse"]])
def test_few_or_empty_contexts_give_one_sense(sense_model, texts):
    corpus = tv.Corpus([*((1950, text) for text in texts), *((year, "cat") for year in sense_model.periods)], period=10)
    senses = tv.senses(sense_model, corpus, "mouse")
    assert list(senses.uses["probability"]) == [1] * len(texts)
    assert "1 sense" in senses._repr_html_()


def test_a_finder_and_a_finer_corpus_give_the_same(mouse, sense_model, sense_corpus):
    assert tv.SenseFinder(sense_model, sense_corpus, ["oat", "mouse"]).senses("mouse").high.equals(mouse.high)
    yearly = tv.senses(sense_model, sense_corpus.with_period(1), "mouse")
    pd.testing.assert_frame_equal(yearly.shares, mouse.shares, atol=0.01)
    assert set(yearly.uses["period"]) == set(sense_model.periods)


def test_each_use_is_predicted_as_by_a_ridge_regression_without_it():
    rng = np.random.default_rng(0)
    vectors, targets = rng.normal(size=(40, 8)).astype(np.float32), rng.normal(size=40)
    directions = vectors - vectors.mean(axis=0)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    others = directions[1:]
    weights = np.linalg.solve(others.T @ others + 0.05 * 40 * np.eye(8), others.T @ (targets - targets.mean())[1:])
    assert Mixture(vectors, np.zeros(40, int)).held_out(targets)[0] == pytest.approx(directions[0] @ weights, abs=1e-4)


def test_a_word_outside_the_vocabulary_borrows_the_vector_of_its_stem_or_last_part(sense_model):
    texts = ["barn mouse", "barns mouse", "haybarn mouse", "barnacles mouse", "unheard mouse"]
    corpus = tv.Corpus([(year, text) for year in sense_model.periods for text in texts], period=10)
    finder = tv.SenseFinder(sense_model, corpus)
    vectors = finder.features(finder.uses_of("mouse")[:5])
    assert np.unique(vectors, axis=0, return_inverse=True)[1].tolist() in ([0, 0, 0, 1, 1], [1, 1, 1, 0, 0])


def test_shares_by_a_column_or_by_several(mouse, sense_model, sense_texts):
    by_topic = mouse.shares_by("topic")
    np.testing.assert_allclose(by_topic["count"], [250, 0, 0, 140], atol=1)
    assert list(by_topic.index) == [("farm", 1), ("farm", 2), ("office", 1), ("office", 2)]
    assert mouse.shares_by("period")["high"].unstack().equals(mouse.high)
    assert mouse.shares_by(["period", "topic"]).loc[(1960, "office", 2), "count"] == pytest.approx(10, abs=0.1)
    with pytest.raises(ValueError, match=r"'writer'.*got 'gender'"):
        mouse.shares_by("gender")
    gaps = sense_texts.assign(topic=sense_texts["topic"].replace("farm", None))
    senses = tv.senses(sense_model, tv.Corpus.from_table(gaps, period=10, keep=["topic"]), "mouse")
    assert list(senses.shares_by("topic").index) == [("office", 1), ("office", 2)]


def test_the_rising_sense_is_that_of_the_words_own_change(mouse, sense_model, sense_corpus):
    assert mouse.rising == 2
    assert "Sense 2 rises" in repr(mouse)
    assert mouse.corrected(names={2: "pc"}).rising == "pc"
    assert [tv.senses(sense_model, sense_corpus, word).rising for word in ("bank", "oat", "cat mouse")] == [None] * 3


def test_a_rise_at_another_date_is_not_the_words_change():
    periods = np.repeat(np.arange(8), 100)
    shares = np.eye(2)[1 * (np.arange(8) >= 6)]
    assert [rising_sense(shares, np.ones(800), periods, when) for when in (-1, 1, 6)] == [None, None, 1]


def test_a_clearer_fall_later_does_not_hide_a_rise():
    periods = np.repeat(np.arange(6), [20, 20, 200, 200, 200, 200])
    shares = np.eye(3)[[0, 0, 1, 1, 2, 2]]
    assert [rising_sense(shares, np.ones(840), periods, when) for when in (1, 2, 4)] == [1, 1, 2]


def test_a_change_of_sense_in_which_none_rises_is_a_shift_of_subject(sense_corpus, model_of):
    model = model_of(sense_corpus, columns={"kind": np.full(len(sense_corpus.words), "sense", object)})
    assert tv.senses(model, sense_corpus, "mouse").kind == "sense"
    assert (oat := tv.senses(model, sense_corpus, "oat")).kind == "subject"
    assert "shift of subject" in repr(oat)


def test_senses_of_one_genre_are_split_only_if_their_shares_change():
    rng, periods = np.random.default_rng(0), np.repeat(np.arange(8), 30)
    for shares, count in (np.linspace(0, 0.8, 8), 2), (np.full(8, 0.4), 1):
        found = []
        for _ in range(10):
            second = rng.random(240) < shares[periods]
            vectors = (rng.normal(0, 0.2, (240, 30)) + 2 * np.eye(30)[0] + np.eye(30)[1 + second]).astype(np.float32)
            found.append(len(divide(Mixture(vectors, periods), Contexts(vectors, vectors, 0 * vectors, periods < 0))))
        assert found.count(count) >= 9


def test_a_sense_has_next_to_no_share_before_it_sets_in(mouse):
    assert mouse.shares.loc[1950, 2] < 1e-4


def test_where_no_use_is_sure_the_first_uses_are_candidates(mouse):
    assert mouse.first_uses()["sure"].all()
    candidates = mouse.first_uses(min_probability=1)
    assert not candidates["sure"].any()
    assert list(candidates.loc[2, "topic"]) == ["office"] * 3


def test_a_first_use_that_barely_passes_is_listed_but_not_sure(mouse):
    first = mouse.first_uses(1).loc[2, 1]
    again = mouse.first_uses(1, 1 - 2 * (1 - first["probability"])).loc[2, 1]
    assert (again["use"], again["sure"]) == (first["use"], False)


def test_a_sense_without_a_rival_begins_with_the_word(sense_model, sense_corpus):
    oat = tv.senses(sense_model, sense_corpus, "oat", seeds={"farm": ["barn"], "law": ["judge"]})
    assert oat.summary().loc["farm", "first"] == oat.uses["time"].min()
    oat = tv.senses(sense_model, sense_corpus, "oat").corrected(pd.Series({oat.uses.index[-1]: "rare"}))
    assert oat.summary().loc[1, "first"] == oat.uses["time"].min()


def test_labels_that_cannot_be_told_apart_draw_a_warning(sense_model, sense_corpus):
    numbers = sense_corpus.concordance("mouse").groupby("topic").head(2).sort_values("topic").index
    with pytest.warns(UserWarning, match="may be swapped"):
        tv.senses(sense_model, sense_corpus, "mouse", seeds={"a": numbers[::2], "b": numbers[1::2]})


@pytest.mark.filterwarnings("ignore:the labelled uses are too few")
def test_a_few_labels_do_not_pull_senses_away_from_the_parts_that_they_name(sense_model, sense_corpus):
    halves, kept = tv.senses(sense_model, sense_corpus, "oat", n=2).uses, []
    for seed in range(10):
        labels = halves["sense"].groupby(halves["sense"]).sample(3, random_state=seed)
        kept.append((tv.senses(sense_model, sense_corpus, "oat", seeds=labels).uses["sense"] == halves["sense"]).mean())
    assert np.mean(kept) > 0.95


def test_a_seeded_sense_can_be_absent(sense_model, sense_corpus):
    senses = tv.senses(sense_model, sense_corpus, "oat", seeds={"tune": ["song", "drum"], "crop": ["field"]})
    assert senses.summary()["share"].to_dict() == {"tune": 0, "crop": 1}
    assert list(senses.first_uses(1).index) == list(senses.examples(1).index) == [("crop", 1)]
    assert "Sense tune was not found" in senses._repr_html_()


@pytest.mark.parametrize(
    ("word", "seeds", "expected"),
    [
        ("bar", {"sea": "ship", "law": "judge"}, {"sea": "sea", "law": "law", "music": "other"}),
        ("mouse", {"farm": "cat", "other": "judge"}, {"farm": "farm", "office": "other_"}),
        ("oat", {"sea": "ship", "law": "judge"}, {"farm": "other"}),
    ],
)
def test_uses_that_fit_no_seed_have_a_sense_of_their_own(sense_model, sense_corpus, word, seeds, expected):
    uses = tv.senses(sense_model, sense_corpus, word, seeds=seeds).uses
    assert (uses["sense"] == uses["topic"].map(expected)).mean() > 0.98


def test_labels_can_ask_for_another_division_than_the_clearest(sense_model, sense_corpus):
    table = sense_corpus.concordance("bar")
    for alone in ("sea", "law", "music"):
        truth = table["topic"] == alone
        uses = tv.senses(sense_model, sense_corpus, "bar", seeds=truth[table.groupby("topic").head(4).index]).uses
        assert (uses["sense"] == truth).mean() > 0.98


def test_guesses_that_are_handed_back_are_no_surer(sense_model, sense_corpus):
    senses = tv.senses(sense_model, sense_corpus, "oat", n=2)
    again = tv.senses(sense_model, sense_corpus, "oat", seeds=senses.uses)
    assert senses.uses["probability"].mean() < 0.99
    for table in ("shares", "low", "high"):
        np.testing.assert_allclose(getattr(again, table)[[1, 2]], getattr(senses, table), atol=1e-4)


def test_a_pickle_holds_little_but_the_words_own_sentences_and_gives_the_same(sense_model, sense_corpus):
    senses = tv.senses(sense_model, sense_corpus, "mouse", max_uses=160).corrected(names={1: "pet"})
    pickled = pickle.dumps(senses)
    assert len(pickled) < len(pickle.dumps(sense_corpus)) / 3
    sample = senses.to_check(40).assign(checked=lambda table: table["sense"].replace(2, "pc"))
    ours, copied = (own.corrected(sample) for own in (senses, pickle.loads(pickle.dumps(pickle.loads(pickled)))))
    for name in ("uses", "labels", "high"):
        assert getattr(copied, name).equals(getattr(ours, name))
    for name in ("examples", "first_uses", "summary", "to_check"):
        assert getattr(copied, name)().equals(getattr(ours, name)())
    assert copied.shares_by("writer").equals(ours.shares_by("writer"))


@pytest.mark.parametrize("options", [{"keep_text": False}, {"tokenizer": lambda text: text.lower().split()}])
def test_a_pickle_quotes_as_the_corpus_does_however_that_was_read(sense_texts, sense_model, options):
    senses = tv.senses(sense_model, tv.Corpus.from_table(sense_texts, period=10, **options), "mouse")
    assert pickle.loads(pickle.dumps(senses)).uses.equals(senses.uses)


def test_a_seed_is_any_query(sense_model, sense_corpus, mouse):
    seeds = {1: ["CAT", "mead*"], 2: ["The desk", "key*"]}
    assert tv.senses(sense_model, sense_corpus, "mouse", seeds=seeds).uses["sense"].equals(mouse.uses["sense"])


def test_the_seed_of_a_small_sense_takes_nothing_from_a_large_one(sense_texts, model_of):
    is_kept = (
        (sense_texts["topic"] == "farm") | ~sense_texts["text"].str.contains("mouse") | (sense_texts["year"] < 1974)
    )
    corpus = tv.Corpus.from_table(sense_texts[is_kept], period=10, keep=["topic"])
    uses = tv.senses(model_of(corpus), corpus, "mouse", seeds={"farm": "cat", "office": ["desk", "screen"]}).uses
    assert (uses["sense"] == uses["topic"]).all()
