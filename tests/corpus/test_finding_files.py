"""Archives, folders of tables, and files that are not read."""

import datetime as dt
import gzip
import os
import shutil
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpus_checks import fill, said

from timevec import Corpus

pytestmark = pytest.mark.filterwarnings("error")

FRAME = pd.DataFrame({"year": [1850, 1950], "text": ["a mill", "a van"]})
SAID = {1850: ["a mill"], 1950: ["a van"]}


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_archives(tmp_path, kind):
    texts = {"x/1850.txt": "a mill", "x/1950.txt.gz": gzip.compress(b"a van"), "__MACOSX/x/._1850.txt": "junk"}
    fill(tmp_path / "texts", texts | {"about.csv": "file,by\n1850,me\n1950,you\n"})
    archive = shutil.make_archive(tmp_path / "packed" / "release-2021", kind, tmp_path / "texts")
    assert said(Corpus.from_folder(tmp_path / "packed", files="x/*")) == SAID
    corpus = Corpus.from_folder(archive, table="about.csv", keep="by")
    assert (said(corpus), corpus.documents.by.tolist()) == (SAID, ["me", "you"])
    os.truncate(archive, 100)
    with pytest.raises(ValueError, match=r"release-2021\..* is cut short or damaged"):
        Corpus.from_folder(tmp_path / "packed")


@pytest.mark.parametrize("read", [Corpus.from_folder, Corpus.from_table])
def test_a_folder_or_an_archive_of_tables(tmp_path, read):
    folder = fill(tmp_path / "t", {"a.csv": FRAME[:1].to_csv(), "b.jsonl": FRAME[1:].to_json(orient="records")})
    fill(folder, {"README.md": "About"})
    assert said(read(folder)) == said(read(shutil.make_archive(tmp_path / "t", "zip", folder))) == SAID


@pytest.mark.parametrize("read", [Corpus.from_folder, Corpus.from_table])
def test_a_partitions_year_is_the_year(tmp_path, read):
    FRAME.assign(created="2020-01-01", by=["a b", "c"]).to_parquet(tmp_path, partition_cols=["year", "by"])
    fill(tmp_path, {"_SUCCESS": "", "_common_metadata": "PAR1", "year=1850/._part.crc": "x"})
    for time in (None, "year"):
        corpus = read(tmp_path, time=time, keep="by")
        assert (said(corpus), corpus.documents.by.tolist(), corpus.skipped) == (SAID, ["a b", "c"], {})
    assert read(tmp_path, time="created").periods == [2020]


def test_partitions_by_month_and_with_no_value(tmp_path):
    fill(tmp_path, {"year=1850/month=3/a.csv": "text\na\n", "year=__HIVE_DEFAULT_PARTITION__/a.csv": "text\nb\n"})
    corpus = Corpus.from_table(tmp_path, period="month", skip_undated=True)
    assert (corpus.periods, corpus.skipped) == ([pd.Period("1850-03")], {"rows with no time": 1})


def test_typed_columns_of_parquet(tmp_path):
    path = tmp_path / "t.parquet"
    FRAME.assign(year=pd.PeriodIndex(["1850", "1950"], freq="Y")).to_parquet(path)
    assert said(Corpus.from_table(path)) == SAID
    old = pa.table({"year": [dt.datetime(1601, 3, 4)], "post": [{"body": {"text": "a"}, "n": 1}]})
    pq.write_table(old, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert said(Corpus.from_table(path, text="post.body.text")) == {1601: ["a"]}


@pytest.mark.parametrize("name", ["df.parquet.gzip", "df.parquet.gz", "part-0"])
def test_parquet_under_any_name(tmp_path, name):
    FRAME.to_parquet(tmp_path / name, compression="gzip")
    assert said(Corpus.from_table(tmp_path / name)) == said(Corpus.from_folder(tmp_path)) == SAID


@pytest.mark.parametrize(
    "content",
    [
        '{"data": [{"year": 1850, "text": "a mill"}, {"year": 1950, "text": "a van"}], "next": null}',
        '{\n"rows": [\n{"year": 1850, "text": "a mill"},\n{"year": 1950, "text": "a van"}]\n}',
        '"row\nnumber",year,text,"long\nname"\n0,1850,a mill,\n1,1950,a van,\n',
        'year,text\n1850,"<p>a <i>mill</i></p>"\n1950,a_x000D_van\n',
    ],
)
def test_tables_under_any_name(tmp_path, content):
    assert said(Corpus.from_table(fill(tmp_path, {"t.txt": content}) / "t.txt")) == SAID


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.json", FRAME.to_json(), r"pandas' to_json\(\).*orient='records'"),
        ("t.json", FRAME.to_json(orient="split"), "orient='records'"),
        ("t.jsonl", '{"year": 1850, "text": {"en": "a"}}', "no column 'text'.*'text.en'"),
        ("t.jsonl", '{"year": 1850, "text": [{"en": "a"}]}', "line 1: column 'text' holds objects"),
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), r"old \.xls format; save it as \.xlsx"),
        ("t.xls", "<html><table></table></html>", "a web page"),
        ("t.csv", "%PDF-1.4", "is a PDF"),
        ("t.csv", gzip.compress(b"year,text", mtime=0), "compressed, without the suffix"),
        ("t.xml", "<?xml version='1.0'?><a/>", "from_folder"),
    ],
)
def test_errors_name_the_true_cause(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setitem(sys.modules, "xlrd", None)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        Corpus.from_table(fill(tmp_path, {name: content}) / name)


def test_a_quoted_text_may_have_lines_that_start_with_years(tmp_path):
    fill(tmp_path, {"t.csv": 'year,text\n1985,"In\n1850, he left, and in\n1851 he\nreturned"\n'})
    assert Corpus.from_table(tmp_path / "t.csv").periods == [1985]
    fill(tmp_path, {"t.csv": 'text,year\n"He said,1985\n6 feet 2",1986\n'})
    with pytest.warns(UserWarning, match="line 2: a double quote"):
        Corpus.from_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("1850.docx", "PK\3\4", "a word processor's document"),
        ("1850.txt", "{\\rtf1 words}", "a word processor's document"),
        ("1850", "%PDF-1.4 words", "a PDF"),
        ("1850.psd", "( (IP-MAT (NP-SBJ (PRO he))))", "a treebank"),
        ("1850.xml", "<alto><String CONTENT='a'/></alto>", "ALTO"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, kind):
    fill(tmp_path, {name: content})
    for files in (None, "*"):
        with pytest.raises(ValueError, match=f"{name}.* {kind}"):
            Corpus.from_folder(tmp_path, files=files)
    with pytest.warns(UserWarning, match=f"{name}, {kind}"):
        assert Corpus.from_folder(fill(tmp_path, {"1950.txt": "a"})).words == ["a"]


def test_a_list_of_pdfs_is_not_taken_for_the_corpus(tmp_path):
    with pytest.raises(ValueError, match=r"a\.pdf, a PDF"):
        Corpus.from_folder(fill(tmp_path, {"a.pdf": "", "b.pdf": "", "list.csv": "file,year\na.pdf,1850\n"}))


def test_a_glob_sees_the_same_tree(tmp_path):
    hidden = {".ipynb_checkpoints/1850.txt": "x", "._1850.txt": "x", "1850.txt~": "x"}
    folder = fill(tmp_path / "texts", {"1850.txt": "a mill", **hidden})
    (folder / "more").symlink_to(fill(tmp_path / "elsewhere", {"deep/1950.txt": "a van"}))
    for files in (None, "*", "*.txt", "**/*.txt"):
        assert said(Corpus.from_folder(folder, files=files)) == SAID
    assert Corpus.from_folder(folder, files="more/**/*.txt").periods == [1950]


@pytest.mark.parametrize("files", [None, "*.txt"])
def test_an_unreadable_folder_is_an_error(tmp_path, monkeypatch, files):
    def scandir(path, real=os.scandir):
        if path.name == "shut":
            raise PermissionError(13, "Permission denied", str(path))
        return real(path)

    fill(tmp_path, {"1850.txt": "a", "shut/1950.txt": "b"})
    with monkeypatch.context() as patch, pytest.raises(PermissionError, match="shut"):
        patch.setattr(os, "scandir", scandir)
        Corpus.from_folder(tmp_path, files=files)


def test_serial_numbers_are_not_years(tmp_path):
    fill(tmp_path / "a", {f"doc_{number}.txt": "a" for number in (998, 999, 1850, 2345)})
    with pytest.raises(ValueError, match="files with no date: 4"):
        Corpus.from_folder(tmp_path / "a", skip_undated=True)
    book = (
        "The Project Gutenberg eBook [eBook #1342]\n*** START OF THE PROJECT GUTENBERG EBOOK ***\nProduced by X\n\nIt"
    )
    with pytest.raises(ValueError, match="1342 is a book number"):
        Corpus.from_folder(fill(tmp_path / "b", {"1342.txt": book}))
    ends = "\nEnd of the Project Gutenberg EBook\nLicence"
    assert said(Corpus.from_folder(fill(tmp_path / "c", {"1813/1342.txt": book + ends}))) == {1813: ["it"]}


@pytest.mark.parametrize("lines", ["a b\t1990\t5\t4\t3\t2\n", "a b\t1523\t1990\nc d\t7\t1990\n"])
def test_ngrams_with_unknown_columns(tmp_path, lines):
    with pytest.raises(ValueError, match=r"shard\.tsv, line \d: cannot read.*each line must be"):
        Corpus.from_ngrams(fill(tmp_path, {"shard.tsv": lines}))
