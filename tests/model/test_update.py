"""Adding later periods to a model of made-up texts, in which some words move from one topic to another."""

import warnings
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import timevec as tv
from timevec.cli import main
from timevec.vectors import cosine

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
def newer(model, earlier, later):
    return model.update(read(later), earlier=read(earlier))


def changed(model):
    table = model.most_changed(None)
    return table["when"][table["verdict"] == "changed"].to_dict()


def test_changes_are_found_dated_and_fitted(model, newer):
    assert isinstance(newer, tv.TimeWord2Vec) and newer.periods == list(range(2000, 2008))
    assert changed(model) == {"web": 2002} and changed(newer) == {"web": 2002, "mouse": 2006}
    mouse = newer.most_changed(words="mouse").iloc[0]
    assert (mouse["when_low"], mouse["when_high"], mouse["kind"]) == (2006, 2006, "sense") and mouse["change"] > 0.5
    assert list(newer.change_points("mouse").index) == [2006]
    assert newer.most_changed(1, 2005, 2007).index[0] == "mouse"
    assert newer.at(2005).most_similar("mouse")[0][0].startswith("farm")
    assert newer.at(2006).most_similar("mouse", topn=3)[-1][0].startswith("desk")


def test_the_old_model_stays_as_it_was_and_the_new_one_keeps_its_space(model, earlier, later, tmp_path):
    model.save(tmp_path / "before")
    newer = model.update(read(later), earlier=read(earlier))
    model.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()
    n_words = len(model.words)
    np.testing.assert_array_equal(newer.context_vectors.base[:n_words], model.context_vectors.base)
    is_still = ~model.word_vectors.moves & ~newer.word_vectors.moves[:n_words]
    for period in range(len(model.periods)):
        old, new = model.word_vectors.at(period), newer.word_vectors.at(period)[:n_words]
        np.testing.assert_array_equal(old[is_still], new[is_still])
        assert cosine.similarity(old, new).min() > 0.9


def test_new_words_get_vectors_and_exact_counts_and_are_listed(model, newer):
    assert "rare" not in model and set(newer.new_words(2006).index) == {"modem", "rare"}
    assert newer.counts[0, newer.row("rare")] == 1
    for word, topic in {"modem": "desk", "rare": "war"}.items():
        assert sum(near.startswith(topic) for near, _ in newer.at(2007).most_similar(word, topn=5)) >= 3
    assert list(newer.date("The modem deska.").index) == newer.periods


def test_a_loaded_model_gives_the_same_with_any_workers(model, earlier, later, newer, tmp_path):
    model.save(tmp_path / "old")
    tv.load(tmp_path / "old").update(read(later), earlier=read(earlier), workers=2).save(tmp_path / "new")
    again = tv.TimeWord2Vec.load(tmp_path / "new")
    assert np.array_equal(again.wv.vectors, newer.wv.vectors)
    assert found(again) == found(newer) and again.change_scores().equals(newer.change_scores())


def test_many_updates_give_what_training_again_does(model, earlier):
    seen = read(earlier)
    for year in range(2005, 2011):
        moves = {"web": ("desk", 0.15)} if year >= 2009 else {"zoom": ("law", 0.002 * 3 ** (year - 2005))}
        added = read(texts([year], moves))
        model, seen = model.update(added, earlier=seen), tv.Corpus.concat([seen, added])
    again = tv.TimeWord2Vec(seen, **QUICK)
    assert set(changed(model)) == set(changed(again)) == {"web"}
    assert list(model.change_points("web").index) == [2002, 2009]
    assert set(model.words) == set(again.words) and set(model.new_words().index) == set(again.new_words().index)
    np.testing.assert_array_equal(model.counts, seen.counts_of(model.words))
    assert sum(near.startswith("law") for near, _ in model.at(2008).most_similar("zoom", topn=5)) >= 3


def test_the_last_period_can_be_filled_up(earlier, later):
    whole = read(pd.concat([earlier, later]), period=2)
    is_seen = (whole.documents["time"].astype(int) < 2005).to_numpy()
    seen = whole.select(is_seen)
    newer = tv.TimeWord2Vec(seen, **QUICK).update(whole.select(~is_seen), earlier=seen)
    assert newer.period_tokens.tolist() == whole.period_tokens.tolist()
    assert changed(newer) == {"web": 2002, "mouse": 2006}
    with pytest.raises(ValueError, match="repeats texts that the model has in 2006-2007"):
        newer.update(whole.select(whole.documents["time"].astype(int) == 2007), earlier=whole)


def test_control_groups_and_fdr_carry_over(model, earlier):
    seen, shifted = read(earlier), read(texts([2005, 2006], desk_share=1, n_documents=60))
    assert "bank" in found(model.update(shifted, earlier=seen))
    controlled = tv.TimeWord2Vec(seen, control="genre", groups="author", fdr=0.01, **QUICK)
    newer = controlled.update(shifted, earlier=seen)
    assert "bank" not in found(newer) and (newer.fdr, newer.groups, newer.control) == (0.01, "author", "genre")
    with pytest.raises(ValueError, match=r"groups='author'.*keep=\['author'\]"):
        controlled.update(tv.Corpus.from_table(texts([2005])), earlier=seen)


def test_a_penalty_and_smoothing_carry_over(earlier, later):
    model = tv.TimeWord2Vec(read(earlier), penalty=[3, 3, 3, 1e3], smoothing=2, **QUICK)
    newer = model.update(read(later), earlier=read(earlier))
    assert list(newer.change_points("web").index) == [2001, 2002] and not newer.word_deltas[3:].any()


def test_a_period_too_small_to_judge_is_added_with_a_warning(model, earlier):
    with pytest.warns(UserWarning, match="too little text to judge"):
        newer = model.update(tv.Corpus([(2005, "The mouse deska deskb.")]), earlier=read(earlier))
    assert newer.periods[-1] == 2005 and changed(newer) == changed(model)


@pytest.mark.parametrize(
    ("years", "options", "cause"),
    [
        ([2003, 2005], {}, "from the model's last period on.*has 2003"),
        ([1990], {}, "from the model's last period on"),
        ([2010], {"period": 10}, "read it with period=1"),
        ([2005], {"phrases": ["the farma"]}, "different phrases="),
        ([2005], {"tokenizer": tv.Tokenizer(lowercase=False)}, "split into words differently"),
    ],
)
def test_a_corpus_that_does_not_fit_is_refused(model, earlier, years, options, cause):
    with pytest.raises(ValueError, match=cause):
        model.update(read(texts(years, n_documents=2), **options), earlier=read(earlier))


def test_two_different_lambdas_are_not_one_tokenizer(earlier):
    seen = read(earlier, tokenizer=lambda text: text.lower().split())
    with pytest.raises(ValueError, match="split by different functions"):
        tv.TimeWord2Vec(seen, **QUICK).update(read(texts([2005]), tokenizer=lambda text: text.split()), earlier=seen)


def test_the_earlier_text_must_be_given_and_be_whole(model, earlier, later):
    with pytest.raises(ValueError, match=r"earlier=corpus\), or give --corpus"):
        model.update(read(later))
    with pytest.raises(ValueError, match="earlier has the periods"):
        model.update(read(later), earlier=read(earlier[earlier["year"] < 2004]))
    with pytest.raises(ValueError, match="tokens in 2004, where the model had"):
        model.update(read(later), earlier=read(earlier[:-5]))


def test_other_things_are_refused(model, earlier):
    later, seen = read(texts([2005], n_documents=2)), read(earlier)
    for corpus, cause in {
        tv.Corpus({"late": ["The farma."]}): "plain labels",
        tv.Corpus([(2005, "Ganz andere Worte.")]): "knows only",
    }.items():
        with pytest.raises(ValueError, match=cause):
            model.update(corpus, earlier=seen)
    with pytest.raises(TypeError, match=r"must be a timevec\.Corpus"):
        model.update([(2005, "text")], earlier=seen)
    with pytest.raises(ValueError, match="made by the method 'compass'"):
        tv.baselines.compass(read(earlier[::10]), vector_size=4, epochs=1).update(later, earlier=seen)
    parts = model.words, model.timeline, model.counts, model.period_tokens, model.word_vectors
    with pytest.raises(ValueError, match="put together by hand"):
        tv.TemporalVectors(*parts, parameters=model.parameters).update(later, earlier=seen)


@pytest.mark.filterwarnings("ignore:there is no telling")
@pytest.mark.parametrize("name", ["format-1/default", "format-2/default", "format-2/updated"])
def test_released_models_are_updated(name):
    path = Path(__file__).parents[1] / "released" / f"{name}.model"
    seen = tv.Corpus.load(path.with_name("text.corpus"))
    later = tv.Corpus([(1940, seen.document_text(document)) for document in range(48, 64)], period=10)
    newer = tv.load(path).update(later, earlier=seen)
    assert newer.periods[-1] == 1940 and changed(newer) == {"deck": 1920}
    assert not any(name.startswith("memory") for name in newer.extras)


def test_plain_labels_and_n_grams_are_updated(tmp_path):
    def by_label(years, moves=None):
        return tv.Corpus({f"issue {year}": list(texts([year], moves)["text"]) for year in years})

    model = tv.TimeWord2Vec(by_label([1, 2]), **QUICK)
    assert changed(model.update(by_label([3], MOVED), earlier=by_label([1, 2]))) == {"mouse": "issue 3"}
    with pytest.raises(ValueError, match="has issue 1"):
        model.update(by_label([1]), earlier=by_label([1, 2]))
    for year in (2000, 2001, 2002):
        grams = [
            " ".join(words[2:7]) for words in read(texts([year], MOVED if year == 2002 else None, 0.5, 60)).sentences()
        ]
        (tmp_path / f"{year}.txt").write_text("\n".join(grams))
    seen = tv.Corpus.from_ngrams([tmp_path / "2000.txt", tmp_path / "2001.txt"])
    newer = tv.TimeWord2Vec(seen, **QUICK).update(tv.Corpus.from_ngrams(tmp_path / "2002.txt"), earlier=seen)
    assert changed(newer) == {"mouse": 2002}


def test_every_view_works_on_an_updated_model(newer, earlier, later, tmp_path):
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


def test_the_command_reads_as_the_model_was_read(earlier, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = {"period": 2, "phrases": ["the farma"], "tokenizer": tv.Tokenizer(keep_numbers=True)}
    tv.TimeWord2Vec(read(earlier, **options), groups="author", **QUICK).save("old.model")
    for name, table in {"earlier": earlier, "later": texts([2006, 2007], MOVED), "last": texts([2008], MOVED)}.items():
        table.to_csv(f"{name}.csv", index=False)
    assert main(["update", "old.model", "later.csv", "--corpus", "earlier.csv", "-o", "new.model"]) == 0
    printed = capsys.readouterr().out
    assert "2006-2007" in printed and "1: mouse" in printed and "modem" in printed
    assert main(["update", "new.model", "last.csv", "--corpus", "earlier.csv", "-o", "again.model"]) == 1
    assert "that of any updates too" in capsys.readouterr().err
    assert (
        main(
            ["update", "new.model", "last.csv", "--corpus", "earlier.csv", "--corpus", "later.csv", "-o", "again.model"]
        )
        == 0
    )
