import gzip
import sys

import pandas as pd
import pytest
from corpus_checks import assert_same, by_period, seeded, uses
from hypothesis import given
from hypothesis import strategies as st

from timevec import Corpus

TEXTS = ['The café, he said; "is open".', "NA", "Two\nlines\there.", "null", "1984"]
FRAME = pd.DataFrame({"name": list("abcde"), "year": [1985, 1601, 1990, 1985, 2001], "text": TEXTS})
CSV = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


def assert_is_the_frame(corpus):
    assert_same(corpus, Corpus(zip(FRAME.year, TEXTS, strict=True)))
    assert [corpus.document_text(i) for i in range(5)] == [TEXTS[i] for i in (1, 0, 3, 2, 4)]
    assert [corpus.document_id(i) for i in range(5)] == list("badce")


def read(tmp_path, content, name="t.csv", **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Corpus.from_table(tmp_path / name, **options)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("year"),
        FRAME.astype({"year": float}),
        FRAME.astype({"year": "Int64", "text": "category"}),
        FRAME.assign(year=pd.PeriodIndex(FRAME.year.astype(str), freq="Y")),
        FRAME.assign(year=(FRAME.year.astype(str) + "-06-01").astype("datetime64[s]")),
        FRAME.rename(columns={"year": "Date", "text": "body"}),
    ],
)
def test_data_frames(frame):
    assert_is_the_frame(Corpus.from_table(frame, id="name"))


WRITERS = {
    "t.csv.gz": lambda path: FRAME.to_csv(path),
    "t.csv.zip": lambda path: FRAME.to_csv(path),
    "t.tsv.xz": lambda path: FRAME.to_csv(path, sep="\t"),
    "t.txt": lambda path: FRAME.to_csv(path, sep="|"),
    "t.jsonl.bz2": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "t.parquet": lambda path: FRAME.to_parquet(path),
    "t.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
    "t.XLSX": lambda path: FRAME.to_excel(path, startrow=3, startcol=2, engine="openpyxl"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_is_the_frame(Corpus.from_table(tmp_path / name, id="name"))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "sep=;\n" + FRAME.to_csv(sep=";", index=False),
        FRAME.to_csv(quoting=1),
        FRAME.astype({"year": float}).to_csv(sep=";", decimal=","),
        " NAME , Year,Text \n" + BODY,
        'Speeches, by year\n"Exported 2020\n\n' + CSV,
        f"{HEADER}\n\n,,\n{BODY}  \n,,\n",
        f"{HEADER},,\n{BODY}{HEADER},,\n",
    ],
)
def test_csv_as_people_save_it(tmp_path, content):
    assert_is_the_frame(read(tmp_path, content, id="name"))


def test_a_glob_of_files_with_different_columns(tmp_path):
    FRAME[:2].to_csv(tmp_path / "part1.csv")
    FRAME[2:][["text", "name", "year"]].to_csv(tmp_path / "part2.csv", sep=";")
    assert_is_the_frame(Corpus.from_table(str(tmp_path / "part*.csv"), id="name"))


def test_a_field_of_many_megabytes(tmp_path):
    assert read(tmp_path, f'year,text\n1990,"{"one, two. " * 500_000}"\n').counts.sum() == 1_000_000


def test_a_stray_quote_in_a_tsv_swallows_no_rows(tmp_path):
    corpus = read(tmp_path, 'year\ttext\n1\t"open\n2\tmiddle\n3\tshut"\n4\t"a ""b"""\n', "t.tsv")
    assert [corpus.document_text(i) for i in range(4)] == ['"open', "middle", 'shut"', 'a "b"']


def test_columns_of_tokens_and_counts(tmp_path):
    frame = pd.DataFrame({"year": [1, 2, 3], "text": [["A", "b"], ["c"], ["d"]], "n": [5.0, 1.0, 0.0]})
    frame.to_parquet(tmp_path / "t.parquet")
    for table in (frame, tmp_path / "t.parquet", pd.read_parquet(tmp_path / "t.parquet")):
        assert uses(Corpus.from_table(table, count="n")) == {(1, "A b"): 5, (2, "c"): 1}


def test_every_sheet_with_the_columns_is_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="cover")
        FRAME[:2].to_excel(book, sheet_name="one")
        FRAME[2:].assign(text=[*TEXTS[2:4], 1984]).to_excel(book, sheet_name="two")
    with pytest.warns(UserWarning, match=r"sheets without the columns: 1 .*'cover'"):
        assert_is_the_frame(Corpus.from_table(tmp_path / "t.xlsx", id="name"))


def test_missing_cells(tmp_path):
    content = '{"year": 1}\n{"Year": 2, "text": "a"}\n\n{"text": "b"}\n'
    with pytest.raises(ValueError, match=r"t\.jsonl, line 4: the time is missing.*skip_undated=True"):
        read(tmp_path, content, "t.jsonl")
    with pytest.warns(UserWarning, match=r"no words: 1 \(.*line 1\)"):
        corpus = read(tmp_path, content, "t.jsonl", skip_undated=True)
    assert by_period(corpus) == {2: [["a"]]}
    assert corpus.skipped == {"documents with no words": 1, "empty rows": 1, "rows with no time": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "t.csv",
            "when;words\n1990;a\n",
            "no column 'text' or 'year'; its columns are 'when', 'words'.*text= and time=",
        ),
        ("t.csv", "year,body,content\n1990,a,b\n", "no column 'text'"),
        ("t.csv", "year,text,text\n1990,a,b\n", "2 columns that text='text' could mean"),
        ("t.csv", "", "it is empty"),
        ("t.csv", 'year,text\n1990,"a\nb"\n1991,one, two\n', "line 4: the row has 3 fields"),
        ("t.csv", 'year,text\n1990,"cut\n1991,b\n', "line 2: a field opens with a double quote"),
        ("t.csv", "year,text\n1990,a\nunknown,b\n", "line 3: cannot read 'unknown'"),
        ("t.csv", "year,text\n1990,café\n".encode("cp1252"), "not utf-8 text.*encoding="),
        ("t.csv.gz", gzip.compress(CSV.encode())[:-10], "cut short"),
        ("t.jsonl", '{"year": 1, "text": "a"}\n{"year": 2, "te', "line 2: expected one JSON object"),
        ("t.parquet", FRAME.to_parquet()[:-10], "not a Parquet file"),
        ("t.xlsx", "PK\x03\x04 not really", "not a spreadsheet"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_a_missing_file_or_library(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        Corpus.from_table(tmp_path / "absent.csv")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ImportError, match="'parquet' extra"):
        read(tmp_path, "", "t.parquet")


@seeded
@given(st.lists(st.text('a ,;\t"\n|', max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t|"), st.booleans())
def test_whatever_pandas_writes_is_read_back(tmp_path, texts, separator, text_first):
    frame = pd.DataFrame({"year": 1990, "text": [f'"{text}a' if len(text) % 2 else f"a{text}" for text in texts]})
    corpus = read(tmp_path, frame.iloc[:, :: -1 if text_first else 1].to_csv(sep=separator, index=False))
    assert [corpus.document_text(i) for i in range(len(texts))] == frame.text.tolist()


def test_a_readers_warning_points_at_the_callers_line():
    with pytest.warns(UserWarning, match="took the texts from") as caught:
        Corpus.from_table([{"year": 1850, "body": "Mills turned."}])
    assert [warning.filename for warning in caught] == [__file__]
