"""Adding later periods to a model of made-up texts, in which some words move from one topic to another."""

import os
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import timevec as tv
from timevec.cli import main
from timevec.solvers.update.fitting import with_added_words
from timevec.solvers.update.memory import Memory, Recent, Usual
from timevec.solvers.update.significance import scores_of, series_q_values
from timevec.solvers.update.space import FixedSpace
from timevec.solvers.update.stretching import with_stretches
from timevec.training import Monitor, Settings
from timevec.vectors.profiles import Profiles

mpl.use("agg")

TOPICS = {
    topic: [topic + letter for letter in "abcdefghijklmnopqrst"] for topic in ("farm", "desk", "sea", "law", "war")
}
QUICK = {"vector_size": 24, "epochs": 5, "workers": 1, "progress": False}

pytestmark = pytest.mark.filterwarnings("ignore:there is too little text")


def texts(years, moves=None, desk_share=0.5, n_documents=30, seed=0):
    """``moves`` gives a word's topic, and its chance to be in a sentence of that. A "bank" goes with the genre."""
    rows, homes = [], {"mouse": ("farm", 0.15), "web": ("sea", 0.15), "cloud": ("law", 0.15)} | (moves or {})
    for year in years:
        rng = np.random.default_rng([year, seed])
        for number in range(n_documents):
            genre, sentences = "desk" if number < desk_share * n_documents else "sea", []
            for topic in rng.choice(list(TOPICS), 40):
                words = list(rng.choice(TOPICS[topic], 8))
                guests = [word for word, (home, chance) in homes.items() if home == topic and rng.random() < chance]
                for word in guests + ["bank"] * (topic == genre and rng.random() < 0.3):
                    words.insert(rng.integers(9), word)
                sentences.append(f"The {' '.join(words)}.")
            rows.append((year, " ".join(sentences), f"writer {number}", genre))
    return pd.DataFrame(rows, columns=["year", "text", "author", "genre"])


def read(table, **options):
    return tv.Corpus.from_table(table, text="text", time="year", keep=["author", "genre"], **options)


def found(model):
    return {
        word: model.periods[when]
        for word, when, q in zip(model.words, model.changes.when, model.changes.q_value, strict=True)
        if q <= model.fdr
    }


MOVED = {"mouse": ("desk", 0.15), "modem": ("desk", 0.15), "rare": ("war", 0.15)}


@pytest.fixture(scope="module")
def earlier():
    table = pd.concat([texts([2000, 2001], {"web": ("war", 0.15)}), texts([2002, 2003, 2004])], ignore_index=True)
    table.loc[0, "text"] += " The rare farma farmb."
    return table


@pytest.fixture(scope="module")
def later():
    return pd.concat([texts([2005]), texts([2006, 2007], MOVED)], ignore_index=True)


@pytest.fixture(scope="module")
def model(earlier):
    return tv.TimeWord2Vec(read(earlier), **QUICK)


@pytest.fixture(scope="module")
def newer(model, later):
    return model.update(read(later))


def test_changes_are_found_dated_and_fitted(model, newer):
    assert isinstance(newer, tv.TimeWord2Vec) and newer.periods == list(range(2000, 2008))
    assert found(model) == {"web": 2002} and found(newer) == {"web": 2002, "mouse": 2006}
    mouse = newer.most_changed(words="mouse").iloc[0]
    assert (mouse["when_low"], mouse["when_high"], mouse["kind"]) == (2006, 2006, "sense") and mouse["change"] > 0.5
    assert list(newer.change_points("mouse").index) == [2006]
    assert newer.most_changed(1, 2005, 2007).index[0] == "mouse"
    assert newer.at(2005).most_similar("mouse")[0][0].startswith("farm")
    assert newer.at(2006).most_similar("mouse", topn=3)[-1][0].startswith("desk")


def test_the_old_model_and_the_earlier_vectors_stay_as_they_were(model, later, tmp_path):
    model.save(tmp_path / "before")
    newer = model.update(read(later))
    model.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()
    for period, year in enumerate(model.periods):
        assert np.array_equal(newer.at(year).vectors, model.at(year).vectors)
        assert np.array_equal(newer.context_vectors.at(period)[: len(model.words)], model.context_vectors.at(period))


def test_new_words_get_vectors_and_are_listed(model, newer):
    assert "rare" not in model and set(newer.new_words(2006).index) == {"modem", "rare"}
    for word, topic in {"modem": "desk", "rare": "war"}.items():
        assert sum(near.startswith(topic) for near, _ in newer.at(2007).most_similar(word, topn=5)) >= 3
    assert list(newer.date("The modem deska.").index) == newer.periods


@pytest.mark.parametrize(("base", "epochs", "passes"), [("all", 2, 5), ("all", 10, 20), ("first", 2, 2)])
def test_new_words_get_as_many_plain_passes_as_the_base_stood_for(model, later, monkeypatch, base, epochs, passes):
    monkeypatch.setitem(model.result.parameters, "base", base)
    with_added_words(model.result, read(later), [*model.words, "modem"], Settings(24, epochs=epochs), seen := Monitor())
    assert len(seen.losses["new words"]) == passes


def test_an_added_word_has_all_the_rows_that_the_compiled_sums_read(model, newer, later):
    n_periods, n_words = model.counts.shape
    for result, added in (model.result, newer.word_vectors.base[n_words:]), (newer.result, None):
        space = FixedSpace(result, n_periods, n_words, added)
        neighbors = space.neighbors(read(later), newer.words, np.zeros(3, np.int32))
        assert len(neighbors.directions) == len(neighbors.base.contexts) == len(newer.words) > n_words
    with pytest.raises(ValueError, match="every word needs a direction"):
        replace(neighbors, directions=neighbors.directions[:n_words])


def test_a_loaded_model_gives_the_same_with_any_workers_and_no_gensim(model, later, newer, tmp_path):
    model.save(tmp_path / "old")
    read(later).save(tmp_path / "later")
    code = (
        "import sys, timevec as tv; tv.load('old').update(tv.Corpus.load('later'), workers=2).save('new');"
        "assert 'gensim' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        check=True,
        env=os.environ | {"PYTHONPATH": str(Path(tv.__file__).parents[1])},
    )
    again = tv.TimeWord2Vec.load(tmp_path / "new")
    assert np.array_equal(again.wv.vectors, newer.wv.vectors)
    assert found(again) == found(newer) and again.change_scores().equals(newer.change_scores())


def test_many_updates_stay_quiet_and_still_find_a_change(model):
    for year in range(2005, 2015):
        model = model.update(read(texts([year], {"web": ("desk", 0.15)} if year >= 2013 else None)))
    assert set(found(model)) == {"web"} and list(model.change_points("web").index) == [2002, 2013]


def test_evidence_adds_up_over_updates_and_the_change_keeps_its_date(model):
    table = texts([2005], {"cloud": ("law", 0)})
    table.loc[:3, "text"] += [f" The {' '.join(TOPICS['desk'][at::4])} cloud." for at in range(4)]
    first = model.update(read(table))
    assert "cloud" not in found(first)
    last = first.update(read(texts([2006], {"cloud": ("desk", 0.15)})))
    assert last.most_changed(words="cloud")[["when", "when_low", "when_high"]].to_numpy().tolist() == [
        [2005, 2005, 2006]
    ]
    assert np.array_equal(last.at(2005, min_count=1).vectors, first.at(2005, min_count=1).vectors)


def test_a_word_that_was_barely_learnt_is_fitted_again_without_a_finding(model):
    table = texts([2005])
    table.loc[0, "text"] += " Zoom." * 5
    newer = model.update(read(table)).update(read(texts([2006], {"zoom": ("law", 0.3)})))
    assert sum(near.startswith("law") for near, _ in newer.at(2006).most_similar("zoom", topn=5)) >= 3
    assert "zoom" not in found(newer) and newer.change_points("zoom").empty
    assert newer.change_timeline().loc[2006, "words_changed"] == 0


def test_control_carries_over(earlier):
    shifted = read(texts([2005], desk_share=0.9, n_documents=60)[::-1])
    # In so small a vocabulary its neighbours move too, and under some seeds they take the blame.
    plain = (tv.TimeWord2Vec(read(earlier), seed=seed, **QUICK) for seed in range(1, 7))
    seed = next(model.seed for model in plain if "bank" in found(model.update(shifted)))
    controlled = tv.TimeWord2Vec(read(earlier), control="genre", seed=seed, **QUICK)
    assert set(found(controlled.update(shifted))) == {"web"}
    assert set(found(controlled.update(read(texts([2005], MOVED, desk_share=0.7))))) == {"web", "mouse"}
    unheard_of = read(texts([2005], desk_share=1).assign(genre="poetry"))
    assert set(found(controlled.update(unheard_of))) == {"web"}
    with pytest.raises(ValueError, match=r"control='genre'.*keep=\['genre'\]"):
        controlled.update(tv.Corpus.from_table(texts([2005])))


def test_groups_and_fdr_carry_over(earlier):
    model, table = tv.TimeWord2Vec(read(earlier), groups="author", fdr=0.01, **QUICK), texts([2005], MOVED)
    newer = model.update(read(table))
    assert "mouse" in found(newer) and newer.fdr == 0.01 and newer.groups == "author"
    with pytest.warns(UserWarning, match="too few witnesses"):
        newer = model.update(read(table.assign(author="one")))
    assert "mouse" not in found(newer) and newer.new_words(2005).empty


def test_a_period_too_small_to_judge_is_added_with_a_warning(model):
    with pytest.warns(UserWarning, match="too little text to judge"):
        newer = model.update(tv.Corpus([(2005, "The mouse deska deskb.")]))
    assert newer.periods[-1] == 2005 and found(newer) == found(model)


@pytest.mark.parametrize(
    ("years", "options", "cause"),
    [
        ([2004, 2005], {}, "only later periods.*has 2004"),
        ([1990], {}, "only later periods"),
        ([2010], {"period": 10}, "read it with period=1"),
        ([2005], {"phrases": ["the farma"]}, "different phrases="),
        ([2005], {"tokenizer": tv.Tokenizer(lowercase=False)}, "split into words differently"),
    ],
)
def test_a_corpus_that_does_not_fit_is_refused(model, years, options, cause):
    with pytest.raises(ValueError, match=cause):
        model.update(read(texts(years, n_documents=2), **options))


def test_other_things_are_refused(model, earlier):
    later = read(texts([2005], n_documents=2))
    for corpus, cause in {
        tv.Corpus({"late": ["The farma."]}): "plain labels",
        tv.Corpus([(2005, "Ganz andere Worte.")]): "knows only",
    }.items():
        with pytest.raises(ValueError, match=cause):
            model.update(corpus)
    with pytest.raises(TypeError, match=r"must be a timevec\.Corpus"):
        model.update([(2005, "text")])
    with pytest.raises(ValueError, match="made by the method 'compass'"):
        tv.baselines.compass(read(earlier[::10]), vector_size=4, epochs=1).update(later)
    for path in (Path(__file__).parents[1] / "released" / "format-1").glob("*.model"):
        with pytest.raises(ValueError, match=r"format 1|only the default solver"):
            tv.load(path).update(later)


def test_plain_labels_and_n_grams_are_updated(tmp_path):
    def by_label(years, moves=None):
        return tv.Corpus({f"issue {year}": list(texts([year], moves)["text"]) for year in years})

    model = tv.TimeWord2Vec(by_label([1, 2]), **QUICK)
    assert found(model.update(by_label([3], MOVED))) == {"mouse": "issue 3"}
    with pytest.raises(ValueError, match="already has the periods issue 2"):
        model.update(by_label([2]))
    for year in (2000, 2001, 2002):
        grams = [
            " ".join(words[2:7]) for words in read(texts([year], MOVED if year == 2002 else None, 0.5, 60)).sentences()
        ]
        (tmp_path / f"{year}.txt").write_text("\n".join(grams))
    model = tv.TimeWord2Vec(tv.Corpus.from_ngrams([tmp_path / "2000.txt", tmp_path / "2001.txt"]), **QUICK)
    assert found(model.update(tv.Corpus.from_ngrams(tmp_path / "2002.txt"))) == {"mouse": 2002}


def test_every_view_works_with_all_the_text_or_only_the_new(newer, earlier, later, tmp_path):
    whole = tv.Corpus.concat([read(earlier), read(later)])
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        for word in ("mouse", "modem"):
            tv.plot.similarity(newer, word), tv.plot.frequency(newer, word), newer.neighbors_over_time(word)
        tv.plot.path(newer, "mouse"), tv.plot.heatmap(newer), tv.plot.timeline(newer), newer.least_changed()
        pyplot.close("all")
        assert "mouse" in newer.summary()["most changed"]
        assert "farm" in tv.examples(newer, whole, "mouse").loc["before", "sentence"].iloc[0]
        assert tv.track(newer, whole, "mouse", towards=TOPICS["desk"][:3])["value"].diff().idxmax()[-1] == 2006
        tv.report(newer, tmp_path / "all.html", whole)
    with pytest.warns(UserWarning, match="only the text that was added"):
        assert "desk" in tv.examples(newer, read(later), "mouse").loc["after", "sentence"].iloc[0]
        assert set(tv.examples(newer, read(later), "web").index.get_level_values("side")) == {"after"}
        tv.report(newer, tmp_path / "new.html", read(later))
    assert '"mouse"' in (tmp_path / "new.html").read_text(encoding="utf-8")


def test_the_command_reads_as_the_model_was_read(earlier, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = {"period": 2, "phrases": ["the farma"], "tokenizer": tv.Tokenizer(keep_numbers=True)}
    tv.TimeWord2Vec(read(earlier, **options), groups="author", **QUICK).save("old.model")
    texts([2006, 2007], MOVED).to_csv("later.csv", index=False)
    assert main(["update", "old.model", "later.csv", "-o", "new.model"]) == 0
    printed = capsys.readouterr().out
    assert "2006-2007" in printed and "1: mouse" in printed and "modem" in printed
    assert main(["update", "new.model", "later.csv", "-o", "again.model"]) == 1
    assert "only later periods" in capsys.readouterr().err


def test_the_command_lists_a_word_whose_earlier_change_was_stronger(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("old.model")
    texts([2005], {"web": ("law", 0.05)}).to_csv("later.csv", index=False)
    assert main(["update", "old.model", "later.csv", "-o", "new.model"]) == 0
    assert found(tv.load("new.model")) == {"web": 2002} and "1: web" in capsys.readouterr().out


def test_no_saved_number_is_infinite(newer):
    assert all(np.isfinite(array).all() for array in newer.extras.values())


def test_the_memory_is_small_and_survives_its_file(newer):
    saved = {name: array for name, array in newer.extras.items() if name.startswith("memory.")}
    assert sum(array.nbytes for array in saved.values()) < len(newer.words) * 2 * (32 + 40)
    again = Memory.saved_in(saved, len(newer.words)).as_extras()
    assert all(np.allclose(again[name], array, rtol=1e-5) for name, array in saved.items())


def test_scores_are_no_larger_than_standard_normal_ones_by_chance():
    rng, n_words, width = np.random.default_rng(0), 4000, 30
    spreads = np.linspace(0.5, 2, width)
    spreads /= np.linalg.norm(spreads)
    for n_before, n_after in [(10, 40), (200, 8), (200, 60)]:
        before, after = (rng.normal(size=(n_words, n, width)) * spreads for n in (n_before, n_after))
        mean, ones = before.mean(axis=1), np.ones(n_words)
        squares = np.square(after - mean[:, None]).sum(axis=2)
        usual = Usual(mean, *[n_before * ones] * 3, ones, (spreads**4).sum() * ones, 0 * ones, 0 * ones)
        sums = squares.sum(axis=1), np.square(squares).sum(axis=1)
        scores = scores_of(
            usual, Recent(after.mean(axis=1), n_after * ones, *sums, 0 * ones, *[n_after * ones] * 2, ones)
        )
        assert (scores > 2.33).mean() < 0.013 and (scores > 0).mean() > 0.1


def test_a_long_series_of_empty_tests_seldom_finds_anything():
    rng = np.random.default_rng(0)
    erred = [
        any(series_q_values(rng.random(50), np.ones(50), turn).min() <= 0.05 for turn in range(1, 21))
        for _ in range(300)
    ]
    assert np.mean(erred) < 0.12  # 0.64 with Benjamini and Hochberg's procedure at each turn


def test_a_full_profile_keeps_its_weight_and_shows_each_change(newer):
    profiles, rows, one = Profiles.saved_in(newer.extras), np.array([newer.row("cloud")]), np.ones(1, np.float32)
    weight, axes = profiles.take(profiles.rows == rows).weights.sum(), np.eye(2, dtype=np.float32)
    for period in range(8, 30):
        before = Usual(axes[[period % 2]], 100 * one, 100 * one, 100 * one, *[one] * 4)
        after = Recent(axes[[1 - period % 2]], 50 * one, 50 * one, 50 * one, 0 * one, 50 * one, 50 * one, period * one)
        profiles = with_stretches(profiles, rows, np.array([period - 1]), before, after)
        own = profiles.take(profiles.rows == rows)
        assert own.difference(own.starts == own.starts[own.starts < period].max(), own.starts == period).share > 0.5
    assert own.weights.sum() == pytest.approx(weight + 22 * 50) and (np.diff(own.starts) > 0).all()
