"""Dating a text and listing new words, on made-up speakers whose fashions pass and whose habits mislead."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from scipy.optimize import minimize
from scipy.special import log_softmax

import timevec as tv
from timevec.cli import main
from timevec.contexts import find_design
from timevec.frequency import _fit, _Trials, frequency_extras
from timevec.support.tasks import Runner

YEARS = list(range(1900, 2000, 10))
WORDS = np.array([f"{a}{b}o{c}" for a in "bdfgklmn" for b in "aeiu" for c in "bdfgklmnprst"])
PEAKS = np.random.default_rng(0).uniform(1880, 2020, len(WORDS))
QUICK = {"vector_size": 4, "epochs": 1, "workers": 1, "progress": False}

pytestmark = pytest.mark.filterwarnings("ignore:there is too little text")


def speeches(year, rng, count=3, length=300):
    """Some speeches by one new speaker."""
    rates = np.exp(-np.abs(PEAKS - year) / 80 + rng.normal(0, 0.8, len(WORDS)))
    return [" ".join(rng.choice(WORDS, length, p=rates / rates.sum())) for _ in range(count)]


@pytest.fixture(scope="module")
def corpus():
    rng, rows = np.random.default_rng(1), []
    for year in YEARS:
        for speaker in range(12):
            added = " Cold War" * 2 * (year >= 1950) + " radio" * 2 * (year >= 1930 or (year, speaker) == (1900, 0))
            added += " hero" * 40 * ((year, speaker) == (1990, 0)) + " tax" * (1 + 3 * (year >= 1970))
            rows += [(year, text + added, {"who": f"{year}-{speaker}"}) for text in speeches(year, rng)]
    return tv.Corpus(rows, 10, phrases=["cold war"])


@pytest.fixture(scope="module")
def model(corpus):
    return tv.TimeWord2Vec(corpus, groups="who", **QUICK)


@pytest.mark.parametrize("groups", ["who", None])
@pytest.mark.parametrize("length", [40, 300])
def test_probabilities_hold_for_new_speakers(groups, length):
    rng = np.random.default_rng(2)
    rows = [(y, text, {"who": f"{y}-{who}"}) for y in YEARS for who in range(8) for text in speeches(y, rng, 4)]
    model = tv.TimeWord2Vec(tv.Corpus(rows, 10), groups=groups, **QUICK)
    answers = [(year, model.date(speeches(year, rng, 1, length)[0])) for year in YEARS * 20]
    assert all(chances.sum() == pytest.approx(1) and chances.attrs["calibrated"] for _, chances in answers)
    assert np.mean([abs(chances.idxmax() - year) for year, chances in answers]) < (15 if length == 300 else 30)
    held = np.mean([year in chances.attrs["likely"] for year, chances in answers])
    claimed = np.mean([chances[chances.attrs["likely"]].sum() for _, chances in answers])
    # Without groups the sets are meant to err on the wide side, though never so far as to say nothing.
    assert claimed - 0.07 < held <= (claimed + 0.07 if groups else 1)
    assert np.mean([len(chances.attrs["likely"]) for _, chances in answers]) < (6 if length == 300 else 9)


@pytest.mark.parametrize("groups", ["id", None])
def test_a_few_headlines_are_dated_as_well_as_by_naive_bayes(groups):
    rng = np.random.default_rng(9)
    news = {year: rng.dirichlet(np.full(len(WORDS), 4)) for year in YEARS}
    corpus = tv.Corpus([(y, " ".join(rng.choice(WORDS, 8, p=news[y]))) for y in YEARS for _ in range(600)], 10)
    model = tv.TimeWord2Vec(corpus, groups=groups, **QUICK)
    log_rates, years = np.log((model.counts + 1) / model.period_tokens[:, None]), np.array(YEARS * 30)
    texts = [rng.choice(WORDS, 32, p=news[year]).tolist() for year in years]
    by_bayes = np.take(YEARS, [log_rates[:, list(map(model.row, text))].sum(axis=1).argmax() for text in texts])
    answers = [model.date(text) for text in texts]
    right = np.mean([chances.idxmax() for chances in answers] == years)
    assert right > np.mean(by_bayes == years) - 0.05
    if groups:  # four headlines make it surer than one would
        assert np.mean([chances.max() for chances in answers]) == pytest.approx(right, abs=0.1)


def test_a_corpus_with_no_time_in_it_gives_no_confident_date():
    rng = np.random.default_rng(3)
    rows = [(y, text, {"who": f"{y}-{who}"}) for y in YEARS for who in range(6) for text in speeches(1950, rng)]
    model = tv.TimeWord2Vec(tv.Corpus(rows, 10), groups="who", **QUICK)
    assert np.mean([model.date(speeches(1950, rng, 1)[0]).max() for _ in range(20)]) < 0.25


def test_text_is_split_as_the_corpus_was_and_its_clues_are_named(model, tmp_path):
    model.save(tmp_path / "m")
    chances = tv.load(tmp_path / "m").date("The COLD WAR, the Cold War! Radio tax tax.")
    assert chances.equals(model.date(["the", "cold_war", "the", "cold", "war", "radio", "tax", "tax"]))
    assert chances.loc[1950:].sum() > 0.7
    clues = model.date_clues("cold war radio tax", None)
    assert clues.index[0] == "cold_war" and clues["points_to"].iloc[0] >= 1950
    assert clues["support"].is_monotonic_decreasing


def test_a_saved_model_answers_without_gensim(model, tmp_path):
    model.save(tmp_path / "m")
    code = (
        "import sys, timevec; m = timevec.load('m'); m.date('radio'); m.new_words(); assert 'gensim' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, check=True, env={"PYTHONPATH": str(Path(tv.__file__).parents[1])}
    )


def test_what_cannot_be_dated_is_refused_or_warned_of(model):
    for text, cause in [
        ("", "no words"),
        ([], "no words"),
        ("これは日本語の文章です", "^this text is in a script"),
        ("qq zz", "no word that"),
        (["a b c d e"], "one at a time"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.date(text)
    with pytest.raises(TypeError, match="text must be"):
        model.date(None)
    with pytest.warns(UserWarning, match="knows only 1 of the text's 4"):
        model.date("der Mann am Radio")


def test_a_tokenizer_of_ones_own_is_asked_for():
    rng = np.random.default_rng(4)
    corpus = tv.Corpus([(year, text) for year in YEARS for text in speeches(year, rng)], tokenizer=str.split)
    model, text = tv.TimeWord2Vec(corpus, **QUICK), speeches(1900, rng)[0]
    with pytest.raises(ValueError, match="tokenizer="):
        model.date(text)
    assert model.date(text, tokenizer=str.split).equals(model.date(text.split()))


def test_stray_and_very_many_periods():
    rng = np.random.default_rng(5)
    rows = [(1500, "baob deof")] + [(1700 + at, speeches(1900 + at / 3, rng, 1)[0]) for at in range(300)]
    with pytest.warns(UserWarning):
        chances = tv.TimeWord2Vec(tv.Corpus(rows), **QUICK).date(speeches(1905, rng)[0])
    assert chances.sum() == pytest.approx(1) and chances[1500] < 0.001 and chances.loc[:1800].sum() > 0.8


def test_a_baseline_answers_from_its_counts(corpus):
    baseline = tv.baselines.compass(corpus, vector_size=4, epochs=1, workers=1)
    chances = baseline.date(speeches(1910, np.random.default_rng(6))[0])
    assert chances.idxmax() <= 1930 and not chances.attrs["calibrated"]
    assert "cold_war" in baseline.new_words(1950).index


def test_a_model_of_format_1_answers():
    for path in (Path(__file__).parents[1] / "released" / "format-1").glob("*.model"):
        model = tv.load(path)
        assert model.date(" ".join(model.words[:20])).sum() == pytest.approx(1)
        assert model.new_words()["witnesses"].isna().all()


def test_arrivals_are_neither_stray_uses_nor_rises(model):
    assert model.new_words()["when"].to_dict() == {"radio": 1930, "cold_war": 1950}
    assert model.new_words(1955).iloc[0].tolist()[:5] == [1950, 72, 0, 288, 60]
    assert model.new_words(1900).empty and list(model.new_words(topn=1).index) == ["radio", "cold_war"]
    with pytest.raises(ValueError, match="is in no period"):
        model.new_words(2050)


def test_witnesses_are_counted_as_plain_sets_count_them(corpus):
    starts, speakers = corpus.sentence_starts[corpus.document_starts], corpus.codes_of("who")
    pairs = set(zip(corpus.tokens.tolist(), np.repeat(speakers, np.diff(starts)).tolist(), strict=True))
    counted = frequency_extras(corpus, [*corpus.words, "absent"], find_design(corpus, "who"), Runner())[
        "arrivals.witnesses"
    ]
    assert counted.tolist() == [*np.bincount([word for word, _ in pairs]), 0]


def test_the_weights_are_those_found_without_a_gradient():
    rng = np.random.default_rng(7)
    sums = rng.normal(size=(200, 6, 3)).astype(np.float32)
    answers = (sums @ [2, -1, 0] + rng.gumbel(size=(200, 6))).argmax(axis=1)
    trials = _Trials(sums, np.zeros((200, 6), np.float32), answers, np.ones(200))
    best = minimize(lambda w: w @ w / 2 - log_softmax(sums @ w, axis=1)[np.arange(200), answers].sum(), np.zeros(3))
    assert _fit(trials, np.zeros(3), np.zeros((3, 3))) == pytest.approx(best.x, abs=0.02)


def test_the_figure_and_the_commands(model, tmp_path, monkeypatch, capsys):
    pyplot.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    model.save("m")
    text = speeches(1980, np.random.default_rng(8))[0] + " cold war"
    Path("a.txt").write_text(text, encoding="utf-8-sig")
    assert [bar.get_height() for bar in tv.plot.date(model, text).patches] == model.date(text).tolist()
    pyplot.close("all")

    assert main(["date", "m", "a.txt", "-o", "a.png"]) == 0 and Path("a.png").exists()
    assert f"a.txt: most likely {model.date(text).idxmax()}-" in capsys.readouterr().out
    assert main(["date", "m", "--text", text, "--json"]) == 0
    (answer,) = json.loads(capsys.readouterr().out)
    assert [row["probability"] for row in answer["probabilities"]] == model.date(text).tolist()
    Path("b.txt").write_text("der Mann am Radio", encoding="utf-8")
    assert main(["date", "m", "a.txt", "b.txt"]) == 0
    printed = capsys.readouterr()
    assert printed.err.count("knows only") == printed.err.count("b.txt: the model knows only") == 1
    assert main(["date", "m"]) == 1 and "either files" in capsys.readouterr().err
    assert main(["new-words", "m", "1930", "--json"]) == 0
    assert [row["word"] for row in json.loads(capsys.readouterr().out)] == ["radio"]
