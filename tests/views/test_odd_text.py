"""Escape codes and lone surrogates, in words, labels, ids and file names, break nothing and reach no terminal."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gensim.models import KeyedVectors

import timevec as tv
from timevec.support import array_file
from timevec.vectors.model_file import VERSION

CODE, HALF = "\x1b]0;title\x07\x9b2J", "\ud83d"
QUICK = {"solver": "online", "penalty": 0, "vector_size": 8, "epochs": 1, "workers": 1, "progress": False}

odd_names = pytest.mark.skipif(sys.platform != "linux", reason="needs any bytes in a file's name")


def assert_harmless(*texts):
    for text in map(str, texts):
        assert all(letter.isprintable() or letter == "\n" for letter in text), ascii(text)


@pytest.mark.parametrize("odd", [CODE, HALF], ids=["code", "surrogate"])
def test_odd_words_labels_and_ids_go_through_every_view(run, texts, odd):
    word, early, late = f"mo{odd}use", f"early{odd}", f"late{odd}"
    periods = {early: texts["text"][:270], late: texts["text"][270:]}
    documents = {label: [text.replace("mouse", word).split() for text in periods[label]] for label in periods}
    corpus = tv.Corpus(documents)
    model = tv.TimeWord2Vec(corpus, **QUICK)
    corpus.save("odd.corpus")
    model.save("odd.model")

    assert corpus.counts_of([word]).sum() == model.counts[:, model.row(word)].sum() > 0
    assert word in model
    assert model.temporal_analogy(word, early, late).size
    with pytest.raises(ValueError) as refusal:
        model.at(early, min_count=10**6)
    assert_harmless(corpus, corpus.summary(), corpus.timeline, repr(model), refusal.value)
    assert_harmless(model.most_changed(None).to_string(), model.frequency_over_time(word), corpus.concordance(word))
    for command in ("changed", "info", f"analogy {word} {early} {late}", f"word {word} --corpus odd.corpus"):
        name, _, rest = command.partition(" ")
        assert_harmless(*run(f"{name} odd.model {rest}"), *run(f"{name} odd.model {rest} --json"))
    for kind in ("similarity", "self-similarity", "frequency", "path", "heatmap"):
        assert run(f"plot odd.model {word} --kind {kind} -o figure.svg").err == ""
        ElementTree.parse("figure.svg")
    run(f"report odd.model --corpus odd.corpus --words {word} --title {word} -o report.html")
    assert '"source":"early' in Path("report.html").read_text(encoding="utf-8")
    run(f"export odd.model {late} -o vectors.txt")
    assert len(KeyedVectors.load_word2vec_format("vectors.txt")) == len(model.at(late))


def test_odd_ids_and_columns_are_spelt_out_and_stay_apart():
    names = [CODE, "caf\udce9", "caf\udce8", "two\r\nlines"]
    documents = tv.Corpus([(1990, "Some text.", name, {"author": name}) for name in names]).documents
    assert_harmless(documents)
    assert documents.id.nunique() == documents.author.nunique() == len(names)
    assert documents.author[3] == names[3]


def test_a_saved_word_and_its_own_spelling_stay_two_words(farm_model, tmp_path):
    farm_model.save(tmp_path / "model")
    metadata, arrays = array_file.read(tmp_path / "model", "model", VERSION)
    arrays["words"] = array_file.pack_strings(["\x1b", r"\x1b", *farm_model.words[2:]])
    array_file.write(tmp_path / "model", "model", VERSION, metadata, arrays)
    assert tv.load(tmp_path / "model").words[:2] == [r"\x1b_2", r"\x1b"]


def test_a_cut_off_emoji_in_a_text_or_an_id_is_quoted(run, texts):
    rows = [
        {"id": f"{name}{HALF}{CODE}", "date": date, "text": text.replace("The ", f"The {HALF} {CODE} ")}
        for name, date, text in texts.itertuples(index=False)
    ]
    Path("posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    printed = run("word farm.model mouse --corpus posts.jsonl --id id")
    assert "After:" in printed.out
    assert_harmless(*printed)
    run("report farm.model --corpus posts.jsonl --id id --topn 2 -o report.html")


@odd_names
@pytest.mark.parametrize("odd", [CODE, "\udce9"], ids=["code", "latin-1"])
def test_odd_file_names_are_harmless_in_errors_and_warnings(run, farm_model, odd):
    Path("folder").mkdir()
    for name in ("1950.txt", f"{odd}.pdf"):
        Path("folder", name).write_text("Some text.")
    with pytest.warns(UserWarning, match="skipped") as warned:
        tv.Corpus.from_folder("folder")
    assert_harmless(*(warning.message for warning in warned))

    Path("folder", f"1960{odd}.txt").write_bytes(b"caf\xe9 au lait")
    Path(f"{odd}.csv").write_text("year,text\nsoon,Some text.\n")
    failures = [
        lambda: tv.Corpus.from_folder("folder"),
        lambda: tv.Corpus.from_ngrams("folder/*.txt"),
        lambda: tv.Corpus.from_table("*.csv"),
        lambda: tv.load(f"{odd}.csv"),
        lambda: farm_model.save(f"{odd}/model"),
    ]
    for fail in failures:
        with pytest.raises((ValueError, OSError)) as refusal:
            fail()
        assert_harmless(refusal.value)
    assert_harmless(*run("train folder -o my.model", status=1), *run(f"info farm.model {odd}", status=2))
    assert_harmless(*run(f"report farm.model --topn 1 -o {odd}.html"), *run(f"info {odd}", status=1))
    farm_model.save(f"{odd}.model")
    assert tv.load(f"{odd}.model").words == farm_model.words
