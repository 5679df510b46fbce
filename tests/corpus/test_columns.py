"""Columns: reading them, their types, and joining a table of metadata to a folder."""

import datetime as dt
import json

import numpy as np
import pandas as pd
import pytest

from timevec import Corpus
from timevec.corpus import spool

TABLE = pd.DataFrame(
    {
        "year": [1990, 1991, 1990],
        "text": ["a b", "c", "d e f"],
        "Author": ["Eliot", None, "Eliot"],
        "born": [1819, None, 1819],
        "score": [0.5, 2.0, None],
        "prose": [True, False, True],
        "secret": ["hunter2"] * 3,
    }
)


def cells(corpus, name):
    column = corpus.documents[name]
    return column.astype(object).where(column.notna(), None).tolist()


def folder_of(path, *names):
    for name in names:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text("Some words.")
    return path


@pytest.mark.parametrize("suffix", [None, "csv", "jsonl", "parquet", "xlsx"])
def test_kept_columns_have_the_same_types_from_every_kind_of_table(suffix, tmp_path):
    path = tmp_path / f"table.{suffix}"
    writers = {
        "csv": lambda: TABLE.to_csv(path),
        "jsonl": lambda: TABLE.to_json(path, orient="records", lines=True),
        "parquet": lambda: TABLE.to_parquet(path),
        "xlsx": lambda: TABLE.to_excel(path),
    }
    if suffix:
        writers[suffix]()
    Corpus.from_table(path if suffix else TABLE, keep=["author", "born", "score", "prose"]).save(tmp_path / "saved")
    assert b"hunter2" not in (tmp_path / "saved").read_bytes()
    corpus = Corpus.load(tmp_path / "saved")
    expected = {
        "id": [0, 2, 1],
        "time": [1990, 1990, 1991],
        "period": [1990, 1990, 1991],
        "tokens": [2, 3, 1],
        "author": ["Eliot", "Eliot", None],
        "born": pd.array([1819, 1819, None]),
        "score": [0.5, None, 2.0],
        "prose": [True, True, False],
    }
    pd.testing.assert_frame_equal(corpus.documents, pd.DataFrame(expected).rename_axis("document"))
    np.testing.assert_array_equal(corpus.codes_of("AUTHOR"), np.int32([0, 0, -1]), strict=True)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["1", "NA", "-3", ""], [1, None, -3, None]),
        (["US", "NA", " US "], ["US", "NA", "US"]),
        (["007", "7"], ["007", "7"]),
        (["1234567890123456789", "1"], ["1234567890123456789", "1"]),
        (["1.5", "2", "1e-05"], [1.5, 2.0, 1e-5]),
        (["2,5", "1.200", "#DIV/0!"], [2.5, 1200.0, None]),
        (["1,200", "1,000,000", "1\xa0200", "\uff12"], [1200, 1_000_000, 1200, 2]),
        (["0.125", "1.125", "inf"], [0.125, 1.125, float("inf")]),
        (["de\xa0Gaulle", "de  Gaulle"], ["de Gaulle", "de Gaulle"]),
        (["TRUE", "false"], [True, False]),
        (["1", "2", "3", "4", "x"], ["1", "2", "3", "4", "x"]),
        (["Mu\u0308ller", "Müller"], ["Müller", "Müller"]),
        (["", ""], [None, None]),
    ],
)
def test_the_type_of_a_column_of_text_suits_all_its_cells(written, read, tmp_path, monkeypatch):
    monkeypatch.setattr("timevec.corpus.builder._DOCUMENTS_HELD", 2)
    monkeypatch.setattr(spool, "CHUNK", 3)
    (tmp_path / "a.csv").write_text("year,text,x\n" + "".join(f'1990,a,"{cell}"\n' for cell in written), "utf-8")
    corpus = Corpus.from_table(tmp_path / "a.csv", keep="x")
    assert [(cell, type(cell)) for cell in cells(corpus, "x")] == [(cell, type(cell)) for cell in read]
    assert len(set(corpus.codes_of("x"))) == len(set(read))


def test_a_number_that_could_be_read_in_two_ways_stays_text(tmp_path):
    (tmp_path / "a.csv").write_text("year;text;copies\n1990;a;1.200\n1990;b;35\n")
    with pytest.warns(UserWarning, match=r"'copies' is kept as text, since '1\.200' could be 1\.2 or 1200"):
        assert cells(Corpus.from_table(tmp_path / "a.csv", keep="copies"), "copies") == ["1.200", "35"]


def test_items_carry_columns_that_may_start_late(monkeypatch):
    monkeypatch.setattr("timevec.corpus.builder._DOCUMENTS_HELD", 2)
    items = [(1, "a"), (1, "b", "x"), (1, "c", {"zip": "12"}), (1, "d", "x", 2, {"seen": dt.date(1601, 2, 3)})]
    corpus = Corpus([*items, (1, "e", {"ID": "x", "tags": ["p"], "period": "late"})])
    assert corpus.columns == ["zip", "seen", "tags", "period_"]
    assert cells(corpus, "zip") == [None, None, "12", None, None]
    assert cells(corpus, "seen")[3] == dt.datetime(1601, 2, 3)
    assert cells(corpus, "id") == [0, "x", 2, "x", "x"]
    assert cells(corpus, "tokens") == [1, 1, 1, 2, 1]


def test_only_given_ids_are_shared(tmp_path):
    (tmp_path / "a.csv").write_text("year,text,id\n1,a,1\n1,b,\n1,c,1\n1,d,\n")
    for options in ({"id": "id"}, {"keep": ["id"]}):
        corpus = Corpus.from_table(tmp_path / "a.csv", **options)
        assert corpus.has_ids and corpus.columns == []
        assert pd.factorize(corpus.codes_of("ID"))[0].tolist() == [0, 1, 0, 2]
    (tmp_path / "b.csv").write_text("year,text\n1,a\n")
    corpus = Corpus.from_table(tmp_path / "*.csv")
    assert not corpus.has_ids
    assert corpus.codes_of("id").tolist() == cells(corpus, "id") == [0, 1, 2, 3, 4]


def test_a_default_id_is_the_position_of_its_row():
    table = {"year": [1, None, None, 1], "text": ["a", "b", None, "c"]}
    assert cells(Corpus.from_table(table, skip_undated=True), "id") == [0, 3]


def test_columns_that_are_not_there():
    with pytest.raises(ValueError, match=r"no column 'party' or 'date'; its columns are .*'Author'.*keep="):
        Corpus.from_table(TABLE, keep=["party", "date"])
    with pytest.raises(ValueError, match=r"no column 'party': its columns are 'id', 'born'.*keep=\['party'\]"):
        Corpus.from_table(TABLE, keep=["born"]).codes_of("party")
    with pytest.raises(ValueError, match="keep must be a list"):
        Corpus.from_table(TABLE, keep=True)


@pytest.mark.parametrize(
    ("pattern", "columns"),
    [
        (r"(?P<country>[A-Z]+)_(?P<session>\d+)_(?P<year>\d{4})", {"country": ["NA"], "session": [40]}),
        (r"(?P<country>[A-Z]+)_\d+_(\d{4})", {"country": ["NA"]}),
        (r"_(?P<session>\d+)_", {"session": [40]}),
        (r"_(?P<date>\d{4})", {}),
        (r"_(?P<y>\d{4})", {"y": [1985]}),
    ],
)
def test_named_groups_are_columns(pattern, columns, tmp_path):
    corpus = Corpus.from_folder(folder_of(tmp_path, "NA_40_1985.txt"), pattern=pattern)
    assert corpus.periods == [1985]
    assert {name: cells(corpus, name) for name in corpus.columns} == columns


@pytest.mark.parametrize(
    "spelling",
    ["texts/{}.txt", "{}.txt", "{}", "./texts/{}", "texts\\{}.TXT", "C:\\my\\texts\\{}.txt", "{}.xml", " {} "],
)
def test_a_table_names_its_files_in_any_way(spelling, tmp_path):
    folder_of(tmp_path, "texts/miller.txt", "texts/driver_2001.txt")
    rows = f"A,{spelling.format('driver_2001')},1950\nB,{spelling.format('miller')},1850\n"
    (tmp_path / "metadata.csv").write_text(f"author,where,year\n{rows}")
    for folder, table in ((tmp_path, "metadata.csv"), (tmp_path / "texts", tmp_path / "metadata.csv")):
        corpus = Corpus.from_folder(folder, table=table, keep=["author"])
        assert corpus.documents[["time", "author"]].to_numpy().tolist() == [[1850, "B"], [1950, "A"]]
        assert not corpus.skipped and not corpus.has_ids


def test_files_and_rows_without_a_partner_are_named(tmp_path):
    folder_of(tmp_path, "a/1.txt", "b/2.txt", "b/3.txt")
    table = tmp_path / "table.jsonl"
    records = [{"n": 1, "printed": 1900}, {"printed": 1901, "n": "a/2"}, {"n": 3.0, "printed": 1902}]
    table.write_text("\n".join(map(json.dumps, records)))
    with pytest.warns(UserWarning) as caught:
        corpus = Corpus.from_folder(tmp_path, table=table, time="printed")
    assert [str(warning.message) for warning in caught] == [
        f"skipped rows of the table with no file: 1 ('a/2' in {table}, line 2)",
        "skipped files with no row in the table: 1 (b/2.txt)",
    ]
    assert cells(corpus, "id") == ["a/1.txt", "b/3.txt"]


def test_a_table_without_times_leaves_them_to_the_paths(tmp_path):
    folder_of(tmp_path, "a_1900.txt", "b_1950.txt")
    with pytest.warns(UserWarning, match=r"no row in the table.*b_1950\.txt"):
        corpus = Corpus.from_folder(tmp_path, table={"file": ["a_1900"], "genre": ["verse"]}, keep="genre")
    assert corpus.periods == [1900, 1950]
    assert cells(corpus, "genre") == ["verse", None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": {"file": ["x"], "year": [1]}}, "no column of the table holds the name of a file.*a.txt"),
        ({"table": {"file": ["a", "b"], "next": ["b", "a"], "year": [1, 2]}}, "'file' and 'next' both .* id="),
        ({"table": {"file": ["b", "a", "a"], "year": [1, 2, 3]}}, "position 1 and .* 2 are both for a.txt"),
        ({"table": {"file": ["c"], "year": [1]}}, "'c' could be x/c.txt or y/c.txt"),
        ({"table": {"file": ["a"], "year": [None]}}, "position 0: the time of a.txt is missing"),
        ({"table": {"file": ["a"], "printed": [1]}}, "no column 'year'.*time="),
        ({"keep": ["author"]}, "table="),
    ],
)
def test_a_join_that_is_in_doubt_is_refused(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        Corpus.from_folder(folder_of(tmp_path, "a.txt", "b.txt", "x/c.txt", "y/c.txt"), **options)


def test_id_chooses_the_joining_column(tmp_path):
    table = {"file": ["a", "b"], "next": ["b", "a"], "year": [1901, 1902]}
    corpus = Corpus.from_folder(folder_of(tmp_path, "a.txt", "b.txt"), table=table, id="next")
    assert cells(corpus, "id") == ["b.txt", "a.txt"]


def test_a_group_named_like_a_documents_own_column_does_not_replace_it(tmp_path):
    corpus = Corpus.from_folder(folder_of(tmp_path, "x_1985.txt", "y_1990.txt"), pattern=r"(?P<id>\w)_(?P<year>\d+)")
    assert cells(corpus, "time") == [1985, 1990]
    assert ["x", "y"] in [cells(corpus, name) for name in ["id", *corpus.columns]]
