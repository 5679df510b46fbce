import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

import timevec as tv
from timevec.cli import COMMANDS

QUICK = "--vector-size 16 --workers 1"


def test_a_csv_becomes_a_report_in_two_commands(run, tmp_path):
    printed = run(f"train texts.csv --period 10 -o my.model {QUICK}")
    assert "540 documents in 6 periods" in printed.err
    assert "most changed" in printed.out
    run("report my.model --corpus texts.csv -o report.html")
    assert '"source":"19' in (tmp_path / "report.html").read_text()
    found = {row["word"]: row["when"] for row in json.loads(run("changed my.model --topn 2 --json").out)}
    assert found.keys() == {"mouse", "web"}
    assert found["mouse"] == 1980


def test_the_corpus_is_read_again_as_it_was_for_training(run, texts):
    texts.set_axis(["a", "b", "c"], axis=1).to_csv("odd.csv", index=False, encoding="utf-16")
    options = "--id a --time b --text c --encoding utf-16 --period 1950-1979,1980..2029-06"
    assert run(f"train odd.csv -o my.model -q --thesis REG --save-corpus my.corpus {options} {QUICK}") == ("", "")
    from_table, from_saved = (
        run(f"word my.model mouse --json --corpus {name}").out for name in ("odd.csv", "my.corpus")
    )
    assert from_table == from_saved
    assert json.loads(from_table)["examples"][0]["document"].startswith("farm-")
    assert [row["documents"] for row in json.loads(run("info my.corpus --json").out)] == [270, 270]


def test_a_folder_is_dated_by_a_table_whose_columns_are_kept(run, tmp_path, texts):
    (tmp_path / "folder").mkdir()
    for name, text in zip(texts.name, texts.text, strict=True):
        (tmp_path / "folder" / f"{name}.txt").write_text(text)
    texts.assign(topic=texts.name.str[:3]).drop(columns="text").to_csv("folder/about.csv")
    options = f"--table {tmp_path}/folder/about.csv --keep topic --period 10 --save-corpus my.corpus"
    assert "Columns: topic" in run(f"train folder -o my.model --solver online {options} {QUICK}").err
    assert set(tv.Corpus.load("my.corpus").documents.topic) == {"far", "off", "sea"}
    assert tv.load("my.model").parameters["reading"]["table"] == "about.csv"
    assert json.loads(run("word my.model mouse --corpus folder --json").out)["examples"]


@pytest.mark.parametrize(("times", "period"), [(("-450", "30"), "100"), (("2020-01-07", "2020-03-04"), "week")])
def test_the_corpus_is_cut_into_the_periods_of_the_model(run, texts, times, period):
    texts.assign(date=np.repeat(times, len(texts) // 2)).to_csv("other.csv", index=False)
    run(f"train other.csv --period {period} -o my.model --solver online {QUICK}")
    examples = json.loads(run("word my.model mouse --corpus other.csv --json").out)["examples"]
    assert (examples[0]["time"], examples[-1]["time"]) == times


@pytest.mark.parametrize("source", ["folder", "folder/1950.txt folder/1990.txt --ngrams"])
def test_folders_and_ngrams_are_read(run, tmp_path, texts, source):
    (tmp_path / "folder").mkdir()
    for decade in ("195", "199"):
        text = " ".join(texts["text"][texts["date"].str.startswith(decade)])
        (tmp_path / "folder" / f"{decade}0.txt").write_text(text.replace(". ", "\n").rstrip("."))
    run(f"train {source} -o my.model --solver online {QUICK}")
    assert tv.load("my.model").periods == [1950, 1990]
    assert "After:" in run(f"word my.model mouse --corpus {source}").out


@pytest.mark.parametrize(
    ("command", "query"),
    [
        ("changed farm.model", lambda model: model.most_changed()),
        ("changed farm.model --least --topn 3", lambda model: model.least_changed(3)),
        ("changed farm.model --max-q 0.05", lambda model: model.most_changed(max_q=0.05)),
        (
            "changed farm.model --end 1975 --words web cat",
            lambda model: model.most_changed(None, None, 1975, ["web", "cat"]),
        ),
        ("analogy farm.model mouse 1950 1999-12-31", lambda model: model.temporal_analogy("mouse", 1950, 1990)),
    ],
)
def test_tables_are_those_of_the_library(run, farm_model, command, query):
    expected = query(farm_model)
    found = pd.DataFrame(json.loads(run(f"{command} --json").out)).set_index("word")
    numbers = expected.columns.drop(["kind", "evidence", "verdict"], errors="ignore")
    assert list(found.columns) == [*expected.columns, *["held_still"] * command.startswith("analogy")]
    assert list(found.get("verdict", [])) == list(expected.get("verdict", []))
    pd.testing.assert_frame_equal(found[numbers].astype(float), expected[numbers].astype(float))
    assert [line.split()[0] for line in run(command).out.splitlines()] == ["word", *expected.index]


def test_word_and_info_tell_the_story(run):
    history = run("word farm.model mouse --topn 3").out
    assert all(part in history for part in ("0.900", "Lost since", "Gained by", "2020"))
    assert "not have enough uses" in run("word farm.model mouse --min-count 100000").err
    assert "1950-1959" in run("info farm.model").out
    assert json.loads(run("info farm.model --json").out)["summary"]["most changed"].startswith("mouse, web")


def test_control_characters_do_not_reach_the_terminal(run, altered):
    altered({"mouse": "\x1b[2Jmouse"}).save("odd.model")
    for command in ("changed odd.model", "info odd.model", "word odd.model screen"):
        assert r"\x1b[2Jmouse" in run(command).out


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_an_export(run, farm_model, binary):
    run(f"export farm.model 1985 -o vectors {'--binary' * binary}")
    found, expected = KeyedVectors.load_word2vec_format("vectors", binary=binary), farm_model.at(1980)
    assert found.index_to_key == expected.index_to_key
    np.testing.assert_array_equal(found.vectors, expected.vectors)


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("", "Change in the whole vocabulary"),
        ("mouse cat screen", "Similarity to “mouse”"),
        ("mouse --kind path", "The path of “mouse”"),
        ("mouse web --kind self-similarity", "Similarity to itself"),
        ("mouse --kind frequency", "Frequency"),
        ("--kind heatmap", "Distance from"),
    ],
)
def test_each_kind_of_plot_is_saved(run, tmp_path, arguments, title):
    run(f"plot farm.model {arguments} -o figure.svg")
    assert title in (tmp_path / "figure.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("changed missing.model", "missing.model: No such file"),
        ("changed texts.csv", "texts.csv is not a timevec model"),
        ("changed farm.model --topn 0", "--topn must be"),
        ("changed farm.model --start 1800", "the periods are 1950-1959"),
        ("word farm.model mouze", "did you mean 'mouse'"),
        ("word farm.model mouse --text body", "--corpus, which is not given"),
        ("analogy farm.model modem 1950 1990", "fewer than --min-count 5; lower --min-count, or try 1990"),
        ("plot farm.model --kind path -o figure.png", "takes one word"),
        ("plot farm.model -o figure.doc", "not supported"),
        ("report farm.model -o farm.model", "would replace farm.model"),
        ("train texts.csv -o ./texts.csv", "would replace texts.csv"),
        ("train texts.csv -o missing/my.model", "does not exist"),
        ("train texts.csv -o my.model --workers 0", "--workers must be"),
        ("train texts.csv -o my.model --text body", "body"),
        ("train texts.csv -o my.model --per-period 5", "--per-period does not apply"),
        ("train farm.model -o my.model", "is a timevec model, not a corpus"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(run, tmp_path, command, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    printed = run(command, status=1)
    assert printed.err.startswith("timevec: error: ")
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_help_and_misuse(run):
    for command in COMMANDS:
        assert command in run("--help").out
        assert f"usage: timevec {command}" in run(f"{command} --help").out
    assert run("train texts.csv --period often -o my.model", status=2).err.count("\n") == 1


def test_changed_imports_nothing_heavy(run):
    command = [sys.executable, "-X", "importtime", "-m", "timevec", "changed", "farm.model"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "mouse" in result.stdout
    assert not any(f" {name}\n" in result.stderr for name in ("gensim", "matplotlib", "scipy"))


def test_help_imports_no_library():
    command = [sys.executable, "-X", "importtime", "-m", "timevec", "--help"]
    assert " numpy\n" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_a_saved_corpus_can_be_cut_into_other_periods(run, farm_corpus):
    farm_corpus.save("decades.corpus")
    run(f"train decades.corpus --period 50 -o my.model -q --thesis REG {QUICK}")
    assert tv.load("my.model").periods == [1950, 2000]


def test_a_text_is_dated_as_people_write_dates(run, texts):
    texts.assign(date=[f"2010-{1 + row % 12:02}-01" for row in range(len(texts))]).to_csv("own.csv")
    run(f"train own.csv --period quarter -o my.model {QUICK}")
    answer = " ".join(run("date my.model --text mouse").out.split())
    assert re.search(r"most likely \w+ to \w+ 2010 .* periods from January 2010 to December 2010", answer)
