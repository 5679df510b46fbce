"""Every record of ordinary input is read, or is named as left out; and a small file cannot fill the memory."""

import gzip
import io
import json
import lzma
import random
import tarfile
import time
import tracemalloc
import warnings
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest
from corpus_checks import fill, said

from timevec import Corpus, Tokenizer

CASES = Path(__file__).parent / "cases"
OLD, NEW = {"year": 1850, "text": "a mill"}, {"year": 1950, "text": "a van"}
SAID = {1850: ["a mill"], 1950: ["a van"]}

pytestmark = pytest.mark.filterwarnings("error")


def read_json(tmp_path, values, indent=None, **options):
    content = "\n".join(json.dumps(value, indent=indent) for value in values)
    return Corpus.from_table(fill(tmp_path, {"a.json": content}), **options)


def test_a_page_on_each_line():
    corpus = Corpus.from_table(CASES / "json-page-per-line/posts.jsonl", time="created_at")
    assert corpus.summary().documents.to_dict() == {2015: 2, 2018: 2, 2021: 2}
    corpus = Corpus.from_table(CASES / "json-page-per-line/with-errors.jsonl", time="created_at")
    assert said(corpus) == {2015: ["the mill is shut"]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "values",
    [
        [[OLD], [NEW]],
        [[{"items": [OLD]}, {"items": [NEW]}]],
        [{"response": {"docs": [OLD]}}, {"response": {"docs": [NEW]}}],
        [{"threads": [{"posts": [OLD]}, {"posts": [NEW]}]}],
        [{"train": [OLD], "test": [NEW]}],
        [{"text": "ok", "year": 2024, "data": [OLD, NEW]}],
        [OLD | {"authors": [{"name": "Ann"}]}, NEW],
    ],
)
def test_records_wherever_they_stand(tmp_path, values, indent):
    assert said(read_json(tmp_path, values, indent)) == SAID


def test_records_that_are_not_read_are_named(tmp_path):
    with pytest.warns(UserWarning, match="inside or beside those that were read: 1 .*'replies'"):
        assert said(read_json(tmp_path, [OLD | {"replies": [NEW]}, NEW])) == SAID
    for values in ([OLD, {"body": "lost"}, NEW], [{"data": [OLD]}, {"error": "slow down"}, {"data": [NEW]}]):
        with pytest.warns(UserWarning, match="neither a text nor a time: 1 .*line 2"):
            assert said(read_json(tmp_path, values)) == SAID


def test_a_list_that_first_appears_late(tmp_path):
    pages = [{"train": [OLD]}] * 150 + [{"train": [OLD], "test": [NEW]}] * 50
    assert said(read_json(tmp_path, pages)) == {1850: ["a mill"] * 200, 1950: ["a van"] * 50}
    with pytest.warns(UserWarning, match="inside or beside those that were read: 1 .*'thread.replies'"):
        assert read_json(tmp_path, [OLD] * 150 + [OLD | {"thread": {"replies": [NEW]}}] * 2).periods == [1850]


@pytest.mark.parametrize("index", ["0", "-1"])
def test_a_path_indexes_a_list(tmp_path, index):
    path = CASES / "json-first-record-lost/papers.jsonl"
    records = list(map(json.loads, path.read_text().splitlines()))
    pd.DataFrame(records).to_parquet(tmp_path / "a.parquet")
    for table in (path, records, tmp_path / "a.parquet", pd.read_parquet(tmp_path / "a.parquet")):
        assert Corpus.from_table(table, text="abstract", time=f"versions.{index}.created").periods == [2001, 2007, 2012]


@pytest.mark.parametrize("names", [["../1850.txt", "a/../1950.txt"], ["a.xml", "a.xml"], ["./a.xml", "a.xml"]])
def test_every_member_of_an_archive(tmp_path, names):
    quietly = warnings.catch_warnings(action="ignore")
    with quietly, zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped, tarfile.open(tmp_path / "a.tar", "w") as tar:
        for name, record in zip(names, (OLD, NEW), strict=True):
            data = "<doc year='{year}'>{text}</doc>".format(**record).encode()
            zipped.writestr(name, data)
            (entry := tarfile.TarInfo(name)).size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    assert said(Corpus.from_folder(tmp_path / "a.zip")) == said(Corpus.from_folder(tmp_path / "a.tar")) == SAID


@pytest.mark.parametrize("read", [Corpus.from_folder, Corpus.from_table])
def test_arrow_and_saved_datasets(tmp_path, read):
    assert read(CASES / "hf-arrow").summary().documents.tolist() == [1, 1]
    pd.DataFrame([OLD, NEW]).to_feather(tmp_path / "data.arrow")
    fill(tmp_path, {"dataset_info.json": "{}", "state.json": '{"_split": null}', f"cache-{'a' * 16}.arrow": "x"})
    assert said(read(tmp_path)) == SAID


def test_tables_in_memory():
    splits = {"train": pa.Table.from_pylist([OLD]), "test": pa.Table.from_pylist([NEW])}
    for table in ([OLD, NEW], iter([OLD, NEW]), pa.Table.from_pylist([OLD, NEW]), splits):
        assert said(Corpus.from_table(table)) == SAID
    nested = [{"text": row["text"], "meta": {"year": row["year"]}, "id": 2**60 + 1} for row in (OLD, NEW)]
    corpus = Corpus.from_table(nested, time="meta.year", id="id")
    assert (said(corpus), corpus.document_id(0)) == (SAID, 2**60 + 1)


def test_the_text_of_a_bibliography_is_its_abstract():
    with pytest.warns(UserWarning) as caught:
        assert said(Corpus.from_table(CASES / "scopus-csv/scopus.csv"))[2020][0] == "roads wear out"
    assert "from the column 'Abstract'" in str(caught[0].message) and "no words: 1" in str(caught[1].message)


def test_a_quoted_text_that_cites_a_year_draws_no_warning(tmp_path):
    row = 'a,2010,x,"A title.\n\nWe study (Lee, 1998, Kim et al., 2006) mills, roads and rivers."\n'
    assert Corpus.from_table(fill(tmp_path, {"a.csv": f"id,year,venue,text\n{row}"})).periods == [2010]


def test_only_some_files_are_in_another_encoding(tmp_path):
    tables = {"a.csv": "year,text\n1,café".encode("cp1252"), "b.csv": "year,text\n2,café", "c.csv": "year,text\n3,a"}
    for folder, odd in ((CASES / "mixed-encodings", "talk_1950.txt"), (fill(tmp_path, tables), "a.csv")):
        with pytest.raises(
            ValueError, match=rf"only some of the files are not utf-8 text: 1 \(.*{odd}\). Convert"
        ) as error:
            Corpus.from_folder(folder)
        assert "cp1252" not in str(error.value)


def test_a_tokenizers_punctuation_ends_sentences():
    def lcut(text):
        return [
            "他",
            "在",
            "2001",
            "年",
            "来到",
            "北京",
            "。",
            "天气",
            "很",
            "好",
            "。",
            "她",
            "说",
            "：",
            "“",
            "你好",
            "。",
            "”",
        ]

    corpus = Corpus.from_table(CASES / "chinese-one-sentence/texts.csv", tokenizer=lcut)
    assert said(corpus) == {2001: ["他 在 2001 年 来到 北京", "天气 很 好", "她 说 你好"]}
    assert said(Corpus([(1, "Yes , sir ! :) #1 ...")], tokenizer=str.split)) == {1: ["Yes sir", ":) #1"]}
    assert said(Corpus([(1, "Yes , sir !")], tokenizer=lambda text: [text.split()])) == {1: ["Yes , sir !"]}


@pytest.mark.parametrize("has_sentences", [False, True])
def test_a_pipeline_like_spacys(has_sentences):
    class Doc(list):
        sents = property(lambda self: (self[:3], self[3:]))

        def has_annotation(self, name):
            return has_sentences

    def pipeline(text):
        return Doc(SimpleNamespace(text=word, is_punct=not word.isalpha()) for word in text.split())

    assert said(Corpus([(1, "A mill . It , too")], tokenizer=pipeline)) == {1: ["A mill", "It too"]}


def test_punctuation_inside_a_word():
    corpus = Corpus.from_table(CASES / "inner-punctuation/texts.tsv")
    assert said(corpus) == {2000: ['אמר ח"כ כי צה"ל יצא'], 2001: ["eu:n päätös tuli usa:ssa voimaan"]}
    assert Tokenizer()('said:the "a"b "שלום" 1990:n A:B') == [["said", "the", "a", "b", "שלום", "1990:n", "a", "b"]]


@pytest.mark.parametrize("filler", [b"a", b" ", b"a " * 50 + b"\n"], ids=["word", "spaces", "lines"])
@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("1850.txt", b"A "),
        ("a.csv", b'year,text\n1850,"'),
        ("a.tsv", b'year\ttext\n1850\t"'),
        ("a.json", b'[\n{"year": 1850, "text": "'),
        ("1850.xml", b"<TEI><text>"),
        ("1850.html", b"<html><p>"),
        ("1850.conllu", b"# text = "),
    ],
)
def test_a_small_file_that_unpacks_without_end_is_refused_at_once(tmp_path, name, start, filler):
    fill(tmp_path, {f"{name}.gz": gzip.compress(start) + gzip.compress(filler * (1_000_000 // len(filler))) * 1000})
    tracemalloc.start()
    began = time.process_time()
    try:
        with pytest.raises(ValueError, match=f"{name}.*(limit|line 2 has 1 columns)"):
            Corpus.from_folder(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 200e6 and time.process_time() - began < 10
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["1850.xml.gz", "1850.html.gz"])
def test_one_huge_element_is_not_copied_before_it_is_refused(tmp_path, name):
    start = b"<doc><text>" + random.Random(1).randbytes(500_000).hex().encode()
    fill(tmp_path, {name: gzip.compress(start) + gzip.compress(b"a " * 500_000) * 200})
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="over 100 times its size"):
            Corpus.from_folder(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("cell", "n_rows"), [(30_000_000, 1), (30_000, 1000)])
def test_parquet_has_the_same_limit(tmp_path, cell, n_rows):
    pd.DataFrame({"year": 1850, "text": [" " * cell] * n_rows}).to_parquet(tmp_path / "a.parquet", compression="zstd")
    with pytest.raises(ValueError, match="over 100 times its size"):
        Corpus.from_table(tmp_path / "a.parquet")


def test_a_text_that_holds_objects_among_its_strings():
    with pytest.raises(ValueError, match="holds objects, not text"):
        Corpus.from_table([{"year": 2015, "text": ["A ", {"type": "bold", "text": "mill"}]}])


def test_other_packings_have_the_same_limit(tmp_path):
    spaces = b" " * 30_000_000
    with zipfile.ZipFile(tmp_path / "1850.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("a.txt", spaces)
    for name in fill(tmp_path, {"1850.xz": lzma.compress(spaces, preset=0)}).iterdir():
        with pytest.raises(ValueError, match="over 100 times its size"):
            Corpus.from_folder(name)
