import gc
import json
import shutil
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import timevec as tv
from timevec import Corpus
from timevec.cli import main

ARRAYS = "tokens sentence_starts document_starts period_starts document_sources sentence_counts sentence_spans"


@pytest.fixture(autouse=True)
def a_part_for_each_file(monkeypatch, tmp_path):
    monkeypatch.setattr("timevec.readers.parts._SMALLEST_PART", 1)
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_text(text, encoding="utf-8")


def outcome(read, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        corpus = read(*arguments, **options)
    return corpus, sorted(str(warning.message).replace(f"{Path.cwd()}/", "") for warning in caught)


def read_both_ways(executor, read, *arguments, **options):
    (one, told), (many, also_told) = (outcome(read, *arguments, executor=each, **options) for each in (None, executor))
    assert also_told == told
    for name in ("words", "timeline", "skipped", "rules", "has_ids"):
        assert getattr(many, name) == getattr(one, name)
    for name in ARRAYS.split():
        np.testing.assert_array_equal(getattr(many, name), getattr(one, name), strict=True)
    for name in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(many.counts, name), getattr(one.counts, name))
    pd.testing.assert_frame_equal(many.documents, one.documents)
    np.testing.assert_array_equal(many.codes_of("id"), one.codes_of("id"))
    documents = range(len(one.documents))
    assert list(map(many.document_text, documents)) == list(map(one.document_text, documents))
    return many, told


TEXTS = {
    "texts/a_2001.txt": "The govern-\nment of the Soviet Union fell. It was self-\nmade.",
    "texts/b_1990.txt": "A government spoke. Soviet Union, a self-made one, and the soviet_union.",
    "texts/c_1995.txt": "...",
    "texts/d_2001.txt": "Nothing else was said in 1999. " * 30,
    "texts/e_1990.txt": "The Union.",
    "texts/f_1990.txt": "这是一个",
    "texts/g_1993.txt": "",
    "texts/picture.png": "no",
}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"period": [(1990, 1994)], "keep_text": False},
        {"phrases": ["soviet union"], "period": 10},
        {"phrases": ["no such"]},
        {"tokenizer": lambda text: text.split(), "phrases": ["Soviet Union,"]},
        {"pattern": r"(?P<letter>\w)_(?P<year>\d{4})", "keep": ["file"]},
        {
            "table": pd.DataFrame({"file": ["a_2001", "e_1990", "b_1990"], "year": [1900, 1800, 1900], "n": [1, 2, 3]}),
            "keep": "n",
        },
    ],
)
def test_a_folder_gives_the_corpus_and_the_warnings_of_one_machine(wire, options):
    write({name: text for name, text in TEXTS.items() if "period" not in options or "f_" not in name})
    _, told = read_both_ways(wire, Corpus.from_folder, "texts", **options)
    assert told
    assert len(wire.sizes) > 12
    assert max(wire.sizes) < 2000


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive(wire, kind):
    write(TEXTS)
    read_both_ways(wire, Corpus.from_folder, Path(shutil.make_archive("all", kind, "texts")).name)


def test_tables_settle_dates_types_and_ids_as_a_whole(wire):
    write({
        "rows/a.csv": "date,body,key,n,age\n01/02/2001,one two,,1,7\n\n03/04/2002,two three,x,1,8\n",
        "rows/b.csv": "date,body,key,n,age\n",
        "rows/c.csv": "date,body,key,n,age\n25/02/2001,three four. five,,3,seven\n,lost,,1,\n02/02/2001,,,1,\n",
        "rows/d.jsonl": json.dumps({"date": "05/02/2001", "body": "six", "key": "x", "n": 1, "age": None}),
    })  # fmt: skip
    options = {"id": "key", "count": "n", "keep": ["age"], "skip_undated": True, "period": "month"}
    corpus, told = read_both_ways(wire, Corpus.from_table, "rows", **options)
    assert corpus.documents["id"].tolist() == [0, 3, "x", "x"]
    assert corpus.period_tokens[0] == 12
    assert sum("took the" in message for message in told) == 2
    read_both_ways(wire, Corpus.from_folder, "rows", skip_undated=True, period="month")


def test_a_dataframe(wire):
    frame = pd.DataFrame({"text": ["a b", "b c", "", "c d"], "year": [2001, 2000, 2000, 2001], "by": list("xyzx")})
    read_both_ways(wire, Corpus.from_table, frame, keep="by")
    with pytest.raises(ValueError, match="position 3"):
        Corpus.from_table(frame.assign(year=[2001, 2000, 2000, None]), executor=wire)


def test_a_first_part_without_spaces_is_judged_with_the_rest(wire):
    write({"in/a_1990.txt": "这是一个句子", "in/b_1991.txt": "plain words " * 50})
    _, (told,) = read_both_ways(wire, Corpus.from_folder, "in")
    assert "without spaces" in told


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.csv": "year,text\n01/02/2001,a\n", "b.csv": "year,text\n02/03/2001,b\n"}, {"period": "month"}, "could be"),
        ({"a.csv": "year,text\n985,a\n", "b.csv": "year,text\n1985,b\n"}, {}, "placeholders or slips"),
        ({"a.csv": "year,text\n1984,a\n", "b.csv": "year,text\n1985,b\nsoon,c\n"}, {}, "b.csv, line 3"),
        ({"a_1990.txt": "...", "b_1991.txt": "!"}, {}, "the corpus is empty"),
        ({"a_1990.txt": "one", "b_1991.txt": "这是一个句子"}, {}, "without spaces"),
        ({"a_1990.txt": "one", "b_1991.txt": "two"}, {"keep": "author"}, "is not among"),
    ],
)
def test_what_one_machine_refuses_is_refused(wire, tmp_path, files, options, message):
    write({f"in/{name}": text for name, text in files.items()})
    for where in ({}, {"executor": wire, "work_folder": "work"}):
        with pytest.raises(ValueError, match=message):
            Corpus.from_folder("in", **options, **where)
    assert not list((tmp_path / "work").iterdir())


def test_the_corpus_stays_in_the_work_folder_for_as_long_as_it_is_used(wire, tmp_path):
    write({"in/a_1990.txt": "one two", "in/b_1991.txt": "two three"})
    corpus = Corpus.from_folder("in", executor=wire, work_folder="work")
    assert len(list((tmp_path / "work").iterdir())) == 1
    corpus.save("saved")
    assert list(Corpus.load("saved").sentences()) == [["one", "two"], ["two", "three"]]
    del corpus
    gc.collect()
    assert not list((tmp_path / "work").iterdir())


def test_a_worker_that_cannot_see_the_texts_says_so():
    class Elsewhere(ThreadPoolExecutor):
        n_submitted = 0

        def submit(self, *call):
            self.n_submitted += 1
            if self.n_submitted == 2:
                shutil.rmtree("in")
            return super().submit(*call)

    write({"in/a_1990.txt": "one two"})
    with Elsewhere() as executor, pytest.raises(FileNotFoundError, match=r"cannot find .*a_1990.txt; keep the texts"):
        Corpus.from_folder("in", executor=executor)


def test_a_tokenizer_that_cannot_be_sent_is_named(wire):
    write({"in/a_1990.txt": "one two"})
    lock = threading.Lock()
    with pytest.raises(TypeError, match="tokenizer="):
        Corpus.from_folder("in", executor=wire, tokenizer=lambda text: lock and text.split())


def test_an_empty_address_starts_no_cluster(capsys):
    write({"in/a_1990.txt": "one two"})
    assert main(["train", "in", "-o", "model", "--scheduler", ""]) == 1
    assert "cannot reach a Dask scheduler" in capsys.readouterr().err


def test_the_command_line_reads_and_trains_on_a_scheduler(client):
    corpus = tv.evaluate.synthetic_corpus(3, 10_000).corpus
    write({f"in/{year}.txt": "\n".join(map(" ".join, corpus.sentences(year))) for year in corpus.periods})
    write({f"grams/{year}.txt": Path(f"in/{year}.txt").read_text() for year in corpus.periods})
    read_both_ways(client, Corpus.from_folder, "in")
    common = ["--vector-size", "16", "--epochs", "1", "--workers", "1", "-q"]
    cluster = ["--scheduler", client.scheduler.address, "--work-folder", "work"]
    for source in (["in"], ["grams", "--ngrams"]):
        n_before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        assert not main(["train", *source, "-o", "one.model", *common])
        assert not main(["train", *source, "-o", "many.model", *common, *cluster])
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > n_before + 8
        one, many = tv.load("one.model"), tv.load("many.model")
        np.testing.assert_array_equal(many.changes.score, one.changes.score)
        assert many.parameters == one.parameters
