"""A report can be written of every kind of model and corpus."""

import json
import re

import pytest

import timevec as tv
from timevec.vectors import result_of
from timevec.views.report.about import period_names
from timevec.views.report.stories import Stories

QUICK = {"vector_size": 8, "epochs": 1, "workers": 1, "progress": False}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def content_of(model, corpus, folder):
    tv.report(model, folder / "report.html", corpus, words=["mouse"])
    page = (folder / "report.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
    return data["about"], data["details"][str(data["listed"][0])]["after"]["examples"][0]


def test_an_updated_model_without_the_written_text(texts, tmp_path):
    parts = texts[texts["date"] < "2000"], texts[texts["date"] > "2000"], texts
    old, new, whole = (tv.Corpus.from_table(part, time="date", period=10, keep_text=False) for part in parts)
    about, quotation = content_of(tv.TimeWord2Vec(old, **QUICK).update(new, earlier=old), whole, tmp_path)
    assert "by an update" in about["method"] and "was not kept" in " ".join(about["limits"])
    assert quotation["text"][1] == "mouse"


def test_nothing_is_dated_past_the_last_text(farm_model, farm_corpus):
    names, ends = period_names(farm_model, farm_corpus)
    assert (names[-1], ends[0], ends[-1]) == ("2020-2024", ("1950", "1959"), ("2020", "2024"))
    assert period_names(farm_model, None)[1][-1] == ("2020", "the end of the texts")


def test_thin_periods_are_pooled_in_the_chart_of_senses(texts):
    corpus = tv.Corpus.from_table(texts[texts["date"] < "2000"][::2], time="date", period=1)
    model = result_of(tv.TimeWord2Vec(corpus, **QUICK | {"epochs": 10, "sample": 0}))
    old, _ = Stories(model, corpus, ["mouse"], []).of("mouse")["senses"]
    assert old["isPooled"] and len(set(old["low"])) <= 24 and None not in old["value"]
    assert old["low"][0] > 0.5 > old["high"][-1]


def test_a_baseline_of_ngrams(texts, tmp_path):
    lines = [f"{' '.join(text.lower().split()[1:6])}\t{date[:4]}\t9\t1\n" for _, date, text in texts.to_numpy()]
    (tmp_path / "grams.tsv").write_text("".join(lines))
    corpus = tv.Corpus.from_ngrams(tmp_path / "grams.tsv", period=10)
    about, quotation = content_of(tv.baselines.compass(corpus, **QUICK), corpus, tmp_path)
    assert "n-grams" in about["texts"] and "no q-values" in about["limits"][0]
    assert quotation["text"][1] == "mouse" and quotation["source"].isdigit()
