"""Files that earlier releases saved give the answers that they gave then, also after being saved again."""

import json
from functools import partial
from pathlib import Path

import pytest
from saved_answers import corpus_answers, model_answers, trained_model_answers

import timevec as tv

FOLDERS = {name: Path(__file__).parent / name for name in ("format-1", "format-2")}
ANSWERS = {name: json.loads((folder / "answers.json").read_text(encoding="utf-8")) for name, folder in FOLDERS.items()}


def assert_includes(now, then, where="answers"):
    """Later releases may add columns and parameters, but keep every value."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_includes(now[key], value, f"{where}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for new, old in zip(now, then, strict=True):
            assert_includes(new, old, where)
    else:
        assert now == (pytest.approx(then, rel=1e-3, abs=1e-5) if isinstance(then, float) else then), where


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(("release", "name"), [(release, name) for release in ANSWERS for name in ANSWERS[release]])
def test_a_released_file_gives_its_old_answers(release, name, saved_again, tmp_path):
    file, _, as_trained = name.partition(", ")
    load, ask = (tv.TimeWord2Vec.load, trained_model_answers) if as_trained else (tv.load, model_answers)
    if not as_trained and (release == "format-1" or file in ("thesis.model", "baseline.model")):
        ask = partial(ask, succession=False)  # the changelog's step for the old analogies of these models
    if file.endswith(".corpus"):
        load, ask = tv.Corpus.load, corpus_answers
    opened = load(FOLDERS[release] / file)
    if saved_again:
        opened.save(tmp_path / file)
        opened = load(tmp_path / file)
    assert_includes(ask(opened), ANSWERS[release][name])


@pytest.mark.parametrize("folder", FOLDERS.values(), ids=list(FOLDERS))
def test_a_released_corpus_is_trained_on_and_quoted_from(folder):
    corpus = tv.Corpus.load(folder / "text.corpus")
    model = tv.TimeWord2Vec(corpus, vector_size=8, sample=0, progress=False)
    assert model.most_changed(1).index[0] == "deck"
    assert len(tv.examples(tv.load(folder / "default.model"), corpus, "deck"))
